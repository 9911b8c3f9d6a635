/* The tracer, over a driver and an NVML that this file plays. */
#include "sensors/cupti.h"
#include "sensors/repeats.h"
#include "sensors/trace.h"

#include <glib.h>

#define MANY 1000
#define SIZE (2 * MIB)
#define ADDRESS(handle) ((handle) + 1000000)

static CuptiCallback *subscriber;
static int64_t held_bytes;
static int readings;

bool cupti_subscribe(CuptiCallback *callback, const void *neighbour, int cuda, Problem *problem)
{
    (void)neighbour, (void)cuda, (void)problem;
    subscriber = callback;
    return true;
}

int64_t nvml_process_bytes(const Nvml *nvml)
{
    (void)nvml;
    readings++;
    return held_bytes;
}

static void call(const char *function, int64_t moves, const uint64_t *arguments)
{
    const int success = 0;
    subscriber(NULL, CUPTI_DRIVER_DOMAIN, 0, &(CuptiCall){false, function, arguments, &success});
    held_bytes += moves;
    subscriber(NULL, CUPTI_DRIVER_DOMAIN, 0, &(CuptiCall){true, function, arguments, &success});
}

/* What the step's calls were charged with. It ends the step. */
static TracedCalls take_sum(void)
{
    TracedCalls sum = {0};
    for (TracedCalls calls; trace_next(&calls);) {
        sum.count += calls.count;
        sum.gpu_bytes += calls.gpu_bytes;
    }
    return sum;
}

/* With the handles from 1 to MANY. */
static void create_many(int64_t size, int64_t takes)
{
    const int on_device[] = {1, 1, 1, 1};
    for (uint64_t handle = 1; handle <= MANY; handle++) {
        call("cuMemCreate", takes, (uint64_t[]){(uintptr_t)&handle, size, (uintptr_t)on_device});
        call("cuMemMap", 0, (uint64_t[]){ADDRESS(handle), size, 0, handle});
    }
    TracedCalls made = take_sum();
    g_assert_cmpint(made.count, ==, MANY);
    g_assert_cmpint(made.gpu_bytes, ==, MANY * takes);
}

static void unmap(uint64_t handle, int64_t frees)
{
    call("cuMemUnmap", -frees, (uint64_t[]){ADDRESS(handle), SIZE});
}

static void release(uint64_t handle, int64_t frees)
{
    call("cuMemRelease", -frees, &handle);
}

static void assert_freed(int count)
{
    TracedCalls freed = take_sum();
    g_assert_cmpint(freed.count, ==, count);
    g_assert_cmpint(freed.gpu_bytes, ==, -count * SIZE);
}

static void test_many_allocations_take_few_readings(void)
{
    readings = 0;
    create_many(SIZE, SIZE);
    for (uint64_t handle = 1; handle <= MANY; handle++) {
        release(handle, 0);
        unmap(handle, 0);
        release(handle, SIZE);
    }
    assert_freed(MANY);
    g_assert_cmpint(readings, <=, 8 * REPEATS_NEEDED + 4);
}

static void test_allocations_that_take_more_than_their_size(void)
{
    create_many(2 * SIZE, 3 * SIZE);
}

static void test_frees_in_any_order(void)
{
    create_many(SIZE, SIZE);
    for (uint64_t handle = 1; handle <= MANY; handle++) {
        release(handle, 0);
        unmap(handle, SIZE);
    }
    assert_freed(MANY);

    create_many(SIZE, SIZE);
    for (uint64_t handle = 1; handle <= MANY; handle++)
        unmap(handle, 0);
    for (uint64_t handle = 1; handle <= MANY; handle++)
        release(handle, SIZE);
    assert_freed(MANY);
}

static void test_a_leaked_handle_is_not_freed(void)
{
    create_many(SIZE, SIZE);
    for (uint64_t handle = 1; handle <= MANY / 2; handle++) {
        unmap(handle, 0);
        release(handle, SIZE);
    }
    for (uint64_t handle = MANY / 2 + 1; handle <= MANY; handle++)
        unmap(handle, 0);
    assert_freed(MANY / 2);
}

