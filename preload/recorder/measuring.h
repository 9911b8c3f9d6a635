/*
 * The context, kernel code, stack and graphs have no allocation call. They are what NVML's figure
 * for the process gains beyond the allocations, during a call that can make them.
 */
#pragma once

#include "call.h"
#include "model/recording.h"

/* Makes the call between two readings, and charges `owner` with what it moved. */
Word measure_call(const Call *call, Owner owner);
