/* ncclmem explain: each step's memory by cause, from a recorded run or from saved files. */
#include "commands.h"
#include "saved.h"
#include "usage.h"

#include "benchmarks.h"
#include "profile/explain/explanation.h"

static bool read_saved(const CommandRequest *request, Explanations *all, GError **error)
{
    if (request->typed->len)
        return fail(error, EXIT_BAD_INPUT, "'--%s' cannot go with saved explanations",
                    ((const Axis *)request->typed->pdata[0])->name);
    for (char **files = request->operands; *files; files++) {
        if (!saved_is_explanation(*files))
            return fail(error, EXIT_BAD_INPUT, "'%s' cannot go with saved explanations", *files);
        if (!explanations_read(*files, all, error))
            return false;
    }
    return true;
}

static bool trace(const CommandRequest *request, Explanations *all, ExitCode *code, GError **error)
{
    Subject *subject = subject_new(request, benchmarks, error);
    return subject && !subject_ends_dry(subject, error) && subject_fetch(subject, error) &&
           subject_explain(subject, all, code, error);
}

ExitCode command_explain(GStrv *args, GError **error)
{
    CommandRequest request = command_request_new();
    const char *output = NULL;
    const GOptionEntry entries[] = {
        OUTPUT_FLAG("FILE.json", &output, "Save the explanations, to be read again with no GPU"),
        LAUNCH_ENTRIES(request.launch),
        {0},
    };
    CommandUsage usage = {
        "WHAT",
        "Shows each step's memory by cause and by function. With two versions or "
        "settings,\nit shows their difference too. WHAT may also be saved files.",
        WHAT_HELP "Exit codes: 0 done, 2 bad usage, 3 cannot measure here, 4 a case failed.",
        entries, &request};
    if (!usage_parse(args, usage, error) || !usage_check_output("output", output, error))
        return EXIT_DONE;
    if (output && !saved_is_explanation(output))
        return fail(error, EXIT_BAD_INPUT,
                    "--output: the name must end in .json, to be read again");

    g_autoptr(Explanations) all = explanations_new();
    ExitCode code = EXIT_DONE;
    if (saved_is_explanation(*request.operands) ? !read_saved(&request, all, error)
                                                : !trace(&request, all, &code, error))
        return EXIT_DONE;
    g_autoptr(GString) text = g_string_new(NULL);
    explanations_write_text(all, text);
    if (!output || explanations_write(all, output, error))
        print_text(text->str, error);
    return code;
}
