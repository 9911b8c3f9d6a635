/* A launcher that restarts a job, as torchrun can, leaves several attempts in one folder. */
#include "sweep/recording/recording.h"

typedef struct {
    guint first, count; /* among the processes */
    int64_t peak_bytes;
} Attempt;

static bool is_a_rank(const Process *process)
{
    return process->launcher_rank >= 0 && process->members->len > 1;
}

/* It ends before a rank that it has had starts again, once all of its ranks have stopped. */
static Attempt attempt_from(const GPtrArray *processes, guint first)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    Attempt attempt = {.first = first};
    int64_t end_us = 0;
    for (; first + attempt.count < processes->len; attempt.count++) {
        const Process *process = processes->pdata[first + attempt.count];
        if (is_a_rank(process)) {
            if (!g_hash_table_add(ranks, GINT_TO_POINTER(process->launcher_rank)) &&
                end_us < process->start_us)
                break;
            end_us = MAX(end_us,
                         process->is_running ? G_MAXINT64 : process->start_us + process->length_us);
        }
        for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
            if (process->holders[gpu])
                attempt.peak_bytes =
                    MAX(attempt.peak_bytes, holder_peak_bytes(process->holders[gpu]));
        }
    }
    return attempt;
}

/* One that leaked until it was restarted matters more than the fresh one after it. */
void recording_keep_fullest_attempt(Recording *recording)
{
    GPtrArray *processes = recording->processes;
    Attempt fullest = {0};
    for (guint first = 0; first < processes->len;) {
        Attempt attempt = attempt_from(processes, first);
        first += attempt.count;
        recording->attempts++;
        if (attempt.peak_bytes >= fullest.peak_bytes) {
            fullest = attempt;
            recording->attempt = recording->attempts;
        }
    }
    g_ptr_array_set_size(processes, (int)(fullest.first + fullest.count));
    if (fullest.first)
        g_ptr_array_remove_range(processes, 0, fullest.first);
}
