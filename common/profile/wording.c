#include "profile/wording.h"

#include "base/table.h"
#include "base/text.h"

#include <inttypes.h>

static const char *describe_size(int64_t bytes)
{
    int64_t unit = bytes >= MIB ? MIB : KIB;
    if (bytes < KIB)
        return text_format("%" PRId64 " byte%s", bytes, plural(bytes));
    return text_format("%.*f %s", bytes % unit ? 1 : 0, (double)bytes / (double)unit,
                       unit == MIB ? "MiB" : "KiB");
}

const char *source_describe(const Source *source)
{
    const char *start = text_format("%s%s%s", source->function, *source->function ? ": " : "",
                                    format_number((double)source->count, false));
    if (!source->each_bytes)
        return text_format("%s call%s of %s", start, plural(source->count), source->call);
    return text_format("%s allocation%s of %s%s (%s)", start, plural(source->count),
                       describe_size(source->each_bytes), source->frees ? " freed" : "",
                       source->call);
}

const char *change_describe(const CauseChange *change)
{
    int64_t before = change->before->stack_after_bytes;
    int64_t after = change->after->stack_after_bytes;
    if (change->cause != CAUSE_STACK || !before || !after)
        return cause_titles[change->cause];
    return text_format("%s, for %" PRId64 " bytes per GPU thread in place of %" PRId64,
                       cause_titles[CAUSE_STACK], after, before);
}

typedef struct {
    Table *table;
    TreeStyle style;
} Writer;

enum { AT_BRANCH, AT_CAUSE, AT_SOURCE };

static void add_row(const Writer *writer, Amount amount, int depth, const char *text)
{
    const int64_t figures[] = {amount.gpu_bytes, amount.pinned_bytes};
    for (int i = 0; i < (writer->style.has_pinned ? 2 : 1); i++) {
        if (figures[i] || depth == AT_BRANCH)
            table_mib(writer->table, figures[i]);
        else
            table_cell(writer->table, "%s", "");
    }
    table_cell(writer->table, "%*s%s", 2 * depth, "", text);
}

static void add_sources(const Writer *writer, const Branch *branch, Cause cause)
{
    int count = 0;
    Amount rest = {0};
    FOR_EACH_IN (const Source, source, branch->sources) {
        if (source->cause != cause || !source->count || !amount_is_notable(source->amount))
            continue;
        if (++count <= writer->style.most_sources)
            add_row(writer, source->amount, AT_SOURCE, source_describe(source));
        else
            rest = amount_plus(rest, source->amount);
    }
    if (count > writer->style.most_sources)
        add_row(writer, rest, AT_SOURCE, writer->style.rest);
}

static const char *describe_cause(const Branch *branch, Cause cause)
{
    if (cause != CAUSE_STACK)
        return cause_titles[cause];
    if (!branch->stack_before_bytes)
        return text_format("%s: %" PRId64 " bytes per GPU thread", cause_titles[cause],
                           branch->stack_after_bytes);
    return text_format("%s: from %" PRId64 " to %" PRId64 " bytes per GPU thread",
                       cause_titles[cause], branch->stack_before_bytes, branch->stack_after_bytes);
}

static void add_branch(const Writer *writer, const Branch *branch)
{
    add_row(writer, branch->total, AT_BRANCH, branch_title(branch));
    for (Cause cause = 0; cause < CAUSES; cause++) {
        Amount amount = branch_cause(branch, cause);
        if (!amount_is_notable(amount))
            continue;
        add_row(writer, amount, AT_CAUSE, describe_cause(branch, cause));
        add_sources(writer, branch, cause);
    }
}

bool branch_is_notable(const Branch *branch)
{
    for (Cause cause = 0; cause < CAUSES; cause++) {
        if (amount_is_notable(branch_cause(branch, cause)))
            return true;
    }
    return false;
}

void profile_write(const Profile *profile, TreeStyle style, GString *out)
{
    g_autoptr(Table) table =
        TABLE_OF(style.has_pinned ? "GPU" : "MiB", style.has_pinned ? "pinned" : NULL,
                 text_format("<%s", style.heading));
    for (guint i = 0; i < profile->len; i++) {
        if (branch_is_notable(profile->pdata[i]))
            add_branch(&(Writer){table, style}, profile->pdata[i]);
    }
    table_write(table, out);
}

static void add_change(const Writer *writer, Amount before, Amount after, int depth,
                       const char *text)
{
    Amount change = amount_minus(after, before);
    table_mib(writer->table, before.gpu_bytes);
    table_mib(writer->table, after.gpu_bytes);
    table_cell(writer->table, "%+.1f", shown_mib(change.gpu_bytes));
    if (writer->style.has_pinned)
        table_cell(writer->table, "%+.1f", shown_mib(change.pinned_bytes));
    table_cell(writer->table, "%*s%s", 2 * depth, "", text);
}

/* The sources of one side that the other has no match for. */
static void add_unmatched(const Writer *writer, const char *side, const Branch *own,
                          const Branch *other, Cause cause)
{
    int count = 0;
    for (guint i = 0; i < own->sources->len && count <= writer->style.most_sources; i++) {
        const Source *source = branch_source(own, i);
        if (source->cause != cause || !source->count || !source->amount.gpu_bytes ||
            branch_has_match(other, source))
            continue;
        const char *text =
            ++count <= writer->style.most_sources ? source_describe(source) : writer->style.rest;
        for (int column = 0; column < (writer->style.has_pinned ? 4 : 3); column++)
            table_cell(writer->table, "%s", "");
        table_cell(writer->table, "%*s%s: %s", 2 * AT_SOURCE, "", side, text);
    }
}

void difference_write(const GArray *changes, TreeStyle style, GString *out)
{
    g_autoptr(Table) table =
        TABLE_OF("GPU\nbefore", "GPU\nafter", "GPU\nchange",
                 style.has_pinned ? "pinned\nchange" : NULL, text_format("<%s", style.heading));
    const Writer writer = {table, style};
    for (guint i = 0; i < changes->len; i++) {
        const CauseChange *change = &g_array_index(changes, CauseChange, i);
        if (i == 0 || change->after != change[-1].after)
            add_change(&writer, change->before->total, change->after->total, AT_BRANCH,
                       change->after->name);
        add_change(&writer, change->before_amount, change->after_amount, AT_CAUSE,
                   change_describe(change));
        if (!change_takes_gpu_memory(change))
            continue;
        add_unmatched(&writer, "before", change->before, change->after, change->cause);
        add_unmatched(&writer, "after", change->after, change->before, change->cause);
    }
    table_write(table, out);
}
