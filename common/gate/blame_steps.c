/*
 * Finds the steps at which the gap between two runs opens, and the ranks on which it does.
 *
 * The gap is the current level less the baseline's, and a step is blamed for how far it moves that.
 * But a step that frees what an earlier one overspent is no improvement, nor the reverse. So a step
 * that takes no memory in either run is blamed only for the part of the gap that lies beyond all
 * that earlier steps were blamed for, in that direction.
 */
#include "gate/judgement.h"

#include "base/sort.h"

/* One rank, or one position among the sorted ranks, after the steps so far. */
typedef struct {
    int64_t baseline, current; /* the levels */
    int64_t widened;           /* the sum of the positive moves that steps were blamed for */
    int64_t narrowed;          /* and of the negative ones; so narrowed <= gap <= widened */
} Track;

/* What all steps of one name were blamed for. */
typedef struct {
    const Cell *cell; /* of the first */
    int items;
    struct {
        int64_t total;
        int64_t first; /* the part of that at the first of them */
    } tracks[];
} Tally;

/* case_growth() for sorted ranks, or case_growth_by_rank(). */
typedef bool GrowthReader(const CaseResult *, Metric, int, int, int64_t *);

/* Takes the track to the levels after one more step, and returns what that step is blamed for. */
static int64_t advance(Track *track, int64_t baseline, int64_t current)
{
    int64_t gap = current - baseline;
    int64_t explained = track->current - track->baseline;
    if (baseline <= track->baseline && current <= track->current)
        explained = CLAMP(gap, track->narrowed, track->widened);
    int64_t move = gap - explained;
    if (move > 0)
        track->widened += move;
    else
        track->narrowed += move;
    track->baseline = baseline;
    track->current = current;
    return move;
}

/* A file's step names are interned, so `by_name` goes by their address. */
static Tally *tally_for(GPtrArray *tallies, GHashTable *by_name, const Cell *cell, int ranks)
{
    Tally *tally = g_hash_table_lookup(by_name, cell->step);
    if (tally)
        return tally;
    tally = g_malloc0(sizeof *tally + ranks * sizeof *tally->tracks);
    tally->cell = cell;
    g_ptr_array_add(tallies, tally);
    g_hash_table_insert(by_name, (char *)cell->step, tally);
    return tally;
}

/* A Tally for each name, in the order of their first steps. */
static GPtrArray *tally_steps(const Judgement *judgement, Metric metric, const GArray *pairs,
                              GrowthReader *read_growth)
{
    int ranks = judgement->current->key.ranks;
    g_autofree Track *tracks = g_new0(Track, ranks);
    g_autofree int64_t *baseline = g_new0(int64_t, ranks);
    g_autofree int64_t *current = g_new0(int64_t, ranks);
    GPtrArray *tallies = owning_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN (const StepPair, pair, pairs) {
        const Cell *cell = case_cell(judgement->current, 0, pair->current, 0);
        Tally *tally = tally_for(tallies, by_name, cell, ranks);
        read_growth(judgement->baseline, metric, AFTER_SETUP, pair->baseline, baseline);
        read_growth(judgement->current, metric, AFTER_SETUP, pair->current, current);
        for (int i = 0; i < ranks; i++) {
            int64_t move = advance(&tracks[i], baseline[i], current[i]);
            tally->tracks[i].total += move;
            if (tally->items == 0)
                tally->tracks[i].first = move;
        }
        tally->items++;
    }
    return tallies;
}

/* A move, counted as positive when it is in the direction of the `worst` one. */
static int64_t along(int64_t worst, int64_t move)
{
    return worst < 0 ? -move : move;
}

/*
 * Flags the ranks that moved furthest: as many as there are positions that moved more than half as
 * far as the worst. Of those that moved alike, the lowest come first.
 */
static bool *flag_furthest(const Tally *sorted, const Tally *by_rank, int ranks, int64_t worst)
{
    int count = 0;
    g_autofree int64_t *lags = g_new(int64_t, ranks);
    for (int i = 0; i < ranks; i++) {
        count += 2 * along(worst, sorted->tracks[i].total) > ABS(worst);
        lags[i] = -along(worst, by_rank->tracks[i].total);
    }
    g_autofree int *furthest_first = ranks_by_value(lags, ranks);
    bool *flags = g_new0(bool, ranks);
    for (int i = 0; i < count; i++)
        flags[furthest_first[i]] = true;
    return flags;
}

/* The position that rose most or, if none rose enough, fell most. -1 if none is worth naming. */
static int worst_position(const Judgement *judgement, Metric metric, const Tally *sorted)
{
    int highest = 0;
    int lowest = 0;
    for (int position = 1; position < judgement->current->key.ranks; position++) {
        if (sorted->tracks[position].total > sorted->tracks[highest].total)
            highest = position;
        if (sorted->tracks[position].total < sorted->tracks[lowest].total)
            lowest = position;
    }
    int64_t tolerance = metrics[metric].tolerance.absolute;
    /* Steps that are each within the tolerance can add up to a breach, and are then named too. */
    int64_t least_rise = judgement_breach(judgement, metric) ? tolerance / 4 : tolerance;
    if (sorted->tracks[highest].total > least_rise)
        return highest;
    return sorted->tracks[lowest].total < -tolerance ? lowest : -1;
}

static bool readings_tell_ranks_apart(const Judgement *judgement, Metric metric)
{
    return metric != METRIC_GPU || (!case_has_reading(judgement->current, READING_DIVIDED) &&
                                    !case_has_reading(judgement->baseline, READING_DIVIDED));
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left;
    const Change *b = right;
    if (a->metric != b->metric)
        return (int)a->metric - (int)b->metric;
    return ORDER_OF(b->total, a->total);
}

/* The figures are of sorted ranks, as the rules' are. Each rank's own only serve to name it. */
void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs)
{
    int ranks = judgement->current->key.ranks;
    bool can_name_ranks = readings_tell_ranks_apart(judgement, metric);
    g_autoptr(GPtrArray) sorted = tally_steps(judgement, metric, pairs, case_growth);
    g_autoptr(GPtrArray) by_rank = NULL; /* most cases have no change, and never need it */
    for (guint i = 0; i < sorted->len; i++) {
        const Tally *tally = sorted->pdata[i];
        int worst = worst_position(judgement, metric, tally);
        if (worst < 0)
            continue;
        Change change = {.metric = metric,
                         .step = tally->cell->step,
                         .kind = tally->cell->kind,
                         .items = tally->items,
                         .total = tally->tracks[worst].total,
                         .first = tally->tracks[worst].first};
        if (can_name_ranks) {
            if (!by_rank)
                by_rank = tally_steps(judgement, metric, pairs, case_growth_by_rank);
            change.ranks = flag_furthest(tally, by_rank->pdata[i], ranks, change.total);
        }
        g_array_append_val(judgement->changes, change);
    }
    g_array_sort(judgement->changes, compare_changes);
}
