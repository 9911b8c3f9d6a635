/* ncclmem compare: the gate. */
#include "commands.h"

#include "base/flags.h"
#include "base/text.h"
#include "gate/comparison.h"
#include "results/reader.h"

static bool read_ignored(const char *const *lists, Rules *rules, GError **error)
{
    g_auto(GStrv) items = split_lists(lists, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = rules_ignore(rules, *item, error);
    if (!valid)
        g_prefix_error(error, "--ignore: ");
    return valid;
}

static bool check_operands(char **files, const Rules *rules, GError **error)
{
    guint count = g_strv_length(files);
    if (count != 2 && (count != 1 || !rules->from || !rules->to))
        return fail(error, EXIT_BAD_INPUT,
                    "give BASELINE.csv CURRENT.csv, or --from LABEL --to LABEL FILE.csv");
    if (count == 1 && g_str_equal(rules->from, rules->to))
        return fail(error, EXIT_BAD_INPUT,
                    "--from and --to are both '%s', which would compare rows with themselves",
                    rules->to);
    return true;
}

static ExitCode compare_files(char **files, const Rules *rules, GError **error)
{
    g_autoptr(Results) baseline = results_read(files[0], error);
    g_autoptr(Results) current = baseline && files[1] ? results_read(files[1], error) : NULL;
    if (*error)
        return EXIT_BAD_INPUT;
    g_autoptr(Comparison) comparison =
        comparison_new(baseline, current ? current : baseline, rules, error);
    if (!comparison)
        return EXIT_BAD_INPUT;
    g_autofree char *report = comparison_text(comparison);
    print_text(report, error);
    return comparison_exit_code(comparison);
}

ExitCode command_compare(GStrv *args, GError **error)
{
    g_autofree char *from = NULL;
    g_autofree char *to = NULL;
    g_auto(GStrv) ignored = NULL;
    gboolean allow_new = FALSE;
    const GOptionEntry entries[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Take only this label as the baseline",
         "LABEL"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Judge only this label", "LABEL"},
        {"allow-new", 0, 0, G_OPTION_ARG_NONE, &allow_new,
         "Accept cases and steps that have no baseline", NULL},
        {"ignore", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &ignored,
         "gpu (its model), or host metrics: pinned, rss, heap, fds, threads", "LIST"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("BASELINE.csv CURRENT.csv");
    g_option_context_set_summary(context, "Holds results against a baseline. With both --from and "
                                          "--to, one file is enough.");
    g_option_context_set_description(
        context, "Exit codes: 0 no regression, 1 a regression, 2 bad input or cannot be judged.");
    g_option_context_add_main_entries(context, entries, NULL);

    g_autofree char *answer = NULL;
    if (!flags_parse(context, args, &answer, error))
        return EXIT_BAD_INPUT;
    if (answer) {
        print_text(answer, error);
        return EXIT_DONE;
    }
    Rules rules = {.from = from, .to = to, .allow_new = allow_new};
    if (!read_ignored((const char *const *)ignored, &rules, error) ||
        !check_operands(*args + 1, &rules, error))
        return EXIT_BAD_INPUT;
    return compare_files(*args + 1, &rules, error);
}
