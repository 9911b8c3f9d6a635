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

/* Starts of a `note` that are part of the stored format. */
#define NOTE_CANNOT_LOAD "cannot load the library: "
#define NOTE_STOPPED "stopped because "

/* So are these parts of a skipped step's note: the two starts that say that the release cannot do
 * it, and the end that says that it needs an earlier step. */
#define NOTE_RELEASE_LACKS "this NCCL has no "
#define NOTE_CANNOT_SHARE_GPU "before 2.30.3, NCCL cannot run ranks that share a GPU"
#define NOTE_NEEDS_SKIPPED " was skipped"

/* And this start of the note of a figure that was not measured at its own size. */
#define NOTE_EXTENDED "extended from "

static inline bool status_ends_case(Status status)
{
    return status >= STATUS_TIMEOUT;
}
