/* A recording in one screen. */
#include "profile/show/overview.h"

#include "base/sort.h"
#include "base/table.h"
#include "profile/show/findings.h"
#include "profile/sources.h"
#include "profile/wording.h"

#include <math.h>

#define MOST_FAMILIES 8
#define MOST_SOURCES 2
#define MOST_LINES 5

static void widen(ByteRange *range, int64_t bytes)
{
    *range = (ByteRange){MIN(range->least, bytes), MAX(range->most, bytes)};
}

/* The table of owners. `peaks` has shares_at_peaks() of every rank. */
typedef struct {
    const Overview *overview;
    Table *table;
    GPtrArray *peaks;
    GArray *fullest;
    GArray *at_failure; /* the shares when memory ran out, or NULL */
} Owners;

static void add_row(const Owners *owners, const char *title, int64_t bytes, ByteRange range,
                    int64_t at_failure)
{
    table_cell(owners->table, "%s", title);
    table_mib(owners->table, bytes);
    if (owners->peaks->len > 1)
        table_range(owners->table, range);
    if (owners->at_failure)
        table_mib(owners->table, at_failure);
}

static void add_share(const Owners *owners, Share share)
{
    ByteRange range = {G_MAXINT64, G_MININT64};
    for (guint i = 0; i < owners->peaks->len; i++)
        widen(&range, shares_bytes(owners->peaks->pdata[i], share));
    bool is_a_part = share.owner >= OWNER_PINNED && *share.name;
    add_row(owners, share_title(share), shares_bytes(owners->fullest, share), range,
            owners->at_failure && !is_a_part ? shares_bytes(owners->at_failure, share) : UNKNOWN);
}

static void add_total(const Owners *owners)
{
    const Overview *overview = owners->overview;
    const Holder *out_of_memory = overview->out_of_memory;
    ByteRange range = {G_MAXINT64, G_MININT64};
    for (guint i = 0; i < overview->recording->holders->len; i++)
        widen(&range, holder_peak_bytes(overview->recording->holders->pdata[i]));
    add_row(owners, "total on the GPU", holder_peak_bytes(overview->fullest), range,
            out_of_memory ? holder_moment(out_of_memory, out_of_memory->shortage.moment)->gpu_bytes
                          : 0);
}

/* Every owner that any column has, once. */
static GArray *rows_of(const Owners *owners)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Share));
    for (guint i = 0; i < owners->peaks->len + (owners->at_failure != NULL); i++) {
        const GArray *shares =
            i < owners->peaks->len ? owners->peaks->pdata[i] : owners->at_failure;
        g_array_append_vals(all, shares->data, shares->len);
    }
    FOR_EACH_IN (Share, share, all)
        share->bytes = 1;
    return shares_merge(all);
}

/* What adds to the total is as it was at the rank's peak, and the rest at its own. */
static GArray *shares_at_peaks(const Overview *overview, const Holder *holder)
{
    g_autoptr(GPtrArray) tracks = overview_tracks(overview, holder);
    GArray *shares = tracks_own_peaks(tracks);
    g_autoptr(GArray) at_peak = holder_shares(holder, holder->peak);
    guint on_gpu = 0;
    while (on_gpu < at_peak->len && owner_is_on_gpu(g_array_index(at_peak, Share, on_gpu).owner))
        on_gpu++;
    return g_array_prepend_vals(shares, at_peak->data, on_gpu);
}

static void write_owners(const Overview *overview, GString *out)
{
    const GPtrArray *holders = overview->recording->holders;
    const Holder *out_of_memory = overview->out_of_memory;
    g_autoptr(GPtrArray) peaks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) at_failure =
        out_of_memory ? holder_shares(out_of_memory, out_of_memory->shortage.moment) : NULL;
    for (guint i = 0; i < holders->len; i++)
        g_ptr_array_add(peaks, shares_at_peaks(overview, holders->pdata[i]));
    g_autoptr(GArray) own = shares_at_peaks(overview, overview->fullest);
    g_autoptr(Table) table = TABLE_OF(
        "<Owner, in MiB", text_format("rank %d\nat its peak", overview->fullest->rank),
        holders->len > 1 ? "every rank\nat its peak" : NULL,
        out_of_memory ? text_format("rank %d when\nit ran out", out_of_memory->rank) : NULL);

    Owners owners = {overview, table, peaks, own, at_failure};
    g_autoptr(GArray) rows = rows_of(&owners);
    guint at = 0;
    for (; at < rows->len && owner_is_on_gpu(g_array_index(rows, Share, at).owner); at++)
        add_share(&owners, g_array_index(rows, Share, at));
    add_total(&owners);
    for (; at < rows->len; at++)
        add_share(&owners, g_array_index(rows, Share, at));
    table_write(table, out);
    if (overview->fullest->has_nvml)
        g_string_append_printf(
            out, "The total is NVML's figure for the process%s, and %.1f%% of it has an owner. ",
            overview->fullest->helpers ? " and its helpers" : "",
            floor(1000 * overview->placed) / 10);
    g_string_append(out, "Each row below the total is at its own peak.\n");
}

