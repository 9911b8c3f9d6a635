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

void bug_report_write(const Matrix *matrix, const char *command, const char *answer, GString *out)
{
    g_autofree char *headline = g_strndup(answer, strcspn(answer, "\n"));
    markdown_write("# ", headline, "\n", out);
    g_string_append(out, "\nMeasured with ncclmem " NCCLMEM_VERSION ".\n");

    write_block("## To reproduce", "sh", command, out);
    g_autofree char *yaml = NULL;
    if (matrix && g_file_get_contents(matrix->document->path, &yaml, NULL, NULL))
        write_block("The matrix is:", "yaml", yaml, out);
    write_block("## The answer", "text", answer, out);
}
