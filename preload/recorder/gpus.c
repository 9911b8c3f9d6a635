/*
 * The context, kernel code, stack and graphs have no allocation call. They are what NVML's figure
 * for the process gains beyond the allocations, during a call that can make them.
 */
#include "recorder.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* The job's threads wait for NVML this long in all, and for this share of their time besides. */
#define ALLOWANCE_US 2000000
#define ALLOWANCE_SHARE 500

#define PROBE_LANES 8
#define MOST_FAILURES_IN_FULL 100
#define FAILURE_WAIT_US 100000

typedef struct {
    atomic_bool is_open;
    bool has_earlier; /* NVML was asked who was there before our context */
    Nvml nvml;
    /* Under recorder_lock(). The suspect stays until a reading has been taken after its call. */
    Owner suspect;
    int measured_calls;
} Device;

static struct {
    pthread_mutex_t lock; /* one reading at a time. It is taken before recorder_lock(). */
    atomic_int opened, changing;
    atomic_uint changes;
    atomic_int_least64_t waited_us;
    Device devices[MAX_VISIBLE_GPUS];
} gpus = {.lock = PTHREAD_MUTEX_INITIALIZER};

void gpus_hold_readings(void)
{
    lock_take(&gpus.lock);
}

void gpus_allow_readings(void)
{
    lock_release(&gpus.lock);
}

void gpus_begin_change(void)
{
    gpus.changing++;
}

void gpus_end_change(void)
{
    gpus.changes++;
    gpus.changing--;
}

/* Readings must be held. One that an allocation overlaps is thrown away. */
static void settle(int gpu)
{
    Device *device = &gpus.devices[gpu];
    unsigned changes = gpus.changes;
    if (!recorder_is_on() || gpus.changing)
        return;
    pools_read(gpu);
    int64_t bytes = nvml_process_bytes(&device->nvml);
    recorder_lock();
    if (bytes != UNKNOWN && !gpus.changing && changes == gpus.changes) {
        if (bytes != accounts_total(gpu))
            account_charge(account_find(gpu, device->suspect, NO_COMM, ""),
                           bytes - accounts_total(gpu));
        device->suspect = device->measured_calls ? device->suspect : OWNER_UNATTRIBUTED;
    }
    recorder_unlock();
}

static void settle_within_allowance(int gpu)
{
    int64_t start_us = recorder_time_us();
    if (gpus.waited_us >= ALLOWANCE_US + start_us / ALLOWANCE_SHARE)
        return;
    gpus_hold_readings();
    settle(gpu);
    gpus_allow_readings();
    gpus.waited_us += recorder_time_us() - start_us;
}

static NvmlMemory read_memory(int gpu)
{
    const Nvml *nvml = &gpus.devices[gpu].nvml;
    NvmlMemory memory = {0};
    if (!recorder_is_on() || !nvml->device || !nvml->MemoryInfo ||
        nvml->MemoryInfo(nvml->device, &memory) != ABI_NVML_SUCCESS)
        return (NvmlMemory){0};
    recorder_lock();
    accounts_set_free(gpu, (int64_t)memory.free_bytes);
    recorder_unlock();
    return memory;
}

void gpus_read(void)
{
    gpus_hold_readings();
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        if (gpus.devices[gpu].is_open) {
            settle(gpu);
            read_memory(gpu);
        }
    }
    gpus_allow_readings();
}

