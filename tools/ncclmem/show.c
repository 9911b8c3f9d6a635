/* ncclmem show: the tables of saved files, as the run that made them printed them. */
#include "commands.h"
#include "saved.h"
#include "usage.h"

#include "benchmarks.h"
#include "present/explain/account.h"
#include "results/results.h"

static void write_results(const Results *results, GString *out)
{
    benchmarks_write_tables(results->cases, out);
    if (results_are_partial(results))
        g_string_append_printf(out, "\n%s is from a sweep that did not finish.\n", results->source);
}

ExitCode command_show(GStrv *args, GError **error)
{
    CommandUsage usage = {
        "RESULTS.csv... EXPLANATION.json...",
        "Prints the tables of saved results or explanations again. It needs no GPU.",
        "Exit codes: 0 shown, whatever the files hold; 2 bad input.", (const GOptionEntry[]){{0}},
        false};
    if (!usage_parse(args, usage, error))
        return EXIT_DONE;
    g_auto(Saved) saved = {0};
    if (!(*args)[1])
        error_set(error, EXIT_BAD_INPUT, "give at least one file; see --help");
    if (*error || !saved_read(*args + 1, &saved, error))
        return EXIT_BAD_INPUT;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < saved.files->len; i++)
        write_results(saved.files->pdata[i], text);
    g_string_append(text, saved.explanations->len ? "\n" : "");
    accounts_write(saved.explanations, text);
    print_text(text->len ? text->str + 1 : "The files hold no case.\n", error);
    return EXIT_DONE;
}
