#include "sweep/cases/case.h"

#include "base/text.h"
#include "sweep/cases/parts.h"
#include "sweep/workload/workload.h"

void case_free(Case *item)
{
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
    if (item->parts == PARTS_ON)
        plan_add_other_algorithms(item, plan);
    return g_steal_pointer(&plan);
}

CaseKey case_key(const Case *item, int nodes)
{
    g_autoptr(Words) shown = words_copy(item->params);
    for (const Param *param = item->benchmark->params; param->name; param++) {
        const char *implied = param->implied ? param_canonical(param, param->implied, NULL) : NULL;
        if (implied && g_str_equal(words_get(shown, param->name), implied))
            g_tree_remove(shown, param->name);
    }
    const char *env = words_format(item->env);
    return (CaseKey){item->benchmark->name, g_intern_string(words_format(shown)),
                     g_intern_string(env),  fabrics[item->fabric].name,
                     item->ranks,           nodes};
}

const char *case_title(const Case *item)
{
    const Library *library = case_library(item);
    CaseKey key = case_key(item, 0);
    return case_key_title(&key, library->label ? library->label : library->name);
}
