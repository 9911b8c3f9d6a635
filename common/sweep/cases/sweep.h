/* A sweep is a benchmark and the values of its axes. Its cases are all their combinations. */
#pragma once

#include "sweep/cases/axis.h"
#include "sweep/cases/case.h"

#define MAX_CASES 100000

typedef struct {
    const Benchmark *benchmark;
    /* Each has only the axes that were given. */
    Axes *common; /* those of common_axes */
    Axes *params;
    Axes *env;
    GPtrArray *variants; /* of Words: one more axis, each point of which goes on top of `env` */
    GPtrArray *excluded; /* of filters */
    Parts parts;
    const Value *origin; /* in a matrix: its entry or its `include` */
} Sweep;

/* "nccl", "nvshmem", "ranks", "fabric", "machine" and "nodes", NULL-terminated. */
extern const char *const common_axes[];

Sweep *sweep_new(const Benchmark *benchmark);
Sweep *sweep_copy(const Sweep *sweep);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Each adds one value, as a user typed it, to an axis. A variable's may be NULL, for "unset". */
bool sweep_add_common(Sweep *sweep, const char *axis, const char *text, GError **error);
bool sweep_add_param(Sweep *sweep, const Param *param, const char *text, GError **error);
bool sweep_add_env(Sweep *sweep, const char *name, const char *value, GError **error);

/* From "A=1 B=two%20words C", which unsets C. An empty one leaves the case as it is. */
bool sweep_add_variant(Sweep *sweep, const char *text, GError **error);

/* False when it names fabrics, and none of them is the twin or can turn out to be. */
bool sweep_may_have_twins(const Sweep *sweep);

/* Takes every axis that `other` has. Its machine replaces a fabric, and its fabric a machine. */
void sweep_override(Sweep *sweep, const Sweep *other);

/* The same with a command's flags, of whose parameters a workload takes only the fabric's. */
void sweep_override_with_flags(Sweep *sweep, const Sweep *flags);

/* The values that were given for one of fabric_params, or NULL. */
const GPtrArray *sweep_fabric_values(const Sweep *sweep, int param);

/* The items of --nccl or --nvshmem that the sweep needs: `system`, unless others were given. */
GPtrArray *sweep_requests(const Sweep *sweep, const Product *product);

/* A library for each distinct request, with no file: enough to expand the sweeps on any machine. */
GPtrArray *sweeps_placeholders(const GPtrArray *sweeps);

/* Gives each of their requests to request_fetch(). `cuda` may be ANY. */
bool sweeps_fetch(const GPtrArray *sweeps, int cuda, GError **error);

/* Rows leave out what is unset, so they cannot tell that from what is left to be inherited. */
bool settings_check_distinct(Words *one, Words *other, GError **error);
