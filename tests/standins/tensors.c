/* Reports tensors as PyTorch's allocator does. They take no memory. */
#include "c10.h"

#include <stdatomic.h>
#include <sys/prctl.h>

enum { OF_CPU, OF_CUDA };

uint64_t tensor_new(int64_t bytes);
void tensor_delete(uint64_t address, int64_t bytes);
void tensor_on_cpu(int64_t bytes);
void tensors_keep(int64_t bytes, int64_t count);
void tensors_churn(int64_t count);
void tensor_in_backward(int64_t bytes);
void run_pass(void *(*function)(void *));

static void report(uint64_t address, int64_t bytes, int8_t type)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    report_usage((void *)address, bytes, 0, 0, (Device){type, 0});
}

uint64_t tensor_new(int64_t bytes)
{
    static atomic_uint_least64_t last;
    uint64_t address = atomic_fetch_add(&last, 512) + 512;
    report(address, bytes, OF_CUDA);
    return address;
}

void tensor_delete(uint64_t address, int64_t bytes)
{
    report(address, -bytes, OF_CUDA);
}

void tensor_on_cpu(int64_t bytes)
{
    report(1, bytes, OF_CPU);
}

void tensors_keep(int64_t bytes, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        tensor_new(bytes);
}

/* With a count below 0 it never returns. */
void tensors_churn(int64_t count)
{
    for (int64_t i = 0; i != count; i++)
        tensor_delete(tensor_new(512), 512);
}

static void *make_gradient(void *bytes)
{
    prctl(PR_SET_NAME, "pt_autograd_0");
    tensor_new(*(int64_t *)bytes);
    return NULL;
}

void tensor_in_backward(int64_t bytes)
{
    run_backward(make_gradient, &bytes);
}

void run_pass(void *(*function)(void *))
{
    run_backward(function, NULL);
}
