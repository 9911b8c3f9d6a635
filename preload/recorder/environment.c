#include "environment.h"

#include "model/recording.h"

#include <stdio.h>
#include <stdlib.h>

static Environment taken;

static void copy(const char *name, char to[PATH_MAX])
{
    const char *value = getenv(name);
    snprintf(to, PATH_MAX, "%s", value ? value : "");
}

/* It runs in both copies. */
__attribute__((constructor)) static void take_environment(void)
{
    static bool is_taken;
    if (is_taken)
        return;
    copy(RECORDER_FOLDER, taken.folder);
    copy("LD_PRELOAD", taken.preloads);
    copy(RECORDER_STEPS, taken.nccl);
    taken.has_steps = getenv(RECORDER_STEPS) != NULL;
    is_taken = true;
}

const Environment *environment(void)
{
    take_environment(); /* another library's constructor may run before ours */
    return &taken;
}