static Gpu identify(int gpu)
{
    unsigned char uuid[16] = {0};
    Gpu identity = {0};
    driver()->DeviceGetUuid(uuid, gpu);
    for (int i = 0, at = 0; i < (int)sizeof uuid; i++)
        at += snprintf(identity.uuid + at, sizeof identity.uuid - at, "%s%02x",
                       i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
    return identity;
}

static void *allocate_probe(size_t bytes)
{
    void *memory = NULL;
    return driver()->MemAlloc(&memory, bytes) == ABI_CU_SUCCESS ? memory : NULL;
}

static bool release_probe(void *memory)
{
    return driver()->MemFree(memory) == ABI_CU_SUCCESS;
}

static void list_earlier(int gpu)
{
    Gpu identity = identify(gpu);
    gpus.devices[gpu].nvml = *driver_nvml();
    nvml_open_gpu(&gpus.devices[gpu].nvml, &identity);
}

/* Its context is current. All that the process holds there so far is the context's. */
static void open_gpu(int gpu)
{
    Device *device = &gpus.devices[gpu];
    gpus_hold_readings();
    if (!device->is_open) {
        if (!device->has_earlier) {
            list_earlier(gpu);
            device->nvml.earlier.count = 0;
        }
        /* The probe must not end a capture that the job has open on another GPU. */
        int mode = ABI_CU_CAPTURE_RELAXED;
        driver()->ThreadExchangeStreamCaptureMode(&mode);
        nvml_find_self(&device->nvml, (DeviceAllocator){allocate_probe, release_probe},
                       getpid() % PROBE_LANES);
        driver()->ThreadExchangeStreamCaptureMode(&mode);
        NvmlMemory memory = read_memory(gpu);
        Gpu identity = identify(gpu);
        recorder_lock();
        journal_add("gpu %d %s %llu %d", gpu, identity.uuid, memory.total_bytes,
                    device->nvml.pid != UNKNOWN);
        journal_end();
        device->suspect = OWNER_CONTEXT;
        recorder_unlock();
        settle(gpu);
        read_memory(gpu);
        gpus.opened++;
        device->is_open = true;
    }
    gpus_allow_readings();
}

static bool is_gpu(int gpu)
{
    return gpu >= 0 && gpu < MAX_VISIBLE_GPUS && driver()->CtxGetDevice && recorder_is_on();
}

int gpu_current(void)
{
    int gpu = 0;
    if (!is_gpu(gpu) || driver()->CtxGetDevice(&gpu) != ABI_CU_SUCCESS || !is_gpu(gpu))
        return NO_GPU;
    if (!gpus.devices[gpu].is_open)
        open_gpu(gpu);
    return gpu;
}

int gpu_current_of_several(void)
{
    return gpus.opened > 1 ? gpu_current() : 0;
}

void gpu_check_result(Word result, int gpu, int account, int64_t bytes)
{
    static int failures;
    static int64_t written_us;
    if (result.integer != ABI_CU_ERROR_OUT_OF_MEMORY || account == NO_ACCOUNT)
        return;
    gpus_hold_readings();
    /* An allocator may fail and make room as a matter of course. */
    if (++failures <= MOST_FAILURES_IN_FULL || recorder_time_us() - written_us > FAILURE_WAIT_US) {
        settle(gpu);
        read_memory(gpu);
        written_us = recorder_time_us();
        recorder_lock();
        accounts_write_gpu(gpu);
        journal_add("oom %d %lld %d", account, (long long)bytes, failures);
        journal_end();
        recorder_unlock();
    }
    gpus_allow_readings();
}

Word gpu_measure(const Call *call, Owner owner)
{
    static _Thread_local Owner measuring = OWNER_UNATTRIBUTED;
    int gpu = measuring == owner ? NO_GPU : gpu_current();
    if (gpu == NO_GPU)
        return call_real(call);
    Device *device = &gpus.devices[gpu];
    Owner outer = measuring;
    settle_within_allowance(gpu);
    recorder_lock();
    Owner interrupted = device->suspect;
    device->suspect = measuring = owner;
    device->measured_calls++;
    recorder_unlock();

    Word result = call_real(call);

    recorder_lock();
    device->measured_calls--;
    bool has_failed = !call->name && result.integer == ABI_CU_ERROR_OUT_OF_MEMORY;
    int account = has_failed ? account_find(gpu, owner, NO_COMM, "") : NO_ACCOUNT;
    recorder_unlock();
    settle_within_allowance(gpu);
    recorder_lock();
    if (device->measured_calls && interrupted != OWNER_UNATTRIBUTED)
        device->suspect = interrupted;
    recorder_unlock();
    measuring = outer;
    gpu_check_result(result, gpu, account, 0);
    return result;
}

/* (&context, device) */
static Word retain_context(const Call *call)
{
    int gpu = call->args[1].integer;
    if (!is_gpu(gpu) || gpus.devices[gpu].is_open)
        return call_real(call);
    gpus_hold_readings();
    if (!gpus.devices[gpu].is_open && !gpus.devices[gpu].has_earlier)
        list_earlier(gpu);
    gpus.devices[gpu].has_earlier = true;
    gpus_allow_readings();
    Word result = call_real(call);
    if (result.integer == ABI_CU_SUCCESS &&
        driver()->CtxPushCurrent(*(void **)call->args[0].pointer) == ABI_CU_SUCCESS) {
        gpu_current();
        driver()->CtxPopCurrent(&(void *){NULL});
    }
    return result;
}

static Word grow_context(const Call *call)
{
    Word result = gpu_measure(call, OWNER_CONTEXT);
    gpu_current();
    return result;
}

void gpu_close(int gpu)
{
    gpus_hold_readings();
    if (gpu >= 0 && gpu < MAX_VISIBLE_GPUS && atomic_exchange(&gpus.devices[gpu].is_open, false)) {
        gpus.opened--;
        recorder_lock();
        accounts_empty_measured(gpu);
        recorder_unlock();
    }
    gpus_allow_readings();
}

const Hook context_hooks[] = {
    HOOK("cuDevicePrimaryCtxRetain", retain_context),
    HOOK("cuCtxCreate", grow_context),
    HOOK("cuCtxEnablePeerAccess", grow_context),
    HOOK("cuStreamCreate*", grow_context),
    {0},
};
