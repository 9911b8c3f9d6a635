/* Keeps a twin from passing when NCCL quietly took it for another machine. */
#include "measure/fabrics/twin.h"

#include <string.h>

/* One thing that the description implies. */
typedef struct {
    bool applies, holds;
    const char *waivers; /* settings by which a user may ask for something else */
    const char *fault;
} Implication;

static bool has_any(Words *settings, const char *names)
{
    g_auto(GStrv) all = g_strsplit(names, " ", -1);
    bool found = false;
    for (char **name = all; *name; name++)
        found |= words_get(settings, *name) != NULL;
    return found;
}

/* Only then must every kind of connection that the machine has be made. */
static bool has_collective_of_all(const Plan *plan, const RankRun *run)
{
    for (guint seq = 0; seq < run->outcomes->len; seq++) {
        const Step *step = plan_step(plan, seq);
        for (int i = 0; rank_run_outcome(run, seq)->status == STATUS_OK && i < step->op_count;
             i++) {
            const Op *op = &plan_ops(plan, step)[i];
            if (op->kind == OP_COLLECTIVE && plan_smallest_group(plan, op->comm) == plan->ranks)
                return true;
        }
    }
    return false;
}

char *twin_find_fault(const Placement *placement, const Attempt *attempt)
{
    const Case *item = placement->item;
    const Machine *machine = item->machine;
    g_autoptr(StringSet) transports = string_set_new();
    bool lacks_gpudirect = false;
    for (guint rank = 0; rank < attempt->len; rank++) {
        const Usage *usage = &((const RankRun *)attempt->pdata[rank])->usage;
        string_set_add_words(transports, usage->transport);
        lacks_gpudirect |= g_str_equal(usage->gpudirect, "off");
    }
    g_autofree char *used = string_set_join(transports, " ");
    g_autoptr(Words) settings = twin_settings(item);
    int per_node = item->ranks / item->nodes;
    bool spans_all = has_collective_of_all(placement->plan, attempt->pdata[0]);
    bool is_whole_node =
        per_node == machine->gpus && !words_has(item->params, "hca_list") &&
        (!words_has(item->params, "hcas") || case_number(item, "hcas") == machine->hcas);
    bool is_well_fed = is_whole_node && machine->has_gpudirect;
    bool has_p2p = strstr(used, "P2P") != NULL;
    bool has_nvls = strstr(used, "NVLS") != NULL;

    const char *const p2p = "NCCL_P2P_DISABLE NCCL_P2P_LEVEL";
    const Implication implications[] = {
        {true, !strstr(used, "NET/Socket") || item->nodes == 1, "", "fell back to sockets"},
        {item->nodes == 1, !strstr(used, "NET/"), "NCCL_SHM_DISABLE", "used a network in one node"},
        {item->nodes > 1 && spans_all, strstr(used, "NET/IB") != NULL, "", "used no HCA"},
        {is_well_fed && machine->all_on_nvlink, !lacks_gpudirect,
         "NCCL_NET_GDR_LEVEL NCCL_NET_GDR_READ NCCL_P2P_DISABLE NCCL_P2P_LEVEL NCCL_PXN_DISABLE",
         "used no GPUDirect"},
        {machine->all_on_nvlink, !strstr(used, "SHM"), p2p, "went round NVLink, through the host"},
        {machine->starts_on_p2p && per_node > 1 && spans_all, has_p2p || has_nvls, p2p,
         "used no P2P"},
        {!machine->p2p, !has_p2p, "NCCL_IGNORE_DISABLED_P2P", "used P2P, which it does not have"},
        {twin_has_nvls(item, settings, per_node) && spans_all && (item->nodes == 1 || is_well_fed),
         has_nvls, p2p, "set up no NVLS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(implications); i++) {
        const Implication *one = &implications[i];
        if (one->applies && !one->holds && !has_any(settings, one->waivers))
            return g_strdup_printf("this is no twin of %s: NCCL %s (transports: %s)", machine->name,
                                   one->fault, *used ? used : "none");
    }
    return NULL;
}
