/* The driver's functions and NVML's, for the recorder's own questions. Those are not followed. */
#pragma once

#include "abi.h"
#include "sensors/nvml.h"

/* Any of them can be NULL. */
typedef struct {
    int (*CtxGetDevice)(int *device);
    int (*CtxGetLimit)(size_t *value, int limit);
    int (*CtxPushCurrent)(void *context);
    int (*CtxPopCurrent)(void **context);
    int (*DeviceGetName)(char *name, int size, int device);
    int (*DeviceGetUuid)(unsigned char *uuid, int device);
    int (*DeviceGetMemPool)(void **pool, int device);
    int (*MemAlloc)(void **address, size_t bytes);
    int (*MemFree)(void *address);
    int (*MemPoolGetAttribute)(void *pool, int attribute, uint64_t *value);
    int (*StreamIsCapturing)(void *stream, int *status);
    int (*ThreadExchangeStreamCaptureMode)(int *mode);
    Nvml nvml;
} Driver;

const Driver *driver(void);

/* These go round a call of ours, so that it cannot end a capture of the job's. */
int driver_relax_capture(void);
void driver_restore_capture(int mode);
