/* The worker's own kernels. The driver compiles them from text, so the build needs no nvcc. */
#pragma once

#include "measure/worker/worker.h"

/* Loads the tiny kernel of `compute`, and launches it once, which is when the driver loads it. */
bool kernel_warm(Worker *worker);

/* It adds 1 to a 32-bit counter on the device. */
bool kernel_launch(Worker *worker, void *counter);

/*
 * The driver takes tens of MiB, once per context, when the first module that calls printf or assert
 * on the device is loaded. That happens inside the call that loads the library's kernels, so the
 * recorder cannot tell the two apart. Loading such a module of our own can: it is free where that
 * is paid. This returns what the context has paid, or 0, and leaves the worker fit for nothing
 * more.
 */
int64_t kernel_weigh_printf(Worker *worker);
