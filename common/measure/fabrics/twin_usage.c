/* Keeps a twin from passing when NCCL quietly took it for another machine. */
#include "measure/fabrics/staging.h"

#include "measure/supervisor/environment.h"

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

/* What the collectives that rank 0 ran have joined. Only there must connections have been made. */
typedef struct {
    bool all, first_two;
    int on_its_node; /* the ranks of its largest group that stays there */
} Reach;

static void add_group(Reach *reach, const Groups *groups, int ranks, int per_node)
{
    int members = 0;
    int last = 0;
    for (int rank = 0; rank < ranks; rank++) {
        bool is_member = !groups || groups->leaders[rank] == 0;
        members += is_member;
        last = is_member ? rank : last;
        reach->first_two |= is_member && rank == 1 && per_node > 1;
    }
    reach->all |= members == ranks;
    if (last < per_node)
        reach->on_its_node = MAX(reach->on_its_node, members);
}

static Reach find_reach(const Plan *plan, const RankRun *run, int per_node)
{
    Reach reach = {0};
    for (guint seq = 0; seq < run->outcomes->len; seq++) {
        const Step *step = plan_step(plan, seq);
        for (int i = 0; rank_run_outcome(run, seq)->status == STATUS_OK && i < step->op_count;
             i++) {
            const Op *op = &plan_ops(plan, step)[i];
            if (op->kind == OP_COLLECTIVE)
                add_group(&reach, plan->groups->pdata[op->comm], plan->ranks, per_node);
        }
    }
    return reach;
}

char *twin_find_fault(const CaseRun *case_run, const Attempt *attempt)
{
    const Case *item = case_run->item;
    const Machine *machine = item->machine;
    g_autoptr(StringSet) transports = string_set_new();
    bool lacks_gpudirect = false;
    bool has_gpudirect = false;
    for (guint rank = 0; rank < attempt->len; rank++) {
        const Facts *usage = &((const RankRun *)attempt->pdata[rank])->facts;
        string_set_add_words(transports, usage->transport);
        lacks_gpudirect |= g_str_equal(usage->gpudirect, "off");
        has_gpudirect |= *usage->gpudirect && !g_str_equal(usage->gpudirect, "off");
    }
    g_autofree char *used = string_set_join(transports, " ");
    g_autoptr(Words) settings = environment_seen_in_case(item, NULL);
    int per_node = item->ranks / item->nodes;
    Reach reach = find_reach(case_run->plan, attempt->pdata[0], per_node);
    bool crosses_nodes = item->nodes > 1 && reach.all;
    /* Then each HCA that is chosen has a rank beside it. */
    bool is_well_fed = per_node == machine->gpus && machine->has_gpudirect;
    bool has_every_hca =
        !words_has(item->params, "hca_list") &&
        (!words_has(item->params, "hcas") || case_number(item, "hcas") == machine->hcas);
    bool has_p2p = strstr(used, "P2P") != NULL;
    bool has_nvls = strstr(used, "NVLS") != NULL;

    const char *const p2p = "NCCL_P2P_DISABLE NCCL_P2P_LEVEL";
    const char *const gpudirect =
        "NCCL_NET_GDR_LEVEL NCCL_NET_GDR_READ NCCL_P2P_DISABLE NCCL_P2P_LEVEL NCCL_PXN_DISABLE";
    const Implication implications[] = {
        {twin_has_hcas(item), !strstr(used, "NET/Socket"), "", "fell back to sockets"},
        {!twin_has_hcas(item), !strstr(used, "NET/"), "NCCL_SHM_DISABLE",
         "used a network in one node"},
        {crosses_nodes, strstr(used, "NET/IB") != NULL, "", "used no HCA"},
        {is_well_fed && crosses_nodes, has_gpudirect, gpudirect, "used no GPUDirect"},
        {is_well_fed && has_every_hca && machine->all_on_nvlink, !lacks_gpudirect, gpudirect,
         "used no GPUDirect on some rank"},
        {machine->all_on_nvlink, !strstr(used, "SHM"), p2p, "went round NVLink, through the host"},
        {machine->starts_on_p2p && reach.first_two, has_p2p || has_nvls, p2p, "used no P2P"},
        {!machine->p2p, !has_p2p, "NCCL_IGNORE_DISABLED_P2P", "used P2P, which it does not have"},
        {twin_has_nvls(item, settings, is_well_fed && reach.all ? per_node : reach.on_its_node),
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
