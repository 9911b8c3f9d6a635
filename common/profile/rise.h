/* Whether a level keeps rising as a job works. docs/methods.md gives the method. */
#pragma once

#include "base/each.h"

#include <stdbool.h>
#include <stdint.h>

/* It holds until the next one. */
typedef struct {
    int64_t work, level;
} Level;

typedef struct {
    const Level *levels; /* by their work; the first is at 0 */
    guint count;
    int64_t all_work;   /* the job's */
    int64_t resolution; /* a smaller step is noise */
    int64_t room;       /* how far it could rise before the job fails, or G_MAXINT64 */
    bool is_cyclic;     /* each fall is one of a cycle, and so may come again */
} Course;

typedef struct {
    int64_t size;      /* what was added after the warm-up and has stayed. With 0, so is the rest */
    int64_t late_size; /* the part after a third of the work, as a first step may take that long */
    bool goes_on;
    int steps;
    guint base, first,
        top; /* the level that it rose from, and those at its first step and its last */
} Rise;

Rise rise_of(Course course);
