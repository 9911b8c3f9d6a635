/* The doctor's checks. They start whatever needs MPI or CUDA, and wait for it only so long. */
#pragma once

#include "doctor/diagnosis.h"
#include "launch/launch.h"

#define PROBE_PROGRAM "ncclmem-probe"
#define TRIAL_PROGRAM "bench_comm_sweep"

typedef struct {
    LaunchFlags flags;
    const char *nccl; /* an item of --nccl, or NULL for whichever loads */
    int timeout_s;    /* for each program that a check starts */
    GPtrArray *diagnoses;
    GString *fabrics; /* the names of those on which a case ran, with commas between */
} Doctor;

/* In the order in which to call them. Each adds diagnoses. */
void check_host(Doctor *doctor);

/* The launcher, and then each of its nodes; or, when it does not work, this machine. */
void check_launcher(Doctor *doctor);

/* Measures a small case on each fabric, unless something has failed already. */
void check_fabrics(Doctor *doctor);

/* The --timeout for a program that a check starts: it must have time left to say what hung. */
char *doctor_inner_timeout(const Doctor *doctor);
