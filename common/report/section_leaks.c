/* The leak verdict on each loop, with a line for each rank. */
#include "report/sections.h"
#include "tables/leak_table.h"

#include <string.h>

#define LONGEST_RANKS 60

/* One rank's rise since the first cycle, whose one-time costs would dwarf a slow leak. NULL if any
 * of it is unknown. */
static GArray *trace(const Entry *entry, Metric metric, int repeat, int rank)
{
    const CaseResult *item = entry->item;
    g_autoptr(GArray) points =
        g_array_sized_new(FALSE, FALSE, sizeof(Point), entry->leaks->ends->len);
    int64_t start =
        case_cell(item, repeat, g_array_index(entry->leaks->ends, int, 0), rank)->level[metric];
    for (guint cycle = 0; cycle < entry->leaks->ends->len; cycle++) {
        const Cell *end =
            case_cell(item, repeat, g_array_index(entry->leaks->ends, int, cycle), rank);
        Point point = {cycle + 1, known_difference(end->level[metric], start)};
        if (point.y == UNKNOWN)
            return NULL;
        g_array_append_val(points, point);
    }
    return g_steal_pointer(&points);
}

static const char *name_ranks_of(const Line *line, int ranks)
{
    g_autofree bool *chosen = g_new0(bool, ranks);
    int count = 0;
    for (guint i = 0; i < line->members->len; i++) {
        count += !chosen[g_array_index(line->members, guint, i)];
        chosen[g_array_index(line->members, guint, i)] = true;
    }
    const char *name = format_ranks(chosen, ranks);
    return strlen(name) > LONGEST_RANKS ? text_format("%d ranks", count) : name;
}

/* Repeats are not reduced to a median, which would hide a leak that changes its rank. */
static void add_chart(Page *page, const Entry *entry, Metric metric)
{
    const CaseResult *item = entry->item;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_add(entries, (Entry *)entry);
    const char *kind = text_format("leaks %s", metrics[metric].name);
    const char *what = text_format("Rise in %s", metrics[metric].title);
    g_autoptr(Chart) chart =
        entries_chart(entries, kind, what, "Each rank, since the end of its first cycle");
    chart->x_title = "cycles";
    chart->counts = !metrics[metric].in_bytes;
    for (int run = 0; run < item->repeats * item->key.ranks; run++) {
        g_autoptr(GArray) points =
            trace(entry, metric, run / item->key.ranks, run % item->key.ranks);
        if (!points)
            return;
        chart_lines_add(chart, points, run % item->key.ranks);
    }
    chart_lines_sort(chart);
    chart_lines_fold(chart);
    bool is_mean = metric == METRIC_GPU && case_has_reading(item, READING_DIVIDED);
    for (guint i = 0; i < chart->lines->len; i++) {
        Line *line = chart->lines->pdata[i];
        line->name = is_mean ? format_ranks(NULL, 0) : name_ranks_of(line, item->key.ranks);
    }
    if (item->repeats > 1)
        lines_add(chart->notes, "Each of the %d repeats is drawn.", item->repeats);
    page_chart(page, g_steal_pointer(&chart));
}

static const Tone outcome_tones[LEAK_OUTCOMES] = {TONE_BAD, TONE_WARNING, TONE_GOOD};

static void add_loop(Page *page, const Entry *entry, bool is_only)
{
    g_autoptr(GPtrArray) lines = leak_verdict_lines(entry->leaks);
    if (entry->why || !entry->leaks->ends->len)
        g_ptr_array_insert(
            lines, 0,
            g_strdup(entry->why ? entry->why : "there are too few whole cycles to judge"));
    page_open_box(page, outcome_tones[entry->leaks->outcome],
                  leak_outcome_words[entry->leaks->outcome], entry_title(entry),
                  entry->leaks->outcome != LEAK_NONE || is_only);
    page_list(page, (char **)lines->pdata, lines->len);
    for (Metric metric = 0; entry->leaks->ends->len && metric < METRICS; metric++) {
        if (metric == METRIC_GPU || leak_verdict_growth(entry->leaks, metric))
            add_chart(page, entry, metric);
    }
    put(page->body, "</details>\n");
}

static int gravest_first(gconstpointer left, gconstpointer right)
{
    return (int)(*(const Entry *const *)left)->leaks->outcome -
           (int)(*(const Entry *const *)right)->leaks->outcome;
}

void section_leaks(Page *page)
{
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    /* A clean run in a later file does not undo a leak, so no entry is left out here. */
    for (guint i = 0; i < page->entries->len; i++) {
        Entry *entry = page->entries->pdata[i];
        if (entry->leaks)
            g_ptr_array_add(loops, entry);
    }
    if (!loops->len)
        return;
    g_ptr_array_sort(loops, gravest_first);
    LeakOutcome gravest = ((const Entry *)loops->pdata[0])->leaks->outcome;
    guint count = 0;
    for (guint i = 0; i < loops->len; i++)
        count += ((const Entry *)loops->pdata[i])->leaks->outcome == gravest;
    const char *share = text_format("in %u of %u loop%s", count, loops->len, plural(loops->len));
    page_tile(page, "leaks", outcome_tones[gravest], "Leaks", leak_outcome_words[gravest], share);
    page_heading(page, "leaks", "Leaks",
                 "Whether anything keeps growing as a loop repeats. \"No leak\" clears NCCL in "
                 "these calls, and says nothing of the framework above it.");
    for (guint i = 0; i < loops->len; i++)
        add_loop(page, loops->pdata[i], loops->len == 1);
}
