/* What the sections are written with. */
#include "report/sections.h"

#define LONGEST_NAME 120
#define LONGEST_LINE 400

static const char *const tones[] = {"plain", "good", "warning", "bad"};

void page_heading(Page *page, const char *id, const char *title, const char *lead)
{
    put(page->contents, "<a href=\"#%s\">%s</a>\n", id, title);
    put(page->body, "<h2 id=\"%s\">%s</h2>\n<p class=\"lead\">%s</p>\n", id, title, lead);
}

void page_tile(Page *page, const char *id, Tone tone, const char *title, const char *figure,
               const char *detail)
{
    put(page->tiles,
        "<a class=\"tile %s\" href=\"#%s\"><span>%s</span><b>%s</b><span>%s</span></a>\n",
        tones[tone], id, title, figure, detail);
}

/* Lower case, so that names also differ on file systems that ignore case. */
static const char *file_name_of(const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (; *text && name->len < LONGEST_NAME; text++) {
        if (g_ascii_isalnum(*text) || *text == '_' || *text == '.')
            g_string_append_c(name, g_ascii_tolower(*text));
        else if (!g_str_has_suffix(name->str, "-"))
            g_string_append_c(name, '-');
    }
    return text_keep(name->str);
}

void page_chart(Page *page, Chart *chart)
{
    const char *stem = file_name_of(chart->name);
    chart->name = stem;
    for (int copy = 2; !g_hash_table_add(page->chart_names, (char *)chart->name); copy++)
        chart->name = text_format("%s-%d", stem, copy);
    g_ptr_array_add(page->charts, chart);
    chart_write_figure(chart, page->body);
}

void page_open_box(Page *page, Tone tone, const char *badge, const char *title, bool is_open)
{
    put(page->body, "<details class=\"box %s\"%s><summary><b class=\"badge\">%s</b> %s</summary>\n",
        tones[tone], is_open ? " open" : "", badge, title);
}

void page_list(Page *page, char *const *lines, guint count)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = g_strdup(shorten(lines[i], LONGEST_LINE));
        g_string_append(page->body, i ? "" : "<ul>\n");
        put(page->body, "<li>%s</li>\n", g_strstrip(line));
    }
    g_string_append(page->body, count ? "</ul>\n" : "");
}

void put_number_cell(GString *out, double number)
{
    put(out, "<td class=\"number\">%s</td>", format_number(number, false));
}

static const char *all_but_release(const Entry *entry)
{
    const char *title = case_key_title(&entry->item->key, NULL);
    return entry->leaks ? NULL : text_format("%s\n%s", title, entry->gpu);
}

static const char *all_but_settings(const Entry *entry)
{
    return entry->leaks
               ? NULL
               : text_format("%s\n%s\n%s", entry->item->key.bench, entry->item->label, entry->gpu);
}

GPtrArray *page_families(const Page *page, bool by_release)
{
    g_autoptr(GPtrArray) releases = entries_group(page->drawn, all_but_release);
    g_autoptr(GHashTable) alone = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < releases->len; i++) {
        const GPtrArray *family = releases->pdata[i];
        if (family->len == 1)
            g_hash_table_add(alone, family->pdata[0]);
    }
    g_autoptr(GPtrArray) candidates =
        by_release ? g_ptr_array_ref(releases) : entries_group(page->drawn, all_but_settings);
    GPtrArray *families = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < candidates->len; i++) {
        GPtrArray *family = candidates->pdata[i];
        bool has_loner = false;
        for (guint j = 0; j < family->len; j++)
            has_loner |= g_hash_table_contains(alone, family->pdata[j]);
        if (has_loner != by_release)
            g_ptr_array_add(families, g_ptr_array_ref(family));
    }
    return families;
}
