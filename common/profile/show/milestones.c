#include "profile/show/milestones.h"

const char *const milestone_titles[MILESTONE_KINDS] = {"communicator init", "graph capture",
                                                       "out of memory"};

GArray *holder_milestones(const Holder *holder)
{
    const Process *process = holder->process;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Milestone));
    for (guint i = 1; i < process->members->len; i++) {
        const Member *member = process_member(process, (int)i);
        if (member->holder == holder)
            g_array_append_vals(all, &(Milestone){MILESTONE_INIT, member->time_us, member->stack},
                                1);
    }
    /* A capture names no GPU, so each rank of its process has it. */
    FOR_EACH_IN (const Event, event, process->events) {
        if (event->kind == EVENT_GRAPH)
            g_array_append_vals(all, &(Milestone){MILESTONE_CAPTURE, event->time_us, 0}, 1);
    }
    const Shortage *shortage = &holder->shortage;
    int64_t failed_us = holder_moment(holder, shortage->moment)->time_us;
    if (shortage->count)
        g_array_append_vals(all, &(Milestone){MILESTONE_FAILURE, failed_us, shortage->stack}, 1);
    return all;
}
