/* Whether two cases can be compared, and which of their steps go together. */
#include "gate/judgement.h"

static const char *side_of(const Judgement *judgement, const CaseResult *item)
{
    return item == judgement->current ? "current" : "baseline";
}

/* Whether the case has every row, none failed, and none is disturbed. */
static bool is_sound(Judgement *judgement, const CaseResult *item, Verdict if_failed)
{
    const char *side = side_of(judgement, item);
    if (item->failure)
        judgement_remark(judgement, if_failed, "%s run: %s", side, cell_describe(item->failure));
    else if (item->gap)
        judgement_remark(judgement, VERDICT_UNJUDGED, "%s run: rows are missing (%s)", side,
                         item->gap);
    else if (!case_is_trusted(item))
        judgement_remark(judgement, VERDICT_UNJUDGED,
                         "%s run: a reading was disturbed; measure again on an idle GPU", side);
    return case_is_trusted(item);
}

static bool ran_on_same_model(Judgement *judgement, const Rules *rules)
{
    const char *before = circumstances_join(judgement->baseline->facts, FACT_GPU);
    const char *now = circumstances_join(judgement->current->facts, FACT_GPU);
    if (rules->waived[FACT_GPU] || g_str_equal(before, now))
        return true;
    judgement_remark(
        judgement, VERDICT_UNJUDGED,
        "the baseline is from '%s' and this run from '%s'; --ignore gpu compares them all the same",
        before, now);
    return false;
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
    const char *lost =
        circumstances_lost(baseline->facts, current->facts,
                           g_str_equal(baseline->label, current->label), may_connect_less);
    if (*lost && !rules->waived[FACT_TRANSPORT])
        judgement_remark(judgement, VERDICT_UNJUDGED,
                         "the baseline used %s and this run did not, so a saving may be a "
                         "fallback; --ignore transport compares them all the same",
                         lost);
}

static void add_step(StepSet *steps, const Cell *cell)
{
    if (!steps->count++)
        steps->first = cell;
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
    StepSet missing = {0};
    StepSet skipped = {0};
    StepSet added = {0};

    for (int seq = 0; seq < baseline->steps; seq++) {
        const Cell *cell = case_cell(baseline, 0, seq, 0);
        if (!cell_is_setup(cell) && !g_hash_table_contains(in_current, cell))
            add_step(&missing, cell);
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
            add_step(&skipped, trouble);
        else if (!trouble)
            add_step(&added, cell);
    }
    judgement_remark_on_steps(judgement, VERDICT_REGRESSED, missing,
                              "in the baseline, but missing now", "");
    judgement_remark_on_steps(judgement, VERDICT_REGRESSED, skipped,
                              "ok in the baseline, but skipped now", "");
    if (rules->allow_new)
        judgement_remark_on_steps(judgement, VERDICT_PASS, added, "new", "");
    else
        judgement_remark_on_steps(judgement, VERDICT_UNJUDGED, added,
                                  "not measured in the baseline", "; --allow-new accepts that");
    judgement->skips_more = skipped.count > 0;
    return pairs;
}

/* A baseline may do without the host's figures, but with no GPU figure it guards nothing. */
static void remark_on_lack(Judgement *judgement, Metric metric, const CaseResult *item,
                           StepSet steps)
{
    const char *what = text_format("the %s run has no figure for %s", side_of(judgement, item),
                                   metrics[metric].title);
    const char *way_out = text_format("; --ignore %s leaves it out", metrics[metric].name);
    bool can_ignore = metric != METRIC_GPU && !judgement_breach(judgement, metric);
    if (metric != METRIC_GPU && item == judgement->baseline)
        judgement_remark_on_steps(judgement, VERDICT_PASS, steps, what, ", so that was not judged");
    else
        judgement_remark_on_steps(judgement, VERDICT_UNJUDGED, steps, what,
                                  can_ignore ? way_out : "");
}

static void apply_rules(Judgement *judgement, const Rules *rules, Metric metric,
                        const GArray *pairs)
{
    if (rules->judges_peak)
        judge_peak(judgement, rules);
    else
        judge_metric(judgement, rules, metric, pairs);
}

/* Judges the steps that have the metric on both sides, whatever the others lack. Returns those. */
static GArray *judge_known_steps(Judgement *judgement, const Rules *rules, Metric metric,
                                 const GArray *pairs)
{
    StepSet baseline_lacks = {0};
    StepSet current_lacks = {0};
    g_autofree int64_t *unused = g_new(int64_t, judgement->current->key.ranks);
    GArray *known = g_array_sized_new(FALSE, FALSE, sizeof(StepPair), pairs->len);
    FOR_EACH_IN (const StepPair, pair, pairs) {
        const Cell *cell = case_cell(judgement->current, 0, pair->current, 0);
        if (!case_growth_by_rank(judgement->baseline, metric, AFTER_SETUP, pair->baseline, unused))
            add_step(&baseline_lacks, cell);
        else if (!case_growth_by_rank(judgement->current, metric, AFTER_SETUP, pair->current,
                                      unused))
            add_step(&current_lacks, cell);
        else
            g_array_append_val(known, *pair);
    }
    apply_rules(judgement, rules, metric, known);
    remark_on_lack(judgement, metric, judgement->baseline, baseline_lacks);
    remark_on_lack(judgement, metric, judgement->current, current_lacks);
    return known;
}

/* An improvement is stale when undoing it would be a regression, which the baseline would pass. */
static bool is_stale(const Judgement *judgement, const Rules *rules, Metric metric,
                     const GArray *pairs)
{
    g_autoptr(Judgement) undone = judgement_new(judgement->current, judgement->baseline);
    g_autoptr(GArray) swapped = g_array_new(FALSE, FALSE, sizeof(StepPair));
    FOR_EACH_IN (const StepPair, pair, pairs)
        g_array_append_vals(swapped, &(StepPair){pair->current, pair->baseline}, 1);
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
        g_autoptr(GArray) known = judge_known_steps(judgement, rules, metric, pairs);
        blame_steps(judgement, metric, known);
        stale |= rules->fail_on_stale && is_stale(judgement, rules, metric, known);
    }
    if (stale && judgement->verdict == VERDICT_PASS)
        judgement_remark(judgement, VERDICT_STALE,
                         "better than the baseline; update that, so that it guards the gain");
    judgement->compared = true;
    judgement->is_of_peak = rules->judges_peak;
    judgement->before = headline_of(judgement->baseline);
}

void judge_pair(Judgement *judgement, const Rules *rules)
{
    if (case_is_trusted(judgement->current) && case_has_started(judgement->current))
        judgement->now = headline_of(judgement->current);
    if (!judgement->baseline)
        is_sound(judgement, judgement->current, VERDICT_UNJUDGED);
    else if (is_sound(judgement, judgement->baseline, VERDICT_UNJUDGED) &&
             ran_on_same_model(judgement, rules) &&
             is_sound(judgement, judgement->current, VERDICT_REGRESSED))
        judge_figures(judgement, rules);
}
