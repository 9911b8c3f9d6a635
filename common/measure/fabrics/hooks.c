#include "measure/fabrics/hooks.h"

#define HOOKS_OF(constant, word, ...) [constant] = word##_hooks,
static FabricHooks (*const hooks[FABRICS])(void) = {FABRIC_TABLE(HOOKS_OF)};

Staging fabric_stage(const Placement *placement)
{
    Staging staging = {.imposed = words_new(),
                       .defaults = words_new(),
                       .preloads = g_ptr_array_new(),
                       .modelled = ""};
    hooks[placement->item->fabric]().stage(placement, &staging);
    if (staging.topology)
        words_set(staging.imposed, "NCCL_TOPO_FILE",
                  "/proc/self/fd/" G_STRINGIFY(WORKER_TOPOLOGY_FD));
    if (!fabrics[placement->item->fabric].spans_machines && placement->layout.nodes > 1)
        staging.skip = placement->item->machine ? "a twin's ranks must be on one node"
                                                : "emulated HCAs reach only one node";
    return staging;
}

void staging_clear(Staging *staging)
{
    g_tree_unref(staging->imposed);
    g_tree_unref(staging->defaults);
    g_ptr_array_unref(staging->preloads);
    g_free(staging->topology);
}

/* The plan's length when no such step ran. */
static guint first_step_that_communicates(const Plan *plan, const RankRun *run)
{
    guint seq = 0;
    while (seq < plan->steps->len && (!plan_step_communicates(plan, plan_step(plan, seq)) ||
                                      rank_run_outcome(run, seq)->status != STATUS_OK))
        seq++;
    return seq;
}

void fabric_check(Placement placement, const Plan *plan, Attempt *attempt)
{
    FabricHooks own = hooks[placement.item->fabric]();
    if (!own.find_fault || attempt_failed(attempt))
        return;
    guint seq = first_step_that_communicates(plan, attempt->pdata[0]);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *stopped = NULL;
    for (placement.rank = 0; seq < plan->steps->len && placement.rank < (int)attempt->len;
         placement.rank++) {
        char *fault = own.find_fault(&placement, attempt);
        g_ptr_array_add(faults, fault);
        if (fault && !stopped)
            stopped =
                g_strdup_printf(NOTE_STOPPED "rank %d did not use the fabric", placement.rank);
    }
    for (guint rank = 0; stopped && rank < attempt->len; rank++)
        rank_run_fail_at(attempt->pdata[rank], seq,
                         faults->pdata[rank] ? faults->pdata[rank] : stopped);
}
