/* Makes a replay of each attempt of a job, and keeps those that differ. */

#include "replay/parts.h"

static void collect_unreplayed(const Recording *recording, StringSet *left_out)
{
    const char *unwrapped = recording_gaps_named(recording, "unwrapped");
    g_autoptr(StringSet) releases = recording_releases(recording);
    if (unwrapped)
        omission_add(left_out, "The job's calls to %s.", unwrapped);
    if (g_tree_nnodes(releases) > 1)
        omission_add(left_out,
                     "The job had more than one NCCL, and the replay has the first for all.");
    if (g_tree_nnodes(recording->unread))
        omission_add(left_out, "What is in a file that could not be read.");
    FOR_EACH (const Process, process, recording->processes) {
        if (process->is_cut || process->is_damaged)
            omission_add(left_out, "What came after the place where a file is cut or damaged.");
        for (int j = 1; j < (int)process->accounts->len; j++) {
            if (process_account(process, j)->owner == OWNER_NVSHMEM)
                omission_add(left_out, "The job's use of NVSHMEM.");
        }
    }
}

/* NULL if the attempt has no communicator. It adds to `left_out` even then. */
static Replay *replay_of(const Recording *attempt, GPtrArray *left_out)
{
    recording_align_clocks(attempt);
    g_autoptr(Replay) replay = replay_of_job(attempt, EXACT_SIZE_BITS);
    replay = replay ? replay : replay_of_job(attempt, 3);
    replay = replay ? replay : replay_of_job(attempt, 1);
    replay->attempt = attempt->attempt;
    if (replay->steps->len) {
        replay->version = ((const Communicator *)attempt->comms->pdata[0])->first->version;
        replay_add_settings(replay, attempt);
    }
    collect_unreplayed(attempt, replay->left_out);
    recording_collect_gaps(attempt, left_out);
    string_set_copy_to(replay->left_out, left_out);
    return replay->steps->len ? g_steal_pointer(&replay) : NULL;
}

/* Whether they differ in no more than how often each call was made. */
static bool replays_alike(const Replay *a, const Replay *b)
{
    bool alike = a->version == b->version && a->ranks == b->ranks &&
                 g_str_equal(words_format(a->env), words_format(b->env)) &&
                 a->steps->len == b->steps->len;
    for (guint i = 0; alike && i < a->steps->len; i++) {
        ReplayStep step = *(const ReplayStep *)a->steps->pdata[i];
        step.times = ((const ReplayStep *)b->steps->pdata[i])->times;
        alike = replay_steps_equal(&step, b->steps->pdata[i]);
    }
    return alike;
}

/* Takes `replay`, and returns the one that stands for it. */
static Replay *add_distinct(GPtrArray *replays, Replay *replay)
{
    FOR_EACH (Replay, known, replays) {
        if (replays_alike(known, replay)) {
            known->alike++;
            replay_free(replay);
            return known;
        }
    }
    g_ptr_array_add(replays, replay);
    return replay;
}

/*
 * The attempt that held most comes first. What one with no replay lacks goes to the replay before
 * it, or else to the first.
 */
char *replay_write(const Recording *recording, const ReplayRequest *request, GError **error)
{
    g_autoptr(GPtrArray) replays = g_ptr_array_new_with_free_func((GDestroyNotify)replay_free);
    Replay *latest = NULL;
    g_autoptr(GPtrArray) left_out = owning_array_new();
    guint given = 0;
    for (guint i = 0; i <= recording->others->len; i++) {
        const Recording *attempt = i ? recording->others->pdata[i - 1] : recording;
        Replay *replay = replay_of(attempt, left_out);
        latest = replay ? add_distinct(replays, replay) : latest;
        if (request->attempts && request->attempts->len < replays->len)
            g_ptr_array_add(request->attempts, (Recording *)attempt);
        for (; latest && given < left_out->len; given++)
            string_set_add(latest->left_out, left_out->pdata[given]);
    }
    for (guint i = 0; request->ranks && i < replays->len; i++) {
        Replay *replay = replays->pdata[i];
        if (replay->ranks != request->ranks && !replay_resize(replay, request, error)) {
            g_prefix_error(error, "%s cannot go from %d ranks to %d: ", recording->path,
                           replay->ranks, request->ranks);
            return NULL;
        }
    }
    if (replays->len)
        return replays_to_yaml(replays, recording->attempts);
    error_set(error, EXIT_BAD_INPUT, "%s has no NCCL communicator to replay%s%s", recording->path,
              left_out->len ? ". " : "", left_out->len ? (char *)left_out->pdata[0] : "");
    return NULL;
}
