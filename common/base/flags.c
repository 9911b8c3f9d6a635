#include "base/flags.h"

#include "base/text.h"
#include "config.h"

bool flag_check_once(const char *name, char *const *values, guint count, GError **error)
{
    for (guint i = 1; i < count; i++) {
        if (!g_str_equal(values[0], values[i]))
            return fail(error, EXIT_BAD_INPUT, "--%s is given twice, as '%s' and as '%s'", name,
                        values[0], values[i]);
    }
    return true;
}

/* GLib keeps the last value of a text flag, so each is parsed as a list. */
bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args,
                 Questions *asked, GError **error)
{
    guint count = 0;
    while (entries[count].long_name)
        count++;
    g_autofree GStrv *lists = g_new0(GStrv, count + 1);
    g_autofree GOptionEntry *as_lists = g_memdup2(entries, (count + 1) * sizeof *entries);
    for (guint i = 0; i < count; i++) {
        if (entries[i].arg == G_OPTION_ARG_FILENAME) {
            as_lists[i].arg = G_OPTION_ARG_FILENAME_ARRAY;
            as_lists[i].arg_data = &lists[i];
        }
    }
    const GOptionEntry standard[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &asked->help, "Show this help", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &asked->version, "Show ncclmem's version", NULL},
        {0},
    };
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, as_lists, NULL);
    g_option_context_add_main_entries(context, standard, NULL);
    g_autoptr(GError) cause = NULL;
    bool valid = g_option_context_parse_strv(context, args, &cause) ||
                 fail(error, EXIT_BAD_INPUT, "%s; see --help", cause->message);
    for (guint i = 0; i < count; i++) {
        if (entries[i].arg == G_OPTION_ARG_FILENAME_ARRAY)
            lasting_copy(entries[i].arg_data, sizeof(GStrv));
        if (!lists[i])
            continue;
        valid = valid &&
                flag_check_once(entries[i].long_name, lists[i], g_strv_length(lists[i]), error);
        *(const char **)entries[i].arg_data = text_keep(lists[i][0]);
        g_strfreev(lists[i]);
    }
    return valid;
}

char *flags_answer(GOptionContext *context, Questions asked)
{
    if (!asked.help)
        return asked.version ? g_strdup("ncclmem " NCCLMEM_VERSION "\n") : NULL;
    g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
    /* GLib's own first line ends in an ellipsis that the C locale cannot print. */
    GString *plain = g_string_new(text);
    g_string_replace(plain, "…", "...", 0);
    return g_string_free(plain, FALSE);
}
