/*
 * The driver takes tens of MiB, once per context, when the first module that calls printf or assert
 * on the device is loaded. That happens inside the call that loads the library's kernels, so the
 * recorder cannot tell the two apart. Loading such a module of our own can: it is free where that
 * is paid.
 */
#pragma once

#include "sensors/nvml.h"

/* What this context has paid, or 0. It leaves the context fit for no further reading. */
int64_t printf_support_weigh(const Nvml *nvml);
