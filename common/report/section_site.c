/* Where the cases ran, and so what the figures do and do not cover. */
#include "report/sections.h"

#define MOST_VALUES 24

static void add_fact(Page *page, const char *title, StringSet *values)
{
    int count = g_tree_nnodes(values);
    if (!count)
        return;
    put(page->body, "<dt>%s</dt><dd>", title);
    GTreeNode *node = g_tree_node_first(values);
    for (int i = 0; i < MIN(count, MOST_VALUES); i++, node = g_tree_node_next(node))
        put(page->body, "<span class=\"value\">%s</span> ", (const char *)g_tree_node_key(node));
    if (count > MOST_VALUES)
        put(page->body, "and %d more", count - MOST_VALUES);
    put(page->body, "</dd>\n");
}

static void add_recorded(Page *page, const char *title, Fact fact)
{
    g_autoptr(StringSet) values = entries_facts(page->entries, fact);
    add_fact(page, title, values);
}

static void add_coverage(Page *page)
{
    g_autoptr(StringSet) fabric_names = string_set_new();
    g_autoptr(StringSet) transports = string_set_new();
    g_autoptr(StringSet) readings = string_set_new();
    for (guint i = 0; i < page->entries->len; i++) {
        const Entry *entry = page->entries->pdata[i];
        case_collect_readings(entry->item, readings);
        if (entry->state)
            continue;
        string_set_add(fabric_names, entry->item->key.fabric);
        case_collect_transports(entry->item, transports);
    }
    add_fact(page, "Fabrics covered", fabric_names);
    add_fact(page, "Transports covered", transports);
    add_fact(page, "Readings", readings);
}

static void add_caveats(Page *page)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) cases = entries_cases(page->entries);
    g_autoptr(StringSet) caveats = cases_caveats(cases);
    string_set_copy_to(caveats, lines);
    guint superseded = page->entries->len - page->drawn->len;
    if (superseded)
        lines_add(lines,
                  "%u case%s in a later file too. Bars and curves show "
                  "the last; the table of all cases has each.",
                  superseded, superseded == 1 ? " is" : "s are");
    page_list(page, (char **)lines->pdata, lines->len);
}

void section_site(Page *page)
{
    if (!page->entries->len)
        return;
    page_heading(page, "site", "Where it ran",
                 "Costs depend on the GPU model and the transport, so the figures hold for these "
                 "and no others.");
    put(page->body, "<dl>\n");
    add_recorded(page, "GPU", FACT_GPU);
    add_recorded(page, "Driver", FACT_DRIVER);
    add_coverage(page);
    add_recorded(page, "Network plugins", FACT_NET_PLUGIN);
    add_recorded(page, "Hosts", FACT_HOST);
    add_recorded(page, "Inherited settings", FACT_INHERITED);
    put(page->body, "</dl>\n");
    add_caveats(page);
}
