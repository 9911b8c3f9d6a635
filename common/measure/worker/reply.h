/* How the worker's functions fail: they say why in the reply and return false. */
#pragma once

#include "measure/worker/protocol.h"

#include <cuda_runtime_api.h>

/* The first failure stays: what goes wrong while cleaning up after it is not the cause. */
void reply_set_failure(Reply *reply, Status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define reply_fail(...) (reply_set_failure(__VA_ARGS__), false)

/* Puts the real path of the file that defines `symbol` in the reply's `library`. */
bool reply_locate(Reply *reply, void *library, const char *symbol);

bool reply_check_cuda(Reply *reply, const char *function, cudaError_t result);

/* CUDA(reply, cudaMalloc, &pointer, size) is true when the call succeeded. */
#define CUDA(reply, function, ...) reply_check_cuda(reply, #function, function(__VA_ARGS__))
