/* Whether two cases can be compared, and which of their steps go together. */
#include "judge/gate/judgement.h"

#include "judge/leaks.h"
#include "model/plan.h"
#include "results/levels.h"

/* Whether the case has every row, none failed, and none is disturbed. `file` says whose it is. */
static bool is_sound(Judgement *judgement, const CaseResult *item, const char *file,
                     Verdict if_failed)
{
    if (item->failure) {
        g_autofree char *failure = cell_describe(item->failure);
        judgement_remark(judgement, if_failed, "%s run: %s", file, failure);
    } else if (item->gap) {
        judgement_remark(judgement, VERDICT_UNJUDGED, "%s run: rows are missing (%s)", file,
                         item->gap);
    } else if (case_has_reading(item, READING_DISTURBED)) {
        judgement_remark(judgement, VERDICT_UNJUDGED,
                         "%s run: a reading was disturbed; measure again on an idle GPU", file);
    } else {
        return true;
    }
    return false;
}

static bool ran_on_same_model(Judgement *judgement, const Rules *rules)
{
    g_autofree char *before = case_facts(judgement->baseline, FACT_OF(gpu), string_set_add);
    g_autofree char *now = case_facts(judgement->current, FACT_OF(gpu), string_set_add);
    if (rules->ignore_gpu_model || g_str_equal(before, now))
        return true;
    judgement_remark(judgement, VERDICT_UNJUDGED,
                     "the baseline is from '%s' and this run from '%s'; --ignore gpu compares them "
                     "all the same",
                     before, now);
    return false;
}

/* Steps of one kind of mismatch. They are remarked on together, as a loop can have thousands. */
typedef struct {
    const Cell *first;
    int count;
} Mismatch;

static void note_mismatch(Mismatch *mismatch, const Cell *cell)
{
    if (!mismatch->count++)
        mismatch->first = cell;
}

static void remark_on(Judgement *judgement, const Mismatch *mismatch, Verdict verdict,
                      const char *what)
{
    if (!mismatch->count)
        return;
    const Cell *first = mismatch->first;
    g_autofree char *title = step_title(first->step, first->index);
    g_autofree char *others = g_strdup_printf(" and %d more", mismatch->count - 1);
    judgement_remark(judgement, verdict, "step %s%s: %s%s%s", title,
                     mismatch->count > 1 ? others : "", what, *first->note ? ": " : "",
                     first->note);
}

/* One cell of each step, to be looked up by any cell of a step with that name and index. */
static GHashTable *index_steps(const CaseResult *item)
{
    GHashTable *steps = g_hash_table_new(cell_step_hash, cell_same_step);
    for (int seq = 0; seq < item->steps; seq++)
        g_hash_table_add(steps, (Cell *)case_cell(item, 0, seq, 0));
    return steps;
}

static GArray *pair_steps(Judgement *judgement, const Rules *rules)
{
    const CaseResult *baseline = judgement->baseline;
    const CaseResult *current = judgement->current;
    g_autoptr(GHashTable) in_baseline = index_steps(baseline);
    g_autoptr(GHashTable) in_current = index_steps(current);
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(StepPair));
    Mismatch missing = {0};
    Mismatch skipped = {0};
    Mismatch added = {0};

    for (int seq = 0; seq < baseline->steps; seq++) {
        const Cell *cell = case_cell(baseline, 0, seq, 0);
        if (!cell_is_setup(cell) && !g_hash_table_contains(in_current, cell))
            note_mismatch(&missing, cell);
    }
    for (int seq = 0; seq < current->steps; seq++) {
        const Cell *cell = case_cell(current, 0, seq, 0);
        if (cell_is_setup(cell))
            continue;
        const Cell *match = g_hash_table_lookup(in_baseline, cell);
        const Cell *trouble = case_step_trouble(current, seq);
        bool was_ok = match && !case_step_trouble(baseline, match->seq);
        if (was_ok && !trouble)
            g_array_append_vals(pairs, &(StepPair){match->seq, seq}, 1);
        else if (was_ok)
            note_mismatch(&skipped, trouble);
        else if (!trouble)
            note_mismatch(&added, cell);
    }
    remark_on(judgement, &missing, VERDICT_REGRESSED, "in the baseline, but missing now");
    remark_on(judgement, &skipped, VERDICT_REGRESSED, "ok in the baseline, but skipped now");
    remark_on(judgement, &added, rules->allow_new ? VERDICT_PASS : VERDICT_UNJUDGED,
              rules->allow_new ? "new" : "not measured in the baseline; --allow-new accepts that");
    return pairs;
}

