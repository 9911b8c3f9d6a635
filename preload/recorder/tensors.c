#include "tensors.h"

#include "accounts.h"
#include "hooks.h"
#include "journal.h"
#include "map.h"
#include "model/gpu.h"
#include "python.h"
#include "stacks.h"

#include <sched.h>
#include <sys/param.h>

/* A view is due once the job's work, its time or its peak has risen by this share. */
#define SHARE 64

/* Taken one by one, each event would find the maps gone from the processor's caches. */
#define MOST_WAITING 1024

typedef struct {
    int64_t bytes;
    int count;
} Level;

typedef enum { VIEW_NOW, VIEW_LEAST, VIEW_PEAK, VIEWS } View;

/* The tensors of one stack on one GPU. */
typedef struct {
    uint64_t key; /* the stack, times MAX_VISIBLE_GPUS, plus the GPU */
    Level levels[VIEWS], written;
    int64_t peak_bytes; /* the GPU's peak that its VIEW_PEAK is of */
} Maker;

/* A million of these must fit in little. */
typedef struct {
    uint64_t address;
    uint64_t bytes : 40, maker : 24;
} Tensor;

_Static_assert((RECORDING_MAX_PYTHON_FRAMES + 1L) * MAX_VISIBLE_GPUS <= 1L << 24, "see Tensor");

typedef struct {
    int64_t bytes[VIEWS]; /* for VIEW_LEAST, the most since that was written */
    int64_t written_peak_bytes;
} Totals;

static struct {
    atomic_bool is_locked, is_used, is_over;
    int waiting;
    int64_t due_work, due_us;
    Map all, makers;
    Totals gpus[MAX_VISIBLE_GPUS];
    Tensor events[MOST_WAITING]; /* one of 0 bytes is a free */
} tensors;

/* PyTorch's own lock keeps its threads apart, so this is mostly free. A mutex would cost calls. */
static void lock_tensors(void)
{
    while (atomic_exchange(&tensors.is_locked, true))
        sched_yield();
}

/* A new peak touches no maker: one that has not changed since is as it was at the peak. */
static void catch_up(Maker *maker)
{
    int64_t peak_bytes = tensors.gpus[maker->key % MAX_VISIBLE_GPUS].bytes[VIEW_PEAK];
    if (maker->peak_bytes != peak_bytes)
        maker->levels[VIEW_PEAK] = maker->levels[VIEW_NOW];
    maker->peak_bytes = peak_bytes;
}

static void change(uint64_t key, int64_t bytes, int count)
{
    Maker *maker = map_add(&tensors.makers, key, sizeof *maker);
    if (!maker)
        return;
    catch_up(maker);
    Level *now = &maker->levels[VIEW_NOW];
    Level *least = &maker->levels[VIEW_LEAST];
    *now = (Level){now->bytes + bytes, now->count + count};
    *least = (Level){MIN(least->bytes, now->bytes), MIN(least->count, now->count)};
    int64_t *totals = tensors.gpus[key % MAX_VISIBLE_GPUS].bytes;
    totals[VIEW_NOW] += bytes;
    totals[VIEW_LEAST] = MAX(totals[VIEW_LEAST], totals[VIEW_NOW]);
    totals[VIEW_PEAK] = MAX(totals[VIEW_PEAK], totals[VIEW_NOW]);
}

__attribute__((noinline, flatten)) static void apply_events(void)
{
    for (const Tensor *event = tensors.events; event < tensors.events + tensors.waiting; event++) {
        Tensor *tensor = map_add(&tensors.all, event->address, sizeof *tensor);
        /* A new one may find an old one there, as a reset of the context frees with no call. */
        if (tensor && tensor->bytes)
            change(tensor->maker, -(int64_t)tensor->bytes, -1);
        if (tensor && event->bytes) {
            *tensor = *event;
            change(event->maker, event->bytes, 1);
        } else {
            map_remove(&tensors.all, tensor);
        }
    }
    tensors.waiting = 0;
}

static void write_maker(Maker *maker, Level level)
{
    if (level.bytes == maker->written.bytes && level.count == maker->written.count)
        return;
    Site site = {.call = "tensor", .stack = (int)(maker->key / MAX_VISIBLE_GPUS)};
    AccountKey key = {(int)(maker->key % MAX_VISIBLE_GPUS), 0, OWNER_TENSORS, "", &site};
    account_add(account_find(key), level.bytes - maker->written.bytes,
                level.count - maker->written.count);
    maker->written = level;
}

