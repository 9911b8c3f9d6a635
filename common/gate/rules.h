/* What the gate lets through. */
#pragma once

#include "results/results.h"

/* A figure regresses when it exceeds the baseline's by more than both. */
typedef struct {
    int64_t absolute;
    double relative;
} Tolerance;

typedef struct {
    const char *name;  /* for --ignore */
    const char *title; /* for reports */
    bool in_bytes;
    Tolerance tolerance;
} MetricInfo;

extern const MetricInfo metrics[METRICS];

typedef struct {
    const char *from, *to; /* when not NULL, only this label of the baseline, or the current file */
    bool allow_new;
    bool ignore_gpu_model;
    bool ignored[METRICS];
} Rules;

/* Takes one item of --ignore: `gpu` for the GPU model, or a host metric. */
bool rules_ignore(Rules *rules, const char *what, GError **error);

bool tolerance_exceeded(Tolerance tolerance, int64_t baseline, int64_t current);
