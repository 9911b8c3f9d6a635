#include "profile/rise.h"

/* So much of the work is the warm-up, and so much at the end may be a clean-up or a test pass. */
#define QUARTER 4

/* A cache that meets a larger size now and then has fewer steps than the second, of any size. */
#define LEAST_LIKE_STEPS 3
#define LEAST_STEPS 7
#define LIKENESS 1.25

/*
 * Where the middle of a rise lies between its first step and the time by which another was due. A
 * steady one has it at 0.5, one that follows the logarithm of the work at 0.39.
 */
#define LEAST_MIDDLE 0.41
#define DUE_AFTER_GAPS 1.5

#define OVERDUE_AFTER_CYCLES 4

/* The share of the work that a rise must last, and that one must which is freed before the end. */
#define LEAST_SPAN 0.2
#define LEAST_SPAN_IF_FREED 0.35

typedef struct {
    guint at;
    double work, size;
} Step;

/* The last level of those that are not after that work. */
static guint level_at(const Course *course, int64_t work)
{
    guint at = course->count - 1;
    while (at > 0 && course->levels[at].work > work)
        at--;
    return at;
}

/* The last of the highest from one level to another. */
static guint highest(const Course *course, guint from, guint to)
{
    guint top = from;
    for (guint at = from; at <= to; at++)
        top = course->levels[at].level >= course->levels[top].level ? at : top;
    return top;
}

/* The steps of what stays until `end`, which at any time is the least that is held from then on. */
static GArray *find_steps(const Course *course, guint base, guint end, int64_t cap)
{
    g_autofree int64_t *kept = g_new(int64_t, end + 1);
    kept[end] = MIN(course->levels[end].level, cap);
    for (guint at = end; at-- > base;)
        kept[at] = MIN(course->levels[at].level, kept[at + 1]);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    for (guint at = base + 1, last = base; at <= end; at++) {
        bool is_whole = at == end || course->levels[at + 1].work > course->levels[at].work;
        if (!is_whole || kept[at] - kept[last] < course->resolution)
            continue;
        Step step = {at, (double)course->levels[at].work, (double)(kept[at] - kept[last])};
        g_array_append_val(steps, step);
        last = at;
    }
    return steps;
}

typedef struct {
    guint largest;
    double sum, least, middle, longest_gap;
} Shape;

static Shape shape_of(const GArray *steps)
{
    const Step *all = (const Step *)(void *)steps->data;
    Shape shape = {.least = G_MAXDOUBLE};
    for (guint i = 0; i < steps->len; i++) {
        shape.largest = all[i].size > all[shape.largest].size ? i : shape.largest;
        shape.least = MIN(shape.least, all[i].size);
        shape.sum += all[i].size;
        shape.middle += (all[i].work - shape.middle) * all[i].size / shape.sum;
        shape.longest_gap = MAX(shape.longest_gap, i ? all[i].work - all[i - 1].work : 0);
    }
    return shape;
}

/* Whether a level that rose late was as high before, as one that each epoch clears is. */
static bool was_as_high(const Course *course, guint base, Rise rise)
{
    int64_t earlier = course->levels[highest(course, base, rise.first - 1)].level;
    return course->levels[rise.first].work > course->all_work * 2 / 5 &&
           earlier > course->levels[rise.top].level - rise.size / 2;
}

/* `until` is the work up to which it had the chance to go on. */
static bool keeps_its_pace(const Course *course, GArray *steps, int64_t until)
{
    Shape shape = shape_of(steps);
    /* One jump, as to another phase, says nothing about the rest. */
    if (steps->len && g_array_index(steps, Step, shape.largest).size > shape.sum / 2)
        shape = shape_of(g_array_remove_index(steps, shape.largest));
    if (steps->len < LEAST_LIKE_STEPS ||
        (steps->len < LEAST_STEPS &&
         g_array_index(steps, Step, shape.largest).size > LIKENESS * shape.least))
        return false;
    double first = g_array_index(steps, Step, 0).work;
    double last = g_array_index(steps, Step, steps->len - 1).work;
    double due = MAX(last, (double)until - DUE_AFTER_GAPS * shape.longest_gap);
    if (shape.middle - first < LEAST_MIDDLE * (due - first))
        return false;
    double span = 2 * (last - shape.middle) / (double)course->all_work;
    if (until < course->all_work)
        return span >= LEAST_SPAN_IF_FREED;
    /* A short one counts if, at its rate, it would use up the room in another such run. */
    return span >= LEAST_SPAN || shape.sum >= span * (double)course->room;
}

