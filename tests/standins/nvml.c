/* The stand-in NVML. STANDIN_NVML says how much of the truth it tells. */
#include "standin.h"

#include "sensors/nvml.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, NOT_LOADED = 9 };

int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *version, unsigned size);
int nvmlDeviceGetHandleByUUID(const char *text, void **device);
int nvmlDeviceGetComputeRunningProcesses_v2(void *device, unsigned *count, NvmlProcess *processes);
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, NvmlProcess *processes);

int nvmlDeviceGetMemoryInfo(void *device, NvmlMemory *memory);

static bool is(const char *mode)
{
    return strcmp(standin_text("STANDIN_NVML", ""), mode) == 0;
}

int nvmlInit_v2(void)
{
    return is("absent") ? NOT_LOADED : SUCCESS;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "%s", standin_text("STANDIN_DRIVER_NAME", "1.2.3"));
    return SUCCESS;
}

int nvmlDeviceGetHandleByUUID(const char *text, void **device)
{
    static char uuid[16];
    if (strncmp(text, "GPU-", 4) != 0 || strlen(text) != 40)
        return NOT_FOUND;
    text += 4;
    for (size_t i = 0; i < sizeof uuid; i++, text += 2) {
        text += *text == '-';
        uuid[i] = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
    }
    *device = uuid;
    return SUCCESS;
}

/* In a container PIDs are the host's, and here the neighbour's happens to be our own. */
static unsigned shown_pid(pid_t pid)
{
    if (is("container"))
        return pid == NEIGHBOUR_PID ? getpid() : pid + 5000000;
    return is("zero-pids") ? 0 : pid;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void *device, unsigned *count, NvmlProcess *processes)
{
    if (is("signals") && syscall(SYS_gettid) == getpid())
        raise(SIGUSR1);
    if (is("slow"))
        usleep(100000);
    Account accounts[MAX_ACCOUNTS + 1];
    int live = books_list(device, accounts);
    *count = 0;
    /* An MPS server is listed even before its first client, and a late one only with it. */
    if (is("mps") || (is("late-mps") && live)) {
        processes[(*count)++] = (NvmlProcess){.pid = 77, .used_bytes = books_used(device)};
        return SUCCESS;
    }
    for (int i = 0; i < live; i++) {
        if (!is("hides-neighbour") || accounts[i].pid != NEIGHBOUR_PID)
            processes[(*count)++] = (NvmlProcess){
                .pid = shown_pid(accounts[i].pid),
                .used_bytes = is("no-figures") ? ULLONG_MAX : (size_t)accounts[i].bytes};
    }
    return SUCCESS;
}

/* Its entries are 8 bytes longer, as in some drivers of the 535 branch. */
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, NvmlProcess *processes)
{
    int result = nvmlDeviceGetComputeRunningProcesses_v2(device, count, processes);
    for (size_t i = *count; i-- > 0;)
        memmove((char *)processes + i * (sizeof *processes + 8), &processes[i], sizeof *processes);
    return result;
}

int nvmlDeviceGetMemoryInfo(void *device, NvmlMemory *memory)
{
    if (is("no-totals"))
        return NOT_SUPPORTED;
    *memory = (NvmlMemory){.used_bytes = books_used(device), .total_bytes = books_total()};
    memory->free_bytes = memory->total_bytes - memory->used_bytes;
    return SUCCESS;
}
