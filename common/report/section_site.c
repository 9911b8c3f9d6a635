/* Where the cases ran, and so what the figures do and do not cover. */
#include "report/sections.h"
#include "tables/coverage.h"

static void add_facts(const GPtrArray *cases, GPtrArray *lines)
{
    static const Fact facts[] = {FACT_GPU, FACT_DRIVER, FACT_NET_PLUGIN, FACT_HOST, FACT_INHERITED};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_autofree char *values = cases_join_fact(cases, facts[i], ", ");
        if (*values)
            lines_add(lines, "%s: %s", fact_info[facts[i]].title, values);
    }
}

/* A case with no figures covers nothing. */
static char *describe_coverage(const GPtrArray *entries)
{
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        if (!entry->state)
            g_ptr_array_add(measured, (CaseResult *)entry->item);
    }
    return cases_describe_coverage(measured);
}

void section_site(Page *page)
{
    if (!page->entries->len)
        return;
    page_heading(page, "site", "Where it ran",
                 "Costs depend on the GPU model and the transport, so the figures hold for these "
                 "and no others.");
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cases = entries_cases(page->entries);
    g_autoptr(StringSet) caveats = cases_caveats(cases);
    add_facts(cases, lines);
    g_ptr_array_add(lines, describe_coverage(page->entries));
    string_set_copy_to(caveats, lines);
    guint superseded = page->entries->len - page->drawn->len;
    if (superseded)
        lines_add(lines,
                  "%u case%s in a later file too. Bars and curves show "
                  "the last; the table of all cases has each.",
                  superseded, superseded == 1 ? " is" : "s are");
    page_list(page, (char **)lines->pdata, lines->len);
}
