/* A launcher that restarts a job, as torchrun can, leaves several attempts in one folder. */
#include "profile/recording/recording.h"

static bool is_a_rank(const Process *process)
{
    return process->launcher_rank >= 0 && process->members->len > 1;
}

guint attempt_length(const GPtrArray *processes, guint first)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    int64_t end_us = 0;
    guint at = first;
    for (; at < processes->len; at++) {
        const Process *process = processes->pdata[at];
        if (!is_a_rank(process))
            continue;
        if (!g_hash_table_add(ranks, GINT_TO_POINTER(process->launcher_rank)) &&
            end_us < process->start_us)
            break;
        end_us =
            MAX(end_us, process->is_running ? G_MAXINT64 : process->start_us + process->length_us);
    }
    return at - first;
}
