/* Finds the loops in a list of steps. */
#include "replay/parts.h"

#define LONGEST_ROUND 64

/* How many equal rounds of that length follow each other from `at` on. */
static guint count_rounds(const GPtrArray *steps, guint at, guint length)
{
    guint end = at + length;
    while (end < steps->len && replay_steps_equal(steps->pdata[end - length], steps->pdata[end]))
        end++;
    return (end - at) / length;
}

/* NULL if no round of that length repeats. */
static GPtrArray *fold_rounds(const GPtrArray *steps, guint length)
{
    g_autoptr(GPtrArray) folded = replay_steps_new();
    for (guint at = 0; at < steps->len;) {
        guint times = count_rounds(steps, at, length);
        if (times == 1) {
            replay_steps_add(folded, *(ReplayStep *)steps->pdata[at++]);
            continue;
        }
        g_autoptr(GPtrArray) round = replay_steps_new();
        for (guint i = at; i < at + length; i++)
            replay_steps_add(round, *(ReplayStep *)steps->pdata[i]);
        replay_steps_add(folded, (ReplayStep){.kind = STEP_CYCLE, .times = times, .steps = round});
        at += times * length;
    }
    return folded->len < steps->len ? g_steal_pointer(&folded) : NULL;
}

/* Inner loops come first. A round that held one is shorter once that is folded. */
GPtrArray *fold_steps(GPtrArray *steps)
{
    g_ptr_array_ref(steps);
    for (guint length = 1; length <= MIN(LONGEST_ROUND, steps->len / 2); length++) {
        GPtrArray *folded = fold_rounds(steps, length);
        if (folded) {
            g_ptr_array_unref(steps);
            steps = folded;
            length = 0;
        }
    }
    return steps;
}
