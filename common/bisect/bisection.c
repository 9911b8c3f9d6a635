#include "bisect/bisection.h"

/* `finding` may be NULL, for any. */
static const char *candidate_obstacle(const Candidate *candidate, const Finding *finding)
{
    if (candidate->is_missing)
        return "not in the cache";
    const Cell *trouble = NULL;
    FOR_EACH (const CaseResult, item, candidate->cases) {
        if (finding && !case_key_equal(&item->key, &finding->after->key))
            continue;
        trouble = case_trouble(item);
        if (finding ? finding_figure(finding, item) != UNKNOWN
                    : !trouble || !cell_is_setup(trouble))
            return NULL;
    }
    if (trouble)
        return cell_describe(trouble);
    return finding && finding->kind == FINDING_LEAK ? "no leak verdict; it may need more cycles"
                                                    : "no figure for this case";
}

const char *bisection_obstacle(const Bisection *bisection, int position)
{
    const Candidate *candidate = history_at(bisection->history, position);
    const Finding *followed = bisection->followed;
    const CaseResult *item = followed ? cases_find_match(candidate->cases, followed->after) : NULL;
    if (item && !cases_check_alike(item, followed->after, bisection->focus->rules, NULL))
        return "did not run in the same circumstances";
    return candidate_obstacle(candidate, followed);
}

/* The followed finding, with the cases and figures of two candidates that can be used. */
static Finding followed_across(const Bisection *bisection, Range range)
{
    const Finding *followed = bisection->followed;
    Finding part = *followed;
    part.before =
        cases_find_match(history_at(bisection->history, range.last_old)->cases, part.before);
    part.after =
        cases_find_match(history_at(bisection->history, range.first_new)->cases, part.after);
    if (part.before != followed->before)
        part.at_before = finding_figure(followed, part.before);
    if (part.after != followed->after)
        part.at_after = finding_figure(followed, part.after);
    return part;
}

double bisection_share(const Bisection *bisection, Range range)
{
    const Finding *followed = bisection->followed;
    Finding part = followed_across(bisection, range);
    return (double)(finding_side_figure(followed, part.at_after) -
                    finding_side_figure(followed, part.at_before)) /
           (double)(followed->at_after - followed->at_before);
}

static bool check_comparable(const Bisection *bisection, const Candidate *candidate, GError **error)
{
    const CaseResult *end = bisection->followed->after;
    const CaseResult *item = cases_find_match(candidate->cases, end);
    if (!item)
        return candidate->is_missing ||
               fail(error, EXIT_BAD_INPUT,
                    "%s ran on other ranks or another fabric than the ends; give --ranks %d "
                    "--fabric %s, or use another --results",
                    candidate->label, end->key.ranks, end->key.fabric);
    return cases_check_alike(item, end, bisection->focus->rules, error);
}

/* Narrows the range until all that is left inside it is unusable, or as far as it got. */
static bool search(const Bisection *bisection, Range *range, GError **error)
{
    History *history = bisection->history;
    const Finding *followed = bisection->followed;
    Finding ends = followed_across(bisection, *range);
    g_autofree bool *unusable = g_new0(bool, range->first_new);
    int position = 0;
    while ((position = candidates_choose(history->candidates, *range, unusable)) >= 0) {
        const Candidate *candidate = history_at(history, position);
        if (!history_probe(history, position, bisection->focus->rules, error) ||
            !check_comparable(bisection, candidate, error))
            return false;
        unusable[position] = candidate_obstacle(candidate, followed) != NULL;
        if (unusable[position])
            continue;
        const CaseResult *item = cases_find_match(candidate->cases, followed->after);
        int64_t figure = finding_side_figure(followed, finding_figure(followed, item));
        if (ABS(figure - ends.at_before) <= ABS(figure - ends.at_after))
            range->last_old = position;
        else
            range->first_new = position;
    }
    return true;
}

static GArray *findings_across(const Bisection *bisection, Range range, GError **error)
{
    return findings_between(history_at(bisection->history, range.last_old)->cases,
                            history_at(bisection->history, range.first_new)->cases,
                            bisection->focus, bisection->gaps, error);
}

