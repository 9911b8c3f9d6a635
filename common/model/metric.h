/* What the gate and the leak verdict watch. */
#pragma once

#include "base/error.h"
#include "model/sample.h"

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
    int64_t resolution;  /* the least change that is not noise */
} MetricInfo;

extern const MetricInfo metrics[METRICS];

/* The metric that a name stands for. */
bool parse_metric(const char *text, Metric *metric, GError **error);

bool tolerance_exceeded(Tolerance tolerance, int64_t baseline, int64_t current);

/* The largest rise that is within it. */
int64_t tolerance_room(Tolerance tolerance, int64_t baseline);
