/* Pages made from fixtures. */
#pragma once

#include "fixture.h"

#include "report/page.h"

typedef struct {
    GPtrArray *files;
    Explanations *explanations;
    GPtrArray *charts;
    char *html;
} Report;

/* Either file may be NULL. The report takes the explanations. */
Report report_with(const Run *first, const Run *second, Explanations *explanations);
void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* The steps of a loop, for a Run. */
char *loop_of(int cycles, const char *gains);

/* An explanation of two captures and a destroy, in which every text is `text`. */
Explanations *explain(const char *text);
