/* The files as text: explanations, cases with no figures, where they ran, and their tables. */
#include "profile/explain/explanation.h"
#include "report/sections.h"
#include "tables/summary.h"

void section_explanations(Page *page)
{
    const Explanations *all = page->input.explanations;
    if (!all->len)
        return;
    page_heading(page, "explained", TONE_PLAIN, "Explained", "Each step's memory, by cause.");
    g_autoptr(GString) text = g_string_new(NULL);
    explanations_write_text(all, text);
    page_text(page, text->str);
}

/* Adds a line for each case with no figures, and one if whole cases may be absent. */
static void collect_troubles(const Results *file, GPtrArray *lines, GPtrArray *measured)
{
    bool has_gap = false;
    FOR_EACH (CaseResult, item, file->cases) {
        const char *why = trouble_of(item).why;
        has_gap |= item->gap != NULL;
        if (why)
            lines_add(lines, "%s, in %s: %s", case_key_title(&item->key, item->label), file->source,
                      why);
        else
            g_ptr_array_add(measured, item);
    }
    if (has_gap || results_are_partial(file))
        lines_add(lines, "%s %s, so whole cases may be absent.", file->source,
                  has_gap ? "lacks rows" : "is from a sweep that did not finish");
}

static void add_site(Page *page, const GPtrArray *measured)
{
    static const Fact facts[] = {FACT_GPU, FACT_DRIVER, FACT_NET_PLUGIN, FACT_HOST, FACT_INHERITED};
    page_heading(page, "site", TONE_PLAIN, "Where it ran",
                 "Costs depend on the GPU model and the transport, so the figures hold for these "
                 "and no others.");
    g_autoptr(GPtrArray) lines = owning_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        const char *values = cases_join_fact(page->cases, facts[i], ", ");
        if (*values)
            lines_add(lines, "%s: %s", fact_info[facts[i]].title, values);
    }
    lines_add(lines, "%s", cases_describe_coverage(measured));
    g_autoptr(StringSet) caveats = cases_caveats(page->cases);
    string_set_copy_to(caveats, lines);
    if (page->drawn->len < page->cases->len)
        lines_add(lines, "Where a case is in a later file too, bars and curves show the last.");
    page_list(page, lines);
}

void section_cases(Page *page)
{
    if (!page->cases->len)
        return;
    g_autoptr(GPtrArray) measured = g_ptr_array_new();
    g_autoptr(GPtrArray) troubles = owning_array_new();
    for (guint i = 0; i < page->input.files->len; i++)
        collect_troubles(page->input.files->pdata[i], troubles, measured);
    if (troubles->len)
        page_heading(page, "troubles", TONE_WARNING, "Not measured",
                     text_format("%u of %u cases have figures that can be trusted.", measured->len,
                                 page->cases->len));
    page_list(page, troubles);
    add_site(page, measured);
    page_heading(page, "tables", TONE_PLAIN, "Tables", "Each file, as ncclmem show prints it.");
    FOR_EACH (const Results, file, page->input.files) {
        g_autoptr(GString) tables = g_string_new(NULL);
        page->input.write_tables(file->cases, tables);
        page_open_box(page, TONE_PLAIN, file->source, "", page->input.files->len == 1);
        page_text(page, tables->str);
        put(page->body, "</details>\n");
    }
}
