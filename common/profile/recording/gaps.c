/* What a recording lacks. No sentence here names a path or a host, as a workload repeats them. */
#include "profile/recording/recording.h"

#include <string.h>

const char *recording_gaps_named(const Recording *recording, const char *kind)
{
    g_autoptr(StringSet) names = string_set_new();
    FOR_EACH (const Process, process, recording->processes) {
        for (WordsIter gap = {0}; words_next(process->gaps, &gap);) {
            if (g_str_has_prefix(gap.name, kind))
                string_set_add(names, gap.name + strlen(kind) + 1);
        }
    }
    return g_tree_nnodes(names) ? string_set_join(names, ", ") : NULL;
}

/* The first that lacks a member, or NULL. */
static const Communicator *find_incomplete(const Recording *recording)
{
    FOR_EACH (const Communicator, comm, recording->comms) {
        if ((int)comm->members->len != comm->first->ranks)
            return comm;
    }
    return NULL;
}

static int count_stopped(const Recording *recording)
{
    int stopped = 0;
    FOR_EACH (const Process, process, recording->processes)
        stopped += process->has_stopped;
    return stopped;
}

const char *recording_lack_of_ranks(const Recording *recording)
{
    return find_incomplete(recording) ? "a rank is missing" : NULL;
}

const char *recording_lack_of_files(const Recording *recording)
{
    if (recording->has_lost)
        return "a process was not recorded";
    if (count_stopped(recording))
        return "a recorder stopped";
    bool is_whole = !g_tree_nnodes(recording->unread);
    FOR_EACH (const Process, process, recording->processes)
        is_whole &= !process->is_cut && !process->is_damaged;
    return is_whole ? NULL : "a file is not whole";
}

static void collect_missing_ranks(const Recording *recording, GPtrArray *lines)
{
    const Communicator *comm = find_incomplete(recording);
    int stopped = count_stopped(recording);
    if (comm)
        lines_add(
            lines,
            "Only %u of the %d ranks of %s were recorded. On other hosts, have the launcher start "
            "`ncclmem record`, and gather the files in one folder.",
            comm->members->len, comm->first->ranks, comm->family->name);
    if (recording->has_lost)
        lines_add(lines, "A process used CUDA and was not recorded. The job's stderr says why.");
    if (stopped)
        lines_add(lines, "The recorder stopped early in %d process%s. The job's stderr says why.",
                  stopped, stopped == 1 ? "" : "es");
}

static void collect_lost_members(const Recording *recording, GPtrArray *lines)
{
    int failed = 0;
    int unused = 0;
    bool is_unseen = false;
    FOR_EACH (const Process, process, recording->processes) {
        for (int j = 1; j < (int)process->members->len; j++) {
            failed += process_member(process, j)->has_failed;
            unused += !process_member(process, j)->has_failed && !process_member(process, j)->whole;
        }
        for (int j = 1; process->members->len == 1 && j < (int)process->accounts->len; j++)
            is_unseen |= process_account(process, j)->owner == OWNER_NCCL;
    }
    if (failed)
        lines_add(lines, "NCCL failed to make a communicator %d time%s.", failed, plural(failed));
    if (unused)
        lines_add(lines, "%d split%s never used, so the members are not known.", unused,
                  unused == 1 ? " was" : "s were");
    if (is_unseen)
        lines_add(lines, "NCCL allocated memory, but its calls were not seen. That needs glibc "
                         "2.35, or Red Hat's 2.28 or 2.34, and a /proc that can be written.");
}

void recording_collect_gaps(const Recording *recording, GPtrArray *lines)
{
    collect_missing_ranks(recording, lines);
    collect_lost_members(recording, lines);
    const char *unseen = recording_gaps_named(recording, "unseen");
    const char *limits = recording_gaps_named(recording, "limit");
    const char *bypassed = recording_gaps_named(recording, "bypassed");
    const char *configured = recording_gaps_named(recording, "configured");
    if (bypassed)
        lines_add(lines, "Calls to these were bound past the recorder, and may be missing: %s.",
                  bypassed);
    if (configured)
        lines_add(lines,
                  "The channels or algorithms that these chose in a config of their own are not "
                  "known: %s.",
                  configured);
    if (recording_gaps_named(recording, "reset"))
        lines_add(lines, "The job reset its CUDA context and went on. What that freed is still "
                         "counted for its owners, and taken off what is unattributed.");
    if (unseen)
        lines_add(lines, "These were called on a communicator whose making was not seen: %s.",
                  unseen);
    if (limits)
        lines_add(lines,
                  "The job passed the recorder's limit of %s, so some are rounded or left out.",
                  limits);
}
