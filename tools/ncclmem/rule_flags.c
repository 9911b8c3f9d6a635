#include "rule_flags.h"

#include "base/text.h"

void rule_flags_clear(RuleFlags *flags)
{
    g_strfreev(flags->files);
    g_strfreev(flags->tolerances);
    g_strfreev(flags->ignored);
    g_strfreev(flags->budgets);
    g_free(flags->judge);
    g_free(flags->from);
    g_free(flags->to);
}

bool rule_flags_given(const RuleFlags *flags)
{
    return flags->files || flags->tolerances || flags->ignored || flags->budgets || flags->judge ||
           flags->allow_new || flags->allow_skipped || flags->allow_omitted ||
           flags->fail_on_stale || flags->from || flags->to;
}

static bool read_ignored(const char *const *lists, Rules *rules, GError **error)
{
    g_auto(GStrv) items = split_lists(lists, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = rules_ignore(rules, *item, error);
    if (!valid)
        g_prefix_error(error, "--ignore: ");
    return valid;
}

bool rule_flags_read(const RuleFlags *flags, Rules *rules, GError **error)
{
    bool valid = true;
    for (char **path = flags->files; valid && path && *path; path++)
        valid = rules_add_file(rules, *path, error);
    for (char **text = flags->tolerances; valid && text && *text; text++)
        valid = rules_add_flag(rules, RULE_TOLERANCE, *text, error);
    for (char **text = flags->budgets; valid && text && *text; text++)
        valid = rules_add_flag(rules, RULE_BUDGET, *text, error);
    if (valid && flags->judge && !rules_choose_judge(rules, flags->judge, error)) {
        g_prefix_error(error, "--judge: ");
        return false;
    }
    rules->allow_new |= flags->allow_new;
    rules->allow_skipped |= flags->allow_skipped;
    rules->allow_omitted |= flags->allow_omitted;
    rules->fail_on_stale |= flags->fail_on_stale;
    rules->fail_on_leak |= flags->fail_on_leak;
    rules->keep_labels = flags->keep_labels;
    rules->from = flags->from;
    rules->to = flags->to;
    return valid && read_ignored((const char *const *)flags->ignored, rules, error);
}
