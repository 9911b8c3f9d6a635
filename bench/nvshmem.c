/* What NVSHMEM costs, apart from the CUDA context that it is so easily mistaken for. */
#include "benchmarks.h"
#include "tables/summary.h"

static const Param params[] = {
    {.name = "allocations",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 1000,
     .fallback = "4",
     .help = "Symmetric allocations alive at once"},
    {.name = "size",
     .kind = PARAM_SIZE,
     .min = 1,
     .max = 1024 * GIB,
     .fallback = "256M",
     .help = "Each allocation"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    int allocations = (int)case_number(item, "allocations");
    plan_add(steps, (Step){.kind = STEP_NVSHMEM_INIT});
    for (int buffer = 0; buffer < allocations; buffer++)
        plan_add(steps, (Step){.kind = STEP_NVSHMEM_MALLOC,
                               .index = buffer + 1,
                               .buffer = buffer,
                               .bytes = case_number(item, "size")});
    for (int buffer = 0; buffer < allocations; buffer++)
        plan_add(steps, (Step){.kind = STEP_NVSHMEM_FREE, .index = buffer + 1, .buffer = buffer});
    plan_add(steps, (Step){.kind = STEP_NVSHMEM_FINALIZE});
}

static void add_figures(Summary *summary, const CaseResult *item)
{
    int init = case_find_step(item, "init", 0);
    int allocated = case_find_step(item, "free", 1) - 1;
    int finalize = case_find_step(item, "finalize", 0);
    table_cell(summary->table, "%s", *item->nccl ? item->nccl : "none");
    table_mib(summary->table, case_context(item));
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, init);
    summary_growth(summary, item, METRIC_GPU, init, allocated);
    summary_growth(summary, item, METRIC_GPU, allocated, finalize - 1);
    summary_growth(summary, item, METRIC_GPU, finalize - 1, finalize);
    summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, finalize);
}

static void summarise(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "with\nNCCL",   "CUDA\ncontext", "init",           "symmetric\nallocations",
        "their\nfrees", "finalize",      "left\nafter it", NULL};
    summary_write(cases, "GPU memory of NVSHMEM", headers, add_figures, "", out);
}

const Benchmark nvshmem_benchmark = {
    .name = "nvshmem",
    .summary = "Measures the CUDA context, NVSHMEM's init, symmetric allocations and finalize, "
               "with one PE per GPU.",
    .params = params,
    .measures_nvshmem = true,
    .plan = plan,
    .summarise = summarise,
};
