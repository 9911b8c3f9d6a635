/* How much of the real GPU a twin will take. The figures are those of docs/figures.md, on 2.28.9.
 */
#include "sweep/cases/parts.h"
#include "sweep/cases/wave.h"

#define ON_NVLINK_BYTES (480 * MIB)
#define NVLS_BYTES (256 * MIB)
#define BETWEEN_NODES_BYTES (330 * MIB)
#define PEER_BYTES (80 * MIB)

int pat_peers(int nodes)
{
    int peers = 0;
    /* One at each power of two on either side, unless the way round is such a distance too. */
    for (int distance = 1; distance < nodes; distance *= 2)
        peers += ((nodes - distance) & (nodes - distance - 1)) ? 2 : 1;
    return peers;
}

/* That of the group which has the communicator's first rank. */
static int64_t comm_bytes(const Case *item, const Plan *plan, int comm, bool at_least)
{
    const Groups *groups = plan->groups->pdata[comm];
    int ranks = 0;
    int nodes = 0;
    for (int rank = 0, leader = NO_GROUP, node = -1; rank < item->ranks; rank++) {
        leader = leader == NO_GROUP ? groups_leader(groups, rank) : leader;
        if (leader == NO_GROUP || groups_leader(groups, rank) != leader)
            continue;
        ranks++;
        nodes += node != case_gpu(item, rank) / item->machine->gpus;
        node = case_gpu(item, rank) / item->machine->gpus;
    }
    if (ranks == nodes || !item->machine->all_on_nvlink)
        return PEER_BYTES * (at_least || ranks > nodes ? nodes > 1 : pat_peers(nodes));
    bool has_nvls = !at_least && item->machine->multicast_bytes &&
                    g_strcmp0(words_get(item->env, "NCCL_NVLS_ENABLE"), "0") != 0;
    return ON_NVLINK_BYTES + has_nvls * (NVLS_BYTES + (nodes > 1) * BETWEEN_NODES_BYTES);
}

int64_t twin_bytes_per_rank(const Case *item, const Plan *plan, bool at_least)
{
    g_autofree int64_t *comms = g_new0(int64_t, plan->groups->len + 1);
    int64_t held = 0;
    int64_t peak = 0;
    FOR_EACH_IN (const Step, step, plan->steps) {
        for (const Op *op = plan_ops(plan, step); op && op < plan_ops(plan, step) + step->op_count;
             op++) {
            if (op_communicates(op) && !comms[op->comm])
                held += comms[op->comm] = comm_bytes(item, plan, op->comm, at_least);
        }
        held -= step->kind == STEP_DESTROY || step->kind == STEP_ABORT ? comms[step->comm] : 0;
        peak = MAX(peak, held);
    }
    return wave_bytes_per_rank(plan) + peak;
}
