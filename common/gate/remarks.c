/* The gate's remarks, in words. */
#include "gate/formats.h"

#include "results/levels.h"
#include "tables/leak_table.h"

static char *describe_steps(const Remark *remark, const char *what)
{
    const Cell *first = remark->cell;
    g_autofree char *title = step_title(first->step, first->index);
    g_autofree char *others = g_strdup_printf(" and %d more", remark->count - 1);
    return g_strdup_printf("step %s%s: %s%s%s", title, remark->count > 1 ? others : "", what,
                           *first->note ? ": " : "", first->note);
}

static const char *way_to_allow_skips(const Remark *remark)
{
    return remark->verdict == VERDICT_UNJUDGED ? "; --allow-skipped accepts that" : "";
}

static char *describe_unmeasured(const Judgement *judgement, const Remark *remark)
{
    g_assert(judgement);
    bool is_in_both = judgement->baseline && case_is_skipped(judgement->baseline);
    const char *what = is_in_both ? "skipped in both runs" : "skipped";
    g_autofree char *text = remark->count == remark->item->steps
                                ? g_strconcat(what, ": ", remark->cell->note, NULL)
                                : describe_steps(remark, what);
    return g_strconcat(text, way_to_allow_skips(remark), NULL);
}

static char *describe_open_loop(const Judgement *judgement, const Remark *remark)
{
    g_assert(judgement);
    const LeakFinding *rise = leak_verdict_finding(judgement->leaks, remark->metric, TREND_RISING);
    g_autofree char *why = rise ? leak_finding_describe(judgement->leaks, rise)
                                : g_strdup("a cycle has no figure for GPU memory");
    return g_strconcat("no leak verdict: ", why, way_to_allow_skips(remark), NULL);
}

static char *describe_lack(const Judgement *judgement, const Remark *remark, const char *side)
{
    const MetricInfo *metric = &metrics[remark->metric];
    g_autofree char *step = step_title(remark->cell->step, remark->cell->index);
    g_autofree char *others = g_strdup_printf(" and %d more steps", remark->count - 1);
    g_autofree char *way_out = g_strdup_printf("; --ignore %s leaves it out", metric->name);
    if (remark->kind == REMARK_NOT_JUDGED)
        return g_strdup_printf("%s was not judged after %s%s, as the baseline has no figure",
                               metric->title, step, remark->count > 1 ? others : "");
    bool can_ignore = remark->metric != METRIC_GPU && !judgement_breach(judgement, remark->metric);
    return g_strdup_printf("the %s run has no figure for %s after %s%s", side, metric->title, step,
                           can_ignore ? way_out : "");
}

static char *describe_gpus(const Judgement *judgement)
{
    g_assert(judgement);
    g_autofree char *before = circumstances_join(judgement->baseline->facts, FACT_GPU);
    g_autofree char *now = circumstances_join(judgement->current->facts, FACT_GPU);
    return g_strdup_printf(
        "the baseline is from '%s' and this run from '%s'; --ignore gpu compares them all the same",
        before, now);
}

static char *describe_failure(const Remark *remark, const char *side)
{
    g_autofree char *failure = cell_describe(remark->item->failure);
    return g_strdup_printf("%s run: %s", side, failure);
}

static char *describe_on_files(const Remark *remark)
{
    const char *text = remark->text;
    bool passes = remark->verdict == VERDICT_PASS;
    switch (remark->kind) {
    case REMARK_LABELS_UNUSED:
        return g_strdup_printf(
            "Nothing was compared with the baseline's %s%s.", text,
            passes ? "" : ", and no release is new; fetch it, or update the baseline");
    case REMARK_OLD_DEFAULTS:
        return g_strdup_printf("The baseline has the old defaults: measure with %s to keep it, or "
                               "renew it with `ncclmem gate --update`.",
                               text);
    case REMARK_RULE_UNUSED:
        return g_strconcat(remark->rule->origin,
                           ": no step of this run matches, but for any that were skipped.", NULL);
    case REMARK_FILE_CUT:
        return g_strdup_printf("%s is not whole: the case on line %u has %s. Was it cut short?",
                               text, g_array_index(remark->item->cells, Cell, 0).line,
                               remark->item->gap);
    case REMARK_FILE_PARTIAL:
        return g_strconcat(text, " is from a sweep that did not finish.", NULL);
    case REMARK_WARNING:
        return text_printable(text);
    case REMARK_RUN_FAILED:
        return g_strdup_printf("The gate exits %d, as the run did%s.", remark->count,
                               remark->count == EXIT_CASE_FAILED ? ": no case ran all of its steps"
                                                                 : "");
    case REMARK_NOTHING_COMPARED:
        return g_strdup("There is nothing to compare.");
    default:
        g_assert_not_reached();
    }
}

