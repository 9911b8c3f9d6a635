/* The table of bench_ib_hca_sweep, and the conclusion under it. */
#pragma once

#include "results/results.h"

void hca_table_write(const GPtrArray *cases, GString *out);
