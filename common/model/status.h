/* How a step ended. Shared with the worker, so free of GLib. */
#pragma once

#include <stdbool.h>

/* Failures come last, in the order in which they are likely to have caused the others. */
typedef enum {
    STATUS_OK,
    STATUS_SKIPPED,
    STATUS_TIMEOUT,
    STATUS_FAILED,
    STATUS_OOM,
    STATUS_CRASHED,
} Status;

/* How the note of a case starts whose library is there, but cannot be used. */
#define NOTE_CANNOT_LOAD "cannot load the library: "

static inline bool status_ends_case(Status status)
{
    return status >= STATUS_TIMEOUT;
}
