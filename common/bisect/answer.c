/* A bisection's answer, in words. */
#include "bisect/bisection.h"

#include "gate/formats.h"
#include "results/tally.h"
#include "tables/leak_table.h"

#include <math.h>

#define MOST_OTHERS 5

/* A step must differ by this share of a leak to be named. */
#define NOTABLE_SHARE 0.1

static const char *label_at(const Bisection *bisection, int position)
{
    return history_at(bisection->history, position)->label;
}

static const char *describe_figure(const Finding *finding, int64_t figure)
{
    if (finding->kind == FINDING_LEAK) {
        g_autoptr(LeakVerdict) leaks = leak_verdict_new(finding->after);
        return figure ? leak_format_rate(leaks, finding->metric, (double)figure / LEAK_CYCLES)
                      : "none";
    }
    if (finding->kind != FINDING_TROUBLE)
        return metric_format(finding->metric, figure);
    const Cell *failure = (finding->at_after ? finding->after : finding->before)->failure;
    return figure ? status_names[failure ? failure->status : STATUS_SKIPPED] : "ok";
}

/* "GPU memory at capture" */
static const char *describe_what(const Finding *finding)
{
    const char *title =
        finding->kind == FINDING_TROUBLE ? "status" : metrics[finding->metric].title;
    if (finding->kind == FINDING_LEAK)
        return text_format("the leak of %s", title);
    return text_format("%s %s %s", title, finding->kind == FINDING_LEVEL ? "held after" : "at",
                       step_title(finding->step, finding->index));
}

static const char *describe_finding(const Finding *finding)
{
    return text_format("%s goes from %s to %s", describe_what(finding),
                       describe_figure(finding, finding->at_before),
                       describe_figure(finding, finding->at_after));
}

/* A peak that moves against what was followed is the first thing to know. */
static void write_contrary_peak(const Finding *followed, GString *out)
{
    if (!followed || (followed->kind != FINDING_GROWTH && followed->kind != FINDING_LEVEL))
        return;
    int64_t before = case_peak(followed->before, METRIC_GPU).held;
    int64_t after = case_peak(followed->after, METRIC_GPU).held;
    if (before == UNKNOWN || after == UNKNOWN ||
        (after > before) == finding_is_regression(followed) ||
        !tolerance_exceeded(metrics[METRIC_GPU].tolerance, MIN(before, after), MAX(before, after)))
        return;
    g_string_append_printf(out, "The GPU's peak %s from %.0f MiB with %s to %.0f MiB with %s. ",
                           after > before ? "rises" : "falls", in_mib(before),
                           followed->before->label, in_mib(after), followed->after->label);
}

static void write_headline(const Bisection *bisection, GString *out)
{
    const History *history = bisection->history;
    const char *title = subject_product(history->subject)->title;
    const char *first = label_at(bisection, 0);
    const char *last = label_at(bisection, (int)history->candidates->len - 1);
    if (!bisection->boundaries->len) {
        g_string_append_printf(out,
                               bisection->is_survey ? "Nothing changes from %s %s to %s"
                                                    : "%s %s and %s do not differ",
                               title, first, last);
        g_string_append_printf(
            out, "%s by the gate's rules",
            bisection->focus->step || bisection->focus->metric != ANY ? " in what was asked," : "");
        return;
    }
    Range range = bisection->range;
    const char *kind = finding_is_regression(&bisection->headline) ? "regression" : "fix";
    const char *before = label_at(bisection, range.last_old);
    const char *after = label_at(bisection, range.first_new);
    write_contrary_peak(bisection->followed, out);
    if (bisection->is_survey)
        g_string_append_printf(out, "%u change%s from %s %s to %s; the largest is by %s, where ",
                               bisection->boundaries->len, plural(bisection->boundaries->len),
                               title, first, last, after);
    else if (g_array_index(bisection->boundaries, Boundary, 0).is_gradual)
        g_string_append_printf(
            out,
            "No single %s is to blame, as the change is gradual. Its largest step is by %s, where ",
            title, after);
    else if (bisection_share(bisection, range) < AT_LEAST_HALF)
        g_string_append_printf(out,
                               "The %s comes in several steps, which --all lists. The largest "
                               "found is by %s %s, where ",
                               kind, title, after);
    else if (range.first_new - range.last_old > 1)
        g_string_append_printf(out, "The %s is after %s %s and by %s: ", kind, title, before,
                               after);
    else
        g_string_append_printf(out, "%s %s is the first %swith the %s, after %s: ", title, after,
                               history->may_lack_releases ? "known here " : "", kind, before);
    g_string_append(out, describe_finding(&bisection->headline));
}

