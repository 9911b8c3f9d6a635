/* Puts each case's rows in order, and finds what is wrong with them as a whole. */
#include "results/results.h"

#include <inttypes.h>

static int compare_positions(gconstpointer left, gconstpointer right)
{
    const Cell *a = left;
    const Cell *b = right;
    if (a->repeat != b->repeat)
        return a->repeat - b->repeat;
    return a->seq != b->seq ? a->seq - b->seq : a->rank - b->rank;
}

static bool check_agreement(const char *source, const CaseResult *item, GError **error)
{
    g_autoptr(GHashTable) by_seq = g_hash_table_new(g_int_hash, g_int_equal);
    g_autoptr(GHashTable) by_step = g_hash_table_new(cell_step_hash, cell_same_step);
    for (guint i = 0; i < item->cells->len; i++) {
        Cell *cell = &g_array_index(item->cells, Cell, i);
        if (i && compare_positions(cell - 1, cell) == 0)
            return fail(error, EXIT_BAD_INPUT,
                        "%s:%u: duplicate of line %u: the same case, repeat, rank and step", source,
                        cell->line, cell[-1].line);
        if (i && cell[-1].seq == cell->seq && cell[-1].step == cell->step &&
            cell[-1].index == cell->index)
            continue;
        const Cell *other = g_hash_table_lookup(by_seq, &cell->seq);
        if (!other)
            other = g_hash_table_lookup(by_step, cell);
        if (other && (other->seq != cell->seq || !cell_same_step(other, cell)))
            return fail(error, EXIT_BAD_INPUT,
                        "%s:%u: seq %d is %s with index %d, but line %u of the same case has seq "
                        "%d as %s with index %d",
                        source, cell->line, cell->seq, cell->step, cell->index, other->line,
                        other->seq, other->step, other->index);
        if (!other) {
            g_hash_table_insert(by_seq, &cell->seq, cell);
            g_hash_table_add(by_step, cell);
        }
    }
    return true;
}

/* The row of the same repeat and rank at the step before, or NULL where rows are missing. */
static const Cell *cell_before(const CaseResult *item, guint at)
{
    const Cell *cell = &g_array_index(item->cells, Cell, at);
    const Cell *before = at < (guint)item->key.ranks ? NULL : cell - item->key.ranks;
    bool fits = before && before->repeat == cell->repeat && before->rank == cell->rank &&
                before->seq == cell->seq - 1;
    return fits ? before : NULL;
}

/* Verdicts go by gpu_held_bytes, so an edit of gpu_delta_bytes alone would change nothing. */
static bool check_sums(const char *source, const CaseResult *item, GError **error)
{
    /* What the rank held after each row's step. A skipped step leaves that as it was. */
    g_autofree int64_t *levels = g_new0(int64_t, item->cells->len);
    for (guint i = 0; i < item->cells->len; i++) {
        const Cell *cell = &g_array_index(item->cells, Cell, i);
        int64_t before = cell_before(item, i) ? levels[i - item->key.ranks] : UNKNOWN;
        levels[i] = cell->status == STATUS_OK ? cell->level[METRIC_GPU] : before;
        int64_t gained = known_difference(levels[i], before);
        if (cell->status != STATUS_OK || cell_is_setup(cell) || gained == UNKNOWN ||
            cell->gpu_delta_bytes == UNKNOWN || cell->gpu_delta_bytes == gained)
            continue;
        return fail(error, EXIT_BAD_INPUT,
                    "%s:%u: gpu_delta_bytes is %" PRId64 ", but gpu_held_bytes goes from %" PRId64
                    " to %" PRId64 " at this step; was one of them edited or rounded?",
                    source, cell->line, cell->gpu_delta_bytes, before, levels[i]);
    }
    return true;
}

/* The first failure, by a rank that failed itself if there is one, and the gravest of those. */
static const Cell *find_failure(const CaseResult *item)
{
    const Cell *failure = NULL;
    int worst = -1;
    FOR_EACH_IN (const Cell, cell, item->cells) {
        if (failure && (cell->repeat != failure->repeat || cell->seq != failure->seq))
            break;
        int gravity = g_str_has_prefix(cell->note, NOTE_STOPPED) ? STATUS_OK : cell->status;
        if (status_ends_case(cell->status) && gravity > worst) {
            failure = cell;
            worst = gravity;
        }
    }
    return failure;
}

/* The first row that should be there and is not. After a failed step, its repeat has no more. */
static const char *find_gap(const CaseResult *item)
{
    Cell next = {0};
    bool failed = false;
    guint i = 0;
    for (; i < item->cells->len; i++) {
        const Cell *cell = &g_array_index(item->cells, Cell, i);
        if (compare_positions(cell, &next) != 0)
            break;
        failed |= status_ends_case(cell->status);
        if (++next.rank < item->key.ranks)
            continue;
        next.rank = 0;
        if (++next.seq == item->steps || failed)
            next = (Cell){.repeat = next.repeat + 1};
        failed = false;
    }
    if (i == item->cells->len && next.seq == 0 && next.rank == 0)
        return NULL;
    return text_format("no row for seq %d of %d, rank %d, repeat %d", next.seq, item->steps,
                       next.rank, next.repeat);
}

/* Rows that were sorted by step change their facts at every rank. */
static void drop_repeated_facts(CaseResult *item)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int kept = 0;
    for (guint i = 0; i < item->facts->len; i++) {
        if (g_hash_table_add(seen, item->facts->pdata[i]))
            item->facts->pdata[kept++] = item->facts->pdata[i];
    }
    g_ptr_array_set_size(item->facts, kept);
}

bool results_seal(Results *results, GError **error)
{
    FOR_EACH (CaseResult, item, results->cases) {
        g_array_sort(item->cells, compare_positions);
        drop_repeated_facts(item);
        if (!check_agreement(results->source, item, error) ||
            !check_sums(results->source, item, error))
            return false;
        item->repeats = g_array_index(item->cells, Cell, item->cells->len - 1).repeat + 1;
        item->failure = find_failure(item);
        item->gap = find_gap(item);
        while (case_is_whole(item) && item->setup_steps < item->steps &&
               cell_is_setup(case_cell(item, 0, item->setup_steps, 0)))
            item->setup_steps++;
    }
    return true;
}
