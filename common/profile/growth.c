/* Levels are judged against the job's work, not time, much of which a job spends starting. */
#include "profile/growth.h"

#include "base/sort.h"
#include "profile/lines.h"
#include "profile/rise.h"

#include <math.h>

/* A server captures its graphs first, and may have launched them in few calls. */
#define LEAST_WORK 16
#define LEAST_WORK_WITH_GRAPHS 512

#define LEAST_COMMS 3

/* An allocator that rises by less than this many times its tensors' rise only follows them. */
#define CACHE_FACTOR 4

/* What a level must add to count as a step, as a rise and as growth. */
typedef struct {
    int64_t step_bytes, rise_bytes, growth_bytes;
} Thresholds;

static Thresholds thresholds_of(Owner owner)
{
    if (owner == OWNER_HOST)
        return (Thresholds){8 * MIB, 128 * MIB, 96 * MIB};
    /* Kernels and pinned blocks come as they are first needed, for long and in small steps. */
    bool is_lazy = owner == OWNER_CODE || owner == OWNER_CONTEXT || owner == OWNER_PINNED;
    return (Thresholds){GRANULE_BYTES, 10 * MIB, is_lazy ? 64 * MIB : 10 * MIB};
}

/* One rank as it is judged. */
typedef struct {
    const Holder *holder;
    GPtrArray *tracks;
    GArray *found; /* of Growth */
} Judging;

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

static bool fills_gpu(Owner owner)
{
    return owner_is_on_gpu(owner) || owner == OWNER_TENSORS;
}

static const Held *held_in(const Track *track, guint at)
{
    return &g_array_index(track->held, Held, at);
}

typedef enum { IN_BYTES, IN_ALLOCATIONS } Measure;

static Rise find_rise(const Holder *holder, const Track *track, Measure measure)
{
    g_autofree Level *levels = g_new(Level, track->held->len);
    Course course = {.levels = levels,
                     .all_work = holder_last(holder)->work,
                     .resolution = 1,
                     .room = G_MAXINT64,
                     .is_cyclic = measure == IN_ALLOCATIONS || track->owner.owner == OWNER_HOST ||
                                  (track->owner.owner == OWNER_TENSORS && track->whole)};
    for (; course.count < track->held->len; course.count++) {
        const Held *held = held_in(track, course.count);
        int64_t work = holder_moment(holder, held->moment)->work;
        /* The last view of tensors has those that are only passing, as no earlier one has. */
        if (measure == IN_BYTES && track->owner.owner == OWNER_TENSORS && work == course.all_work)
            break;
        levels[course.count] = (Level){work, measure == IN_BYTES ? held->bytes : held->count};
    }
    Held most = track_at(track, track->peak);
    int64_t unit_bytes = measure == IN_BYTES ? 1 : MAX(most.bytes / MAX(most.count, 1), 1);
    if (measure == IN_BYTES)
        course.resolution = thresholds_of(track->owner.owner).step_bytes;
    if (fills_gpu(track->owner.owner) && holder->total_bytes)
        course.room = free_at_last_work(holder) / unit_bytes;
    return rise_of(course);
}

/* What one occurrence adds to a level, or 0 if that is not known. */
static int64_t step_bytes(const Track *track, Rise rise)
{
    /* The host and imports are seen only at readings, whose pace is not the job's. */
    if (track->owner.owner != OWNER_IMPORTED)
        return track->owner.owner == OWNER_HOST ? 0 : rise.size / rise.steps;
    Held most = track_at(track, track->peak);
    return most.count ? most.bytes / most.count : 0;
}

