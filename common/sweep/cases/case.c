#include "sweep/cases/case.h"

#include "base/text.h"
#include "sweep/workload/workload.h"

void case_free(Case *item)
{
    if (!item)
        return;
    g_tree_unref(item->params);
    g_tree_unref(item->env);
    g_free(item);
}

int64_t case_number(const Case *item, const char *name)
{
    return g_ascii_strtoll(words_get(item->params, name), NULL, 10);
}

int case_choice(const Case *item, const Param *param)
{
    int choice = 0;
    parse_choice(words_get(item->params, param->name), param->choices, &choice, NULL);
    return choice;
}

bool case_needs_hcas(const Case *item)
{
    return item->fabric == FABRIC_IB || words_has(item->params, "hcas") ||
           words_has(item->params, "hca_list");
}

const Library *case_library(const Case *item)
{
    return item->nvshmem ? item->nvshmem : item->nccl;
}

Plan *case_plan(const Case *item, GError **error)
{
    g_autoptr(Plan) plan = plan_new(item->ranks);
    if (item->benchmark->plan)
        item->benchmark->plan(item, plan);
    else if (!workload_compile(item->benchmark->steps, item->params, plan, error))
        return NULL;
    return g_steal_pointer(&plan);
}

char *case_workload_digest(const Case *item)
{
    g_autoptr(Plan) plan = item->benchmark->steps ? case_plan(item, NULL) : NULL;
    if (!plan)
        return g_strdup("");
    g_autoptr(GString) steps = g_string_new(NULL);
    plan_write(plan, steps);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, steps->str, -1);
    return g_strdup_printf("sha256:%.12s", digest);
}

char *case_params_text(const Case *item)
{
    g_autoptr(Words) shown = words_copy(item->params);
    for (const Param *param = item->benchmark->params; param->name; param++) {
        if (!param->omit_default)
            continue;
        g_autofree char *fallback = param_canonical(param, param->fallback, NULL);
        if (g_str_equal(words_get(shown, param->name), fallback))
            g_tree_remove(shown, param->name);
    }
    return words_format(shown);
}

char *case_title(const Case *item)
{
    const Library *library = case_library(item);
    g_autofree char *params = case_params_text(item);
    g_autofree char *env = words_format(item->env);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s %s", library->label ? library->label : library->name,
                    item->benchmark->name);
    g_string_append_printf(title, "%s%s%s%s", *params ? " " : "", params, *env ? " " : "", env);
    if (item->ranks)
        g_string_append_printf(title, ", %d rank%s", item->ranks, plural(item->ranks));
    if (item->fabric != FABRIC_AUTO)
        g_string_append_printf(title, ", %s", fabric_names[item->fabric]);
    return g_string_free(title, FALSE);
}
