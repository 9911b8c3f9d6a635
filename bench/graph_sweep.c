/* What each live CUDA graph of captured collectives costs. */
#include "benchmarks.h"
#include "tables/summary.h"

enum { COLLECTIVE, GRAPHS, OPS, SIZE, COMPUTE };

static const Param params[] = {
    {.name = "collective",
     .kind = PARAM_CHOICE,
     .choices = collective_names,
     .fallback = "allreduce",
     .implied = "allreduce",
     .help = "What is captured"},
    {.name = "graphs",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 10000,
     .fallback = "30",
     .help = "Graphs alive at once"},
    {.name = "ops",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 100000,
     .fallback = "64",
     .help = "Ungrouped collectives in each graph"},
    {.name = "size", MESSAGE_SIZE, .fallback = "4K", .implied = "4K", .help = "Each message"},
    {COMPUTE_PARAM},
    {0},
};

static void add_first_capture(const Case *item, Op op, Plan *steps)
{
    int calls = (int)case_number(item, "ops");
    bool computes = case_choice(item, &params[COMPUTE]);
    int count = computes ? 2 * calls : 1;
    g_autofree Op *ops = g_new(Op, count);
    op.calls = computes ? 1 : calls;
    for (int i = 0; i < count; i++)
        ops[i] = computes && i % 2 == 0 ? (Op){.kind = OP_COMPUTE} : op;
    plan_add_ops(steps, (Step){.kind = STEP_CAPTURE, .index = 1}, ops, count);
}

static void plan(const Case *item, Plan *steps)
{
    int graphs = (int)case_number(item, "graphs");
    Op op = {.collective = case_choice(item, &params[COLLECTIVE]),
             .bytes = case_number(item, "size")};

    plan_add(steps, (Step){.kind = STEP_INIT});
    /* The warm-up takes the one-time costs of a first call, which are not the first graph's. */
    plan_add_call(steps, op, "", 0);
    add_first_capture(item, op, steps);
    for (Step capture = *plan_step(steps, steps->steps->len - 1); ++capture.graph < graphs;) {
        capture.index++;
        plan_add(steps, capture);
    }
    plan_add(steps, (Step){.kind = STEP_UPLOAD, .graphs = graphs});
    plan_add(steps, (Step){.kind = STEP_LAUNCH, .index = 1});
    if (graphs > 1)
        plan_add(steps, (Step){.kind = STEP_LAUNCH, .index = 2, .graph = graphs - 1});
    plan_add(steps, (Step){.kind = STEP_GRAPH_DESTROY, .graphs = graphs});
    plan_add(steps, (Step){.kind = STEP_DESTROY});
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    int warm = case_find_step(item, "capture", 1) - 1;
    int destroyed = case_find_step(item, "graph_destroy", 0);
    table_mib(summary->table, case_item_cost(item, ITEM_GRAPH, METRIC_GPU));
    summary_growth(summary, item, METRIC_GPU, warm, destroyed - 1);
    summary_growth(summary, item, METRIC_GPU, warm, destroyed);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, warm);
    table_mib(summary->table, case_item_cost(item, ITEM_GRAPH, METRIC_HOST_RSS));
    table_mib(summary->table, case_peak(item, METRIC_GPU).held);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {"per\ngraph",
                                          "all\ngraphs",
                                          "not freed\nby destroy",
                                          "init and\nwarm-up",
                                          "host\nper graph",
                                          "peak",
                                          NULL};
    summary_write(cases, "GPU memory of captured graphs", headers, add_figures, "", out);
}

const Benchmark graph_sweep_benchmark = {
    .name = "graph_sweep",
    .summary = "Measures what each live CUDA graph of captured NCCL collectives costs.",
    .params = params,
    .plan = plan,
    .summarise = summarise,
};
