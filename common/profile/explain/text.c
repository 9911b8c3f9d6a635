/* Explanations in words. */
#include "profile/explain/explanation.h"

#include "base/text.h"
#include "profile/causes.h"
#include "profile/wording.h"
#include "results/levels.h"

#include <math.h>

static const TreeStyle style = {"step, cause and function", 6, "others, which a saved file has",
                                true};

void explanation_write_notes(const Explanation *item, GString *out)
{
    /* Rounded down, so that only all of it reads as 100. */
    g_string_append_printf(out,
                           "%s: %.1f%% of the GPU memory that moved has a cause. Transports: %s.\n",
                           item->label, floor(1000 * profile_placed(item->steps)) / 10,
                           *item->facts.transport ? item->facts.transport : "none recorded");
    g_autoptr(StringSet) caveats = string_set_new();
    case_collect_caveats(&item->key, &item->facts, caveats);
    string_set_write_lines(caveats, out);
    FOR_EACH (const char, text, item->notes)
        g_string_append_printf(out, "note: %s\n", text);
}

static void write_explanation(const Explanation *item, GString *out)
{
    g_string_append_printf(out, "%s\n%s, driver %s; MiB on rank %d, which held most\n\n",
                           case_key_title(&item->key, item->label), item->facts.gpu,
                           item->facts.driver, item->rank);
    g_autoptr(Profile) steps = explanation_fold(item);
    profile_write(steps, style, out);
    g_autoptr(StringSet) quiet = string_set_new();
    for (guint i = 0; i < steps->len; i++) {
        if (!branch_is_notable(steps->pdata[i]))
            string_set_add(quiet, branch_title(steps->pdata[i]));
    }
    const char *names = string_set_join(quiet, ", ");
    g_string_append_printf(out, *names ? "\nNothing moved in %s.\n" : "\n%s", names);
    explanation_write_notes(item, out);
}

static void write_largest(const CauseChange *largest, GString *out)
{
    if (!largest) {
        g_string_append(out, "\nNo step takes more or less GPU memory.\n");
        return;
    }
    g_string_append_printf(out, "\nThe largest change is %+.0f MiB at %s: %s.\n",
                           in_mib(change_amount(largest).gpu_bytes), largest->after->name,
                           change_describe(largest));
    if (cause_meaning(largest->cause))
        g_string_append_printf(out, "%s\n", cause_meaning(largest->cause));
}

void explanation_write_difference(const Explanation *before, const Explanation *after, GString *out)
{
    g_string_append_printf(out, "before: %s\nafter:  %s\n",
                           case_key_title(&before->key, before->label),
                           case_key_title(&after->key, after->label));
    g_autoptr(Profile) earlier = explanation_fold_beside(before, after);
    g_autoptr(Profile) later = explanation_fold_beside(after, before);
    g_autoptr(GArray) changes = profile_difference(earlier, later);
    write_largest(difference_largest(changes), out);
    difference_write(changes, style, g_string_append(out, "\nThe difference, in MiB\n"));
    if (before->stopped || after->stopped)
        g_string_append(out,
                        "note: a case failed, so this covers only the steps that both finished\n");
    const Facts *both[] = {&before->facts, &after->facts};
    g_autoptr(GArray) differences = circumstances_differences(
        &(GPtrArray){(gpointer *)&both[0], 1}, &(GPtrArray){(gpointer *)&both[1], 1});
    FOR_EACH_IN (const Difference, other, differences) {
        if (fact_info[other->fact].is_given)
            g_string_append_printf(out, "note: this changed too: %s\n", difference_describe(other));
    }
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

/* The differences come first, as they are the answer. */
void explanations_write_text(const Explanations *all, GString *out)
{
    for (guint i = 0; i < all->len; i++) {
        const Explanation *partner = find_partner(all, i);
        if (partner)
            explanation_write_difference(partner, all->pdata[i], out);
        g_string_append(out, partner ? "\n" : "");
    }
    for (guint i = 0; i < all->len; i++)
        write_explanation(all->pdata[i], g_string_append(out, i ? "\n" : ""));
}
