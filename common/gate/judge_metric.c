/* The rules: the level after each step and the growth over each loop, or else the peak. */
#include "gate/judgement.h"

#include "base/sort.h"

/*
 * The steps of one name. Levels add up, so what they grew by within a tolerance of their own is
 * still held at every later step. It is credited there. The rest of that tolerance is not for
 * others to spend.
 */
typedef struct {
    guint first, last; /* pairs */
    Tolerance tolerance;
    int64_t *credit; /* by sorted rank; NULL unless the tolerance names the step */
    int64_t grown;   /* the most that those after the first can have added to the gap */
} Loop;

typedef struct {
    const Judgement *judgement;
    const GArray *pairs;
    Metric metric;
    Tolerance general; /* for steps that have none of their own */
    int ranks;
    int64_t *baseline, *current; /* the growth that was read last, by sorted rank */
    int64_t *gaps;               /* how far the level stood above the baseline's at the last step */
    int64_t *excused;            /* per pair and sorted rank: the credit of other names' steps */
    GPtrArray *credits;          /* those of all Loops */
} Check;

static const Cell *cell_of(const Check *check, guint pair)
{
    return case_cell(check->judgement->current, 0,
                     g_array_index(check->pairs, StepPair, pair).current, 0);
}

static int64_t *excused_at(const Check *check, gsize pair)
{
    return check->excused + pair * check->ranks;
}

/* From the end of one pair, or from the set-up for -1, to that of another. */
static void read_growth(Check *check, int from, guint to)
{
    StepPair start = from < 0 ? (StepPair){AFTER_SETUP, AFTER_SETUP}
                              : g_array_index(check->pairs, StepPair, from);
    StepPair end = g_array_index(check->pairs, StepPair, to);
    case_growth(check->judgement->baseline, check->metric, start.baseline, end.baseline,
                check->baseline);
    case_growth(check->judgement->current, check->metric, start.current, end.current,
                check->current);
}

/* The most that any rank gained across this step alone, above the baseline. */
static int64_t own_growth(Check *check, guint pair)
{
    int64_t most = 0;
    read_growth(check, (int)pair - 1, pair);
    for (int rank = 0; rank < check->ranks; rank++)
        most = MAX(most, check->current[rank] - check->baseline[rank]);
    return most;
}

/*
 * Holds one sorted rank's growth, less what is `excused`, to the loop's tolerance. What is not the
 * loop's `own` doing must be within the general one too. `worst` keeps the largest breach.
 */
