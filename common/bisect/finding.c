#include "bisect/finding.h"

#include "base/sort.h"

#include <math.h>

/* A step that gained this much more than any level did has mostly taken over another's cost. */
#define MOVED_RATIO 1.25

/* Where both leak, rates must be this far apart to differ. */
#define LEAK_RATIO 2

const CaseResult *cases_find_match(const GPtrArray *cases, const CaseResult *item)
{
    for (guint i = 0; i < cases->len; i++) {
        if (case_key_equal(&((const CaseResult *)cases->pdata[i])->key, &item->key))
            return cases->pdata[i];
    }
    return NULL;
}

bool cases_check_alike(const CaseResult *one, const CaseResult *other, const Rules *rules,
                       GError **error)
{
    g_autoptr(GArray) differences = circumstances_differences(one->facts, other->facts);
    FOR_EACH_IN (const Difference, difference, differences) {
        const FactInfo *fact = &fact_info[difference->fact];
        if (!fact->is_given || !fact->waiver || rules->waived[difference->fact])
            continue;
        return fail(error, EXIT_BAD_INPUT,
                    "%s and %s did not run in the same circumstances (%s); use another --results, "
                    "or --ignore %s to compare them all the same",
                    one->label, other->label, difference_describe(difference), fact->waiver);
    }
    return true;
}

Judgement *finding_judge(const CaseResult *before, const CaseResult *after, const Rules *rules)
{
    Rules relative = *rules;
    relative.allow_new = true;
    relative.fail_on_stale = false;
    Judgement *judgement = judgement_new(before, after);
    judge_pair(judgement, &relative);
    return judgement;
}

/* One figure per rank, smallest first at each step. False when the case lacks any of them. */
static bool read_figures(const Finding *finding, const CaseResult *item, int64_t *sums)
{
    g_autofree int64_t *sorted = g_new(int64_t, item->key.ranks);
    bool is_level = finding->kind == FINDING_LEVEL;
    bool found = false;
    for (int seq = 0; case_is_whole(item) && seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (!g_str_equal(cell->step, finding->step) || (is_level && cell->index != finding->index))
            continue;
        int from = is_level ? AFTER_SETUP : case_step_before(item, seq);
        if (!case_growth(item, finding->metric, from, seq, sorted))
            return false;
        for (int position = 0; position < item->key.ranks; position++)
            sums[position] += sorted[position];
        found = true;
    }
    return found;
}

/* The first row of a step with that name that is not ok, or NULL. */
static const Cell *case_trouble_at(const CaseResult *item, const char *step)
{
    FOR_EACH_IN (const Cell, cell, item->cells) {
        if (cell->status != STATUS_OK && g_str_equal(cell->step, step))
            return cell;
    }
    return NULL;
}

static int64_t leak_figure(const CaseResult *item, Metric metric)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(item);
    const LeakFinding *growth = leak_verdict_growth(verdict, metric);
    if (growth)
        return llround(growth->worst.per_cycle * LEAK_CYCLES);
    return leak_verdict_settles(verdict, metric) ? 0 : UNKNOWN;
}

int64_t finding_side_figure(const Finding *finding, int64_t figure)
{
    bool comes_or_goes =
        finding->kind == FINDING_LEAK && !(finding->at_before && finding->at_after);
    return comes_or_goes && figure ? finding->at_before + finding->at_after : figure;
}

int64_t finding_figure(const Finding *finding, const CaseResult *item)
{
    if (finding->kind == FINDING_LEAK)
        return leak_figure(item, finding->metric);
    if (finding->kind == FINDING_TROUBLE) {
        const CaseResult *troubled = finding->at_after ? finding->after : finding->before;
        const Cell *trouble = case_trouble_at(item, finding->step);
        if (trouble)
            return status_ends_case(trouble->status) == !!troubled->failure ? 1 : UNKNOWN;
        return item->failure ? UNKNOWN : 0;
    }
    g_autofree int64_t *sums = g_new0(int64_t, item->key.ranks);
    return read_figures(finding, item, sums) ? sums[finding->position] : UNKNOWN;
}

/* Sets its figures, at the rank that moved furthest that way. False when none did. */
static bool finding_read(Finding *finding, bool grows)
{
    int ranks = finding->after->key.ranks;
    g_autofree int64_t *before = g_new0(int64_t, ranks);
    g_autofree int64_t *after = g_new0(int64_t, ranks);
    if (!read_figures(finding, finding->before, before) ||
        !read_figures(finding, finding->after, after))
        return false;
    finding->size = finding->position = 0;
    finding->spares_some = false;
    for (int position = 0; position < ranks; position++) {
        int64_t moved = (grows ? 1 : -1) * (after[position] - before[position]);
        /* Of ranks that moved alike, the one that holds most is the one that the tables show. */
        finding->position = moved >= finding->size ? position : finding->position;
        finding->size = MAX(finding->size, moved);
        finding->spares_some |= moved <= 0;
    }
    finding->at_before = before[finding->position];
    finding->at_after = after[finding->position];
    return finding->size;
}

