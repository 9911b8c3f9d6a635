/* A GPU as a worker reports it. Shared with the worker, so free of GLib. */
#pragma once

#include <stdint.h>
#include <stdio.h>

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

/* From its 16 bytes. */
static inline void gpu_set_uuid(Gpu *gpu, const void *bytes)
{
    for (int i = 0, at = 0; i < 16; i++)
        at += snprintf(gpu->uuid + at, sizeof gpu->uuid - at, "%s%02x",
                       i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", ((const uint8_t *)bytes)[i]);
}
