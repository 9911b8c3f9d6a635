/*
 * A job has no cycles, so its work is cut into equal slices, and those are judged as a leak loop's
 * cycles are. Time would not do: a job spends much of it on starting, with nothing launched.
 */
#include "judge/growth.h"

#include "judge/leaks.h"

#include <math.h>

#define SLICES 64
#define LEAST_WORK 512
#define HOST_RESOLUTION_BYTES (32 * MIB)

/* A cache that meets a few new sizes has fewer rises than this. */
#define LEAST_RISES 4

/* The most that an owner held in each slice, and when it first did. */
typedef struct {
    int64_t bytes[SLICES];
    guint moments[SLICES];
} Highs;

static void find_highs(const Holder *holder, Highs highs[OWNERS])
{
    int64_t bytes[OWNERS] = {0};
    int64_t work = holder_last(holder)->work;
    int slice = 0;
    for (guint at = 1; at < holder->moments->len; at++) {
        int own = (int)(holder_moment(holder, at)->work * SLICES / (work + 1));
        for (; slice < own; slice++) {
            for (Owner owner = 0; owner < OWNERS; owner++) {
                highs[owner].bytes[slice + 1] = bytes[owner];
                highs[owner].moments[slice + 1] = at - 1;
            }
        }
        holder_advance(holder, at, bytes);
        for (Owner owner = 0; owner < OWNERS; owner++) {
            highs[owner].moments[slice] =
                bytes[owner] > highs[owner].bytes[slice] ? at : highs[owner].moments[slice];
            highs[owner].bytes[slice] = MAX(highs[owner].bytes[slice], bytes[owner]);
        }
    }
}

static const Account *fastest_account(const Holder *holder, Owner owner, guint from, guint to)
{
    const Process *process = holder->process;
    g_autofree int64_t *risen = g_new0(int64_t, process->accounts->len);
    for (guint i = holder_moment(holder, from)->charges; i < holder_moment(holder, to)->charges;
         i++) {
        const Charge *charge = &g_array_index(holder->charges, Charge, i);
        risen[charge->account] += charge->added_bytes;
    }
    int fastest = 0;
    for (int i = 1; i < (int)process->accounts->len; i++)
        fastest =
            process_account(process, i)->owner == owner && risen[i] > risen[fastest] ? i : fastest;
    return fastest ? process_account(process, fastest) : NULL;
}

static void judge_owner(const Holder *holder, Owner owner, const Highs *highs, GArray *growths)
{
    int64_t resolution = owner < OWNER_PINNED ? GRANULE_BYTES : HOST_RESOLUTION_BYTES;
    int settled = 0;
    for (int slice = 0; slice < SLICES / 4; slice++)
        settled = highs->bytes[slice] > highs->bytes[settled] ? slice : settled;
    int first = settled;
    int last = settled;
    int rises = 0;
    for (int slice = SLICES / 4; slice < SLICES; slice++) {
        if (highs->bytes[slice] - highs->bytes[last] < resolution)
            continue;
        first = rises++ ? first : slice;
        last = slice;
    }
    if (rises < LEAST_RISES || trend_of(highs->bytes, SLICES, resolution).kind != TREND_GROWTH)
        return;
    int64_t taken_us = holder_moment(holder, highs->moments[last])->time_us -
                       holder_moment(holder, highs->moments[first])->time_us;
    Growth growth = {holder,
                     owner,
                     fastest_account(holder, owner, highs->moments[first], highs->moments[last]),
                     highs->bytes[last] - highs->bytes[settled],
                     (double)(highs->bytes[last] - highs->bytes[first]) * G_USEC_PER_SEC /
                         (double)MAX(taken_us, 1),
                     NAN};
    g_array_append_val(growths, growth);
}

/* Later readings have the other ranks' ends in them. */
static int64_t free_at_last_work(const Holder *holder)
{
    guint at = holder->moments->len - 1;
    while (at > 1 && holder_moment(holder, at - 1)->work == holder_last(holder)->work)
        at--;
    return MAX(MIN(holder_moment(holder, at)->free_bytes,
                   holder_moment(holder, MAX(at - 1, 1))->free_bytes),
               0);
}

/* All ranks on one GPU fill it together. */
static void find_time_left(const GArray *growths)
{
    g_autoptr(GHashTable) rates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < growths->len; i++) {
        const Growth *growth = &g_array_index(growths, Growth, i);
        if (!g_hash_table_contains(rates, growth->holder->uuid))
            g_hash_table_insert(rates, (char *)growth->holder->uuid, g_new0(double, 1));
        *(double *)g_hash_table_lookup(rates, growth->holder->uuid) +=
            owner_is_on_gpu(growth->owner) ? growth->bytes_per_s : 0;
    }
    for (guint i = 0; i < growths->len; i++) {
        Growth *growth = &g_array_index(growths, Growth, i);
        if (owner_is_on_gpu(growth->owner) && growth->holder->total_bytes)
            growth->seconds_left = (double)free_at_last_work(growth->holder) /
                                   *(double *)g_hash_table_lookup(rates, growth->holder->uuid);
    }
}

GrowthVerdict growth_verdict(const Recording *recording)
{
    GrowthVerdict verdict = {g_array_new(FALSE, FALSE, sizeof(Growth)), 0};
    for (guint i = 0; i < recording->holders->len; i++) {
        const Holder *holder = recording->holders->pdata[i];
        if (holder_last(holder)->work < LEAST_WORK) {
            verdict.unjudged++;
            continue;
        }
        Highs highs[OWNERS] = {0};
        find_highs(holder, highs);
        for (Owner owner = 0; owner < OWNERS; owner++)
            judge_owner(holder, owner, &highs[owner], verdict.growths);
    }
    find_time_left(verdict.growths);
    return verdict;
}

void growth_verdict_clear(GrowthVerdict *verdict)
{
    g_clear_pointer(&verdict->growths, g_array_unref);
}
