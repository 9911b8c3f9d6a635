/* Peak memory, stacked by step: by release, and by setting where there is only one release. */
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

static void add_charts(Page *page, bool by_release, const char *id, const char *title,
                       const char *lead)
{
    g_autoptr(GPtrArray) families = page_families(page, by_release);
    if (!families->len)
        return;
    page_heading(page, id, title, lead);
    for (guint i = 0; i < families->len; i++)
        page_chart(page, chart_of(families->pdata[i], by_release));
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
