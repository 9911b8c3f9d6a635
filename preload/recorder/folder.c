/* The marks in a recording's folder that tell a job with no GPU from one that was lost. */
#include "journal.h"

#include "binder.h"
#include "environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    char text[PATH_MAX + NAME_MAX];
} Path;

static Path path_of(const char *name)
{
    Path path;
    snprintf(path.text, sizeof path.text, "%s/%s", environment()->folder, name);
    return path;
}

/* It runs in both copies. */
__attribute__((constructor)) static void mark_loaded(void)
{
    if (!*environment()->folder)
        return;
    int before = errno;
    Path mark = path_of(RECORDING_LOADED_FILE);
    int fd = open(mark.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0)
        close(fd);
    errno = before;
}

/* To rename takes neither a descriptor nor room on the disk, which may be what is lacking. */
void folder_mark_lost(const char *why)
{
    if (!*environment()->folder)
        return;
    if (stderr_is_usable())
        dprintf(STDERR_FILENO, "ncclmem: process %d is not recorded, and goes on: %s\n", getpid(),
                why);
    Path loaded = path_of(RECORDING_LOADED_FILE);
    Path lost = path_of(RECORDING_LOST_FILE);
    rename(loaded.text, lost.text);
}

/* With no auditor, nothing tells us that the driver is loaded. */
__attribute__((destructor)) static void check_was_audited(void)
{
    if (!binder_state.has_watched && dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
        folder_mark_lost("the job has replaced LD_AUDIT; have it add to that");
}
