/*
 * The gate's rules for one metric. The level rule holds what is held after each step against the
 * baseline, and the loop rule the growth from the first step of a name to its last. Or else only
 * the peak is judged.
 *
 * Ranks are compared in sorted order, the lowest with the lowest and so on. So every array here has
 * an entry for each position in that order, unless its name says that it is by rank.
 *
 * The gap is how far the level stands above the baseline's. A step that has a tolerance of its own
 * may widen the gap by more than others may, and later steps still hold what it added. So that part
 * of the gap is kept as the step's credit, which steps of other names are excused. They cannot
 * spend the rest of its tolerance. The invariant: after each step, at each position, no credit is
 * negative, and together they are no more than the gap.
 */
#include "gate/judgement.h"

/* What a loop has at one position. */
typedef struct {
    int64_t credit;                            /* 0 unless the tolerance is its own */
    int64_t excused_at_first, excused_at_last; /* the credit of all other loops, at those steps */
} Credits;

/* The steps of one name. */
typedef struct {
    guint first, last; /* indexes of pairs */
    Tolerance tolerance;
    bool has_own_tolerance;
    int64_t own_growth; /* the most that those after the first can have added to the gap */
    Credits at[];
} Loop;

typedef struct {
    Judgement *judgement;
    const GArray *pairs;
    Metric metric;
    Tolerance general; /* for steps that have none of their own */
    int ranks;
    GPtrArray *credited;         /* the loops with their own tolerance, oldest first */
    int64_t *gaps;               /* after the last step that was judged */
    int64_t *baseline, *current; /* what read_growth() read last */
} Check;

static const StepPair setup = {AFTER_SETUP, AFTER_SETUP};

static StepPair pair_at(const Check *check, guint index)
{
    return g_array_index(check->pairs, StepPair, index);
}

static const Cell *cell_at(const Check *check, guint index)
{
    return case_cell(check->judgement->current, 0, pair_at(check, index).current, 0);
}

/* From the end of one step to that of another. */
static void read_growth(Check *check, StepPair from, StepPair to)
{
    case_growth(check->judgement->baseline, check->metric, from.baseline, to.baseline,
                check->baseline);
    case_growth(check->judgement->current, check->metric, from.current, to.current, check->current);
}

/* The most that any rank gained across this step alone, above the baseline. */
static int64_t growth_at_step(Check *check, guint index)
{
    int64_t most = 0;
    read_growth(check, index ? pair_at(check, index - 1) : setup, pair_at(check, index));
    for (int position = 0; position < check->ranks; position++)
        most = MAX(most, check->current[position] - check->baseline[position]);
    return most;
}

/* Only the loop's `own` doing gets its tolerance. The rest must be within the general one too. */
static int64_t allowed_rise(const Check *check, const Loop *loop, int64_t baseline, int64_t own)
{
    return MIN(tolerance_room(loop->tolerance, baseline),
               tolerance_room(check->general, baseline) + own);
}

/* `worst` has no `to` until there is a breach. */
static void keep_if_worst(Breach figures, Breach *worst)
{
    int64_t rise = figures.current - figures.baseline;
    if (rise > figures.allowed && (!worst->to || rise > worst->current - worst->baseline))
        *worst = figures;
}

/* Cuts the other loops' credits down to the gap, the newest first, and returns their sum. */
static int64_t limit_other_credits(const Check *check, const Loop *loop, int position, int64_t gap)
{
    int64_t total = 0;
    FOR_EACH (Loop, other, check->credited) {
        if (other == loop)
            continue;
        other->at[position].credit = MIN(other->at[position].credit, gap - total);
        total += other->at[position].credit;
    }
    return total;
}

/*
 * Restores the invariant after a step of the loop, whose levels have been read. The loop's credit
 * moves with the gap, but rises by no more than the step itself grew.
 */
static void update_credits(Check *check, Loop *loop, int64_t step_growth)
{
    for (int position = 0; position < check->ranks; position++) {
        int64_t gap = MAX(check->current[position] - check->baseline[position], 0);
        int64_t excused = limit_other_credits(check, loop, position, gap);
        if (loop->has_own_tolerance) {
            int64_t earned = MIN(gap - check->gaps[position], step_growth);
            loop->at[position].credit = CLAMP(loop->at[position].credit + earned, 0, gap - excused);
        }
        loop->at[position].excused_at_last = excused;
        if (loop->last == loop->first)
            loop->at[position].excused_at_first = excused;
        check->gaps[position] = gap;
    }
}

/* Makes a step the last of its loop, and reads the levels after it. */
static void take_step(Check *check, Loop *loop, guint index)
{
    int64_t step_growth = loop->has_own_tolerance ? growth_at_step(check, index) : 0;
    read_growth(check, setup, pair_at(check, index));
    loop->last = index;
    update_credits(check, loop, step_growth);
    if (index != loop->first)
        loop->own_growth += step_growth;
}

/* Of the step that was taken last. */
static void judge_level(const Check *check, const Loop *loop, Breach *worst)
{
    Breach figures = {.metric = check->metric, .to = cell_at(check, loop->last)};
    for (int position = 0; position < check->ranks; position++) {
        int64_t own = loop->at[position].credit;
        figures.baseline = check->baseline[position];
        figures.current = check->current[position];
        figures.allowed =
            loop->at[position].excused_at_last + allowed_rise(check, loop, figures.baseline, own);
        keep_if_worst(figures, worst);
    }
}