static void write_probes(const Bisection *bisection, GString *out)
{
    const Finding *followed = bisection->followed;
    const History *history = bisection->history;

    g_autoptr(Table) table = TABLE_OF(text_format("<%s", subject_product(history->subject)->title),
                                      describe_what(followed), "<");
    for (guint i = 0; i < history->candidates->len; i++) {
        const Candidate *candidate = history->candidates->pdata[i];
        if (!candidate->is_settled)
            continue;
        const char *obstacle = bisection_obstacle(bisection, (int)i);
        const CaseResult *item = cases_find_match(candidate->cases, followed->after);
        table_cell(table, "%s", candidate->label);
        table_cell(table, "%s",
                   obstacle ? "-" : describe_figure(followed, finding_figure(followed, item)));
        table_cell(table, "%s", obstacle ? obstacle : "");
    }
    table_write(table, out);
}

/* A line for each of its two cases that leaks. */
static void write_leaks(const Finding *finding, GString *out)
{
    const CaseResult *both[] = {finding->before, finding->after};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autoptr(LeakVerdict) verdict = leak_verdict_new(both[i]);
        const LeakFinding *growth = leak_verdict_growth(verdict, finding->metric);
        if (growth)
            g_string_append_printf(out, "  with %s, %s\n", both[i]->label,
                                   leak_finding_describe(verdict, growth));
    }
}

/* The gate's report on a pair, for one metric. It names what else differed between the two runs. */
static void write_gate(const Bisection *bisection, const Finding *finding, GString *out)
{
    if (finding->kind == FINDING_LEAK) {
        write_leaks(finding, out);
        return;
    }
    if (finding->before->failure) {
        g_string_append_printf(out, "  with %s: %s\n", finding->before->label,
                               cell_describe(finding->before->failure));
        return;
    }
    g_autoptr(Judgement) judgement =
        finding_judge(finding->before, finding->after, bisection->focus->rules);
    g_autoptr(GPtrArray) lines = judgement_differences(judgement, finding->metric);
    FOR_EACH (const char, text, lines)
        g_string_append_printf(out, "  %s\n", text);
}

/* Its case is named only where that is not the one of `about`. */
static void write_listed(const Finding *finding, const CaseResult *about, const char *start,
                         GString *out)
{
    g_string_append_printf(out, "%s%s%s", start, describe_finding(finding),
                           finding->spares_some ? " on some ranks" : "");
    if (!case_key_equal(&finding->after->key, &about->key))
        g_string_append_printf(out, ", in %s", case_key_title(&finding->after->key, NULL));
    g_string_append_c(out, '\n');
}

static void write_others(const Bisection *bisection, GString *out)
{
    const Finding *followed = bisection->followed;
    double share = bisection_share(bisection, bisection->range);
    if (share < NEARLY_ALL || share > 2 - NEARLY_ALL)
        g_string_append_printf(
            out, "\nThat is %.0f%% of the difference between the ends; --all lists every change.\n",
            100 * share);
    if (bisection->findings->len > 1)
        g_string_append(out, "\nThe ends differ in more, which --step and --metric can follow:\n");
    for (guint i = 1; i < bisection->findings->len && i <= MOST_OTHERS; i++)
        write_listed(&g_array_index(bisection->findings, Finding, i), followed->after, "  ", out);
    if (bisection->findings->len > MOST_OTHERS + 1)
        g_string_append_printf(out, "  and %u smaller\n",
                               bisection->findings->len - MOST_OTHERS - 1);
}

static void write_survey(const Bisection *bisection, const CaseResult *about, GString *out)
{
    FOR_EACH_IN (const Boundary, boundary, bisection->boundaries) {
        g_string_append_printf(out, "%s -> %s%s\n", label_at(bisection, boundary->range.last_old),
                               label_at(bisection, boundary->range.first_new),
                               boundary->is_gradual ? ", gradually" : "");
        FOR_EACH_IN (const Finding, finding, boundary->findings)
            write_listed(finding, about,
                         finding_is_regression(finding) ? "  worse:  " : "  better: ", out);
    }
    for (int position = 0; position < (int)bisection->history->candidates->len; position++) {
        const char *obstacle = bisection_obstacle(bisection, position);
        if (obstacle)
            g_string_append_printf(out, "%s could not be used: %s\n", label_at(bisection, position),
                                   obstacle);
    }
}

