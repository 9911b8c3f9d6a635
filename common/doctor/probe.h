/* The doctor's eyes on one node. Like a supervisor, it leaves CUDA and the libraries to workers. */
#pragma once

#include "doctor/diagnosis.h"
#include "measure/supervisor/child.h"
#include "model/release.h"

typedef struct {
    const char *nccl; /* an item of --nccl, or NULL for the system's and the cache's */
    int timeout_s;    /* for each worker */
    GPtrArray *diagnoses;
    int newest_cuda; /* the major version that the driver runs, or ANY */
    Version version; /* of the first NCCL that loads */
} Probe;

/* In the order in which to call them. Each adds diagnoses. */
void probe_gpus(Probe *probe);
void probe_libraries(Probe *probe);
void probe_hcas(Probe *probe);
void probe_settings(Probe *probe);
