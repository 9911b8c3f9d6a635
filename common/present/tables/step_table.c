#include "present/tables/step_table.h"

#include "model/plan.h"
#include "present/leaks.h"
#include "present/tables/summary.h"

/* The median over repeats of the worst rank's total over all steps that have the name of `first`.
 */
static int64_t total_of(const CaseResult *item, Metric metric, int first)
{
    const char *name = case_cell(item, 0, first, 0)->step;
    g_autofree int64_t *worst = g_new(int64_t, item->repeats);
    for (int run = 0; run < item->repeats * item->key.ranks; run++) {
        int repeat = run / item->key.ranks;
        int rank = run % item->key.ranks;
        int64_t total = 0;
        for (int seq = first; seq < item->steps; seq++) {
            const Cell *cell = case_cell(item, repeat, seq, rank);
            if (cell->step != name)
                continue;
            int64_t gained =
                metric == METRIC_GPU
                    ? cell->gpu_delta_bytes
                    : known_difference(cell->level[metric],
                                       case_cell(item, repeat, seq - 1, rank)->level[metric]);
            if (gained == UNKNOWN || cell->status != STATUS_OK)
                return UNKNOWN;
            total += gained;
        }
        worst[repeat] = rank ? MAX(worst[repeat], total) : total;
    }
    return median(worst, item->repeats);
}

static int last_of_name(const CaseResult *item, int first)
{
    int seq = item->steps - 1;
    while (case_cell(item, 0, seq, 0)->step != case_cell(item, 0, first, 0)->step)
        seq--;
    return seq;
}

static void add_rows(Summary *summary, const CaseResult *item)
{
    for (int seq = 0; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (cell_is_setup(cell) || cell->index > 1 || cell->kind == STEP_CYCLE)
            continue;
        int last = last_of_name(item, seq);
        summary_start_row(summary, item);
        table_cell(summary->table, "%s%s", cell->step,
                   cell->status == STATUS_SKIPPED ? " (skipped)" : "");
        table_cell(summary->table, "%d", MAX(case_cell(item, 0, last, 0)->index, 1));
        table_mib(summary->table, total_of(item, METRIC_GPU, seq));
        summary_growth(summary, item, METRIC_GPU, AFTER_SETUP, last);
        table_mib(summary->table, total_of(item, METRIC_HOST_PINNED, seq));
    }
}

static void write_reading(const char *name, int64_t bytes, GString *out)
{
    if (bytes == UNKNOWN)
        g_string_append_printf(out, "  %-34s%9s\n", name, "-");
    else
        g_string_append_printf(out, "  %-34s%+9.1f\n", name, shown_mib(bytes));
}

/* A GPU's figure is that of all the ranks on it, so the per-process one is summed likewise. */
static void write_managed(const CaseResult *item, int seq, const char *name, GString *out)
{
    const Cell *before = case_cell(item, 0, seq - 1, 0);
    const Cell *after = case_cell(item, 0, seq, 0);
    int64_t device = known_difference(after->gpu_device_bytes, before->gpu_device_bytes);
    int64_t nvml = known_difference(after->gpu_nvml_device_bytes, before->gpu_nvml_device_bytes);
    int64_t process = known_difference(after->gpu_process_bytes, before->gpu_process_bytes);
    int64_t sharers = after->gpu_delta_bytes ? MAX(device / after->gpu_delta_bytes, 1) : 1;
    g_autofree char *step = step_title(after->step, after->index);
    g_string_append_printf(out, "%s, %s, on the GPU of rank 0:\n", name, step);
    write_reading("cudaMemGetInfo, whole GPU", device, out);
    write_reading("NVML, whole GPU", nvml, out);
    write_reading("NVML, per process x ranks on it",
                  process == UNKNOWN ? UNKNOWN : process * sharers, out);

    int64_t missed = process == UNKNOWN ? 0 : device - process * sharers;
    int64_t apart = nvml == UNKNOWN ? 0 : device - nvml;
    if (ABS(missed) > GRANULE_BYTES)
        g_string_append_printf(out, "  They disagree: the per-process figure misses %.1f MiB.\n",
                               in_mib(missed));
    if (ABS(apart) > GRANULE_BYTES)
        g_string_append_printf(out, "  They disagree: NVML's whole-GPU figure misses %.1f MiB.\n",
                               in_mib(apart));
    if (ABS(missed) <= GRANULE_BYTES && ABS(apart) <= GRANULE_BYTES)
        g_string_append(out, "  Those that are known agree.\n");
}

void step_table_write(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "step", "times", "GPU,\nin all", "GPU held\nafter the last", "pinned,\nin all", NULL};
    g_autoptr(Summary) summary = summary_new(cases, headers, NULL);
    g_autoptr(GString) managed = g_string_new(NULL);
    for (guint i = 0; i < cases->len; i++) {
        const CaseResult *item = cases->pdata[i];
        if (!case_is_trusted(item)) {
            summary_start_row(summary, item);
            continue;
        }
        add_rows(summary, item);
        g_autofree char *name = summary_case_name(summary, item);
        for (int seq = 1; seq < item->steps; seq++) {
            if (case_step_kind(item, seq) == STEP_MANAGED && !case_step_trouble(item, seq))
                write_managed(item, seq, name, managed);
        }
    }
    g_autofree char *title =
        g_strconcat("The steps of ", ((const CaseResult *)cases->pdata[0])->key.bench, NULL);
    summary_write_table(summary, title, out);
    g_string_append(out, managed->str);
    leaks_write(cases, out);
    summary_write_notes(summary, out);
}
