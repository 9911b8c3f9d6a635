#include "report/sections.h"

#include "assets.h"
#include "config.h"

#include <string.h>

static void (*const sections[])(Page *) = {
    section_gate,  section_recordings,   section_peaks, section_curves,
    section_leaks, section_explanations, section_cases,
};

static int compare_cases(gconstpointer left, gconstpointer right)
{
    const CaseResult *a = *(const CaseResult *const *)left;
    const CaseResult *b = *(const CaseResult *const *)right;
    int order = strcmp(a->key.bench, b->key.bench);
    order = order ? order : version_compare(case_version(a), case_version(b));
    order = order ? order : strverscmp(a->label, b->label);
    return order ? order : case_key_compare(&a->key, &b->key);
}

static void collect_cases(Page *page)
{
    FOR_EACH (const Results, results, page->input.files)
        g_ptr_array_extend(page->cases, results->cases, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = page->cases->len; i-- > 0;) {
        CaseResult *item = page->cases->pdata[i];
        const char *gpu = circumstances_join(item->facts, FACT_GPU);
        string_set_add(page->places, place_of(&item->key, gpu));
        if (g_hash_table_add(seen, g_strconcat(case_key_title(&item->key, item->label), gpu, NULL)))
            g_ptr_array_add(page->drawn, item);
    }
    g_ptr_array_sort(page->cases, compare_cases);
    g_ptr_array_sort(page->drawn, compare_cases);
}

/* Puts the head and the foot around what the sections wrote. */
static char *assemble(const Page *page)
{
    const char *places = places_join(page->places);
    const char *title = text_format("Memory costs%s%s", *places ? " on " : "", places);
    GString *out = g_string_new(NULL);
    put(out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'\">\n<title>%s</title>\n",
        title);
    g_string_append_printf(out, "<style>\n%s%s</style>\n</head>\n", PAGE_CSS, CHART_CSS);
    put(out, "<body>\n<header>\n<p>ncclmem report</p>\n<h1>%s</h1>\n</header>\n", title);
    g_string_append_printf(out,
                           "<nav>\n%s</nav>\n<main>\n%s</main>\n"
                           "<footer>Written by ncclmem " NCCLMEM_VERSION
                           ".</footer>\n</body>\n</html>\n",
                           page->contents->str, page->body->str);
    return g_string_free(out, FALSE);
}

char *page_html(const PageInput *input, GPtrArray *charts)
{
    g_autoptr(GPtrArray) cases = g_ptr_array_new();
    g_autoptr(GPtrArray) drawn = g_ptr_array_new();
    g_autoptr(StringSet) places = string_set_new();
    g_autoptr(GHashTable) chart_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) contents = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    Page page = {*input, cases, drawn, places, charts, chart_names, contents, body};
    collect_cases(&page);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        sections[i](&page);
    return assemble(&page);
}
