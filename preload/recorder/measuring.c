/*
 * The context, kernel code, stack and graphs have no allocation call. They are what NVML's figure
 * for the process gains beyond the allocations, during a call that can make them.
 */
#include "gpus.h"

#include "driver.h"
#include "environment.h"
#include "journal.h"
#include "suspects.h"
#include "threads.h"

#include <stdlib.h>

/* A job waits this long for the readings of each owner, and this share of its time besides. */
#define ALLOWANCE_US 2000000
#define ALLOWANCE_SHARE 500

/* The owner of the innermost measured call that this thread is in. */
static _Thread_local Owner measured_owner = OWNER_UNATTRIBUTED;

static bool is_worth_readings(Owner owner)
{
    /* As a communicator ends, what its peers free moves to this process's figure for a moment. */
    if (nccl_task.ends_comm)
        return false;
    /* An init makes hundreds of calls that can load code. For a job, it stands for them all. */
    return owner != measured_owner || environment()->has_steps;
}

/* NCCL's kernels are few and large, so they do not share the allowance of the job's many. */
static void read_within_allowance(int gpu, Owner owner)
{
    static atomic_int_least64_t waited_us[OWNERS];
    Owner payer = owner == OWNER_CODE && nccl_task.is_running ? OWNER_NCCL : owner;
    int64_t start_us = journal_time_us();
    if (!environment()->has_steps && waited_us[payer] >= ALLOWANCE_US + start_us / ALLOWANCE_SHARE)
        return;
    gpu_read(gpu);
    waited_us[payer] += journal_time_us() - start_us;
}

/* CUDA's limit per GPU thread, or 0. */
static int64_t read_stack_limit(void)
{
    size_t bytes = 0;
    int mode = driver_set_capture_mode(ABI_CU_CAPTURE_RELAXED);
    driver()->CtxGetLimit(&bytes, ABI_CU_LIMIT_STACK);
    driver_set_capture_mode(mode);
    return (int64_t)bytes;
}

static Word call_as_suspect(const Call *call, int gpu, Suspect *suspect)
{
    bool may_move_stack = suspect->owner == OWNER_CODE && !call->is_of_nccl;
    int64_t stack_before = may_move_stack ? read_stack_limit() : 0;
    Owner outer_owner = measured_owner;
    measured_owner = suspect->owner;
    recorder_lock();
    suspect_begin(gpu, suspect);
    recorder_unlock();

    /* Few streams take anything, and this figure is much quicker to read than the process's. */
    int64_t used_bytes = suspect->owner == OWNER_CONTEXT ? gpu_used_bytes(gpu) : 0;
    Word result = call_real(call);
    suspect->is_cleared = used_bytes && used_bytes == gpu_used_bytes(gpu);

    int64_t stack_after = may_move_stack ? read_stack_limit() : 0;
    recorder_lock();
    suspect->site.stack_bytes = stack_after == stack_before ? 0 : stack_after;
    suspect_end(gpu, suspect);
    recorder_unlock();
    measured_owner = outer_owner;
    return result;
}

Word measure_call(const Call *call, Owner owner)
{
    int gpu = is_worth_readings(owner) ? gpu_current() : NO_GPU;
    /* Other threads see it, and this one may be cancelled in the call. So it is on the heap. */
    Suspect *suspect = gpu == NO_GPU ? NULL : malloc(sizeof *suspect);
    if (!suspect)
        return call_real(call);
    *suspect = (Suspect){.owner = owner, .site = site_of(call), .is_of_nccl = call->is_of_nccl};
    /* NCCL can make a stream for each captured call, and nothing unseen moves between those. */
    if (owner != OWNER_CONTEXT || !gpus_captures)
        read_within_allowance(gpu, owner);
    Word result = call_as_suspect(call, gpu, suspect);
    if (!suspect->is_cleared)
        read_within_allowance(gpu, owner);
    if (!call->is_of_nccl && result.integer == ABI_CU_ERROR_OUT_OF_MEMORY) {
        recorder_lock();
        const Account *account =
            account_find((AccountKey){gpu, NO_COMM, owner, "", &suspect->site});
        recorder_unlock();
        gpu_check_result(result, gpu, account, 0);
    }
    free(suspect);
    return result;
}