static Growth growth_of(const Holder *holder, const Track *track, Rise rise, Measure measure)
{
    const Held *first = held_in(track, rise.first);
    const Held *top = held_in(track, rise.top);
    int64_t taken_us =
        holder_moment(holder, top->moment)->time_us - holder_moment(holder, first->moment)->time_us;
    Growth growth = {.kind = rise.goes_on ? GROWTH_GOES_ON : GROWTH_ROSE,
                     .holder = holder,
                     .owner = {track->owner.owner, track->owner.name, top->bytes},
                     .line = track->line,
                     .stack = track->stack,
                     .top = top->moment,
                     .risen_bytes = rise.size,
                     .each_bytes = step_bytes(track, rise),
                     .bytes_per_s = (double)(top->bytes - first->bytes) * G_USEC_PER_SEC /
                                    (double)MAX(taken_us, 1),
                     .seconds_left = NAN};
    if (measure == IN_BYTES)
        return growth;
    const Held *base = held_in(track, rise.base);
    growth.risen_bytes = MAX(top->bytes - base->bytes, 0);
    growth.each_bytes = growth.risen_bytes / MAX(top->count - base->count, 1);
    /* The line may have made other things too, such as a workspace. Those are then left out. */
    bool is_all_alike = ABS(top->count * growth.each_bytes - top->bytes) <= top->bytes / 4;
    growth.count = is_all_alike ? top->count : top->count - base->count;
    growth.owner.bytes = is_all_alike ? top->bytes : growth.risen_bytes;
    growth.each_bytes = growth.owner.bytes / MAX(growth.count, 1);
    return growth;
}

/* Gives a level's rise the line that has most of it, if there is one. */
static void find_line(const Judging *judging, const Track *whole, Rise rise, Growth *growth)
{
    int64_t most_bytes = growth->risen_bytes / 2;
    FOR_EACH (const Track, track, judging->tracks) {
        if (track->whole != whole)
            continue;
        int64_t bytes = track_at(track, growth->top).bytes -
                        track_at(track, held_in(whole, rise.base)->moment).bytes;
        if (bytes > most_bytes) {
            most_bytes = bytes;
            growth->line = track->line;
            growth->stack = track->stack;
        }
    }
}

/* Whether both are used alike, and the first is still there at that time. */
static bool is_kept_alike(const Member *member, const Member *like, int64_t time_us)
{
    return member->holder == like->holder && member->ranks == like->ranks &&
           member->is_used == like->is_used && !member->has_failed &&
           (!member->has_ended || member->end_us > time_us);
}

/* Restates a rise of NCCL's as communicators, if those that are like its latest are most of it. */
static void count_comms(Growth *growth)
{
    const Process *process = growth->holder->process;
    int64_t time_us = holder_moment(growth->holder, growth->top)->time_us;
    const Member *latest = NULL;
    for (int i = 1; i < (int)process->members->len; i++) {
        const Member *member = process_member(process, i);
        if (member->holder == growth->holder && member->time_us <= time_us &&
            stack_line(process, member->stack) == growth->line)
            latest = member;
    }
    int64_t count = 0;
    int64_t bytes = 0;
    for (int i = 1; latest && i < (int)process->members->len; i++) {
        const Member *member = process_member(process, i);
        if (member <= latest && is_kept_alike(member, latest, time_us) &&
            stack_line(process, member->stack) == growth->line) {
            count++;
            bytes += member->most_bytes;
        }
    }
    /* One that gains graphs has most of the bytes itself. */
    if (!latest || count < LEAST_COMMS || latest->most_bytes * count < growth->risen_bytes / 2)
        return;
    growth->are_comms = true;
    growth->are_unused = !latest->is_used;
    growth->count = count;
    growth->owner.bytes = bytes;
    growth->each_bytes = bytes / count;
}

static void add_growth(const Judging *judging, Growth growth)
{
    if (growth.owner.owner == OWNER_NCCL && growth.kind == GROWTH_GOES_ON)
        count_comms(&growth);
    g_array_append_val(judging->found, growth);
}

/* PyTorch keeps each pinned block for its next use, so one that stays may well be free. */
static bool has_live_allocations(Share owner)
{
    return !owner_is_measured(owner.owner) &&
           !(owner.owner == OWNER_PINNED && g_str_has_prefix(owner.name, "libtorch"));
}

/*
 * Adds the owner's lines whose allocations keep adding up, and returns whether it did. Together
 * they must come to a granule, and show in the owner's sum: one line may just take over from
 * another.
 */
