/* Whether two cases can be compared, and which of their steps go together. */
#include "gate/judgement.h"

#include "model/plan.h"
#include "results/levels.h"

/* Whether the case has every row, none failed, and none is disturbed. */
static bool is_sound(Judgement *judgement, const CaseResult *item, Verdict if_failed)
{
    if (item->failure)
        judgement_remark(judgement, (Remark){REMARK_FAILED, if_failed, .item = item});
    else if (!case_is_trusted(item))
        judgement_remark(judgement, (Remark){item->gap ? REMARK_ROWS_MISSING : REMARK_DISTURBED,
                                             VERDICT_UNJUDGED, .item = item});
    return case_is_trusted(item);
}

static bool ran_on_same_model(Judgement *judgement, const Rules *rules)
{
    for (guint i = 0; !rules->waived[FACT_GPU] && i < judgement->differences->len; i++) {
        if (g_array_index(judgement->differences, Difference, i).fact == FACT_GPU) {
            judgement_remark(judgement, (Remark){.kind = REMARK_OTHER_GPU, VERDICT_UNJUDGED});
            return false;
        }
    }
    return true;
}

/* A run that fell back to a cheaper transport looks like an improvement. */
static void check_transports(Judgement *judgement, const Rules *rules)
{
    const CaseResult *baseline = judgement->baseline;
    const CaseResult *current = judgement->current;
    /* From 2.22, NCCL connects only what a call needs, and each release chooses that anew. */
    Version version;
    bool may_connect_less = !g_str_equal(baseline->nccl, current->nccl) &&
                            version_parse(current->nccl, &version) &&
                            version_at_least(version, 2, 22, 0);
    g_autofree char *lost =
        circumstances_lost(baseline->facts, current->facts,
                           g_str_equal(baseline->label, current->label), may_connect_less);
    if (*lost && !rules->waived[FACT_TRANSPORT])
        judgement_remark(judgement, (Remark){REMARK_TRANSPORT_LOST, VERDICT_UNJUDGED,
                                             .text = g_intern_string(lost)});
}

/* Steps of one kind of mismatch are remarked on together, as a loop can have thousands. */
static void note_mismatch(Remark *mismatch, const Cell *cell)
{
    if (!mismatch->count++)
        mismatch->cell = cell;
}

static void remark_on(Judgement *judgement, Remark mismatch)
{
    if (mismatch.count)
        judgement_remark(judgement, mismatch);
}

static Verdict verdict_on_new(const Rules *rules)
{
    return rules->allow_new ? VERDICT_PASS : VERDICT_UNJUDGED;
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
    Remark missing = {.kind = REMARK_STEPS_MISSING, VERDICT_REGRESSED};
    Remark skipped = {.kind = REMARK_STEPS_SKIPPED, VERDICT_REGRESSED};
    Remark added = {.kind = REMARK_STEPS_NEW, verdict_on_new(rules)};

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
    remark_on(judgement, missing);
    remark_on(judgement, skipped);
    remark_on(judgement, added);
    return pairs;
}

static bool has_figure(const CaseResult *item, Metric metric, int seq)
{
    int start = metric == METRIC_GPU ? -1 : item->setup_steps - 1;
    bool known = true;
    for (int repeat = 0; repeat < item->repeats; repeat++) {
        for (int rank = 0; rank < item->key.ranks; rank++)
            known &= case_cell(item, repeat, seq, rank)->level[metric] != UNKNOWN &&
                     (start < 0 || case_cell(item, repeat, start, rank)->level[metric] != UNKNOWN);
    }
    return known;
}

/* The steps that have the metric on both sides are judged, whatever the others lack. */
static GArray *pairs_with_figures(Judgement *judgement, Metric metric, const GArray *pairs)
{
    /* A baseline may do without the host's figures, but with no GPU figure it guards nothing. */
    bool may_lack = metric != METRIC_GPU;
    Remark in_baseline = {may_lack ? REMARK_NOT_JUDGED : REMARK_NO_FIGURE,
                          may_lack ? VERDICT_PASS : VERDICT_UNJUDGED, judgement->baseline,
                          .metric = metric};
    Remark in_current = {REMARK_NO_FIGURE, VERDICT_UNJUDGED, judgement->current, .metric = metric};
    GArray *known = g_array_sized_new(FALSE, FALSE, sizeof(StepPair), pairs->len);
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        const Cell *cell = case_cell(judgement->current, 0, pair.current, 0);
        if (!has_figure(judgement->baseline, metric, pair.baseline))
            note_mismatch(&in_baseline, cell);
        else if (!has_figure(judgement->current, metric, pair.current))
            note_mismatch(&in_current, cell);
        else
            g_array_append_val(known, pair);
    }
    remark_on(judgement, in_baseline);
    remark_on(judgement, in_current);
    return known;
}

