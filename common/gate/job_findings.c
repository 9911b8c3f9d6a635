/* What the gate found in two recorded jobs, in words. */
#include "gate/formats.h"

#include "profile/show/findings.h"
#include "profile/sources.h"
#include "profile/wording.h"

static const TreeStyle style = {"MiB by cause and function", 2, "others", false};

static bool knows_causes(const Holder *holder, Owner owner)
{
    bool needs_names = owner_has_causes(owner) || owner == OWNER_UNATTRIBUTED;
    return holder_has_sites(holder) && !(needs_names && holder_unnamed_library(holder));
}

/* "graph work buffers: uploadWork < groupLaunch: 640 allocations of 2 MiB (cuMemCreate)" */
static const char *describe_with_source(const CauseChange *change)
{
    bool rose = change_amount(change).gpu_bytes > 0;
    const Branch *more = rose ? change->after : change->before;
    const Branch *less = rose ? change->before : change->after;
    const char *cause = change_describe(change);
    FOR_EACH_IN (const Source, source, more->sources) {
        if (source->cause != change->cause || !source->count || branch_has_match(less, source))
            continue;
        return text_format("%s: %s", cause, source_describe(source));
    }
    return text_keep(cause);
}

/* A side that knows no causes is left empty, and what the other holds is then not a change. */
static void add_cause(const OwnerJudgement *judgement, Findings *findings)
{
    Share owner = judgement->owner;
    const PeakChange *peaks = &judgement->change;
    bool knew = knows_causes(peaks->before.holder, owner.owner);
    bool knows = knows_causes(peaks->after.holder, owner.owner);
    /* Where neither has the names of its functions, the counts and sizes still compare. */
    if (!knew && !knows)
        knew = knows =
            holder_has_sites(peaks->before.holder) && holder_has_sites(peaks->after.holder);
    g_autoptr(Profile) before = profile_new();
    g_autoptr(Profile) after = profile_new();
    if (knew)
        profile_add_owner(before, peaks->before.holder, peaks->before.at, owner);
    if (knows)
        profile_add_owner(after, peaks->after.holder, peaks->after.at, owner);
    g_autoptr(GArray) changes = profile_difference(before, after);
    const CauseChange *largest = difference_largest(changes);
    if (!largest)
        return;
    const char *cause = describe_with_source(largest);
    double mib = in_mib(change_amount(largest).gpu_bytes);
    if (!knew || !knows) {
        lines_add(findings->lines, "only the %s recording has causes, and it holds %.0f MiB in %s",
                  knows ? "second" : "first", ABS(mib), cause);
        return;
    }
    lines_add(findings->lines, "%+.0f MiB in %s", mib, cause);
    g_autoptr(GString) table = g_string_new(NULL);
    difference_write(changes, style, table);
    findings->table = g_strsplit(g_strchomp(table->str), "\n", -1);
}

/* What that line held before. An edit moves lines, so one that held just the same stands for it. */
static int64_t held_before(const GArray *before, const HeldLine *line)
{
    int64_t bytes = 0;
    for (guint i = 0; i < before->len && bytes != line->held.bytes; i++) {
        const HeldLine *other = &g_array_index(before, HeldLine, i);
        if (other->track->owner.owner == line->track->owner.owner &&
            (other->track->line == line->track->line ||
             (other->held.bytes == line->held.bytes && other->held.count == line->held.count)))
            bytes = other->held.bytes;
    }
    return bytes;
}

/* The line that gained most, if both sides have lines. */
static void add_line(const OwnerJudgement *judgement, GPtrArray *lines)
{
    const PeakChange *peaks = &judgement->change;
    g_autoptr(GPtrArray) old_tracks = holder_tracks(peaks->before.holder);
    g_autoptr(GPtrArray) new_tracks = holder_tracks(peaks->after.holder);
    g_autoptr(GArray) before = tracks_lines(old_tracks, peaks->before.holder, peaks->before.at);
    g_autoptr(GArray) after = tracks_lines(new_tracks, peaks->after.holder, peaks->after.at);
    const char *largest = NULL;
    int64_t most_bytes = 0;
    for (guint i = 0; before->len && i < after->len; i++) {
        const HeldLine *line = &g_array_index(after, HeldLine, i);
        Share owner = line->track->owner;
        if (line->held.bytes <= most_bytes || owner.owner != judgement->owner.owner ||
            !g_str_equal(owner.name, judgement->owner.name))
            continue;
        int64_t bytes = line->held.bytes - held_before(before, line);
        largest = bytes > most_bytes ? line->track->line : largest;
        most_bytes = MAX(most_bytes, bytes);
    }
    if (largest)
        lines_add(lines, "%+.0f MiB made at %s", in_mib(most_bytes), largest);
}

