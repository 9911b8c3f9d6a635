/* Pairs the cases of two result sets, and judges each pair. docs/gate.md has the rules. */
#include "gate/formats.h"

#include "base/sort.h"
#include "gate/catalog.h"
#include "model/job_params.h"
#include "tables/summary.h"

static StringSet *labels_of(const GPtrArray *cases)
{
    StringSet *labels = string_set_new();
    FOR_EACH (const CaseResult, item, cases)
        string_set_add(labels, item->label);
    return labels;
}

/* The cases that have `label`, or all of them when it is NULL. */
static GPtrArray *select_cases(const Results *results, const char *label, GError **error)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    FOR_EACH (CaseResult, item, results->cases) {
        if (!label || g_str_equal(item->label, label))
            g_ptr_array_add(cases, item);
    }
    if (cases->len || !label)
        return g_steal_pointer(&cases);
    g_autoptr(StringSet) labels = labels_of(results->cases);
    const char *known = string_set_join(labels, ", ");
    return fail_null(error, EXIT_BAD_INPUT, "%s has no label '%s'; it has %s", results->source,
                     label, *known ? known : "no rows");
}

/* The two sides, and what judging the current one has found out about the baseline. */
typedef struct {
    Catalog *baseline, *current;
    GHashTable *held_against; /* per baseline label, the set of current labels */
    GHashTable *outdated;     /* the baseline's keys that were run with today's defaults instead */
    StringSet *old_flags;     /* those that would give these keys */
} Pairing;

/* Whether the baseline has the case only with the old defaults, with which it was not run now. */
static bool note_if_outdated(const Pairing *pairing, const CaseResult *item)
{
    CaseKey old = item->key;
    const Param *param = *case_first_facts(item)->workload ? NULL : job_params_revert(&old);
    if (!param || catalog_key(pairing->current, &old))
        return false;
    const CaseKey *stored = catalog_key(pairing->baseline, &old);
    if (!stored)
        return false;
    string_set_add(pairing->old_flags, text_format("--%s %s", param->name, param->implied));
    g_hash_table_add(pairing->outdated, (CaseKey *)stored);
    return true;
}

static Judgement *judge_current(const Pairing *pairing, const CaseResult *item, const Rules *rules)
{
    const CaseResult *match = catalog_baseline_for(pairing->baseline, item);
    Judgement *judgement = judgement_new(match, item);
    if (!match) {
        if (note_if_outdated(pairing, item))
            judgement_remark(judgement, VERDICT_UNJUDGED,
                             "not compared, as the baseline measured lighter work");
        else if (rules->allow_new)
            judgement_remark(judgement, VERDICT_PASS, "new");
        else
            judgement_remark(judgement, VERDICT_UNJUDGED,
                             "this case has no baseline; --allow-new accepts that");
        judge_case(judgement, rules);
        return judgement;
    }
    const char *respelling = rules->from ? NULL : catalog_respelling(pairing->baseline, item);
    if (respelling)
        judgement_remark(judgement, VERDICT_UNJUDGED,
                         "the baseline has %s, and a spreadsheet may have made one label of the "
                         "other; mend it, or choose with --from",
                         respelling);
    judge_case(judgement, rules);
    if (!g_hash_table_contains(pairing->held_against, match->label))
        g_hash_table_insert(pairing->held_against, (char *)match->label, string_set_new());
    string_set_add(g_hash_table_lookup(pairing->held_against, match->label), item->label);
    return judgement;
}

static void add_missing(GateReport *report, const CaseResult *item, const char *label)
{
    Judgement *judgement = judgement_new(item, NULL);
    judgement_remark(judgement, VERDICT_REGRESSED, "in the baseline, but missing now%s%s",
                     *label ? " for " : "", label);
    gate_report_add(report, judgement_findings(judgement));
}

/* Whether a release is gone, with no new one in its place as when a range moves on. */
static bool lost_label(const GPtrArray *baseline, const GPtrArray *current)
{
    g_autoptr(StringSet) had = labels_of(baseline);
    g_autoptr(StringSet) has = labels_of(current);
    FOR_EACH_KEY (label, has) {
        if (!g_tree_remove(had, label))
            return false;
    }
    return g_tree_nnodes(had) > 0;
}

