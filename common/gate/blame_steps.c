/* Finds the steps at which the gap between two runs opens, and the ranks on which it does. */
#include "gate/judgement.h"

#include "results/levels.h"

/* What all steps of one name did to the gap. Each array has an entry per rank. */
typedef struct {
    const char *step;
    int items;
    int64_t *total, *first; /* with ranks sorted by value, as the rules have them */
    int64_t *by_rank;       /* with each rank against itself, which only serves to name it */
} Tally;

/* The levels after the latest step, and all that the gap has widened and narrowed by so far. */
typedef struct {
    int64_t *baseline, *current;
    int64_t *widened, *narrowed;
} Track;

static void tally_free(gpointer data)
{
    Tally *tally = data;
    g_free(tally->total);
    g_free(tally);
}

static Tally *tally_for(GPtrArray *tallies, const char *step, gsize ranks)
{
    for (guint i = tallies->len; i-- > 0;) {
        if (((Tally *)tallies->pdata[i])->step == step)
            return tallies->pdata[i];
    }
    Tally *tally = g_new(Tally, 1);
    int64_t *arrays = g_new0(int64_t, 3 * ranks);
    *tally = (Tally){step, 0, arrays, arrays + ranks, arrays + 2 * ranks};
    g_ptr_array_add(tallies, tally);
    return tally;
}

typedef bool Growth(const CaseResult *, Metric, int, int, int64_t *);

/* Moves the track past a step, and adds to `moved` how far the gap moved there. */
static void advance(const Judgement *judgement, Metric metric, StepPair pair, Growth *growth,
                    Track *track, int64_t *moved)
{
    int ranks = judgement->current->ranks;
    g_autofree int64_t *baseline = g_new(int64_t, ranks);
    g_autofree int64_t *current = g_new(int64_t, ranks);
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

static GPtrArray *tally_steps(const Judgement *judgement, Metric metric, const GArray *pairs)
{
    gsize ranks = judgement->current->ranks;
    g_autofree int64_t *levels = g_new0(int64_t, 8 * ranks);
    Track sorted = {levels, levels + ranks, levels + 2 * ranks, levels + 3 * ranks};
    Track by_rank = {levels + 4 * ranks, levels + 5 * ranks, levels + 6 * ranks,
                     levels + 7 * ranks};
    GPtrArray *tallies = g_ptr_array_new_with_free_func(tally_free);
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        const char *step = case_cell(judgement->current, 0, pair.current, 0)->step;
        Tally *tally = tally_for(tallies, step, ranks);
        advance(judgement, metric, pair, case_growth, &sorted, tally->total);
        advance(judgement, metric, pair, case_growth_by_rank, &by_rank, tally->by_rank);
        for (gsize rank = 0; tally->items == 0 && rank < ranks; rank++)
            tally->first[rank] = tally->total[rank];
        tally->items++;
    }
    return tallies;
}

/* As many ranks as moved about as far as the worst; they are those whose own figure moved most. */
static char *name_ranks(const Tally *tally, int ranks, int64_t worst)
{
    int64_t sign = worst < 0 ? -1 : 1;
    g_autofree bool *named = g_new0(bool, ranks);
    for (int position = 0; position < ranks; position++) {
        if (2 * sign * tally->total[position] <= sign * worst)
            continue;
        int next = -1;
        for (int rank = 0; rank < ranks; rank++) {
            if (!named[rank] &&
                (next < 0 || sign * tally->by_rank[rank] > sign * tally->by_rank[next]))
                next = rank;
        }
        named[next] = true;
    }
    return format_ranks(named, ranks);
}

static bool is_breached(const Judgement *judgement, Metric metric)
{
    for (guint i = 0; i < judgement->breaches->len; i++) {
        if (g_array_index(judgement->breaches, Breach, i).metric == metric)
            return true;
    }
    return false;
}

static int compare_changes(gconstpointer left, gconstpointer right)
{
    const Change *a = left;
    const Change *b = right;
    if (a->metric != b->metric)
        return (int)a->metric - (int)b->metric;
    return (a->total < b->total) - (a->total > b->total);
}

void blame_steps(Judgement *judgement, Metric metric, const GArray *pairs)
{
    int ranks = judgement->current->ranks;
    int64_t tolerance = metrics[metric].tolerance.absolute;
    /* Steps that are each within the tolerance can add up to a breach, so then they are named too.
     */
    int64_t worth_naming = is_breached(judgement, metric) ? tolerance / 4 : tolerance;
    bool can_name =
        metric != METRIC_GPU || (!case_has_reading(judgement->current, READING_DIVIDED) &&
                                 !case_has_reading(judgement->baseline, READING_DIVIDED));

    g_autoptr(GPtrArray) tallies = tally_steps(judgement, metric, pairs);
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
        Change change = {metric,
                         tally->step,
                         tally->items,
                         tally->total[worst],
                         tally->first[worst],
                         can_name ? name_ranks(tally, ranks, tally->total[worst]) : NULL};
        g_array_append_val(judgement->changes, change);
    }
    g_array_sort(judgement->changes, compare_changes);
}