static void write_coverage(const Bisection *bisection, GString *out)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    for (guint i = 0; i < bisection->history->candidates->len; i++)
        g_ptr_array_extend(cases, history_at(bisection->history, (int)i)->cases, NULL, NULL);
    g_autoptr(StringSet) caveats = cases_caveats(cases);

    const char *gaps = string_set_join(bisection->gaps, "\n  ");
    if (*gaps)
        g_string_append_printf(out, "\nNot compared:\n  %s\n", gaps);
    g_string_append(out, "\nThe probes ran with:\n");
    static const Fact facts[] = {FACT_GPU, FACT_DRIVER, FACT_HCAS, FACT_INHERITED};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *values = cases_join_fact(cases, facts[i], ", ");
        if (*values)
            g_string_append_printf(out, "  %s: %s\n", fact_info[facts[i]].title, values);
    }
    g_string_append_printf(out, "%s\n", cases_describe_coverage(cases));
    string_set_write_lines(caveats, out);
    if (bisection->history->may_lack_releases)
        g_string_append(
            out,
            "Offline, only cached and recorded releases are known; others may lie between them.\n");
}

void answer_write(const Bisection *bisection, GString *out)
{
    const Finding *headline = &bisection->headline;
    write_headline(bisection, out);
    g_string_append(out, ".\n");
    bool changed = bisection->boundaries->len > 0;
    const CaseResult *about =
        changed ? headline->after : history_at(bisection->history, 0)->cases->pdata[0];
    if (changed)
        g_string_append_printf(out, "\n%s\n", case_key_title(&about->key, NULL));
    if (bisection->is_survey) {
        write_survey(bisection, about, out);
    } else if (changed) {
        write_probes(bisection, out);
        g_string_append_printf(out, "\n%s -> %s\n", headline->before->label,
                               headline->after->label);
        write_gate(bisection, headline, out);
        write_others(bisection, out);
    } else if (bisection->history->candidates->len > 2) {
        g_string_append(out,
                        "Something may have come and gone between them; --all would show it.\n");
    }
    write_coverage(bisection, out);
}

/* The steps of the loop's second half, by name. */
static GArray *tally_late_cycles(const CaseResult *item, Metric metric, int *cycles)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(item);
    const int *ends = &g_array_index(verdict->ends, int, 0);
    int last = (int)verdict->ends->len - 1;
    *cycles = (int)verdict->ends->len / 2;
    return case_tally(item, TALLY_BY_STEP, metric, ends[last - *cycles] + 1, ends[last]);
}

void leak_write_steps(const Finding *finding, GString *out)
{
    const CaseResult *worse = finding_is_regression(finding) ? finding->after : finding->before;
    const CaseResult *better = worse == finding->after ? finding->before : finding->after;
    int cycles = 1;
    g_autoptr(GArray) leaking = tally_late_cycles(worse, finding->metric, &cycles);
    g_autoptr(GArray) other = tally_late_cycles(better, finding->metric, &cycles);
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(worse);
    double leak = fabs((double)(finding->at_after - finding->at_before)) / LEAK_CYCLES;
    g_string_append_printf(out, "Where a cycle of %s adds more %s than one of %s, or frees less:\n",
                           worse->label, metrics[finding->metric].title, better->label);
    for (guint i = 0; i < MIN(leaking->len, other->len); i++) {
        const Tally *with = &g_array_index(leaking, Tally, i);
        const Tally *without = &g_array_index(other, Tally, i);
        int64_t most = 0;
        for (int rank = 0; with->by_rank && without->by_rank && rank < worse->key.ranks; rank++)
            most = MAX(most, with->by_rank[rank] - without->by_rank[rank]);
        if ((double)most / cycles >= NOTABLE_SHARE * leak)
            g_string_append_printf(
                out, "  %s: %s\n", with->first->step,
                leak_format_rate(verdict, finding->metric, (double)most / cycles));
    }
}
