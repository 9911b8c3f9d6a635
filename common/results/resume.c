#include "results/resume.h"

#include "results/csv/reader.h"
#include "results/levels.h"
#include "results/output.h"

#include <string.h>

Resume *resume_open(const char *output, GError **error)
{
    g_autoptr(Resume) resume = g_new0(Resume, 1);
    resume->spared = g_hash_table_new(NULL, NULL);
    resume->redone = g_hash_table_new(NULL, NULL);
    g_autofree char *partial = g_strconcat(output, PARTIAL_SUFFIX, NULL);
    bool was_interrupted = g_file_test(partial, G_FILE_TEST_EXISTS);
    resume->path = g_strdup(was_interrupted ? partial : output);
    if (!g_file_test(resume->path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&resume);
    if (!g_file_get_contents(resume->path, &resume->text, &resume->length, error))
        return NULL;
    /* A run that was killed may have written part of a line. */
    while (was_interrupted && resume->length && resume->text[resume->length - 1] != '\n')
        resume->length--;
    if (!resume->length)
        return g_steal_pointer(&resume);

    resume->results = results_read_text(resume->text, resume->length, resume->path, error);
    return resume->results ? g_steal_pointer(&resume) : NULL;
}

void resume_free(Resume *resume)
{
    if (!resume)
        return;
    g_free(resume->path);
    g_free(resume->text);
    results_free(resume->results);
    g_hash_table_unref(resume->spared);
    g_hash_table_unref(resume->redone);
    g_free(resume);
}

bool resume_claim(Resume *resume, const Row *row, int repeats, bool *spared, GError **error)
{
    CaseResult *item = resume->results ? results_find(resume->results, row) : NULL;
    *spared = false;
    if (!item)
        return true;
    const Facts *was = case_first_facts(item);
    *spared = case_is_trusted(item) && item->repeats >= repeats && item->steps == row->steps &&
              g_str_equal(was->workload, row->facts.workload);
    g_hash_table_add(*spared ? resume->spared : resume->redone, item);
    if (*spared &&
        (!g_str_equal(was->build, row->facts.build) || !g_str_equal(was->gpu, row->facts.gpu)))
        return fail(
            error, EXIT_BAD_INPUT,
            "--resume: %s has %s as build '%s' on %s, but this is '%s' on %s; use another --output",
            resume->path, item->label, was->build, was->gpu, row->facts.build, row->facts.gpu);
    return true;
}

typedef struct {
    const Resume *resume;
    Results *results;
    GString *csv;
} Carrier;

static bool carry_row(const Row *row, guint line, void *data, GError **error)
{
    const Carrier *carrier = data;
    const CaseResult *item = results_find(carrier->resume->results, row);
    if (!g_hash_table_contains(carrier->resume->redone, item))
        row_write(row, carrier->csv);
    return !g_hash_table_contains(carrier->resume->spared, item) ||
           results_add(carrier->results, row, line, error);
}

void resume_carry_over(const Resume *resume, Results *results, GString *csv)
{
    if (!resume->results)
        return;
    rows_read_text(resume->text, resume->length, resume->path, carry_row,
                   &(Carrier){resume, results, csv}, NULL);
}