/*
 * A baseline may hold releases that this run is not about. But each of its cases must have been run
 * with some library, and with every library that was held against that release.
 */
static void find_missing(GateReport *report, const GPtrArray *baseline, const GPtrArray *current,
                         const Pairing *pairing, const Rules *rules)
{
    g_autoptr(StringSet) unused = string_set_new();
    FOR_EACH (const CaseResult, item, baseline) {
        StringSet *labels = g_hash_table_lookup(pairing->held_against, item->label);
        if (g_hash_table_contains(pairing->outdated, catalog_key(pairing->baseline, &item->key)))
            continue;
        if (!catalog_key(pairing->current, &item->key)) {
            add_missing(report, item, "");
        } else if (!labels) {
            string_set_add(unused, item->label);
        } else {
            FOR_EACH_KEY (label, labels) {
                if (!catalog_find(pairing->current, &item->key, label))
                    add_missing(report, item, label);
            }
        }
    }
    const char *names = string_set_join(unused, ", ");
    if (!*names)
        return;
    bool is_loss = rules->keep_labels && lost_label(baseline, current);
    lines_add(report->notes, "Nothing was compared with the baseline's %s%s.", names,
              is_loss ? ", and no release is new; fetch it, or update the baseline" : "");
    if (is_loss)
        report->verdict_on_files = VERDICT_UNJUDGED;
}

static void judge_pairs(GateReport *report, const GPtrArray *before, const GPtrArray *now,
                        Catalog *had, Catalog *has, const Rules *rules)
{
    g_autoptr(GHashTable) held_against =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_tree_unref);
    g_autoptr(GHashTable) outdated = g_hash_table_new(NULL, NULL);
    g_autoptr(StringSet) old_flags = string_set_new();
    Pairing pairing = {had, has, held_against, outdated, old_flags};
    for (guint i = 0; i < now->len; i++)
        gate_report_add(report, judgement_findings(judge_current(&pairing, now->pdata[i], rules)));
    const char *flags = string_set_join(old_flags, " ");
    if (*flags) {
        lines_add(report->notes,
                  "The baseline has the old defaults: measure with %s to keep it, or renew it with "
                  "`ncclmem gate --update`.",
                  flags);
        report->verdict_on_files = VERDICT_UNJUDGED;
    }
    find_missing(report, before, now, &pairing, rules);
}

static int64_t largest_gpu_change(const Judgement *judgement)
{
    const Change *first = judgement->changes->len ? (const Change *)judgement->changes->data : NULL;
    return first && first->metric == METRIC_GPU ? first->total : 0;
}

static int compare_gravity(gconstpointer left, gconstpointer right)
{
    const Judgement *a = ((const Findings *)left)->judgement;
    const Judgement *b = ((const Findings *)right)->judgement;
    if (a->verdict != b->verdict)
        return (int)b->verdict - (int)a->verdict;
    return ORDER_OF(largest_gpu_change(b), largest_gpu_change(a));
}

/* A budget with a mistyped name could never fail. */
static void find_unused_rules(GateReport *report, const GPtrArray *cases, const Rules *rules)
{
    FOR_EACH_IN (const Rule, rule, rules->list) {
        if (rule_is_used(rule, cases))
            continue;
        lines_add(report->notes, "%s: no step of this run matches, but for any that were skipped.",
                  rule->origin);
        if (rule->kind == RULE_BUDGET)
            report->verdict_on_files = VERDICT_UNJUDGED;
    }
}

/* A cut shows in one case only, which need not be among those that were judged. */
static void find_cut(GateReport *report, const Results *results)
{
    if (results_are_partial(results)) {
        lines_add(report->notes, "%s is from a sweep that did not finish.", results->source);
        report->verdict_on_files = VERDICT_UNJUDGED;
    }
    FOR_EACH (const CaseResult, item, results->cases) {
        if (!item->gap)
            continue;
        lines_add(report->notes, "%s is not whole: the case on line %u has %s. Was it cut short?",
                  results->source, g_array_index(item->cells, Cell, 0).line, item->gap);
        report->verdict_on_files = VERDICT_UNJUDGED;
        return;
    }
}