/* The most that steps other than init and split had added at any point: the headroom to reserve. */
static int64_t allocated_after_init(const CaseResult *item)
{
    g_autofree int64_t *held = g_new0(int64_t, item->ranks);
    g_autofree int64_t *gained = g_new(int64_t, item->ranks);
    int64_t peak = UNKNOWN;
    for (int seq = 0, previous = AFTER_SETUP; seq < item->steps; seq++) {
        const char *step = case_cell(item, 0, seq, 0)->step;
        if (!case_growth_by_rank(item, METRIC_GPU, previous, seq, gained))
            continue;
        previous = seq;
        if (g_str_equal(step, "init") || g_str_equal(step, "split")) {
            peak = MAX(peak, 0);
            continue;
        }
        for (int rank = 0; peak != UNKNOWN && rank < item->ranks; rank++) {
            held[rank] += gained[rank];
            peak = MAX(peak, held[rank]);
        }
    }
    return peak;
}

/* An improvement is stale when undoing it would be a regression: the baseline no longer guards it.
 */
static bool is_stale(const Judgement *judgement, const Rules *rules, const GArray *pairs)
{
    Judgement *undone = judgement_new(judgement->current, judgement->baseline);
    g_autoptr(GArray) swapped = g_array_new(FALSE, FALSE, sizeof(StepPair));
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        g_array_append_vals(swapped, &(StepPair){pair.current, pair.baseline}, 1);
    }
    for (Metric metric = 0; metric < METRICS; metric++) {
        if (!rules->ignored[metric])
            judge_metric(undone, rules, metric, swapped);
    }
    bool stale = undone->breaches->len > 0;
    judgement_free(undone);
    return stale;
}

static void judge_figures(Judgement *judgement, const Rules *rules)
{
    g_autoptr(GArray) pairs = pair_steps(judgement, rules);
    if (!pairs->len) {
        if (!judgement->remarks->len)
            judgement_remark(judgement, VERDICT_PASS, "skipped in both runs");
        return;
    }
    for (Metric metric = 0; metric < METRICS; metric++) {
        if (!rules->ignored[metric] && judge_metric(judgement, rules, metric, pairs))
            blame_steps(judgement, metric, pairs);
    }
    if (rules->fail_on_stale && judgement->verdict == VERDICT_PASS &&
        is_stale(judgement, rules, pairs))
        judgement_remark(judgement, VERDICT_STALE,
                         "better than the baseline; update that, so that it guards the gain");
    judgement->compared = true;
    judgement->baseline_after_init_bytes = allocated_after_init(judgement->baseline);
    judgement->current_after_init_bytes = allocated_after_init(judgement->current);
}

/* What needs no baseline. */
static void judge_absolutes(Judgement *judgement, const Rules *rules)
{
    judge_budgets(judgement, rules);
    g_auto(GStrv) leaks = rules->fail_on_leak ? leaks_describe(judgement->current) : NULL;
    for (char **leak = leaks; leak && *leak; leak++)
        judgement_remark(judgement, VERDICT_REGRESSED, "LEAK: %s", *leak);
}

void judge_alone(Judgement *judgement, const Rules *rules)
{
    is_sound(judgement, judgement->current, "current", VERDICT_UNJUDGED);
    judge_absolutes(judgement, rules);
}

void judge_case(Judgement *judgement, const Rules *rules)
{
    if (!judgement->baseline) {
        judgement_remark(judgement, rules->allow_new ? VERDICT_PASS : VERDICT_UNJUDGED, "%s",
                         rules->allow_new ? "new"
                                          : "this case has no baseline; --allow-new accepts that");
        judge_alone(judgement, rules);
        return;
    }
    judge_absolutes(judgement, rules);
    if (!is_sound(judgement, judgement->baseline, "baseline", VERDICT_UNJUDGED) ||
        !ran_on_same_model(judgement, rules))
        return;
    if (is_sound(judgement, judgement->current, "current", VERDICT_REGRESSED))
        judge_figures(judgement, rules);
    blame_circumstances(judgement);
}