/*
 * A step that frees has less to free wherever less was held, so what follows it is what it leaves.
 * That is at the last step of its name.
 */
static void finding_choose_kind(Finding *finding)
{
    const CaseResult *both[] = {finding->before, finding->after};
    finding->kind = FINDING_GROWTH;
    bool frees = false;
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autofree int64_t *sums = g_new0(int64_t, both[i]->key.ranks);
        frees |= read_figures(finding, both[i], sums) &&
                 sums[0] < -metrics[finding->metric].tolerance.absolute;
    }
    finding->kind = frees ? FINDING_LEVEL : FINDING_GROWTH;
    finding->index = 0;
    for (int seq = 0; frees && seq < finding->after->steps; seq++) {
        const Cell *cell = case_cell(finding->after, 0, seq, 0);
        finding->index = g_str_equal(cell->step, finding->step) ? cell->index : finding->index;
    }
}

double finding_weight(const Finding *finding)
{
    if (finding->kind == FINDING_TROUBLE)
        return G_MAXDOUBLE;
    if (finding->kind == FINDING_LEAK)
        return (double)G_MAXFLOAT * (double)finding->size /
               (double)metrics[finding->metric].resolution;
    return (double)finding->size / (double)metrics[finding->metric].tolerance.absolute;
}

typedef struct {
    GArray *findings;
    const Focus *focus;
    StringSet *gaps;
} Collector;

static bool is_beyond_tolerance(const Finding *finding, const Rules *rules)
{
    Tolerance tolerance =
        rules_tolerance(rules, finding->after->key.bench, finding->step, finding->metric, NULL);
    return tolerance_exceeded(tolerance, MIN(finding->at_before, finding->at_after),
                              MAX(finding->at_before, finding->at_after));
}

/* `pair` has only its cases and its metric. The size is 0 when the level did not move that way. */
static Finding level_after(Finding pair, const Cell *cell, bool grows)
{
    pair.kind = FINDING_LEVEL;
    pair.step = cell->step;
    pair.index = cell->index;
    finding_read(&pair, grows);
    return pair;
}

/* A cost that is only paid later is no saving: the peak or the end must fall. */
static Finding level_saved(Finding pair, const Rules *rules)
{
    const CaseResult *item = pair.before;
    int peak = case_peak(item, pair.metric).seq;
    Finding at_peak = level_after(pair, case_cell(item, 0, peak, 0), false);
    Finding at_end =
        level_after(pair, case_cell(item, 0, case_step_before(item, item->steps), 0), false);
    Finding larger = at_end.size > at_peak.size ? at_end : at_peak;
    larger.size = is_beyond_tolerance(&larger, rules) ? larger.size : 0;
    return larger;
}

/* What got worse in `judgement`, which runs from after to before unless it `grows`. */
static void add_worsenings(const Collector *collector, const Judgement *judgement, Finding pair,
                           bool grows)
{
    const Breach *breach = judgement_breach(judgement, pair.metric);
    if (!breach)
        return;
    Finding level =
        grows ? level_after(pair, breach->to, true) : level_saved(pair, collector->focus->rules);
    /* Growth over a loop can breach the rules while every level is lower. */
    bool any_step_will_do = grows && breach->from;
    bool named = false;
    bool moved = false;
    FOR_EACH_IN (const Change, change, judgement->changes) {
        if (change->metric != pair.metric || change->total <= 0)
            continue;
        Finding finding = pair;
        finding.step = change->step;
        finding_choose_kind(&finding);
        if (!any_step_will_do && (double)change->total > MOVED_RATIO * (double)level.size) {
            moved = true;
        } else if (finding_read(&finding, grows)) {
            finding.size = change->total;
            g_array_append_val(collector->findings, finding);
            named = true;
        }
    }
    if ((moved || !named) && level.size)
        g_array_append_val(collector->findings, level);
}

static bool follows_metric(const Focus *focus, Metric metric)
{
    return !focus->rules->ignored[metric] && (focus->metric == ANY || focus->metric == (int)metric);
}

static void add_named_step(const Collector *collector, Finding pair, bool grows)
{
    pair.step = collector->focus->step;
    finding_choose_kind(&pair);
    if (finding_read(&pair, grows) && is_beyond_tolerance(&pair, collector->focus->rules))
        g_array_append_val(collector->findings, pair);
}

