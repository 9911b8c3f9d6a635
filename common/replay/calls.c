/* One rank's part of a recorded call, group or capture, as steps. */
#include "replay/parts.h"

#include "sensors/types.h"

#define MOST_BYTES (16 * GIB)

/* A workload numbers a communicator's members in the order of the job's ranks. -1 if missing. */
static int position_of(const Communicator *comm, int rank)
{
    int at = (int)comm->members->len - 1;
    if (rank >= 0 && rank <= at && comm_member(comm, rank)->rank == rank)
        return rank;
    while (at >= 0 && comm_member(comm, at)->rank != rank)
        at--;
    return at;
}

static DataType type_of(const RecordedCall *call, StringSet *left_out)
{
    for (DataType type = 0; type < TYPES; type++) {
        if (types[type].nccl_code == call->type)
            return type;
    }
    omission_add(left_out, "A data type that this ncclmem does not know is replayed as uint8.");
    return TYPE_UINT8;
}

static int64_t size_of(StringSet *left_out, int64_t count, int64_t unit_bytes, int size_bits)
{
    int64_t most = MAX(MOST_BYTES / unit_bytes, 1);
    if (count > most)
        omission_add(left_out, "A call of over 16G is replayed as one of 16G.");
    count = CLAMP(count, 1, most);
    int64_t rounded = MIN((int64_t)count_rounded_up(count, size_bits), most);
    if (rounded != count)
        omission_add(left_out, "The job has so many sizes that they are rounded up.");
    return rounded * unit_bytes;
}

/* The step that makes a `kind` of call with the size, type, reduction and root of `call`. */
static ReplayStep call_step(const Replay *replay, const Member *member, const RecordedCall *call,
                            Collective kind, bool is_captured)
{
    StringSet *left_out = replay->left_out;
    const Communicator *first = family_first(member->whole->family);
    if (call->kind >= CALL_SEND && communicator_has_uneven_splits(first)) {
        omission_add(left_out, "An all-to-all with uneven splits is replayed with even ones.");
        call = &first->even_split;
    }
    bool counts_per_rank = kind != COLLECTIVE_ALLREDUCE && kind != COLLECTIVE_BROADCAST &&
                           kind != COLLECTIVE_REDUCE && kind != COLLECTIVE_SENDRECV;
    Op op = {.collective = kind, .type = type_of(call, left_out)};
    int64_t unit_bytes = (int64_t)types[op.type].size * (counts_per_rank ? member->ranks : 1);
    op.bytes = size_of(left_out, call->count, unit_bytes,
                       is_captured ? EXACT_SIZE_BITS : replay->size_bits);
    if (op_reduces(&op) && call->reduction > ABI_NCCL_AVG)
        omission_add(left_out, "A reduction of the job's own is replayed as a sum.");
    else if (op_reduces(&op) && call->reduction > ABI_NCCL_SUM)
        op.reduction = call->reduction;
    if (kind == COLLECTIVE_BROADCAST || kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER ||
        kind == COLLECTIVE_SCATTER)
        op.root = MAX(position_of(member->whole, call->peer), 0);
    return (ReplayStep){
        .kind = STEP_COLLECTIVE, .comm = translate_member(replay, member), .op = op};
}

/*
 * Whether these go to and come from every other rank of one communicator. With uneven splits it is
 * enough that the job connected every pair of ranks in the end.
 */
static bool is_all_to_all(const Member *member, const GPtrArray *transfers)
{
    g_autoptr(GHashTable) sends = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) receives = g_hash_table_new(NULL, NULL);
    bool has_own = false;
    FOR_EACH (const RecordedCall, call, transfers) {
        if (process_member(member->holder->process, call->comm) != member)
            return false;
        has_own |= call->peer == member->rank;
        if (call->peer != member->rank)
            g_hash_table_add(call->kind == CALL_SEND ? sends : receives,
                             GINT_TO_POINTER(call->peer));
    }
    int64_t peers = member->ranks - 1;
    if (communicator_has_uneven_splits(member->whole) &&
        g_hash_table_size(member->whole->connections) == member->ranks * peers)
        return true;
    return g_hash_table_size(sends) == peers && g_hash_table_size(receives) == peers &&
           (has_own || peers > 1);
}

