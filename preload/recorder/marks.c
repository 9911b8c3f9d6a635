/* The end of a worker's step: see RECORDER_STEPS. */
#include "gpus.h"
#include "journal.h"
#include "process.h"
#include "sensors/host.h"

#include <sys/param.h>

EXPORT RecorderMark gpumem_recorder_mark;

void gpumem_recorder_mark(int64_t nvml_pid)
{
    thread_is_in_recorder = true;
    int gpu = recorder_start() ? gpu_current() : NO_GPU;
    if (gpu != NO_GPU) {
        int64_t shm_bytes = MAX(host_mappings().shm_bytes, 0);
        gpu_set_nvml_pid(gpu, nvml_pid);
        gpu_read(gpu);
        recorder_lock();
        accounts_write_gpu(gpu);
        journal_line("mark %d %lld", gpu, (long long)shm_bytes);
        recorder_unlock();
    }
    thread_is_in_recorder = false;
}
