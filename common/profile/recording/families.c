/* Finds the communicators that one step of a workload can make together. */
#include "base/lists.h"
#include "base/sort.h"
#include "profile/recording/recording.h"

#include <string.h>

void family_free(Family *family)
{
    g_ptr_array_unref(family->comms);
    g_free(family);
}

static const Communicator *parent_of(const Communicator *comm)
{
    return process_member(comm->first->holder->process, comm->first->parent)->whole;
}

static const Family *parent_family(const Communicator *comm)
{
    return parent_of(comm) ? parent_of(comm)->family : NULL;
}

static bool have_same_connections(const Communicator *a, const Communicator *b)
{
    bool same = g_hash_table_size(a->connections) == g_hash_table_size(b->connections);
    GHashTableIter pairs;
    g_hash_table_iter_init(&pairs, a->connections);
    for (gpointer pair = NULL; same && g_hash_table_iter_next(&pairs, &pair, NULL);)
        same = g_hash_table_contains(b->connections, pair);
    return same;
}

/* Whether they were made, used and ended alike, and so can be in one family. */
static gboolean are_alike(gconstpointer first, gconstpointer second)
{
    const Communicator *a = first;
    const Communicator *b = second;
    return a->members->len == b->members->len && a->first->ranks == b->first->ranks &&
           a->first->origin == b->first->origin && parent_family(a) == parent_family(b) &&
           g_str_equal(a->first->config, b->first->config) && a->graphs == b->graphs &&
           memcmp(a->sizes, b->sizes, sizeof a->sizes) == 0 && have_same_connections(a, b) &&
           communicator_has_uneven_splits(a) == communicator_has_uneven_splits(b) &&
           communicator_has_ended(a) == communicator_has_ended(b);
}

static guint hash_use(gconstpointer data)
{
    const Communicator *comm = data;
    return (guint)hash_bytes(HASH_START + comm->graphs, comm->sizes, sizeof comm->sizes);
}

GArray *comms_ranks(const GPtrArray *comms)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(int));
    FOR_EACH (const Communicator, comm, comms) {
        for (guint j = 0; j < comm->members->len; j++)
            g_array_append_val(ranks, comm_member(comm, j)->holder->rank);
    }
    g_array_sort(ranks, compare_ints);
    return ranks;
}

/* The stride that divides their ranks into just these communicators, or 0. */
static int stride_of(const GPtrArray *comms)
{
    const Communicator *first = comms->pdata[0];
    guint size = first->members->len;
    g_autoptr(GArray) ranks = comms_ranks(comms);
    guint stride = 1;
    if (size > 1)
        g_array_binary_search(ranks, &comm_member(first, 1)->holder->rank, compare_ints, &stride);
    if (!stride || comms->len % stride)
        return 0;
    for (guint i = 0; i < ranks->len; i++) {
        const Communicator *comm = comms->pdata[i / (size * stride) * stride + i % stride];
        int rank = g_array_index(ranks, int, i);
        if (comm_member(comm, i / stride % size)->holder->rank != rank ||
            (i && g_array_index(ranks, int, i - 1) == rank))
            return 0;
    }
    return (int)stride;
}

/* A split divides each communicator of its parent alike. */
static bool find_pattern(Family *family)
{
    g_autoptr(GHashTable) by_parent = lists_new(NULL, NULL, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    FOR_EACH (Communicator, comm, family->comms)
        lists_add(by_parent, parent_of(comm), comm, lists);
    const GPtrArray *first = lists->pdata[0];
    family->stride = stride_of(first);
    family->groups = family->stride ? (int)first->len / family->stride : 0;
    bool is_regular = family->stride > 0;
    FOR_EACH (const GPtrArray, list, lists)
        is_regular &= list->len == first->len && stride_of(list) == family->stride;
    return is_regular;
}

static bool add_family(Recording *recording, gpointer *comms, guint count)
{
    Family *family = NEW(Family, .comms = g_ptr_array_new(), .parent = parent_family(comms[0]),
                         .least_bytes = G_MAXINT64);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(family->comms, comms[i]);
    if (!find_pattern(family)) {
        family_free(family);
        return false;
    }
    for (guint i = 0; i < count; i++) {
        Communicator *comm = comms[i];
        comm->family = family;
        FOR_EACH (const Member, member, comm->members) {
            family->least_bytes = MIN(family->least_bytes, member->most_bytes);
            family->most_bytes = MAX(family->most_bytes, member->most_bytes);
        }
    }
    g_ptr_array_add(recording->families, family);
    return true;
}

/* `comms` have one ordinal, so no rank is in two of them, and their parents have families. */
static void add_families(Recording *recording, gpointer *comms, guint count)
{
    g_autoptr(GHashTable) by_likeness = lists_new(hash_use, are_alike, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    for (guint i = 0; i < count; i++)
        lists_add(by_likeness, comms[i], comms[i], lists);
    FOR_EACH (const GPtrArray, list, lists) {
        bool is_one = add_family(recording, list->pdata, list->len);
        for (guint j = 0; !is_one && j < list->len; j++)
            add_family(recording, &list->pdata[j], 1);
    }
}

static void name_families(const Recording *recording)
{
    guint ranks = 0;
    FOR_EACH (const Holder, holder, recording->holders)
        ranks += holder->has_comms;
    bool has_world = false;
    for (guint i = 0, groups = 0; i < recording->families->len; i++) {
        Family *family = recording->families->pdata[i];
        bool is_world = !has_world && family_first(family)->members->len == ranks;
        family->name = is_world ? "world" : text_format("group%u", ++groups);
        has_world |= is_world;
    }
}

void recording_find_families(Recording *recording)
{
    Communicator **comms = (Communicator **)recording->comms->pdata;
    for (guint start = 0, end = 1; end <= recording->comms->len; end++) {
        if (end < recording->comms->len && comms[end]->ordinal == comms[start]->ordinal)
            continue;
        add_families(recording, recording->comms->pdata + start, end - start);
        start = end;
    }
    name_families(recording);
}
