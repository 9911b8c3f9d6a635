/* The leak verdict on each loop, with a line for each rank. */
#include "report/sections.h"
#include "tables/leak_table.h"

#define LONGEST_RANKS 60

static const Tone outcome_tones[LEAK_OUTCOMES] = {TONE_BAD, TONE_WARNING, TONE_GOOD};

/* Adds one rank's rise since the first cycle, whose one-time costs would dwarf a slow leak. */
static void add_rank(Chart *chart, const LeakVerdict *loop, Metric metric, int repeat, int rank)
{
    const int *ends = (const int *)(void *)loop->ends->data;
    int64_t start = case_cell(loop->item, repeat, ends[0], rank)->level[metric];
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));
    for (guint cycle = 0; cycle < loop->ends->len; cycle++) {
        int64_t level = case_cell(loop->item, repeat, ends[cycle], rank)->level[metric];
        Point point = {cycle + 1, known_difference(level, start)};
        if (point.y != UNKNOWN)
            g_array_append_val(points, point);
    }
    chart_add_line(chart, points, rank);
}

/* Repeats are not reduced to a median, which would hide a leak that changes its rank. */
static void add_chart(Page *page, const LeakVerdict *loop, Metric metric)
{
    const CaseResult *item = loop->item;
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    g_ptr_array_add(group, (CaseResult *)item);
    Chart *chart = group_chart(group, text_format("leaks %s", metrics[metric].name),
                               text_format("Rise in %s", metrics[metric].title),
                               "Each rank and repeat, since the end of its first cycle");
    chart->x_title = "cycles";
    chart->counts = !metrics[metric].in_bytes;
    for (int run = 0; run < item->repeats * item->key.ranks; run++)
        add_rank(chart, loop, metric, run / item->key.ranks, run % item->key.ranks);
    chart_choose_lines(chart);
    bool is_mean = metric == METRIC_GPU && case_has_reading(item, READING_DIVIDED);
    FOR_EACH (Series, line, chart->series) {
        g_autofree bool *chosen = g_new0(bool, item->key.ranks);
        for (guint j = 0; j < line->members->len; j++)
            chosen[g_array_index(line->members, int, j)] = true;
        line->name = shorten(format_ranks(is_mean ? NULL : chosen, item->key.ranks), LONGEST_RANKS);
    }
    page_chart(page, chart);
}

static void add_loop(Page *page, const LeakVerdict *loop, bool is_only)
{
    g_autoptr(GPtrArray) lines = leak_verdict_lines(loop);
    const char *why = trouble_of(loop->item).why;
    if (why || !loop->ends->len)
        lines_add(lines, "%s", why ? why : "there are too few whole cycles to judge");
    page_open_box(page, outcome_tones[loop->outcome], leak_outcome_words[loop->outcome],
                  case_key_title(&loop->item->key, loop->item->label),
                  loop->outcome != LEAK_NONE || is_only);
    page_list(page, lines);
    for (Metric metric = 0; loop->ends->len && metric < METRICS; metric++) {
        if (metric == METRIC_GPU || leak_verdict_growth(loop, metric))
            add_chart(page, loop, metric);
    }
    put(page->body, "</details>\n");
}

static int gravest_first(gconstpointer left, gconstpointer right)
{
    return (int)(*(const LeakVerdict *const *)left)->outcome -
           (int)(*(const LeakVerdict *const *)right)->outcome;
}

void section_leaks(Page *page)
{
    g_autoptr(GPtrArray) loops = g_ptr_array_new_with_free_func((GDestroyNotify)leak_verdict_free);
    /* A clean run in a later file does not undo a leak, so no case is left out here. */
    for (guint i = 0; i < page->cases->len; i++) {
        if (case_is_loop(page->cases->pdata[i]))
            g_ptr_array_add(loops, leak_verdict_new(page->cases->pdata[i]));
    }
    if (!loops->len)
        return;
    g_ptr_array_sort(loops, gravest_first);
    LeakOutcome gravest = ((const LeakVerdict *)loops->pdata[0])->outcome;
    page_heading(page, "leaks", outcome_tones[gravest],
                 text_format("Leaks: %s", leak_outcome_words[gravest]),
                 "Whether anything keeps growing as a loop repeats. \"No leak\" clears NCCL in "
                 "these calls, and says nothing of the framework above it.");
    for (guint i = 0; i < loops->len; i++)
        add_loop(page, loops->pdata[i], loops->len == 1);
}
