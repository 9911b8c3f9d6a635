/* The gate's report. Every format is written from one Comparison, in the same words. */
#pragma once

#include "gate/comparison.h"

/* "text", "markdown", "junit" and "json", NULL-terminated. */
extern const char *const compare_formats[];

/* `format` is a position in compare_formats. */
char *comparison_write(const Comparison *comparison, int format);

/* The words, from phrases.c, findings.c and remarks.c. */

const char *verdict_word(Verdict verdict);

/* "3840 MiB", "0.7 MiB" or "12". */
void metric_write_amount(Metric metric, int64_t amount, GString *out);

/* `judgement` is NULL for remarks on the files. */
char *remark_describe(const Judgement *judgement, const Remark *remark);
GPtrArray *remarks_describe(const Judgement *judgement, const GArray *remarks);

/* The remarks on the files, and then what was modelled in either, a line each. */
GPtrArray *comparison_notes(const Comparison *comparison);

/* What differs besides the figures, a line each. */
GPtrArray *judgement_causes(const Judgement *judgement);

/* "2.18.3 -> 2.19.3  graph_sweep graphs=30 ops=64, 2 ranks, socket" */
char *judgement_title(const Judgement *judgement);

typedef struct {
    char *gist;        /* the metrics that regressed, and whether the peak fell; or NULL */
    char *headline;    /* its peak and headroom, or NULL */
    GPtrArray *lines;  /* what the verdict rests on */
    GPtrArray *asides; /* improvements, and costs that passed; folded away where a format can */
} Findings;

#define ASIDES_TITLE "Improvements, and changes that passed"

Findings judgement_findings(const Judgement *judgement);
void findings_clear(Findings *findings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

/* The title, and then the gist if there is one. */
char *findings_title(const Judgement *judgement, const Findings *findings);

/* How the two differ, with no word of limits, a line each. */
GPtrArray *judgement_differences(const Judgement *judgement);

/* All of them, for a format that cannot fold. */
GPtrArray *findings_as_lines(const Findings *findings);

/* The verdict on the whole: in a word, and with the counts and the transports. */
const char *comparison_word(const Comparison *comparison);
char *comparison_conclusion(const Comparison *comparison);

/* The formats that have a file of their own. */

/* Appends users' text, which must never become markup, between two pieces of ours. */
void markdown_write(const char *before, const char *text, const char *after, GString *out);

void comparison_write_markdown(const Comparison *comparison, GString *out);
void comparison_write_junit(const Comparison *comparison, GString *out);
void comparison_write_json(const Comparison *comparison, GString *out);
