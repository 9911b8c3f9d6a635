#include "measuring.h"

#include "driver.h"
#include "environment.h"
#include "gpus.h"
#include "locks.h"
#include "suspects.h"
#include "threads.h"

#include <stdlib.h>

/* The owner of the innermost measured call that this thread is in. */
static _Thread_local Owner measured_owner = OWNER_UNATTRIBUTED;

static bool is_worth_readings(Owner owner)
{
    /* As a communicator ends, what its peers free moves to this process's figure for a moment. */
    if (nccl_task.ends_comm)
        return false;
    /* An init makes hundreds of calls that can load code. For a job, the init stands for them all.
     */
    return owner != measured_owner || environment()->has_steps;
}

/* CUDA's limit per GPU thread, or 0. */
static int64_t read_stack_limit(void)
{
    size_t bytes = 0;
    int mode = driver_relax_capture();
    driver()->CtxGetLimit(&bytes, ABI_CU_LIMIT_STACK);
    driver_restore_capture(mode);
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

    Word result = call_real(call);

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
    gpu_read(gpu, false);
    Word result = call_as_suspect(call, gpu, suspect);
    gpu_read(gpu, suspect->site.stack_bytes != 0);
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
