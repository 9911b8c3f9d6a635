/* The table for any plan, such as a workload's: what the steps of each name cost. */
#pragma once

#include "results/results.h"

/* Also gives the leak verdict, and the three readings of managed memory, where the plan has those.
 */
void step_table_write(const GPtrArray *cases, GString *out);
