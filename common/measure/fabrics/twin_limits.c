/* What cannot be measured while NCCL's launches are left out. */
#include "measure/fabrics/twin.h"

#include <stdlib.h>

/* Until 2.21, a call takes up to this many entries of a queue that only its kernel gives back. */
#define MOST_CHANNELS 32
#define USUAL_QUEUE_ENTRIES 65536

/* Until 2.26, so do the calls of a group that is too long for its kernel's arguments. */
#define LONG_GROUP_CALLS 30
#define MOST_GROUPED_CALLS 8000

#define CTA_POLICY_ZERO 2

#define WAY_OUT "; add --env NCCL_NVLS_ENABLE=0"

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
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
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

const char *twin_why_kernels_must_run(const Case *item, Words *settings, const Plan *plan)
{
    if (item->nodes > 1 && plan_has_step(plan, STEP_CYCLE))
        return "with NVLS none of NCCL's kernels runs, and the work that then piles up between "
               "nodes would look "
               "like a leak" WAY_OUT;
    const char *depth = words_get(settings, "NCCL_WORK_FIFO_DEPTH");
    int64_t entries = depth && *depth ? strtoll(depth, NULL, 0) : USUAL_QUEUE_ENTRIES;
    if (!version_at_least(item->nccl->version, 2, 22, 0) &&
        count_direct_calls(plan, false) * MOST_CHANNELS >= entries)
        return "with NVLS none of NCCL's kernels runs, and before 2.22 this many calls would wait "
               "for "
               "one" WAY_OUT;
    if (!version_at_least(item->nccl->version, 2, 27, 0) &&
        count_direct_calls(plan, true) >= MOST_GROUPED_CALLS)
        return "with NVLS none of NCCL's kernels runs, and before 2.27 this many calls in long "
               "groups would "
               "wait for one" WAY_OUT;
    if (version_at_least(item->nccl->version, 2, 28, 0) && may_use_copy_engines(plan, settings))
        return "with NVLS, this CTA policy has copy engines write to multicast memory, which is "
               "only modelled" WAY_OUT;
    return NULL;
}
