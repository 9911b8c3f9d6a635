/* Processes that only serve a rank, as a data loader's workers do, count towards that rank. */
#include "profile/recording/recording.h"

#include "base/sort.h"

/* A worker inherits its rank's number, and joins no communicator. */
static bool serves(const Holder *helper, const Holder *rank)
{
    const Process *own = helper->process;
    const Process *other = rank->process;
    if (own == other || !g_str_equal(own->host, other->host))
        return false;
    if (rank->has_comms && own->launcher_rank >= 0 && own->launcher_rank == other->launcher_rank)
        return true;
    return own->parent_pid == other->pid && holder_last(helper)->work < holder_last(rank)->work;
}

/* That is the one it serves, unless it is on another's GPU. NULL if it is a rank itself. */
static Holder *find_rank(const GPtrArray *holders, const Holder *helper)
{
    Holder *found = NULL;
    bool is_helper = false;
    for (guint i = 0; helper->process->members->len == 1 && i < holders->len; i++) {
        Holder *other = holders->pdata[i];
        bool is_served = serves(helper, other);
        is_helper |= is_served;
        if (g_str_equal(other->uuid, helper->uuid) && (is_served || (!found && other->has_comms)))
            found = other;
    }
    return is_helper ? found : NULL;
}

/* What a helper's memory changed by, at a time of its rank's. */
typedef struct {
    int64_t time_us, gpu_bytes, host_bytes, work;
    const Shortage *shortage; /* if the helper last ran out of memory then */
} Change;

static void add_changes(const Holder *helper, const Holder *rank, GArray *changes)
{
    const Process *process = helper->process;
    int64_t start_us = process->start_us - rank->process->start_us;
    const Moment end = {.time_us = process->length_us, .work = holder_last(helper)->work};
    for (guint at = 1; at < helper->moments->len + process->has_ended; at++) {
        const Moment *before = holder_moment(helper, at - 1);
        const Moment *moment = at < helper->moments->len ? before + 1 : &end;
        Change change = {
            MAX(start_us + moment->time_us, 0), moment->gpu_bytes - before->gpu_bytes,
            moment->host_bytes + moment->pinned_bytes - before->host_bytes - before->pinned_bytes,
            moment->work - before->work, at == helper->shortage.moment ? &helper->shortage : NULL};
        g_array_append_val(changes, change);
    }
}

static int add_account(const Holder *rank, Owner owner, const char *name)
{
    g_array_append_vals(rank->process->accounts, &(Account){.owner = owner, .name = name}, 1);
    return (int)rank->process->accounts->len - 1;
}

/* Gives the rank a moment for each change, between its own. */
static void merge_changes(Holder *rank, GArray *changes)
{
    g_autoptr(GArray) moments = rank->moments;
    g_autoptr(GArray) charges = rank->charges;
    const Moment *own = (const Moment *)(void *)moments->data;
    int on_gpu = add_account(rank, OWNER_HELPERS, "");
    int on_host = add_account(rank, OWNER_HOST, host_kinds[HOST_HELPERS]);
    guint shortage = rank->shortage.moment;
    /* If the rank's own lack of memory stopped it, it has not gone on through its helpers. */
    bool has_stopped = shortage && own[moments->len - 1].work <= own[shortage].work;
    rank->moments = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Moment)), 1);
    rank->charges = g_array_new(FALSE, FALSE, sizeof(Charge));
    g_array_sort(changes, compare_int64s);
    Change sum = {0};
    for (guint at = 1, next = 0; at < moments->len || next < changes->len;) {
        const Change *change = next < changes->len ? &g_array_index(changes, Change, next) : NULL;
        Moment moment = own[at - 1];
        if (change && (at == moments->len || change->time_us < own[at].time_us)) {
            const Charge both[] = {{on_gpu, 0, change->gpu_bytes},
                                   {on_host, 0, change->host_bytes}};
            g_array_append_vals(rank->charges, both, G_N_ELEMENTS(both));
            sum.gpu_bytes += change->gpu_bytes;
            sum.host_bytes += change->host_bytes;
            sum.work += has_stopped && at > shortage ? 0 : change->work;
            if (change->shortage && !has_stopped && at > shortage)
                rank->shortage = (Shortage){rank->shortage.count + change->shortage->count,
                                            rank->moments->len, on_gpu, 0, change->shortage->bytes};
            moment.time_us = change->time_us;
            next++;
        } else {
            for (guint i = moment.charges; i < own[at].charges; i++)
                g_array_append_val(rank->charges, g_array_index(charges, Charge, i));
            rank->shortage.moment = at == shortage ? rank->moments->len : rank->shortage.moment;
            moment = own[at++];
        }
        moment.gpu_bytes += sum.gpu_bytes;
        moment.host_bytes += sum.host_bytes;
        moment.work += sum.work;
        moment.charges = rank->charges->len;
        g_array_append_val(rank->moments, moment);
    }
}

void recording_merge_helpers(Recording *recording)
{
    g_autoptr(GHashTable) by_rank =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = recording->holders->len; i-- > 0;) {
        const Holder *helper = recording->holders->pdata[i];
        Holder *rank = helper->helpers ? NULL : find_rank(recording->holders, helper);
        if (!rank)
            continue;
        if (!rank->helpers++)
            g_hash_table_insert(by_rank, rank, g_array_new(FALSE, FALSE, sizeof(Change)));
        add_changes(helper, rank, g_hash_table_lookup(by_rank, rank));
        g_ptr_array_remove_index(recording->holders, i);
    }
    FOR_EACH (Holder, rank, recording->holders) {
        if (rank->helpers)
            merge_changes(rank, g_hash_table_lookup(by_rank, rank));
    }
}
