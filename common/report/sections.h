/* The page's sections, and what they are written with. One with nothing to say adds nothing. */
#pragma once

#include "base/xml.h"
#include "report/groups.h"
#include "report/page.h"

typedef struct {
    PageInput input;
    GPtrArray *cases;  /* of all files, by benchmark, release and settings */
    GPtrArray *drawn;  /* those that no later file has too */
    StringSet *places; /* for the title */
    GPtrArray *charts;
    GHashTable *chart_names;
    GString *contents, *body;
} Page;

void section_gate(Page *page);
void section_recordings(Page *page);
void section_peaks(Page *page);
void section_explanations(Page *page);
void section_curves(Page *page);
void section_leaks(Page *page);
void section_cases(Page *page);

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_BAD } Tone;

/* Adds a heading, a link to it in that tone at the top, and a sentence on what follows. */
void page_heading(Page *page, const char *id, Tone tone, const char *title, const char *lead);

/* Takes a chart, and makes its name one that a file can have. An empty one is left out. */
void page_chart(Page *page, Chart *chart);

/* Starts a box that folds, with a badge and a title. The caller ends it with </details>. */
void page_open_box(Page *page, Tone tone, const char *badge, const char *title, bool is_open);

/* Adds a list of lines. One that names thousands of ranks is shortened. */
void page_list(Page *page, const GPtrArray *lines);

/* Adds what a command would print. Its tables keep their columns, and its sentences wrap. */
void page_text(Page *page, const char *text);
