/* A job that captures and destroys a graph at every step has more steps than a workload may. */
#include "replay/parts.h"

/* Of each distinct graph, as the first makes its connections and the next few show a leak. */
#define KEPT_CAPTURES 8

static int64_t count_entries(const ReplayStep *step)
{
    int64_t entries = 0;
    FOR_EACH (const ReplayStep, entry, step->steps)
        entries += entry->steps ? entry->steps->len : 1;
    return entries;
}

static bool can_run(const GPtrArray *order)
{
    int64_t steps = 0;
    int64_t entries = 0;
    FOR_EACH (const JobStep, step, order) {
        steps += !step->is_dropped + step->is_launched;
        entries += count_entries(&step->step);
    }
    return steps <= REPLAY_MAX_STEPS && entries <= REPLAY_MAX_ENTRIES;
}

/*
 * Memory can peak at a step that is not about a graph, and where the live graphs or their entries
 * are more than they have been since the last such step. All graphs that are alive there stay.
 */
void drop_graph_cycles(const GPtrArray *order, StringSet *left_out)
{
    if (can_run(order))
        return;
    struct {
        int64_t graphs, entries;
    } live = {0}, most = {0};
    guint last_peak = 0;
    FOR_EACH (JobStep, step, order) {
        if (step->is_dropped)
            continue;
        if (step->step.kind == STEP_CAPTURE) {
            live.graphs++;
            live.entries += count_entries(&step->step);
            if (live.graphs > most.graphs || live.entries > most.entries)
                last_peak = step->position;
            most.graphs = MAX(most.graphs, live.graphs);
            most.entries = MAX(most.entries, live.entries);
        } else if (step->step.kind == STEP_GRAPH_DESTROY) {
            live.graphs--;
            live.entries -= count_entries(&step->capture->step);
            if (step->capture->position <= last_peak || step->capture->nth < KEPT_CAPTURES)
                continue;
            step->is_dropped = step->capture->is_dropped = true;
            omission_add(left_out, "The job captured and destroyed so many graphs that only the "
                                   "first of each and those alive at a peak are replayed.");
        } else {
            last_peak = step->position;
            most = live;
        }
    }
}
