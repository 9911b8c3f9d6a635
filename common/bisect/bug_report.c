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

void bug_report_write(const Bisection *bisection, const char *command, const char *answer,
                      GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    answer_write_headline(bisection, text);
    markdown_write("# ", text->str, "\n", out);
    g_string_append(out, "\nMeasured with ncclmem " NCCLMEM_VERSION ".\n");

    write_block("## To reproduce", "sh", command, out);
    const Matrix *matrix = bisection->history->subject->options->matrix;
    g_autofree char *yaml = NULL;
    if (matrix && g_file_get_contents(matrix->document->path, &yaml, NULL, NULL))
        write_block("The matrix is:", "yaml", yaml, out);
    write_block("## The answer", "text", answer, out);
}
