/* Reads the arguments of a workload's statement. */
#include "sweep/workload/compiler.h"

#include "base/text.h"

#include <string.h>

bool statement_read(Compiler *compiler, const Value *item, Statement *statement)
{
    *statement = (Statement){.compiler = compiler, .at = item, .verb = item->text};
    if (item->kind == VALUE_TEXT)
        return true;
    if (item->kind != VALUE_MAP || item->keys->len != 1)
        return statement_fail(
            statement, "a step is a name, or `name: {key: value, ...}`; check the indentation");
    const Value *args = item->items->pdata[0];
    statement->verb = ((const Value *)item->keys->pdata[0])->text;
    statement->args = args->kind == VALUE_NULL ? NULL : args;
    return true;
}

bool statement_check_keys(const Statement *statement, const char *keys)
{
    if (!statement->args)
        return true;
    g_autofree char *all = g_strconcat(keys, *keys ? " name" : "name", NULL);
    g_auto(GStrv) known = g_strsplit(all, " ", -1);
    const Value *ranks = value_get(statement->args, "ranks");
    GError **error = statement->compiler->error;
    if (ranks && !g_strv_contains((const char *const *)known, "ranks"))
        return value_fail(ranks, error,
                          "%s takes no ranks: every member of a communicator runs it; split a "
                          "smaller communicator instead",
                          statement->verb);
    return value_check_keys(statement->args, (const char *const *)known, error);
}

static bool substitute(const Compiler *compiler, const Value *value, const char **text)
{
    if (!value_check_text(value, compiler->error))
        return false;
    *text = *value->text == '$' ? words_get(compiler->params, value->text + 1) : value->text;
    return *text ||
           value_fail(value, compiler->error, "%s is not in this workload's params", value->text);
}

bool arg_text(const Statement *statement, const char *key, const char **text)
{
    const Value *value = value_get(statement->args, key);
    return !value || substitute(statement->compiler, value, text);
}

/* Names the key and its line in the error that parsing its value gave. */
static bool blame(const Statement *statement, const char *key)
{
    return value_blame_key(value_get(statement->args, key), key, statement->compiler->error);
}

bool arg_count(const Statement *statement, const char *key, int min, int max, int *count)
{
    const char *text = NULL;
    int64_t number = *count;
    if (!arg_text(statement, key, &text))
        return false;
    if (text && !parse_count(text, min, max, &number, statement->compiler->error))
        return blame(statement, key);
    *count = (int)number;
    return true;
}

bool arg_size(const Statement *statement, const char *key, int64_t max, int64_t *bytes)
{
    const char *text = NULL;
    return arg_text(statement, key, &text) &&
           (!text || parse_size(text, 1, max, bytes, statement->compiler->error) ||
            blame(statement, key));
}

bool arg_choice(const Statement *statement, const char *key, const char *const *choices,
                int *choice)
{
    const char *text = NULL;
    return arg_text(statement, key, &text) &&
           (!text || parse_choice(text, choices, choice, statement->compiler->error) ||
            blame(statement, key));
}

bool arg_flag(const Statement *statement, const char *key, bool *flag)
{
    const char *text = NULL;
    return arg_text(statement, key, &text) &&
           (!text || parse_boolean(text, flag, statement->compiler->error) ||
            blame(statement, key));
}

bool arg_type(const Statement *statement, DataType *type)
{
    static const char *const short_names[TYPES] = {
        [TYPE_FLOAT32] = "fp32",  [TYPE_FLOAT64] = "fp64",    [TYPE_FLOAT16] = "fp16",
        [TYPE_BFLOAT16] = "bf16", [TYPE_FLOAT8_E4M3] = "fp8",
    };
    const char *text = NULL;
    if (!arg_text(statement, "type", &text))
        return false;
    int choice = 0;
    while (choice < TYPES && !(text && g_strcmp0(text, short_names[choice]) == 0))
        choice++;
    if (text && choice == TYPES && !arg_choice(statement, "type", type_names, &choice))
        return false;
    *type = text ? (DataType)choice : *type;
    return true;
}

/* "3" or "0-3". */
static bool add_range(const Compiler *compiler, const char *text, RankSet *set)
{
    int64_t last_rank = compiler->plan->ranks ? compiler->plan->ranks - 1 : G_MAXINT - 1;
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    int64_t first = 0;
    int64_t last = 0;
    if (set->count == MAX_RANK_RANGES)
        return fail(compiler->error, EXIT_BAD_INPUT, "give at most %d ranks or ranges such as 0-7",
                    MAX_RANK_RANGES);
    if (!parse_count(ends[0], 0, last_rank, &first, NULL) ||
        !parse_count(ends[1] ? ends[1] : ends[0], first, last_rank, &last, NULL))
        return compiler->plan->ranks
                   ? fail(compiler->error, EXIT_BAD_INPUT,
                          "'%s' is not among the case's ranks, 0-%d", text, (int)last_rank)
                   : fail(compiler->error, EXIT_BAD_INPUT,
                          "'%s' is not a rank, or a range such as 0-7", text);
    set->ranges[set->count].first = (int)first;
    set->ranges[set->count++].last = (int)last;
    return true;
}

bool arg_ranks(const Statement *statement, RankSet *ranks)
{
    const Compiler *compiler = statement->compiler;
    const Value *list = value_get(statement->args, "ranks");
    if (list && !value_count(list))
        return value_fail(list, compiler->error, "ranks: the list is empty");
    for (guint i = 0; i < value_count(list); i++) {
        const char *texts[] = {NULL, NULL};
        if (!substitute(compiler, value_item(list, i), &texts[0]))
            return false;
        g_auto(GStrv) ranges = split_lists(texts, compiler->error);
        bool valid = ranges != NULL;
        for (char **range = ranges; valid && *range; range++)
            valid = add_range(compiler, *range, ranks);
        if (!valid)
            return blame(statement, "ranks");
    }
    return true;
}

static bool read_field(const Statement *fields, const char *key, ConfigValue *field)
{
    const char *text = NULL;
    bool truth = false;
    if (!arg_text(fields, key, &text))
        return false;
    field->is_set = text != NULL;
    if (!text || !parse_boolean(text, &truth, NULL))
        return arg_count(fields, key, 0, G_MAXINT, &field->value);
    field->value = truth;
    return true;
}

bool arg_config(const Statement *statement, Config *config)
{
#define FIELD_NAME(field, since) #field,
#define FIELD_OFFSET(field, since) offsetof(Config, field),
    static const char *const names[] = {CONFIG_FIELDS(FIELD_NAME) "net_name", NULL};
    static const size_t offsets[] = {CONFIG_FIELDS(FIELD_OFFSET)};
    GError **error = statement->compiler->error;
    Statement fields = {.compiler = statement->compiler,
                        .args = value_get(statement->args, "config")};
    const char *net_name = "";
    if ((fields.args && !value_check_keys(fields.args, names, error)) ||
        !arg_text(&fields, "net_name", &net_name))
        return false;
    if (g_strlcpy(config->net_name, net_name, sizeof config->net_name) >= sizeof config->net_name)
        return value_fail(fields.args, error, "net_name is too long");
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        if (!read_field(&fields, names[i], G_STRUCT_MEMBER_P(config, offsets[i])))
            return false;
    }
    if (config->min_ctas.is_set && !config->max_ctas.is_set)
        return value_fail(fields.args, error, "NCCL refuses min_ctas without max_ctas");
    return true;
}
