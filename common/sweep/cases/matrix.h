/* A matrix file: several sweeps, of benchmarks or of workloads. docs/matrices.md describes it. */
#pragma once

#include "sweep/cases/sweep.h"

typedef struct {
    Document *document;
    GPtrArray *sweeps;
    GPtrArray *workloads;                /* the Benchmarks that the file spells out */
    double cases, steps, settings_bytes; /* its demand: what it asks for, before `exclude` */
} Matrix;

/* Takes the document. `benchmarks` is NULL-terminated. Errors name the line. */
Matrix *matrix_new(Document *document, const Benchmark *const *benchmarks, GError **error);
void matrix_free(Matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matrix, matrix_free)

/* From a file, or the shipped matrix of that name. */
Matrix *matrix_load(const char *name, const Benchmark *const *benchmarks, GError **error);

/* Adds a sweep to the demand without expanding it. The error is for a limit, and names no line. */
bool matrix_add_demand(Matrix *matrix, const Sweep *sweep, GError **error);
