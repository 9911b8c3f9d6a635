/* The report as one HTML page that needs nothing else. docs/report.md describes it. */
#pragma once

#include "gate/formats.h"
#include "profile/explain/explanation.h"
#include "report/chart.h"

typedef struct {
    const GPtrArray *files;           /* of Results */
    const Explanations *explanations; /* or NULL */
    const GPtrArray *recordings;      /* or NULL */
    const char *baseline;             /* its path, or NULL */
    const GateReport *gate;           /* with it */
} PageInput;

typedef struct {
    PageInput input;
    GPtrArray *entries; /* every case, as an Entry */
    GPtrArray *drawn;   /* those that no later file has too */
    GPtrArray *charts;  /* of Chart, each with a name of its own */
    GHashTable *chart_names;
    GString *tiles, *contents, *body;
} Page;

/* The page borrows from its input. */
Page *page_new(const PageInput *input);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* The same input always gives the same text. */
char *page_html(const Page *page);
