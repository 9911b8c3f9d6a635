/* What one rank's level does over the cycles of a loop. */
#include "model/trend.h"

#include <glib.h>
#include <stdbool.h>

#include <math.h>

/* A rise of this share of the resolution in every quarter is more than noise. */
#define FAINT_SHARE 8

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

/* Growth per cycle, or 0. What NCCL frees in batches is a sawtooth, whose band stays level. */
static double rise_of_band(const int64_t *levels, int cycles, int64_t resolution)
{
    int quarter = cycles / 4;
    const int64_t *last = levels + cycles - quarter;
    Band second = band_of(last - 2 * quarter, quarter);
    Band third = band_of(last - quarter, quarter);
    Band fourth = band_of(last, quarter);
    bool rises = third.low - second.low >= resolution && fourth.low - third.low >= resolution &&
                 fourth.high - third.high >= resolution &&
                 (fourth.high > fourth.low || last[0] > last[-1]);
    return rises ? (double)(fourth.low - second.low) / (2 * quarter) : 0;
}

/* Likewise if growth starts late or comes in rare steps: new highs whose next is not overdue. */
static double rise_of_highs(const int64_t *levels, int cycles, int64_t resolution)
{
    int64_t high = band_of(levels, cycles / 4).high;
    int first = -1;
    int latest = -1;
    int longest_wait = 0;
    for (int cycle = cycles / 4; cycle < cycles; cycle++) {
        if (levels[cycle] - high < resolution)
            continue;
        high = levels[cycle];
        longest_wait = latest < 0 ? 0 : MAX(longest_wait, cycle - latest);
        first = latest < 0 ? cycle : first;
        latest = cycle;
    }
    return cycles - 1 - latest < longest_wait ? (double)(high - levels[first]) / (latest - first)
                                              : 0;
}

Trend trend_of(const int64_t *levels, int cycles, int64_t resolution)
{
    /* The time between highs gives the better rate where growth comes in steps. */
    double by_highs = rise_of_highs(levels, cycles, resolution);
    double growth = by_highs > 0 ? by_highs : rise_of_band(levels, cycles, resolution);
    if (growth > 0)
        return (Trend){.kind = TREND_GROWTH, .per_cycle = growth};
    double faint = rise_of_band(levels, cycles, MAX(resolution / FAINT_SHARE, 1));
    if (faint * cycles >= (double)resolution)
        return (Trend){.kind = TREND_RISING, .per_cycle = faint};
    Trend trend = {.settled = band_of(levels + cycles - cycles / 4, cycles / 4).high};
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

int trend_cycles_needed(double per_cycle, int64_t resolution)
{
    return 4 * (int)ceil(1.25 * (double)resolution / per_cycle);
}