static bool add_figures(const Collector *collector, Finding pair, bool grows, GError **error)
{
    const Focus *focus = collector->focus;
    Rules rules = *focus->rules;
    rules.waived[FACT_TRANSPORT] |= !grows; /* one that is gained is no fallback */
    g_autoptr(Judgement) judgement =
        finding_judge(grows ? pair.before : pair.after, grows ? pair.after : pair.before, &rules);
    if (judgement->verdict == VERDICT_UNJUDGED)
        return fail(error, EXIT_BAD_INPUT, "%s and %s cannot be compared: %s", pair.before->label,
                    pair.after->label, judgement->reason);
    for (pair.metric = 0; pair.metric < METRICS; pair.metric++) {
        if (!follows_metric(focus, pair.metric))
            continue;
        if (focus->step)
            add_named_step(collector, pair, grows);
        else
            add_worsenings(collector, judgement, pair, grows);
    }
    return true;
}

/* A failure on one side only, or a step that no longer runs. One that newly runs is no finding. */
static const Cell *find_trouble(const CaseResult *before, const CaseResult *after)
{
    if (before->failure && after->failure)
        return NULL;
    if (before->failure || after->failure)
        return before->failure ? before->failure : after->failure;
    for (int seq = 0; seq < after->steps; seq++) {
        const Cell *skipped = case_step_trouble(after, seq);
        if (skipped && !case_trouble_at(before, skipped->step))
            return skipped;
    }
    return NULL;
}

static bool is_wanted(const Cell *trouble, const Focus *focus)
{
    return trouble && !cell_is_setup(trouble) &&
           (!focus->step || g_str_equal(trouble->step, focus->step)) &&
           (focus->metric == ANY || (focus->metric == METRIC_GPU && trouble->status == STATUS_OOM));
}

static void add_gap(const Collector *collector, const CaseResult *item)
{
    const Cell *cause = item->failure ? item->failure : case_avoidable_skip(item);
    if (cause)
        string_set_add(
            collector->gaps,
            text_format("%s: %s", case_key_title(&item->key, item->label), cell_describe(cause)));
}

static void add_unsettled(const Collector *collector, const CaseResult *item, Metric metric)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(item);
    const char *line =
        text_format("%s: its %s is still rising at the loop's end; give it more cycles",
                    case_key_title(&item->key, item->label), metrics[metric].title);
    if (verdict->rising[metric] && !leak_verdict_settles(verdict, metric))
        string_set_add(collector->gaps, line);
}

static void add_leaks(const Collector *collector, Finding pair)
{
    const Focus *focus = collector->focus;
    pair.kind = FINDING_LEAK;
    pair.step = step_kinds[STEP_CYCLE].name;
    if ((focus->step && !g_str_equal(focus->step, pair.step)) ||
        !case_has_step(pair.after, pair.step))
        return;
    for (pair.metric = 0; pair.metric < METRICS; pair.metric++) {
        if (!follows_metric(focus, pair.metric))
            continue;
        pair.at_before = finding_figure(&pair, pair.before);
        pair.at_after = finding_figure(&pair, pair.after);
        int64_t less = MIN(pair.at_before, pair.at_after);
        int64_t more = MAX(pair.at_before, pair.at_after);
        pair.size = known_difference(more, less);
        if (pair.size == UNKNOWN) {
            add_unsettled(collector, pair.before, pair.metric);
            add_unsettled(collector, pair.after, pair.metric);
        } else if (more > LEAK_RATIO * less) {
            g_array_append_val(collector->findings, pair);
        }
    }
}

static bool add_case(const Collector *collector, const CaseResult *before, const CaseResult *after,
                     GError **error)
{
    Finding pair = {.before = before, .after = after};
    const Cell *trouble = find_trouble(before, after);
    if (!cases_check_alike(before, after, collector->focus->rules, error))
        return false;
    if (is_wanted(trouble, collector->focus)) {
        Finding finding = {FINDING_TROUBLE,
                           before,
                           after,
                           trouble->step,
                           .at_before = !!before->failure,
                           .at_after = !before->failure};
        g_array_append_val(collector->findings, finding);
    } else {
        add_gap(collector, before);
        add_gap(collector, after);
    }
    if (before->failure || after->failure)
        return true;
    add_leaks(collector, pair);
    return add_figures(collector, pair, true, error) && add_figures(collector, pair, false, error);
}

static int compare_weights(gconstpointer left, gconstpointer right)
{
    return ORDER_OF(finding_weight(right), finding_weight(left));
}

GArray *findings_between(const GPtrArray *before, const GPtrArray *after, const Focus *focus,
                         StringSet *gaps, GError **error)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    Collector collector = {findings, focus, gaps};
    bool any = false;
    for (guint i = 0; i < after->len; i++) {
        const CaseResult *match = cases_find_match(before, after->pdata[i]);
        if (!match)
            continue;
        if (!case_has_started(match)) {
            add_gap(&collector, match);
            continue;
        }
        if (!add_case(&collector, match, after->pdata[i], error))
            return NULL;
        any = true;
    }
    if (!any)
        return fail_null(error, EXIT_BAD_INPUT,
                         "no case ran with both libraries, on the same ranks and fabric");
    g_array_sort(findings, compare_weights);
    return g_steal_pointer(&findings);
}
