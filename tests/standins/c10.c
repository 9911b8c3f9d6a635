#include "c10.h"

#include <pthread.h>

void report_usage(void *address, int64_t bytes, size_t live, size_t reserved, Device device)
{
    (void)address, (void)bytes, (void)live, (void)reserved, (void)device;
}

void run_backward(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, argument);
    pthread_join(thread, NULL);
}
