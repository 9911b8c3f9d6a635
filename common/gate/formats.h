/* The gate's report, on result files or on recorded jobs. Every format has the same words. */
#pragma once

#include "gate/job_comparison.h"

/* What is said of one case, or of one owner in a job. */
typedef struct {
    Verdict verdict;
    const char *group; /* its benchmark, or "job" */
    const char *name;
    const char *gist;     /* what follows the name, or NULL */
    const char *headline; /* a case's peak and headroom, or NULL */
    GPtrArray *lines;     /* what the verdict rests on */
    GStrv table;          /* lines that need a fixed width, or NULL */
    GPtrArray *asides;    /* improvements, and costs that passed; folded away where a format can */
    Judgement *judgement; /* what it was made from: this, which it owns, or else `owner` */
    const OwnerJudgement *owner;
} Findings;

typedef struct {
    Verdict verdict;          /* a case that is skipped does not raise it */
    Verdict verdict_on_files; /* the part of it that the notes stand for */
    ExitCode exit_code;
    const char *word; /* for the verdict */
    const char *noun; /* for an item: "case" or "owner" */
    GArray *items;    /* of Findings, gravest first */
    int counts[VERDICTS];
    GPtrArray *notes; /* lines on the whole */
    const char *conclusion;
} GateReport;

/*
 * Pairs and judges the cases of two result sets, from which it borrows. Both may be the same one.
 * With no baseline, the cases are judged alone. Fails only when the rules do not fit the sets.
 */
GateReport *gate_compare(const Results *baseline, const Results *current, const Rules *rules,
                         GError **error);

/* Adds what the run that measured the current cases warned of, which may be NULL, and its code. */
void gate_report_add_run(GateReport *report, char **warnings, ExitCode code);

/* It borrows from the comparison. */
GateReport *job_comparison_report(const JobComparison *comparison);

GateReport *gate_report_new(Verdict verdict, const char *noun);
void gate_report_free(GateReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateReport, gate_report_free)

/* Sets its word and its exit code too. */
void gate_report_set_verdict(GateReport *report, Verdict verdict);

/* Takes the findings. */
void gate_report_add(GateReport *report, Findings findings);

static inline const Findings *gate_report_item(const GateReport *report, guint at)
{
    return &g_array_index(report->items, Findings, at);
}

/* "text", "markdown", "junit" and "json", NULL-terminated. */
extern const char *const compare_formats[];

/* `format` is a position in compare_formats. */
char *gate_report_write(const GateReport *report, int format);

/* The words, from findings.c. */

const char *verdict_word(Verdict verdict);

/* "3840 MiB", "0.7 MiB" or "12". */
const char *metric_format(Metric metric, int64_t amount);

/* "268 -> 1442 MiB", or one figure. Either may be UNKNOWN, but not both. */
const char *metric_format_change(Metric metric, int64_t baseline, int64_t current);

/* What differs besides the figures, a line each. */
GPtrArray *judgement_causes(const Judgement *judgement);

#define IMPROVEMENT " (an improvement)"
#define ASIDES_TITLE "Improvements, and changes that passed"

/* Takes the judgement. */
Findings judgement_findings(Judgement *judgement);
void findings_clear(Findings *findings);

/* The name, and then the gist if there is one. */
const char *findings_title(const Findings *findings);

/* How the two differ in one metric, with no word of limits, a line each. */
GPtrArray *judgement_differences(const Judgement *judgement, Metric metric);

/* Appends users' text, which must never become markup, between two pieces of ours. */
void markdown_write(const char *before, const char *text, const char *after, GString *out);

/* json.c */
void gate_report_write_json(const GateReport *report, GString *out);
