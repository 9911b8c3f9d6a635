/*
 * A job has no cycles, so its work is cut into equal slices, and those are judged as a leak loop's
 * cycles are. Time would not do: a job spends much of it on starting, with nothing launched.
 */
#include "profile/growth.h"

#include "model/trend.h"

#include <math.h>

#define SLICES 64
#define LEAST_WORK 512
#define HOST_RESOLUTION_BYTES (32 * MIB)

/* A cache that meets a few new sizes has fewer rises than this. */
#define LEAST_RISES 4

/* Not every trough is written, so the lows are noisy, and need more. */
#define LEAST_RISES_OF_LOWS 8

/* Highs that rise this much faster than the lows have a passing peak in them. */
#define PEAK_FACTOR 1.25

/* An owner's level in each slice, and when it first had that. */
typedef struct {
    int64_t bytes[SLICES];
    guint moments[SLICES];
} Levels;

typedef struct {
    Levels highs, lows;
} Extremes;

static void set_level(Levels *levels, int slice, int64_t bytes, guint moment)
{
    levels->bytes[slice] = bytes;
    levels->moments[slice] = moment;
}

/* What is held as a slice begins counts for its high, and for its low only if it has no reading. */
static void find_extremes(const Holder *holder, Extremes all[OWNERS])
{
    int64_t bytes[OWNERS] = {0};
    int64_t work = holder_last(holder)->work;
    int slice = 0;
    for (guint at = 1; at < holder->moments->len; at++) {
        int own = (int)(holder_moment(holder, at)->work * SLICES / (work + 1));
        bool is_first = slice < own;
        bool is_leaving =
            holder_moment(holder, at)->work == work; /* and may free all that it has kept */
        for (; slice < own; slice++) {
            for (Owner owner = 0; owner < OWNERS; owner++) {
                set_level(&all[owner].highs, slice + 1, bytes[owner], at - 1);
                set_level(&all[owner].lows, slice + 1, bytes[owner], at - 1);
            }
        }
        holder_advance(holder, at, bytes);
        for (Owner owner = 0; owner < OWNERS; owner++) {
            if (bytes[owner] > all[owner].highs.bytes[slice])
                set_level(&all[owner].highs, slice, bytes[owner], at);
            if (!is_leaving && (is_first || bytes[owner] < all[owner].lows.bytes[slice]))
                set_level(&all[owner].lows, slice, bytes[owner], at);
        }
    }
}

static guint hash_holding(gconstpointer account)
{
    return g_str_hash(((const Account *)account)->name) + ((const Account *)account)->comm;
}

/* Accounts of one owner that differ only in their call sites. */
static gboolean are_one_holding(gconstpointer first, gconstpointer second)
{
    const Account *a = first;
    const Account *b = second;
    return a->comm == b->comm && g_str_equal(a->name, b->name);
}

/* An account of the library and communicator that have most of the owner's rise, or NULL. */
static const Account *fastest_account(const Holder *holder, Owner owner, guint from, guint to)
{
    g_autoptr(GArray) charges = holder_charges_between(holder, from, to);
    g_autoptr(GHashTable) rises =
        g_hash_table_new_full(hash_holding, are_one_holding, NULL, g_free);
    int64_t total_bytes = 0;
    for (guint i = 0; owner < OWNER_PINNED && i < charges->len; i++) {
        const Charge *charge = &g_array_index(charges, Charge, i);
        Account *account = process_account(holder->process, charge->account);
        if (account->owner != owner)
            continue;
        if (!g_hash_table_contains(rises, account))
            g_hash_table_insert(rises, account, g_new0(int64_t, 1));
        *(int64_t *)g_hash_table_lookup(rises, account) += charge->added_bytes;
        total_bytes += charge->added_bytes;
    }
    const Account *fastest = NULL;
    int64_t most_bytes = MAX(total_bytes / 2, 0);
    for (guint i = 0; i < charges->len; i++) {
        const Account *account =
            process_account(holder->process, g_array_index(charges, Charge, i).account);
        const int64_t *rise = account->owner == owner ? g_hash_table_lookup(rises, account) : NULL;
        if (rise && *rise > most_bytes) {
            fastest = account;
            most_bytes = *rise;
        }
    }
    return fastest;
}

/* The new highs of some levels after their first quarter. */
typedef struct {
    int count;
    bool goes_on;
    Growth growth;
} Rises;

static Rises find_rises(const Holder *holder, Owner owner, const Levels *levels)
{
    int64_t resolution = owner < OWNER_PINNED ? GRANULE_BYTES : HOST_RESOLUTION_BYTES;
    int settled = 0;
    for (int slice = 0; slice < SLICES / 4; slice++)
        settled = levels->bytes[slice] > levels->bytes[settled] ? slice : settled;
    int first = settled;
    int last = settled;
    int count = 0;
    for (int slice = SLICES / 4; slice < SLICES; slice++) {
        if (levels->bytes[slice] - levels->bytes[last] < resolution)
            continue;
        first = count++ ? first : slice;
        last = slice;
    }
    if (count < 2)
        return (Rises){0};
    int64_t taken_us = holder_moment(holder, levels->moments[last])->time_us -
                       holder_moment(holder, levels->moments[first])->time_us;
    Growth growth = {holder,
                     owner,
                     fastest_account(holder, owner, levels->moments[first], levels->moments[last]),
                     levels->bytes[last] - levels->bytes[settled],
                     (double)(levels->bytes[last] - levels->bytes[first]) * G_USEC_PER_SEC /
                         (double)MAX(taken_us, 1),
                     NAN};
    return (Rises){count, trend_of(levels->bytes, SLICES, resolution).kind == TREND_GROWTH, growth};
}

/* The highs are exact, but a passing peak can hide a leak from them, or be taken for a part of it.
 */
static void judge_owner(const Holder *holder, Owner owner, const Extremes *extremes,
                        GrowthVerdict *verdict)
{
    Rises lows = find_rises(holder, owner, &extremes->lows);
    Rises highs = find_rises(holder, owner, &extremes->highs);
    bool highs_grow = highs.goes_on && highs.count >= LEAST_RISES;
    if (lows.goes_on && lows.count >= LEAST_RISES_OF_LOWS &&
        (!highs_grow || highs.growth.bytes_per_s > PEAK_FACTOR * lows.growth.bytes_per_s))
        g_array_append_val(verdict->growths, lows.growth);
    else if (highs_grow)
        g_array_append_val(verdict->growths, highs.growth);
    else if (owner < OWNER_PINNED && highs.growth.risen_bytes > verdict->late_rise.risen_bytes)
        verdict->late_rise = highs.growth;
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
    GrowthVerdict verdict = {.growths = g_array_new(FALSE, FALSE, sizeof(Growth)),
                             .late_rise = {.seconds_left = NAN}};
    for (guint i = 0; i < recording->holders->len; i++) {
        const Holder *holder = recording->holders->pdata[i];
        if (holder_last(holder)->work < LEAST_WORK) {
            verdict.unjudged++;
            continue;
        }
        Extremes extremes[OWNERS] = {0};
        find_extremes(holder, extremes);
        for (Owner owner = 0; owner < OWNERS; owner++)
            judge_owner(holder, owner, &extremes[owner], &verdict);
    }
    find_time_left(verdict.growths);
    return verdict;
}

void growth_verdict_clear(GrowthVerdict *verdict)
{
    g_clear_pointer(&verdict->growths, g_array_unref);
}