/* `cap` is the most that can be said to stay. */
static Rise rise_to(const Course *course, guint base, guint end, int64_t until, int64_t cap)
{
    g_autoptr(GArray) steps = find_steps(course, base, MAX(base, end), cap);
    if (!steps->len)
        return (Rise){0};
    Rise rise = {.size = (int64_t)shape_of(steps).sum,
                 .steps = (int)steps->len,
                 .base = base,
                 .first = g_array_index(steps, Step, 0).at,
                 .top = end};
    FOR_EACH_IN (const Step, step, steps)
        rise.late_size += 3 * step->work > (double)course->all_work ? (int64_t)step->size : 0;
    for (guint at = base; at < rise.first; at++)
        rise.base = course->levels[at].level < course->levels[rise.base].level ? at : rise.base;
    rise.goes_on = !was_as_high(course, base, rise) && keeps_its_pace(course, steps, until);
    return rise;
}

/* The last level that is below the one before, or `from` if there is none after that. */
static guint last_trough(const Course *course, guint from, guint end)
{
    while (end > from && course->levels[end].level >= course->levels[end - 1].level)
        end--;
    return end;
}

/*
 * What would stay if the level fell once more as far as it has, though not below its last deep
 * trough. In a job of a few steps, the layers of the last one would otherwise read as a leak.
 * Falls that are long overdue have ended, as they do once each level is the least of a whole cycle.
 */
static int64_t after_another_fall(const Course *course, guint base, guint end)
{
    int64_t high = 0;
    int64_t fall = 0;
    Level first = {0};
    Level trough = {0};
    int cycles = 0;
    bool has_risen = true;
    for (guint at = base; at < course->count; at++) {
        const Level *now = &course->levels[at];
        bool has_lasted = at + 1 == course->count || now[1].work > now->work;
        bool is_clean_up = at > end && now->level <= course->levels[base].level;
        if (!has_lasted || is_clean_up)
            continue;
        high = MAX(high, now->level);
        fall = MAX(fall, high - now->level);
        has_risen |= cycles && now->level > trough.level;
        if (!fall || 2 * (high - now->level) < fall || now->level >= now[-1].level)
            continue;
        cycles += has_risen;
        has_risen = false;
        trough = *now;
        first = cycles == 1 ? trough : first;
    }
    bool have_ended =
        cycles >= LEAST_LIKE_STEPS && (course->all_work - trough.work) * (cycles - 1) >
                                          OVERDUE_AFTER_CYCLES * (trough.work - first.work);
    return have_ended ? G_MAXINT64 : MAX(course->levels[end].level - fall, trough.level);
}

/* Up to its top, if most of it was freed after that and has not begun to come back. */
static Rise rise_until_freed(const Course *course, guint base, guint end)
{
    guint top = highest(course, base, end);
    int64_t half = (course->levels[base].level + course->levels[top].level) / 2;
    if (top == end || course->levels[end].level >= half)
        return (Rise){0};
    Rise rise = rise_to(course, base, top, course->levels[top + 1].work, G_MAXINT64);
    guint trough = last_trough(course, top, end);
    rise.goes_on &= course->levels[end].level - course->levels[trough].level <= rise.size / 16;
    return rise;
}

Rise rise_of(Course course)
{
    guint base = level_at(&course, course.all_work / QUARTER);
    guint late = level_at(&course, course.all_work - course.all_work / QUARTER);
    /* What a job frees after its last work, it had kept. */
    guint end = highest(&course, level_at(&course, course.all_work - 1), course.count - 1);
    int64_t cap = course.is_cyclic ? after_another_fall(&course, base, end) : G_MAXINT64;
    Rise to_end = rise_to(&course, base, end, course.all_work, cap);
    if (to_end.goes_on)
        return to_end;
    Rise freed = rise_until_freed(&course, base, end);
    if (freed.goes_on)
        return freed;

    /* A cache that is emptied now and then can hide a leak, which its troughs still show. */
    guint trough = last_trough(&course, late, end);
    if (trough <= late)
        return to_end;
    Rise to_trough = rise_to(&course, base, trough, course.all_work, cap);
    /* A level that comes and goes has risen only if its troughs have, or it ends on a new high. */
    bool ends_high = course.levels[end].level > course.levels[highest(&course, base, trough)].level;
    return ends_high && !to_trough.goes_on ? to_end : to_trough;
}
