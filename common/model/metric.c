#include "model/metric.h"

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

bool parse_metric(const char *text, Metric *metric, GError **error)
{
    const char *names[METRICS + 1] = {NULL};
    for (int i = 0; i < METRICS; i++)
        names[i] = metrics[i].name;
    int choice = 0;
    bool known = parse_choice(text, names, &choice, error);
    *metric = choice;
    return known;
}
