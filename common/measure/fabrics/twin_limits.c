/* What cannot be measured while NCCL's launches are left out. */
#include "measure/fabrics/twin.h"

#include <stdlib.h>

/* Until 2.21, a call takes up to this many entries of a queue that only its kernel gives back. */
#define MOST_CHANNELS 32
#define USUAL_QUEUE_ENTRIES 65536

#define WAY_OUT "; add --env NCCL_NVLS_ENABLE=0"

/* Of the communicator that has most. Captured calls do not go through the queue. */
static int64_t count_direct_calls(const Plan *plan)
{
    g_autofree int64_t *calls =
        g_new0(int64_t, plan_step(plan, PLAN_SETUP_STEPS - 1)->all_comms + 1);
    int64_t most = 0;
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        for (int i = 0; !step_kind_is(step->kind, HAS_GRAPH) && i < step->op_count; i++) {
            const Op *op = &plan_ops(plan, step)[i];
            calls[op->comm] += op_communicates(op) ? op->calls : 0;
            most = MAX(most, calls[op->comm]);
        }
    }
    return most;
}

static bool is_judged_for_leaks(const Plan *plan)
{
    bool found = false;
    for (guint seq = 0; seq < plan->steps->len; seq++)
        found |= plan_step(plan, seq)->kind == STEP_CYCLE;
    return found;
}

const char *twin_why_kernels_must_run(const Case *item, Words *settings, const Plan *plan)
{
    if (item->nodes > 1 && is_judged_for_leaks(plan))
        return "with NVLS no kernel runs, and the work that then piles up between nodes would look "
               "like a leak" WAY_OUT;
    const char *depth = words_get(settings, "NCCL_WORK_FIFO_DEPTH");
    int64_t entries = depth && *depth ? strtoll(depth, NULL, 0) : USUAL_QUEUE_ENTRIES;
    if (!version_at_least(item->nccl->version, 2, 22, 0) &&
        count_direct_calls(plan) * MOST_CHANNELS >= entries)
        return "with NVLS no kernel runs, and before 2.22 this many calls would wait for "
               "one" WAY_OUT;
    return NULL;
}
