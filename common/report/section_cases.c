/* The cases of the result files: those with no figures, where they ran, and all in a table. */
#include "report/sections.h"
#include "tables/summary.h"

static void add_box(Page *page, Tone tone, const char *title, const GPtrArray *lines)
{
    if (!lines->len)
        return;
    const char *badge = text_format("%u case%s", lines->len, plural(lines->len));
    page_open_box(page, tone, badge, title, tone == TONE_BAD);
    page_list(page, (char **)lines->pdata, lines->len);
    put(page->body, "</details>\n");
}

/* Such a file may lack whole cases, which no list can name. */
static GPtrArray *find_unfinished(const GPtrArray *files)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        const Results *file = files->pdata[i];
        bool has_gap = false;
        for (guint j = 0; j < file->cases->len; j++)
            has_gap |= ((const CaseResult *)file->cases->pdata[j])->gap != NULL;
        if (has_gap || results_are_partial(file))
            lines_add(lines, "%s %s, so whole cases may be absent.", file->source,
                      has_gap ? "lacks rows" : "is from a sweep that did not finish");
    }
    return lines;
}

static void add_troubles(Page *page)
{
    g_autoptr(GPtrArray) skipped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) broken = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < page->entries->len; i++) {
        const Entry *entry = page->entries->pdata[i];
        if (!entry->state)
            continue;
        const char *title = entry_title(entry);
        bool is_skipped = g_str_equal(entry->state, status_names[STATUS_SKIPPED]);
        lines_add(is_skipped ? skipped : broken, "%s, in %s: %s", title, entry->source, entry->why);
    }
    guint all = page->entries->len;
    const char *figure = text_format("%u of %u", all - skipped->len - broken->len, all);
    g_autoptr(GPtrArray) unfinished = find_unfinished(page->input.files);
    bool has_troubles = broken->len || skipped->len || unfinished->len;
    page_tile(page, has_troubles ? "troubles" : "cases",
              broken->len || unfinished->len ? TONE_BAD : TONE_PLAIN, "Cases measured", figure,
              has_troubles ? "see what was not" : "none failed or skipped");
    if (has_troubles)
        page_heading(page, "troubles", "Not measured",
                     "What has no figures that can be trusted for every step, and why.");
    page_list(page, (char **)unfinished->pdata, unfinished->len);
    add_box(page, TONE_BAD, "failed or unsound", broken);
    add_box(page, TONE_WARNING, "skipped", skipped);
}

static void add_site(Page *page)
{
    static const Fact facts[] = {FACT_GPU, FACT_DRIVER, FACT_NET_PLUGIN, FACT_HOST, FACT_INHERITED};
    page_heading(page, "site", "Where it ran",
                 "Costs depend on the GPU model and the transport, so the figures hold for these "
                 "and no others.");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cases = entries_cases(page->entries);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *values = cases_join_fact(cases, facts[i], ", ");
        if (*values)
            lines_add(lines, "%s: %s", fact_info[facts[i]].title, values);
    }
    /* A case with no figures covers nothing. */
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    for (guint i = 0; i < cases->len; i++) {
        if (!((const Entry *)page->entries->pdata[i])->state)
            g_ptr_array_add(measured, cases->pdata[i]);
    }
    lines_add(lines, "%s", cases_describe_coverage(measured));
    g_autoptr(StringSet) caveats = cases_caveats(cases);
    string_set_copy_to(caveats, lines);
    if (page->drawn->len < page->entries->len)
        lines_add(lines, "Where a case is in a later file too, bars and curves show the last.");
    page_list(page, (char **)lines->pdata, lines->len);
}

static void put_mib(int64_t bytes, GString *out)
{
    if (bytes == UNKNOWN)
        put(out, "<td class=\"number\">–</td>");
    else
        put_number_cell(out, in_mib(bytes));
}

static void add_row(const Entry *entry, GString *out)
{
    const CaseResult *item = entry->item;
    put(out, "<tr><td class=\"tight\">%s</td><td>%s</td><td class=\"long\">%s</td>",
        item->key.bench, item->label, entry_settings(entry, NULL));
    if (entry->state) {
        put(out, "<td colspan=\"4\" class=\"missing\">%s</td>", entry->state);
    } else {
        put_mib(case_peak(item, METRIC_GPU).held, out);
        put_mib(case_worst_growth(item, METRIC_GPU, AFTER_SETUP, item->steps - 1), out);
        put_mib(case_peak(item, METRIC_HOST_PINNED).held, out);
        put_mib(case_host_peak(item), out);
    }
    put(out, "<td class=\"long\">%s%s</td></tr>\n", entry->source,
        entry->is_superseded ? " (in a later file too)" : "");
}

static void add_table(Page *page)
{
    page_heading(page, "cases", "All cases",
                 "MiB gained since the set-up, on the worst rank. Repeats are reduced to their "
                 "median.");
    put(page->body,
        "<details class=\"more\"><summary>%u case%s</summary><div class=\"scroll\"><table>\n"
        "<tr><th>Benchmark</th><th>Release</th><th>Settings</th><th class=\"number\">GPU, peak</th>"
        "<th class=\"number\">GPU, at the end</th><th class=\"number\">Pinned, peak</th>"
        "<th class=\"number\">Host with pinned, peak</th><th>File</th></tr>\n",
        page->entries->len, plural(page->entries->len));
    for (guint i = 0; i < page->entries->len; i++)
        add_row(page->entries->pdata[i], page->body);
    put(page->body, "</table></div></details>\n");
}

void section_cases(Page *page)
{
    if (!page->entries->len)
        return;
    add_troubles(page);
    add_site(page);
    add_table(page);
}
