/* Result files after a spreadsheet, pandas or Windows: every field is the same, or the line is
 * named. */
#include "fixture.h"

#include "results/csv/lines.h"

static void with_every_kind_of_column(Row *row)
{
    row->stack_limit_bytes = 1024;
    row->gpu_total_bytes = 150109880320;
    row->microseconds = 250000;
    row->facts.driver = "580.178.04";
    row->facts.host = "n\u0153ud\U0001F5A5";
}

static char *clean_file(void)
{
    return fixture_csv(
        RUNS({"2.10.3", "init=100,110 destroy=-20", .edit = with_every_kind_of_column}));
}

/* Pairs of a regular expression and its replacement, up to a NULL. */
typedef const char *Edits[9];

static char *edited(const char *const *edits)
{
    char *text = clean_file();
    for (; *edits; edits += 2) {
        g_autoptr(GRegex) regex = g_regex_new(edits[0], G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(regex, before, -1, 0, edits[1], 0, NULL);
        g_assert_cmpstr(text, !=, before);
    }
    return text;
}

static void assert_reads_as(const char *text, size_t length, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = fixture_parse(text, length, &error);
    g_assert_no_error(error);
    g_assert_nonnull(results);
    g_autofree char *written = fixture_rewrite(text, length);
    g_assert_cmpstr(written, ==, expected);
}

static void assert_refused(const char *text, size_t length, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Results) results = fixture_parse(text, length, &error);
    g_assert_null(results);
    assert_contains(error->message, message);
}

#define THOUSANDS "(?<=\\d)(?=(\\d{3})+;)"
#define THIRD_LINE "^((.*\n){2})"

static void test_same_rows(void)
{
    static const Edits forms[] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n$", ""},
        {"\n$", "\n\x1A"},
        {"\n", "\n\n \n,,,\n"},
        {"\n", ",extra \xE9\n"},
        {"\n", ",\n"},
        {"^schema", "\xEF\xBB\xBF\"Schema\""},
        {"gpu_held_bytes", "GPU Held bytes ", "heap_bytes", "heap-bytes"},
        {",ok,process,", ",OK,Process,"},
        {",", " , "},
        {",", "\t"},
        {",", "|"},
        {"([^,\n]*)([,\n])", " \"\\1\" \\2"},
        {"(?m)^(\\w+),(.*)$", "\\2,\\1", "\n$", ""},
        {"^", ",", "\n1,", "\n7,1,"},
        {"^", "sep=;\n", ",", ";"},
        {"^", "\"H200\" baseline, caf\xE9\n,,\n#TYPE Row\nExported,2025-01-05\n"},
        {"^((.*\n)(.*\n))", "\\1Second file\n\xEF\xBB\xBF\\2"},
        {",(?=.*\n$)", ";", "^(.*\n)((.*\n)+)(.*\n)$", "\\1\\2@\\1\\4", ",(?=.*\n.*\n$)", ";", "@",
         ""},
        {",(-?\\d+)(?=,)", ",\\1.0"},
        {",(-?\\d+)(?=,)", ",\\1.000"},
        {",(?=[,\n])", ",NaN"},
        {",(?=[,\n])", ",NA"},
        {",+\n", "\n"},
        {",115343360,", ",1.1534336000E+08,", "0.250000", "2.5e-01"},
        {",", ";", THOUSANDS, ".", "0\\.250\\.000", "0,25"},
        {",", ";", THOUSANDS, "\u00A0", "0\\.250.{1,2}000", "0,25"},
        {",", ";", THOUSANDS, ",", "0\\.250,000", "0.25"},
    };
    g_autofree char *clean = clean_file();
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_test_message("form %zu", i);
        g_autofree char *text = edited(forms[i]);
        assert_reads_as(text, strlen(text), clean);
    }
}

