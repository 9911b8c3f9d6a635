/* A sweep is a benchmark and the values of each of its axes. Its cases are all their combinations.
 */
#pragma once

#include "cases/case.h"

#define MAX_CASES 100000

/* The values that one parameter or variable takes. A NULL value is "unset". */
typedef struct {
    char *name;
    GPtrArray *values;
} Axis;

typedef struct {
    const Benchmark *benchmark;
    GPtrArray *params; /* of Axis: only those that were given */
    GPtrArray *env;    /* of Axis */
    GArray *ranks;     /* of int; empty for the default */
    GArray *fabrics;   /* of Fabric; empty for `auto` */
} Sweep;

Sweep *sweep_new(const Benchmark *benchmark);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Each adds one value, as a user typed it, to an axis. */
bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error);
bool sweep_add_env(Sweep *sweep, const char *setting, GError **error);
bool sweep_add_ranks(Sweep *sweep, const char *text, GError **error);
bool sweep_add_fabric(Sweep *sweep, const char *text, GError **error);

/* The values that were given for a parameter, or NULL. */
const GPtrArray *sweep_values(const Sweep *sweep, const Param *param);
