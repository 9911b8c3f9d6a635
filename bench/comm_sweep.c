/* What the first communicator costs, and what each further one adds. */
#include "benchmarks.h"
#include "present/tables/summary.h"

typedef enum { BY_INIT, BY_SPLIT, BY_SHARED_SPLIT } Creation;
static const char *const creations[] = {"init", "split", "split-shared", NULL};

static const Param params[] = {
    {.name = "create",
     .kind = PARAM_CHOICE,
     .choices = creations,
     .fallback = "init",
     .help = "How those after the first are made"},
    {.name = "comms",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 4096,
     .fallback = "8",
     .help = "Communicators alive at once"},
    {.name = "size",
     MESSAGE_SIZE,
     .fallback = "4M",
     .omit_default = true,
     .help = "The one all-reduce on each"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    Creation creation = case_choice(item, &params[0]);
    int comms = (int)case_number(item, "comms");
    for (int comm = 0; comm < comms; comm++) {
        /* Splits need a parent, which stands before their loop. */
        int index = creation == BY_INIT ? comm + 1 : comm;
        /* NCCL reads this from the parent's configuration, not from the split's. */
        bool shares = creation == BY_SHARED_SPLIT && comm == 0;
        plan_add(steps, (Step){.kind = creation == BY_INIT || comm == 0 ? STEP_INIT : STEP_SPLIT,
                               .index = index,
                               .comm = comm,
                               .config.split_share = {shares, shares}});
        plan_add(steps, allreduce_step(comm, case_number(item, "size"), index));
    }
    for (int index = 1; index <= comms; index++)
        plan_add(steps, (Step){.kind = STEP_DESTROY, .index = index, .comm = comms - index});
}

/* The mean cost of the step that is `offset` into each further communicator's pair. */
static void add_further(Summary *summary, const CaseResult *item, int offset, int further)
{
    int64_t sum = 0;
    for (int comm = 1; comm <= further; comm++) {
        int seq = PLAN_SETUP_STEPS + 2 * comm + offset;
        sum += case_worst_growth(item, METRIC_GPU, seq - 1, seq);
    }
    table_mib(summary->table, further ? sum / further : UNKNOWN);
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    int further = summary_count(item, "comms") - 1;
    int first_use = PLAN_SETUP_STEPS + 1;
    int last_use = first_use + 2 * further;
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, first_use - 1, 1);
    summary_growth(summary, item, METRIC_GPU, first_use - 1, first_use, 1);
    add_further(summary, item, 0, further);
    add_further(summary, item, 1, further);
    summary_growth(summary, item, METRIC_HOST_PINNED, first_use, last_use, further);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, last_use, 1);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, item->steps - 1, 1);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "first:\ninit",          "first:\nuse", "further:\ncreate", "further:\nuse",
        "further:\npinned host", "all\nalive",  "after\ndestroy",   NULL,
    };
    summary_write(cases, "GPU memory of the first and of each further communicator", headers,
                  add_figures, "", out);
}

const Benchmark comm_sweep_benchmark = {
    .name = "comm_sweep",
    .summary = "Measures the first communicator, and each further one that is alive beside it.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
