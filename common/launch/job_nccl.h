/* The NCCL that a recorded job is given in place of its own. */
#pragma once

#include "base/error.h"

/*
 * From an item of --nccl, which must stand for one library. It loads that, describes it in this
 * process's environment for the job to inherit, and returns its absolute path.
 */
char *job_nccl_find(const char *request, bool may_fetch, GError **error);

/* Has the job load the library that was found. It may put a link in `folder`. */
bool job_nccl_impose(const char *library, const char *folder, GError **error);
