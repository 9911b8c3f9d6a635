/* Tolerances and budgets, from flags and from a rules file. Both use the same keys. */
#include "gate/rules.h"

#include "base/document.h"
#include "base/text.h"
#include "base/words.h"

#define MAX_AMOUNT (GIB * MIB)

static const char *const keys[][7] = {
    [RULE_TOLERANCE] = {"bench", "step", "owner", "metric", "absolute", "relative", NULL},
    [RULE_BUDGET] = {"bench", "step", "owner", "metric", "max", NULL},
};

static bool parse_amount(Metric metric, const char *text, int64_t *amount, GError **error)
{
    return !text || (metrics[metric].in_bytes ? parse_size : parse_count)(text, 0, MAX_AMOUNT,
                                                                          amount, error);
}

/* The sign is required, as "2" could mean 2% or twice. */
static bool parse_percentage(const char *text, double *fraction, GError **error)
{
    char *end = NULL;
    double percent = text ? g_ascii_strtod(text, &end) : 0;
    if (text && (end == text || !g_str_equal(end, "%") || !(percent >= 0 && percent <= 10000)))
        return fail(error, EXIT_BAD_INPUT, "'%s' is not a percentage such as 2.5%%", text);
    *fraction = text ? percent / 100 : *fraction;
    return true;
}

static bool add_rule(Rules *rules, RuleKind kind, Words *words, const char *origin, GError **error)
{
    Rule rule = {.kind = kind};
    const char *metric = words_get(words, "metric");
    if (metric && !parse_metric(metric, &rule.metric, error))
        return false;
    if (!words_has(words, "max") && !words_has(words, "absolute") && !words_has(words, "relative"))
        return fail(error, EXIT_BAD_INPUT, "%s",
                    kind == RULE_BUDGET ? "a budget needs max"
                                        : "a tolerance needs absolute or relative");
    rule.tolerance = metrics[rule.metric].tolerance;
    if (!parse_amount(rule.metric, words_get(words, "max"), &rule.most, error) ||
        !parse_amount(rule.metric, words_get(words, "absolute"), &rule.tolerance.absolute, error) ||
        !parse_percentage(words_get(words, "relative"), &rule.tolerance.relative, error))
        return false;
    rule.bench = g_intern_string(words_get(words, "bench"));
    rule.step = g_intern_string(words_get(words, "step"));
    rule.owner = g_intern_string(words_get(words, "owner"));
    rule.origin = origin;
    if (!rules->list)
        rules->list = *LASTING(GArray *, g_array_new(FALSE, FALSE, sizeof(Rule)));
    g_array_append_val(rules->list, rule);
    return true;
}

bool rules_add_flag(Rules *rules, RuleKind kind, const char *text, GError **error)
{
    const char *origin = text_format("--%s %s", kind == RULE_BUDGET ? "budget" : "tolerance", text);
    g_autoptr(Words) words = words_new();
    g_auto(GStrv) items = split_lists((const char *const[]){text, NULL}, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "=", 2);
        int choice = 0;
        valid = parse_choice(parts[0], keys[kind], &choice, error) &&
                words_set_once(words, parts[0], parts[1] ? parts[1] : "", error);
    }
    if (valid && add_rule(rules, kind, words, origin, error))
        return true;
    return fail_in(error, "%s: ", origin);
}

static bool add_entries(Rules *rules, RuleKind kind, const Value *list, GError **error)
{
    for (guint i = 0; i < value_count(list); i++) {
        const Value *entry = value_item(list, i);
        g_autoptr(Words) words = words_new();
        if (!value_check_keys(entry, keys[kind], error))
            return false;
        for (guint j = 0; j < entry->keys->len; j++) {
            const Value *value = entry->items->pdata[j];
            if (!value_check_text(value, error))
                return false;
            words_set(words, ((const Value *)entry->keys->pdata[j])->text, value->text);
        }
        if (!add_rule(rules, kind, words, text_format("%s:%d", entry->path, entry->line), error))
            return value_blame(entry, error);
    }
    return true;
}

static bool read_switch(Rules *rules, const Value *root, const char *key, bool *truth,
                        GError **error)
{
    const Value *value = value_get(root, key);
    rules->switches = rules->switches ? rules->switches : *LASTING(Words *, words_new());
    return !value || (field_flag((Fields){root, .error = error}, key, truth) &&
                      (words_set_once(rules->switches, key, *truth ? "true" : "false", error) ||
                       value_blame(value, error)));
}

static bool read_judge(Rules *rules, const Value *value, GError **error)
{
    return !value || (value_check_text(value, error) &&
                      ((rules_choose_judge(rules, value->text, error) &&
                        words_set_once(rules->switches, "judge", value->text, error)) ||
                       value_blame(value, error)));
}

bool rules_add_file(Rules *rules, const char *path, GError **error)
{
    static const char *const top[] = {
        "tolerances",    "budgets",       "ignore",       "allow_new", "allow_skipped",
        "allow_omitted", "fail_on_stale", "fail_on_leak", "judge",     NULL};
    g_autoptr(Document) document = document_load(path, error);
    if (!document || !value_check_keys(document->root, top, error))
        return false;
    const Value *ignored = value_get(document->root, "ignore");
    for (guint i = 0; i < value_count(ignored); i++) {
        if (!rules_ignore(rules, value_item(ignored, i)->text, error))
            return value_blame(value_item(ignored, i), error);
    }
    return read_switch(rules, document->root, "allow_new", &rules->allow_new, error) &&
           read_switch(rules, document->root, "allow_skipped", &rules->allow_skipped, error) &&
           read_switch(rules, document->root, "allow_omitted", &rules->allow_omitted, error) &&
           read_switch(rules, document->root, "fail_on_stale", &rules->fail_on_stale, error) &&
           read_switch(rules, document->root, "fail_on_leak", &rules->fail_on_leak, error) &&
           read_judge(rules, value_get(document->root, "judge"), error) &&
           add_entries(rules, RULE_TOLERANCE, value_get(document->root, "tolerances"), error) &&
           add_entries(rules, RULE_BUDGET, value_get(document->root, "budgets"), error);
}
