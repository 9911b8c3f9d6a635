/* A replay's answer: the job's own memory as recorded, and NCCL's as replayed. */
#include "tables/job_table.h"

#include "profile/show/overview.h"
#include "results/tally.h"
#include "tables/summary.h"

/* A column, on the case's fullest rank. */
typedef struct {
    const CaseResult *item;
    GArray *after_peak; /* tallies by communicator, or NULL if it has no figures */
    int rank;
    int64_t gpu_bytes; /* or 0 */
} Replayed;

/* A replay may leave one out, or give it the name of a like one that has ended. */
static bool has_comm(const CaseResult *item, const char *comm)
{
    bool found = !comm;
    for (int seq = 0; !found && seq < item->steps; seq++)
        found = g_str_equal(case_cell(item, 0, seq, 0)->comm, comm);
    return found;
}

/*
 * What a communicator, or with NULL all of them, held at the peak. That is what they gave back
 * after it: the rest is kernel code and stack, which the job has too.
 */
static ByteRange nccl_range(const Replayed *column, const char *comm)
{
    int64_t bytes = 0;
    FOR_EACH_IN (const Tally, tally, column->after_peak) {
        if (comm ? g_str_equal(tally->first->comm, comm) : *tally->first->comm)
            bytes -= tally->by_rank[column->rank];
    }
    return column->after_peak && has_comm(column->item, comm)
               ? case_range(column->item, comm, column->rank, bytes)
               : (ByteRange){UNKNOWN, UNKNOWN};
}

/* The described GPU's. With no such figure, the GPU is taken to be the job's. */
static int64_t gpu_bytes_of(const CaseResult *item, const Options *options, const Holder *holder)
{
    g_autoptr(Words) params = words_parse(item->key.params);
    const GPtrArray *requests = axes_values(options->flags->common, "machine");
    const char *recorded = recorded_machine(options->recording, NULL);
    for (guint i = 0; requests && i < requests->len; i++) {
        const Machine *machine = machine_find(requests->pdata[i], NULL);
        if (g_strcmp0(machine->name, words_get(params, "machine")) == 0 &&
            (machine->memory_bytes || g_strcmp0(machine->request, recorded) != 0))
            return machine->memory_bytes;
    }
    return holder->total_bytes;
}

static Replayed replayed_of(const CaseResult *item, int64_t gpu_bytes)
{
    if (!summary_has_figures(item))
        return (Replayed){0};
    int peak_seq = case_peak(item, METRIC_GPU).seq;
    return (Replayed){item,
                      case_tally(item, TALLY_BY_COMM, METRIC_GPU, peak_seq + 1, item->steps - 1),
                      case_fullest_rank(item), gpu_bytes};
}

static void replayed_clear(gpointer column)
{
    g_clear_pointer(&((Replayed *)column)->after_peak, g_array_unref);
}

/* The recorded figure, and for each case `own_bytes` and what that communicator holds. */
static void add_row(Table *table, const char *title, int64_t recorded_bytes, const GArray *replays,
                    const char *comm, int64_t own_bytes)
{
    table_cell(table, "%s", title);
    table_mib(table, recorded_bytes);
    FOR_EACH_IN (const Replayed, replayed, replays) {
        ByteRange range = nccl_range(replayed, comm);
        table_range(table, range.most == UNKNOWN
                               ? range
                               : (ByteRange){own_bytes + range.least, own_bytes + range.most});
    }
}

static void add_what_is_left(Table *table, const Holder *holder, const GArray *replays,
                             int64_t own_bytes)
{
    table_cell(table, "left of the GPU");
    table_mib(table,
              holder->total_bytes ? holder->total_bytes - holder_peak_bytes(holder) : UNKNOWN);
    FOR_EACH_IN (const Replayed, column, replays) {
        ByteRange nccl = nccl_range(column, NULL);
        int64_t room = column->gpu_bytes - own_bytes;
        table_range(table, column->gpu_bytes ? (ByteRange){room - nccl.most, room - nccl.least}
                                             : (ByteRange){UNKNOWN, UNKNOWN});
    }
}

