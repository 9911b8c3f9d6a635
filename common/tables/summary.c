#include "tables/summary.h"

#include "model/fabric.h"
#include "model/job_params.h"

#include <string.h>

static const char *own_settings(const Summary *summary, const CaseResult *item, Words *hidden)
{
    g_autoptr(Words) settings = case_key_settings(&item->key);
    words_remove(settings, hidden);
    job_params_spell_out(settings, summary->any);
    words_remove(settings, summary->common);
    return words_format(settings);
}

Summary *summary_new(const GPtrArray *cases, const char *const *headers, const char *const *hidden)
{
    Summary *summary = LASTING(Summary, .cases = cases, .hidden = words_new(), .any = words_new());
    for (; hidden && *hidden; hidden++)
        words_set(summary->hidden, *hidden, NULL);
    summary->common = case_key_settings(&((const CaseResult *)cases->pdata[0])->key);
    words_remove(summary->common, summary->hidden);
    FOR_EACH (const CaseResult, item, cases) {
        g_autoptr(Words) settings = case_key_settings(&item->key);
        words_intersect(summary->common, settings);
        words_merge(summary->any, settings);
    }
    for (guint i = 0; i < cases->len; i++) {
        const char *own = own_settings(summary, cases->pdata[i], summary->hidden);
        summary->has_settings_column |= *own != '\0';
    }

    summary->table = TABLE_OF(text_format("<%s", case_library_title(cases->pdata[0])),
                              summary->has_settings_column ? "<settings" : NULL);
    for (; *headers; headers++)
        table_column(summary->table, *headers);
    return summary;
}

bool summary_has_figures(const CaseResult *item)
{
    return case_is_trusted(item) && !case_trouble(item);
}

void summary_start_row(Summary *summary, const CaseResult *item)
{
    const char *own = own_settings(summary, item, summary->hidden);
    table_end_row(summary->table);
    table_cell(summary->table, "%s", case_library_name(item));
    if (summary->has_settings_column)
        table_cell(summary->table, "%s", *own ? own : "(default)");
}

void summary_growth(Summary *summary, const CaseResult *item, Metric metric, int from, int to)
{
    table_mib(summary->table, case_worst_growth(item, metric, from, to));
}

void summary_spread(Summary *summary, const int64_t *by_rank, int ranks)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (int rank = 0; by_rank && rank < ranks; rank++) {
        least = MIN(least, by_rank[rank]);
        most = MAX(most, by_rank[rank]);
    }
    if (least < most)
        table_cell(summary->table, "%.1f to %.1f", shown_mib(least), shown_mib(most));
    else
        table_cell(summary->table, "%s", "");
}

static const char *name_of(const Summary *summary, const CaseResult *item, Words *hidden)
{
    const char *own = own_settings(summary, item, hidden);
    return *own ? text_format("%s %s", item->label, own) : item->label;
}

const char *summary_case_name(const Summary *summary, const CaseResult *item)
{
    return name_of(summary, item, summary->hidden);
}

void summary_write_heading(const Summary *summary, const char *title, GString *out)
{
    const char *gpus = cases_join_fact(summary->cases, FACT_GPU, ", ");
    const char *common = words_format(summary->common);
    g_string_append_printf(out, "%s\n%s%s%s\n\n", title, gpus, *common ? ": " : "", common);
}

void summary_write_table(Summary *summary, const char *title, GString *out)
{
    summary_write_heading(summary, text_format("%s, in MiB on the worst rank", title), out);
    table_end_row(summary->table);
    table_write(summary->table, out);
    g_string_append_c(out, '\n');
}

static void write_trouble(const Summary *summary, const CaseResult *item, GString *out)
{
    const char *name = name_of(summary, item, NULL);
    const Cell *trouble = case_trouble(item);
    if (trouble)
        g_string_append_printf(out, "%s: %s\n", name, cell_describe(trouble));
    else if (item->gap)
        g_string_append_printf(out, "%s: the file has %s\n", name, item->gap);
    else if (case_has_reading(item, READING_DISTURBED))
        g_string_append_printf(out, "%s: disturbed: something else is using the GPU\n", name);
}

