/* Users' text never becomes markup on the page or in its charts. */
#include "pages.h"

static void check_element(GMarkupParseContext *context G_GNUC_UNUSED, const char *element,
                          const char **names, const char **values G_GNUC_UNUSED, gpointer seen,
                          GError **error G_GNUC_UNUSED)
{
    g_hash_table_add(seen, g_strdup(element));
    for (; *names; names++)
        g_hash_table_add(seen, g_strconcat(element, " ", *names, NULL));
}

/* The elements and attributes in `markup`, which must be well formed and fit for XML 1.0. */
static GHashTable *vocabulary_of(const char *markup)
{
    g_assert_true(g_utf8_validate(markup, -1, NULL));
    g_assert_false(g_regex_match_simple("&#x|[\\x01-\\x08\\x0b\\x0c\\x0e-\\x1f\\x{202e}\\x{ffff}]",
                                        markup, 0, 0));
    g_autoptr(GString) xml = g_string_new(markup);
    g_string_replace(xml, "\" open>", "\">", 0);
    GHashTable *seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    static const GMarkupParser parser = {.start_element = check_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, seen, NULL);
    g_autoptr(GError) error = NULL;
    if (g_markup_parse_context_parse(context, xml->str, -1, &error))
        g_markup_parse_context_end_parse(context, &error);
    g_assert_no_error(error);
    return seen;
}

static void spread_label(Row *row)
{
    const char *text = row->params;
    row->bench = row->env = row->fabric = row->note = text;
    row->facts = (Facts){text, text, text, text, text, text, text, text,
                         text, text, text, text, text, text, 1};
    if (g_str_equal(row->step, "use"))
        row->step = text;
}

/* The vocabulary of a page on which every text of the user's is `text`. */
static GHashTable *vocabulary_with(const char *text)
{
    g_autofree char *loop = loop_of(8, "2");
    g_autofree char *second = g_strconcat(text, "2", NULL);
    g_autofree char *third = g_strconcat(text, "3", NULL);
    g_autofree char *fourth = g_strconcat(text, "4", NULL);
    g_auto(Report) report =
        report_with(RUNS({text, .steps = "use=10 capture#1=2 capture#2=2", .params = text,
                          .edit = spread_label},
                         {second, .steps = "use=90 capture#1=2 capture#2=4", .params = text,
                          .edit = spread_label},
                         {third, .steps = "use=failed", .params = text, .edit = spread_label},
                         {fourth, .steps = loop, .params = text, .edit = spread_label}),
                    NULL, explain(text));
    g_assert_cmpuint(report.charts->len, ==, 3);
    for (guint i = 0; i < report.charts->len; i++) {
        const Chart *chart = report.charts->pdata[i];
        g_autofree char *svg = chart_file(chart);
        g_hash_table_unref(vocabulary_of(svg));
        g_assert_true(g_regex_match_simple("^[a-z][a-z0-9_.-]{1,130}$", chart->name, 0, 0));
    }
    g_autofree char *head = g_strndup(report.html, strstr(report.html, "<style>") - report.html);
    g_autofree char *body = g_strdup(strstr(report.html, "<header>"));
    *strstr(body, "<footer>") = '\0';
    g_autofree char *markup = g_strconcat("<body>", strstr(head, "<title>"), body, "</body>", NULL);
    return vocabulary_of(markup);
}

static void assert_stays_text(GHashTable *allowed, const char *text)
{
    g_autoptr(GHashTable) seen = vocabulary_with(text);
    GHashTableIter words;
    g_hash_table_iter_init(&words, seen);
    for (gpointer word = NULL; g_hash_table_iter_next(&words, &word, NULL);) {
        if (!g_hash_table_contains(allowed, word))
            g_error("'%s' came of the text '%s'", (const char *)word, text);
    }
}

static void test_text_stays_text(void)
{
    static const char *const texts[] = {
        "<script>x()</script>",
        "\" onload=\"x()",
        "' onload='x()",
        "</title></svg><img src=x>",
        "]]><!-- &amp; &#x41; %s%n",
        "../../up",
        "a\001\033\xE2\x80\xAE\xE2\x80\xAC\xEF\xBF\xBFz",
        "a=%FF%0A",
    };
    g_autoptr(GHashTable) allowed = vocabulary_with("plain");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_stays_text(allowed, texts[i]);
    g_autoptr(GRand) random = fixture_random();
    for (int round = 0; round < 20; round++) {
        g_autofree char *noise = fixture_noise(random, 200, "<>&\"'/=;#x% \n");
        g_autofree char *text = g_strconcat("n", noise, "n", NULL);
        assert_stays_text(allowed, text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/text-stays-text", test_text_stays_text);
    return g_test_run();
}
