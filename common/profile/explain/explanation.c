#include "profile/explain/explanation.h"

static void explanation_free(gpointer data)
{
    Explanation *item = data;
    g_ptr_array_unref(item->notes);
    g_ptr_array_unref(item->steps);
    g_free(item);
}

Explanations *explanations_new(void)
{
    return g_ptr_array_new_with_free_func(explanation_free);
}

Explanation *explanations_add(Explanations *all)
{
    Explanation *item = NEW(Explanation, .notes = owning_array_new(), .steps = profile_new());
    g_ptr_array_add(all, item);
    return item;
}

static bool pays_once(const Branch *step)
{
    return branch_cause(step, CAUSE_CODE).gpu_bytes > GRANULE_BYTES ||
           branch_cause(step, CAUSE_STACK).gpu_bytes;
}

static Profile *fold_steps(const Explanation *explanation, guint steps, bool wholly)
{
    Profile *folded = profile_new();
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < MIN(steps, explanation->steps->len); i++) {
        const Branch *step = explanation->steps->pdata[i];
        Branch *fold = g_hash_table_lookup(open, step->name);
        if (!fold) {
            fold = profile_add(folded, step->name, step->first_index);
            fold->stack_before_bytes = step->stack_before_bytes;
            if (wholly || !pays_once(step))
                g_hash_table_insert(open, (char *)fold->name, fold);
        }
        fold->last_index = step->last_index;
        fold->stack_after_bytes = step->stack_after_bytes;
        fold->total = amount_plus(fold->total, step->total);
        g_array_append_vals(fold->sources, step->sources->data, step->sources->len);
    }
    for (guint i = 0; i < folded->len; i++)
        branch_tidy(folded->pdata[i]);
    return folded;
}

Profile *explanation_fold(const Explanation *explanation)
{
    return fold_steps(explanation, G_MAXUINT, false);
}

Profile *explanation_fold_beside(const Explanation *explanation, const Explanation *other)
{
    return fold_steps(explanation, other->stopped ? other->steps->len : G_MAXUINT, true);
}
