#include "traffic.h"

#include "base/quantity.h"

#define LARGE_FACTOR 32

bool traffic_is_mixed(const Case *item)
{
    return case_choice(item, &(Param){TRAFFIC_PARAM});
}

void traffic_add_step(Plan *plan, Traffic traffic, Step step, const Op *ops, int count)
{
    g_autofree char *own = g_strdup(*step.name ? step.name : step_kinds[step.kind].name);
    step.comm = traffic.comm;
    step.index = traffic.index;
    if (traffic.name) {
        g_snprintf(step.name, sizeof step.name, "%s_%s", traffic.name, own);
        g_strlcpy(step.comm_name, traffic.name, sizeof step.comm_name);
    }
    if (count)
        plan_add_ops(plan, step, ops, count);
    else
        plan_add(plan, step);
}

void traffic_add_call(Plan *plan, Traffic traffic, Collective collective, int64_t bytes,
                      const char *suffix)
{
    Step step = {.kind = STEP_COLLECTIVE};
    Op op = {.collective = collective, .comm = traffic.comm, .bytes = bytes};
    g_snprintf(step.name, sizeof step.name, "%s%s", collective_names[collective], suffix);
    traffic_add_step(plan, traffic, step, &op, 1);
}

void traffic_add_mix(Plan *plan, Traffic traffic, int64_t bytes, int64_t large_bytes)
{
    traffic_add_call(plan, traffic, COLLECTIVE_ALLREDUCE, sizeof(float), "_tiny");
    traffic_add_call(plan, traffic, COLLECTIVE_ALLREDUCE, bytes, "");
    traffic_add_call(plan, traffic, COLLECTIVE_ALLREDUCE, large_bytes, "_large");
    traffic_add_call(plan, traffic, COLLECTIVE_ALLGATHER, bytes, "");
    traffic_add_call(plan, traffic, COLLECTIVE_REDUCESCATTER, bytes, "");
}

int64_t traffic_large_bytes(int64_t bytes)
{
    return MAX(bytes, MIN(LARGE_FACTOR * bytes, GIB));
}
