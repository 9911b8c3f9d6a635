#include "results/results.h"

#include "results/output.h"

#include <string.h>

static void case_result_free(gpointer data)
{
    CaseResult *item = data;
    g_array_unref(item->cells);
    g_ptr_array_unref(item->facts);
    g_free(item);
}

static guint case_result_hash(gconstpointer item)
{
    const CaseResult *self = item;
    return case_key_hash(&self->key) * 1000003 + g_str_hash(self->label);
}

static gboolean case_result_equal(gconstpointer left, gconstpointer right)
{
    const CaseResult *a = left;
    const CaseResult *b = right;
    return g_str_equal(a->label, b->label) && case_key_equal(&a->key, &b->key);
}

Results *results_new(const char *source)
{
    Results *results = g_new0(Results, 1);
    results->source = g_strdup(source);
    results->cases = g_ptr_array_new_with_free_func(case_result_free);
    results->strings = g_string_chunk_new(4096);
    results->by_name = g_hash_table_new(case_result_hash, case_result_equal);
    results->facts =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return results;
}

void results_free(Results *results)
{
    g_free(results->source);
    g_ptr_array_unref(results->cases);
    g_string_chunk_free(results->strings);
    g_hash_table_unref(results->by_name);
    g_hash_table_unref(results->facts);
    g_free(results);
}

static const char *intern(Results *results, const char *text)
{
    return g_string_chunk_insert_const(results->strings, text);
}

/* Most text is that of the row before, and comparing costs less than hashing. */
static const char *intern_like(Results *results, const char *text, const char *likely)
{
    return likely && strcmp(text, likely) == 0 ? likely : intern(results, text);
}

static const Facts *intern_facts(Results *results, const Facts *borrowed, const Facts *likely)
{
#define INTERNED(field)                                                                            \
    .field = intern_like(results, borrowed->field, likely ? likely->field : NULL)
    Facts facts = {
        INTERNED(gpu),       INTERNED(driver),       INTERNED(host),
        INTERNED(build),     INTERNED(inherited),    INTERNED(workload),
        INTERNED(transport), INTERNED(net_plugin),   INTERNED(hcas),
        INTERNED(gpudirect), INTERNED(modelled),     INTERNED(set_inside),
        INTERNED(omitted),   INTERNED(approximated), .channels = borrowed->channels,
    };
    /* Their strings are interned, so their bytes are their identity. */
    if (likely && memcmp(&facts, likely, sizeof facts) == 0)
        return likely;
    g_autoptr(GBytes) bytes = g_bytes_new(&facts, sizeof facts);
    if (!g_hash_table_contains(results->facts, bytes))
        g_hash_table_add(results->facts, g_bytes_ref(bytes));
    return g_bytes_get_data(g_hash_table_lookup(results->facts, bytes), NULL);
}

CaseResult *results_find(const Results *results, CaseKey key, const char *label)
{
    CaseResult wanted = {.key = key, .label = label};
    if (results->latest && case_result_equal(&wanted, results->latest))
        return results->latest;
    return g_hash_table_lookup(results->by_name, &wanted);
}

static bool is_of_nvshmem_benchmark(const Row *row)
{
    return g_str_equal(row->bench, "nvshmem") && !*row->facts.workload;
}

static CaseResult *find_or_add_case(Results *results, const Row *row)
{
    CaseResult *item = results_find(results, row_key(row), row->label);
    if (item)
        return item;

    item = NEW(CaseResult,
               .key = {intern(results, row->bench), intern(results, row->params),
                       intern(results, row->env), intern(results, row->fabric), (int)row->ranks,
                       (int)row->nodes},
               .label = intern(results, row->label), .nccl = intern(results, row->nccl),
               .steps = (int)row->steps, .of_nvshmem = is_of_nvshmem_benchmark(row),
               .cells = g_array_new(FALSE, FALSE, sizeof(Cell)), .facts = g_ptr_array_new());
    g_ptr_array_add(results->cases, item);
    g_hash_table_add(results->by_name, item);
    return item;
}

