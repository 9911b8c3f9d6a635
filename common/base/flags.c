#include "base/flags.h"

#include "base/words.h"
#include "config.h"

static bool take_one(const GOptionEntry *entry, GStrv values, GError **error)
{
    g_autoptr(Words) given = words_new();
    g_autofree char *flag = g_strconcat("--", entry->long_name, NULL);
    for (char **value = values; *value; value++) {
        if (!words_set_once(given, flag, *value, error))
            return false;
    }
    *(char **)entry->arg_data = g_strdup(values[0]);
    return true;
}

/* GLib keeps the last value of a text flag, so each is parsed as a list. */
static bool parse(GOptionContext *context, const GOptionEntry *entries,
                  const GOptionEntry *standard, GStrv *args, GError **error)
{
    guint count = 0;
    while (entries && entries[count].long_name)
        count++;
    g_autofree GStrv *lists = g_new0(GStrv, count + 1);
    for (guint i = 0; i < count; i++) {
        GOptionEntry entry[] = {entries[i], {0}};
        if (entry->arg == G_OPTION_ARG_FILENAME) {
            entry->arg = G_OPTION_ARG_FILENAME_ARRAY;
            entry->arg_data = &lists[i];
        }
        g_option_context_add_main_entries(context, entry, NULL);
    }
    g_option_context_add_main_entries(context, standard, NULL);
    g_autoptr(GError) cause = NULL;
    bool valid = g_option_context_parse_strv(context, args, &cause) ||
                 fail(error, EXIT_BAD_INPUT, "%s; see --help", cause->message);
    for (guint i = 0; i < count; i++) {
        valid = valid && (!lists[i] || take_one(&entries[i], lists[i], error));
        g_strfreev(lists[i]);
    }
    return valid;
}

bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args, char **answer,
                 GError **error)
{
    gboolean help = FALSE;
    gboolean version = FALSE;
    const GOptionEntry standard[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show ncclmem's version", NULL},
        {0},
    };
    g_option_context_set_help_enabled(context, FALSE);
    if (!parse(context, entries, standard, args, error))
        return false;
    if (help) {
        g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
        /* GLib's own first line ends in an ellipsis that the C locale cannot print. */
        g_autoptr(GString) plain = g_string_new(text);
        g_string_replace(plain, "…", "...", 0);
        *answer = g_strdup(plain->str);
    } else if (version) {
        *answer = g_strdup("ncclmem " NCCLMEM_VERSION "\n");
    }
    return true;
}
