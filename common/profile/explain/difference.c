/* What changed between two explanations. */
#include "profile/explain/account.h"

#include "base/table.h"
#include "base/text.h"

#include <inttypes.h>

static const char *const meanings[CAUSES] = {
    [CAUSE_CODE] = "The driver loads the library's kernels once per process.",
    [CAUSE_PRINTF] = "The driver takes this once per process, for the first kernels that can print "
                     "or assert. PyTorch's can, so its jobs pay it with any NCCL.",
    [CAUSE_STACK] =
        "The first launch of a kernel with a larger stack makes the driver reserve that "
        "for every thread that the GPU can run, once per process.",
    [CAUSE_CHANNELS] = "Each channel has a few small arrays, and cuMem rounds each up to 2 MiB.",
    [CAUSE_TRANSPORT] = "Each channel has buffers for each peer and direction.",
    [CAUSE_GRAPH_WORK] =
        "A captured call keeps its description on the GPU, which cuMem rounds up to 2 MiB. "
        "Destroying the graph does not free that at once.",
};

/* One step of both explanations. Either lacks its sources when it has no such step. */
typedef struct {
    const ExplainedStep *before, *after;
} Pair;

typedef struct {
    Table *table;
    Pair largest;
    Cause largest_cause;
    int64_t largest_bytes;
} Contrast;

static void add_row(Table *table, Amount before, Amount after, int depth, const char *text)
{
    Amount change = amount_sum(after, before, -1);
    table_mib(table, before.gpu_bytes);
    table_mib(table, after.gpu_bytes);
    table_cell(table, "%+.1f", shown_mib(change.gpu_bytes));
    table_cell(table, "%+.1f", shown_mib(change.pinned_bytes));
    table_cell(table, "%*s%s", 2 * depth, "", text);
}

static bool has_match(const ExplainedStep *step, const Source *source)
{
    for (guint i = 0; i < step->sources->len; i++) {
        const Source *other = &g_array_index(step->sources, Source, i);
        if (other->cause == source->cause && other->count == source->count &&
            other->each_bytes == source->each_bytes &&
            !amount_is_notable(amount_sum(other->amount, source->amount, -1)))
            return true;
    }
    return false;
}

static void add_sources(Table *table, const char *when, Pair pair, Cause cause)
{
    for (guint i = 0; i < pair.after->sources->len; i++) {
        const Source *source = &g_array_index(pair.after->sources, Source, i);
        if (source->cause != cause || !source->count || !source->amount.gpu_bytes ||
            has_match(pair.before, source))
            continue;
        g_autofree char *text = source_describe(source);
        for (int column = 0; column < 4; column++)
            table_cell(table, "%s", "");
        table_cell(table, "    %s: %s", when, text);
    }
}

static char *describe_cause(Pair pair, Cause cause)
{
    if (cause != CAUSE_STACK)
        return g_strdup(cause_titles[cause]);
    return g_strdup_printf("%s, for %" PRId64 " bytes per GPU thread in place of %" PRId64,
                           cause_titles[cause], pair.after->stack_after_bytes,
                           pair.before->stack_after_bytes);
}

static void add_step(Contrast *difference, Pair pair)
{
    bool started = false;
    for (Cause cause = 0; cause < CAUSES; cause++) {
        Amount before = explained_step_cause(pair.before, cause);
        Amount after = explained_step_cause(pair.after, cause);
        Amount change = amount_sum(after, before, -1);
        if (!amount_is_notable(change))
            continue;
        if (!started)
            add_row(difference->table, pair.before->total, pair.after->total, 0, pair.after->name);
        started = true;
        g_autofree char *text = describe_cause(pair, cause);
        add_row(difference->table, before, after, 1, text);
        /* A step that frees more only gives back what an earlier one took. */
        if (!change.gpu_bytes || MIN(before.gpu_bytes, after.gpu_bytes) < 0)
            continue;
        add_sources(difference->table, "before", (Pair){pair.after, pair.before}, cause);
        add_sources(difference->table, "after", pair, cause);
        if (ABS(change.gpu_bytes) > ABS(difference->largest_bytes))
            *difference = (Contrast){difference->table, pair, cause, change.gpu_bytes};
    }
}

/* Adds an empty one when there is none. */
static const ExplainedStep *step_named(GPtrArray *steps, const char *name)
{
    for (guint i = 0; i < steps->len; i++) {
        if (g_str_equal(((const ExplainedStep *)steps->pdata[i])->name, name))
            return steps->pdata[i];
    }
    return explained_steps_add(steps, name, 0);
}

static void write_largest(const Contrast *difference, GString *out)
{
    g_autofree char *cause = describe_cause(difference->largest, difference->largest_cause);
    const char *meaning = meanings[difference->largest_cause];
    g_string_append_printf(out, "\nThe largest change is %+.0f MiB at %s: %s.\n%s%s",
                           in_mib(difference->largest_bytes), difference->largest.after->name,
                           cause, meaning ? meaning : "", meaning ? "\n" : "");
}

void difference_write(const Explanation *before, const Explanation *after, GString *out)
{
    g_autofree char *from = case_key_title(&before->key, before->label);
    g_autofree char *to = case_key_title(&after->key, after->label);
    g_string_append_printf(out, "The difference, in MiB\nbefore: %s\nafter:  %s\n\n", from, to);
    g_autoptr(Table) table = table_new();
    static const char *const headers[] = {"GPU\nbefore", "GPU\nafter", "GPU\nchange",
                                          "pinned\nchange"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        table_column(table, headers[i], ALIGN_RIGHT);
    table_column(table, "step, cause and function", ALIGN_LEFT);

    g_autoptr(GPtrArray) earlier = explanation_fold_beside(before, after);
    g_autoptr(GPtrArray) later = explanation_fold_beside(after, before);
    for (guint i = 0; i < earlier->len; i++)
        step_named(later, ((const ExplainedStep *)earlier->pdata[i])->name);
    Contrast difference = {.table = table};
    for (guint i = 0; i < later->len; i++) {
        const ExplainedStep *step = later->pdata[i];
        add_step(&difference, (Pair){step_named(earlier, step->name), step});
    }
    table_write(table, out);
    if (difference.largest_bytes)
        write_largest(&difference, out);
    else
        g_string_append(out, "\nNo step takes more or less GPU memory.\n");
    if (before->stopped || after->stopped)
        g_string_append(out,
                        "note: a case failed, so this covers only the steps that both finished\n");
    const Facts *both[] = {&before->facts, &after->facts};
    g_autoptr(GArray) differences = circumstances_differences(
        &(GPtrArray){(gpointer *)&both[0], 1}, &(GPtrArray){(gpointer *)&both[1], 1});
    for (guint i = 0; i < differences->len; i++) {
        const Difference *other = &g_array_index(differences, Difference, i);
        g_autofree char *text = difference_describe(other);
        if (fact_info[other->fact].is_given)
            g_string_append_printf(out, "note: this changed too: %s\n", text);
    }
}
