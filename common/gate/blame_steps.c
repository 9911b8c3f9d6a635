/* Finds the steps at which the gap between two runs opens, and the ranks on which it does. */
#include "gate/judgement.h"

#include "base/sort.h"
#include "results/levels.h"

/* What all steps of one name did to the gap. Each array has an entry per rank. */
typedef struct {
    const Cell *cell; /* of the first */
    int items;
    int64_t *total, *first;
} Tally;

/* The levels after the latest step, and all that the gap has widened and narrowed by so far. */
typedef struct {
    int64_t *baseline, *current;
    int64_t *widened, *narrowed;
    int64_t *next_baseline, *next_current; /* room for the next step's levels */
} Track;

static void tally_free(gpointer data)
{
    Tally *tally = data;
    g_free(tally->total);
    g_free(tally);
}

/* A file's step names are interned, so `by_step` goes by their address. */
static Tally *tally_for(GPtrArray *tallies, GHashTable *by_step, const Cell *cell, gsize ranks)
{
    const char *step = cell->step;
    Tally *known = g_hash_table_lookup(by_step, step);
    if (known)
        return known;
    Tally *tally = g_new(Tally, 1);
    int64_t *arrays = g_new0(int64_t, 2 * ranks);
    *tally = (Tally){cell, 0, arrays, arrays + ranks};
    g_ptr_array_add(tallies, tally);
    g_hash_table_insert(by_step, (char *)step, tally);
    return tally;
}

typedef bool Growth(const CaseResult *, Metric, int, int, int64_t *);

/* Moves the track past a step, and adds to `moved` how far the gap moved there. */
static void advance(const Judgement *judgement, Metric metric, StepPair pair, Growth *growth,
                    Track *track, int64_t *moved)
{
    int ranks = judgement->current->key.ranks;
    int64_t *baseline = track->next_baseline;
    int64_t *current = track->next_current;
    growth(judgement->baseline, metric, AFTER_SETUP, pair.baseline, baseline);
    growth(judgement->current, metric, AFTER_SETUP, pair.current, current);
    for (int i = 0; i < ranks; i++) {
        int64_t was = track->current[i] - track->baseline[i];
        int64_t gap = current[i] - baseline[i];
        /* A step that frees what an earlier one overspent is no improvement, nor the reverse. */
        bool frees = baseline[i] <= track->baseline[i] && current[i] <= track->current[i];
        int64_t move = gap - (frees ? CLAMP(gap, track->narrowed[i], track->widened[i]) : was);
        moved[i] += move;
        (move > 0 ? track->widened : track->narrowed)[i] += move;
        track->baseline[i] = baseline[i];
        track->current[i] = current[i];
    }
}

static GPtrArray *tally_steps(const Judgement *judgement, Metric metric, const GArray *pairs,
                              Growth *growth)
{
    gsize ranks = judgement->current->key.ranks;
    g_autofree int64_t *room = g_new0(int64_t, 6 * ranks);
    Track track = {
        room, room + ranks, room + 2 * ranks, room + 3 * ranks, room + 4 * ranks, room + 5 * ranks};
    GPtrArray *tallies = g_ptr_array_new_with_free_func(tally_free);
    g_autoptr(GHashTable) by_step = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        Tally *tally =
            tally_for(tallies, by_step, case_cell(judgement->current, 0, pair.current, 0), ranks);
        advance(judgement, metric, pair, growth, &track, tally->total);
        for (gsize rank = 0; tally->items == 0 && rank < ranks; rank++)
            tally->first[rank] = tally->total[rank];
        tally->items++;
    }
    return tallies;
}

/* As many ranks as moved about as far as the worst; they are those whose own figure moved most. */
static bool *name_ranks(const Tally *tally, const Tally *by_rank, int ranks, int64_t worst)
{
    int64_t sign = worst < 0 ? -1 : 1;
    g_autofree int64_t *moves = g_new(int64_t, ranks);
    int count = 0;
    for (int i = 0; i < ranks; i++) {
        count += 2 * sign * tally->total[i] > sign * worst;
        moves[i] = sign * by_rank->total[i];
    }
    sort_values(moves, ranks);
    int64_t least = moves[ranks - count];
    int ties = 0; /* how many ranks that moved by just `least` are among them */
    for (int i = ranks - count; i < ranks; i++)
        ties += moves[i] == least;
    bool *named = g_new(bool, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        int64_t move = sign * by_rank->total[rank];
        named[rank] = move > least || (move == least && ties-- > 0);
    }
    return named;
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left;
    const Change *b = right;
    if (a->metric != b->metric)
        return (int)a->metric - (int)b->metric;
    return ORDER_OF(b->total, a->total);
}

void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs)
{
    int ranks = judgement->current->key.ranks;
    int64_t tolerance = metrics[metric].tolerance.absolute;
    /* Steps that are each within the tolerance can add up to a breach, so then they are named too.
     */
    int64_t worth_naming = judgement_breach(judgement, metric) ? tolerance / 4 : tolerance;
    bool can_name =
        metric != METRIC_GPU || (!case_has_reading(judgement->current, READING_DIVIDED) &&
                                 !case_has_reading(judgement->baseline, READING_DIVIDED));

    /* The rules have ranks sorted by value. Each against itself only serves to name it. */
    g_autoptr(GPtrArray) tallies = tally_steps(judgement, metric, pairs, case_growth);
    g_autoptr(GPtrArray) by_rank = NULL;
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = tallies->pdata[i];
        int highest = 0;
        int lowest = 0;
        for (int position = 1; position < ranks; position++) {
            highest = tally->total[position] > tally->total[highest] ? position : highest;
            lowest = tally->total[position] < tally->total[lowest] ? position : lowest;
        }
        bool grew = tally->total[highest] > worth_naming;
        if (!grew && tally->total[lowest] >= -tolerance)
            continue;
        int worst = grew ? highest : lowest;
        Change change = {metric,       tally->cell->step,   tally->cell->kind,
                         tally->items, tally->total[worst], tally->first[worst],
                         NULL};
        if (can_name) {
            by_rank =
                by_rank ? by_rank : tally_steps(judgement, metric, pairs, case_growth_by_rank);
            change.ranks = name_ranks(tally, by_rank->pdata[i], ranks, change.total);
        }
        g_array_append_val(judgement->changes, change);
    }
    g_array_sort(judgement->changes, compare_changes);
}
