/* The figures of the report's charts. */
#include "pages.h"
#include "recordings.h"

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

static void describe_bar(const Chart *chart, guint row, GString *out)
{
    const Bar *bar = &g_array_index(chart->bars, Bar, row);
    g_string_append_printf(out, "%s:", bar->name);
    for (guint i = 0; i < chart->series->len; i++) {
        const Series *part = chart->series->pdata[i];
        if (series_point(part, row).y)
            g_string_append_printf(out, " %s=%d", part->name,
                                   (int)(series_point(part, row).y / MIB));
    }
    if (bar->has_figure)
        g_string_append_printf(out, " (%d)", (int)(chart_total(chart, row) / MIB));
    if (bar->remark)
        g_string_append_printf(out, " %s", bar->remark);
}

/* Each bar or line of the chart, in MiB, ended by "; ". */
static void assert_chart(const Report *report, const char *prefix, const char *expected)
{
    const Chart *chart = find_chart(report, prefix);
    g_assert_nonnull(chart);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < chart->bars->len; i++) {
        describe_bar(chart, i, text);
        g_string_append(text, "; ");
    }
    for (guint i = 0; !chart->bars->len && i < chart->series->len; i++) {
        const Series *line = chart->series->pdata[i];
        g_string_append_printf(text, "%s:", line->name);
        for (guint j = 0; j < line->points->len; j++)
            g_string_append_printf(text, " %d=%d", (int)series_point(line, j).x,
                                   (int)(series_point(line, j).y / MIB));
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
                 "2.10.1: init=100 capture=404 (504) +400 (capture); "
                 "2.11.1: init=104 capture=404 (508); "
                 "2.12.1: init=124 capture=402 (526) +18 (init); "
                 "2.13.1: init=124 (124) -402 (capture); ");
    assert_lacks(report.html, "also differ");
}

static void test_long_cause(void)
{
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = "init=1 a_step_whose_name_goes_on_and_on_and_on=0"},
                       {"2.2.1", .steps = "init=9 a_step_whose_name_goes_on_and_on_and_on=12345"}));
    assert_contains(report.html, "+12,353 (a_step_whose_…and_on)</text>");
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
                 "2.1.1: init=100 (100); 2.2.1: no figure: oom; 2.3.1: no figure: disturbed; "
                 "2.4.1: no figure: incomplete; "
                 "2.5.1: no figure: unknown; 2.6.1: no figure: skipped; 2.7.1: no figure: skipped; "
                 "2.8.1: no figure: skipped; "
                 "2.9.1: init=100 use=50 (150) +50 (use); ");
    assert_contains(report.html, "2 of 9 cases have figures");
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
    assert_chart(&report, "releases", "2.1.1: init=100 (100); 2.2.1: init=200 (200) +100 (init); ");
    assert_chart(&report, "settings", "2.3.1: init=900 (900); ");
    assert_contains(report.html, "These runs also differ in driver");
    assert_contains(report.html, "a case is in a later file too, bars and curves show the last");
    assert_contains(report.html, " 777.0");
}

static void test_graphs(void)
{
    static const char *const dear = "init=9 capture#1=128 capture#2=128,130 launch=50";
    g_auto(Report) report =
        report_of(RUNS({"2.1.1", .steps = dear}, {"2.2.1", .steps = dear}, {"2.3.1", .steps = dear},
                       {"2.4.1", .steps = "init=oom"}, {"2.5.1", .steps = dear},
                       {"2.6.1", .steps = "init=70 capture#1=0 capture#2=2 launch=0"}));
    assert_chart(&report, "graphs",
                 "2.1.1 to 2.3.1, 2.5.1: 154 MiB per graph: 0=0 1=128 2=308; "
                 "2.6.1: 1 MiB per graph: 0=0 1=0 2=2; ");
}

static void as_comm_sweep(Row *row)
{
    row->bench = "comm_sweep";
}

static void test_communicators(void)
{
    g_auto(Report) report = report_of(
        RUNS({"2.1.1",
              .steps = "init#1=200 allreduce#1=99 init#2=10 allreduce#2=6 init#3=16 destroy#1=-16",
              .params = "create=init", .edit = as_comm_sweep},
             {"2.1.1",
              .steps = "init=200 allreduce=99 split#1=10 allreduce#1=2 split#2=12 destroy#1=-12",
              .params = "create=split", .edit = as_comm_sweep}));
    assert_chart(&report, "communicators",
                 "create=init: 16 MiB per communicator: 1=0 2=16 3=32; "
                 "create=split: 12 MiB per communicator: 1=0 2=12 3=24; ");
}

static void test_two_points(void)
{
    g_auto(Report) report = report_of(
        RUNS({"2.1.1", .steps = "init#1=200 init#2=10 capture#1=2", .edit = as_comm_sweep}));
    assert_chart(&report, "settings", "2.1.1: init=210 capture=2 (212); ");
    g_assert_cmpuint(report.charts->len, ==, 1);
}

/* Its steps are named for their communicators. On 16 ranks, world was run on fewer. */
static void on_twin(Row *row)
{
    row->fabric = "twin";
    row->facts.gpu = "Real GPU";
    if (row->seq >= 2)
        row->comm = g_str_has_prefix(row->step, "tp") ? "tp" : "world";
    if (row->ranks == 16 && g_str_equal(row->step, "world_init"))
        row->note = NOTE_EXTENDED "4 nodes to 8";
}

