/* Leak verdicts in words. */
#pragma once

#include "tables/leaks.h"
#include "tables/summary.h"

/* "LEAK", "no verdict" and "no leak". */
extern const char *const leak_outcome_words[LEAK_OUTCOMES];

/* "176.0 B per call" */
const char *leak_format_rate(const LeakVerdict *verdict, Metric metric, double per_cycle);

/* "heap: GROWS by 176.0 B per call, all ranks" */
const char *leak_finding_describe(const LeakVerdict *verdict, const LeakFinding *finding);

/* A line for each finding, and for what is not known or how much a clean loop would have shown. */
GPtrArray *leak_verdict_lines(const LeakVerdict *verdict);

/* Appends the verdict on each of the summary's cases that has a loop to judge. */
void leaks_write(const Summary *summary, GString *out);
