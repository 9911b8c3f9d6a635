/* Writing and reading result files. */
#include "fixture.h"

#include "results/csv/csv.h"
#include "results/levels.h"

static GString *sample_file(void)
{
    g_autofree char *csv = fixture_csv(RUNS({"2.19.3", .steps = "init=100,110 allreduce=20"}));
    return g_string_new(csv);
}

static void assert_is_sample(const GString *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = fixture_parse(text->str, text->len, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(results->cases->len, ==, 1);
    const CaseResult *item = results->cases->pdata[0];
    g_assert_true(case_is_whole(item));
    g_assert_cmpint(case_worst_growth(item, METRIC_GPU, AFTER_SETUP, 3), ==, 130 * MIB);
}

static void test_errors_name_the_line_and_cause(void)
{
    static const char *const changes[][3] = {
        {"gpu_held_bytes", "held", "test.csv:1: the header has no column gpu_held_bytes"},
        {"threads", "rank", "test.csv:1: the header has the column rank twice"},
        {"\n1,", "\n2,", "test.csv:2: schema 2 is from a newer ncclmem"},
        {",0,0,0,4,", ",0,0,0,1000001,", "test.csv:2: column steps: '1000001' is not a whole"},
        {"init,0,ok", "init,0,fine", "test.csv:6: column status: 'fine' is not one of"},
        {"init,0,ok,process", "init,0,ok,", "test.csv:6: reading is empty"},
        {",init,", ",,", "test.csv:6: column step: it is empty"},
        {",init,", ",init,,", "test.csv:6: the row has 50 fields but the header has 49"},
        {",init,", ",\"init,", "test.csv:6: the file ends inside a quoted field"},
        {",init,", ",\"in\"it,", "test.csv:6: text follows a closing quote"},
        {",init,", ",\xE9,", "test.csv:6: column step: this is not UTF-8"},
        {",0,1,2,4,init", ",0,0,2,4,init", "test.csv:7: duplicate of line 6"},
        {",0,1,2,4,init", ",0,2,2,4,init", "test.csv:7: rank is 2, but the case has only 2"},
        {",0,1,2,4,init", ",0,1,4,4,init", "test.csv:7: seq is 4, but the plan has only 4"},
        {",0,1,2,4,init", ",0,1,2,5,init", "test.csv:7: steps is 5, but 4 in an earlier row"},
        {",0,1,2,4,init", ",0,1,2,4,split", "test.csv:7: seq 2 is split with index 0, but line 6"},
        {"3,4,allreduce", "3,4,init", "test.csv:8: seq 3 is init with index 0, but line 6"},
        {"3,2.19.3,", "3,2.20.5,", "test.csv:3: the label 2.19.3 is NCCL 2.19.3 here, but 2.20.5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GString) text = sample_file();
        g_autoptr(GError) error = NULL;
        g_string_replace(text, changes[i][0], changes[i][1], 1);
        g_assert_null(fixture_parse(text->str, text->len, &error));
        assert_contains(error->message, changes[i][2]);
    }
}

static void test_files_that_are_not_results(void)
{
    const struct {
        const char *text;
        size_t length;
        const char *cause;
    } files[] = {{"", 0, "the file is empty"}, {"PK\3\4\x14\0", 6, "NUL byte"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(fixture_parse(files[i].text, files[i].length, &error));
        assert_contains(error->message, files[i].cause);
    }
}

static void test_joined_files(void)
{
    g_autoptr(GString) text = sample_file();
    g_autofree char *second = fixture_csv(RUNS({"2.20.5", .steps = "init=1"}));
    g_string_append(text, second);
    g_autoptr(Results) results = fixture_parse(text->str, text->len, NULL);
    g_assert_cmpuint(results->cases->len, ==, 2);
}

static void test_order_of_rows_never_matters(void)
{
    g_autoptr(GRand) random = fixture_random();
    g_autoptr(GString) text = sample_file();
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);
    int count = (int)g_strv_length(lines);
    for (int i = 0; i < 200; i++) {
        int a = g_rand_int_range(random, 1, count);
        int b = g_rand_int_range(random, 1, count);
        char *swapped = lines[a];
        lines[a] = lines[b];
        lines[b] = swapped;
        g_autofree char *joined = g_strjoinv("\n", lines);
        assert_is_sample(g_string_assign(text, joined));
    }
}

static void test_any_field_survives(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 2000; i++) {
        g_autofree char *noise = fixture_noise(random, 10, "a,\"\n '=;");
        g_autofree char *field = g_strdelimit(g_utf8_make_valid(noise, -1), "\r", '\n');
        g_strchomp(g_strdelimit(field, "\v\x1A", ' ')); /* blanks at the end are not kept */
        g_autoptr(GString) text = g_string_new("first,");
        csv_write_field(field, text);
        g_string_append(text, ",last\n");

        FILE *file = fmemopen(text->str, text->len, "r");
        g_auto(Lines) lines = lines_new(file);
        g_autofree CsvFields *fields = g_new(CsvFields, 1);
        g_assert_true(lines_next(&lines, NULL) &&
                      csv_read(fields, &lines, ',', CSV_WHOLE_ROW, NULL));
        g_assert_cmpuint(fields->count, ==, 3);
        g_assert_cmpstr(csv_unguard(fields->values[1]), ==, field);
        g_assert_false(lines_next(&lines, NULL));
        fclose(file);
    }
}

static void test_a_cut_file_is_never_whole(void)
{
    g_autoptr(GString) text = sample_file();
    for (size_t length = 0; length < text->len - strlen("\n"); length++) {
        g_autoptr(Results) results = fixture_parse(text->str, length, NULL);
        g_assert_true(!results || !results->cases->len || !case_is_whole(results->cases->pdata[0]));
    }
}

static void test_any_damage_is_read_or_located(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GString) text = sample_file();
        g_autofree char *noise = fixture_noise(random, 12, "0129,,\"\n-");
        g_string_overwrite(text, g_rand_int_range(random, 0, (int)text->len), noise);
        g_autoptr(GError) error = NULL;
        g_autoptr(Results) results = fixture_parse(text->str, text->len, &error);
        g_assert_true(results || g_regex_match_simple("^test.csv:\\d+: ", error->message, 0, 0));
    }
}

