#include "tables/summary.h"

#include "results/tally.h"

/* What the step that first made the communicator took, or UNKNOWN. */
static int64_t creation_cost(const CaseResult *item, const Tally *tally, int rank)
{
    g_autofree int64_t *gained = g_new(int64_t, item->key.ranks);
    int seq = tally->first->seq;
    return step_kind_makes_comm(tally->first->kind) &&
                   case_growth_by_rank(item, METRIC_GPU, case_step_before(item, seq), seq, gained)
               ? gained[rank]
               : UNKNOWN;
}

static void add_row(Summary *summary, const CaseResult *item, const char *owner, int64_t creation,
                    ByteRange held, const int64_t *by_rank)
{
    summary_start_row(summary, item);
    table_cell(summary->table, "%s", owner);
    table_range(summary->table, held);
    if (creation == UNKNOWN)
        table_cell(summary->table, "%s", "");
    else
        table_mib(summary->table, creation);
    summary_spread(summary, by_rank, item->key.ranks);
}

/* Steps that are about no one communicator come last, and only if they hold something. */
static void add_owners(Summary *summary, const CaseResult *item, Peak peak, int rank)
{
    g_autoptr(GArray) all = case_tally(item, TALLY_BY_COMM, METRIC_GPU, 0, item->steps - 1);
    g_autoptr(GArray) held = case_tally(item, TALLY_BY_COMM, METRIC_GPU, 0, peak.seq);
    const Tally *others = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Tally *whole = &g_array_index(all, Tally, i);
        const Tally *tally = i < held->len ? &g_array_index(held, Tally, i) : NULL;
        const int64_t *by_rank = tally ? tally->by_rank : NULL;
        int64_t held_bytes = by_rank ? by_rank[rank] : UNKNOWN;
        if (!tally) /* it was made after the peak */
            held_bytes = 0;
        const char *owner = text_format("communicator %s", whole->first->comm);
        if (!*whole->first->comm)
            others = tally;
        else if (whole->skipped == whole->steps)
            add_row(summary, item, owner, UNKNOWN, (ByteRange){UNKNOWN, UNKNOWN}, NULL);
        else
            add_row(summary, item, owner, creation_cost(item, whole, rank),
                    case_range(item, whole->first->comm, rank, held_bytes), by_rank);
    }
    if (others && others->by_rank && others->by_rank[rank])
        add_row(summary, item, all->len > 1 ? "other steps" : "all steps", UNKNOWN,
                case_range(item, "", rank, others->by_rank[rank]), others->by_rank);
}

static void add_rows(Summary *summary, const CaseResult *item)
{
    Peak peak = case_peak(item, METRIC_GPU);
    int rank = case_fullest_rank(item);
    int64_t context = case_cell(item, 0, 0, rank)->gpu_delta_bytes;
    g_autofree int64_t *peaks = g_new(int64_t, item->key.ranks);
    bool known = case_growth_by_rank(item, METRIC_GPU, AFTER_SETUP, peak.seq, peaks);
    add_owners(summary, item, peak, rank);
    add_row(summary, item, "peak", UNKNOWN, case_range(item, NULL, rank, peak.held),
            known ? peaks : NULL);
    add_row(summary, item, "CUDA context", UNKNOWN, (ByteRange){context, context}, NULL);
    add_row(summary, item, "total", UNKNOWN,
            case_range(item, NULL, rank,
                       context == UNKNOWN || peak.held == UNKNOWN ? UNKNOWN : context + peak.held),
            NULL);
    add_row(summary, item, "taken after init", UNKNOWN,
            case_range(item, NULL, rank, case_headroom(item)), NULL);
}

Summary *owner_table_write(const GPtrArray *cases, const char *title, GString *out)
{
    static const char *const headers[] = {"<", "held at\nthe peak", "taken\nwhen made",
                                          SPREAD_HEADER, NULL};
    Summary *summary = summary_new(cases, headers, NULL);
    for (guint i = 0; i < cases->len; i++) {
        if (case_is_trusted(cases->pdata[i]))
            add_rows(summary, cases->pdata[i]);
        else
            summary_start_row(summary, cases->pdata[i]);
    }
    summary_write_table(summary, title, out);
    g_string_append(
        out, "The first communicator also pays for the library's kernels and stack. A cache that "
             "is sized\nright after init must leave room for what is taken after it.\n");
    return summary;
}
