/* A worker under the recorder, for a case that is being explained. */
#pragma once

#include "base/words.h"
#include "sweep/cases/case.h"

/* Adds the recorder to the worker's environment. Returns a new folder for its file, or NULL. */
char *worker_recording_start(const Case *item, Words *environment);

/* The text of that file, or NULL. The folder is removed. */
char *worker_recording_take(const char *folder);
