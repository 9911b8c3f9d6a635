/* What one communicator costs, from init through the first use of each collective to destroy. */
#include "benchmarks.h"
#include "summary/summary.h"

/* The names of collective_names, and "all" in the place of COLLECTIVES. */
static const char *const choices[] = {
    "allreduce", "allgather", "reducescatter", "broadcast", "alltoall", "all", NULL};

static const Param params[] = {
    {.name = "collective",
     .kind = PARAM_CHOICE,
     .choices = choices,
     .fallback = "all",
     .omit_default = true,
     .help = "Use only this one"},
    {.name = "small", MESSAGE_SIZE, .fallback = "1K", .help = "The small message"},
    {.name = "large", MESSAGE_SIZE, .fallback = "32M", .help = "The large message"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    Collective chosen = case_choice(item, &params[0]);
    plan_add(steps, (Step){.kind = STEP_INIT});
    for (Collective collective = 0; collective < COLLECTIVES; collective++) {
        if (chosen != COLLECTIVES && chosen != collective)
            continue;
        Step step = {.kind = STEP_COLLECTIVE, .collective = collective};
        step.bytes = case_number(item, "small");
        plan_add(steps, step);
        step.bytes = case_number(item, "large");
        plan_add_large(steps, step);
    }
    plan_add(steps, (Step){.kind = STEP_DESTROY});
}

static int64_t context_bytes(const CaseResult *item)
{
    int64_t most = UNKNOWN;
    for (int rank = 0; rank < item->ranks; rank++)
        most = MAX(most, case_cell(item, 0, 0, rank)->gpu_delta_bytes);
    return most;
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    int destroy = case_find_step(item, "destroy", 0);
    table_mib(summary->table, context_bytes(item));
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, case_find_step(item, "init", 0), 1);
    for (Collective collective = 0; collective < COLLECTIVES; collective++) {
        int small = case_find_step(item, collective_names[collective], 0);
        if (small < 0)
            table_cell(summary->table, "-");
        else
            table_cell(summary->table, "%.0f + %.0f",
                       in_mib(case_worst_growth(item, METRIC_GPU, small - 1, small)),
                       in_mib(case_worst_growth(item, METRIC_GPU, small, small + 1)));
    }
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, destroy - 1, 1);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, destroy, 1);
    summary_growth(summary, item, METRIC_HOST_PINNED, AFTER_SETUP, destroy - 1, 1);
}

static void summarise(const Results *results, GString *out)
{
    static const char *const headers[] = {
        "CUDA\ncontext",    "init",         "all-\nreduce", "all-\ngather",
        "reduce-\nscatter", "broad-\ncast", "all-\nto-all", "NCCL\ntotal",
        "after\ndestroy",   "pinned\nhost", NULL,
    };
    g_autoptr(Summary) summary = summary_new(results, headers, NULL);
    for (guint i = 0; i < results->cases->len; i++) {
        summary_start_row(summary, results->cases->pdata[i]);
        if (summary_has_figures(results->cases->pdata[i]))
            add_figures(summary, results->cases->pdata[i]);
    }
    summary_write_table(summary, "GPU memory of one communicator", out);
    g_string_append(out, "Each collective shows its first small call + its first large one. The "
                         "context is not in the total.\n");
    summary_write_notes(summary, out);
}

const Benchmark footprint_benchmark = {
    .name = "footprint",
    .summary = "Measures the CUDA context, NCCL's init, the first use of each collective, and "
               "destroy.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
