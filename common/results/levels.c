#include "results/levels.h"

#include <stdlib.h>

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
        for (int rank = 0; rank < item->ranks; rank++) {
            const Cell *cell = case_cell(item, repeat, seq, rank);
            if (cell->status != STATUS_OK)
                return cell;
        }
    }
    return NULL;
}

static int compare_values(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

int64_t median(int64_t *values, int count)
{
    qsort(values, count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static int last_setup_step(const CaseResult *item)
{
    int seq = 0;
    while (seq < item->steps && cell_is_setup(case_cell(item, 0, seq, 0)))
        seq++;
    return seq - 1;
}

static bool growth(const CaseResult *item, Metric metric, int from, int to, bool sort, int64_t *out)
{
    /* GPU memory is stored as held since the set-up, and the host's figures as raw levels. */
    if (from == AFTER_SETUP && metric != METRIC_GPU)
        from = last_setup_step(item);
    int ranks = item->ranks;
    g_autofree int64_t *values = g_new(int64_t, (gsize)item->repeats * ranks);
    for (int repeat = 0; repeat < item->repeats; repeat++) {
        int64_t *of_repeat = values + (gsize)repeat * ranks;
        for (int rank = 0; rank < ranks; rank++) {
            int64_t start = from < 0 ? 0 : case_cell(item, repeat, from, rank)->level[metric];
            of_repeat[rank] =
                known_difference(case_cell(item, repeat, to, rank)->level[metric], start);
            if (of_repeat[rank] == UNKNOWN)
                return false;
        }
        if (sort)
            qsort(of_repeat, ranks, sizeof *values, compare_values);
    }
    g_autofree int64_t *over_repeats = g_new(int64_t, item->repeats);
    for (int position = 0; position < ranks; position++) {
        for (int repeat = 0; repeat < item->repeats; repeat++)
            over_repeats[repeat] = values[(gsize)repeat * ranks + position];
        out[position] = median(over_repeats, item->repeats);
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
    g_autofree int64_t *sorted = g_new(int64_t, item->ranks);
    return to >= 0 && case_growth(item, metric, from, to, sorted) ? sorted[item->ranks - 1]
                                                                  : UNKNOWN;
}

bool case_has_reading(const CaseResult *item, Reading reading)
{
    for (guint i = 0; i < item->cells->len; i++) {
        const Cell *cell = &g_array_index(item->cells, Cell, i);
        if (cell->reading == reading && !cell_is_setup(cell))
            return true;
    }
    return false;
}

void case_collect(const CaseResult *item, size_t fact, void (*add)(StringSet *, const char *),
                  StringSet *set)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < item->cells->len; i++) {
        const Facts *facts = g_array_index(item->cells, Cell, i).facts;
        const char *text = *(const char *const *)((const char *)facts + fact);
        if (g_hash_table_add(seen, (char *)text))
            add(set, text);
    }
}

char *case_facts(const CaseResult *item, size_t fact, void (*add)(StringSet *, const char *))
{
    g_autoptr(StringSet) set = string_set_new();
    case_collect(item, fact, add, set);
    return string_set_join(set, ", ");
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

int case_step_before(const CaseResult *item, int seq)
{
    while (--seq >= 0 && case_step_trouble(item, seq))
        continue;
    return seq;
}
