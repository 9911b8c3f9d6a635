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

static void collect_size(const Entry *entry, StringSet *set)
{
    const CaseResult *item = entry->item;
    g_autofree char *size =
        g_strdup_printf("%d rank%s on %d node%s", item->key.ranks, plural(item->key.ranks),
                        item->key.nodes, plural(item->key.nodes));
    string_set_add(set, size);
}

static void collect_fabric(const Entry *entry, StringSet *set)
{
    string_set_add(set, entry->state ? "" : entry->item->key.fabric);
}

static void collect_transports(const Entry *entry, StringSet *set)
{
    if (!entry->state)
        case_collect_transports(entry->item, set);
}

static void collect_readings(const Entry *entry, StringSet *set)
{
    case_collect_readings(entry->item, set);
}

static void collect_library(const Entry *entry, StringSet *set)
{
    g_autofree char *name =
        g_strconcat(case_library_title(entry->item), " ", entry->item->label, NULL);
    string_set_add(set, name);
}

static void collect_source(const Entry *entry, StringSet *set)
{
    string_set_add(set, entry->source);
}

static void add_collected(Page *page, const char *title,
                          void (*collect)(const Entry *, StringSet *))
{
    g_autoptr(StringSet) values = string_set_new();
    for (guint i = 0; i < page->entries->len; i++)
        collect(page->entries->pdata[i], values);
    add_fact(page, title, values);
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
    add_collected(page, "Libraries", collect_library);
    add_collected(page, "Sizes", collect_size);
    add_collected(page, "Fabrics covered", collect_fabric);
    add_collected(page, "Transports covered", collect_transports);
    add_recorded(page, "Network plugins", FACT_NET_PLUGIN);
    add_collected(page, "Readings", collect_readings);
    add_recorded(page, "Hosts", FACT_HOST);
    add_recorded(page, "Inherited settings", FACT_INHERITED);
    add_collected(page, "Files", collect_source);
    put(page->body, "</dl>\n");
    add_caveats(page);
}
