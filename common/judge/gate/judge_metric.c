/* The two rules: the level after each step, and the growth over each loop. */
#include "judge/gate/judgement.h"

#include "model/plan.h"
#include "results/levels.h"

static const StepPair setup = {AFTER_SETUP, AFTER_SETUP};

/*
 * Levels add up, so what a step's own tolerance let through is still held at every later step. It
 * is excused there, and no more than it: the rest of that tolerance is not for other steps to
 * spend.
 */
typedef struct {
    const Judgement *judgement;
    const Rules *rules;
    const GArray *pairs;
    int ranks;
    int64_t *baseline, *current; /* the growth that was read last, by sorted rank */
    int64_t *excused; /* per pair and sorted rank: what steps of other names had been let through */
    GPtrArray *credits; /* per step name with its own tolerance: the same, by sorted rank, for it */
} Check;

typedef enum { BOTH_KNOWN, NOT_IN_BASELINE, NOT_IN_CURRENT } Presence;

static const Cell *cell_of(const Check *check, guint pair)
{
    return case_cell(check->judgement->current, 0,
                     g_array_index(check->pairs, StepPair, pair).current, 0);
}

static int64_t *excused_at(const Check *check, gsize pair)
{
    return check->excused + pair * check->ranks;
}

static Presence read_growth(Check *check, Metric metric, StepPair from, guint pair)
{
    StepPair to = g_array_index(check->pairs, StepPair, pair);
    if (!case_growth(check->judgement->baseline, metric, from.baseline, to.baseline,
                     check->baseline))
        return NOT_IN_BASELINE;
    return case_growth(check->judgement->current, metric, from.current, to.current, check->current)
               ? BOTH_KNOWN
               : NOT_IN_CURRENT;
}

/* Holds one sorted rank's growth to the tolerance. `worst` keeps the largest breach. */
static bool try_rank(const Check *check, int rank, int64_t excused, Tolerance tolerance,
                     Breach breach, Breach *worst)
{
    breach.baseline = check->baseline[rank];
    breach.current = check->current[rank];
    if (!tolerance_exceeded(tolerance, breach.baseline, breach.current - excused))
        return true;
    if (!worst->to || breach.current - breach.baseline > worst->current - worst->baseline)
        *worst = breach;
    return false;
}

/* The credits of other steps than `own`. Together they are never more than the gap that is left. */
static int64_t settle_credits(const Check *check, int rank, int64_t gap, const int64_t *own)
{
    int64_t total = 0;
    for (guint i = 0; i < check->credits->len; i++) {
        int64_t *credit = check->credits->pdata[i];
        if (credit == own)
            continue;
        credit[rank] = MIN(credit[rank], gap - total);
        total += credit[rank];
    }
    return total;
}

/* `*credit` belongs to the step's name: a loop's tolerance is for all of it together. */
static void judge_level(Check *check, guint pair, int64_t **credit, Breach *worst)
{
    bool is_own = false;
    const Cell *cell = cell_of(check, pair);
    Tolerance tolerance = rules_tolerance(check->rules, check->judgement->current->bench,
                                          cell->step, worst->metric, &is_own);
    if (is_own && !*credit) {
        *credit = g_new0(int64_t, check->ranks);
        g_ptr_array_add(check->credits, *credit);
    }
    for (int rank = 0; rank < check->ranks; rank++) {
        int64_t gap = MAX(check->current[rank] - check->baseline[rank], 0);
        int64_t excused = excused_at(check, pair)[rank] = settle_credits(check, rank, gap, *credit);
        if (try_rank(check, rank, excused, tolerance, (Breach){.metric = worst->metric, .to = cell},
                     worst) &&
            *credit)
            (*credit)[rank] = gap - excused;
    }
}

/* A level can hide growth: a lower start pays for a steeper loop, until the loop runs longer. */
static void judge_loop(Check *check, guint first, guint last, Breach *worst)
{
    bool is_own = false;
    Breach breach = {
        .metric = worst->metric, .from = cell_of(check, first), .to = cell_of(check, last)};
    Tolerance tolerance = rules_tolerance(check->rules, check->judgement->current->bench,
                                          breach.to->step, worst->metric, &is_own);
    if (read_growth(check, worst->metric, g_array_index(check->pairs, StepPair, first), last) !=
        BOTH_KNOWN)
        return;
    for (int rank = 0; rank < check->ranks; rank++) {
        int64_t excused = MAX(excused_at(check, last)[rank] - excused_at(check, first)[rank], 0);
        /* A loop that frees has less to free when less was held, and that is not growth. */
        if (check->current[rank] > 0)
            try_rank(check, rank, excused, tolerance, breach, worst);
    }
}

static void remark_on_absence(Judgement *judgement, Metric metric, Presence presence,
                              const Cell *cell)
{
    g_autofree char *title = step_title(cell->step, cell->index);
    g_autofree char *way_out = g_strdup_printf("; --ignore %s leaves it out", metrics[metric].name);
    judgement_remark(judgement, VERDICT_UNJUDGED, "the %s run has no figure for %s after %s%s",
                     presence == NOT_IN_BASELINE ? "baseline" : "current", metrics[metric].title,
                     title, metric == METRIC_GPU ? "" : way_out);
}

/* Per pair, the first and the last pair whose step has its name. */
static void find_loops(const Check *check, guint *firsts, guint *lasts)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    for (guint pair = 0; pair < check->pairs->len; pair++) {
        const char *step = cell_of(check, pair)->step;
        const guint *earlier = g_hash_table_lookup(by_name, step);
        firsts[pair] = earlier ? *earlier : pair;
        lasts[firsts[pair]] = pair;
        g_hash_table_insert(by_name, (char *)step, &firsts[pair]);
    }
}

bool judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs)
{
    gsize ranks = judgement->current->ranks;
    g_autofree int64_t *figures = g_new0(int64_t, (pairs->len + 2) * ranks);
    g_autofree guint *firsts = g_new0(guint, pairs->len);
    g_autofree guint *lasts = g_new0(guint, pairs->len);
    g_autofree int64_t **credit_of = g_new0(int64_t *, pairs->len);
    g_autoptr(GPtrArray) credits = g_ptr_array_new_with_free_func(g_free);
    Check check = {judgement,           rules,  pairs, (int)ranks, figures, figures + ranks,
                   figures + 2 * ranks, credits};
    find_loops(&check, firsts, lasts);

    Breach breaches[] = {{.metric = metric}, {.metric = metric}};
    bool whole = true;
    for (guint pair = 0; pair < pairs->len; pair++) {
        Presence presence = read_growth(&check, metric, setup, pair);
        whole &= presence == BOTH_KNOWN;
        /* A baseline may do without the host's figures, but with no GPU figure it guards nothing.
         */
        if (presence == NOT_IN_CURRENT || (presence == NOT_IN_BASELINE && metric == METRIC_GPU)) {
            remark_on_absence(judgement, metric, presence, cell_of(&check, pair));
            return false;
        }
        if (presence == BOTH_KNOWN)
            judge_level(&check, pair, &credit_of[firsts[pair]], &breaches[0]);
    }
    for (guint pair = 0; pair < pairs->len; pair++) {
        if (lasts[pair] > pair)
            judge_loop(&check, pair, lasts[pair], &breaches[1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(breaches); i++) {
        if (!breaches[i].to)
            continue;
        g_array_append_val(judgement->breaches, breaches[i]);
        judgement->verdict = VERDICT_REGRESSED;
    }
    return whole;
}
