/* The two functions of PyTorch's that the recorder hooks, under their names in C++. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int8_t type, index;
} Device;

void report_usage(void *address, int64_t bytes, size_t live, size_t reserved,
                  Device device) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");

/* Runs the function on a new thread, and waits for that. */
void run_backward(void *(*function)(void *),
                  void *argument) __asm__("_ZN5torch8autograd6Engine7executeERKSt6vector");
