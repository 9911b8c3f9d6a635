#include "base/flags.h"

#include "config.h"

bool flags_parse(GOptionContext *context, GStrv *args, char **answer, GError **error)
{
    gboolean help = FALSE;
    gboolean version = FALSE;
    const GOptionEntry entries[] = {
        {"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show ncclmem's version", NULL},
        {0},
    };
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);

    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, args, &cause))
        return fail(error, EXIT_BAD_INPUT, "%s; see --help", cause->message);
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
