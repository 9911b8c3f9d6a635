#include "fixture.h"

#include "base/text.h"
#include "gate/formats.h"

#include <stdlib.h>

static Row first_row(const Run *run, guint steps)
{
    Row row = row_blank();
    row.schema = SCHEMA_VERSION;
    row.bench = "test";
    row.params = run->params ? run->params : "";
    row.label = row.nccl = run->label;
    row.fabric = "socket";
    row.ranks = run->ranks ? run->ranks : 2;
    row.nodes = 1;
    row.repeat = run->repeat;
    row.steps = steps;
    row.host.host_rss_bytes = row.host.host_pinned_bytes = row.host.heap_bytes = 100 * MIB;
    row.host.fds = row.host.threads = 10;
    row.facts.gpu = "Test GPU";
    row.facts.driver = "1.0";
    row.facts.transport = "NET/Socket";
    return row;
}

/* Returns false when the step ends the case. */
static bool append_step(const Run *run, Row row, const char *word, int64_t *held, GString *csv)
{
    g_auto(GStrv) halves = g_strsplit(word, "=", 2);
    g_auto(GStrv) name = g_strsplit(halves[0], "#", 2);
    g_auto(GStrv) values = g_strsplit(halves[1], ",", -1);
    int status = STATUS_OK;
    parse_choice(halves[1], status_names, &status, NULL);
    row.step = name[0];
    row.index = name[1] ? strtol(name[1], NULL, 10) : 0;
    row.status = status;
    row.note = status == STATUS_OK ? "" : "the reason";
    for (row.rank = 0; row.rank < row.ranks; row.rank++) {
        Row own = row;
        if (status == STATUS_OK) {
            const char *value = values[MIN(row.rank, g_strv_length(values) - 1)];
            own.reading = READING_PROCESS;
            own.gpu_delta_bytes = (int64_t)(g_ascii_strtod(value, NULL) * (double)MIB);
            own.gpu_held_bytes = held[row.rank] += row.seq < 2 ? 0 : own.gpu_delta_bytes;
        }
        if (run->edit)
            run->edit(&own);
        if (own.schema != UNKNOWN)
            row_write(&own, csv);
    }
    return !status_ends_case(status);
}

void on_other_gpu(Row *row)
{
    row->facts.gpu = "Other GPU";
}

void all_disturbed(Row *row)
{
    row->reading = READING_DISTURBED;
}

void all_divided(Row *row)
{
    row->reading = READING_DIVIDED;
}

void without_last_row(Row *row)
{
    row->schema = row->seq == row->steps - 1 && row->rank == 1 ? UNKNOWN : row->schema;
}

char *fixture_csv(const Run *runs)
{
    GString *csv = g_string_new(NULL);
    row_write_header(csv);
    for (const Run *run = runs; run->label; run++) {
        g_autofree char *plan = g_strconcat("context=500 buffers=8 ", run->steps, NULL);
        g_auto(GStrv) words = g_strsplit(plan, " ", -1);
        Row row = first_row(run, g_strv_length(words));
        g_autofree int64_t *held = g_new0(int64_t, row.ranks);
        for (row.seq = 0; words[row.seq] && append_step(run, row, words[row.seq], held, csv);)
            row.seq++;
    }
    return g_string_free(csv, FALSE);
}

Results *fixture_parse(const char *text, size_t length, GError **error)
{
    return results_read_text(text, length, "test.csv", error);
}

static bool write_again(const Row *row, guint line G_GNUC_UNUSED, void *csv,
                        GError **error G_GNUC_UNUSED)
{
    row_write(row, csv);
    return true;
}

char *fixture_rewrite(const char *text, size_t length)
{
    GString *csv = g_string_new(NULL);
    row_write_header(csv);
    g_autoptr(GError) error = NULL;
    rows_read_text(text, length, "test.csv", write_again, csv, &error);
    g_assert_no_error(error);
    return g_string_free(csv, FALSE);
}

Results *fixture_results(const Run *runs)
{
    g_autofree char *csv = fixture_csv(runs);
    g_autoptr(GError) error = NULL;
    Results *results = fixture_parse(csv, strlen(csv), &error);
    g_assert_no_error(error);
    return results;
}

ExitCode fixture_judge(const Run *baseline_runs, const Run *current_runs, const Rules *rules,
                       char **report)
{
    g_autoptr(Results) baseline = fixture_results(baseline_runs);
    g_autoptr(Results) current = fixture_results(current_runs);
    g_autoptr(GateReport) gate = gate_compare(baseline, current, rules, NULL);
    *report = gate_report_write(gate, 0);
    return gate->exit_code;
}

GRand *fixture_random(void)
{
    const char *seed = g_getenv("NCCLMEM_TEST_SEED");
    return g_rand_new_with_seed(seed ? (guint32)strtoul(seed, NULL, 10) : 1);
}

char *fixture_noise(GRand *random, int longest, const char *favoured)
{
    int length = g_rand_int_range(random, 0, longest + 1);
    char *text = g_malloc0(length + 1);
    for (int i = 0; i < length; i++)
        text[i] = (char)(g_rand_int_range(random, 0, 10)
                             ? favoured[g_rand_int_range(random, 0, (int)strlen(favoured))]
                             : g_rand_int_range(random, 1, 256));
    return text;
}
