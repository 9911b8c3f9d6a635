/* The most that a case held, and the steps that took it there. */
#pragma once

#include "report/entries.h"

#define PEAK_LEGEND "MiB on the worst rank, without the CUDA context"

/*
 * Gives the chart a bar for each entry, named by `names`. A step's part of a bar is how far the
 * steps of its name raised the peak so far. So no part is negative, and they add up to the peak.
 */
void peaks_add_bars(Chart *chart, const GPtrArray *entries, const GPtrArray *names);

/* Marks each bar that differs from the one before by more than the gate's default tolerance. */
void peaks_mark_jumps(Chart *chart);
