#include "benchmarks.h"

#define LARGE_FACTOR 32

bool traffic_is_mixed(const Case *item)
{
    return case_choice(item, &(Param){TRAFFIC_PARAM});
}

void traffic_add_mix(Plan *plan, int comm, int index, int64_t bytes, int64_t large_bytes)
{
    plan_add_call(plan, (Op){.comm = comm, .bytes = sizeof(float)}, "_tiny", index);
    plan_add_call(plan, (Op){.comm = comm, .bytes = bytes}, "", index);
    plan_add_call(plan, (Op){.comm = comm, .bytes = large_bytes}, "_large", index);
    Op op = {.collective = COLLECTIVE_ALLGATHER, .comm = comm, .bytes = bytes};
    plan_add_call(plan, op, "", index);
    op.collective = COLLECTIVE_REDUCESCATTER;
    plan_add_call(plan, op, "", index);
}

int64_t traffic_large_bytes(int64_t bytes)
{
    return MAX(bytes, MIN(LARGE_FACTOR * bytes, GIB));
}