/* The user asks what is wrong with the bad end, whatever else is better there. */
static void put_worsening_first(GArray *findings, bool newer_is_bad)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding finding = g_array_index(findings, Finding, i);
        if (finding_is_regression(&finding) == newer_is_bad) {
            g_array_prepend_val(g_array_remove_index(findings, i), finding);
            return;
        }
    }
}

/* Whether it has only a part of the followed change, and one that the gate would pass. */
static bool is_drift(const Bisection *bisection, const Boundary *boundary)
{
    Finding part = followed_across(bisection, boundary->range);
    bool seen =
        part.kind == FINDING_TROUBLE || bisection_share(bisection, boundary->range) >= NEARLY_ALL;
    FOR_EACH_IN (const Finding, finding, boundary->findings)
        seen |= finding->after == part.after && finding->metric == part.metric &&
                finding_is_regression(finding) == finding_is_regression(&part);
    return !seen;
}

/* Adds the boundary at which the followed figure passes halfway between those of the range. */
static bool narrow(Bisection *bisection, Range range, GError **error)
{
    if (!search(bisection, &range, error))
        return fail_in(error, "the change is after %s and by %s, but the search cannot go on: ",
                       history_at(bisection->history, range.last_old)->label,
                       history_at(bisection->history, range.first_new)->label);
    Boundary boundary = {range, findings_across(bisection, range, error), false};
    if (!boundary.findings)
        return false;
    boundary.is_gradual = is_drift(bisection, &boundary);
    g_array_append_val(bisection->boundaries, boundary);
    return true;
}

/* The two candidates between which the figure moves most, of those that are known so far. */
static Range steepest_known(const Bisection *bisection, Range steepest)
{
    for (int position = 1, previous = 0; position < (int)bisection->history->candidates->len;
         position++) {
        if (bisection_obstacle(bisection, position) ||
            !history_at(bisection->history, position)->is_settled)
            continue;
        Range range = {previous, position};
        if (bisection_share(bisection, range) > bisection_share(bisection, steepest))
            steepest = range;
        previous = position;
    }
    return steepest;
}

/* Where the change comes in several steps, or has a slope, halfway may be at the smallest step. */
static bool follow(Bisection *bisection, Range range, GError **error)
{
    GArray *boundaries = bisection->boundaries;
    put_worsening_first(bisection->findings,
                        history_at(bisection->history, range.first_new)->is_bad);
    bisection->followed = &g_array_index(bisection->findings, Finding, 0);
    if (!narrow(bisection, range, error))
        return false;
    for (;;) {
        Boundary best = g_array_index(boundaries, Boundary, 0);
        double share = bisection_share(bisection, best.range);
        Range steepest = steepest_known(bisection, best.range);
        if ((share >= AT_LEAST_HALF && !best.is_gradual) ||
            bisection_share(bisection, steepest) <= share)
            return true;
        if (!narrow(bisection, steepest, error))
            return false;
        Range found = g_array_index(boundaries, Boundary, 1).range;
        guint lesser = bisection_share(bisection, found) > share ? 0 : 1;
        g_array_unref(g_array_index(boundaries, Boundary, lesser).findings);
        g_array_remove_index(boundaries, lesser);
    }
}

/* Adds a boundary if the two differ. */
static bool try_boundary(Bisection *bisection, Range range, bool is_gradual, bool *differ,
                         GError **error)
{
    g_autoptr(GArray) findings = findings_across(bisection, range, error);
    if (!findings)
        return false;
    *differ = findings->len;
    if (*differ)
        g_array_append_vals(bisection->boundaries,
                            &(Boundary){range, g_steal_pointer(&findings), is_gradual}, 1);
    return true;
}

static bool only_fails(const Candidate *candidate)
{
    bool fails = true;
    FOR_EACH (const CaseResult, item, candidate->cases)
        fails &= item->failure != NULL;
    return fails;
}

