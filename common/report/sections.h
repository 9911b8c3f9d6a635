/* The sections of the page, and what they are written with. One with nothing to say adds nothing.
 */
#pragma once

#include "report/canvas.h"
#include "report/entries.h"
#include "report/page.h"

typedef struct {
    PageInput input;
    GPtrArray *entries; /* every case, as an Entry */
    GPtrArray *drawn;   /* those that no later file has too */
    GPtrArray *charts;
    GHashTable *chart_names;
    GString *tiles, *contents, *body;
} Page;

void section_gate(Page *page);
void section_recordings(Page *page);
void section_peaks(Page *page);
void section_explanations(Page *page);
void section_curves(Page *page);
void section_leaks(Page *page);
void section_cases(Page *page);

/* Adds a heading, its entry in the contents, and a sentence on what follows. */
void page_heading(Page *page, const char *id, const char *title, const char *lead);

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_BAD } Tone;

/* Adds a headline at the top, which links to `id`. */
void page_tile(Page *page, const char *id, Tone tone, const char *title, const char *figure,
               const char *detail);

/* Adds a chart, which the page then owns, and makes its name one that a file can have. */
void page_chart(Page *page, Chart *chart);

/* Starts a box that folds, with a badge and a title. The caller ends it with </details>. */
void page_open_box(Page *page, Tone tone, const char *badge, const char *title, bool is_open);

/* Adds a list of lines, if there are any. One that names thousands of ranks is shortened. */
void page_list(Page *page, char *const *lines, guint count);

void put_number_cell(GString *out, double number);

/*
 * The entries that share a chart: those that differ only in their release, and then those of one
 * release that differ in their settings, where the former leave any out. Not those with cycles.
 */
GPtrArray *page_families(const Page *page, bool by_release);
