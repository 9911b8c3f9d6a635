#include "report/sections.h"

#include "assets.h"
#include "config.h"

#define LONGEST_NAME 120
#define LONGEST_LINE 400

static const char *const tones[] = {"plain", "good", "warning", "bad"};

static void (*const sections[])(Page *) = {
    section_gate,  section_recordings, section_peaks, section_explanations, section_curves,
    section_leaks, section_troubles,   section_site,  section_cases,
};

Page *page_new(const PageInput *input)
{
    Page *page = g_new(Page, 1);
    *page = (Page){.input = *input,
                   .entries = entries_new(input->files),
                   .drawn = g_ptr_array_new(),
                   .charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_free),
                   .chart_names = g_hash_table_new(g_str_hash, g_str_equal),
                   .tiles = g_string_new(NULL),
                   .contents = g_string_new(NULL),
                   .body = g_string_new(NULL)};
    for (guint i = 0; i < page->entries->len; i++) {
        if (!((const Entry *)page->entries->pdata[i])->is_superseded)
            g_ptr_array_add(page->drawn, page->entries->pdata[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        sections[i](page);
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    g_hash_table_unref(page->chart_names);
    g_ptr_array_unref(page->charts);
    g_ptr_array_unref(page->drawn);
    g_ptr_array_unref(page->entries);
    g_string_free(page->tiles, TRUE);
    g_string_free(page->contents, TRUE);
    g_string_free(page->body, TRUE);
    g_free(page);
}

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
static char *file_name_of(const char *text)
{
    GString *name = g_string_new(NULL);
    for (; *text && name->len < LONGEST_NAME; text++) {
        if (g_ascii_isalnum(*text) || *text == '_' || *text == '.')
            g_string_append_c(name, g_ascii_tolower(*text));
        else if (!g_str_has_suffix(name->str, "-"))
            g_string_append_c(name, '-');
    }
    return g_string_free(name, FALSE);
}

void page_chart(Page *page, Chart *chart)
{
    g_autofree char *stem = file_name_of(chart->name);
    g_free(chart->name);
    chart->name = g_strdup(stem);
    for (int copy = 2; g_hash_table_contains(page->chart_names, chart->name); copy++) {
        g_free(chart->name);
        chart->name = g_strdup_printf("%s-%d", stem, copy);
    }
    g_hash_table_add(page->chart_names, chart->name);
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
        g_autofree char *line = shorten(lines[i], LONGEST_LINE);
        g_string_append(page->body, i ? "" : "<ul>\n");
        put(page->body, "<li>%s</li>\n", g_strstrip(line));
    }
    g_string_append(page->body, count ? "</ul>\n" : "");
}

/* What lets the browser run this one script, and no other. */
static char *script_digest(const char *script)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

static char *all_but_release(const Entry *entry)
{
    g_autofree char *title = case_key_title(&entry->item->key, NULL);
    return entry->has_cycles ? NULL : g_strconcat(title, "\n", entry->gpu, NULL);
}

static char *all_but_settings(const Entry *entry)
{
    return entry->has_cycles
               ? NULL
               : g_strjoin("\n", entry->item->key.bench, entry->item->label, entry->gpu, NULL);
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

char *page_html(const Page *page)
{
    static const char *const style_lines[] = {PAGE_CSS, NULL};
    static const char *const script_lines[] = {SAVE_JS, NULL};
    g_autofree char *style = g_strjoinv("\n", (char **)style_lines);
    g_autofree char *script = g_strjoinv("\n", (char **)script_lines);
    g_autofree char *digest = script_digest(script);
    g_autofree char *charts = chart_style();
    g_autoptr(StringSet) models = entries_facts(page->entries, FACT_GPU);
    for (guint i = 0; page->input.explanations && i < page->input.explanations->len; i++)
        string_set_add(models,
                       ((const Explanation *)page->input.explanations->pdata[i])->facts.gpu);
    g_autofree char *gpus = string_set_join(models, ", ");

    GString *out = g_string_new(NULL);
    put(out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
        "<title>ncclmem report%s%s</title>\n",
        digest, *gpus ? ": " : "", gpus);
    g_string_append_printf(out, "<style>\n%s</style>\n<style id=\"chart-style\">\n%s</style>\n",
                           style, charts);
    put(out, "</head>\n<body>\n<header>\n<p>ncclmem report</p>\n<h1>Memory costs%s%s</h1>\n",
        *gpus ? " on " : "", gpus);
    g_string_append_printf(out,
                           "</header>\n<div class=\"tiles\">\n%s</div>\n<nav>\n%s</nav>\n"
                           "<main>\n%s</main>\n<footer>Written by ncclmem " NCCLMEM_VERSION
                           ".</footer>\n<script>%s</script>\n</body>\n</html>\n",
                           page->tiles->str, page->contents->str, page->body->str, script);
    return g_string_free(out, FALSE);
}
