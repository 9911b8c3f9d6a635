#include "launch/scratch.h"

#include "results/output.h"

#include <limits.h>
#include <signal.h>
#include <unistd.h>

/* The scratch files that exist, each under both its names, for the signal handler. */
static char scratches[4][2][PATH_MAX];

static void remove_and_die(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scratches); i++) {
        unlink(scratches[i][0]);
        unlink(scratches[i][1]);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static size_t slot_of(const char *path)
{
    size_t slot = 0;
    while (slot + 1 < G_N_ELEMENTS(scratches) && !g_str_equal(scratches[slot][0], path))
        slot++;
    return slot;
}

Scratch *scratch_new(const char *suffix)
{
    /* Here rather than in /tmp if that can be, because rank 0 may be on another node. */
    g_autofree char *unique = g_uuid_string_random();
    char *path = g_strdup_printf("%s/.ncclmem-run-%.8s%s",
                                 access(".", W_OK) ? g_get_tmp_dir() : ".", unique, suffix);
    size_t slot = slot_of("");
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
    if (!path)
        return;
    g_autofree char *partial = g_strconcat(path, PARTIAL_SUFFIX, NULL);
    unlink(path);
    unlink(partial);
    *scratches[slot_of(path)][0] = '\0';
    g_free(path);
}
