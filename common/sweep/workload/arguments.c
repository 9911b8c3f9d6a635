/* Goes through a workload's statements, with the repeats unrolled, and reads their arguments. */
#include "sweep/workload/compiler.h"

#include "base/text.h"

bool statement_read(Compiler *compiler, const Value *item, Statement *statement)
{
    *statement = (Statement){compiler, item, item->text, {NULL, compiler->params, compiler->error}};
    if (item->kind == VALUE_TEXT)
        return true;
    if (item->kind != VALUE_MAP || item->keys->len != 1)
        return statement_fail(
            statement, "a step is a name, or `name: {key: value, ...}`; check the indentation");
    const Value *args = item->items->pdata[0];
    statement->verb = ((const Value *)item->keys->pdata[0])->text;
    statement->args.map = args->kind == VALUE_NULL ? NULL : args;
    return true;
}

/* NULL, with an error, unless it is text or the name of a parameter. */
static const char *substitute(Fields args, const Value *value)
{
    if (!value_check_text(value, args.error))
        return NULL;
    const char *text = *value->text == '$' ? words_get(args.params, value->text + 1) : value->text;
    if (!text)
        (void)value_fail(value, args.error, "%s is not in this workload's params", value->text);
    return text;
}

static bool args_check(Fields args, const char *keys)
{
    static const char *const nested[] = {"steps", "config", "ranks", NULL};
    if (!args.map)
        return true;
    g_auto(GStrv) known = g_strsplit(keys, " ", -1);
    bool valid = value_check_keys(args.map, (const char *const *)known, args.error);
    for (guint i = 0; valid && i < args.map->keys->len; i++)
        valid = g_strv_contains(nested, ((const Value *)args.map->keys->pdata[i])->text) ||
                substitute(args, args.map->items->pdata[i]);
    return valid;
}

bool statement_check_keys(const Statement *statement, const char *keys)
{
    return args_check(statement->args, text_format("%s%sname", keys, *keys ? " " : ""));
}

/* "3" or "0-3". */
static bool add_range(const Compiler *compiler, const char *text, RankSet *set)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    int64_t first = 0;
    int64_t last = 0;
    if (set->count == MAX_RANK_RANGES)
        return fail(compiler->error, EXIT_BAD_INPUT, "give at most %d ranks or ranges such as 0-7",
                    MAX_RANK_RANGES);
    if (!parse_count(ends[0], 0, G_MAXINT - 1, &first, NULL) ||
        !parse_count(ends[1] ? ends[1] : ends[0], first, G_MAXINT - 1, &last, NULL))
        return fail(compiler->error, EXIT_BAD_INPUT, "'%s' is not a rank, or a range such as 0-7",
                    text);
    set->ranges[set->count].first = (int)first;
    set->ranges[set->count++].last = (int)last;
    return !compiler->plan->ranks || last < compiler->plan->ranks ||
           fail(compiler->error, EXIT_BAD_INPUT, "'%s' is not among the case's ranks, 0-%d", text,
                compiler->plan->ranks - 1);
}

bool arg_ranks(const Statement *statement, RankSet *ranks)
{
    const Compiler *compiler = statement->compiler;
    const Value *list = value_get(statement->args.map, "ranks");
    if (list && !value_count(list))
        return value_fail(list, compiler->error, "ranks: the list is empty");
    for (guint i = 0; i < value_count(list); i++) {
        const char *texts[] = {substitute(statement->args, value_item(list, i)), NULL};
        if (!texts[0])
            return false;
        g_auto(GStrv) ranges = split_lists(texts, compiler->error);
        bool valid = ranges != NULL;
        for (char **range = ranges; valid && *range; range++)
            valid = add_range(compiler, *range, ranks);
        if (!valid)
            return value_blame_key(list, "ranks", compiler->error);
    }
    return true;
}

static bool read_field(Fields fields, const char *key, ConfigValue *field)
{
    bool truth = false;
    const char *text = field_text(fields, key, NULL);
    field->is_set = text != NULL;
    if (!text || !parse_boolean(text, &truth, NULL))
        return field_count(fields, key, 0, G_MAXINT, &field->value);
    field->value = truth;
    return true;
}

bool arg_config(const Statement *statement, Config *config)
{
#define FIELD_NAME(field, since) #field " "
#define READ_FIELD(field, since) valid = valid && read_field(fields, #field, &config->field);
    Fields fields = statement->args;
    fields.map = value_get(fields.map, "config");
    bool valid = args_check(fields, CONFIG_FIELDS(FIELD_NAME) "net_name");
    CONFIG_FIELDS(READ_FIELD)
    if (!valid)
        return false;
    const char *net_name = field_text(fields, "net_name", "");
    if (g_strlcpy(config->net_name, net_name, sizeof config->net_name) >= sizeof config->net_name)
        return value_fail(fields.map, fields.error, "net_name is too long");
    return !config->min_ctas.is_set || config->max_ctas.is_set ||
           value_fail(fields.map, fields.error, "NCCL refuses min_ctas without max_ctas");
}

/* NOLINTBEGIN(misc-no-recursion): a document is at most DOCUMENT_MAX_DEPTH deep. */
static bool walk_repeat(const Statement *statement, StatementAdder *add)
{
    Compiler *compiler = statement->compiler;
    const Value *steps = value_get(statement->args.map, "steps");
    bool checks_leaks = false;
    int times = 0;
    if (!args_check(statement->args, "times steps check_leaks") ||
        !field_flag(statement->args, "check_leaks", &checks_leaks) ||
        !field_count(statement->args, "times", checks_leaks ? FEWEST_LEAK_CYCLES : 1,
                     MAX_WORKLOAD_STEPS, &times))
        return false;
    if (!times || !value_count(steps))
        return statement_fail(statement, "repeat needs `times` and `steps`");
    if (checks_leaks && (compiler->checks_leaks || compiler->calls))
        return statement_fail(
            statement,
            "only one repeat can check for leaks, and not inside another, a group or a capture");
    compiler->checks_leaks |= checks_leaks;
    compiler->loops++;
    for (int round = 0; round < times; round++) {
        if (!walk_steps(compiler, steps, add))
            return false;
        if (checks_leaks)
            plan_add(compiler->plan, (Step){.kind = STEP_CYCLE, .index = 1});
    }
    compiler->loops--;
    return true;
}

bool walk_steps(Compiler *compiler, const Value *steps, StatementAdder *add)
{
    for (guint i = 0; i < value_count(steps); i++) {
        Statement statement;
        if (!statement_read(compiler, value_item(steps, i), &statement))
            return false;
        if (g_str_equal(statement.verb, "repeat") ? !walk_repeat(&statement, add)
                                                  : !add(&statement))
            return false;
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */
