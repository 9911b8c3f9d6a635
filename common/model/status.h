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

/* These starts of a `note` are part of the stored format: a library cannot be used, or a rank was
 * stopped for another. */
#define NOTE_CANNOT_LOAD "cannot load the library: "
#define NOTE_STOPPED "stopped because "

static inline bool status_ends_case(Status status)
{
    return status >= STATUS_TIMEOUT;
}
