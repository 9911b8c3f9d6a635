/* Who holds a case's GPU memory at its peak: what a capacity planner needs. */
#pragma once

#include "tables/summary.h"

/* Appends the table and its legend. The notes are left for the caller to write from the Summary. */
Summary *owner_table_write(const GPtrArray *cases, const char *title, GString *out);
