/* Numbers in each notation that spreadsheets and pandas have. */
#include "fixture.h"

#include "results/csv/number.h"

static void test_notations(void)
{
    static const struct {
        const char *text;
        int64_t value;
        NumberFit fit;
        char decimal_mark;
    } numbers[] = {
        {"+12", .value = 12},
        {"\u221216", .value = -16},
        {"12,00", .value = 12},
        {"1024.000", .value = 1024},
        {"0.000", .value = 0},
        {"1,024.0", .value = 1024},
        {"1.024,00", .value = 1024},
        {"1\u202F024", .value = 1024},
        {"1'024", .value = 1024},
        {"5.43162368e+08", .value = 543162368},
        {"2,00E+00", .value = 2},
        {"2.0971520000E+06", .value = 2097152},
        {"1.024", 1024, NUMBER_EXACT, ','},
        {"2.000", 2, NUMBER_EXACT, '.'},
        {"2,000", 2000, NUMBER_EXACT, '.'},
        {"47.125", 0, NUMBER_INVALID, '.'},
        {"1,024,000", .value = 1024000},
        {"1,024,00", .fit = NUMBER_INVALID},
        {"1.024", .fit = NUMBER_AMBIGUOUS},
        {"2,000", .fit = NUMBER_AMBIGUOUS},
        {"1.23E+09", .fit = NUMBER_ROUNDED},
        {"5.4316237e+08", .fit = NUMBER_ROUNDED},
        {"1e+05", .fit = NUMBER_ROUNDED},
        {"", .fit = NUMBER_INVALID},
        {"-", .fit = NUMBER_INVALID},
        {"1.5", .fit = NUMBER_INVALID},
        {"1.", .fit = NUMBER_INVALID},
        {"1e", .fit = NUMBER_INVALID},
        {"5e-1", .fit = NUMBER_INVALID},
        {"1,23,456", .fit = NUMBER_INVALID},
        {"1234,567,890", .fit = NUMBER_INVALID},
        {"12 MiB", .fit = NUMBER_INVALID},
        {"(12)", .fit = NUMBER_INVALID},
        {"18446744073709551617", .fit = NUMBER_INVALID},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        int64_t value = 0;
        g_test_message("%s", numbers[i].text);
        g_assert_cmpint(number_read(numbers[i].text, numbers[i].decimal_mark, &value), ==,
                        numbers[i].fit);
        g_assert_cmpint(value, ==, numbers[i].value);
    }
}

static void test_any_grouped_number_is_exact(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 2000; i++) {
        bool german = i % 2;
        int64_t number = (int64_t)g_rand_int(random) << 16 >> g_rand_int_range(random, 0, 48);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%" G_GINT64_FORMAT, number);
        for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
            g_string_insert_c(text, at, german ? '.' : ',');
        g_string_append_len(text, german ? ",000" : ".000", i % 5 ? i % 5 + (i % 5 < 4) : 0);
        int64_t value = 0;
        char mark = german ? ',' : '.';
        g_assert_cmpint(number_read(text->str, mark, &value), ==, NUMBER_EXACT);
        g_assert_cmpint(value, ==, number);
        /* With no hint it may be refused, but never read as another number. */
        g_assert_true(number_read(text->str, 0, &value) != NUMBER_INVALID && value == number);
        char shown = number_decimal_mark(text->str);
        g_assert_true(shown == mark || (!shown && number < 1000000));
    }
}

static void test_the_quick_way_agrees(void)
{
    g_autoptr(GRand) random = fixture_random();
    int taken = 0;
    for (int i = 0; i < 5000; i++) {
        g_autofree char *text = fixture_noise(random, 24, "0000123456789.-");
        int64_t quick = 0;
        int64_t full = 0;
        if (!number_read_plain(text, &quick))
            continue;
        g_assert_cmpint(number_read(text, 0, &full), ==, NUMBER_EXACT);
        g_assert_cmpint(quick, ==, full);
        taken++;
    }
    g_assert_cmpint(taken, >, 100);
}

static void test_seconds(void)
{
    static const struct {
        const char *text;
        int64_t value;
    } numbers[] = {{"0.266455", 266455},
                   {"12,5", 12500000},
                   {"3", 3000000},
                   {"6.4e-05", 64},
                   {"0.29306800000000005", 293068},
                   {"1e-09", 0}};
    const Column *seconds = columns;
    while (seconds->kind != COLUMN_SECONDS)
        seconds++;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        Row row = row_blank();
        g_assert_true(row_parse(&row, &seconds, (char *[]){(char *)numbers[i].text}, 1, 0, NULL));
        g_assert_cmpint(row.microseconds, ==, numbers[i].value);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/number/notations", test_notations);
    g_test_add_func("/number/any-grouped-number-is-exact", test_any_grouped_number_is_exact);
    g_test_add_func("/number/the-quick-way-agrees", test_the_quick_way_agrees);
    g_test_add_func("/number/seconds", test_seconds);
    return g_test_run();
}
