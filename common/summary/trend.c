/* What one rank's level does over the cycles of a loop. */
#include "summary/leaks.h"

/* Growth that starts in the last quarter must show in this many cycles, or it is one late step. */
#define LATE_RISES 3

typedef struct {
    int64_t low, high;
} Band;

static Band band_of(const int64_t *levels, int count)
{
    Band band = {levels[0], levels[0]};
    for (int i = 1; i < count; i++)
        band = (Band){MIN(band.low, levels[i]), MAX(band.high, levels[i])};
    return band;
}

/* Growth per cycle, or 0. Memory that NCCL frees in batches is a sawtooth, whose band stays level.
 */
static double growth_of(const int64_t *levels, int cycles, int64_t resolution)
{
    int quarter = cycles / 4;
    const int64_t *last = levels + cycles - quarter;
    Band second = band_of(last - 2 * quarter, quarter);
    Band third = band_of(last - quarter, quarter);
    Band fourth = band_of(last, quarter);
    if (third.low - second.low >= resolution && fourth.low - third.low >= resolution &&
        fourth.high - third.high >= resolution && (fourth.high > fourth.low || last[0] > last[-1]))
        return (double)(fourth.low - second.low) / (2 * quarter);

    int64_t earlier_peak = band_of(levels, cycles - quarter).high;
    int64_t peak = earlier_peak;
    int rises = 0;
    for (int i = 0; i < quarter; i++) {
        if (last[i] - peak < resolution)
            continue;
        peak = last[i];
        rises++;
    }
    return rises >= MIN(LATE_RISES, quarter) ? (double)(peak - earlier_peak) / quarter : 0;
}

Trend trend_of(const int64_t *levels, int cycles, int64_t resolution)
{
    Trend trend = {.per_cycle = growth_of(levels, cycles, resolution)};
    if (trend.per_cycle > 0) {
        trend.kind = TREND_GROWTH;
        return trend;
    }
    trend.settled = band_of(levels + cycles - cycles / 4, cycles / 4).high;
    if (trend.settled < resolution)
        return trend;
    while (trend.settled - levels[trend.settled_at++] >= resolution)
        continue;
    trend.kind = trend.settled_at == 1 ? TREND_ONE_TIME : TREND_PLATEAU;
    return trend;
}

double trend_sensitivity(int cycles, int64_t resolution)
{
    int quarter = cycles / 4;
    return (double)resolution / quarter;
}
