#include "results/figures.h"

const char *const item_nouns[ITEM_KINDS] = {"communicator", "graph"};

static bool is_measured(const CaseResult *item, int seq)
{
    return !cell_is_setup(case_cell(item, 0, seq, 0)) && !case_step_trouble(item, seq);
}

Peak case_peak(const CaseResult *item, Metric metric)
{
    Peak peak = {0, 0};
    for (int seq = 0; seq < item->steps; seq++) {
        if (!is_measured(item, seq))
            continue;
        int64_t held = case_worst_growth(item, metric, AFTER_SETUP, seq);
        if (held == UNKNOWN)
            return (Peak){UNKNOWN, seq};
        peak = held >= peak.held ? (Peak){held, seq} : peak;
    }
    return peak;
}

int64_t case_host_peak(const CaseResult *item)
{
    int ranks = item->key.ranks;
    g_autofree int64_t *rss = g_new(int64_t, ranks);
    g_autofree int64_t *pinned = g_new(int64_t, ranks);
    int64_t peak = 0;
    for (int seq = 0; seq < item->steps; seq++) {
        if (!is_measured(item, seq))
            continue;
        if (!case_growth_by_rank(item, METRIC_HOST_RSS, AFTER_SETUP, seq, rss) ||
            !case_growth_by_rank(item, METRIC_HOST_PINNED, AFTER_SETUP, seq, pinned))
            return UNKNOWN;
        for (int rank = 0; rank < ranks; rank++)
            peak = MAX(peak, rss[rank] + pinned[rank]);
    }
    return peak;
}

/* NVSHMEM's are left in, as its heap grows by far more than is asked for. */
static bool makes_or_frees_buffer(StepKind kind)
{
    return kind == STEP_ALLOC || kind == STEP_MEM_ALLOC || kind == STEP_MANAGED ||
           kind == STEP_FREE;
}

int64_t case_headroom(const CaseResult *item)
{
    int ranks = item->key.ranks;
    g_autofree int64_t *held = g_new0(int64_t, ranks);
    g_autofree int64_t *gained = g_new(int64_t, ranks);
    int64_t peak = UNKNOWN;
    bool has_begun = false;
    for (int seq = 0, previous = AFTER_SETUP; seq < item->steps; seq++) {
        if (!case_growth_by_rank(item, METRIC_GPU, previous, seq, gained))
            continue;
        previous = seq;
        StepKind kind = case_step_kind(item, seq);
        /* Once the job has begun, a group that is made lazily needs room too. */
        if (!has_begun && step_kind_is(kind, IS_INIT)) {
            peak = MAX(peak, 0);
            continue;
        }
        has_begun |= peak != UNKNOWN && step_kind_is(kind, HAS_OPS | HAS_BUFFER);
        if (makes_or_frees_buffer(kind))
            continue;
        for (int rank = 0; peak != UNKNOWN && rank < ranks; rank++) {
            held[rank] += gained[rank];
            peak = MAX(peak, held[rank]);
        }
    }
    return peak;
}

int64_t case_context(const CaseResult *item)
{
    int64_t most = UNKNOWN;
    for (int rank = 0; rank < item->key.ranks; rank++)
        most = MAX(most, case_cell(item, 0, 0, rank)->gpu_delta_bytes);
    return most;
}

GArray *case_item_marks(const CaseResult *item, ItemKind kind)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(int));
    bool of_graphs = kind == ITEM_GRAPH;
    bool is_open = false; /* the steps since the last mark have only used what is made */
    for (int seq = 1; seq < item->steps; seq++) {
        StepKind step = case_step_kind(item, seq);
        bool makes = of_graphs ? step == STEP_CAPTURE : step_kind_makes_comm(step);
        bool uses =
            of_graphs ? step == STEP_UPLOAD || step == STEP_LAUNCH : step == STEP_COLLECTIVE;
        if (makes && !of_graphs && marks->len && !is_open)
            return g_array_set_size(marks, 0);
        if (makes && of_graphs && !marks->len)
            g_array_append_vals(marks, &(int){seq - 1}, 1);
        if (makes)
            g_array_append_val(marks, seq);
        else if (uses && is_open)
            g_array_index(marks, int, marks->len - 1) = seq;
        is_open = makes || (uses && is_open);
    }
    return marks;
}

int64_t case_item_cost(const CaseResult *item, ItemKind kind, Metric metric)
{
    g_autoptr(GArray) marks = case_item_marks(item, kind);
    int count = (int)marks->len - 1;
    int64_t all = count < 1 ? UNKNOWN
                            : case_worst_growth(item, metric, g_array_index(marks, int, 0),
                                                g_array_index(marks, int, count));
    return all == UNKNOWN ? UNKNOWN : all / count;
}

int64_t case_communicator_cost(const CaseResult *item, Metric metric)
{
    g_autoptr(GArray) marks = case_item_marks(item, ITEM_COMMUNICATOR);
    return marks->len == 1
               ? case_worst_growth(item, metric, AFTER_SETUP, g_array_index(marks, int, 0))
               : case_item_cost(item, ITEM_COMMUNICATOR, metric);
}
