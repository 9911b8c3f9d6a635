/* ncclmem show: a recorded job, or the tables of saved files. */
#include "commands.h"
#include "saved.h"
#include "usage.h"

#include "benchmarks.h"
#include "profile/explain/explanation.h"
#include "profile/show/overview.h"
#include "replay/replay.h"
#include "results/results.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_TRACE, FORMAT_FOLDED, FORMAT_WORKLOAD };

static void write_results(const Results *results, GString *out)
{
    benchmarks_write_tables(results->cases, out);
    if (results_are_partial(results))
        g_string_append_printf(out, "\n%s is from a sweep that did not finish.\n", results->source);
}

typedef struct {
    unsigned ignored; /* as growth_verdict() takes it */
    gboolean has_stacks;
} Asked;

static bool parse_ignored(char **lists, Asked *asked, GError **error)
{
    g_auto(GStrv) words = split_lists((const char *const *)lists, error);
    int owner = 0;
    for (char **word = words; word && *word && parse_choice(*word, owner_words, &owner, error);
         word++)
        asked->ignored |= 1U << owner;
    g_prefix_error(error, "--ignore: ");
    return !*error;
}

static ExitCode show_tables(const Saved *saved, Asked asked, GError **error)
{
    ExitCode code = EXIT_DONE;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < saved->recordings->len; i++) {
        g_auto(Overview) overview = overview_of(saved->recordings->pdata[i], asked.ignored);
        overview.has_stacks = asked.has_stacks;
        overview_write_text(&overview, g_string_append_c(text, '\n'));
        if (code != EXIT_REGRESSION && overview_exit_code(&overview) != EXIT_DONE)
            code = overview_exit_code(&overview);
    }
    for (guint i = 0; i < saved->files->len; i++)
        write_results(saved->files->pdata[i], text);
    g_string_append(text, saved->explanations->len ? "\n" : "");
    explanations_write_text(saved->explanations, text);
    print_text(text->len ? text->str + 1 : "The files hold no case.\n", error);
    return code;
}

static ExitCode show_as(int format, const Recording *recording, Asked asked, GError **error)
{
    if (format == FORMAT_WORKLOAD) {
        g_autofree char *text = replay_write(recording, &(ReplayRequest){0}, error);
        return text && print_text(text, error) ? EXIT_DONE : EXIT_BAD_INPUT;
    }
    g_auto(Overview) overview = overview_of(recording, asked.ignored);
    g_autoptr(GString) text = g_string_new(NULL);
    if (format == FORMAT_JSON)
        overview_write_json(&overview, text);
    else if (format == FORMAT_TRACE)
        overview_write_trace(&overview, text);
    else
        overview_write_folded(&overview, text);
    print_text(text->str, error);
    return format == FORMAT_JSON ? overview_exit_code(&overview) : EXIT_DONE;
}

ExitCode command_show(GStrv *args, GError **error)
{
    static const char *const formats[] = {"text", "json", "trace", "folded", "workload", NULL};
    const char *typed = NULL;
    GStrv ignored = NULL;
    Asked asked = {0};
    const GOptionEntry entries[] = {
        TEXT_FLAG("format", "FORMAT", &typed,
                  "How to write a recording: text (default), json, trace, folded or workload"),
        SWITCH("stacks", &asked.has_stacks, "Print the whole Python stack of each line"),
        LIST_FLAG("ignore", "OWNER,...", &ignored,
                  "Leave these owners out of the verdict, such as host or tensors"),
        {0},
    };
    CommandUsage usage = {
        "RECORDING... RESULTS.csv... EXPLANATION.json...",
        "Shows who holds a recorded job's memory, or prints the tables of saved files again. It "
        "needs no GPU.",
        "Exit codes: 0 shown; 1 a recorded job grows; 2 bad input, or its recording is not whole "
        "and no growth was seen. Only text and json give a verdict.",
        entries, false};
    int format = FORMAT_TEXT;
    if (!usage_parse(args, usage, error))
        return EXIT_DONE;
    Saved saved = {0};
    if (typed && !parse_choice(typed, formats, &format, error))
        g_prefix_error(error, "--format: ");
    else if (!(*args)[1])
        error_set(error, EXIT_BAD_INPUT, "give at least one file; see --help");
    else if (format != FORMAT_TEXT && ((*args)[2] || !is_recording((*args)[1])))
        error_set(error, EXIT_BAD_INPUT, "--format %s is for one recording's folder", typed);
    if (*error || !parse_ignored(ignored, &asked, error) || !saved_read(*args + 1, &saved, error))
        return EXIT_BAD_INPUT;
    return format == FORMAT_TEXT ? show_tables(&saved, asked, error)
                                 : show_as(format, saved.recordings->pdata[0], asked, error);
}
