/* A bisection's answer as Markdown, for an issue tracker. */
#include "bisect/answer.h"

#include "config.h"
#include "gate/formats.h"

#include <string.h>

/* In a fence that is longer than any run of backticks in the text, so that nothing can end it. */
static void write_block(const char *heading, const char *language, const char *text, GString *out)
{
    size_t longest = 2;
    for (const char *c = text; *c; c++)
        longest = MAX(longest, strspn(c, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    if (*valid)
        g_string_append_printf(out, "\n%s\n\n%s%s\n%s\n%s\n", heading, fence, language, valid,
                               fence);
}

static char *reproducing_command(const Bisection *bisection, const char *const *flags,
                                 const Finding *finding, Range range)
{
    const Subject *subject = bisection->history->subject;
    const Candidate *ends[] = {history_at(bisection->history, range.last_old),
                               history_at(bisection->history, range.first_new)};
    g_autofree char *builds = g_strdup_printf("%s=%s,%s=%s", ends[0]->label, ends[0]->target,
                                              ends[1]->label, ends[1]->target);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ncclmem", "bisect", "--explain", NULL);
    if (ends[0]->is_release && ends[1]->is_release)
        g_strv_builder_add_many(words, "--good", ends[0]->target, "--bad", ends[1]->target, NULL);
    else
        g_strv_builder_add_many(words, "--builds", builds, NULL);
    if (finding && (finding->kind == FINDING_GROWTH || finding->kind == FINDING_LEAK))
        g_strv_builder_add_many(words, "--step", finding->step, "--metric",
                                metrics[finding->metric].name, NULL);
    g_strv_builder_addv(words, (const char **)flags);
    g_strv_builder_add(words, subject->name);
    g_strv_builder_addv(words, (const char **)subject->args);
    g_auto(GStrv) command = g_strv_builder_end(words);
    return launch_quote(command);
}

void bug_report_write(const Bisection *bisection, const char *const *flags, const char *answer,
                      GString *out)
{
    const History *history = bisection->history;
    Range range = {0, (int)history->candidates->len - 1};
    Finding finding;
    bool changed = bisection_headline(bisection, &finding, &range);
    g_autoptr(GString) text = g_string_new(NULL);
    answer_write_headline(bisection, text);
    markdown_write("# ", text->str, "\n", out);
    g_string_append(out, "\nMeasured with ncclmem " NCCLMEM_VERSION ".\n");

    g_autofree char *command =
        reproducing_command(bisection, flags, changed ? &finding : NULL, range);
    write_block("## To reproduce", "sh", command, out);
    const Matrix *matrix = history->subject->options->matrix;
    g_autofree char *yaml = NULL;
    if (matrix && g_file_get_contents(matrix->document->path, &yaml, NULL, NULL))
        write_block("The matrix is:", "yaml", yaml, out);
    write_block("## The answer", "text", answer, out);
}