static Report report_of_sizes(void)
{
    return report_of(
        RUNS({"2.1.1", "world_init=300 tp_init=50 world_use=30 tp_end=-50", 16,
              .params = "dp=8 machine=pair", .edit = on_twin},
             {"2.1.1", "world_init=100,120 tp_init=50", 2, .params = "dp=1 machine=pair",
              .edit = on_twin},
             {"2.1.1", "world_init=oom", 4, .params = "dp=2 machine=pair", .edit = on_twin},
             {"2.2.1", "world_init=1", 8, .params = "dp=4 machine=pair", .edit = on_twin}));
}

static void test_sizes(void)
{
    g_auto(Report) report = report_of_sizes();
    assert_chart(&report, "sizes",
                 "2 GPUs dp=1: communicator world=120 communicator tp=50 (170); "
                 "4 GPUs dp=2: no figure: oom; "
                 "16 GPUs dp=8: communicator world=330 communicator tp=50 (380) "
                 "not measured at this size; ");
    g_autofree char *svg = chart_file(find_chart(&report, "sizes"));
    assert_contains(svg, ">not measured at this size</text>");
    g_assert_null(find_chart(&report, "sizes-test-on-2.2.1"));
}

static void test_twin(void)
{
    g_auto(Report) report = report_of_sizes();
    assert_contains(report.html, "<h1>Memory costs on a twin of pair</h1>");
    const Chart *chart = find_chart(&report, "settings");
    g_assert_cmpstr(chart->title, ==, "Peak GPU memory: test on 2.1.1, a twin of pair");
    assert_contains((const char *)chart->notes->pdata[0], "Modelled on one Real GPU");
}

/* Each rank uses an HCA of its own, where there are enough. */
static void use_hcas(Row *row)
{
    row->bench = "ib_hca_sweep";
    row->fabric = "native";
    g_autoptr(Words) params = words_parse(row->params);
    int64_t hcas = g_ascii_strtoll(words_get(params, "hcas"), NULL, 10);
    row->facts.hcas = text_format("mlx5_%d", (int)(row->rank % hcas));
}

static void test_hcas(void)
{
    g_auto(Report) report = report_of(RUNS(
        {"2.1.1", "init#1=300 init#2=50 init#3=54", 4, .params = "hcas=1", .edit = use_hcas},
        {"2.1.1", "init#1=400 init#2=100 init#3=108", 4, .params = "hcas=2", .edit = use_hcas},
        {"2.1.1", "init#1=400 init#2=208 init#3=208", 4, .params = "hcas=8", .edit = use_hcas},
        {"2.1.1", "init#1=400 init#2=208 init#3=208", 4, .params = "hcas=16", .edit = use_hcas}));
    assert_chart(&report, "hcas", "2.1.1: 52 MiB per HCA: 1=52 2=104 4=208; ");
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
    g_assert_cmpuint(chart->series->len, ==, 8);
    g_assert_cmpstr(((const Series *)chart->series->pdata[0])->name, ==, "rank 1023");
    g_assert_cmpstr(((const Series *)chart->series->pdata[7])->name, ==, "rank 0");
    assert_contains(report.html, "Of 1024 lines, these are the 7 largest");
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
    g_autofree char *path = g_strdup(strstr(svg, "d=\"M"));
    *strchr(path, '>') = '\0';
    g_auto(GStrv) vertices = g_strsplit_set(path, " L", -1);
    int peaks = 0;
    for (guint i = 1; i < g_strv_length(vertices); i += 2)
        peaks += !g_str_has_prefix(vertices[i], vertices[1]);
    g_assert_cmpint(peaks, ==, 1);
}

/* A second's spike in an hour is far narrower than a slice of the chart. */
static void test_long_job(void)
{
    g_autoptr(GString) job = fixture_job(0);
    for (int second = 1; second <= 3600; second++)
        fixture_add_level(job, second, second == 1234 ? 900 : 100);
    g_autoptr(Recording) recording = fixture_recording(job->str);
    g_autoptr(GPtrArray) recordings = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    g_ptr_array_add(recordings, recording);
    g_autofree char *html = page_html(&(PageInput){.files = none, none, recordings}, charts);
    assert_contains(html, ">minutes</text>");
    assert_contains(html, ">60</text>");
    const Series *allocator = ((const Chart *)charts->pdata[0])->series->pdata[0];
    g_assert_cmpint(allocator->size, ==, 900 * MIB);
}

static void test_explanation(void)
{
    g_auto(Report) report = report_with(NULL, NULL, explain("x"));
    assert_contains(report.html, "graph work buffers");
    assert_contains(report.html, "x: 128 allocations of 4 KiB (x)");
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
    g_test_add_func("/page/sizes", test_sizes);
    g_test_add_func("/page/twin", test_twin);
    g_test_add_func("/page/two-points", test_two_points);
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
    g_test_add_func("/page/long-job", test_long_job);
    g_test_add_func("/page/explanation", test_explanation);
    g_test_add_func("/page/names-differ", test_names_differ);
    return g_test_run();
}
