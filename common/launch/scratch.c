#include "launch/launch.h"

#include "results/output.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

/* The scratch files that exist, each under both its names, for the signal handler. */
static char scratches[4][2][PATH_MAX];
static size_t count;

static void remove_and_die(int number)
{
    for (size_t i = 0; i < count; i++) {
        unlink(scratches[i][0]);
        unlink(scratches[i][1]);
    }
    signal(number, SIG_DFL);
    raise(number);
}

Scratch *scratch_new(const char *suffix)
{
    /* Here rather than in /tmp if that can be, because rank 0 may be on another node. */
    g_autofree char *unique = g_uuid_string_random();
    char *path = g_strdup_printf("%s/.ncclmem-run-%.8s%s",
                                 access(".", W_OK) ? g_get_tmp_dir() : ".", unique, suffix);
    g_assert(count < G_N_ELEMENTS(scratches));
    size_t slot = count++;
    g_strlcpy(scratches[slot][0], path, PATH_MAX);
    g_snprintf(scratches[slot][1], PATH_MAX, "%s" PARTIAL_SUFFIX, path);
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        if (signal(fatal[i], remove_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    }
    return path;
}

void scratch_free(Scratch *path)
{
    count--;
    g_assert(g_str_equal(path, scratches[count][0]));
    unlink(scratches[count][0]);
    unlink(scratches[count][1]);
    g_free(path);
}
