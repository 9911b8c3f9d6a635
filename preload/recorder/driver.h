/* The driver's functions and NVML's, for the recorder's own questions. Those are not followed. */
#pragma once

#include "abi.h"
#include "sensors/nvml.h"

/* Any of them can be NULL. */
typedef struct {
    int (*CtxGetDevice)(int *device);
    int (*CtxGetCurrent)(void **context);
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

/* Returns this thread's mode before. Our own calls are relaxed, so that they end no capture. */
int driver_set_capture_mode(int mode);