static void test_a_reading_in_the_middle_of_a_free(void)
{
    create_many(SIZE, SIZE);
    for (uint64_t handle = 1; handle <= MANY; handle++) {
        unmap(handle, 0);
        if (handle % 100 == 0)
            call("cuGraphUpload", 0, NULL);
        release(handle, SIZE);
    }
    assert_freed(MANY);
}

static void test_a_wrong_forecast_is_not_kernel_code(void)
{
    call("cuLaunchKernel", 0, (uint64_t[]){0x1000});
    call("cuLaunchKernel", 6 * MIB, (uint64_t[]){0x1000});
    subscriber(NULL, CUPTI_RESOURCE_DOMAIN, CUPTI_MODULE_LOADED, NULL);
    g_assert_cmpint(take_sum().gpu_bytes, ==, 0);

    held_bytes += 8 * MIB;
    subscriber(NULL, CUPTI_RESOURCE_DOMAIN, CUPTI_MODULE_LOADED, NULL);
    g_assert_cmpint(take_sum().gpu_bytes, ==, 8 * MIB);
}

static void test_a_stack_that_is_reserved_again(void)
{
    call("cuLaunchKernel", 8 * MIB, (uint64_t[]){0x1000});
    call("cuCtxSetLimit", -8 * MIB, NULL);
    call("cuLaunchKernel", 8 * MIB, (uint64_t[]){0x1000});
    g_assert_cmpint(take_sum().gpu_bytes, ==, 8 * MIB);
}

static void test_first_use_of_each_kernel_is_read(void)
{
    for (int step = 0; step < 2; step++) {
        readings = 0;
        for (int i = 0; i < MANY; i++)
            call("cuLaunchKernelEx", i ? 0 : MIB, (uint64_t[]){i, 0x1000});
        call("cuLaunchKernelEx", 2 * MIB, (uint64_t[]){0, 0x2000});
        call("cuFuncGetAttribute", 4 * MIB, (uint64_t[]){0, 1, 0x3000});
        call("cuFuncGetAttribute", 0, (uint64_t[]){0, 2, 0x3000});
        call("cuLaunchKernel", 8 * MIB, (uint64_t[]){0x3000});
        g_assert_cmpint(readings, ==, 8);
        g_assert_cmpint(take_sum().gpu_bytes, ==, 15 * MIB);
    }
}

static void test_a_stream_in_place_of_another_is_not_read(void)
{
    for (int step = 0; step < 2; step++) {
        readings = 0;
        for (int i = 0; i < MANY; i++) {
            call("cuStreamCreate", i ? 0 : MIB, NULL);
            call("cuStreamDestroy_v2", 0, NULL);
        }
        call("cuStreamCreate", 0, NULL);
        call("cuStreamCreateWithPriority", 2 * MIB, NULL);
        call("cuStreamDestroy_v2", 0, NULL);
        g_assert_cmpint(readings, ==, 4);
        g_assert_cmpint(take_sum().gpu_bytes, ==, 3 * MIB);
    }
}

int main(int argc, char **argv)
{
    Problem problem;
    g_test_init(&argc, &argv, NULL);
    trace_start(NULL, 0, &problem);
    take_sum();
    g_test_add_func("/trace/few-readings", test_many_allocations_take_few_readings);
    g_test_add_func("/trace/more-than-size", test_allocations_that_take_more_than_their_size);
    g_test_add_func("/trace/frees-in-any-order", test_frees_in_any_order);
    g_test_add_func("/trace/leaked-handle", test_a_leaked_handle_is_not_freed);
    g_test_add_func("/trace/first-kernel-use", test_first_use_of_each_kernel_is_read);
    g_test_add_func("/trace/streams", test_a_stream_in_place_of_another_is_not_read);
    g_test_add_func("/trace/reading-in-a-free", test_a_reading_in_the_middle_of_a_free);
    g_test_add_func("/trace/wrong-forecast", test_a_wrong_forecast_is_not_kernel_code);
    g_test_add_func("/trace/stack-again", test_a_stack_that_is_reserved_again);
    return g_test_run();
}
