#include "gpus.h"

#include "driver.h"
#include "environment.h"
#include "journal.h"
#include "model/gpu.h"
#include "pools.h"
#include "stacks.h"
#include "suspects.h"
#include "tensors.h"

#include <unistd.h>

/* A worker waits up to a second for a reading that no allocation overlaps. */
#define MOST_TRIES 1000
#define RETRY_US 1000

#define PROBE_LANES 8
#define MOST_FAILURES_IN_FULL 100
#define FAILURE_WAIT_US 100000

typedef struct {
    atomic_bool is_open;
    bool has_earlier; /* NVML was asked who was there before our context */
    Nvml nvml;
} Device;

static struct {
    Lock lock; /* one reading at a time. It is taken before recorder_lock(). */
    atomic_int opened, changing;
    atomic_uint changes;
    Device devices[MAX_VISIBLE_GPUS];
} gpus = {.lock.mutex = PTHREAD_MUTEX_INITIALIZER};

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

atomic_int gpus_teardowns, gpus_captures;

/* Readings must be held. One that an allocation overlaps is thrown away, and gives false. */
static bool settle(int gpu)
{
    unsigned changes = gpus.changes;
    if (!journal_is_open() || gpus.changing)
        return !journal_is_open();
    pools_read(gpu);
    int64_t bytes = nvml_process_bytes(&gpus.devices[gpu].nvml);
    recorder_lock();
    bool is_quiet = !gpus.changing && changes == gpus.changes;
    if (is_quiet && bytes != UNKNOWN)
        suspects_charge(gpu, bytes - accounts_total(gpu));
    recorder_unlock();
    return is_quiet;
}

void gpu_read(int gpu)
{
    for (int tries = 1;; tries++) {
        gpus_hold_readings();
        bool is_settled = settle(gpu);
        gpus_allow_readings();
        if (is_settled || !environment()->has_steps || tries == MOST_TRIES)
            return;
        usleep(RETRY_US);
    }
}

static NvmlMemory read_memory(int gpu)
{
    const Nvml *nvml = &gpus.devices[gpu].nvml;
    NvmlMemory memory = {0};
    if (!journal_is_open() || !nvml->device || !nvml->MemoryInfo ||
        nvml->MemoryInfo(nvml->device, &memory) != ABI_NVML_SUCCESS)
        return (NvmlMemory){0};
    recorder_lock();
    accounts_set_free(gpu, (int64_t)memory.free_bytes);
    recorder_unlock();
    return memory;
}

int64_t gpu_used_bytes(int gpu)
{
    return (int64_t)read_memory(gpu).used_bytes;
}

void gpus_read(void)
{
    gpus_hold_readings();
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        if (!gpus.devices[gpu].is_open)
            continue;
        /* What a call to the driver was for is known only once it has returned. */
        recorder_lock();
        bool is_in_driver = suspects_are_in_driver(gpu);
        recorder_unlock();
        if (!is_in_driver && !gpus_teardowns)
            settle(gpu);
        read_memory(gpu);
    }
    gpus_allow_readings();
}

static Gpu identify(int gpu)
{
    unsigned char uuid[16] = {0};
    Gpu identity = {0};
    driver()->DeviceGetUuid(uuid, gpu);
    driver()->DeviceGetName(identity.name, sizeof identity.name, gpu);
    gpu_set_uuid(&identity, uuid);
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
    gpus.devices[gpu].nvml = driver()->nvml;
    nvml_open_gpu(&gpus.devices[gpu].nvml, &identity);
}

static void find_self(Device *device)
{
    /* The job may have a capture open on another GPU. */
    int mode = driver_set_capture_mode(ABI_CU_CAPTURE_RELAXED);
    nvml_find_self(&device->nvml, (DeviceAllocator){allocate_probe, release_probe},
                   getpid() % PROBE_LANES);
    driver_set_capture_mode(mode);
}

static void write_gpu(int gpu)
{
    const Nvml *nvml = &gpus.devices[gpu].nvml;
    NvmlMemory memory = read_memory(gpu);
    Gpu identity = identify(gpu);
    char version[80] = "";
    nvml_driver_version(nvml, version, sizeof version);
    recorder_lock();
    journal_add("gpu %d %s %llu %d", gpu, identity.uuid, memory.total_bytes, nvml->pid != UNKNOWN);
    journal_add_text(identity.name);
    journal_add_text(version);
    journal_end();
    recorder_unlock();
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
        /* Workers take turns to find themselves, which is surer. */
        if (!environment()->has_steps)
            find_self(device);
        write_gpu(gpu);
        recorder_lock();
        suspect_end(gpu, &(Suspect){.owner = OWNER_CONTEXT, .site.call = "context"});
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
    return gpu >= 0 && gpu < MAX_VISIBLE_GPUS && driver()->CtxGetDevice && journal_is_open();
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
    int gpu = 0;
    if (gpus.opened > 1)
        driver()->CtxGetDevice(&gpu);
    return gpu;
}

void gpu_check_result(Word result, int gpu, const Account *account, int64_t bytes)
{
    static int failures;
    static int64_t written_us;
    if (result.integer != ABI_CU_ERROR_OUT_OF_MEMORY || !account)
        return;
    gpus_hold_readings();
    /* An allocator may fail and make room as a matter of course. */
    if (++failures <= MOST_FAILURES_IN_FULL || journal_time_us() - written_us > FAILURE_WAIT_US) {
        settle(gpu);
        read_memory(gpu);
        written_us = journal_time_us();
        int stack = stack_current();
        tensors_write(true);
        recorder_lock();
        accounts_write_gpu(gpu);
        journal_line("oom %d %lld %d %d", account_number(account), (long long)bytes, failures,
                     stack);
        recorder_unlock();
    }
    gpus_allow_readings();
}

bool gpu_prepare(int gpu)
{
    if (!is_gpu(gpu) || gpus.devices[gpu].is_open)
        return false;
    gpus_hold_readings();
    if (!gpus.devices[gpu].is_open && !gpus.devices[gpu].has_earlier)
        list_earlier(gpu);
    gpus.devices[gpu].has_earlier = true;
    gpus_allow_readings();
    return true;
}

void gpu_set_nvml_pid(int gpu, int64_t pid)
{
    gpus_hold_readings();
    gpus.devices[gpu].nvml.pid = pid;
    gpus_allow_readings();
}

void gpu_end_context(int gpu, bool may_have_others)
{
    if (gpu < 0 || gpu >= MAX_VISIBLE_GPUS || !gpus.devices[gpu].is_open)
        return;
    gpus_hold_readings();
    bool has_others = may_have_others && nvml_process_bytes(&gpus.devices[gpu].nvml) > 0;
    gpus.opened -= !has_others && atomic_exchange(&gpus.devices[gpu].is_open, false);
    recorder_lock();
    if (has_others)
        suspect_end(gpu, &(Suspect){.owner = OWNER_CONTEXT, .site.call = "context"});
    else
        accounts_empty_measured(gpu);
    recorder_unlock();
    gpus_allow_readings();
}