/* Those that fall go first, so that a view of several lines shows no false peak. */
static void write_view(int gpu, View view)
{
    Account *rest = account_find((AccountKey){gpu, 0, OWNER_TENSORS, "", NULL});
    int64_t rest_bytes = tensors.gpus[gpu].bytes[view];
    int64_t rest_before = account_bytes(rest);
    account_add(rest, -rest_before, 0);
    for (int may_rise = 0; may_rise < 2; may_rise++) {
        for (Maker *maker = NULL; (maker = map_next(&tensors.makers, maker));) {
            if (maker->key % MAX_VISIBLE_GPUS != (uint64_t)gpu)
                continue;
            catch_up(maker);
            if (may_rise || maker->levels[view].bytes < maker->written.bytes)
                write_maker(maker, maker->levels[view]);
            rest_bytes -= may_rise ? maker->levels[view].bytes : 0;
        }
    }
    account_add(rest, rest_bytes, 0);
    accounts_write_gpu(gpu);
}

__attribute__((noinline)) static void write_views(bool is_exact)
{
    apply_events();
    recorder_lock();
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        Totals *totals = &tensors.gpus[gpu];
        if (totals->bytes[VIEW_PEAK] > totals->written_peak_bytes)
            write_view(gpu, VIEW_PEAK);
        if (totals->bytes[VIEW_PEAK])
            write_view(gpu, is_exact ? VIEW_NOW : VIEW_LEAST);
        totals->written_peak_bytes = totals->bytes[VIEW_PEAK];
        totals->bytes[VIEW_LEAST] = totals->bytes[VIEW_NOW];
    }
    recorder_unlock();
    for (Maker *maker = NULL; (maker = map_next(&tensors.makers, maker));)
        maker->levels[VIEW_LEAST] = maker->levels[VIEW_NOW];
    tensors.due_work = recorder_work + recorder_work / SHARE + 1;
    tensors.due_us = journal_time_us() + journal_time_us() / SHARE;
}

/* What the script leaves is the last state. The interpreter's clean-up would only hide it. */
static void add_event(Tensor event)
{
    if (tensors.is_over)
        return;
    lock_tensors();
    bool is_ending = !event.bytes && python_is_ending();
    if (!tensors.is_over && (is_ending || recorder_work >= tensors.due_work))
        write_views(is_ending);
    if (is_ending)
        tensors.is_over = true;
    tensors.events[tensors.waiting++] = event;
    if (tensors.waiting == MOST_WAITING)
        apply_events();
    atomic_store_explicit(&tensors.is_locked, false, memory_order_release);
}

void tensor_add(int gpu, uint64_t address, int64_t bytes)
{
    uint64_t maker = (uint64_t)stack_current() * MAX_VISIBLE_GPUS + gpu;
    if (!tensors.is_used)
        tensors.is_used = true;
    if (gpu >= 0 && gpu < MAX_VISIBLE_GPUS)
        add_event((Tensor){address, (uint64_t)bytes & 0xffffffffff, maker & 0xffffff});
}

void tensor_remove(uint64_t address)
{
    if (tensors.is_used)
        add_event((Tensor){.address = address});
}

void tensors_write(bool is_exact)
{
    if (!tensors.is_used)
        return;
    lock_tensors();
    apply_events();
    bool is_due = is_exact || journal_time_us() >= tensors.due_us;
    for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
        int64_t written_bytes = tensors.gpus[gpu].written_peak_bytes;
        is_due |= tensors.gpus[gpu].bytes[VIEW_PEAK] > written_bytes + written_bytes / SHARE;
    }
    if (is_due && !tensors.is_over)
        write_views(is_exact);
    atomic_store_explicit(&tensors.is_locked, false, memory_order_release);
}

typedef void Report(void *address, int64_t bytes, size_t live, size_t reserved, uint16_t device);
static Report *real_report;

/* A free has bytes below 0. This is called so often that it is one piece of code, with no Call. */
__attribute__((flatten)) static void report_usage(void *address, int64_t bytes, size_t live,
                                                  size_t reserved, uint16_t device)
{
    enum { OF_CUDA = 1 }; /* in a device's low byte. The other has its index */
    if ((uint8_t)device == OF_CUDA && journal_is_open() && !thread_is_in_recorder) {
        thread_is_in_recorder = true;
        if (bytes > 0)
            tensor_add(device >> 8, (uintptr_t)address, bytes);
        else if (bytes < 0)
            tensor_remove((uintptr_t)address);
        thread_is_in_recorder = false;
    }
    real_report(address, bytes, live, reserved, device);
}

const Hook torch_hooks[] = {
    {"_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE", (Function)report_usage, &real_report},
#ifdef __x86_64__ /* elsewhere, the place for its result is in a register that no Call has */
    HOOK("_ZN5torch8autograd6Engine7executeE*", stack_lend_to_backward),
#endif
    {0},
};
