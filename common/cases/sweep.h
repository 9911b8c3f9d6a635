/* A sweep is a benchmark and the values of each of its axes. Its cases are all their combinations.
 */
#pragma once

#include "cases/axis.h"
#include "cases/case.h"

#define MAX_CASES 100000

typedef struct {
    const Benchmark *benchmark;
    /* Each has only the axes that were given. */
    Axes *setting; /* those of setting_axes */
    Axes *params;
    Axes *env;
    GPtrArray *excluded; /* of filters */
} Sweep;

/* "nccl", "nvshmem", "ranks" and "fabric", NULL-terminated. */
extern const char *const setting_axes[];

Sweep *sweep_new(const Benchmark *benchmark);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Each adds one value, as a user typed it, to an axis. A variable's value may be NULL, for "unset".
 */
bool sweep_add_setting(Sweep *sweep, const char *axis, const char *text, GError **error);
bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error);
bool sweep_add_env(Sweep *sweep, const char *name, const char *value, GError **error);

/* Takes over every axis that `other` has. */
void sweep_override(Sweep *sweep, const Sweep *other);

/* The values that were given for a parameter, or NULL. */
const GPtrArray *sweep_values(const Sweep *sweep, const Param *param);

/* The items of --nccl or --nvshmem that the sweep needs: `system`, unless others were given. */
GPtrArray *sweep_requests(const Sweep *sweep, const Product *product);

/* The most ranks that it names, or 0. */
int sweep_most_ranks(const Sweep *sweep);
