#include "model/job_params.h"

const char *const compute_choices[] = {"off", "on", NULL};
const char *const traffic_choices[] = {"single", "mixed", NULL};

const Param job_params[] = {{COMPUTE_PARAM}, {TRAFFIC_PARAM}, {0}};

const Param *job_params_revert(CaseKey *key)
{
    g_autoptr(Words) params = words_parse(key->params);
    for (const Param *param = job_params; param->name; param++) {
        if (g_strcmp0(words_get(params, param->name), param->fallback) != 0)
            continue;
        g_tree_remove(params, param->name);
        key->params = words_format(params);
        return param;
    }
    return NULL;
}

void job_params_spell_out(Words *settings, Words *others)
{
    for (const Param *param = job_params; param->name; param++) {
        if (words_has(others, param->name) && !words_has(settings, param->name))
            words_set(settings, param->name, param->implied);
    }
}
