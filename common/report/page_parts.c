/* What the sections are written with. */
#include "report/sections.h"

#include <string.h>

#define COLOURS 12
#define LONGEST_NAME 120
#define LONGEST_LINE 400

static const char *const tones[] = {"plain", "good", "warning", "bad"};

void page_heading(Page *page, const char *id, Tone tone, const char *title, const char *lead)
{
    put(page->contents, "<a class=\"%s\" href=\"#%s\">%s</a>\n", tones[tone], id, title);
    put(page->body, "<h2 id=\"%s\">%s</h2>\n<p class=\"lead\">%s</p>\n", id, title, lead);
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
    /* Backwards, as stacks and levels that are 0 throughout are dropped. */
    for (guint i = chart->series->len; i-- > 0;) {
        const Series *series = chart->series->pdata[i];
        if (series->shape != SHAPE_MARKS && !series->members->len && !series->size)
            g_ptr_array_remove_index(chart->series, i);
    }
    for (guint i = 0; i < chart->series->len; i++) {
        Series *series = chart->series->pdata[i];
        series->colour = series->colour ? series->colour : text_format("c%u", i % COLOURS);
    }
    if (!chart->bars->len && !chart->series->len)
        return;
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

void page_list(Page *page, const GPtrArray *lines)
{
    put(page->body, "<ul>");
    for (guint i = 0; i < lines->len; i++)
        put(page->body, "<li>%s</li>\n", shorten(lines->pdata[i], LONGEST_LINE));
    put(page->body, "</ul>\n");
}

void page_text(Page *page, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text + strspn(text, "\n"), "\n", -1);
    put(page->body, "<pre>");
    /* Only a table has two spaces in a row. */
    for (char **line = lines; *line; line++)
        put(page->body, strstr(*line, "  ") ? "%s\n" : "<span>%s</span>\n", *line);
    put(page->body, "</pre>\n");
}
