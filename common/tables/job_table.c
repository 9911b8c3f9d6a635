/* A replay's answer, in the rows of `show`: the job's own memory as recorded, and NCCL's as
 * replayed. */
#include "tables/job_table.h"

#include "results/tally.h"
#include "sweep/cases/parts.h"
#include "tables/summary.h"

/* A figure that other algorithms could raise. */
typedef struct {
    int64_t least, most;
} Range;

/* What one communicator of a case holds at the peak, on the fullest rank. */
typedef struct {
    Range held;
    int made_after_peak; /* of those that have its name */
    const char *how;
} Held;

/* It is what their ends free. The rest is kernel code and stack, which the job has too. */
static GHashTable *find_held(const CaseResult *item)
{
    GHashTable *comms = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    int peak_seq = case_peak(item, METRIC_GPU).seq;
    int rank = case_fullest_rank(item);
    for (int seq = PLAN_SETUP_STEPS; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, rank);
        Held *comm = g_hash_table_lookup(comms, cell->comm);
        if (!comm)
            g_hash_table_insert(comms, (char *)cell->comm,
                                comm = g_memdup2(&(Held){.how = cell_how(cell)}, sizeof *comm));
        bool ends = cell->kind == STEP_DESTROY || cell->kind == STEP_ABORT;
        if (g_str_equal(cell->step, OTHER_ALGORITHMS))
            comm->held.least -= cell->gpu_delta_bytes;
        if (seq > peak_seq && step_kind_makes_comm(cell->kind))
            comm->made_after_peak++;
        else if (ends && comm->made_after_peak)
            comm->made_after_peak--;
        else if (ends && seq > peak_seq)
            comm->held = (Range){comm->held.least - cell->gpu_delta_bytes,
                                 comm->held.most - cell->gpu_delta_bytes};
        comm->held.least = ends ? MAX(comm->held.least, 0) : comm->held.least;
    }
    return comms;
}

/* The first column is the job as it was recorded. */
typedef struct {
    GHashTable *comms; /* NULL for that, and for a case with no figures */
    Range nccl;
    int64_t gpu_bytes; /* or 0 */
} JobColumn;

static void add_range(Table *table, Range range, const char *how)
{
    if (range.least == UNKNOWN)
        table_mib(table, UNKNOWN);
    else if (range.least == range.most)
        table_cell(table, "%s%.1f", how, shown_mib(range.most));
    else
        table_cell(table, "%s%.1f to %.1f", how, shown_mib(range.least), shown_mib(range.most));
}

/* `sign` times the NCCL of each column, plus `bytes`. A negative one adds the GPU's size too. */
static void add_sums(Table *table, const char *title, const GArray *shown, int sign, int64_t bytes)
{
    table_cell(table, "%s", title);
    for (guint i = 0; i < shown->len; i++) {
        const JobColumn *column = &g_array_index(shown, JobColumn, i);
        Range range = sign < 0 ? (Range){column->gpu_bytes - column->nccl.most,
                                         column->gpu_bytes - column->nccl.least}
                               : (Range){sign * column->nccl.least, sign * column->nccl.most};
        bool is_known = !sign || ((!i || column->comms) && (sign > 0 || column->gpu_bytes));
        add_range(table,
                  is_known ? (Range){range.least + bytes, range.most + bytes}
                           : (Range){UNKNOWN, UNKNOWN},
                  "");
    }
}

static void add_comms(Table *table, const Recording *job, const GArray *shown)
{
    for (guint i = 0; i < job->families->len; i++) {
        const Family *family = job->families->pdata[i];
        bool is_held = i == 0;
        for (guint j = 1; j < shown->len; j++) {
            GHashTable *comms = g_array_index(shown, JobColumn, j).comms;
            is_held |= comms && g_hash_table_contains(comms, family->name);
        }
        if (!is_held)
            continue;
        table_cell(table, "  %s", family->name);
        table_mib(table, family->most_bytes);
        for (guint j = 1; j < shown->len; j++) {
            GHashTable *comms = g_array_index(shown, JobColumn, j).comms;
            const Held *comm = comms ? g_hash_table_lookup(comms, family->name) : NULL;
            add_range(table, comm ? comm->held : (Range){UNKNOWN, UNKNOWN},
                      comm && *comm->how ? "~" : "");
        }
    }
}

/* That of its described GPU. A real one is taken to be the job's, as is that of a dump of its node.
 */
