/* The flags that say what the gate lets through. */
#pragma once

#include "gate/rules.h"

/* As they were typed. */
typedef struct {
    GStrv files, tolerances, ignored;
    GStrv budgets;
    char *judge;
    gboolean allow_new, allow_skipped, allow_omitted, fail_on_stale;
    /* A command that takes these has its own entries for them. */
    char *from, *to;
    gboolean fail_on_leak, keep_labels;
} RuleFlags;

void rule_flags_clear(RuleFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RuleFlags, rule_flags_clear)

bool rule_flags_given(const RuleFlags *flags);

/* Their entries, for a table of GOptionEntry. */
#define RULE_ENTRIES(flags)                                                                        \
    {"rules",                                                                                      \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_FILENAME_ARRAY,                                                                  \
     &(flags).files,                                                                               \
     "Read the gate's rules from a YAML file; repeat it to add more",                              \
     "FILE"},                                                                                      \
        {"tolerance",                                                                              \
         0,                                                                                        \
         0,                                                                                        \
         G_OPTION_ARG_FILENAME_ARRAY,                                                              \
         &(flags).tolerances,                                                                      \
         "Such as step=init,metric=heap,absolute=32M,relative=5%",                                 \
         "RULE"},                                                                                  \
    {                                                                                              \
        "ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(flags).ignored,                             \
            "gpu (its model), fabric, transport, or pinned, rss, heap, fds, threads", "LIST"       \
    }

/* Those of the rest, which a search has no use for. */
/* clang-format off */
#define VERDICT_ENTRIES(flags) \
    {"budget", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(flags).budgets, \
     "Such as bench=footprint,max=600M, or for recordings owner=nccl,max=1G", "RULE"}, \
    {"judge", 0, 0, G_OPTION_ARG_FILENAME, &(flags).judge, \
     "What must not grow: steps (default), peak", "WHAT"}, \
    {"allow-new", 0, 0, G_OPTION_ARG_NONE, &(flags).allow_new, \
     "Accept cases and steps that have no baseline", NULL}, \
    {"allow-skipped", 0, 0, G_OPTION_ARG_NONE, &(flags).allow_skipped, \
     "Accept steps that neither run measured, and leak loops with no verdict", NULL}, \
    {"allow-omitted", 0, 0, G_OPTION_ARG_NONE, &(flags).allow_omitted, \
     "Accept a replay that leaves out some of its job's work", NULL}, \
    {"fail-on-stale", 0, 0, G_OPTION_ARG_NONE, &(flags).fail_on_stale, \
     "Fail on an improvement that the baseline does not have yet", NULL}
/* clang-format on */

/* The file comes first, so that flags have the last word. */
bool rule_flags_read(const RuleFlags *flags, Rules *rules, GError **error);
