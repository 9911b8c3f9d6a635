/* The answer to the replay of a recording. */
#pragma once

#include "sweep/cases/options.h"

/* Appends the layout, and a table for each workload of the recording, from its CaseResults. */
void job_tables_write(const GPtrArray *cases, const Options *options, GString *out);
