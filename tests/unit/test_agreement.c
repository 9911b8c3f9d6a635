/* The tables, the gate, tune and the page give one answer for one file, whose ranks differ. */
#include "pages.h"

#include "benchmarks.h"
#include "gate/formats.h"
#include "tables/summary.h"
#include "tune/tuning.h"

#include <jansson.h>

/* Each rank holds most of one kind of host memory. */
static void with_uneven_host(Row *row)
{
    row->host.host_rss_bytes += row->seq < 2 ? 0 : (row->rank ? 30 : 300) * MIB;
    row->host.host_pinned_bytes += row->seq < 2 ? 0 : (row->rank ? 200 : 20) * MIB;
}

typedef struct {
    Report report;
    const CaseResult *item;
    char *table; /* with each run of spaces as one */
    json_t *gate;
    GPtrArray *trials;
} Answers;

static void answers_clear(Answers *answers)
{
    g_ptr_array_unref(answers->trials);
    json_decref(answers->gate);
    g_free(answers->table);
    report_clear(&answers->report);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answers, answers_clear)

static void as_comm_sweep(Row *row)
{
    with_uneven_host(row);
    row->bench = "comm_sweep";
}

static Answers ask_all(const char *steps, void (*write_table)(const GPtrArray *, GString *))
{
    bool has_comms = write_table == comm_sweep_benchmark.summarise;
    Answers answers = {
        report_with(RUNS({"2.19.3", steps, .edit = has_comms ? as_comm_sweep : with_uneven_host}),
                    NULL, NULL),
        .trials = g_ptr_array_new()};
    const Results *file = answers.report.files->pdata[0];
    answers.item = file->cases->pdata[0];
    g_autoptr(GString) table = g_string_new(NULL);
    write_table(file->cases, table);
    while (g_string_replace(table, "  ", " ", 0))
        continue;
    answers.table = g_strdup(table->str);
    g_autoptr(GateReport) gate = gate_compare(file, file, &(Rules){0}, NULL);
    gate_report_write_json(gate, g_string_truncate(table, 0));
    answers.gate = json_loads(table->str, 0, NULL);
    trial_add_case(trials_add(answers.trials, words_new(), NULL), answers.item);
    return answers;
}

static json_t *gate_says(const Answers *answers, const char *key, const char *inner)
{
    return json_object_get(
        json_object_get(json_array_get(json_object_get(answers->gate, "cases"), 0), key), inner);
}

static void assert_peak(const Answers *answers, int mib)
{
    const Figures *tuned = trial_figures(answers->trials->pdata[0], 0);
    g_autofree char *cell = g_strdup_printf(" %d.0", mib);
    g_assert_cmpint(json_integer_value(gate_says(answers, "peak", "current")), ==, mib * MIB);
    g_assert_cmpint(tuned->gpu_bytes, ==, mib * MIB);
    const Chart *bars = answers->report.charts->pdata[0];
    g_assert_cmpint(chart_total(bars, 0), ==, mib * MIB);
    assert_contains(answers->table, cell);
    g_assert_cmpint(tuned->host_bytes, ==, 320 * MIB);
}

static void assert_curve(const Answers *answers, int items, int mib)
{
    const Chart *curve = answers->report.charts->pdata[1];
    const Series *line = curve->series->pdata[0];
    g_assert_cmpint(series_point(line, line->points->len - 1).y, ==, items * mib * MIB);
}

static void test_graphs(void)
{
    g_auto(Answers) answers = ask_all("init=500,100 allreduce=10 capture#1=2,40 capture#2=2,40 "
                                      "upload=0,6 launch#1=0 graph_destroy=0,-86 destroy=-100",
                                      graph_sweep_benchmark.summarise);
    assert_peak(&answers, 514);
    assert_contains(answers.table, "2.19.3 43.0 86.0");
    g_assert_cmpint(json_integer_value(gate_says(&answers, "per_graph", "current")), ==, 43 * MIB);
    assert_curve(&answers, 2, 43);
}

/* The worst rank at each step would add up to 30 + 40, which no rank pays. */
static void test_communicators(void)
{
    g_auto(Answers) answers = ask_all("init#1=200,100 allreduce#1=10 init#2=30,8 allreduce#2=2,40 "
                                      "init#3=30,8 allreduce#3=2,40 destroy#1=-100",
                                      comm_sweep_benchmark.summarise);
    assert_peak(&answers, 274);
    assert_contains(answers.table, " 10.0 8.0 40.0 ");
    g_assert_cmpint(json_integer_value(gate_says(&answers, "per_communicator", "current")), ==,
                    48 * MIB);
    assert_curve(&answers, 2, 48);
}

static void test_leaks(void)
{
    static const struct {
        const char *before, *gains, *words, *verdict;
    } cases[] = {
        {"register=0", "0,6", "LEAK", "leak"},
        {"register=0", "0", "no leak", "none"},
        {"register=skipped", "0", "no verdict", "unjudged"},
        {"register=skipped", "6,0", "LEAK", "leak"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *loop = loop_of(12, cases[i].gains);
        g_autofree char *steps = g_strjoin(" ", cases[i].before, loop, NULL);
        g_auto(Answers) answers = ask_all(steps, step_table_write);
        g_autofree char *line = g_strconcat("\n", cases[i].words, NULL);
        g_autofree char *badge = g_strconcat(">", cases[i].words, "<", NULL);
        assert_contains(answers.table, line);
        assert_contains(answers.report.html, badge);
        g_assert_cmpstr(json_string_value(gate_says(&answers, "leaks", "verdict")), ==,
                        cases[i].verdict);
        const json_t *first = json_array_get(gate_says(&answers, "leaks", "growing"), 0);
        g_assert_cmpfloat(json_real_value(json_object_get(first, "per_cycle")), ==,
                          *cases[i].words == 'L' ? 6 * MIB : 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/agreement/graphs", test_graphs);
    g_test_add_func("/agreement/communicators", test_communicators);
    g_test_add_func("/agreement/leaks", test_leaks);
    return g_test_run();
}