static bool check_row(const CaseResult *item, const Row *row, GError **error)
{
    if (row->rank >= row->ranks)
        return fail(error, EXIT_BAD_INPUT, "rank is %d, but the case has only %d ranks",
                    (int)row->rank, item->key.ranks);
    if (row->seq >= row->steps)
        return fail(error, EXIT_BAD_INPUT, "seq is %d, but the plan has only %d steps",
                    (int)row->seq, (int)row->steps);
    if (row->steps != item->steps)
        return fail(error, EXIT_BAD_INPUT, "steps is %d, but %d in an earlier row of this case",
                    (int)row->steps, item->steps);
    if (!g_str_equal(row->nccl, item->nccl))
        return fail(error, EXIT_BAD_INPUT, "the label %s is NCCL %s here, but %s in an earlier row",
                    item->label, row->nccl, item->nccl);
    if (row->status == STATUS_OK && row->reading == UNKNOWN && row->gpu_delta_bytes != UNKNOWN)
        return fail(error, EXIT_BAD_INPUT, "reading is empty, though the row has a GPU figure");
    return true;
}

#define LEVEL_OF_ROW(constant, column, ...) row->host.column,

const Cell *results_add(Results *results, const Row *row, guint line, GError **error)
{
    CaseResult *item = results->latest = find_or_add_case(results, row);
    if (results->cases->len > MAX_FILE_CASES)
        return fail_null(error, EXIT_BAD_INPUT, "the file has over %d cases", MAX_FILE_CASES);
    if (!check_row(item, row, error))
        return NULL;
    static const Cell none;
    const Cell *last =
        item->cells->len ? &g_array_index(item->cells, Cell, item->cells->len - 1) : &none;
    Cell cell = {
        .level = {row->gpu_held_bytes, HOST_METRIC_TABLE(LEVEL_OF_ROW)},
        .gpu_delta_bytes = row->gpu_delta_bytes,
        .gpu_device_bytes = row->gpu_device_bytes,
        .gpu_process_bytes = row->gpu_process_bytes,
        .gpu_nvml_device_bytes = row->gpu_nvml_device_bytes,
        .gpu_total_bytes = row->gpu_total_bytes,
        .bus_bytes_per_s = row->bus_bytes_per_s,
        .step = intern_like(results, row->step, last->step),
        .comm = intern_like(results, row->comm, last->comm),
        .note = intern_like(results, row->note, last->note),
        .facts = intern_facts(results, &row->facts, last->facts),
        .repeat = (int)row->repeat,
        .seq = (int)row->seq,
        .rank = (int)row->rank,
        .index = (int)row->index,
        .line = line,
        .kind = (guint8)step_kind_of(row->kind, row->step, is_of_nvshmem_benchmark(row)),
        .kind_is_guessed = !*row->kind,
        .status = (guint8)row->status,
        .reading = row->reading == UNKNOWN ? READING_NONE : (guint8)row->reading,
    };
    item->of_nvshmem |= cell.kind == STEP_NVSHMEM_INIT;
    if (cell.facts != last->facts)
        g_ptr_array_add(item->facts, (Facts *)cell.facts);
    if (cell.reading != READING_NONE && !cell_is_setup(&cell))
        item->readings |= 1U << cell.reading;
    g_array_append_val(item->cells, cell);
    return &g_array_index(item->cells, Cell, item->cells->len - 1);
}

bool cell_is_setup(const Cell *cell)
{
    return step_kind_is(cell->kind, IS_SETUP);
}

const char *cell_describe(const Cell *cell)
{
    const char *step = step_title(cell->step, cell->index);
    return text_format("%s at %s on rank %d%s%s", status_names[cell->status], step, cell->rank,
                       *cell->note ? ": " : "", cell->note);
}

guint cell_step_hash(gconstpointer cell)
{
    return g_str_hash(((const Cell *)cell)->step) * 1000003 + (guint)((const Cell *)cell)->index;
}

gboolean cell_same_step(gconstpointer left, gconstpointer right)
{
    const Cell *a = left;
    const Cell *b = right;
    return a->index == b->index && g_str_equal(a->step, b->step);
}

bool results_are_partial(const Results *results)
{
    return text_has(results->source, "\\" PARTIAL_SUFFIX "(\\.[0-9]+)?(\\.xz)?$");
}
