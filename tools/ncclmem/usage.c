#include "usage.h"

#include "base/flags.h"
#include "benchmarks.h"
#include "sweep/cases/options.h"

static gboolean pass_on(const char *flag, const char *value, gpointer passed,
                        GError **error G_GNUC_UNUSED)
{
    /* mpirun would start what follows a lone ':' as a program. */
    bool must_join = g_strcmp0(value, ":") == 0 && g_str_has_prefix(flag, "--");
    g_autofree char *joined = g_strconcat(flag, "=", value, NULL);
    if (must_join)
        g_strv_builder_add(passed, joined);
    else
        g_strv_builder_add_many(passed, flag, value, NULL);
    return TRUE;
}

/* The parser must know which flags take a value, as that may look like a flag of the command's. */
static void declare_passed(GOptionContext *context, const GOptionEntry *own, GStrvBuilder *passed)
{
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, passed, NULL));
    g_autoptr(GHashTable) declared = g_hash_table_new(g_str_hash, g_str_equal);
    for (; own->long_name; own++)
        g_hash_table_add(declared, (char *)own->long_name);
    g_autoptr(GArray) flags = options_list_flags(benchmarks);
    for (guint i = 0; i < flags->len; i++) {
        GOptionEntry entry[] = {g_array_index(flags, GOptionEntry, i), {0}};
        bool is_switch = entry->arg == G_OPTION_ARG_NONE;
        entry->flags =
            G_OPTION_FLAG_HIDDEN | (is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME);
        entry->arg = G_OPTION_ARG_CALLBACK;
        entry->arg_data = G_GNUC_EXTENSION(gpointer) pass_on;
        if (g_hash_table_add(declared, (char *)entry->long_name))
            g_option_context_add_main_entries(context, entry, NULL);
    }
}

bool usage_read(GStrv *args, CommandUsage usage, char **answer, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage.operands);
    g_option_context_set_summary(context, usage.summary);
    g_option_context_set_description(context, usage.description);
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    if (usage.passes_flags)
        declare_passed(context, usage.entries, passed);
    if (!flags_parse(context, usage.entries, args, answer, error))
        return false;
    g_auto(GStrv) flags = g_strv_builder_end(passed);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)*args);
    g_strv_builder_addv(all, (const char **)flags);
    g_strfreev(*args);
    *args = g_strv_builder_end(all);
    return true;
}

bool usage_parse(GStrv *args, CommandUsage usage, GError **error)
{
    g_autofree char *answer = NULL;
    if (usage_read(args, usage, &answer, error) && answer)
        print_text(answer, error);
    return !answer && !*error;
}
