/* The tiny kernel of `compute`. The driver compiles it from text, so the build needs no nvcc. */
#pragma once

#include "measure/worker/reply.h"
#include "sensors/constants.h"

#define DRIVER_LIBRARY "libcuda.so.1"

/* The driver's cuModuleLoadData and cuLaunchKernel. */
typedef int LoadModule(void **module, const void *text);
typedef int LaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                         unsigned threads_x, unsigned threads_y, unsigned threads_z,
                         unsigned shared_bytes, cudaStream_t stream, void **arguments,
                         void **extra);

typedef struct {
    LaunchKernel *launch;
    void *function;
} Kernel;

/* Loads PTX text into the current context, and finds its one kernel, which is named `run`. */
bool kernel_load(Kernel *kernel, const char *text, Reply *reply);

/* The text of a kernel that adds 1 to the 32-bit counter that it is given. */
extern const char counting_kernel[];

bool kernel_launch(const Kernel *kernel, void *counter, cudaStream_t stream, Reply *reply);
