#include "report/sections.h"

#include "assets.h"
#include "config.h"

static void (*const sections[])(Page *) = {
    section_gate,   section_recordings, section_peaks, section_explanations,
    section_curves, section_leaks,      section_cases,
};

/* Puts the head and the foot around what the sections wrote. */
static char *assemble(const Page *page)
{

    GString *out =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "style-src 'unsafe-inline'\">\n<title>ncclmem report</title>\n");
    g_string_append_printf(out, "<style>\n%s%s</style>\n</head>\n", PAGE_CSS, CHART_CSS);
    g_string_append_printf(out,
                           "<body>\n<header>\n<p>ncclmem report</p>\n<h1>Memory costs</h1>\n"
                           "</header>\n<div class=\"tiles\">\n%s</div>\n<nav>\n%s</nav>\n"
                           "<main>\n%s</main>\n<footer>Written by ncclmem " NCCLMEM_VERSION
                           ".</footer>\n</body>\n</html>\n",
                           page->tiles->str, page->contents->str, page->body->str);
    return g_string_free(out, FALSE);
}

char *page_html(const PageInput *input, GPtrArray *charts)
{
    g_autoptr(GPtrArray) entries = entries_new(input->files);
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        if (!((const Entry *)entries->pdata[i])->is_superseded)
            g_ptr_array_add(drawn, entries->pdata[i]);
    }
    g_autoptr(GHashTable) chart_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) tiles = g_string_new(NULL);
    g_autoptr(GString) contents = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    Page page = {*input, entries, drawn, charts, chart_names, tiles, contents, body};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        sections[i](&page);
    return assemble(&page);
}