static void try_rank(const Check *check, const Loop *loop, int rank, int64_t excused, int64_t own,
                     Breach breach, Breach *worst)
{
    breach.baseline = check->baseline[rank];
    breach.current = check->current[rank];
    breach.allowed = excused + MIN(tolerance_room(loop->tolerance, breach.baseline),
                                   tolerance_room(check->general, breach.baseline) + own);
    if (breach.current - breach.baseline > breach.allowed &&
        (!worst->to || breach.current - breach.baseline > worst->current - worst->baseline))
        *worst = breach;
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

static void judge_level(Check *check, Loop *loop, guint pair, Breach *worst)
{
    int64_t grown = loop->credit ? own_growth(check, pair) : 0;
    loop->grown += pair > loop->first ? grown : 0;
    read_growth(check, -1, pair);
    for (int rank = 0; rank < check->ranks; rank++) {
        int64_t gap = MAX(check->current[rank] - check->baseline[rank], 0);
        int64_t excused = excused_at(check, pair)[rank] =
            settle_credits(check, rank, gap, loop->credit);
        int64_t own = 0;
        if (loop->credit) {
            own = loop->credit[rank] + MIN(gap - check->gaps[rank], grown);
            own = loop->credit[rank] = CLAMP(own, 0, gap - excused);
        }
        check->gaps[rank] = gap;
        try_rank(check, loop, rank, excused, own,
                 (Breach){.metric = check->metric, .to = cell_of(check, pair)}, worst);
    }
}

static int compare_by_value(gconstpointer left, gconstpointer right, gpointer values)
{
    return ORDER_OF(((int64_t *)values)[*(const int *)left],
                    ((int64_t *)values)[*(const int *)right]);
}

/* The current run's ranks, in order of their growth between two seqs. */
static int *order_ranks(const Check *check, int from, int to)
{
    g_autofree int64_t *by_rank = g_new(int64_t, check->ranks);
    int *order = g_new(int, check->ranks);
    case_growth_by_rank(check->judgement->current, check->metric, from, to, by_rank);
    for (int rank = 0; rank < check->ranks; rank++)
        order[rank] = rank;
    g_qsort_with_data(order, check->ranks, sizeof *order, compare_by_value, by_rank);
    return order;
}

/* What others were credited during the loop. Credits go by level, and this by growth. */
static void excuse_loop(const Check *check, const Loop *loop, int64_t *excused)
{
    int first = cell_of(check, loop->first)->seq;
    int last = cell_of(check, loop->last)->seq;
    g_autofree int *at_first = order_ranks(check, AFTER_SETUP, first);
    g_autofree int *at_last = order_ranks(check, AFTER_SETUP, last);
    g_autofree int *by_growth = order_ranks(check, first, last);
    g_autofree int64_t *by_rank = g_new0(int64_t, check->ranks);
    for (int position = 0; position < check->ranks; position++) {
        by_rank[at_last[position]] += excused_at(check, loop->last)[position];
        by_rank[at_first[position]] -= excused_at(check, loop->first)[position];
    }
    for (int position = 0; position < check->ranks; position++)
        excused[position] = MAX(by_rank[by_growth[position]], 0);
}

/* A level can hide growth: a lower start pays for a steeper loop, until the loop runs longer. */
static void judge_loop(Check *check, const Loop *loop, Breach *worst)
{
    Breach breach = {.metric = check->metric,
                     .from = cell_of(check, loop->first),
                     .to = cell_of(check, loop->last)};
    g_autofree int64_t *excused = g_new0(int64_t, check->ranks);
    if (check->credits->len)
        excuse_loop(check, loop, excused);
    read_growth(check, (int)loop->first, loop->last);
    for (int rank = 0; rank < check->ranks; rank++) {

        /* A loop that frees has less to free when less was held, and that is not growth. */
        if (check->current[rank] > 0)
            try_rank(check, loop, rank, excused[rank], loop->grown, breach, worst);
    }
}

static Loop *open_loop(const Check *check, const Rules *rules, guint pair)
{
    bool is_own = false;
    Loop *loop = g_new0(Loop, 1);
    loop->first = pair;
    loop->tolerance = rules_tolerance(rules, check->judgement->current->key.bench,
                                      cell_of(check, pair)->step, check->metric, &is_own);
    if (is_own)
        g_ptr_array_add(check->credits, loop->credit = g_new0(int64_t, check->ranks));
    return loop;
}

void judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs)
{
    gsize ranks = judgement->current->key.ranks;
    g_autofree int64_t *room = g_new0(int64_t, (pairs->len + 3) * ranks);
    g_autoptr(GPtrArray) credits = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) loops = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL); /* a file's names are interned */
    Check check = {
        judgement,
        pairs,
        metric,
        rules_tolerance(rules, judgement->current->key.bench, "", metric, &(bool){false}),
        (int)ranks,
        room,
        room + ranks,
        room + 2 * ranks,
        room + 3 * ranks,
        credits};
    Breach breaches[2] = {{.metric = metric}, {.metric = metric}};
    for (guint pair = 0; pair < pairs->len; pair++) {
        const char *step = cell_of(&check, pair)->step;
        Loop *loop = g_hash_table_lookup(by_name, step);
        if (!loop) {
            g_ptr_array_add(loops, loop = open_loop(&check, rules, pair));
            g_hash_table_insert(by_name, (char *)step, loop);
        }
        loop->last = pair;
        judge_level(&check, loop, pair, &breaches[0]);
    }
    for (guint i = 0; i < loops->len; i++) {
        const Loop *loop = loops->pdata[i];
        if (loop->last > loop->first)
            judge_loop(&check, loop, &breaches[1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(breaches); i++) {
        if (!breaches[i].to)
            continue;
        g_array_append_val(judgement->breaches, breaches[i]);
        judgement->verdict = VERDICT_REGRESSED;
    }
}

void judge_peak(Judgement *judgement, const Rules *rules)
{
    const CaseResult *current = judgement->current;
    Peak peak = case_peak(current, METRIC_GPU);
    Breach breach = {.metric = METRIC_GPU,
                     .to = case_cell(current, 0, peak.seq, 0),
                     .baseline = case_peak(judgement->baseline, METRIC_GPU).held,
                     .current = peak.held,
                     .is_peak = true};
    if (breach.baseline == UNKNOWN || breach.current == UNKNOWN) {
        judgement_remark(judgement, (Remark){.kind = REMARK_NO_PEAK, VERDICT_UNJUDGED});
        return;
    }
    breach.allowed =
        tolerance_room(rules_tolerance(rules, current->key.bench, "", METRIC_GPU, &(bool){false}),
                       breach.baseline);
    if (breach.current - breach.baseline <= breach.allowed)
        return;
    g_array_append_val(judgement->breaches, breach);
    judgement->verdict = VERDICT_REGRESSED;
}
