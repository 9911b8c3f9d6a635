/* Joins each communicator's members across the processes, and numbers the job's ranks. */
#include "profile/recording/recording.h"

/* A rank of a pipeline or a stencil has a few such groups, which it makes again and again. */
#define MOST_FIXED_UNEVEN_GROUPS 4

void communicator_free(Communicator *comm)
{
    g_hash_table_unref(comm->connections);
    g_ptr_array_unref(comm->members);
    g_free(comm);
}

bool communicator_has_ended(const Communicator *comm)
{
    bool has_ended = true;
    for (guint i = 0; i < comm->members->len; i++)
        has_ended &= comm_member(comm, i)->has_ended;
    return has_ended;
}

bool communicator_has_uneven_splits(const Communicator *comm)
{
    return comm->uneven_groups > MOST_FIXED_UNEVEN_GROUPS * (int)comm->members->len;
}

/* One that does not fit the others of its key has failed, whether it has noticed or not. */
static bool fits(const Member *member, const Communicator *comm, const Communicator *parent)
{
    const Member *first = comm->first;
    for (guint i = comm->members->len;
         i-- > 0 && comm_member(comm, i)->holder->process == member->holder->process;) {
        if (comm_member(comm, i)->holder == member->holder)
            return false;
    }
    return member->ranks == first->ranks && (int)comm->members->len < first->ranks &&
           process_member(first->holder->process, first->parent)->whole == parent;
}

static void join(Recording *recording, GHashTable *by_key, Member *member, int ordinal)
{
    const Communicator *parent = process_member(member->holder->process, member->parent)->whole;
    Communicator *comm = g_hash_table_lookup(by_key, &member->key);
    if (!comm) {
        comm = NEW(Communicator, .first = member, .members = g_ptr_array_new(), .ordinal = ordinal,
                   .connections = g_hash_table_new(NULL, NULL));
        g_hash_table_insert(by_key, &member->key, comm);
        g_ptr_array_add(recording->comms, comm);
    }
    member->has_failed = !fits(member, comm, parent);
    if (member->has_failed)
        return;
    comm->ordinal = MAX(comm->ordinal, ordinal);
    member->whole = comm;
    member->holder->has_comms = true;
    g_ptr_array_add(comm->members, member);
}

static void note_call(const RecordedCall *call, const Member *member)
{
    if (call->kind < CALL_SEND && call->count > 0)
        member->whole->sizes[call->kind] |= UINT64_C(1) << g_bit_storage(call->count);
    if (call->kind != CALL_SEND || call->peer == member->rank)
        return;
    gsize pair = (gsize)member->rank * member->ranks + call->peer;
    g_hash_table_add(member->whole->connections, GSIZE_TO_POINTER(pair));
}

/* It goes by the sends on the group's first communicator. */
static void note_group(const Process *process, const RecordedCall *group)
{
    const RecordedCall *last = NULL;
    bool is_uneven = false;
    int sends = 0;
    int64_t total = 0;
    for (guint i = 0; i < group->length; i++) {
        const RecordedCall *call = call_entry(process, group, i);
        if (call->kind != CALL_SEND || (last && call->comm != last->comm))
            continue;
        if (last && call->peer == last->peer)
            return;
        is_uneven |= last && call->count != last->count;
        sends++;
        total += CLAMP(call->count, 0, G_MAXINT64 / RECORDING_MAX_ENTRIES);
        last = call;
    }
    Communicator *comm = is_uneven ? process_member(process, last->comm)->whole : NULL;
    if (comm && comm->uneven_groups++ == 0)
        comm->even_split =
            (RecordedCall){.kind = CALL_SEND, .count = total / sends, .type = last->type};
}

/* Of how often each call stands in a graph. Members that captured alike get the same. */
static void hash_graphs(const Process *process)
{
    g_autofree uint64_t *times = g_new0(uint64_t, process->calls->len);
    g_autofree uint64_t *hashes = g_new0(uint64_t, process->members->len);
    for (guint i = 1; i < process->graphs->len; i++)
        times[g_array_index(process->graphs, int, i)]++;
    /* A list comes after all that it holds. */
    for (int i = (int)process->calls->len - 1; i > 0; i--) {
        const RecordedCall *call = process_call(process, i);
        for (guint at = 0; times[i] && at < call->length; at++)
            times[g_array_index(process->entries, uint16_t, call->first + at)] += times[i];
        const int64_t fields[] = {call->kind, call->count, call->type};
        hashes[call->comm] += times[i] * hash_bytes(HASH_START, fields, sizeof fields);
    }
    for (int i = 1; i < (int)process->members->len; i++) {
        Communicator *comm = process_member(process, i)->whole;
        if (comm)
            comm->graphs = MAX(comm->graphs, hashes[i]);
    }
}

