#include "environment.h"

#include "file_identity.h"
#include "model/recording.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Environment taken;

static void copy(const char *name, char to[PATH_MAX])
{
    const char *value = getenv(name);
    snprintf(to, PATH_MAX, "%s", value ? value : "");
}

static int count_if_equal(const char *all, const char *local)
{
    const char *count = getenv(all);
    const char *here = getenv(local);
    return count && here && strcmp(count, here) == 0 ? (int)strtol(count, NULL, 10) : 0;
}

/* The first call is from a constructor, in both copies: folder.c's, or another library's. */
const Environment *environment(void)
{
    static bool is_taken;
    if (is_taken)
        return &taken;
    copy(RECORDER_FOLDER, taken.folder);
    copy("LD_PRELOAD", taken.preloads);
    copy(RECORDER_STEPS, taken.nccl);
    copy(RECORDER_TOPOLOGY, taken.topology);
    taken.ranks_of_one_node =
        getenv("WORLD_SIZE") ? count_if_equal("WORLD_SIZE", "LOCAL_WORLD_SIZE")
                             : count_if_equal("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE");
    taken.has_steps = getenv(RECORDER_STEPS) != NULL;
    taken.stderr_identity = file_identity(STDERR_FILENO, "");
    is_taken = true;
    return &taken;
}

bool stderr_is_usable(void)
{
    struct pollfd watched = {.fd = STDERR_FILENO, .events = POLLOUT};
    return file_identity(STDERR_FILENO, "") == environment()->stderr_identity &&
           poll(&watched, 1, 0) == 1 && watched.revents == POLLOUT;
}
