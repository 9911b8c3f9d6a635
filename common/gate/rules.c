#include "gate/rules.h"

#include "base/text.h"

/* docs/gate.md has the measured noise that the tolerances of the host stand above. */
const MetricInfo metrics[METRICS] = {
    [METRIC_GPU] = {"gpu", "GPU memory", true, {4 * MIB, 0.01}},
    [METRIC_HOST_PINNED] = {"pinned", "pinned host memory", true, {4 * MIB, 0.01}},
    [METRIC_HOST_RSS] = {"rss", "host memory", true, {16 * MIB, 0.02}},
    [METRIC_HEAP] = {"heap", "heap", true, {16 * MIB, 0.02}},
    [METRIC_FDS] = {"fds", "descriptors", false, {4, 0.05}},
    [METRIC_THREADS] = {"threads", "threads", false, {2, 0.05}},
};

bool rules_ignore(Rules *rules, const char *what, GError **error)
{
    const char *names[METRICS + 1] = {NULL};
    for (int metric = 0; metric < METRICS; metric++)
        names[metric] = metrics[metric].name;
    int choice = 0;
    if (!parse_choice(what, names, &choice, error))
        return false;
    /* GPU memory itself cannot be ignored, so its name is free to mean the model. */
    if (choice == METRIC_GPU)
        rules->ignore_gpu_model = true;
    else
        rules->ignored[choice] = true;
    return true;
}

bool tolerance_exceeded(Tolerance tolerance, int64_t baseline, int64_t current)
{
    int64_t excess = current - baseline;
    return excess > tolerance.absolute &&
           (double)excess > tolerance.relative * (double)ABS(baseline);
}
