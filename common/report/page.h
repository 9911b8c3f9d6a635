/* The report as one HTML page that needs nothing else. docs/gate.md describes it. */
#pragma once

#include "gate/formats.h"
#include "profile/explain/explanation.h"
#include "report/chart.h"

typedef struct {
    const GPtrArray *files; /* of Results */
    const Explanations *explanations;
    const GPtrArray *recordings;
    void (*write_tables)(const GPtrArray *cases, GString *out); /* as `ncclmem show` does */
    const char *baseline;                                       /* its path, or NULL */
    const GateReport *gate;                                     /* with it */
} PageInput;

/* The same input always gives the same text. `charts` gains each Chart, with a name of its own. */
char *page_html(const PageInput *input, GPtrArray *charts);
