#include "results/levels.h"

#include "base/sort.h"
#include "model/fabric.h"

#define CELLS_AHEAD 32

int case_find_step(const CaseResult *item, const char *step, int index)
{
    for (int seq = 0; seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (cell->index == index && g_str_equal(cell->step, step))
            return seq;
    }
    return -1;
}

const Cell *case_step_trouble(const CaseResult *item, int seq)
{
    for (int repeat = 0; repeat < item->repeats; repeat++) {
        for (int rank = 0; rank < item->key.ranks; rank++) {
            const Cell *cell = case_cell(item, repeat, seq, rank);
            if (cell->status != STATUS_OK)
                return cell;
        }
    }
    return NULL;
}

int64_t median(int64_t *values, int count)
{
    qsort(values, count, sizeof *values, compare_int64s);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static bool growth_in_repeat(const CaseResult *item, Metric metric, int repeat, int from, int to,
                             bool sort, int64_t *out)
{
    const Cell *starts = from < 0 ? NULL : case_cell(item, repeat, from, 0);
    const Cell *ends = case_cell(item, repeat, to, 0);
    const Cell *last = &g_array_index(item->cells, Cell, item->cells->len - 1);
    bool is_sorted = true;
    for (int rank = 0; rank < item->key.ranks; rank++) {
        /* Callers go from step to step, and cells lie too far apart for the CPU to see that. */
        __builtin_prefetch(&ends[MIN(rank + CELLS_AHEAD, last - ends)].level[metric]);
        out[rank] =
            known_difference(ends[rank].level[metric], starts ? starts[rank].level[metric] : 0);
        if (out[rank] == UNKNOWN)
            return false;
        is_sorted &= !rank || out[rank - 1] <= out[rank];
    }
    if (sort && !is_sorted)
        qsort(out, item->key.ranks, sizeof *out, compare_int64s);
    return true;
}

static bool growth(const CaseResult *item, Metric metric, int from, int to, bool sort, int64_t *out)
{
    /* GPU memory is stored as held since the set-up, and the host's figures as raw levels. */
    if (from == AFTER_SETUP && metric != METRIC_GPU)
        from = item->setup_steps - 1;
    if (item->repeats == 1)
        return growth_in_repeat(item, metric, 0, from, to, sort, out);
    gsize ranks = item->key.ranks;
    g_autofree int64_t *table = g_new(int64_t, item->repeats * ranks); /* a line per repeat */
    for (int repeat = 0; repeat < item->repeats; repeat++) {
        if (!growth_in_repeat(item, metric, repeat, from, to, sort, &table[repeat * ranks]))
            return false;
    }
    g_autofree int64_t *column = g_new(int64_t, item->repeats);
    for (gsize position = 0; position < ranks; position++) {
        for (int repeat = 0; repeat < item->repeats; repeat++)
            column[repeat] = table[repeat * ranks + position];
        out[position] = median(column, item->repeats);
    }
    return true;
}

bool case_growth(const CaseResult *item, Metric metric, int from, int to, int64_t *sorted)
{
    return growth(item, metric, from, to, true, sorted);
}

bool case_growth_by_rank(const CaseResult *item, Metric metric, int from, int to, int64_t *by_rank)
{
    return growth(item, metric, from, to, false, by_rank);
}

int64_t case_worst_growth(const CaseResult *item, Metric metric, int from, int to)
{
    g_autofree int64_t *sorted = g_new(int64_t, item->key.ranks);
    return from >= AFTER_SETUP && from < item->steps && to >= 0 && to < item->steps &&
                   case_growth(item, metric, from, to, sorted)
               ? sorted[item->key.ranks - 1]
               : UNKNOWN;
}

bool case_has_reading(const CaseResult *item, Reading reading)
{
    return item->readings & 1U << reading;
}

const Cell *case_trouble(const CaseResult *item)
{
    const Cell *trouble = item->failure;
    for (int seq = 0; case_is_whole(item) && !trouble && seq < item->steps; seq++)
        trouble = case_step_trouble(item, seq);
    return trouble;
}

bool case_is_skipped(const CaseResult *item)
{
    return !item->failure && case_trouble(item);
}

const Cell *case_avoidable_skip(const CaseResult *item)
{
    bool release_lacks_one = false;
    FOR_EACH_IN (const Cell, cell, item->cells) {
        if (cell->status != STATUS_SKIPPED)
            continue;
        if (g_str_has_prefix(cell->note, NOTE_RELEASE_LACKS) ||
            g_str_has_prefix(cell->note, NOTE_CANNOT_SHARE_GPU))
            release_lacks_one = true;
        else if (!release_lacks_one || !g_str_has_suffix(cell->note, NOTE_NEEDS_SKIPPED))
            return cell;
    }
    return NULL;
}

int case_step_before(const CaseResult *item, int seq)
{
    while (--seq >= 0 && case_step_trouble(item, seq))
        continue;
    return seq;
}

HcaCounts case_hcas_used(const CaseResult *item)
{
    NodeKind kind = fabric_named(item->key.fabric)->node;
    int described =
        kind == NODE_IS_DESCRIBED ? case_key_count(&item->key, "nodes", 1) : item->key.ranks;
    int per_node = MAX(item->key.ranks / MAX(described, 1), 1);
    g_autoptr(GHashTable) by_node =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_tree_unref);
    for (int rank = 0; rank < item->key.ranks; rank++) {
        const Cell *cell = case_cell(item, 0, 0, rank);
        gconstpointer node = kind == NODE_IS_MACHINE
                                 ? (gconstpointer)cell->facts->host
                                 : case_cell(item, 0, 0, rank - rank % per_node);
        if (!g_hash_table_contains(by_node, node))
            g_hash_table_insert(by_node, (gpointer)node, string_set_new());
        string_set_add_words(g_hash_table_lookup(by_node, node), cell->facts->hcas);
    }
    HcaCounts used = {G_MAXINT, 0};
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, by_node);
    for (gpointer hcas = NULL; g_hash_table_iter_next(&nodes, NULL, &hcas);) {
        used.fewest = MIN(used.fewest, g_tree_nnodes(hcas));
        used.most = MAX(used.most, g_tree_nnodes(hcas));
    }
    return used;
}

