
#include "results/tally.h"
#include "tables/leak_table.h"

static int64_t figure_of(const Tally *tally, int rank)
{
    return tally->by_rank && tally->skipped < tally->steps ? tally->by_rank[rank] : UNKNOWN;
}

/* Every figure is of one rank. A total stands only where no step of a later row has run yet. */
static void add_rows(Summary *summary, const CaseResult *item)
{
    int rank = case_fullest_rank(item);
    g_autoptr(GArray) gpu = case_tally(item, TALLY_BY_STEP, METRIC_GPU, 0, item->steps - 1);
    g_autoptr(GArray) pinned =
        case_tally(item, TALLY_BY_STEP, METRIC_HOST_PINNED, 0, item->steps - 1);
    int64_t total = 0;
    int last_seq = 0;
    for (guint i = 0; i < gpu->len; i++) {
        const Tally *tally = &g_array_index(gpu, Tally, i);
        const Tally *next = i + 1 < gpu->len ? tally + 1 : NULL;
        total = total == UNKNOWN || !tally->by_rank ? UNKNOWN : total + tally->by_rank[rank];
        last_seq = MAX(last_seq, tally->last_seq);
        summary_start_row(summary, item);
        table_cell(summary->table, "%s%s", tally->first->step, tally->skipped ? " (skipped)" : "");
        table_cell(summary->table, "%s", tally->first->comm);
        table_cell(summary->table, "%d", tally->steps);
        table_mib(summary->table, figure_of(tally, rank));
        if (!next || next->first->seq > last_seq)
            table_mib(summary->table, total);
        else
            table_cell(summary->table, "%s", "");
        table_mib(summary->table, figure_of(&g_array_index(pinned, Tally, i), rank));
        summary_spread(summary, tally->by_rank, item->key.ranks);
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
    const char *step = step_title(after->step, after->index);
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
}

void step_table_write(const GPtrArray *cases, GString *out)
{
    static const char *const headers[] = {
        "<step",         "<communicator", "times", "GPU\nadded", "total after\nthese steps",
        "pinned\nadded", SPREAD_HEADER,   NULL};
    Summary *summary = summary_new(cases, headers, NULL);
    g_autoptr(GString) managed = g_string_new(NULL);
    FOR_EACH (const CaseResult, item, cases) {
        if (!case_is_trusted(item)) {
            summary_start_row(summary, item);
            continue;
        }
        add_rows(summary, item);
        const char *name = summary_case_name(summary, item);
        for (int seq = 1; seq < item->steps; seq++) {
            if (case_step_kind(item, seq) == STEP_MANAGED && !case_step_trouble(item, seq))
                write_managed(item, seq, name, managed);
        }
    }
    const char *workload = ((const CaseResult *)cases->pdata[0])->key.bench;
    summary_write_table(summary, text_format("The steps of %s", workload), out);
    owner_table_write(cases, text_format("The peak of %s", workload), out);
    g_string_append(out, managed->str);
    leaks_write(summary, out);
    summary_write_notes(summary, out);
}
