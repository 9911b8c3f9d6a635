#include "driver.h"

#include "journal.h"
#include "sensors/symbols.h"

#include <stdatomic.h>

static void load_driver(Driver *own)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library)
        return;
    symbol_bind(library, "cuCtxGetDevice", &own->CtxGetDevice);
    symbol_bind(library, "cuCtxGetCurrent", &own->CtxGetCurrent);
    symbol_bind(library, "cuCtxGetLimit", &own->CtxGetLimit);
    symbol_bind(library, "cuDeviceGetName", &own->DeviceGetName);
    symbol_bind(library, "cuCtxPushCurrent_v2", &own->CtxPushCurrent);
    symbol_bind(library, "cuCtxPopCurrent_v2", &own->CtxPopCurrent);
    symbol_bind(library, "cuDeviceGetUuid_v2", &own->DeviceGetUuid);
    symbol_bind(library, "cuDeviceGetMemPool", &own->DeviceGetMemPool);
    symbol_bind(library, "cuMemAlloc_v2", &own->MemAlloc);
    symbol_bind(library, "cuMemFree_v2", &own->MemFree);
    symbol_bind(library, "cuMemPoolGetAttribute", &own->MemPoolGetAttribute);
    symbol_bind(library, "cuStreamIsCapturing", &own->StreamIsCapturing);
    if (!symbol_bind(library, "cuThreadExchangeStreamCaptureMode",
                     &own->ThreadExchangeStreamCaptureMode) ||
        !own->DeviceGetUuid)
        journal_give_up("the driver is older than CUDA 11.4");
    nvml_load(&own->nvml);
}

/* No thread waits while another loads, as it may be in a constructor, with the loader's lock. */
const Driver *driver(void)
{
    static Lock publishing = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    static atomic_bool is_loaded;
    static Driver loaded;
    if (is_loaded)
        return &loaded;
    Driver own = {.nvml.pid = UNKNOWN};
    load_driver(&own);
    lock_take(&publishing);
    if (!is_loaded) {
        loaded = own;
        is_loaded = true;
    }
    lock_release(&publishing);
    return &loaded;
}

int driver_set_capture_mode(int mode)
{
    const Driver *functions = driver();
    if (functions->ThreadExchangeStreamCaptureMode)
        functions->ThreadExchangeStreamCaptureMode(&mode);
    return mode;
}
