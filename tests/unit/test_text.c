/* Numbers, lists and name=value words. */
#include "fixture.h"

#include "base/table.h"
#include "base/text.h"
#include "base/words.h"

static void test_sizes(void)
{
    static const struct {
        const char *text;
        int64_t bytes;
    } good[] = {{"4", 4},         {"4K", 4096},      {"4k", 4096}, {"3M", 3 * MIB},
                {"3MB", 3 * MIB}, {"2GiB", 2 * GIB}, {"010", 10},  {"16G", 16 * GIB}};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
        int64_t bytes = 0;
        g_assert_true(parse_size(good[i].text, 4, 16 * GIB, &bytes, NULL));
        g_assert_cmpint(bytes, ==, good[i].bytes);
    }
    static const char *const bad[] = {"",    "M",  "3",    "-4",  "1.5M",
                                      "17G", "4T", "4 KB", "4KK", "9999999999999999999G"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        int64_t bytes = 0;
        g_assert_false(parse_size(bad[i], 4, 16 * GIB, &bytes, &error));
        assert_contains(error->message, "from 4 to 16G");
    }
}

static void test_any_size_survives_formatting(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 2000; i++) {
        int64_t bytes = (int64_t)g_rand_int_range(random, 0, 5000)
                        << g_rand_int_range(random, 0, 34);
        const char *text = format_size(bytes);
        int64_t back = -1;
        g_assert_true(parse_size(text, 0, INT64_MAX, &back, NULL));
        g_assert_cmpint(back, ==, bytes);
    }
}

static void test_lists(void)
{
    g_auto(GStrv) items = split_lists((const char *const[]){"a, b", "c", NULL}, NULL);
    g_assert_cmpstrv(items, ((const char *const[]){"a", "b", "c", NULL}));
    g_assert_null(split_lists((const char *const[]){"a,,b", NULL}, NULL));
    g_assert_null(split_lists((const char *const[]){"", NULL}, NULL));
}

static void test_thousands_are_no_list(void)
{
    static const char *const numbers[] = {"1,024", "8, 4,096", "131,072", "2,048K", "1,000,000"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(split_lists((const char *const[]){numbers[i], NULL}, &error));
        assert_contains(error->message, "would be two values");
    }
    static const char *const lists[] = {"1, 024", "1 ,024", "1,500",    "008,016",
                                        "1,0",    "1,0024", "1024,064", "1K,064"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_auto(GStrv) items = split_lists((const char *const[]){lists[i], NULL}, NULL);
        g_assert_cmpuint(g_strv_length(items), ==, 2);
    }
}

static void test_ranks(void)
{
    const char *some = format_ranks((const bool[]){1, 1, 1, 0, 0, 1}, 6);
    const char *one = format_ranks((const bool[]){0, 1}, 2);
    const char *all = format_ranks((const bool[]){1, 1}, 2);
    g_assert_cmpstr(some, ==, "ranks 0-2, 5");
    g_assert_cmpstr(one, ==, "rank 1");
    g_assert_cmpstr(all, ==, "all ranks");
}

static void test_words(void)
{
    g_autoptr(Words) words = words_new();
    words_set(words, "b", "two words, 100%");
    words_set(words, "unset", NULL);
    words_set(words, "a", "^=mlx5_0:1");
    words_set(words, "empty", "");
    const char *text = words_format(words);
    g_assert_cmpstr(text, ==, "a=^=mlx5_0:1 b=two%20words,%20100%25 empty=");
}

static void test_any_value_survives_as_a_word(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 2000; i++) {
        g_autofree char *value = fixture_noise(random, 12, "a =%20\n\",");
        g_autoptr(Words) words = words_new();
        words_set(words, "A", value);
        words_set(words, "B", "1");
        const char *text = words_format(words);
        g_assert_true(g_utf8_validate(text, -1, NULL));
        g_autoptr(Words) back = words_parse(text);
        g_assert_cmpint(g_tree_nnodes(back), ==, 2);
        g_assert_cmpstr(words_get(back, "A"), ==, value);
    }
}

static void test_table(void)
{
    g_autoptr(Table) table = TABLE_OF("<name", "per\ngraph");
    table_cell(table, "longer");
    table_mib(table, 3 * MIB / 2);
    table_cell(table, "b");
    table_end_row(table);
    g_autoptr(GString) out = g_string_new(NULL);
    table_write(table, out);
    g_assert_cmpstr(out->str, ==,
                    "          per\n"
                    "name    graph\n"
                    "longer    1.5\n"
                    "b           -\n");
}

static void test_no_negative_zero(void)
{
    static const struct {
        int64_t bytes;
        const char *text;
    } cases[] = {{-1, "+0.0"}, {-52428, "+0.0"}, {-52429, "-0.1"}, {52429, "+0.1"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("%+.1f", shown_mib(cases[i].bytes));
        g_assert_cmpstr(text, ==, cases[i].text);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/sizes", test_sizes);
    g_test_add_func("/text/any-size-survives-formatting", test_any_size_survives_formatting);
    g_test_add_func("/text/lists", test_lists);
    g_test_add_func("/text/thousands-are-no-list", test_thousands_are_no_list);
    g_test_add_func("/text/ranks", test_ranks);
    g_test_add_func("/text/words", test_words);
    g_test_add_func("/text/any-value-survives-as-a-word", test_any_value_survives_as_a_word);
    g_test_add_func("/text/table", test_table);
    g_test_add_func("/text/no-negative-zero", test_no_negative_zero);
    return g_test_run();
}
