#include "usage.h"

#include "base/flags.h"

bool usage_parse(GStrv *args, CommandUsage usage, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage.operands);
    g_option_context_set_summary(context, usage.summary);
    g_option_context_set_description(context, usage.description);

    g_option_context_set_ignore_unknown_options(context, usage.keeps_unknown);
    g_autofree char *answer = NULL;
    if (flags_parse(context, usage.entries, args, &answer, error) && answer)
        print_text(answer, error);
    return !answer && !*error;
}
