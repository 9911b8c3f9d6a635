#include "base/flags.h"

#include "base/words.h"
#include "config.h"

bool flag_take_one(const char *name, char *const *values, guint count, char **text, GError **error)
{
    g_autoptr(Words) given = words_new();
    g_autofree char *flag = g_strconcat("--", name, NULL);
    for (guint i = 0; i < count; i++) {
        if (!words_set_once(given, flag, values[i], error))
            return false;
    }
    *text = g_strdup(values[0]);
    return true;
}

void flags_declare(GOptionContext *context, const GOptionEntry *entries, Questions *asked)
{
    const GOptionEntry standard[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &asked->help, "Show this help", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &asked->version, "Show ncclmem's version", NULL},
        {0},
    };
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, standard, NULL);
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
    flags_declare(context, as_lists, asked);
    g_autoptr(GError) cause = NULL;
    bool valid = g_option_context_parse_strv(context, args, &cause) ||
                 fail(error, EXIT_BAD_INPUT, "%s; see --help", cause->message);
    for (guint i = 0; i < count; i++) {
        if (valid && lists[i])
            valid = flag_take_one(entries[i].long_name, lists[i], g_strv_length(lists[i]),
                                  entries[i].arg_data, error);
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
