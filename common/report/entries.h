/* The cases of all files in one order, with what can be drawn of each, and ways to group them. */
#pragma once

#include "model/fabric.h"
#include "report/chart.h"
#include "results/figures.h"
#include "tables/leaks.h"

typedef struct {
    const CaseResult *item;
    const char *source;
    const char *gpu;
    Words *settings;    /* parameters, settings, ranks, fabric, and nodes where there are several */
    LeakVerdict *leaks; /* NULL unless its plan has a loop that is judged for leaks */

    /* Both are NULL when every step has a GPU figure that can be trusted. */
    const char *state; /* "oom", "disturbed" ... */
    const char *why;

    bool is_superseded; /* a later file has the same case, label and GPU */
} Entry;

/* The Entry of each case in `files`, by benchmark, release and settings. They borrow from those. */
GPtrArray *entries_new(const GPtrArray *files);

/* Arrays of the entries that have one key, in order. A NULL key leaves an entry out. */
GPtrArray *entries_group(const GPtrArray *entries, const char *(*key_of)(const Entry *));

bool entries_have_one_label(const GPtrArray *entries);

/* The settings that all of the entries, of which there is at least one, have. */
Words *entries_shared(const GPtrArray *entries);

/* The entry's settings, without any that `shared` names. That may be NULL. */
const char *entry_settings(const Entry *entry, Words *shared);

/* That of its case, with its label. */
const char *entry_title(const Entry *entry);

/* Their CaseResults. */
GPtrArray *entries_cases(const GPtrArray *entries);

/*
 * A chart of the entries, as yet with nothing to draw. It has `what` and their benchmark for a
 * title, `legend` and what they share for a subtitle, and notes on where they ran. `kind` starts
 * its name.
 */
Chart *entries_chart(const GPtrArray *entries, const char *kind, const char *what,
                     const char *legend);