static bool judge_counts(const Judging *judging, const Track *whole)
{
    guint before = judging->found->len;
    Held risen = {0};
    for (guint i = 0; has_live_allocations(whole->owner) && i < judging->tracks->len; i++) {
        const Track *track = judging->tracks->pdata[i];
        Rise rise =
            track->whole == whole ? find_rise(judging->holder, track, IN_ALLOCATIONS) : (Rise){0};
        if (!rise.goes_on)
            continue;
        Growth growth = growth_of(judging->holder, track, rise, IN_ALLOCATIONS);
        risen.bytes += growth.risen_bytes;
        risen.count += rise.size;
        add_growth(judging, growth);
    }
    if (risen.bytes < GRANULE_BYTES ||
        (find_rise(judging->holder, whole, IN_ALLOCATIONS).size < risen.count / 2 &&
         find_rise(judging->holder, whole, IN_BYTES).size < risen.bytes / 2))
        g_array_set_size(judging->found, before);
    return judging->found->len > before;
}

/* Whether it rose by a material amount. If so, sets `growth`. */
static bool judge_level(const Judging *judging, const Track *track, Growth *growth)
{
    Thresholds thresholds = thresholds_of(track->owner.owner);
    if (track->owner.bytes < MIN(thresholds.rise_bytes, thresholds.growth_bytes))
        return false;
    Rise rise = find_rise(judging->holder, track, IN_BYTES);
    rise.goes_on &= rise.size >= thresholds.growth_bytes;
    if (!rise.goes_on && rise.size < thresholds.rise_bytes)
        return false;
    *growth = growth_of(judging->holder, track, rise, IN_BYTES);
    growth->is_warm_up = rise.late_size < thresholds.rise_bytes / 2;
    find_line(judging, track, rise, growth);
    return true;
}

static bool is_found(const Judging *judging, const char *line)
{
    FOR_EACH_IN (const Growth, growth, judging->found) {
        if (growth->line == line)
            return true;
    }
    return false;
}

/* Returns how far its lines rose in all. */
static int64_t judge_tensors(const Judging *judging, const Track *tensors)
{
    const Holder *holder = judging->holder;
    judge_counts(judging, tensors);
    FOR_EACH (const Track, track, judging->tracks) {
        Growth growth;
        if (track->whole != tensors || !judge_level(judging, track, &growth) ||
            is_found(judging, track->line))
            continue;
        /* A KV cache is replaced by ever larger ones, as a joined log is, but is then freed. */
        if (!holder->shortage.count &&
            (!holder->total_bytes || growth.risen_bytes < free_at_last_work(holder)))
            growth.kind = GROWTH_ROSE;
        add_growth(judging, growth);
    }
    int64_t risen_bytes = 0;
    for (guint i = 0; i < judging->found->len; i++)
        risen_bytes += g_array_index(judging->found, Growth, i).risen_bytes;
    return risen_bytes;
}

/* An allocator whose tensors are known is never growth itself. */
static void judge_reserved(const Judging *judging, const Track *tensors)
{
    int64_t tensors_rise_bytes = judge_tensors(judging, tensors);
    const Track *reserved = tracks_find(judging->tracks, OWNER_ALLOCATOR, TENSORS_ALLOCATOR);
    Growth growth;
    if (!reserved || !judge_level(judging, reserved, &growth) ||
        growth.risen_bytes < CACHE_FACTOR * tensors_rise_bytes)
        return;
    bool is_cache = growth.owner.bytes - tensors->owner.bytes >= growth.risen_bytes / 2;
    growth.kind = is_cache ? GROWTH_OF_CACHE : GROWTH_ROSE;
    add_growth(judging, growth);
}

/* By its parts. The whole counts where they tell nothing, as when they are not known. */
static void judge_host(const Judging *judging, Owner owner)
{
    Growth whole;
    bool has_risen = judge_level(judging, tracks_find(judging->tracks, owner, ""), &whole);
    bool is_told = false;
    FOR_EACH (const Track, track, judging->tracks) {
        Growth growth;
        if (track->whole || track->owner.owner != owner || !*track->owner.name)
            continue;
        bool grows = judge_counts(judging, track);
        /* malloc() goes on counting free pages that it has given back. */
        bool is_free = g_str_equal(track->owner.name, host_kinds[HOST_FREE_HEAP]);
        is_told |= grows;
        if (grows || (is_free && !has_risen) || !judge_level(judging, track, &growth))
            continue;
        /* A part's readings are the noisier. */
        if (has_risen && whole.kind == GROWTH_GOES_ON &&
            growth.risen_bytes > whole.risen_bytes * 3 / 4)
            growth.kind = GROWTH_GOES_ON;
        growth.kind = is_free ? GROWTH_OF_CACHE : growth.kind;
        is_told |= growth.kind != GROWTH_ROSE || (has_risen && whole.kind == GROWTH_ROSE);
        add_growth(judging, growth);
    }
    if (has_risen && !is_told)
        add_growth(judging, whole);
}

