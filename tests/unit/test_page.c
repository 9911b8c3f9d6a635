/* The figures of the report's charts. */
#include "pages.h"

static Report report_of(const Run *runs)
{
    return report_with(runs, NULL, NULL);
}

static const Chart *find_chart(const Report *report, const char *prefix)
{
    for (guint i = 0; i < report->charts->len; i++) {
        const Chart *chart = report->charts->pdata[i];
        if (g_str_has_prefix(chart->name, prefix))
            return chart;
    }
    return NULL;
}

static void describe_bar(const Chart *chart, const Bar *bar, GString *out)
{
    g_string_append_printf(out, "%s:", bar->name);
    for (guint part = 0; part < chart->parts->len; part++) {
        if (bar->parts[part])
            g_string_append_printf(out, " %s=%d", (const char *)chart->parts->pdata[part],
                                   (int)(bar->parts[part] / MIB));
    }
    if (bar->state)
        g_string_append_printf(out, " %s", bar->state);
    else
        g_string_append_printf(out, " (%d)", (int)(bar->total / MIB));
    if (bar->jump)
        g_string_append_printf(out, " %+d%s %s", (int)(bar->jump / MIB), bar->is_leap ? "!" : "",
                               bar->cause);
}

/* Each bar or line of the chart, in MiB, ended by "; ". */
static void assert_chart(const Report *report, const char *prefix, const char *expected)
{
    const Chart *chart = find_chart(report, prefix);
    g_assert_nonnull(chart);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < chart->bars->len; i++) {
        describe_bar(chart, chart->bars->pdata[i], text);
        g_string_append(text, "; ");
    }
    for (guint i = 0; i < chart->lines->len; i++) {
        const Line *line = chart->lines->pdata[i];
        g_string_append_printf(text, "%s:", line->name);
        for (guint j = 0; j < line->points->len; j++)
            g_string_append_printf(text, " %d=%d", (int)line_point(line->points, j).x,
                                   (int)(line_point(line->points, j).y / MIB));
        g_string_append(text, "; ");
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_numbers(void)
{
    static const struct {
        double number;
        const char *text;
    } numbers[] = {
        {0, "0"},          {3848, "+3,848"}, {-1234567, "-1,234,567"}, {128.26, "+128.3"},
        {0.004, "+0.004"}, {-0.06, "-0.06"}, {999.96, "+1,000.0"},     {100, "+100"}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const char *text = format_number(numbers[i].number, true);
        g_assert_cmpstr(text, ==, numbers[i].text);
    }
}

static void test_releases(void)
{
    g_auto(Report) report =
        report_of(RUNS({"2.10.1", .steps = "init=100 capture#1=200 capture#2=200,204 destroy=-400"},
                       {"2.9.1", .steps = "init=100 capture#1=2 capture#2=2 destroy=-4"},
                       {"2.11.1", .steps = "init=104 capture#1=200 capture#2=204 destroy=-400"},
                       {"2.12.1", .steps = "init=124 capture#1=200 capture#2=202 destroy=-400"},
                       {"2.13.1", .steps = "init=124 capture#1=0 capture#2=0 destroy=0"}));
    assert_chart(&report, "releases",
                 "2.9.1: init=100 capture=4 (104); "
                 "2.10.1: init=100 capture=404 (504) +400! capture; "
                 "2.11.1: init=104 capture=404 (508); "
                 "2.12.1: init=124 capture=402 (526) +18 init +20; "
                 "2.13.1: init=124 (124) -402! capture; ");
    assert_lacks(report.html, "also differ");
}

static void test_long_cause(void)
{
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = "init=1 a_step_whose_name_goes_on_and_on_and_on=0"},
                       {"2.2.1", .steps = "init=9 a_step_whose_name_goes_on_and_on_and_on=12345"}));
    assert_contains(report.html, "and_on +12,345</text>");
}

static void test_peak_is_not_a_sum(void)
{
    g_auto(Report) report = report_of(
        RUNS({"2.1.1", .steps = "init=100,0 destroy=-100,0 alloc=0,150 free=0,-150 last=20"}));
    assert_chart(&report, "settings", "2.1.1: init=100 alloc=50 (150); ");
}

