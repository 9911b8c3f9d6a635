/*
 * Picks cases, for --only and for a matrix's `exclude`. A filter is Axes: a case matches when, for
 * every name, it has one of the values. A name is bench, nccl, nvshmem, ranks, fabric, a parameter
 * or a variable.
 */
#pragma once

#include "sweep/cases/axis.h"
#include "sweep/cases/case.h"

/* From "graph_sweep,nccl=2.19.3": a word with no "=" is a benchmark. */
Axes *filter_parse(const char *text, GError **error);

bool filter_matches(const Axes *filter, const Case *item);
