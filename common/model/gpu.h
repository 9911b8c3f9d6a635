/* A GPU as a worker reports it. Shared with the worker, so free of GLib. */
#pragma once

#include <stdint.h>

#define MAX_VISIBLE_GPUS 32
#define BUS_ID_SIZE 16

typedef struct {
    char uuid[40];
    char bus_id[BUS_ID_SIZE]; /* "0000:1b:00.0" */
    char name[80];
    int64_t total_bytes;
    int sm;      /* its compute capability: 90 */
    int threads; /* that it runs at once, each with a stack */
} Gpu;

typedef struct {
    char driver[32];
    int count;
    Gpu gpus[MAX_VISIBLE_GPUS];
} GpuList;