/* A row for each, under the line. */
static void add_frames(Table *table, const GPtrArray *frames)
{
    enum { COLUMNS_BEFORE_LINE = 3 };
    FOR_EACH (const char, text, frames) {
        for (int column = 0; column < COLUMNS_BEFORE_LINE; column++)
            table_cell(table, "%s", "");
        table_cell(table, "%s", text);
    }
}

static void write_lines(const Overview *overview, const Holder *holder, guint moment, GString *out)
{
    g_autoptr(GPtrArray) tracks = overview_tracks(overview, holder);
    g_autoptr(GArray) lines = tracks_lines(tracks, holder, moment);
    const char *heading = text_format("the largest lines, on rank %d %s", holder->rank,
                                      moment == AT_PEAKS ? "at its peak" : "when it ran out");
    g_autoptr(Table) table = TABLE_OF("MiB", "count", "<owner", text_format("<%s", heading));
    for (guint i = 0; i < MIN(lines->len, MOST_LINES); i++) {
        const HeldLine *line = &g_array_index(lines, HeldLine, i);
        g_autoptr(GPtrArray) texts = owning_array_new();
        say_stack(holder->process, overview->has_stacks ? line->track->stack : 0, texts);
        table_mib(table, line->held.bytes);
        table_cell(table, "%" G_GINT64_FORMAT, line->held.count);
        table_cell(table, "%s", share_title(line->track->owner));
        table_cell(table, "%s", line->track->line);
        add_frames(table, texts);
    }
    if (lines->len)
        table_write(table, g_string_append_c(out, '\n'));
}

/* The other owners have one cause each. */
static void write_causes(const Overview *overview, GString *out)
{
    const Holder *holder = overview->fullest;
    g_autoptr(Profile) profile = profile_new();
    FOR_EACH_IN (const Share, share, overview->shares) {
        if (share->owner == OWNER_CODE || owner_has_causes(share->owner))
            profile_add_owner(profile, holder, holder->peak, *share);
    }
    const char *heading =
        text_format("by cause and function, on rank %d at its peak", holder->rank);
    if (profile->len)
        profile_write(profile, (TreeStyle){heading, MOST_SOURCES, "others", false},
                      g_string_append_c(out, '\n'));
}

static int costliest_first(gconstpointer first, gconstpointer second)
{
    const CommRow *a = *(CommRow *const *)first;
    const CommRow *b = *(CommRow *const *)second;
    return ORDER_OF(b->most_bytes * b->families, a->most_bytes * a->families);
}

static void write_comms(const Overview *overview, GString *out)
{
    g_autoptr(GPtrArray) rows = overview_comms(overview);
    bool has_lines = rows->len && ((const CommRow *)rows->pdata[0])->line;
    if (rows->len > MOST_FAMILIES)
        g_ptr_array_sort(rows, costliest_first);
    g_autoptr(Table) table =
        TABLE_OF("<Communicator", "<ranks", "MiB a rank", has_lines ? "<made at" : NULL);
    for (guint i = 0; i < MIN(rows->len, MOST_FAMILIES); i++) {
        const CommRow *row = rows->pdata[i];
        table_cell(table, "%s", row->name);
        table_cell(table, "%s", row->members);
        table_range(table, (ByteRange){row->least_bytes, row->most_bytes});
        if (has_lines)
            table_cell(table, "%s", row->line ? row->line : "-");
    }
    if (rows->len)
        table_write(table, g_string_append_c(out, '\n'));
    if (rows->len > MOST_FAMILIES)
        g_string_append_printf(out,
                               "%u more cost no more than these; --format json has them all.\n",
                               rows->len - MOST_FAMILIES);
}

/* Takes the lines. */
static void write_paragraph(GPtrArray *lines, GString *out)
{
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s%s\n", i ? "" : "\n", (char *)lines->pdata[i]);
    g_ptr_array_unref(lines);
}

void overview_write_text(const Overview *overview, GString *out)
{
    g_string_append_printf(out, "%s: %s\n\n", overview->recording->path,
                           overview_headline(overview));
    write_owners(overview, out);
    if (holder_has_sites(overview->fullest))
        write_causes(overview, out);
    if (overview->out_of_memory)
        write_lines(overview, overview->out_of_memory, overview->out_of_memory->shortage.moment,
                    out);
    else
        write_lines(overview, overview->fullest, AT_PEAKS, out);
    write_comms(overview, out);
    write_paragraph(overview_shortage(overview), out);
    GPtrArray *findings = overview_growth(overview);
    lines_add(findings, "%s", overview_headroom(overview));
    write_paragraph(findings, out);
    write_paragraph(overview_notes(overview), out);
}
