/* Peak memory, stacked by step: by release, and by setting where there is only one release. */
#include "base/sort.h"
#include "report/peaks.h"
#include "report/sections.h"

/* Files from different days can differ in more than the release, which would get the blame. */
static void note_other_differences(Chart *chart, const GPtrArray *family)
{
    const CaseResult *first = NULL;
    bool differs[FACTS] = {false};
    for (guint i = 0; i < family->len; i++) {
        const Entry *entry = family->pdata[i];
        if (entry->state)
            continue;
        first = first ? first : entry->item;
        g_autoptr(GArray) differences = circumstances_differences(first->facts, entry->item->facts);
        for (guint j = 0; j < differences->len; j++)
            differs[g_array_index(differences, Difference, j).fact] = true;
    }
    for (Fact fact = 0; fact < FACTS; fact++) {
        if (differs[fact] && fact_info[fact].is_given)
            lines_add(chart->notes, "These runs also differ in %s, which may cause a jump.",
                      fact_info[fact].title);
    }
}

static Chart *chart_of(const GPtrArray *family, bool by_release)
{
    g_autofree char *what =
        g_strdup_printf("Peak GPU memory by %s release",
                        case_library_title(((const Entry *)family->pdata[0])->item));
    Chart *chart = by_release ? entries_chart(family, "releases", what, PEAK_LEGEND)
                              : entries_chart(family, "settings", "Peak GPU memory", PEAK_LEGEND);
    g_autoptr(Words) shared = entries_shared(family);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < family->len; i++) {
        const Entry *entry = family->pdata[i];
        g_autofree char *own = entry_settings(entry, shared);
        const char *plain = by_release || family->len == 1 ? entry->item->label : "(default)";
        g_ptr_array_add(names, g_strdup(*own ? own : plain));
    }
    peaks_add_bars(chart, family, names);
    if (by_release) {
        peaks_mark_jumps(chart);
        note_other_differences(chart, family);
    }
    return chart;
}

/* The largest rise to a new high, or else the largest fall. Any other would name a release that
 * is better than an earlier one. */
static const Bar *largest_jump(const Chart *chart)
{
    const Bar *rise = chart->bars->pdata[0];
    const Bar *fall = rise;
    int64_t highest = 0;
    for (guint i = 0; i < chart->bars->len; i++) {
        const Bar *bar = chart->bars->pdata[i];
        rise = bar->total > highest && bar->jump > rise->jump ? bar : rise;
        fall = bar->jump < fall->jump ? bar : fall;
        highest = MAX(highest, bar->total);
    }
    return rise->jump ? rise : fall;
}

static int steepest_first(gconstpointer left, gconstpointer right)
{
    int64_t a = largest_jump(*(const Chart *const *)left)->jump;
    int64_t b = largest_jump(*(const Chart *const *)right)->jump;
    return ORDER_OF(ABS(b), ABS(a));
}

static void add_tile(Page *page, const Chart *chart)
{
    const Bar *bar = largest_jump(chart);
    if (!bar->jump)
        return;
    g_autofree char *number = format_number(in_mib(bar->jump), true);
    g_autofree char *figure = g_strconcat(number, " MiB", NULL);
    g_autofree char *release = shorten(bar->name, 30);
    g_autofree char *detail = g_strdup_printf("in %s: %s", release, bar->cause);
    page_tile(page, chart->name, TONE_PLAIN, "Largest jump", figure, detail);
}

static void add_charts(Page *page, bool by_release, const char *id, const char *title,
                       const char *lead)
{
    g_autoptr(GPtrArray) families = page_families(page, by_release);
    if (!families->len)
        return;
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    for (guint i = 0; i < families->len; i++)
        g_ptr_array_add(charts, chart_of(families->pdata[i], by_release));
    g_ptr_array_sort(charts, steepest_first);
    page_heading(page, id, title, lead);
    for (guint i = 0; i < charts->len; i++)
        page_chart(page, charts->pdata[i]);
    add_tile(page, charts->pdata[0]);
}

void section_peaks(Page *page)
{
    add_charts(page, true, "releases", "By release",
               "The most that each release held, split by the steps that raised it. Arrows mark "
               "a change from the last figure above that is beyond the gate's default tolerance, "
               "and name the step that moved most.");
    add_charts(page, false, "settings", "By step",
               "The most that each case of one release held, split by the steps that raised it.");
}
