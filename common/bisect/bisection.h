/* Finds where in a history something changed. */
#pragma once

#include "bisect/finding.h"
#include "bisect/history.h"

/* A change between two candidates, with none that could be used between them. */
typedef struct {
    Range range;
    GArray *findings; /* between the two, largest first */
    bool is_gradual;  /* the change is drift, and no two neighbours are to blame */
} Boundary;

typedef struct {
    History *history;
    const Focus *focus;
    GArray *findings;        /* between the ends */
    const Finding *followed; /* NULL when they do not differ, and for a survey */
    GArray *boundaries;      /* of Boundary: one for a search that followed something */
    StringSet *gaps;         /* the cases that could not be compared */
    bool is_survey;
    /* With boundaries: the followed finding across its own, or a survey's largest. */
    Finding headline;
    Range range;
} Bisection;

/* Follows the largest finding, first those against the bad end. A `survey` tries every pair. */
Bisection *bisection_run(History *history, const Focus *focus, bool survey, GError **error);

bool bisection_found_regression(const Bisection *bisection);

/* How much of the followed difference between the ends lies in the range: 1 for all of it. */
double bisection_share(const Bisection *bisection, Range range);
#define NEARLY_ALL 0.9
#define AT_LEAST_HALF 0.5

/* Why a candidate is of no use for what is followed, or for a survey; or NULL. */
const char *bisection_obstacle(const Bisection *bisection, int position);

/* Appends the answer. Its first line has the gist. */
void answer_write(const Bisection *bisection, GString *out);

/* For a FINDING_LEAK: appends the steps of a cycle in which the two differ. */
void leak_write_steps(const Finding *finding, GString *out);
