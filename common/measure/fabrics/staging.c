#include "measure/fabrics/staging.h"

/* The machine as it is. */
static void stage_native(const CaseRun *case_run, Staging *staging)
{
    stage_real_hcas(case_run, staging);
    if (case_run->layout.most_on_a_gpu == 1 || case_run->item->nvshmem)
        return;
    words_set(staging->imposed, "NCCL_MULTI_RANK_GPU_ENABLE", "1");
    words_set(staging->imposed, "NCCL_NVLS_ENABLE", "0");
    if (!version_at_least(case_run->item->nccl->version, 2, 30, 3))
        staging->skip = NOTE_CANNOT_SHARE_GPU " natively; use --fabric socket";
}

Staging fabric_stage(const CaseRun *case_run)
{
    Staging staging = {.imposed = words_new(),
                       .defaults = words_new(),
                       .preloads = g_ptr_array_new(),
                       .modelled = ""};
    switch (case_run->item->fabric) {
    case FABRIC_NATIVE:
        stage_native(case_run, &staging);
        break;
    case FABRIC_SOCKET:
        stage_node(case_run, case_run->rank, &staging);
        stage_sockets(&staging);
        break;
    case FABRIC_IB:
        stage_node(case_run, case_run->rank, &staging);
        stage_real_hcas(case_run, &staging);
        break;
    case FABRIC_EMULATED_IB:
        stage_emulated_ib(case_run, &staging);
        break;
    case FABRIC_TWIN:
        stage_twin(case_run, &staging);
        break;
    case FABRIC_AUTO:
    case FABRICS:
        g_assert_not_reached();
    }
    if (staging.topology)
        words_set(staging.imposed, "NCCL_TOPO_FILE",
                  "/proc/self/fd/" G_STRINGIFY(WORKER_TOPOLOGY_FD));
    if (!fabrics[case_run->item->fabric].spans_machines && case_run->layout.nodes > 1)
        staging.skip = case_run->item->machine ? "a twin's ranks must be on one node"
                                               : "emulated HCAs reach only one node";
    return staging;
}

void staging_clear(Staging *staging)
{
    g_tree_unref(staging->imposed);
    g_tree_unref(staging->defaults);
    g_ptr_array_unref(staging->preloads);
}

/* The plan's length when no such step ran. */
static guint first_step_that_communicates(const Plan *plan, const RankRun *run)
{
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        for (int i = 0; i < step->op_count; i++) {
            if (op_communicates(&plan_ops(plan, step)[i]) &&
                rank_run_outcome(run, seq)->status == STATUS_OK)
                return seq;
        }
    }
    return plan->steps->len;
}

/* Why the rank did not run on the fabric after all, by what NCCL used; or NULL. */
static const char *find_fault(const CaseRun *case_run, const Attempt *attempt, int rank)
{
    const Case *item = case_run->item;
    if (item->fabric == FABRIC_TWIN)
        return twin_find_fault(case_run, attempt);
    bool chooses_hcas = words_has(item->params, "hcas") || words_has(item->params, "hca_list");
    if (item->fabric == FABRIC_SOCKET || (item->fabric == FABRIC_NATIVE && !chooses_hcas))
        return NULL;
    return find_unused_hcas(case_run, attempt, rank);
}

void fabric_check(const CaseRun *case_run, Attempt *attempt)
{
    if (attempt_failed(attempt))
        return;
    guint seq = first_step_that_communicates(case_run->plan, attempt->pdata[0]);
    g_autoptr(GPtrArray) faults = g_ptr_array_new();
    const char *stopped = NULL;
    for (int rank = 0; seq < case_run->plan->steps->len && rank < (int)attempt->len; rank++) {
        g_ptr_array_add(faults, (char *)find_fault(case_run, attempt, rank));
        if (faults->pdata[rank] && !stopped)
            stopped = text_format(NOTE_STOPPED "rank %d did not use the fabric", rank);
    }
    for (guint rank = 0; stopped && rank < attempt->len; rank++) {
        RankRun *run = attempt->pdata[rank];
        g_array_set_size(run->outcomes, seq);
        g_ptr_array_set_size(run->notes, (int)seq);
        rank_run_add(run, outcome_blank(STATUS_FAILED),
                     faults->pdata[rank] ? faults->pdata[rank] : stopped);
    }
}
