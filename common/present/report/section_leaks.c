/* The leak verdict on each loop, with a line for each rank. */
#include "judge/leaks.h"
#include "present/report/sections.h"

#include <string.h>

#define LONGEST_RANKS 60

typedef enum { LOOP_LEAKS, LOOP_UNJUDGED, LOOP_CLEAN, OUTCOMES } Outcome;

typedef struct {
    const Entry *entry;
    GArray *ends; /* the seq of each `cycle` step; none if the loop cannot be judged */
    Outcome outcome;
    GStrv findings;
} Loop;

static void loop_clear(gpointer data)
{
    Loop *loop = data;
    g_array_unref(loop->ends);
    g_strfreev(loop->findings);
}

static Loop judge(const Entry *entry)
{
    Loop loop = {entry, leaks_find_cycles(entry->item), LOOP_UNJUDGED, NULL};
    g_auto(GStrv) leaks = leaks_describe(entry->item);
    if (*leaks)
        loop.outcome = LOOP_LEAKS;
    else if (loop.ends->len && !entry->state)
        loop.outcome = LOOP_CLEAN;
    g_autoptr(GStrvBuilder) findings = g_strv_builder_new();
    if (entry->why || !loop.ends->len)
        g_strv_builder_add(findings,
                           entry->why ? entry->why : "there are too few whole cycles to judge");
    g_auto(GStrv) lines = leaks_findings(entry->item);
    g_strv_builder_addv(findings, (const char **)lines);
    loop.findings = g_strv_builder_end(findings);
    return loop;
}

/* One rank's rise since the first cycle, whose one-time costs would dwarf a slow leak. NULL if any
 * of it is unknown. */
static GArray *trace(const Loop *loop, Metric metric, int repeat, int rank)
{
    const CaseResult *item = loop->entry->item;
    g_autoptr(GArray) points = g_array_sized_new(FALSE, FALSE, sizeof(Point), loop->ends->len);
    int64_t start = case_cell(item, repeat, g_array_index(loop->ends, int, 0), rank)->level[metric];
    for (guint cycle = 0; cycle < loop->ends->len; cycle++) {
        const Cell *end = case_cell(item, repeat, g_array_index(loop->ends, int, cycle), rank);
        Point point = {cycle + 1, known_difference(end->level[metric], start)};
        if (point.y == UNKNOWN)
            return NULL;
        g_array_append_val(points, point);
    }
    return g_steal_pointer(&points);
}

static char *name_ranks_of(const Line *line, int ranks)
{
    g_autofree bool *chosen = g_new0(bool, ranks);
    int count = 0;
    for (guint i = 0; i < line->members->len; i++) {
        count += !chosen[g_array_index(line->members, guint, i)];
        chosen[g_array_index(line->members, guint, i)] = true;
    }
    g_autofree char *name = format_ranks(chosen, ranks);
    return strlen(name) > LONGEST_RANKS ? g_strdup_printf("%d ranks", count)
                                        : g_steal_pointer(&name);
}

/* Repeats are not reduced to a median, which would hide a leak that changes its rank. */
static void add_chart(Page *page, const Loop *loop, Metric metric)
{
    const CaseResult *item = loop->entry->item;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_ptr_array_add(entries, (Entry *)loop->entry);
    g_autofree char *kind = g_strconcat("leaks ", metrics[metric].name, NULL);
    g_autofree char *what = g_strconcat("Rise in ", metrics[metric].title, NULL);
    g_autoptr(Chart) chart =
        entries_chart(entries, kind, what, "Each rank, since the end of its first cycle");
    chart->x_title = "cycles";
    chart->counts = !metrics[metric].in_bytes;
    for (int run = 0; run < item->repeats * item->ranks; run++) {
        g_autoptr(GArray) points = trace(loop, metric, run / item->ranks, run % item->ranks);
        if (!points)
            return;
        chart_lines_add(chart, points, run % item->ranks);
    }
    chart_lines_sort(chart);
    chart_lines_fold(chart);
    bool is_mean = metric == METRIC_GPU && case_has_reading(item, READING_DIVIDED);
    for (guint i = 0; i < chart->lines->len; i++) {
        Line *line = chart->lines->pdata[i];
        if (!line->name)
            line->name =
                is_mean ? g_strdup("mean over a GPU's ranks") : name_ranks_of(line, item->ranks);
    }
    if (item->repeats > 1)
        g_ptr_array_add(chart->notes,
                        g_strdup_printf("Each of the %d repeats is drawn.", item->repeats));
    page_chart(page, g_steal_pointer(&chart));
}

static const Tone outcome_tones[OUTCOMES] = {TONE_BAD, TONE_WARNING, TONE_GOOD};

static void add_loop(Page *page, const Loop *loop, bool is_only)
{
    static const char *const badges[OUTCOMES] = {"LEAK", "no verdict", "no leak"};
    g_autofree char *title = entry_title(loop->entry);
    page_open_box(page, outcome_tones[loop->outcome], badges[loop->outcome], title,
                  loop->outcome != LOOP_CLEAN || is_only);
    page_list(page, loop->findings, g_strv_length(loop->findings));
    for (Metric metric = 0; loop->ends->len && metric < METRICS; metric++) {
        if (metric == METRIC_GPU || leaks_metric_grows(loop->entry->item, metric))
            add_chart(page, loop, metric);
    }
    put(page->body, "</details>\n");
}

static void add_tile(Page *page, const guint counts[OUTCOMES])
{
    static const char *const figures[OUTCOMES] = {"LEAK", "No verdict", "None"};
    Outcome gravest = LOOP_LEAKS;
    while (gravest < LOOP_CLEAN && !counts[gravest])
        gravest++;
    guint all = counts[LOOP_LEAKS] + counts[LOOP_UNJUDGED] + counts[LOOP_CLEAN];
    g_autofree char *detail =
        gravest == LOOP_CLEAN
            ? g_strdup_printf("in %u loop%s", all, plural(all))
            : g_strdup_printf("in %u of %u loop%s", counts[gravest], all, plural(all));
    page_tile(page, "leaks", outcome_tones[gravest], "Leaks", figures[gravest], detail);
}

static int gravest_first(gconstpointer left, gconstpointer right)
{
    return (int)((const Loop *)left)->outcome - (int)((const Loop *)right)->outcome;
}

void section_leaks(Page *page)
{
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(Loop));
    g_array_set_clear_func(loops, loop_clear);
    guint counts[OUTCOMES] = {0};
    /* A clean run in a later file does not undo a leak, so no entry is left out here. */
    for (guint i = 0; i < page->entries->len; i++) {
        if (!((const Entry *)page->entries->pdata[i])->has_cycles)
            continue;
        Loop loop = judge(page->entries->pdata[i]);
        g_array_append_val(loops, loop);
        counts[loop.outcome]++;
    }
    if (!loops->len)
        return;
    add_tile(page, counts);
    page_heading(page, "leaks", "Leaks",
                 "Whether anything keeps growing as a loop repeats. \"No leak\" clears NCCL in "
                 "these calls, and says nothing of the framework above it.");
    g_array_sort(loops, gravest_first);
    guint first_clean = loops->len - counts[LOOP_CLEAN];
    bool folds = first_clean && counts[LOOP_CLEAN];
    for (guint i = 0; i < loops->len; i++) {
        if (folds && i == first_clean)
            put(page->body, "<details class=\"more\"><summary>No leak in %u more</summary>\n",
                counts[LOOP_CLEAN]);
        add_loop(page, &g_array_index(loops, Loop, i), loops->len == 1);
    }
    if (folds)
        put(page->body, "</details>\n");
}
