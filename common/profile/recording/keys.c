/* Mends the keys that join a communicator's members, where no one process can work them out. */
#include "profile/recording/recording.h"

#include "base/sort.h"

typedef struct {
    GHashTable *turns; /* from "RANK of SIZE" to the count of such inits so far */
    GHashTable *roots; /* from the key of a grow's old ranks, to the one that knows the new ones' */
} Mender;

static int64_t clock_us(const Member *member)
{
    return member->holder->process->start_us + member->time_us;
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    return ORDER_OF(clock_us(*(Member *const *)a), clock_us(*(Member *const *)b));
}

static uint64_t shared_key(const Mender *mender, const Member *member)
{
    const Member *root = g_hash_table_lookup(mender->roots, &member->key);
    return root ? root->newcomers_key : member->key;
}

/*
 * With NCCL_COMM_ID, every init has the same id. That is one port, so they take turns: the nth init
 * as rank 0 of some size goes with the nth as rank 1.
 */
static void add_turn(const Mender *mender, Member *member)
{
    char *place = g_strdup_printf("%d of %d", member->rank, member->ranks);
    int turn = GPOINTER_TO_INT(g_hash_table_lookup(mender->turns, place));
    g_hash_table_insert(mender->turns, place, GINT_TO_POINTER(turn + 1));
    const int apart[] = {member->ranks, turn};
    member->key = hash_bytes(member->key, apart, sizeof apart);
}

/* Its parent has been mended. The recorder made its key from the parent's as that was before. */
static void mend(const Mender *mender, Member *member)
{
    const Process *process = member->holder->process;
    int origin = member->parent ? member->parent : member->grown_from;
    if (origin) {
        uint64_t origins_key = shared_key(mender, process_member(process, origin));
        member->key = hash_bytes(member->key, &origins_key, sizeof origins_key);
    } else if (!member->has_failed && words_get(process->settings, "NCCL_COMM_ID")) {
        add_turn(mender, member);
    }
    if (member->newcomers_key)
        g_hash_table_insert(mender->roots, g_memdup2(&member->key, sizeof member->key), member);
}

void recording_mend_keys(const Recording *recording)
{
    g_autoptr(GHashTable) turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) roots = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const Mender mender = {turns, roots};
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    FOR_EACH (const Process, process, recording->processes) {
        for (int j = 1; j < (int)process->members->len; j++)
            g_ptr_array_add(members, process_member(process, j));
    }
    g_ptr_array_sort(members, compare_times);
    for (guint i = 0; i < members->len; i++)
        mend(&mender, members->pdata[i]);
    FOR_EACH (Member, member, members)
        member->key = shared_key(&mender, member);
}