static void test_repeats(void)
{
    g_auto(Report) report = report_of(RUNS({"2.1.1", .steps = "init=10,100"},
                                           {"2.1.1", .steps = "init=100,10", .repeat = 1},
                                           {"2.1.1", .steps = "init=900", .repeat = 2}));
    assert_chart(&report, "settings", "2.1.1: init=100 (100); ");
}

static void test_many_steps(void)
{
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = "a=9 b=1 c=9 d=9 e=9 f=2 g=9 h=9 i=9 j=20"}));
    assert_chart(&report, "settings",
                 "2.1.1: a=9 c=9 d=9 e=9 g=9 h=9 i=9 j=20 other steps=3 (86); ");
}

static void forget_figure(Row *row)
{
    row->gpu_held_bytes = row->rank ? UNKNOWN : row->gpu_held_bytes;
}

static void test_troubles(void)
{
    g_auto(Report) report = report_of(
        RUNS({"2.1.1", .steps = "init=100 use=0"}, {"2.2.1", .steps = "init=100 use=oom"},
             {"2.3.1", .steps = "init=100 use=0", .edit = all_disturbed},
             {"2.4.1", .steps = "init=100 use=0", .edit = without_last_row},
             {"2.5.1", .steps = "init=100 use=0", .edit = forget_figure},
             {"2.6.1", .steps = "init=7 use=skipped"}, {"2.7.1", .steps = "init=7 use=skipped"},
             {"2.8.1", .steps = "init=7 use=skipped"}, {"2.9.1", .steps = "init=100 use=50"}));
    assert_chart(&report, "releases",
                 "2.1.1: init=100 (100); 2.2.1: oom; 2.3.1: disturbed; 2.4.1: incomplete; "
                 "2.5.1: unknown; 2.6.1: skipped; 2.7.1: skipped; 2.8.1: skipped; "
                 "2.9.1: init=100 use=50 (150) +50! use; ");
    assert_contains(report.html, "<b>2 of 9</b><span>see what was not");
    assert_contains(report.html, "4 cases</b> failed or unsound");
    assert_contains(report.html, "3 cases</b> skipped");
    assert_contains(report.html, "test.csv lacks rows");
    assert_contains(report.html, "oom at use on rank 0: the reason");
    assert_contains(report.html, ">no figure: disturbed</text>");
}

static void change_driver(Row *row)
{
    row->facts.driver = "2.0";
}

static void test_several_files(void)
{
    g_auto(Report) report =
        report_with(RUNS({"2.1.1", .steps = "init=100"}, {"2.2.1", .steps = "init=777"}),
                    RUNS({"2.2.1", .steps = "init=200", .edit = change_driver},
                         {"2.3.1", .steps = "init=900", .edit = on_other_gpu}),
                    NULL);
    assert_chart(&report, "releases", "2.1.1: init=100 (100); 2.2.1: init=200 (200) +100! init; ");
    assert_chart(&report, "settings", "2.3.1: init=900 (900); ");
    assert_contains(report.html, "These runs also differ in driver");
    assert_contains(report.html, "a case is in a later file too, bars and curves show the last");
    assert_contains(report.html, "<td class=\"number\">777</td>");
}

static void test_graphs(void)
{
    static const char *const dear = "init=9 capture#1=128 capture#2=128,130 launch=50";
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = dear}, {"2.2.1", .steps = dear}, {"2.3.1", .steps = dear},
                       {"2.4.1", .steps = "init=oom"}, {"2.5.1", .steps = dear},
                       {"2.6.1", .steps = "init=70 capture#1=0 capture#2=2 launch=0"}));
    assert_chart(&report, "graphs", "2.1.1 to 2.3.1, 2.5.1: 0=0 1=128 2=308; 2.6.1: 0=0 1=0 2=2; ");
    assert_contains(report.html, "2.5.1: 154 MiB per graph");
    assert_contains(report.html, "Left out: 1 case with no figures.");
}