static void join_process(Recording *recording, GHashTable *by_key, const Process *process)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (int i = 1; i < (int)process->members->len; i++) {
        Member *member = process_member(process, i);
        int ordinal = GPOINTER_TO_INT(g_hash_table_lookup(counts, member->holder));
        g_hash_table_insert(counts, member->holder, GINT_TO_POINTER(ordinal + 1));
        if (!member->has_failed && member->ranks)
            join(recording, by_key, member, ordinal);
    }
    for (int i = 1; i < (int)process->calls->len; i++) {
        const RecordedCall *call = process_call(process, i);
        const Member *member = process_member(process, call->comm);
        if (call->kind == CALL_GROUP)
            note_group(process, call);
        else if (member->whole)
            note_call(call, member);
    }
    hash_graphs(process);
}

/* Whether each holder that has a communicator has a rank of its own. The others come after. */
static bool complete_ranks(const GPtrArray *holders)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    int next = 0;
    FOR_EACH (const Holder, holder, holders) {
        next = MAX(next, holder->rank + 1);
        if (holder->has_comms &&
            (holder->rank < 0 || !g_hash_table_add(taken, GINT_TO_POINTER(holder->rank))))
            return false;
    }
    FOR_EACH (Holder, holder, holders) {
        if (!holder->has_comms &&
            (holder->rank < 0 || !g_hash_table_add(taken, GINT_TO_POINTER(holder->rank))))
            holder->rank = next++;
    }
    return true;
}

/* The launcher's numbers, or those of the largest communicator, or else the order of starting. */
static void number_ranks(const Recording *recording)
{
    const GPtrArray *holders = recording->holders;
    FOR_EACH (Holder, holder, holders)
        holder->rank = holder->process->launcher_rank;
    if (complete_ranks(holders))
        return;
    const Communicator *largest = recording->comms->pdata[0];
    FOR_EACH (const Communicator, comm, recording->comms)
        largest = comm->members->len > largest->members->len ? comm : largest;
    for (guint i = 0; i < holders->len; i++)
        ((Holder *)holders->pdata[i])->rank = -1;
    for (guint i = 0; i < largest->members->len; i++)
        comm_member(largest, i)->holder->rank = MIN(comm_member(largest, i)->rank, G_MAXINT / 2);
    if (complete_ranks(holders))
        return;
    for (guint i = 0; i < holders->len; i++)
        ((Holder *)holders->pdata[i])->rank = (int)i;
}

static int compare_holders(gconstpointer a, gconstpointer b)
{
    return (*(Holder *const *)a)->rank - (*(Holder *const *)b)->rank;
}

static int compare_members(gconstpointer a, gconstpointer b)
{
    return compare_holders(&(*(Member *const *)a)->holder, &(*(Member *const *)b)->holder);
}

/* A child's ordinal is above its parent's on each of its ranks, but its parent may have others. */
static void put_after_parent(Communicator *comm)
{
    const Communicator *parent =
        process_member(comm->first->holder->process, comm->first->parent)->whole;
    comm->ordinal = parent ? MAX(comm->ordinal, parent->ordinal + 1) : comm->ordinal;
}

static int compare_comms(gconstpointer first, gconstpointer second)
{
    const Communicator *a = *(Communicator *const *)first;
    const Communicator *b = *(Communicator *const *)second;
    return a->ordinal != b->ordinal ? a->ordinal - b->ordinal
                                    : compare_members(&a->first, &b->first);
}

void recording_join_comms(Recording *recording)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    recording_mend_keys(recording);
    for (guint i = 0; i < recording->processes->len; i++)
        join_process(recording, by_key, recording->processes->pdata[i]);
    recording_merge_helpers(recording);
    number_ranks(recording);
    g_ptr_array_sort(recording->holders, compare_holders);
    FOR_EACH (Communicator, comm, recording->comms) {
        g_ptr_array_sort(comm->members, compare_members);
        comm->first = comm_member(comm, 0);
        put_after_parent(comm);
    }
    g_ptr_array_sort(recording->comms, compare_comms);
}