char *remark_describe(const Judgement *judgement, const Remark *remark)
{
    const char *side = judgement && remark->item != judgement->current ? "baseline" : "current";
    const char *text = remark->text;
    bool passes = remark->verdict == VERDICT_PASS;
    switch (remark->kind) {
    case REMARK_FAILED:
        return describe_failure(remark, side);
    case REMARK_ROWS_MISSING:
        return g_strdup_printf("%s run: rows are missing (%s)", side, remark->item->gap);
    case REMARK_DISTURBED:
        return g_strconcat(side, " run: a reading was disturbed; measure again on an idle GPU",
                           NULL);
    case REMARK_NO_FIGURE:
    case REMARK_NOT_JUDGED:
        return describe_lack(judgement, remark, side);
    case REMARK_STEPS_MISSING:
        return describe_steps(remark, "in the baseline, but missing now");
    case REMARK_STEPS_SKIPPED:
        return describe_steps(remark, "ok in the baseline, but skipped now");
    case REMARK_STEPS_NEW:
        return describe_steps(
            remark, passes ? "new" : "not measured in the baseline; --allow-new accepts that");
    case REMARK_STEPS_UNMEASURED:
        return describe_unmeasured(judgement, remark);
    case REMARK_CASE_MISSING:
        return g_strconcat("in the baseline, but missing now", *text ? " for " : "", text, NULL);
    case REMARK_CASE_NEW:
        return g_strdup(passes ? "new" : "this case has no baseline; --allow-new accepts that");
    case REMARK_CASE_OUTDATED:
        return g_strdup("not compared, as the baseline measured lighter work");
    case REMARK_LEAK_UNJUDGED:
        return describe_open_loop(judgement, remark);
    case REMARK_OMITTED:
        return g_strconcat(OMITTED_LEAD, text,
                           remark->verdict == VERDICT_UNJUDGED
                               ? " That memory is not measured; --allow-omitted accepts that"
                               : "",
                           NULL);
    case REMARK_RESPELLED:
        return g_strdup_printf("the baseline has %s, and a spreadsheet may have made one label of "
                               "the other; mend it, or choose with --from",
                               text);
    case REMARK_OTHER_GPU:
        return describe_gpus(judgement);
    case REMARK_TRANSPORT_LOST:
        return g_strdup_printf("the baseline used %s and this run did not, so a saving may be a "
                               "fallback; --ignore transport compares them all the same",
                               text);
    case REMARK_BUDGET_BLIND:
        return g_strdup_printf("the budget of %s needs a figure for %s", remark->rule->origin,
                               metrics[remark->metric].title);
    case REMARK_STALE:
        return g_strdup("better than the baseline; update that, so that it guards the gain");
    case REMARK_NO_PEAK:
        return g_strdup("a step has no GPU figure, so the peak is not known");
    default:
        return describe_on_files(remark);
    }
}

GPtrArray *remarks_describe(const Judgement *judgement, const GArray *remarks)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < remarks->len; i++)
        g_ptr_array_add(lines, remark_describe(judgement, &g_array_index(remarks, Remark, i)));
    return lines;
}

GPtrArray *comparison_notes(const Comparison *comparison)
{
    GPtrArray *lines = remarks_describe(NULL, comparison->remarks);
    g_autoptr(StringSet) caveats = string_set_new();
    for (guint i = 0; i < 2 * comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i / 2];
        const CaseResult *item = i % 2 ? judgement->current : judgement->baseline;
        if (!item)
            continue;
        Facts facts = *case_first_facts(item);
        facts.omitted = NULL; /* the case's own verdict has it */
        case_collect_caveats(&item->key, &facts, caveats);
    }
    string_set_copy_to(caveats, lines);
    return lines;
}