static void as_comm_sweep(Row *row)
{
    row->bench = "comm_sweep";
}

static void test_communicators(void)
{
    g_auto(Report) report = report_of(
        RUNS({"2.1.1", .steps = "init#1=200 allreduce#1=99 init#2=10 allreduce#2=6 destroy#1=-16",
              .params = "create=init", .edit = as_comm_sweep},
             {"2.1.1", .steps = "init=200 allreduce=99 split#1=10 allreduce#1=2 destroy#1=-12",
              .params = "create=split", .edit = as_comm_sweep}));
    assert_chart(&report, "communicators", "create=init: 1=0 2=16; create=split: 1=0 2=12; ");
}

/* Each rank uses an HCA of its own, where there are enough. */
static void use_hcas(Row *row)
{
    row->bench = "ib_hca_sweep";
    row->fabric = "native";
    row->facts.hcas = row->rank && !strstr(row->params, "hcas=1") ? "mlx5_1" : "mlx5_0";
}

static void test_hcas(void)
{
    g_auto(Report) report = report_of(RUNS(
        {"2.1.1", .steps = "init#1=300 init#2=50 init#3=54", .params = "hcas=1", .edit = use_hcas},
        {"2.1.1", .steps = "init#1=400 init#2=100 init#3=108", .params = "hcas=8",
         .edit = use_hcas}));
    assert_chart(&report, "hcas", "2.1.1: 1=52 2=104; ");
    assert_contains(report.html, "52 MiB per HCA");
    assert_lacks(report.html, "emulated");
}

static void test_leak(void)
{
    g_autofree char *leaking = loop_of(8, "0,2,0");
    g_autofree char *clean = loop_of(8, "0");
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = clean, 4}, {"2.1.1", .steps = leaking, 4, .repeat = 1},
                       {"2.1.1", .steps = clean, 4, .repeat = 2}, {"2.2.1", .steps = clean, 4},
                       {"2.3.1", .steps = "init=1 cycle#1=0 use#2=oom", 4}));
    assert_chart(&report, "leaks-gpu-test-on-2.1.1",
                 "rank 1: 1=0 2=2 3=4 4=6 5=8 6=10 7=12 8=14; "
                 "all ranks: 1=0 2=0 3=0 4=0 5=0 6=0 7=0 8=0; ");
    assert_contains(report.html, "LEAK</b> 2.1.1");
    assert_contains(report.html, "GPU memory: GROWS by 2.0 MiB per cycle, rank 1");
    assert_contains(report.html, "no leak</b> 2.2.1");
    assert_contains(report.html, "no verdict</b> 2.3.1");
    g_assert_null(find_chart(&report, "leaks-heap"));
}

static void test_divided(void)
{
    g_autofree char *leaking = loop_of(8, "2,0");
    g_auto(Report) report = report_of(RUNS({"2.1.1", .steps = leaking, .edit = all_divided}));
    assert_contains(report.html, "Some GPU readings are divided");
    assert_lacks(report.html, "rank 0");
}

static void test_uneven_cycles(void)
{
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = "cycle#1=0 a=0 b=0 c=0 d=0 e=0 cycle#2=0 "
                                          "cycle#3=0 cycle#4=0 cycle#5=0 cycle#6=0 "
                                          "cycle#7=0 cycle#8=0"}));
    assert_contains(report.html, "no verdict</b> 2.1.1");
}

/* Every rank is on its own host, and its heap grows at its own pace. */
static void leak_heap(Row *row)
{
    g_autofree char *host = g_strdup_printf("node%d", (int)row->rank);
    row->facts.host = g_intern_string(host);
    row->host.heap_bytes += row->seq * row->rank * MIB;
}

