/* The ranks share one real GPU, and NCCL is shown nodes of a described machine. */
#include "measure/fabrics/staging.h"

#include "measure/supervisor/environment.h"
#include "model/circumstances.h"
#include "model/emulation.h"

#include <stdlib.h>
#include <string.h>

/* Until 2.21, a call takes up to this many entries of a queue that only its kernel gives back. */
#define MOST_CHANNELS 32
#define USUAL_QUEUE_ENTRIES 65536

/* Until 2.26, so do the calls of a group that is too long for its kernel's arguments. */
#define LONG_GROUP_CALLS 30
#define MOST_GROUPED_CALLS 8000

#define CTA_POLICY_ZERO 2

#define WAY_OUT "; add --env NCCL_NVLS_ENABLE=0"

/* Whether NCCL will set NVLS up for a communicator that has this many ranks on each node. */
static bool twin_has_nvls(const Case *item, Words *settings, int ranks_on_node)
{
    /* This is how NCCL reads a number. */
    const char *enable = words_get(settings, "NCCL_NVLS_ENABLE");
    bool is_off = enable && *enable && strtoll(enable, NULL, 0) == 0;
    int fewest = version_at_least(item->nccl->version, 2, 28, 7) ? 2 : 3;
    return item->machine->multicast_bytes && !is_off && ranks_on_node >= fewest;
}

/* Without NVLink between two GPUs, NCCL takes the HCAs beside them if those are faster than SHM. */
static bool twin_has_hcas(const Case *item)
{
    const Machine *machine = item->machine;
    return case_number(item, "nodes") > 1 ||
           (machine->has_gpudirect && !machine->all_on_nvlink && machine->hcas <= EMULATED_HCAS);
}

static int64_t count_grouped_calls(const Plan *plan, const Step *step)
{
    int64_t calls = 0;
    for (int i = 0; i < step->op_count; i++)
        calls += plan_ops(plan, step)[i].group ? plan_ops(plan, step)[i].calls : 0;
    return calls;
}

/* Of the communicator that has most. Captured calls do not go through the queue. */
static int64_t count_direct_calls(const Plan *plan, bool in_long_groups)
{
    g_autofree int64_t *calls =
        g_new0(int64_t, plan_step(plan, PLAN_SETUP_STEPS - 1)->all_comms + 1);
    int64_t most = 0;
    FOR_EACH_IN (const Step, step, plan->steps) {
        if (step_kind_is(step->kind, HAS_GRAPH) ||
            (in_long_groups && count_grouped_calls(plan, step) <= LONG_GROUP_CALLS))
            continue;
        for (int i = 0; i < step->op_count; i++) {
            const Op *op = &plan_ops(plan, step)[i];
            calls[op->comm] += op_communicates(op) ? op->calls : 0;
            most = MAX(most, calls[op->comm]);
        }
    }
    return most;
}

/* From 2.28, these then write to a window's multicast address, with no launch to leave out. */
static bool may_use_copy_engines(const Plan *plan, Words *settings)
{
    const char *policy = words_get(settings, "NCCL_CTA_POLICY");
    bool is_asked = policy && *policy && !g_str_equal(policy, "0") && !g_str_equal(policy, "1");
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        ConfigValue own = plan_step(plan, seq)->config.cta_policy;
        is_asked |= own.is_set && (own.value & CTA_POLICY_ZERO);
    }
    return is_asked && plan_has_step(plan, STEP_WINDOW_REGISTER);
}

/* Why the plan cannot be measured with its launches left out, or NULL. */
static const char *why_kernels_must_run(const Case *item, Words *settings, const Plan *plan)
{
    if (item->nodes > 1 && plan_has_step(plan, STEP_CYCLE))
        return "with NVLS none of NCCL's kernels runs, and the work that then piles up between "
               "nodes would look like a leak" WAY_OUT;
    const char *depth = words_get(settings, "NCCL_WORK_FIFO_DEPTH");
    int64_t entries = depth && *depth ? strtoll(depth, NULL, 0) : USUAL_QUEUE_ENTRIES;
    if (!version_at_least(item->nccl->version, 2, 22, 0) &&
        count_direct_calls(plan, false) * MOST_CHANNELS >= entries)
        return "with NVLS none of NCCL's kernels runs, and before 2.22 this many calls would wait "
               "for one" WAY_OUT;
    if (!version_at_least(item->nccl->version, 2, 27, 0) &&
        count_direct_calls(plan, true) >= MOST_GROUPED_CALLS)
        return "with NVLS none of NCCL's kernels runs, and before 2.27 this many calls in long "
               "groups would wait for one" WAY_OUT;
    if (version_at_least(item->nccl->version, 2, 28, 0) && may_use_copy_engines(plan, settings))
        return "with NVLS, this CTA policy has copy engines write to multicast memory, which is "
               "only modelled" WAY_OUT;
    return NULL;
}

/*
 * All ranks leave all launches out, or none does. One that launched for a communicator without NVLS
 * would wait for ever for a peer that has another with it.
 */
