/*
 * The driver takes tens of MiB, once per context, when the first module that calls printf or assert
 * on the device is loaded. That happens inside the call that loads the library's kernels, so a
 * trace cannot tell the two apart. Loading such a module of our own can: it is free where that is
 * paid.
 */
#pragma once

#include "sensors/ledger.h"
#include "sensors/nvml.h"

/* Sets `paid` to what this context has paid. It leaves the context fit for no further reading. */
bool printf_support_weigh(const Nvml *nvml, TracedCalls *paid);
