#include "usage.h"

#include "base/file.h"
#include "base/process.h"
#include "benchmarks.h"

/* Which benchmark is meant is known only afterwards, so the flags of all are accepted. */
static void accept_benchmark_flags(GArray *entries)
{
    guint own = entries->len;
    bench_flags_add(entries, NULL);
    for (const Benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        bench_flags_add(entries, *benchmark);
    for (guint i = own; i < entries->len; i++)
        g_array_index(entries, GOptionEntry, i).flags |= G_OPTION_FLAG_HIDDEN;
}

/* That of the benchmark which the request names, with the command's flags added. */
static char *answer_as_benchmark(CommandUsage usage, Questions asked)
{
    Program program = {.benchmarks = benchmarks};
    if (*usage.request->operands)
        program_choose(&program, *usage.request->operands, false);
    return options_answer_text(program.benchmark, usage.entries, asked);
}

#define PROGRAM_NAME(name) " bench_" #name
static const char *what_there_is(void)
{
    return text_format("Benchmarks:" BENCHMARK_TABLE(PROGRAM_NAME) "\nMatrices: %s\n",
                       shipped_names("matrices"));
}

bool usage_parse(GStrv *args, CommandUsage usage, GError **error)
{
    CommandRequest *request = usage.request;
    g_autoptr(GOptionContext) context =
        bench_flags_context(usage.operands, request ? request->typed : NULL);
    g_option_context_set_summary(context, usage.summary);
    g_option_context_set_description(context, usage.description);
    g_autoptr(GArray) entries = option_entries_new(usage.entries);
    if (request)
        accept_benchmark_flags(entries);
    Questions asked = {0};
    if (!flags_parse(context, &g_array_index(entries, GOptionEntry, 0), args, &asked, error))
        return false;
    if (request)
        request->operands = *args + 1;
    g_autofree char *answer = request && !usage.summary ? answer_as_benchmark(usage, asked)
                                                        : flags_answer(context, asked);
    if (answer)
        print_text(text_format("%s%s", answer, request && asked.help ? what_there_is() : ""),
                   error);
    return !answer;
}

bool usage_check_output(const char *flag, const char *path, GError **error)
{
    if (!path)
        return true;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (!*path || g_str_equal(path, "-") || (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return fail(error, EXIT_BAD_INPUT, "--%s: '%s' is not the name of a file", flag, path);
    return file_check_replaceable(path, error) || fail_in(error, "--%s: ", flag);
}
