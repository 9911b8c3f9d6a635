/*
 * A call of the job's to the CUDA driver, NCCL or libc, as the recorder's hooks get it.
 *
 * Nothing in the recorder may harm the job. Every call goes on to the real function with its own
 * arguments, no lock is held meanwhile, and an error of ours only ends the recording. A call that
 * comes while its thread is in the recorder, from a signal handler or a shim, passes straight
 * through.
 */
#pragma once

#include "binder.h"

#include <signal.h>
#include <stdarg.h>
#include <stdint.h>

/* An argument or a result. No function of the driver's or of NCCL's has one that is a float. */
typedef union {
    uint64_t number;
    int integer;
    void *pointer;
} Word;

/* Enough for six registers and an ncclUniqueId, which is passed by value. */
#define CALL_WORDS 22

typedef struct {
    Function real;
    const char *name; /* less a suffix such as "_v2" */
    bool is_of_nccl;
    Word args[CALL_WORDS];
    va_list *rest;       /* all but the first again, for a function that has a struct among them */
    Word *second_result; /* a small struct, such as an ncclTeam_t, comes back in two registers */
    bool is_recorded;    /* its thread was not in the recorder before */
} Call;

/* What a function returns, in two registers. */
typedef struct {
    Word first, second;
} Result;

/* What every hook's function is. It must return what call_real() did. */
typedef Word Handler(const Call *call);

/* The name is without a suffix. A NULL handler leaves the function alone. */
#define HOOK(name, handler)                                                                        \
    {                                                                                              \
        name, (Function) _Generic(handler, Handler * : (handler), void * : 0), NULL                \
    }

Word call_real(const Call *call);

/* False while the thread is in the real function of a recorded call. */
extern _Thread_local volatile sig_atomic_t thread_is_in_recorder;
