/* What one communicator costs, from init through the first use of each collective to destroy. */
#include "benchmarks.h"
#include "tables/summary.h"

/* The collectives that every release has and every framework uses, and then "all" of those. */
enum { ALL = COLLECTIVE_ALLTOALL + 1 };
static const char *const choices[] = {
    "allreduce", "allgather", "reducescatter", "broadcast", "alltoall", "all", NULL};

static const Param params[] = {
    {.name = "collective",
     .kind = PARAM_CHOICE,
     .choices = choices,
     .fallback = "all",
     .implied = "all",
     .help = "Use only this one"},
    {.name = "small", MESSAGE_SIZE, .fallback = "1K", .help = "The small message"},
    {.name = "large", MESSAGE_SIZE, .fallback = "32M", .help = "The large message"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    int chosen = case_choice(item, &params[0]);
    plan_add(steps, (Step){.kind = STEP_INIT});
    for (int collective = 0; collective < ALL; collective++) {
        if (chosen != ALL && chosen != collective)
            continue;
        Op op = {.collective = collective, .bytes = case_number(item, "small")};
        plan_add_call(steps, op, "", 0);
        op.bytes = case_number(item, "large");
        plan_add_call(steps, op, "_large", 0);
    }
    plan_add(steps, (Step){.kind = STEP_DESTROY});
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    int destroy = case_find_step(item, "destroy", 0);
    table_mib(summary->table, case_context(item));
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, case_find_step(item, "init", 0));
    for (int collective = 0; collective < ALL; collective++) {
        int small = case_find_step(item, collective_names[collective], 0);
        if (small < 0)
            table_cell(summary->table, "-");
        else
            table_cell(summary->table, "%.0f + %.0f",
                       in_mib(case_worst_growth(item, METRIC_GPU, small - 1, small)),
                       in_mib(case_worst_growth(item, METRIC_GPU, small, small + 1)));
    }
    table_mib(summary->table, case_peak(item, METRIC_GPU).held);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, destroy);
    table_mib(summary->table, case_peak(item, METRIC_HOST_PINNED).held);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "CUDA\ncontext",    "init",         "all-\nreduce", "all-\ngather",
        "reduce-\nscatter", "broad-\ncast", "all-\nto-all", "NCCL\ntotal",
        "after\ndestroy",   "pinned\nhost", NULL,
    };
    summary_write(cases, "GPU memory of one communicator", headers, add_figures,
                  "Each collective shows its first small call + its first large one. The context "
                  "is not in the total.\n",
                  out);
}

const Benchmark footprint_benchmark = {
    .name = "footprint",
    .summary = "Measures the CUDA context, NCCL's init, the first use of each collective, and "
               "destroy.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
