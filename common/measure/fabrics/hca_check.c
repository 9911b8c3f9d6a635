#include "measure/fabrics/hca_check.h"

#include "results/row.h"

#include <string.h>

/* NCCL gives only some of a node's ranks a network connection, so one of them is enough. */
static GHashTable *nodes_that_used_hcas(const CaseRun *case_run, const Attempt *attempt)
{
    GHashTable *nodes = g_hash_table_new(g_int_hash, g_int_equal);
    for (guint rank = 0; rank < attempt->len; rank++) {
        Seat *seat = &case_run->site->seats[rank];
        const RankRun *run = attempt->pdata[rank];
        if (*run->usage.hcas)
            g_hash_table_add(nodes, &seat->view.node);
    }
    return nodes;
}

static char *why_sockets(const CaseRun *case_run, const Seat *seat)
{
    const char *list = words_get(case_run->item->params, "hca_list");
    if (seat->view.hcas == 0)
        return g_strdup_printf("%s has no active HCA (--fabric emulated-ib needs none)",
                               seat->view.host);
    if (list)
        return g_strdup_printf("NCCL_IB_HCA=%s may match no active port on %s", list,
                               seat->view.host);
    return g_strdup("check that libibverbs is installed, that /dev/infiniband can be opened, and "
                    "that neither NCCL_IB_DISABLE nor NCCL_NET is set");
}

/* What is wrong on this rank, or NULL. */
static char *find_fault(const CaseRun *case_run, const Seat *seat, const Usage *usage,
                        GHashTable *nodes)
{
    if (strstr(usage->transport, "NET/Socket")) {
        g_autofree char *why = why_sockets(case_run, seat);
        return g_strdup_printf("NCCL fell back to sockets: %s", why);
    }
    if (g_hash_table_contains(nodes, &seat->view.node))
        return NULL;
    bool stays_inside = case_run->item->fabric == FABRIC_NATIVE && case_run->layout.nodes == 1;
    return g_strdup_printf("NCCL used no HCA on %s (transports: %s)%s", seat->view.host,
                           *usage->transport ? usage->transport : "none",
                           stays_inside ? "; on one node, use --fabric ib" : "");
}

/* The plan's length when no such step ran. */
static guint first_step_that_communicates(const Plan *plan, const RankRun *run)
{
    guint seq = 0;
    while (seq < plan->steps->len &&
           (!plan_step(plan, seq)->op_count || rank_run_outcome(run, seq)->status != STATUS_OK))
        seq++;
    return seq;
}

void hca_check(const CaseRun *case_run, Attempt *attempt)
{
    if (!case_needs_hcas(case_run->item) || attempt_failed(attempt))
        return;
    guint seq = first_step_that_communicates(case_run->plan, attempt->pdata[0]);
    if (seq == case_run->plan->steps->len)
        return;

    g_autoptr(GHashTable) nodes = nodes_that_used_hcas(case_run, attempt);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *stopped = NULL;
    for (guint rank = 0; rank < attempt->len; rank++) {
        const RankRun *run = attempt->pdata[rank];
        char *fault = find_fault(case_run, &case_run->site->seats[rank], &run->usage, nodes);
        g_ptr_array_add(faults, fault);
        if (fault && !stopped)
            stopped = g_strdup_printf(NOTE_STOPPED "rank %u used no HCA", rank);
    }
    for (guint rank = 0; stopped && rank < attempt->len; rank++)
        rank_run_fail_at(attempt->pdata[rank], seq,
                         faults->pdata[rank] ? faults->pdata[rank] : stopped);
}
