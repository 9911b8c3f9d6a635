/* The gate's report, on result files or on recorded jobs. Every format has the same words. */
#pragma once

#include "gate/comparison.h"
#include "gate/job_comparison.h"

/* What is said of one case, or of one owner in a job. */
typedef struct {
    Verdict verdict;
    const char *group; /* its benchmark, or "job" */
    char *name;
    char *gist;        /* what follows the name, or NULL */
    char *headline;    /* a case's peak and headroom, or NULL */
    GPtrArray *lines;  /* what the verdict rests on */
    GStrv table;       /* lines that need a fixed width, or NULL */
    GPtrArray *asides; /* improvements, and costs that passed; folded away where a format can */
    const Judgement *judgement; /* what it was made from: this, or else `owner` */
    const OwnerJudgement *owner;
} Findings;

typedef struct {
    Verdict verdict, verdict_on_files;
    ExitCode exit_code;
    const char *word; /* for the verdict */
    const char *noun; /* for an item: "case" or "owner" */
    GArray *items;    /* of Findings, gravest first */
    int counts[VERDICTS];
    GPtrArray *notes; /* lines on the whole */
    char *conclusion;
} GateReport;

/* Each borrows from its argument. */
GateReport *comparison_report(const Comparison *comparison);
GateReport *job_comparison_report(const JobComparison *comparison);

GateReport *gate_report_new(Verdict verdict, const char *noun);
void gate_report_free(GateReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateReport, gate_report_free)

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
char *comparison_write(const Comparison *comparison, int format);

/* The words, from wording.c, findings.c and remarks.c. */

const char *verdict_word(Verdict verdict);

/* "3840 MiB", "0.7 MiB" or "12". */
void metric_write_amount(Metric metric, int64_t amount, GString *out);

/* "268 -> 1442 MiB", or one figure. Either may be UNKNOWN, but not both. */
void metric_write_from_to(Metric metric, int64_t baseline, int64_t current, GString *out);

/* `judgement` is NULL for remarks on the files. */
char *remark_describe(const Judgement *judgement, const Remark *remark);
GPtrArray *remarks_describe(const Judgement *judgement, const GArray *remarks);

/* The remarks on the files, and then what was modelled in either, a line each. */
GPtrArray *comparison_notes(const Comparison *comparison);

/* What differs besides the figures, a line each. */
GPtrArray *judgement_causes(const Judgement *judgement);

/* "2.18.3 -> 2.19.3  graph_sweep graphs=30 ops=64, 2 ranks, socket" */
char *judgement_title(const Judgement *judgement);

#define IMPROVEMENT " (an improvement)"
#define ASIDES_TITLE "Improvements, and changes that passed"

Findings judgement_findings(const Judgement *judgement);
void findings_clear(Findings *findings);

/* The name, and then the gist if there is one. */
char *findings_title(const Findings *findings);

/* How the two differ, with no word of limits, a line each. */
GPtrArray *judgement_differences(const Judgement *judgement);

/* All of them, for a format that cannot fold. */
GPtrArray *findings_as_lines(const Findings *findings);

/* The word, the counts and the transports. */
char *comparison_conclusion(const Comparison *comparison, const GateReport *report);

/* The formats that have a file of their own. */

/* Appends users' text, which must never become markup, between two pieces of ours. */
void markdown_write(const char *before, const char *text, const char *after, GString *out);

void gate_report_write_markdown(const GateReport *report, GString *out);
void gate_report_write_junit(const GateReport *report, GString *out);
void gate_report_write_json(const GateReport *report, GString *out);
