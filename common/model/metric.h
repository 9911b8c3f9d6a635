/* What the gate and the leak verdict watch. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    METRIC_GPU,
    METRIC_HOST_PINNED,
    METRIC_HOST_RSS,
    METRIC_HEAP,
    METRIC_FDS,
    METRIC_THREADS,
    METRICS,
} Metric;

/* A figure regresses when it exceeds the baseline's by more than both. */
typedef struct {
    int64_t absolute;
    double relative;
} Tolerance;

typedef struct {
    const char *name;  /* in flags and rules */
    const char *title; /* in reports */
    bool in_bytes;
    Tolerance tolerance; /* the default */
} MetricInfo;

extern const MetricInfo metrics[METRICS];

/* The metric that a name stands for. */
bool parse_metric(const char *text, Metric *metric, GError **error);
