#include "model/metric.h"

#include "base/text.h"

#define METRIC_INFO(constant, column, name, title, in_bytes, absolute, relative, resolution)       \
    {name, title, in_bytes, {(absolute), (relative)}, (resolution)},
const MetricInfo metrics[METRICS] = {{"gpu", "GPU memory", true, {4 * MIB, 0.01}, GRANULE_BYTES},
                                     HOST_METRIC_TABLE(METRIC_INFO)};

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

bool tolerance_exceeded(Tolerance tolerance, int64_t baseline, int64_t current)
{
    return current - baseline > tolerance_room(tolerance, baseline);
}

int64_t tolerance_room(Tolerance tolerance, int64_t baseline)
{
    return MAX(tolerance.absolute,
               (int64_t)MIN(tolerance.relative * (double)ABS(baseline), 0x1p62));
}
