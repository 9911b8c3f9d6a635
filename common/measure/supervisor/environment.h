/* A worker's environment: ours, then the case's settings, then what its fabric and our log need. */
#pragma once

#include "sweep/cases/case.h"

/* Where one rank of a case stands. */
typedef struct {
    int rank;
    Layout layout;
    const char *hca_selector;  /* this node's NCCL_IB_HCA for the case's count of real HCAs */
    const char *emulation_dir; /* holds the emulated HCA */
    const char *token;         /* the same on all ranks, and new for each attempt */
} Placement;

/* Our own, less the launcher's and MPI's variables. */
Words *environment_base(void);

/*
 * The NCCL_, NVSHMEM_ and CUDA_ settings that this NCCL, which may be NULL, sees in an environment
 * and in its nccl.conf. `origins` gets the "file:line" of each that is in one of those.
 */
Words *environment_seen(const Version *nccl, Words *environment, Words *origins);

/* Refuses a setting of the case that could not take effect. */
bool environment_check(const Case *item, const Layout *layout, GError **error);

/* Also sets `*inherited` to the CSV's column of that name. */
Words *environment_for_case(const Case *item, const Placement *placement, char **inherited);

/* In the form that posix_spawn() takes. */
GStrv environment_to_strv(Words *environment);
