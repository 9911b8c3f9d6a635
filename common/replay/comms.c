/* How a workload makes each family of a recorded job's communicators. */
#include "replay/parts.h"

#include "base/sort.h"
#include "model/config.h"
#include "model/members.h"

#include <stdlib.h>

ReplayComm *translate_member(const Replay *replay, const Member *member)
{
    return member->whole ? g_hash_table_lookup(replay->comm_of, member->whole->family) : NULL;
}

/* Turns the job's ranks into their positions in `all`, and returns how many ranges those are. */
static int renumber(GArray *ranks, GArray *all)
{
    int ranges = 0;
    for (guint i = 0; i < ranks->len; i++) {
        int *rank = &g_array_index(ranks, int, i);
        guint at = 0;
        g_array_binary_search(all, rank, compare_ints, &at);
        *rank = (int)at;
        ranges += i == 0 || rank[-1] + 1 != *rank;
    }
    return ranges;
}

static bool is_default(const char *field, long value)
{
    return value < 0 || (g_str_equal(field, "blocking") && value == 1) ||
           (g_str_has_suffix(field, "_share") && value == 0);
}

static const char *config_of(const Member *member, StringSet *left_out)
{
#define FIELD_NAME(field, since) #field,
    static const char *const known[] = {CONFIG_FIELDS(FIELD_NAME) NULL};
    g_autoptr(Words) recorded = words_parse(member->config);
    g_autoptr(Words) config = words_new();
    for (WordsIter field = {0}; words_next(recorded, &field);) {
        if (!g_strv_contains(known, field.name))
            omission_add(left_out, "This ncclmem has no config field %s.", field.name);
        else if (!is_default(field.name, strtol(field.value, NULL, 10)))
            words_set(config, field.name, field.value);
    }
    return g_intern_string(words_format(config));
}

static StepKind made_by(const Family *family)
{
    if (!family->parent)
        return STEP_INIT;
    const Communicator *comm = family_first(family);
    bool shrinks = comm->first->origin == MADE_BY_SHRINK && family->comms->len == 1 &&
                   family->parent->comms->len == 1 &&
                   comm->members->len < family_first(family->parent)->members->len;
    return shrinks ? STEP_SHRINK : STEP_SPLIT;
}

static void add_family(Replay *replay, Family *family, GArray *all_ranks)
{
    ReplayComm *parent = g_hash_table_lookup(replay->comm_of, family->parent);
    g_autoptr(GArray) ranks = comms_ranks(family->comms);
    if (renumber(ranks, all_ranks) > MAX_RANK_RANGES || (family->parent && !parent)) {
        omission_add(replay->left_out, "%s and its calls: a step lists at most %d ranges of ranks.",
                     family->name, MAX_RANK_RANGES);
        return;
    }
    ReplayComm *comm =
        NEW(ReplayComm, .name = g_intern_string(family->name), .own_name = family->name,
            .made_by = made_by(family), .parent = parent, .ranks = g_steal_pointer(&ranks),
            .groups = family->groups, .stride = family->stride,
            .config = config_of(family_first(family)->first, replay->left_out));
    g_ptr_array_add(replay->comms, comm);
    g_hash_table_insert(replay->comm_of, family, comm);
}

void translate_comms(Replay *replay, const Recording *recording)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
    FOR_EACH (const Holder, holder, recording->holders) {
        if (holder->has_comms)
            g_array_append_val(ranks, holder->rank);
    }
    replay->ranks = (int)ranks->len;
    for (guint i = 0; i < recording->families->len; i++)
        add_family(replay, recording->families->pdata[i], ranks);
}