/* Takes the transfers into one call that all ranks make, if they are such or are captured. */
static void merge_transfers(const Replay *replay, const Holder *rank, GPtrArray *transfers,
                            bool is_captured, GPtrArray *calls)
{
    const RecordedCall *largest = transfers->pdata[0];
    FOR_EACH (const RecordedCall, call, transfers)
        largest = call->count > largest->count ? call : largest;
    const Member *member = process_member(rank->process, largest->comm);
    if (is_all_to_all(member, transfers)) {
        replay_steps_add(calls,
                         call_step(replay, member, largest, COLLECTIVE_ALLTOALL, is_captured));
    } else if (is_captured) {
        replay_steps_add(calls, call_step(replay, member, largest, COLLECTIVE_SENDRECV, true));
        omission_add(
            replay->left_out,
            "A send or receive in a graph is replayed as one to the next rank, by every rank.");
    } else {
        return;
    }
    g_ptr_array_set_size(transfers, 0);
}

/*
 * Adds what every rank does alike as one step, if there is any, and returns the other sends and
 * receives. NCCL ignores a collective of no elements, but it connects for such a send.
 */
static GPtrArray *add_collectives(const Replay *replay, const Holder *rank,
                                  const RecordedCall *group, bool is_captured, GPtrArray *steps)
{
    g_autoptr(GPtrArray) calls = replay_steps_new();
    GPtrArray *transfers = g_ptr_array_new();
    for (guint i = 0; i < (group->kind == CALL_GROUP ? group->length : 1); i++) {
        const RecordedCall *call =
            group->kind == CALL_GROUP ? call_entry(rank->process, group, i) : group;
        const Member *member = process_member(rank->process, call->comm);
        if (member->holder != rank || !translate_member(replay, member))
            continue;
        if (call->kind >= CALL_SEND)
            g_ptr_array_add(transfers, (RecordedCall *)call);
        else if (call->count > 0)
            replay_steps_add(calls, call_step(replay, member, call, call->kind, is_captured));
    }
    if (transfers->len)
        merge_transfers(replay, rank, transfers, is_captured, calls);
    if (calls->len == 1)
        replay_steps_add(steps, *(ReplayStep *)calls->pdata[0]);
    else if (calls->len)
        replay_steps_add(steps, (ReplayStep){.kind = STEP_COLLECTIVE, .steps = calls});
    return transfers;
}

void translate_call(const Replay *replay, const Holder *rank, const RecordedCall *call,
                    GPtrArray *made, GPtrArray *received)
{
    g_autoptr(GPtrArray) transfers = add_collectives(replay, rank, call, false, made);
    FOR_EACH (const RecordedCall, transfer, transfers) {
        const Member *member = process_member(rank->process, transfer->comm);
        bool sends = transfer->kind == CALL_SEND;
        ReplayStep step = call_step(replay, member, transfer, COLLECTIVE_SENDRECV, false);
        step.op.kind = OP_SEND;
        step.op.root = position_of(member->whole, sends ? member->rank : transfer->peer);
        step.op.to = position_of(member->whole, sends ? transfer->peer : member->rank);
        if (step.op.root >= 0 && step.op.to >= 0)
            replay_steps_add(sends ? made : received, step);
    }
}

GPtrArray *translate_capture(const Replay *replay, const Holder *rank, const RecordedCall *capture)
{
    g_autoptr(GPtrArray) steps = replay_steps_new();
    g_autoptr(GHashTable) step_of = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < capture->length; i++) {
        const RecordedCall *call = call_entry(rank->process, capture, i);
        const ReplayStep *known = g_hash_table_lookup(step_of, call);
        guint before = steps->len;
        if (known) {
            replay_steps_add(steps, *known);
        } else if (call->kind == CALL_COMPUTE) {
            replay_steps_add(steps, (ReplayStep){.kind = STEP_COMPUTE});
        } else {
            g_ptr_array_unref(add_collectives(replay, rank, call, true, steps));
            if (steps->len > before)
                g_hash_table_insert(step_of, (RecordedCall *)call, steps->pdata[before]);
        }
    }
    return g_hash_table_size(step_of) ? g_steal_pointer(&steps) : NULL;
}
