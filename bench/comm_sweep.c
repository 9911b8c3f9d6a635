/* What the first communicator costs, and what each further one adds. */
#include "benchmarks.h"
#include "tables/summary.h"

typedef enum { BY_INIT, BY_SPLIT, BY_SHARED_SPLIT } Creation;
static const char *const creations[] = {"init", "split", "split-shared", NULL};

static const Param params[] = {
    {.name = "create",
     .kind = PARAM_CHOICE,
     .choices = creations,
     .fallback = "init",
     .help = "How those after the first are made"},
    {COMMS_PARAM, .fallback = "8"},
    {.name = "size",
     MESSAGE_SIZE,
     .fallback = "4M",
     .implied = "4M",
     .help = "The middling message on each, or the only one"},
    {TRAFFIC_PARAM},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    Creation creation = case_choice(item, &params[0]);
    int comms = (int)case_number(item, "comms");
    int64_t bytes = case_number(item, "size");
    for (int comm = 0; comm < comms; comm++) {
        /* Splits need a parent, which stands before their loop. */
        int index = creation == BY_INIT ? comm + 1 : comm;
        /* NCCL reads this from the parent's configuration, not from the split's. */
        bool shares = creation == BY_SHARED_SPLIT && comm == 0;
        plan_add(steps, (Step){.kind = creation == BY_INIT || comm == 0 ? STEP_INIT : STEP_SPLIT,
                               .index = index,
                               .comm = comm,
                               .config.split_share = {shares, shares}});
        if (traffic_is_mixed(item))
            traffic_add_mix(steps, comm, index, bytes, traffic_large_bytes(bytes));
        else
            plan_add_call(steps, (Op){.comm = comm, .bytes = bytes}, "", index);
    }
    for (int index = 1; index <= comms; index++)
        plan_add(steps, (Step){.kind = STEP_DESTROY, .index = index, .comm = comms - index});
}

/* The mean cost of making a further communicator. The rest of its cost comes with its first use. */
static int64_t creation_cost(const CaseResult *item, const GArray *marks)
{
    int ranks = item->key.ranks;
    g_autofree int64_t *all = g_new(int64_t, ranks);
    g_autofree int64_t *gained = g_new(int64_t, ranks);
    const int *seqs = (const int *)(void *)marks->data;
    int further = (int)marks->len - 1;
    if (!further || !case_growth_by_rank(item, METRIC_GPU, seqs[0], seqs[further], all))
        return UNKNOWN;
    int worst = 0;
    for (int rank = 1; rank < ranks; rank++)
        worst = all[rank] > all[worst] ? rank : worst;
    int64_t sum = 0;
    for (int comm = 0; comm < further; comm++)
        sum += case_growth_by_rank(item, METRIC_GPU, seqs[comm], seqs[comm] + 1, gained)
                   ? gained[worst]
                   : 0;
    return sum / further;
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    g_autoptr(GArray) marks = case_item_marks(item, ITEM_COMMUNICATOR);
    if (!marks->len)
        return;
    int64_t creation = creation_cost(item, marks);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, PLAN_SETUP_STEPS);
    summary_growth(summary, item, METRIC_GPU, PLAN_SETUP_STEPS, g_array_index(marks, int, 0));
    table_mib(summary->table, creation);
    table_mib(summary->table,
              known_difference(case_item_cost(item, ITEM_COMMUNICATOR, METRIC_GPU), creation));
    table_mib(summary->table, case_item_cost(item, ITEM_COMMUNICATOR, METRIC_HOST_PINNED));
    table_mib(summary->table, case_peak(item, METRIC_GPU).held);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, item->steps - 1);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "first\ninit",           "first\ncalls", "init of\neach extra", "calls of\neach extra",
        "pinned by\neach extra", "peak",         "after\ndestroy",      NULL,
    };
    summary_write(cases, "GPU memory of the first and of each extra communicator", headers,
                  add_figures, "", out);
}

const Benchmark comm_sweep_benchmark = {
    .name = "comm_sweep",
    .summary = "Measures the first communicator, and each further one that is alive beside it.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
