#include "profile/explain/account.h"

#include "base/table.h"
#include "base/text.h"
#include "results/levels.h"

#include <inttypes.h>
#include <math.h>

#define MOST_SOURCES 6

static void write_size(int64_t bytes, GString *out)
{
    int64_t unit = bytes >= MIB ? MIB : KIB;
    if (bytes < KIB)
        g_string_append_printf(out, "%" PRId64 " byte%s", bytes, plural(bytes));
    else
        g_string_append_printf(out, "%.*f %s", bytes % unit ? 1 : 0, (double)bytes / (double)unit,
                               unit == MIB ? "MiB" : "KiB");
}

char *source_describe(const Source *source)
{
    GString *text = g_string_new(source->function);
    g_string_append(text, *source->function ? ": " : "");
    g_autofree char *count = format_number((double)source->count, false);
    g_string_append(text, count);
    if (!source->each_bytes) {
        g_string_append_printf(text, " call%s of %s", plural(source->count), source->call);
        return g_string_free(text, FALSE);
    }
    g_string_append_printf(text, " allocation%s of ", plural(source->count));
    write_size(source->each_bytes, text);
    g_string_append_printf(text, "%s (%s)", source->frees ? " freed" : "", source->call);
    return g_string_free(text, FALSE);
}

bool amount_is_notable(Amount amount)
{
    return amount.gpu_bytes || ABS(amount.pinned_bytes) >= MIB / 2;
}

static void add_row(Table *table, Amount amount, int depth, const char *text)
{
    const int64_t figures[] = {amount.gpu_bytes, amount.pinned_bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        if (figures[i] || !depth)
            table_mib(table, figures[i]);
        else
            table_cell(table, "%s", "");
    }
    table_cell(table, "%*s%s", 2 * depth, "", text);
}

static void add_sources(Table *table, const ExplainedStep *step, Cause cause)
{
    int count = 0;
    Amount rest = {0};
    for (guint i = 0; i < step->sources->len; i++) {
        const Source *source = &g_array_index(step->sources, Source, i);
        if (source->cause != cause || !source->count || !amount_is_notable(source->amount))
            continue;
        g_autofree char *text = source_describe(source);
        if (++count <= MOST_SOURCES)
            add_row(table, source->amount, 2, text);
        else
            rest = amount_sum(rest, source->amount, 1);
    }
    if (count > MOST_SOURCES)
        add_row(table, rest, 2, "others, which a saved file has");
}

static void add_step(Table *table, const ExplainedStep *step, StringSet *quiet)
{
    g_autofree char *title = explained_step_title(step);
    bool started = false;
    for (Cause cause = 0; cause < CAUSES; cause++) {
        Amount amount = explained_step_cause(step, cause);
        if (!amount_is_notable(amount))
            continue;
        if (!started)
            add_row(table, step->total, 0, title);
        started = true;
        g_autoptr(GString) text = g_string_new(cause_titles[cause]);
        if (cause == CAUSE_STACK)
            g_string_append_printf(text, ": from %" PRId64 " to %" PRId64 " bytes per GPU thread",
                                   step->stack_before_bytes, step->stack_after_bytes);
        add_row(table, amount, 1, text->str);
        add_sources(table, step, cause);
    }
    if (!started)
        string_set_add(quiet, title);
}

void account_write_notes(const Explanation *item, GString *out)
{
    /* Rounded down, so that only all of it reads as 100. */
    g_string_append_printf(out,
                           "%s: %.1f%% of the GPU memory that moved has a cause. Transports: %s.\n",
                           item->label, floor(1000 * explanation_placed(item)) / 10,
                           *item->facts.transport ? item->facts.transport : "none recorded");
    g_autoptr(StringSet) caveats = string_set_new();
    case_collect_caveats(&item->key, &item->facts, caveats);
    string_set_write_lines(caveats, out);
    for (guint i = 0; i < item->notes->len; i++)
        g_string_append_printf(out, "note: %s\n", (const char *)item->notes->pdata[i]);
}

static void account_write(const Explanation *item, GString *out)
{
    g_autofree char *title = case_key_title(&item->key, item->label);
    g_string_append_printf(out, "%s\n%s, driver %s; MiB on rank %d, which held most\n\n", title,
                           item->facts.gpu, item->facts.driver, item->rank);
    g_autoptr(Table) table = table_new();
    table_column(table, "GPU", ALIGN_RIGHT);
    table_column(table, "pinned", ALIGN_RIGHT);
    table_column(table, "step, cause and function", ALIGN_LEFT);
    g_autoptr(GPtrArray) steps = explanation_fold(item);
    g_autoptr(StringSet) quiet = string_set_new();
    for (guint i = 0; i < steps->len; i++)
        add_step(table, steps->pdata[i], quiet);
    table_write(table, out);
    g_autofree char *names = string_set_join(quiet, ", ");
    g_string_append_printf(out, *names ? "\nNothing moved in %s.\n" : "\n%s", names);
    account_write_notes(item, out);
}

/* The nearest earlier one that differs in only the library, or in only the settings. */
static const Explanation *find_partner(const Explanations *all, guint position)
{
    const Explanation *item = all->pdata[position];
    const Explanation *partner = all->len == 2 && position == 1 ? all->pdata[0] : NULL;
    for (guint i = position; i-- > 0;) {
        const Explanation *other = all->pdata[i];
        CaseKey but_settings = other->key;
        but_settings.env = item->key.env;
        if (!case_key_equal(&but_settings, &item->key))
            continue;
        if (g_str_equal(other->key.env, item->key.env))
            return other;
        partner = g_str_equal(other->label, item->label) ? other : partner;
    }
    return partner && g_str_equal(partner->key.bench, item->key.bench) ? partner : NULL;
}

void accounts_write(const Explanations *all, GString *out)
{
    for (guint i = 0; i < all->len; i++) {
        g_string_append(out, i ? "\n" : "");
        account_write(all->pdata[i], out);
    }
    for (guint i = 0; i < all->len; i++) {
        const Explanation *partner = find_partner(all, i);
        g_string_append(out, partner ? "\n" : "");
        if (partner)
            difference_write(partner, all->pdata[i], out);
    }
}
