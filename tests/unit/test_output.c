/* The file that a sweep leaves: no cut of it passes the gate, and any choice of its cases does. */
#include "fixture.h"

#include "gate/formats.h"
#include "launch/launch.h"
#include "results/output.h"
#include "results/resume.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define STEPS .steps = "init=100 allreduce=20"

static const Run sweep[] = {
    {"2.18.3", STEPS},
    {"2.18.3", STEPS, .repeat = 1},
    {"2.19.3", STEPS},
    {"2.19.3", STEPS, .repeat = 1},
    {"2.19.3", .steps = "init=100 split=skipped", .params = "a=\"1,\n2\""},
    {0},
};

static char *text_of(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void write_runs(const char *path, const GString *carried, const Run *runs)
{
    g_autofree char *partial = output_partial_path(path);
    g_autoptr(Output) output = output_open(path, carried ? partial : NULL, carried, NULL);
    for (const Run *run = runs; run->label; run++) {
        g_autofree char *csv = fixture_csv(RUNS(*run));
        g_autoptr(GString) rows = g_string_new(strchr(csv, '\n') + 1);
        g_assert_true(output_append(output, rows, NULL));
    }
    g_assert_true(output_finish(output, true, NULL));
}

static bool passes(const Results *baseline, const Results *current, Rules rules)
{
    rules.allow_skipped = true;
    g_autoptr(GateReport) gate =
        baseline && current ? gate_compare(baseline, current, &rules, NULL) : NULL;
    return gate && gate->verdict == VERDICT_PASS;
}

static void assert_only_passes_whole(const char *text, guint cases)
{
    g_autoptr(Results) whole = fixture_parse(text, strlen(text), NULL);
    g_assert_cmpuint(whole->cases->len, ==, cases);
    g_assert_true(passes(whole, whole, (Rules){0}));
    for (size_t length = 0; length < strlen(text) - strlen("\n"); length++) {
        g_autoptr(Results) cut = fixture_parse(text, length, NULL);
        g_assert_false(passes(whole, cut, (Rules){0}));
        g_assert_false(passes(cut, whole, (Rules){.allow_new = true}));
        g_assert_false(passes(cut, cut, (Rules){.from = "2.19.3", .to = "2.19.3"}));
    }
}

static void test_no_cut_of_a_file_passes(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    write_runs(path, NULL, sweep);
    g_autofree char *text = text_of(path);
    assert_only_passes_whole(text, 3);
}

static void test_a_stream_gets_the_same_bytes(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    write_runs(path, NULL, sweep);
    g_autofree char *text = text_of(path);

    int ends[2];
    g_assert_no_errno(pipe(ends));
    g_autofree char *inlet = g_strdup_printf("/dev/fd/%d", ends[1]);
    write_runs(inlet, NULL, sweep);
    char streamed[1 << 16] = "";
    g_assert_cmpint(read(ends[0], streamed, sizeof streamed - 1), >, 0);
    g_assert_cmpstr(streamed, ==, text);
    close(ends[0]);
    close(ends[1]);
}

static void test_no_cut_of_a_resumed_file_passes(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    write_runs(path, NULL, RUNS({"2.18.3", STEPS}, {"2.19.3", STEPS}));
    Resume *resume = resume_open(path, NULL);
    g_autoptr(GString) carried = g_string_new(NULL);
    resume_carry_over(resume, NULL, carried);
    write_runs(path, carried, RUNS({"2.20.5", STEPS}));
    g_autofree char *text = text_of(path);
    assert_only_passes_whole(text, 3);
}

static void test_a_full_disk_leaves_the_partial_file(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    g_autofree char *partial = output_partial_path(path);
    g_autofree char *rows = fixture_csv(RUNS({"2.18.3", STEPS}));
    g_assert_true(g_file_set_contents(partial, rows, -1, NULL));
    g_autoptr(GString) carried = g_string_new(strchr(rows, '\n') + 1);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max});
    g_autoptr(Output) output = output_open(path, partial, carried, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    g_assert_null(output);
    g_autofree char *left = text_of(partial);
    g_assert_cmpstr(left, ==, rows);
}

/* The first case's only row cannot move, or the case would leave no trace. */
static void test_a_case_of_one_row_stays(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    g_autofree char *csv = fixture_csv(RUNS({"2.17.1", STEPS}));
    g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
    g_autoptr(GString) lone = g_string_new(lines[1]);
    write_runs(path, g_string_append_c(lone, '\n'), RUNS({"2.18.3", STEPS}, {"2.19.3", STEPS}));
    g_autofree char *text = text_of(path);
    g_assert_true(g_str_has_prefix(strchr(text, '\n') + 1, lone->str));
    assert_contains(strrchr(g_strchomp(text), '\n'), ",2.18.3,");
}

static void test_a_filtered_file_passes(void)
{
    g_autoptr(Scratch) path = scratch_new(".csv");
    write_runs(path, NULL, RUNS({"2.18.3", STEPS}, {"2.19.3", STEPS}));
    g_autofree char *text = text_of(path);
    g_autoptr(Results) whole = fixture_parse(text, strlen(text), NULL);
    g_autoptr(GRegex) second = g_regex_new(".*2\\.19\\.3.*\n", 0, 0, NULL);
    g_autofree char *kept = g_regex_replace_literal(second, text, -1, 0, "", 0, NULL);
    g_autofree char *alone = fixture_csv(RUNS({"2.18.3", STEPS}));
    g_assert_cmpstr(kept, ==, alone);
    g_autoptr(Results) first = fixture_parse(kept, strlen(kept), NULL);
    g_assert_true(passes(first, whole, (Rules){0}));
    g_assert_true(passes(whole, first, (Rules){0}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/output/no-cut-of-a-file-passes", test_no_cut_of_a_file_passes);
    g_test_add_func("/output/a-stream-gets-the-same-bytes", test_a_stream_gets_the_same_bytes);
    g_test_add_func("/output/no-cut-of-a-resumed-file-passes",
                    test_no_cut_of_a_resumed_file_passes);
    g_test_add_func("/output/a-full-disk-leaves-the-partial-file",
                    test_a_full_disk_leaves_the_partial_file);
    g_test_add_func("/output/a-case-of-one-row-stays", test_a_case_of_one_row_stays);
    g_test_add_func("/output/a-filtered-file-passes", test_a_filtered_file_passes);
    return g_test_run();
}