static void test_unknown_is_empty(void)
{
    Row row = row_blank();
    g_autoptr(GString) text = g_string_new(NULL);
    row_write(&row, text);
    g_assert_cmpuint(strspn(text->str, ","), ==, text->len - 1);
}

static void test_too_many_cases(void)
{
    g_autoptr(Results) results = results_new("test.csv");
    g_autoptr(GError) error = NULL;
    Row row = row_blank();
    row.ranks = row.nodes = row.steps = 1;
    row.repeat = row.rank = row.seq = row.index = 0;
    /* Blanks stand for the earlier cases, which would take long to make. */
    g_ptr_array_set_size(results->cases, MAX_FILE_CASES - 1);
    g_assert_nonnull(results_add(results, &row, 2, &error));
    row.label = "another";
    g_assert_null(results_add(results, &row, 3, &error));
    assert_contains(error->message, "over 250000 cases");
    memmove(results->cases->pdata, results->cases->pdata + MAX_FILE_CASES - 1,
            2 * sizeof(gpointer));
    results->cases->len = 2;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/results/errors-name-the-line-and-cause", test_errors_name_the_line_and_cause);
    g_test_add_func("/results/files-that-are-not-results", test_files_that_are_not_results);
    g_test_add_func("/results/joined-files", test_joined_files);
    g_test_add_func("/results/order-of-rows-never-matters", test_order_of_rows_never_matters);
    g_test_add_func("/results/any-field-survives", test_any_field_survives);
    g_test_add_func("/results/a-cut-file-is-never-whole", test_a_cut_file_is_never_whole);
    g_test_add_func("/results/any-damage-is-read-or-located", test_any_damage_is_read_or_located);
    g_test_add_func("/results/unknown-is-empty", test_unknown_is_empty);
    g_test_add_func("/results/too-many-cases", test_too_many_cases);
    return g_test_run();
}