/* The most that any rank held at any time besides NCCL, and perhaps besides its allocator. */
static int64_t most_of_its_own(const Recording *job, bool with_allocator)
{
    int64_t most_bytes = 0;
    FOR_EACH (const Holder, holder, job->holders) {
        int64_t bytes[OWNERS] = {0};
        for (guint at = 1; at < holder->moments->len; at++) {
            holder_advance(holder, at, bytes);
            int64_t rest = bytes[OWNER_NCCL] + (with_allocator ? 0 : bytes[OWNER_ALLOCATOR]);
            most_bytes = MAX(most_bytes, holder_moment(holder, at)->gpu_bytes - rest);
        }
    }
    return most_bytes;
}

static void add_owner(Table *table, const char *title, int64_t recorded_bytes, int64_t bytes,
                      const GArray *replays)
{
    table_cell(table, "%s", title);
    for (guint column = 0; column <= replays->len; column++)
        table_mib(table, column ? bytes : recorded_bytes);
}

static void add_rows(Table *table, const Overview *overview, const GArray *replays)
{
    const Recording *job = overview->recording;
    const Holder *holder = overview->fullest;
    int64_t nccl_bytes = shares_bytes(overview->shares, (Share){OWNER_NCCL, "", 0});
    int64_t own_bytes = most_of_its_own(job, true);
    int64_t more_bytes = own_bytes + nccl_bytes - holder_peak_bytes(holder);
    FOR_EACH_IN (const Share, share, overview->shares) {
        if (owner_is_on_gpu(share->owner) && share->owner != OWNER_NCCL)
            add_owner(table, share_title(*share), share->bytes, share->bytes, replays);
    }
    if (more_bytes)
        add_owner(table, "more at another rank or time", UNKNOWN, more_bytes, replays);
    add_row(table, "NCCL", nccl_bytes, replays, NULL, 0);
    FOR_EACH (const Family, family, job->families)
        add_row(table, text_format("  %s", family->name), family->most_bytes, replays, family->name,
                0);
    add_row(table, "total on the GPU", holder_peak_bytes(holder), replays, NULL, own_bytes);
    if (!overview->has_stopped_short)
        add_what_is_left(table, holder, replays, own_bytes);
    add_row(table, "memory to reserve", overview->most_outside->headroom_bytes, replays, NULL,
            most_of_its_own(job, false));
}

static void write_job(const Recording *job, const GPtrArray *cases, const Options *options,
                      GString *out)
{
    Summary *summary = summary_new(cases, (const char *[]){NULL}, NULL);
    g_autoptr(Table) table = TABLE_OF("<Owner, in MiB", "as\nrecorded");
    g_autoptr(GArray) replays = g_array_new(FALSE, FALSE, sizeof(Replayed));
    g_array_set_clear_func(replays, replayed_clear);
    FOR_EACH (const CaseResult, item, cases) {
        Replayed column = replayed_of(item, gpu_bytes_of(item, options, recording_fullest(job)));
        g_array_append_val(replays, column);
        g_auto(GStrv) name = g_strsplit(summary_case_name(summary, item), " ", 2);
        table_column(table, text_format("%s\n%s", name[0], name[1] ? name[1] : "replayed"));
    }
    g_auto(Overview) overview = overview_of_attempt(job, 0);
    add_rows(table, &overview, replays);
    summary_write_heading(summary, text_format("%s, on its fullest rank", job->path), out);
    table_write(table, out);
    g_string_append(
        out, "\nOnly NCCL is replayed. The other owners are as recorded, and are not scaled.\n");
    if (overview.has_stopped_short)
        g_string_append(out, "The job ran out of memory, so it needs more than this.\n");
    else if (verdict_is_growth(&overview.verdict))
        g_string_append(out, "The job keeps growing, so a longer run needs more than this.\n");
    summary_write_notes(summary, out);
}

void job_tables_write(const GPtrArray *cases, const Options *options, GString *out)
{
    const GPtrArray *workloads = ((const Matrix *)options->matrices->pdata[0])->workloads;
    for (guint i = 0; i < workloads->len; i++) {
        const Benchmark *workload = workloads->pdata[i];
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        FOR_EACH (CaseResult, item, cases) {
            if (g_str_equal(item->key.bench, workload->name))
                g_ptr_array_add(own, item);
        }
        g_string_append_printf(out, "\n%s", i ? "" : options->layout->str);
        if (own->len)
            write_job(workload->job, own, options, out);
    }
}