/* mpirun does not pass the environment on to other nodes, and NCCL assumes that ranks agree. */
static void collect_uneven_settings(const CaseResult *item, StringSet *uneven)
{
    g_autoptr(StringSet) settings = string_set_new();
    circumstances_collect(item->facts, FACT_INHERITED, settings);
    FOR_EACH (const Facts, facts, item->facts) {
        const char *padded = text_format(" %s ", facts->inherited);
        FOR_EACH_KEY (setting, settings) {
            if (!strstr(padded, text_format(" %s ", setting)))
                string_set_add(uneven, setting);
        }
    }
}

/* Where each rank is a node, nothing of what NCCL spends inside one is seen. */
static void write_twin_hint(const GPtrArray *cases, GString *out)
{
    bool lacks_node = true;
    FOR_EACH (const CaseResult, item, cases)
        lacks_node &= fabric_named(item->key.fabric)->node == NODE_IS_RANK;
    if (lacks_node)
        g_string_append(out, "An NVLink node adds P2P and NVLS buffers, often hundreds of MiB per "
                             "communicator: --machine h100x8 measures those here.\n");
}

static void write_extensions(const Summary *summary, GString *out)
{
    g_autoptr(StringSet) lines = string_set_new();
    FOR_EACH (const CaseResult, item, summary->cases) {
        FOR_EACH_IN (const Cell, cell, item->cells) {
            if (g_str_has_prefix(cell->note, NOTE_EXTENDED) && step_kind_makes_comm(cell->kind))
                string_set_add(lines, text_format("%s: %s is %s.", summary_case_name(summary, item),
                                                  *cell->comm ? cell->comm : "each communicator",
                                                  cell->note));
        }
    }
    string_set_write_lines(lines, out);
}

void summary_write_notes(const Summary *summary, GString *out)
{
    const GPtrArray *cases = summary->cases;
    g_autoptr(StringSet) readings = string_set_new();
    g_autoptr(StringSet) uneven = string_set_new();
    g_autoptr(StringSet) caveats = cases_caveats(cases);
    for (guint i = 0; i < cases->len; i++) {
        collect_uneven_settings(cases->pdata[i], uneven);
        case_collect_readings(cases->pdata[i], readings);
    }
    const char *transports = cases_join_fact(cases, FACT_TRANSPORT, ", ");
    const char *kinds = string_set_join(readings, ", ");
    g_string_append_printf(out, "Transports: %s. Others cost differently. Readings: %s.\n",
                           *transports ? transports : "none", *kinds ? kinds : "none");
    const char *settings = string_set_join(uneven, ", ");
    if (*settings)
        g_string_append_printf(out, "Only some ranks inherited %s; --env sets a variable on all.\n",
                               settings);
    string_set_write_lines(caveats, out);
    write_twin_hint(cases, out);
    write_extensions(summary, out);
    for (guint i = 0; i < cases->len; i++)
        write_trouble(summary, cases->pdata[i], out);
}

void summary_write(const GPtrArray *cases, const char *title, const char *const *headers,
                   void (*add_figures)(Summary *, const CaseResult *), const char *legend,
                   GString *out)
{
    Summary *summary = summary_new(cases, headers, NULL);
    for (guint i = 0; i < cases->len; i++) {
        summary_start_row(summary, cases->pdata[i]);
        if (summary_has_figures(cases->pdata[i]))
            add_figures(summary, cases->pdata[i]);
    }
    summary_write_table(summary, title, out);
    g_string_append(out, legend);
    summary_write_notes(summary, out);
}

const char *cases_describe_coverage(const GPtrArray *cases)
{
    static const char *const kinds[] = {"P2P", "SHM", "NVLS", "NET/IB", "NET/Socket"};
    g_autoptr(StringSet) covered = string_set_new();
    g_autoptr(StringSet) missed = string_set_new();
    for (guint i = 0; i < cases->len; i++)
        case_collect_transports(cases->pdata[i], covered);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!string_set_has_prefix(covered, kinds[i]))
            string_set_add(missed, kinds[i]);
    }
    const char *used = string_set_join(covered, ", ");
    const char *unused = string_set_join(missed, ", ");
    return text_format("Transports covered: %s. Not covered: %s.",
                       *used        ? used
                       : cases->len ? "none recorded"
                                    : "none",
                       *unused ? unused : "none");
}
