/* What each InfiniBand adapter costs per communicator, and what it buys in bandwidth. */
#include "benchmarks.h"
#include "tables/hca_table.h"
#include "traffic.h"

static const Param params[] = {
    {.name = "comms",
     .kind = PARAM_COUNT,
     .min = 1,
     .max = 4096,
     .fallback = "3",
     .help = "Communicators alive at once"},
    {.name = "size",
     MESSAGE_SIZE,
     .fallback = "4M",
     .implied = "4M",
     .help = "The middling message on each, or the first"},
    {TRAFFIC_PARAM},
    {.name = "large",
     MESSAGE_SIZE,
     .fallback = "512M",
     .implied = "512M",
     .help = "The all-reduce that is timed, on real HCAs only"},
    {0},
};

static void plan(const Case *item, Plan *steps)
{
    bool timed = fabrics[item->fabric].is_timed;
    int comms = (int)case_number(item, "comms");
    int64_t bytes = case_number(item, "size");
    /* What the timed size connects is part of each communicator's cost. */
    int64_t large = timed ? case_number(item, "large") : traffic_large_bytes(bytes);
    for (int comm = 0; comm < comms; comm++) {
        plan_add(steps, (Step){.kind = STEP_INIT, .index = comm + 1, .comm = comm});
        if (traffic_is_mixed(item)) {
            traffic_add_mix(steps, comm, comm + 1, bytes, large);
            continue;
        }
        plan_add_call(steps, (Op){.comm = comm, .bytes = bytes}, "", comm + 1);
        if (timed)
            plan_add_call(steps, (Op){.comm = comm, .bytes = large}, "_large", comm + 1);
    }
    if (timed)
        plan_add_bandwidth(steps, large);
    for (int index = 1; index <= comms; index++)
        plan_add(steps, (Step){.kind = STEP_DESTROY, .index = index, .comm = comms - index});
}

const Benchmark ib_hca_sweep_benchmark = {
    .name = "ib_hca_sweep",
    .summary = "Measures what each HCA costs, over 1, 2, 4 ... all of them. With none, it emulates "
               "some.",
    .params = params,
    .sweeps_hcas = true,
    .plan = plan,
    .summarise = hca_table_write,
};
