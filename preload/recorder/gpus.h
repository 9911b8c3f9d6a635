/* The GPUs on which the process has a context, and what NVML says of them. */
#pragma once

#include "accounts.h"

/* The device of this thread's context, or NO_GPU. */
int gpu_current(void);

/* The same where the process has several, and else 0 at no cost. It takes no lock. */
int gpu_current_of_several(void);

/* Whether it is a GPU that has no context yet. If so, notes who else is on it. */
bool gpu_prepare(int gpu);

/* After the last one there, the next is measured as the first was. */
void gpu_end_context(int gpu, bool may_have_others);

/* These go round an allocation or a free and its bookkeeping, so that no reading falls between. */
void gpus_begin_change(void);
void gpus_end_change(void);

/* A reading. A worker waits for one that no allocation overlaps. */
void gpu_read(int gpu);

/* By all processes, or 0 if that is not known. */
int64_t gpu_used_bytes(int gpu);

/* A reading of each GPU. */
void gpus_read(void);

/*
 * How many communicators are ending. What their peers free then moves to this process's figure
 * until it has unmapped that too, so gpus_read() takes no reading.
 */
extern atomic_int gpus_teardowns;

/* How many captures of graphs are open, on any of them. */
extern atomic_int gpus_captures;

void gpus_hold_readings(void);
void gpus_allow_readings(void);

/* For a process that knows its PID in NVML's list, as a worker does. */
void gpu_set_nvml_pid(int gpu, int64_t pid);

/* If the result says that memory ran out, notes who asked for how much. */
void gpu_check_result(Word result, int gpu, const Account *account, int64_t bytes);

/* measuring.c. Makes the call between two readings, and charges `owner` with what it moved. */
Word measure_call(const Call *call, Owner owner);