/* The current run's rank at each position, when they are sorted by growth between two seqs. */
static int *order_ranks(const Check *check, int from, int to)
{
    g_autofree int64_t *by_rank = g_new(int64_t, check->ranks);
    case_growth_by_rank(check->judgement->current, check->metric, from, to, by_rank);
    return ranks_by_value(by_rank, check->ranks);
}

/*
 * What other loops were credited between this one's first step and its last. A rank can have three
 * positions: by its level at either step, and by its growth between them. The result has the last.
 */
static int64_t *excused_during(const Check *check, const Loop *loop)
{
    int64_t *excused = g_new0(int64_t, check->ranks);
    if (!check->credited->len)
        return excused;
    int first = pair_at(check, loop->first).current;
    int last = pair_at(check, loop->last).current;
    g_autofree int *rank_at_first = order_ranks(check, AFTER_SETUP, first);
    g_autofree int *rank_at_last = order_ranks(check, AFTER_SETUP, last);
    g_autofree int *rank_by_growth = order_ranks(check, first, last);
    g_autofree int64_t *by_rank = g_new0(int64_t, check->ranks);
    for (int position = 0; position < check->ranks; position++) {
        by_rank[rank_at_last[position]] += loop->at[position].excused_at_last;
        by_rank[rank_at_first[position]] -= loop->at[position].excused_at_first;
    }
    for (int position = 0; position < check->ranks; position++)
        excused[position] = MAX(by_rank[rank_by_growth[position]], 0);
    return excused;
}

/* A level can hide growth: a lower start pays for a steeper loop, until the loop runs longer. */
static void judge_loop(Check *check, const Loop *loop, Breach *worst)
{
    Breach figures = {.metric = check->metric,
                      .from = cell_at(check, loop->first),
                      .to = cell_at(check, loop->last)};
    g_autofree int64_t *excused = excused_during(check, loop);
    read_growth(check, pair_at(check, loop->first), pair_at(check, loop->last));
    for (int position = 0; position < check->ranks; position++) {
        figures.baseline = check->baseline[position];
        figures.current = check->current[position];
        figures.allowed =
            excused[position] + allowed_rise(check, loop, figures.baseline, loop->own_growth);
        /* A loop that frees has less to free when less was held, and that is not growth. */
        if (figures.current > 0)
            keep_if_worst(figures, worst);
    }
}

static Loop *loop_new(Check *check, const Rules *rules, guint first)
{
    const char *bench = check->judgement->current->key.bench;
    const char *step = cell_at(check, first)->step;
    Loop *loop = g_malloc0(sizeof *loop + check->ranks * sizeof *loop->at);
    loop->first = first;
    loop->tolerance = rules_tolerance(rules, bench, step, check->metric, &loop->has_own_tolerance);
    if (loop->has_own_tolerance)
        g_ptr_array_add(check->credited, loop);
    return loop;
}

/* Each rule keeps only its worst breach. */
static void judge_steps(Check *check, const Rules *rules)
{
    g_autoptr(GPtrArray) loops = owning_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL); /* a file's names are interned */
    Breach worst_level = {0};
    Breach worst_loop = {0};
    for (guint index = 0; index < check->pairs->len; index++) {
        const char *name = cell_at(check, index)->step;
        Loop *loop = g_hash_table_lookup(by_name, name);
        if (!loop) {
            loop = loop_new(check, rules, index);
            g_ptr_array_add(loops, loop);
            g_hash_table_insert(by_name, (char *)name, loop);
        }
        take_step(check, loop, index);
        judge_level(check, loop, &worst_level);
    }
    FOR_EACH (const Loop, loop, loops) {
        if (loop->last > loop->first)
            judge_loop(check, loop, &worst_loop);
    }
    judgement_add_breach(check->judgement, worst_level);
    judgement_add_breach(check->judgement, worst_loop);
}

void judge_metric(Judgement *judgement, const Rules *rules, Metric metric, const GArray *pairs)
{
    int ranks = judgement->current->key.ranks;
    g_autoptr(GPtrArray) credited = g_ptr_array_new();
    g_autofree int64_t *gaps = g_new0(int64_t, ranks);
    g_autofree int64_t *baseline = g_new0(int64_t, ranks);
    g_autofree int64_t *current = g_new0(int64_t, ranks);
    Check check = {.judgement = judgement,
                   .pairs = pairs,
                   .metric = metric,
                   .general =
                       rules_tolerance(rules, judgement->current->key.bench, "", metric, NULL),
                   .ranks = ranks,
                   .credited = credited,
                   .gaps = gaps,
                   .baseline = baseline,
                   .current = current};
    judge_steps(&check, rules);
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
        judgement_remark(judgement, VERDICT_UNJUDGED,
                         "a step has no GPU figure, so the peak is not known");
        return;
    }
    Tolerance tolerance = rules_tolerance(rules, current->key.bench, "", METRIC_GPU, NULL);
    breach.allowed = tolerance_room(tolerance, breach.baseline);
    if (breach.current - breach.baseline > breach.allowed)
        judgement_add_breach(judgement, breach);
}