void stage_twin(const CaseRun *case_run, Staging *staging)
{
    const Case *item = case_run->item;
    g_autoptr(Words) settings = environment_seen_in_case(item, NULL);
    int per_node = item->ranks / item->nodes;
    int gpu = case_gpu(item, case_run->rank);
    const char *must_run =
        case_run->plan ? why_kernels_must_run(item, settings, case_run->plan) : NULL;
    /* Ranks that share a GPU run NCCL's kernels slowly, so a part does without if it can. */
    bool skips_kernels = twin_has_nvls(item, settings, per_node) || (item->gpus && !must_run);
    bool aborts = skips_kernels && item->nodes > 1;

    stage_node(case_run, gpu / item->machine->gpus, staging);
    staging->topology = item->machine->topology;
    staging->binder = TWIN_DIR "/" TWIN_LIBRARY;
    g_ptr_array_add(staging->preloads, (char *)staging->binder);
    words_set(staging->imposed, TWIN_NCCL, item->nccl->path);
    g_autoptr(Words) described = machine_twin_settings(item->machine);
    words_merge(staging->imposed, described);
    words_merge(staging->defaults, item->machine->env);
    words_set_number(staging->imposed, TWIN_GPU, gpu % item->machine->gpus);
    /* From 2.30 NCCL tells GPUs apart by UUID, which stays true. */
    words_set(staging->imposed, "NCCL_MULTI_RANK_GPU_ENABLE", "1");
    /* The topology file has the last word on each HCA's rate and GPUDirect. */
    if (twin_has_hcas(item))
        stage_emulated_hcas(case_run, item->machine->hcas, "400", "on", staging);
    else
        stage_sockets(staging);
    words_set_number(staging->imposed, TWIN_SKIPS_KERNELS, skips_kernels);
    words_set_number(staging->imposed, TWIN_ABORTS, aborts);
    staging->modelled = modelled_format(skips_kernels, aborts, item->gpus, item->machine->sm,
                                        case_run->site->seats[0].gpu.sm);
    if (!version_at_least(item->nccl->version, 2, 18, 0))
        staging->skip = "the twin needs NCCL 2.18 or later";
    else if (skips_kernels)
        staging->skip = must_run;
}

/* One thing that the description implies. */
typedef struct {
    bool applies, holds;
    const char *waivers; /* a pattern of the settings that ask for something else, or NULL */
    const char *fault;
} Implication;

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
        bool is_member = groups_leader(groups, rank) == 0;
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

const char *twin_find_fault(const CaseRun *case_run, const Attempt *attempt)
{
    const Case *item = case_run->item;
    const Machine *machine = item->machine;
    g_autoptr(StringSet) transports = string_set_new();
    bool lacks_gpudirect = false;
    bool has_gpudirect = false;
    FOR_EACH (const RankRun, run, attempt) {
        const Facts *usage = &run->facts;
        string_set_add_words(transports, usage->transport);
        lacks_gpudirect |= g_str_equal(usage->gpudirect, "off");
        has_gpudirect |= *usage->gpudirect && !g_str_equal(usage->gpudirect, "off");
    }
    const char *used = string_set_join(transports, " ");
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

    const char *const p2p = "NCCL_P2P_(DISABLE|LEVEL)=";
    const char *const gpudirect = "NCCL_(NET_GDR_(LEVEL|READ)|P2P_(DISABLE|LEVEL)|PXN_DISABLE)=";
    const Implication implications[] = {
        {twin_has_hcas(item), !strstr(used, "NET/Socket"), NULL, "fell back to sockets"},
        {!twin_has_hcas(item), !strstr(used, "NET/"),
         "NCCL_SHM_DISABLE=", "used a network in one node"},
        {crosses_nodes, strstr(used, "NET/IB") != NULL, NULL, "used no HCA"},
        {is_well_fed && crosses_nodes, has_gpudirect, gpudirect, "used no GPUDirect"},
        {is_well_fed && has_every_hca && machine->all_on_nvlink, !lacks_gpudirect, gpudirect,
         "used no GPUDirect on some rank"},
        {machine->all_on_nvlink, !strstr(used, "SHM"), p2p, "went round NVLink, through the host"},
        {machine->starts_on_p2p && reach.first_two, has_p2p || has_nvls, p2p, "used no P2P"},
        {!machine->p2p, !has_p2p, "NCCL_IGNORE_DISABLED_P2P=", "used P2P, which it does not have"},
        {twin_has_nvls(item, settings, is_well_fed && reach.all ? per_node : reach.on_its_node),
         has_nvls, p2p, "set up no NVLS"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(implications); i++) {
        const Implication *one = &implications[i];
        if (one->applies && !one->holds &&
            !(one->waivers && text_has(words_format(settings), one->waivers)))
            return text_format("this is no twin of %s: NCCL %s (transports: %s)", machine->name,
                               one->fault, *used ? used : "none");
    }
    return NULL;
}