static void add_limits(const OwnerJudgement *judgement, GPtrArray *lines)
{
    const Growth *growth = judgement->growth;
    const char *what = growth ? growth_describe(growth) : NULL;
    if (growth)
        lines_add(lines, "GROWING: %s", what);
    if (judgement->budget)
        lines_add(lines, "over the budget of %.1f MiB (%s): %.1f MiB on rank %d",
                  in_mib(judgement->budget->most), judgement->budget->origin,
                  in_mib(judgement->over_budget.bytes), judgement->over_budget.holder->rank);
    if (judgement->net_bytes > 0)
        lines_add(lines, "%+.1f MiB at its peak, on rank %d (allowed: +%.1f MiB)",
                  in_mib(judgement->net_bytes), judgement->change.after.holder->rank,
                  in_mib(judgement->allowed_bytes));
    if (judgement->verdict == VERDICT_STALE)
        lines_add(lines, "better than the baseline; record that again, so that it guards the gain");
}

static Findings owner_findings(const OwnerJudgement *judgement)
{
    Owner owner = judgement->owner.owner;
    const PeakChange *change = &judgement->change;
    g_autoptr(GString) gist =
        g_string_new(metric_format_change(METRIC_GPU, change->before.bytes, change->after.bytes));
    if (judgement->net_bytes < 0)
        g_string_append(gist, IMPROVEMENT);
    if (judgement->is_traded)
        g_string_append_printf(gist, ", traded with other owners (net %+.0f MiB)",
                               in_mib(judgement->net_bytes));
    const char *title = owner == OWNER_TOTAL ? NULL : share_title(judgement->owner);
    Findings findings = {.verdict = judgement->verdict,
                         .group = "job",
                         .name = title ? text_keep(title) : "total on the GPU",
                         .gist = text_keep(gist->str),
                         .lines = owning_array_new(),
                         .asides = owning_array_new(),
                         .owner = judgement};
    if (judgement->net_bytes && owner < OWNER_PINNED && owner != OWNER_TENSORS)
        add_cause(judgement, &findings);
    if (judgement->net_bytes > 0)
        add_line(judgement, findings.lines);
    add_limits(judgement, findings.lines);
    return findings;
}

static void add_prefixed(GPtrArray *lines, const char *prefix, const GPtrArray *texts)
{
    FOR_EACH (const char, text, texts)
        lines_add(lines, "%s: %s", prefix, text_printable(text));
}

static void add_notes(const Overview *overview, const char *side, GPtrArray *notes)
{
    g_autoptr(GPtrArray) lines = overview_shortage(overview);
    g_ptr_array_extend_and_steal(lines, overview_growth(overview));
    g_ptr_array_extend_and_steal(lines, overview_notes(overview));
    add_prefixed(notes, side, lines);
}

GateReport *job_comparison_report(const JobComparison *comparison)
{
    bool has_obstacles = comparison->obstacles->len > 0;
    GateReport *report = gate_report_new(comparison->verdict, "owner");
    report->verdict_on_files = has_obstacles ? VERDICT_UNJUDGED : VERDICT_PASS;
    add_prefixed(report->notes, "Cannot judge", comparison->obstacles);
    FOR_EACH_IN (const OwnerJudgement, owner, comparison->owners) {
        if (has_obstacles && owner->verdict == VERDICT_PASS)
            continue;
        Findings findings = owner_findings(owner);
        if (owner->is_judged) {
            gate_report_add(report, findings);
        } else {
            lines_add(report->notes, "Not judged: %s: %s", findings.name, findings.gist);
            findings_clear(&findings);
        }
    }
    if (report->counts[VERDICT_REGRESSED])
        add_prefixed(gate_report_item(report, 0)->lines, "possible cause", comparison->causes);
    else
        add_prefixed(report->notes, "Changed", comparison->causes);
    add_notes(&comparison->before, "Before", report->notes);
    add_notes(&comparison->after, "After", report->notes);
    const char *before = overview_headline(&comparison->before);
    const char *after = overview_headline(&comparison->after);
    report->conclusion =
        text_format("%s: %d regressed, %d passed. Before: %s. After: %s.", report->word,
                    report->counts[VERDICT_REGRESSED], report->counts[VERDICT_PASS], before, after);
    return report;
}