static void judge_holder(const Judging *judging)
{
    const Track *tensors = tracks_find(judging->tracks, OWNER_TENSORS, "");
    if (tensors)
        judge_reserved(judging, tensors);
    FOR_EACH (const Track, track, judging->tracks) {
        Share owner = track->owner;
        Growth growth;
        bool is_judged_apart = owner.owner >= OWNER_PINNED || track == tensors ||
                               (tensors && owner_holds_tensors(owner.owner, owner.name));
        if (!track->whole && !is_judged_apart && !judge_counts(judging, track) &&
            judge_level(judging, track, &growth))
            add_growth(judging, growth);
    }
    judge_host(judging, OWNER_PINNED);
    judge_host(judging, OWNER_HOST);
}

/* A communicator also pins memory and makes streams. */
static void mark_side_effects(GArray *found, unsigned ignored)
{
    for (guint i = 0; i < found->len && !(ignored >> OWNER_NCCL & 1); i++) {
        const Growth *cause = &g_array_index(found, Growth, i);
        for (guint j = 0; cause->are_comms && cause->line && j < found->len; j++) {
            Growth *growth = &g_array_index(found, Growth, j);
            growth->is_side_effect |= growth->line == cause->line && !growth->are_comms &&
                                      growth->owner.owner != OWNER_TENSORS;
        }
    }
}

/* All ranks on one GPU fill it together. */
static void find_time_left(const GArray *growths)
{
    g_autoptr(GHashTable) rates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    FOR_EACH_IN (const Growth, growth, growths) {
        if (!g_hash_table_contains(rates, growth->holder->uuid))
            g_hash_table_insert(rates, (char *)growth->holder->uuid, g_new0(double, 1));
        *(double *)g_hash_table_lookup(rates, growth->holder->uuid) +=
            fills_gpu(growth->owner.owner) ? growth->bytes_per_s : 0;
    }
    FOR_EACH_IN (Growth, growth, growths) {
        double rate = *(double *)g_hash_table_lookup(rates, growth->holder->uuid);
        if (fills_gpu(growth->owner.owner) && growth->holder->total_bytes && rate > 0)
            growth->seconds_left = (double)free_at_last_work(growth->holder) / rate;
    }
}

static int largest_first(gconstpointer first, gconstpointer second)
{
    const Growth *a = first;
    const Growth *b = second;
    if (a->is_side_effect != b->is_side_effect)
        return a->is_side_effect - b->is_side_effect;
    return ORDER_OF(b->risen_bytes, a->risen_bytes);
}

GrowthVerdict growth_verdict(const Recording *recording, unsigned ignored)
{
    GrowthVerdict verdict = {0};
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++)
        verdict.found[kind] = g_array_new(FALSE, FALSE, sizeof(Growth));
    FOR_EACH (const Holder, holder, recording->holders) {
        if (holder_last(holder)->work <
            (holder->process->graphs->len > 1 ? LEAST_WORK_WITH_GRAPHS : LEAST_WORK)) {
            verdict.unjudged++;
            continue;
        }
        g_autoptr(GPtrArray) tracks = holder_tracks(holder);
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Growth));
        judge_holder(&(Judging){holder, tracks, found});
        mark_side_effects(found, ignored);
        FOR_EACH_IN (const Growth, growth, found) {
            bool is_over_early = growth->kind == GROWTH_ROSE && growth->is_warm_up;
            if (!is_over_early && !(ignored >> growth->owner.owner & 1))
                g_array_append_vals(verdict.found[growth->kind], growth, 1);
        }
    }
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++)
        g_array_sort(verdict.found[kind], largest_first);
    find_time_left(verdict.found[GROWTH_GOES_ON]);
    return verdict;
}

void growth_verdict_clear(GrowthVerdict *verdict)
{
    for (GrowthKind kind = 0; kind < GROWTH_KINDS; kind++)
        g_clear_pointer(&verdict->found[kind], g_array_unref);
}
