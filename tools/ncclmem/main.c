#include "commands.h"
#include "usage.h"

#define COMMAND_ROW(name, summary) {#name, command_##name, summary},
static const struct {
    const char *name;
    Command *run;
    const char *summary;
} commands[] = {COMMAND_TABLE(COMMAND_ROW)};

static ExitCode without_command(GStrv *args, GError **error)
{
    g_autoptr(GString) summary = g_string_new("Commands, each with its own --help:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(summary, "\n  %-9s%s", commands[i].name, commands[i].summary);
    CommandUsage usage = {"COMMAND", summary->str,
                          "Start with `ncclmem record` for your own job, or `ncclmem run smoke`.",
                          NULL, NULL};
    /* Flags after a mistyped command are not ours to judge. */
    if ((*args)[1] && *(*args)[1] == '-' && !usage_parse(args, usage, error))
        return EXIT_DONE;
    if ((*args)[1])
        return fail(error, EXIT_BAD_INPUT, "'%s' is not a command\n%s", (*args)[1], summary->str);
    return fail(error, EXIT_BAD_INPUT, "name a command\n%s", summary->str);
}

int main(int argc, char **argv)
{
    Command *run = without_command;
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[1], commands[i].name))
            run = commands[i].run;
    }
    g_autofree char *name =
        g_strconcat("ncclmem", run == without_command ? NULL : " ", argv[1], NULL);
    g_set_prgname(name);

    g_auto(GStrv) args = g_strdupv(run == without_command ? argv : argv + 1);
    g_autoptr(GError) error = NULL;
    ExitCode code = run(&args, &error);
    return (int)(error ? error_report(error) : code);
}
