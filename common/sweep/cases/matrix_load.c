/* What the MATRIX of a command line stands for. */
#include "sweep/cases/matrix.h"

#include "base/process.h"
#include "replay/replay.h"

#include <string.h>

/* A stored workload may list what it lacks in a comment at its top, in place of the two keys. */
static void read_listed_omissions(const char *path, Benchmark *workload)
{
    static const char heading[] = "# Not replayed as it was:";
    static const char indent[] = "#   ";
    g_autofree char *text = NULL;
    if (*workload->omitted || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_regex_split_simple("\\r?\\n", text, G_REGEX_RAW, 0);
    char **line = lines;
    while (*line && !g_str_equal(*line, heading))
        line++;
    for (line += *line != NULL; *line && g_str_has_prefix(*line, indent); line++) {
        const char *sentence = text_printable(*line + strlen(indent));
        const char **list =
            omission_is_harmless(sentence) ? &workload->approximated : &workload->omitted;
        *list = text_format("%s%s%s", *list, **list ? " " : "", sentence);
    }
}

Matrix *matrix_load(const char *name, const Benchmark *const *benchmarks, GError **error)
{
    bool is_file = g_file_test(name, G_FILE_TEST_EXISTS) && !is_recording(name);
    const char *path = is_file ? name : shipped_path("matrices", name);
    if (!path)
        return fail_null(error, EXIT_BAD_INPUT, "%s is neither a file nor a shipped matrix (%s)",
                         name, shipped_names("matrices"));
    Document *document = document_load(path, error);
    Matrix *matrix = document ? matrix_new(document, benchmarks, error) : NULL;
    if (matrix && matrix->workloads->len)
        read_listed_omissions(path, matrix->workloads->pdata[0]);
    return matrix;
}