static void add_caveats(const CaseResult *item, StringSet *caveats)
{
    if (!item)
        return;
    Facts facts = *case_first_facts(item);
    facts.omitted = NULL; /* the case's own verdict has it */
    case_collect_caveats(&item->key, &facts, caveats);
}

static void conclude(GateReport *report, const Results *baseline, const Results *current)
{
    const int *counts = report->counts;
    Verdict verdict = report->verdict_on_files;
    g_autoptr(GPtrArray) compared = g_ptr_array_new();
    g_autoptr(StringSet) caveats = string_set_new();
    bool is_of_peaks = false;
    g_array_sort(report->items, compare_gravity);
    for (guint i = 0; i < report->items->len; i++) {
        const Judgement *judgement = gate_report_item(report, i)->judgement;
        if (judgement->verdict != VERDICT_SKIPPED)
            verdict = MAX(verdict, judgement->verdict);
        if (judgement->compared)
            g_ptr_array_add(compared, (CaseResult *)judgement->current);
        is_of_peaks |= judgement->is_of_peak;
        add_caveats(judgement->baseline, caveats);
        add_caveats(judgement->current, caveats);
    }
    if (!compared->len && verdict == VERDICT_PASS) {
        lines_add(report->notes, "There is nothing to compare.");
        report->verdict_on_files = VERDICT_UNJUDGED;
    }
    if (baseline && baseline != current)
        find_cut(report, baseline);
    find_cut(report, current);
    string_set_copy_to(caveats, report->notes);

    gate_report_set_verdict(report, MAX(verdict, report->verdict_on_files));
    if (report->verdict == VERDICT_PASS && !counts[VERDICT_PASS])
        report->word = "NO REGRESSION";

    const char *stale = text_format("%d stale, ", counts[VERDICT_STALE]);
    const char *skipped = text_format(", %d skipped", counts[VERDICT_SKIPPED]);
    report->conclusion = text_format(
        "%s: %d regressed, %s%d could not be judged, %d passed%s.%s %s", report->word,
        counts[VERDICT_REGRESSED], counts[VERDICT_STALE] ? stale : "", counts[VERDICT_UNJUDGED],
        counts[VERDICT_PASS], counts[VERDICT_SKIPPED] ? skipped : "",
        is_of_peaks ? " Only the GPU's peaks were judged." : "", cases_describe_coverage(compared));
}

GateReport *gate_compare(const Results *baseline, const Results *current, const Rules *rules,
                         GError **error)
{
    g_autoptr(GPtrArray) before =
        baseline ? select_cases(baseline, rules->from, error) : g_ptr_array_new();
    g_autoptr(GPtrArray) now = before ? select_cases(current, rules->to, error) : NULL;
    g_autoptr(Catalog) had = now ? catalog_new(before, rules->any_fabric, error) : NULL;
    g_autoptr(Catalog) has = had ? catalog_new(now, rules->any_fabric, error) : NULL;
    if (!has)
        return NULL;

    GateReport *report = gate_report_new(VERDICT_PASS, "case");
    if (before->len && now->len)
        judge_pairs(report, before, now, had, has, rules);
    for (guint i = 0; !baseline && i < now->len; i++) {
        Judgement *judgement = judgement_new(NULL, now->pdata[i]);
        judge_case(judgement, rules);
        gate_report_add(report, judgement_findings(judgement));
    }
    find_unused_rules(report, now, rules);
    conclude(report, baseline, current);
    return report;
}

void gate_report_add_run(GateReport *report, char **warnings, ExitCode code)
{
    for (char **line = warnings; line && *line; line++)
        lines_add(report->notes, "%s", text_printable(*line));
    if (code == EXIT_DONE || report->verdict != VERDICT_PASS)
        return;
    report->exit_code = code;
    lines_add(report->notes, "The gate exits %d, as the run did%s.", code,
              code == EXIT_CASE_FAILED ? ": no case ran all of its steps" : "");
}
