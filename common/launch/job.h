/* Makes ready for a job that is to be recorded. */
#pragma once

#include "sweep/machine/machine.h"

typedef enum { JOB_IS_NEW, JOB_REPLACES, JOB_APPENDS } JobMode;

typedef struct {
    const char *folder;
    JobMode mode;           /* what becomes of a recording that is there */
    const Machine *machine; /* whose twin it runs on, or NULL */
    const char *nccl;       /* from job_nccl_find(), in place of its own; or NULL */
} Job;

/*
 * From an item of --nccl, which must stand for one library. It loads that, describes it in this
 * process's environment for the job to inherit, and returns its absolute path.
 */
char *job_nccl_find(const char *request, bool may_fetch, GError **error);

/* `fd` is the job's file at `path`, and is locked. */
bool job_take_folder(const Job *job, int fd, const char *path, GError **error);

/* Takes the folder, and sets this process's environment for the job to inherit. */
bool job_prepare(const Job *job, GError **error);
