/* The flags that say what the gate lets through. */
#include "usage.h"

/* As they were typed. */
typedef struct {
    GStrv tolerances, ignored, budgets;
    const char *judge;
    gboolean allow_new, allow_skipped, allow_omitted, fail_on_stale, fail_on_leak, keep_labels;
} RuleFlags;

static bool read_ignored(const char *const *lists, Rules *rules, GError **error)
{
    g_auto(GStrv) items = split_lists(lists, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = rules_ignore(rules, *item, error);
    return valid || fail_in(error, "--ignore: ");
}

static bool read_rules(const RuleFlags *flags, Rules *rules, GError **error)
{
    bool valid = true;
    for (char **path = rules->files; valid && path && *path; path++)
        valid = rules_add_file(rules, *path, error);
    for (char **text = flags->tolerances; valid && text && *text; text++)
        valid = rules_add_flag(rules, RULE_TOLERANCE, *text, error);
    for (char **text = flags->budgets; valid && text && *text; text++)
        valid = rules_add_flag(rules, RULE_BUDGET, *text, error);
    if (valid && flags->judge && !rules_choose_judge(rules, flags->judge, error))
        return fail_in(error, "--judge: ");
    rules->allow_new |= flags->allow_new;
    rules->allow_skipped |= flags->allow_skipped;
    rules->allow_omitted |= flags->allow_omitted;
    rules->fail_on_stale |= flags->fail_on_stale;
    rules->fail_on_leak |= flags->fail_on_leak;
    rules->keep_labels = flags->keep_labels;
    rules->is_given = rules->files || flags->tolerances || flags->ignored || flags->budgets ||
                      flags->judge || flags->allow_new || flags->allow_skipped ||
                      flags->allow_omitted || flags->fail_on_stale || rules->from || rules->to;
    return valid && read_ignored((const char *const *)flags->ignored, rules, error);
}

bool usage_parse_rules(GStrv *args, CommandUsage usage, RuleScope scope, Rules *rules,
                       GError **error)
{
    RuleFlags flags = {0};
    const GOptionEntry of_search[] = {
        LIST_FLAG("rules", "FILE", &rules->files,
                  "Read the gate's rules from a YAML file; repeat it to add more"),
        LIST_FLAG("tolerance", "RULE", &flags.tolerances,
                  "Such as step=init,metric=heap,absolute=32M,relative=5%"),
        LIST_FLAG("ignore", "LIST", &flags.ignored,
                  "gpu (its model), fabric, transport, or pinned, rss, heap, fds, threads"),
    };
    const GOptionEntry of_gate[] = {
        LIST_FLAG("budget", "RULE", &flags.budgets,
                  "Such as bench=footprint,max=600M, or for recordings owner=nccl,max=1G"),
        TEXT_FLAG("judge", "WHAT", &flags.judge, "What must not grow: steps (default), peak"),
        SWITCH("allow-new", &flags.allow_new, "Accept cases and steps that have no baseline"),
        SWITCH("allow-skipped", &flags.allow_skipped,
               "Accept steps that neither run measured, and leak loops with no verdict"),
        SWITCH("allow-omitted", &flags.allow_omitted,
               "Accept a replay that leaves out some of its job's work"),
        SWITCH("fail-on-stale", &flags.fail_on_stale,
               "Fail if memory fell by more than the tolerance"),
    };
    const GOptionEntry of_report[] = {
        TEXT_FLAG("from", "LABEL", &rules->from, "Take only this label as the baseline"),
        TEXT_FLAG("to", "LABEL", &rules->to, "Judge only this label"),
    };
    const GOptionEntry of_compare[] = {
        SWITCH("keep-labels", &flags.keep_labels,
               "Refuse a run that lacks a label of the baseline and has no new one"),
        SWITCH("fail-on-leak", &flags.fail_on_leak, "Fail on a leak that the baseline has too"),
    };
    g_autoptr(GArray) entries = option_entries_new(usage.entries);
    g_array_append_vals(entries, of_search, G_N_ELEMENTS(of_search));
    if (scope >= RULES_OF_GATE)
        g_array_append_vals(entries, of_gate, G_N_ELEMENTS(of_gate));
    if (scope >= RULES_OF_REPORT)
        g_array_append_vals(entries, of_report, G_N_ELEMENTS(of_report));
    if (scope >= RULES_OF_COMPARE)
        g_array_append_vals(entries, of_compare, G_N_ELEMENTS(of_compare));
    usage.entries = &g_array_index(entries, GOptionEntry, 0);
    return usage_parse(args, usage, error) && read_rules(&flags, rules, error);
}