/* Excel keeps 11 digits, which a GPU's size has more than. */
static void test_what_no_verdict_needs_may_be_lost(void)
{
    g_autofree char *text = edited((Edits){"150109880320", "1.5011E+11", "0.250000", "1.250.000"});
    g_autofree char *without = edited((Edits){"150109880320", "", "0.250000", ""});
    assert_reads_as(text, strlen(text), without);
}

static void test_refusals(void)
{
    static const struct {
        Edits edits;
        const char *message;
    } forms[] = {
        {{",115343360,", ",1.15E+08,"},
         "test.csv:7: column gpu_delta_bytes: '1.15E+08' has lost digits"},
        {{",104857600,10,", ",1.05E+08,10,"}, ":2: column heap_bytes: '1.05E+08' has lost digits"},
        {{",10,10,", ",10.125,10,"}, ":2: column fds: '10.125' could have decimals or thousands"},
        {{",10,10,", ",10.125,10.0,"}, ":2: column fds: '10.125' is not a whole number"},
        {{",10,10,", ",#VALUE!,10,"}, ":2: column fds: '#VALUE!' is not a whole number"},
        {{"0.250000", "inf"}, ":2: column seconds: 'inf' is not a number of seconds"},
        {{",socket,0,", ",socket,NaN,"}, ":2: column repeat: 'NaN' is not a whole number"},
        {{"2.10.3", "02.10.2003"}, ":2: column nccl: '02.10.2003' is a version that a spreadsheet"},
        {{"2.10.3", "02.10.03"}, ":2: column nccl: '02.10.03' is a version"},
        {{"2.10.3", "2003-10-02 00:00:00"}, ":2: column nccl: '2003-10-02 00:00:00' is a version"},
        {{"2.10.3", "37896"}, ":2: column nccl: '37896' is a version"},
        {{"2.10.3,2.10.3", "3/4/05,"}, ":2: column label: '3/4/05' is a version"},
        {{"580.178.04", "58.017.804"}, ":2: column driver: '58.017.804' is a version"},
        {{"580.178.04(?=.*\n$)", "5.80E+07"}, ":9: column driver: '5.80E+07' is a version"},
        {{"^(.*\n)((.*\n)+)", "\\2\\1"}, ":1: no header stands above this row"},
        {{"^(.*\n)((.*\n)+)", "Title\n\\2\\1"}, ":2: no header stands above this row"},
        {{"(?s).+", "\nsome,other\n1,2\n"}, ":2: no header follows"},
        {{THIRD_LINE, "\\1a remark\n"}, ":3: the row has 1 fields but the header has 49"},
        {{"\n$", "\nTotal,12\n"}, ":10: the row has 2 fields"},
        {{"^(.*\n)(.*\n)+", "\\0\\1"}, ":10: no row follows this header"},
        {{",\n$", "\n"}, ":9: the row has 48 fields but the header has 49; was the file cut"},
        {{",0.250000,.*", ""}, ":2: the row has 36 fields"},
        {{"\n$", "half a no"}, ":9: the file ends in column note with no line end"},
        {{",threads.*", "", ",10,1024,.*", "", "0\n$", ""}, ":9: the file ends in column fds"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *text = edited(forms[i].edits);
        assert_refused(text, strlen(text), forms[i].message);
    }
}

static void test_names_that_only_look_like_dates(void)
{
    static const Edits forms[] = {{"2.10.3,2.10.3", "2025-01-05,2.10.3"},
                                  {"2.10.3,2.10.3", "20250105,2.10.3"},
                                  {"580.178.04", "550.120"},
                                  {"580.178.04", "cuda13.0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *text = edited(forms[i]);
        assert_reads_as(text, strlen(text), text);
    }
}

/* Titles move the rows across the end of the first chunk that is read, a byte at a time. */
static void test_encodings(void)
{
    static const char *const charsets[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    static const int widths[] = {1, 2, 2, 4, 4};
    g_autofree char *clean = clean_file();
    g_autofree char *rows = edited((Edits){"\n", "\r\n", ",", "\t"});
    int first_row_end = (int)(strstr(strstr(rows, "\r\n") + 1, "\r\n") - rows);
    for (int i = 0; i < 16 * (int)G_N_ELEMENTS(charsets); i++) {
        g_autofree char *title =
            g_strnfill(65536 / widths[i / 16] - first_row_end - 8 + i % 16, 'x');
        g_autofree char *text = g_strconcat("\uFEFF", title, "\n", rows, NULL);
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text, -1, charsets[i / 16], "UTF-8", NULL, &length, NULL);
        assert_reads_as(bytes, length, clean);
        if (widths[i / 16] > 1)
            assert_refused(bytes, length - 1, "test.csv:10: this is not UTF-");
    }
}

static void test_a_bad_character_names_its_line(void)
{
    g_autofree char *text = edited((Edits){THIRD_LINE "1,", "\uFEFF\\g<1>1,@"});
    glong length = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(text, -1, NULL, &length, NULL);
    gunichar2 *mark = units;
    while (*mark != '@')
        mark++;
    *mark = 0xDC00; /* the second half of a pair */
    assert_refused((char *)units, length * sizeof *units, "test.csv:3: this is not UTF-16LE text");
    assert_refused((char *)(units + 1), (length - 1) * sizeof *units, "or UTF-16 as CSV UTF-8");
}

static void test_text_is_never_a_formula(void)
{
    static const char *const texts[][2] = {
        {"=1+1", "'=1+1"},    {"+a", "'+a"},        {"-a", "'-a"}, {"@a", "'@a"},
        {" =a", "' =a"},      {"'=a", "''=a"},      {"'a", "'a"},  {"NaN", "'NaN"},
        {"a;=b", "\"a;=b\""}, {"\t=a", "\"'\t=a\""}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *csv = fixture_csv(RUNS({texts[i][0], "init=1", .params = texts[i][0]}));
        g_autofree char *fields = g_strdup_printf(",%s,,%s,", texts[i][1], texts[i][1]);
        assert_contains(csv, fields);
        g_autoptr(Results) results = fixture_parse(csv, strlen(csv), NULL);
        const CaseResult *item = results->cases->pdata[0];
        g_assert_cmpstr(item->label, ==, texts[i][0]);
        g_assert_cmpstr(item->key.params, ==, texts[i][0]);
    }
}

static void test_limits(void)
{
    static const struct {
        const char *start, *repeated;
        int times;
        const char *message;
    } files[] = {
        {"", "xxxxxxxx", MAX_ROW_BYTES / 8 + 1, ":10: the line is longer than 1 MiB"},
        {"\"", "xxxxxxx\n", MAX_ROW_BYTES / 8 + 1, ":10: the row is longer than 1 MiB"},
        {"", "1,", 16384, ":10: the row has over 16384 fields"},
        {"", "title\n", 101, ":10: the row has 1 fields"},
        {"", "\n\n\n\n\n\n\n\n\n\n", MAX_FILE_LINES / 10,
         ":20000001: the file has over 20000000 lines"},
    };
    g_autofree char *clean = clean_file();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) text = g_string_append(g_string_new(clean), files[i].start);
        for (int j = 0; j < files[i].times; j++)
            g_string_append(text, files[i].repeated);
        g_string_append(text, clean);
        assert_refused(text->str, text->len, files[i].message);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/saved/same-rows", test_same_rows);
    g_test_add_func("/saved/what-no-verdict-needs-may-be-lost",
                    test_what_no_verdict_needs_may_be_lost);
    g_test_add_func("/saved/refusals", test_refusals);
    g_test_add_func("/saved/names-that-only-look-like-dates", test_names_that_only_look_like_dates);
    g_test_add_func("/saved/encodings", test_encodings);
    g_test_add_func("/saved/a-bad-character-names-its-line", test_a_bad_character_names_its_line);
    g_test_add_func("/saved/text-is-never-a-formula", test_text_is_never_a_formula);
    g_test_add_func("/saved/limits", test_limits);
    return g_test_run();
}