static void test_many_ranks(void)
{
    g_autofree char *steps = loop_of(8, "0");
    g_auto(Report) report = report_of(RUNS({"2.1.1", .steps = steps, 1024, .edit = leak_heap}));
    g_assert_cmpuint(strlen(report.html), <, 50 * KIB);
    const Chart *chart = find_chart(&report, "leaks-heap");
    g_assert_cmpuint(chart->lines->len, ==, COLOURS);
    g_assert_cmpstr(((const Line *)chart->lines->pdata[0])->name, ==, "rank 1023");
    const Line *lowest = chart->lines->pdata[COLOURS - 1];
    g_assert_cmpstr(lowest->name, ==, "rank 0");
    g_assert_cmpint(line_end(lowest->points).y, ==, 0);
    assert_contains(report.html, "Of 1024 lines, these are the 7 that reach highest");
    assert_contains(report.html, "node0, node1, ");
}

static void spike(Row *row)
{
    row->gpu_held_bytes += row->index == 1234 ? 1000 * MIB : 0;
    row->gpu_delta_bytes = UNKNOWN;
}

static void test_long_loop(void)
{
    g_autofree char *steps = loop_of(3000, "0");
    g_auto(Report) report = report_of(RUNS({"2.1.1", .steps = steps, 1, .edit = spike}));
    g_autofree char *svg = chart_file(find_chart(&report, "leaks-gpu"));
    g_autofree char *points = g_strdup(strstr(svg, "points=\""));
    *strchr(points, '>') = '\0';
    g_auto(GStrv) vertices = g_strsplit(g_strdelimit(points, ",", ' '), " ", -1);
    int peaks = 0;
    for (guint i = 1; i < g_strv_length(vertices); i += 2)
        peaks += !g_str_equal(vertices[i], vertices[1]);
    g_assert_cmpint(peaks, ==, 1);
}

static void test_explanation(void)
{
    g_auto(Report) report = report_with(NULL, NULL, explain("x"));
    assert_chart(&report, "explained",
                 "x 1-2: graph work buffers=256 unattributed=4 (260); "
                 "destroy: graph work buffers=-256 unattributed=6 (-250); ");
    assert_contains(report.html, "x: 128 allocations of 4 KiB (x)");
    assert_contains(report.html, "98% placed");
    assert_lacks(report.html, "width=\"-");
}

static void test_many_sources(void)
{
    Explanations *all = explain("x");
    Branch *step = profile_add(((Explanation *)all->pdata[0])->steps, "init", 0);
    for (int size = 0; size <= 11; size++)
        branch_add(step, (Source){CAUSE_TRANSPORT,
                                  (char *)"",
                                  (char *)"call",
                                  1,
                                  size * MIB,
                                  false,
                                  {size * MIB, 0}});
    g_auto(Report) report = report_with(NULL, NULL, all);
    assert_contains(report.html, "1 allocation of 4 MiB (call)");
    assert_contains(report.html, " 6.0              others\n");
}

static void test_names_differ(void)
{
    g_auto(Report) superseded =
        report_with(RUNS({"a/b", .steps = "init=1"}),
                    RUNS({"A b", .steps = "init=2", .edit = on_other_gpu}), NULL);
    assert_chart(&superseded, "settings-test-on-a-b-fabric-socket-ranks-2-2", "a/b: init=1 (1); ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/page/numbers", test_numbers);
    g_test_add_func("/page/releases", test_releases);
    g_test_add_func("/page/long-cause", test_long_cause);
    g_test_add_func("/page/peak-is-not-a-sum", test_peak_is_not_a_sum);
    g_test_add_func("/page/repeats", test_repeats);
    g_test_add_func("/page/many-steps", test_many_steps);
    g_test_add_func("/page/troubles", test_troubles);
    g_test_add_func("/page/several-files", test_several_files);
    g_test_add_func("/page/graphs", test_graphs);
    g_test_add_func("/page/communicators", test_communicators);
    g_test_add_func("/page/hcas", test_hcas);
    g_test_add_func("/page/leak", test_leak);
    g_test_add_func("/page/divided", test_divided);
    g_test_add_func("/page/uneven-cycles", test_uneven_cycles);
    g_test_add_func("/page/many-ranks", test_many_ranks);
    g_test_add_func("/page/long-loop", test_long_loop);
    g_test_add_func("/page/explanation", test_explanation);
    g_test_add_func("/page/many-sources", test_many_sources);
    g_test_add_func("/page/names-differ", test_names_differ);
    return g_test_run();
}
