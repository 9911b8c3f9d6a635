#include "threads.h"

#include "model/recording.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

_Thread_local NcclTask nccl_task;

typedef struct {
    void *(*routine)(void *argument);
    void *argument;
    NcclTask task;
} ThreadStart;

static void *run_thread(void *data)
{
    ThreadStart begun = *(ThreadStart *)data;
    free(data);
    nccl_task = begun.task;
    return begun.routine(begun.argument);
}

/*
 * glibc takes the room that we asked for out of each thread's stack, so that is given back. A stack
 * that the job provides itself cannot grow.
 */
static const pthread_attr_t *with_more_stack(const pthread_attr_t *asked, pthread_attr_t *copy)
{
    void *stack = NULL;
    size_t bytes = 0;
    if (!asked || pthread_attr_getstack(asked, &stack, &bytes) != 0 || !bytes ||
        (uintptr_t)stack + bytes != 0)
        return asked;
    memcpy(copy, asked, sizeof *copy);
    pthread_attr_setstacksize(copy, bytes + RECORDER_TLS_BYTES);
    return copy;
}

/* (&thread, attributes, routine, argument) */
Word thread_create(const Call *call)
{
    pthread_attr_t attributes;
    Call changed = *call;
    changed.args[1].number = (uintptr_t)with_more_stack(call->args[1].pointer, &attributes);
    ThreadStart *begun = nccl_task.comm == NO_COMM ? NULL : malloc(sizeof *begun);
    if (begun) {
        *begun = (ThreadStart){.argument = call->args[3].pointer, .task = nccl_task};
        memcpy(&begun->routine, &call->args[2], sizeof begun->routine);
        changed.args[2].number = (uintptr_t)run_thread;
        changed.args[3].pointer = begun;
    }
    Word result = call_real(&changed);
    if (result.integer != 0)
        free(begun);
    return result;
}