/* Each is held against its neighbour, and against the last change so that drift shows too. */
static bool survey_all(Bisection *bisection, int last, GError **error)
{
    for (int position = 1, previous = 0, anchor = 0; position <= last; position++) {
        const Candidate *candidate = history_at(bisection->history, position);
        if (!history_probe(bisection->history, position, bisection->focus->rules, error))
            return false;
        bool differ = false;
        if (candidate_obstacle(candidate, NULL))
            continue;
        if (!try_boundary(bisection, (Range){previous, position}, false, &differ, error) ||
            (!differ && anchor < previous &&
             !try_boundary(bisection, (Range){anchor, position}, true, &differ, error)))
            return false;
        anchor = differ ? position : anchor;
        previous = differ || !only_fails(candidate) ? position : previous;
    }
    return true;
}

/* "No difference" must never stand for a case that was not looked at. */
static bool check_gaps(const Bisection *bisection, GError **error)
{
    const char *gaps = string_set_join(bisection->gaps, "\n  ");
    return bisection->boundaries->len || !*gaps ||
           fail(error, EXIT_BAD_INPUT, "found no difference, but could not compare:\n  %s", gaps);
}

static bool probe_end(const Bisection *bisection, int position, GError **error)
{
    const Candidate *end = history_at(bisection->history, position);
    if (!history_probe(bisection->history, position, bisection->focus->rules, error))
        return false;
    const char *obstacle = candidate_obstacle(end, NULL);
    return !obstacle || fail(error, EXIT_CANNOT_MEASURE, "%s cannot be an end of the search: %s",
                             end->label, obstacle);
}

static bool check_step(const Candidate *end, const char *step, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; step && i < end->cases->len; i++) {
        const GArray *cells = ((const CaseResult *)end->cases->pdata[i])->cells;
        FOR_EACH_IN (const Cell, cell, cells) {
            if (!cell_is_setup(cell) &&
                !g_ptr_array_find_with_equal_func(names, cell->step, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)cell->step);
        }
    }
    g_ptr_array_add(names, NULL);
    if (!step || parse_choice(step, (const char *const *)names->pdata, &(int){0}, error))
        return true;
    return fail_in(error, "--step: ");
}

static void choose_headline(Bisection *bisection)
{
    for (guint i = 0; i < bisection->boundaries->len; i++) {
        const Boundary *boundary = &g_array_index(bisection->boundaries, Boundary, i);
        Finding finding = bisection->followed ? followed_across(bisection, boundary->range)
                                              : g_array_index(boundary->findings, Finding, 0);
        if (i == 0 || finding_weight(&finding) > finding_weight(&bisection->headline)) {
            bisection->headline = finding;
            bisection->range = boundary->range;
        }
    }
}

Bisection *bisection_run(History *history, const Focus *focus, bool survey, GError **error)
{
    Bisection *bisection = LASTING(Bisection, .history = history, .focus = focus,
                                   .is_survey = survey, .gaps = string_set_new(),
                                   .boundaries = g_array_new(FALSE, FALSE, sizeof(Boundary)));
    Range whole = {0, (int)history->candidates->len - 1};
    if (!probe_end(bisection, whole.last_old, error) ||
        !check_step(history_at(history, 0), focus->step, error) ||
        !probe_end(bisection, whole.first_new, error))
        return NULL;
    FOR_EACH_IN (const Rule, rule, focus->rules->list) {
        if (!rule_is_used(rule, history_at(history, 0)->cases))
            say("warning: %s: no step of this search matches", rule->origin);
    }
    bisection->findings = findings_across(bisection, whole, error);
    if (!bisection->findings)
        return NULL;
    bool done = survey ? survey_all(bisection, whole.first_new, error)
                       : !bisection->findings->len || follow(bisection, whole, error);
    if (!done || !check_gaps(bisection, error))
        return NULL;
    choose_headline(bisection);
    return bisection;
}

bool bisection_found_regression(const Bisection *bisection)
{
    bool found = bisection->followed && finding_is_regression(bisection->followed);
    for (guint i = 0; bisection->is_survey && i < bisection->boundaries->len; i++) {
        const GArray *findings = g_array_index(bisection->boundaries, Boundary, i).findings;
        FOR_EACH_IN (const Finding, finding, findings)
            found |= finding_is_regression(finding);
    }
    return found;
}
