/* The NCCL that a recorded job is given in place of its own. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path; /* absolute */
    char *release;
    char *functions; /* as SWAP_FUNCTIONS has them */
} JobNccl;

/* From an item of --nccl, which must stand for one library. It loads that, to see that it can. */
bool job_nccl_find(const char *request, bool may_fetch, JobNccl *nccl, GError **error);

/* Sets this process's environment for the job to inherit. It may put a link in `folder`. */
bool job_nccl_impose(const JobNccl *nccl, const char *folder, GError **error);

void job_nccl_clear(JobNccl *nccl);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobNccl, job_nccl_clear)
