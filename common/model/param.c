#include "model/param.h"

#include "base/text.h"

#include <inttypes.h>

const char *param_canonical(const Param *param, const char *text, GError **error)
{
    int64_t number = 0;
    int choice = 0;
    if (param->kind == PARAM_CHOICE)
        return parse_choice(text, param->choices, &choice, error) ? text_keep(text) : NULL;
    if (param->kind == PARAM_COUNT || param->kind == PARAM_SIZE) {
        bool valid = param->kind == PARAM_COUNT
                         ? parse_count(text, param->min, param->max, &number, error)
                         : parse_size(text, param->min, param->max, &number, error);
        return valid ? text_format("%" PRId64, number) : NULL;
    }
    if (param->kind == PARAM_ANY && parse_size(text, 0, INT64_MAX, &number, NULL))
        return text_format("%" PRId64, number);
    if (!*text)
        return fail_null(error, EXIT_BAD_INPUT, "the value is empty");
    return text_keep(text);
}

const Param *params_find(const Param *params, const char *name)
{
    while (params->name && !g_str_equal(params->name, name))
        params++;
    return params->name ? params : NULL;
}
