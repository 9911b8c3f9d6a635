#include "results/tally.h"

#include "results/figures.h"

static void tally_clear(gpointer tally)
{
    g_free(((Tally *)tally)->by_rank);
}

static void add_step(Tally *tally, const CaseResult *item, Metric metric, int before, int seq)
{
    g_autofree int64_t *gained = g_new(int64_t, item->key.ranks);
    if (!case_growth_by_rank(item, metric, before, seq, gained))
        g_clear_pointer(&tally->by_rank, g_free);
    for (int rank = 0; tally->by_rank && rank < item->key.ranks; rank++)
        tally->by_rank[rank] += gained[rank];
}

GArray *case_tally(const CaseResult *item, TallyKey key, Metric metric, int first, int last)
{
    GArray *tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_array_set_clear_func(tallies, tally_clear);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int seq = first, before = case_step_before(item, first); seq <= last; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (cell_is_setup(cell))
            continue;
        g_autofree char *name =
            g_strconcat(key == TALLY_BY_STEP ? cell->step : "", " ", cell->comm, NULL);
        if (!g_hash_table_contains(counts, name)) {
            g_array_append_vals(
                tallies, &(Tally){.first = cell, .by_rank = g_new0(int64_t, item->key.ranks)}, 1);
            g_hash_table_insert(counts, g_strdup(name), GUINT_TO_POINTER(tallies->len));
        }
        Tally *tally =
            &g_array_index(tallies, Tally, GPOINTER_TO_UINT(g_hash_table_lookup(counts, name)) - 1);
        tally->steps++;
        tally->last_seq = seq;
        if (case_step_trouble(item, seq)) {
            tally->skipped++;
            continue;
        }
        add_step(tally, item, metric, before, seq);
        before = seq;
    }
    return tallies;
}

ByteRange case_range(const CaseResult *item, const char *comm, int rank, int64_t bytes)
{
    ByteRange range = {bytes, bytes};
    for (int seq = 0; bytes > 0 && seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, rank);
        if (g_str_equal(cell->step, OTHER_ALGORITHMS) && cell->status == STATUS_OK &&
            (!comm || g_str_equal(cell->comm, comm)))
            range.least -= cell->gpu_delta_bytes;
    }
    return range;
}

int case_fullest_rank(const CaseResult *item)
{
    g_autofree int64_t *held = g_new(int64_t, item->key.ranks);
    int fullest = 0;
    if (!case_growth_by_rank(item, METRIC_GPU, AFTER_SETUP, case_peak(item, METRIC_GPU).seq, held))
        return 0;
    for (int rank = 1; rank < item->key.ranks; rank++)
        fullest = held[rank] > held[fullest] ? rank : fullest;
    return fullest;
}