static int64_t gpu_bytes_of(const CaseResult *item, const Options *options, const Holder *holder)
{
    g_autoptr(Words) params = words_parse(item->key.params);
    const GPtrArray *requests = axes_values(options->flags->common, "machine");
    for (guint i = 0; requests && i < requests->len; i++) {
        const Machine *machine = machine_find(requests->pdata[i], NULL);
        if (g_strcmp0(machine->name, words_get(params, "machine")) == 0 &&
            (machine->memory_bytes ||
             g_strcmp0(machine->request, recorded_machine(options->recording, NULL)) != 0))
            return machine->memory_bytes;
    }
    return holder->total_bytes;
}

static JobColumn column_of(const CaseResult *item, const Summary *summary, GString *notes)
{
    JobColumn column = {.comms = summary_has_figures(item) ? find_held(item) : NULL};
    g_autoptr(GList) names =
        column.comms ? g_list_sort(g_hash_table_get_keys(column.comms), (GCompareFunc)g_strcmp0)
                     : NULL;
    for (const GList *name = names; name; name = name->next) {
        const Held *comm = g_hash_table_lookup(column.comms, name->data);
        column.nccl =
            (Range){column.nccl.least + comm->held.least, column.nccl.most + comm->held.most};
        if (*comm->how && *(char *)name->data)
            g_string_append_printf(notes, "~ %s, %s: %s.\n", summary_case_name(summary, item),
                                   (char *)name->data, comm->how);
    }
    return column;
}

static void clear_column(gpointer column)
{
    g_clear_pointer(&((JobColumn *)column)->comms, g_hash_table_unref);
}

static void write_job(const Recording *job, const GPtrArray *cases, const Options *options,
                      GString *out)
{
    const Holder *holder = recording_fullest(job);
    g_autoptr(GArray) shares = holder_shares(holder, holder->peak);
    int64_t nccl_bytes = shares_bytes(shares, (Share){OWNER_NCCL, "", 0});
    int64_t own_bytes = holder_peak_bytes(holder) - nccl_bytes;
    g_autoptr(Summary) summary = summary_new(cases, (const char *[]){NULL}, NULL);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(Table) table = table_new();
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(JobColumn));
    g_array_set_clear_func(shown, clear_column);
    table_column(table, "Owner, in MiB", ALIGN_LEFT);
    table_column(
        table, text_format("as recorded,\n%u rank%s", job->holders->len, plural(job->holders->len)),
        ALIGN_RIGHT);
    g_array_append_vals(shown, &(JobColumn){NULL, {nccl_bytes, nccl_bytes}, holder->total_bytes},
                        1);
    for (guint i = 0; i < cases->len; i++) {
        JobColumn column = column_of(cases->pdata[i], summary, notes);
        column.gpu_bytes = gpu_bytes_of(cases->pdata[i], options, holder);
        g_array_append_val(shown, column);
        table_column(table,
                     text_format("replayed,\n%s", summary_case_name(summary, cases->pdata[i])),
                     ALIGN_RIGHT);
    }
    int64_t outside_bytes = own_bytes;
    for (guint i = 0; i < shares->len; i++) {
        Share share = g_array_index(shares, Share, i);
        const char *title = share_title(share);
        if (owner_is_on_gpu(share.owner) && share.owner != OWNER_NCCL)
            add_sums(table, title, shown, 0, share.bytes);
        outside_bytes -= share.owner == OWNER_ALLOCATOR ? share.bytes : 0;
    }
    add_sums(table, "NCCL", shown, 1, 0);
    add_comms(table, job, shown);
    add_sums(table, "total on the GPU", shown, 1, own_bytes);
    add_sums(table, "left of the GPU", shown, -1, -own_bytes);
    add_sums(table, "headroom", shown, 1, outside_bytes);
    summary_write_heading(summary, text_format("%s, on its fullest rank", job->path), out);
    table_write(table, out);
    g_string_append_printf(
        out, "\nOnly NCCL is replayed: every other row is as recorded, and is not scaled.\n%s",
        notes->str);
    summary_write_notes(summary, out);
}

void job_tables_write(const GPtrArray *cases, const Options *options, GString *out)
{
    g_string_append(out, options->layout->str);
    const GPtrArray *workloads = ((const Matrix *)options->matrices->pdata[0])->workloads;
    for (guint i = 0; i < workloads->len; i++) {
        const Benchmark *workload = workloads->pdata[i];
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        for (guint j = 0; j < cases->len; j++) {
            if (g_str_equal(((const CaseResult *)cases->pdata[j])->key.bench, workload->name))
                g_ptr_array_add(own, cases->pdata[j]);
        }
        g_string_append(out, i ? "\n" : "");
        if (own->len)
            write_job(workload->job, own, options, out);
    }
}