Version case_version(const CaseResult *item)
{
    Version version;
    if (version_parse(item->label, &version) || version_parse(item->nccl, &version))
        return version;
    return (Version){0};
}

bool case_is_trusted(const CaseResult *item)
{
    return case_is_whole(item) && !case_has_reading(item, READING_DISTURBED);
}

bool case_has_started(const CaseResult *item)
{
    return item->failure || case_step_before(item, item->steps) >= PLAN_SETUP_STEPS;
}

bool case_has_step(const CaseResult *item, const char *step)
{
    FOR_EACH_IN (const Cell, cell, item->cells) {
        if (g_str_equal(cell->step, step) || g_str_equal(step_kinds[cell->kind].word, step))
            return true;
    }
    return false;
}

bool case_fits_plan(const CaseResult *item, const Plan *plan)
{
    bool fits = item->steps == (int)plan->steps->len;
    FOR_EACH_IN (const Cell, cell, item->cells)
        fits = fits && (cell->kind_is_guessed || cell->kind == plan_step(plan, cell->seq)->kind);
    return fits;
}

const char *case_library_title(const CaseResult *item)
{
    return item->of_nvshmem ? "NVSHMEM" : "NCCL";
}

const char *case_library_name(const CaseResult *item)
{
    bool hides_version = !item->of_nvshmem && *item->nccl && !strstr(item->label, item->nccl);
    return hides_version ? text_format("%s (%s)", item->label, item->nccl) : item->label;
}

static void add_caveat(StringSet *caveats, const char *lead, const char *sentences)
{
    if (sentences && *sentences)
        string_set_add(caveats, text_format("%s%s", lead, sentences));
}

void case_collect_caveats(const CaseKey *key, const Facts *facts, StringSet *caveats)
{
    const char *caveat = fabric_named(key->fabric)->caveat;
    string_set_add(caveats, caveat ? caveat : "");
    add_caveat(caveats, OMITTED_LEAD, facts->omitted);
    add_caveat(caveats, APPROXIMATED_LEAD, facts->approximated);
    if (!facts->modelled || !*facts->modelled)
        return;
    g_autoptr(Words) params = words_parse(key->params);
    const char *machine = words_get(params, "machine");
    modelled_collect_caveats(facts->modelled, machine ? machine : "the machine", caveats);
}

void case_collect_transports(const CaseResult *item, StringSet *transports)
{
    const char *modelled = fabric_named(item->key.fabric)->modelled;
    g_autoptr(StringSet) used = string_set_new();
    circumstances_collect(item->facts, FACT_TRANSPORT, used);
    FOR_EACH_KEY (name, used)
        string_set_add(transports, modelled ? text_format("%s (%s)", name, modelled) : name);
}

void case_collect_readings(const CaseResult *item, StringSet *readings)
{
    for (int reading = 0; reading_names[reading]; reading++) {
        if (case_has_reading(item, reading))
            string_set_add(readings, reading_names[reading]);
    }
}

StringSet *cases_caveats(const GPtrArray *cases)
{
    StringSet *caveats = string_set_new();
    FOR_EACH (const CaseResult, item, cases)
        case_collect_caveats(&item->key, case_first_facts(item), caveats);
    return caveats;
}

const char *cases_join_fact(const GPtrArray *cases, Fact fact, const char *separator)
{
    g_autoptr(StringSet) values = string_set_new();
    FOR_EACH (const CaseResult, item, cases)
        circumstances_collect(item->facts, fact, values);
    return string_set_join(values, separator);
}