static void apply_rules(Judgement *judgement, const Rules *rules, Metric metric,
                        const GArray *pairs)
{
    if (rules->judges_peak)
        judge_peak(judgement, rules);
    else
        judge_metric(judgement, rules, metric, pairs);
}

/* An improvement is stale when undoing it would be a regression, which the baseline would pass. */
static bool is_stale(const Judgement *judgement, const Rules *rules, Metric metric,
                     const GArray *pairs)
{
    g_autoptr(Judgement) undone = judgement_new(judgement->current, judgement->baseline);
    g_autoptr(GArray) swapped = g_array_new(FALSE, FALSE, sizeof(StepPair));
    for (guint i = 0; i < pairs->len; i++) {
        StepPair pair = g_array_index(pairs, StepPair, i);
        g_array_append_vals(swapped, &(StepPair){pair.current, pair.baseline}, 1);
    }
    apply_rules(undone, rules, metric, swapped);
    return undone->breaches->len > 0;
}

static Headline headline_of(const CaseResult *item)
{
    return (Headline){case_peak(item, METRIC_GPU).held,
                      case_headroom(item),
                      {case_item_cost(item, ITEM_COMMUNICATOR, METRIC_GPU),
                       case_item_cost(item, ITEM_GRAPH, METRIC_GPU)}};
}

static void judge_figures(Judgement *judgement, const Rules *rules)
{
    g_autoptr(GArray) pairs = pair_steps(judgement, rules);
    if (!pairs->len)
        return;
    check_transports(judgement, rules);
    bool stale = false;
    for (Metric metric = 0; metric < METRICS; metric++) {
        if (rules->ignored[metric] || (rules->judges_peak && metric != METRIC_GPU))
            continue;
        g_autoptr(GArray) known = pairs_with_figures(judgement, metric, pairs);
        apply_rules(judgement, rules, metric, known);
        blame_steps(judgement, metric, known);
        stale |= rules->fail_on_stale && is_stale(judgement, rules, metric, known);
    }
    if (stale && judgement->verdict == VERDICT_PASS)
        judgement_remark(judgement, (Remark){.kind = REMARK_STALE, VERDICT_STALE});
    judgement->compared = true;
    judgement->is_of_peak = rules->judges_peak;
    judgement->before = headline_of(judgement->baseline);
}

static void read_headline(Judgement *judgement)
{
    if (case_is_trusted(judgement->current) && case_has_started(judgement->current))
        judgement->now = headline_of(judgement->current);
}

void judge_alone(Judgement *judgement, const Rules *rules)
{
    is_sound(judgement, judgement->current, VERDICT_UNJUDGED);
    read_headline(judgement);
    judge_budgets(judgement, rules);
    judge_leaks(judgement, rules);
    judge_unmeasured(judgement, rules);
}

void judge_pair(Judgement *judgement, const Rules *rules)
{
    read_headline(judgement);
    if (is_sound(judgement, judgement->baseline, VERDICT_UNJUDGED) &&
        ran_on_same_model(judgement, rules) &&
        is_sound(judgement, judgement->current, VERDICT_REGRESSED))
        judge_figures(judgement, rules);
}

void judge_case(Judgement *judgement, const Rules *rules)
{
    if (!judgement->baseline) {
        judgement_remark(judgement, (Remark){.kind = REMARK_CASE_NEW, verdict_on_new(rules)});
        judge_alone(judgement, rules);
        return;
    }
    judge_budgets(judgement, rules);
    judge_leaks(judgement, rules);
    judge_pair(judgement, rules);
    judge_unmeasured(judgement, rules);
}
