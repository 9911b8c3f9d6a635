#include "results/resume.h"

#include "results/csv/reader.h"
#include "results/levels.h"
#include "results/output.h"

Resume *resume_open(const char *output, GError **error)
{
    Resume *resume = LASTING(Resume, .spared = g_hash_table_new(NULL, NULL),
                             .redone = g_hash_table_new(NULL, NULL), .changes = string_set_new());
    g_autofree char *partial = output_partial_path(output);
    bool was_interrupted = resume->was_interrupted = g_file_test(partial, G_FILE_TEST_EXISTS);
    resume->path = g_strdup(was_interrupted ? partial : output);
    if (!g_file_test(resume->path, G_FILE_TEST_IS_REGULAR))
        return resume;
    if (!g_file_get_contents(resume->path, &resume->text, &resume->length, error))
        return NULL;
    /* A run that was killed may have written part of a line. */
    while (was_interrupted && resume->length && resume->text[resume->length - 1] != '\n')
        resume->length--;
    if (!resume->length)
        return resume;

    resume->results = results_read_text(resume->text, resume->length, resume->path, error);
    return resume->results ? resume : NULL;
}

bool resume_claim(Resume *resume, const Row *row, const Plan *plan, const Circumstances *now,
                  int repeats, bool *spared, GError **error)
{
    CaseResult *item =
        resume->results ? results_find(resume->results, row_key(row), row->label) : NULL;
    *spared = item && case_is_trusted(item) && item->repeats >= repeats &&
              case_fits_plan(item, plan) &&
              g_str_equal(case_first_facts(item)->omitted, row->facts.omitted);
    g_autoptr(GArray) differences = *spared ? circumstances_differences(item->facts, now) : NULL;
    FOR_EACH_IN (const Difference, difference, differences) {
        const char *text = difference_describe(difference);
        /* Those are results of something else, which must not be lost. */
        if (difference->fact == FACT_BUILD || difference->fact == FACT_GPU)
            return fail(error, EXIT_BAD_INPUT,
                        "--resume: %s has %s from another build or GPU (%s); use another --output",
                        resume->path, item->label, text);
        if (fact_info[difference->fact].is_given) {
            string_set_add(resume->changes, text);
            *spared = false;
        }
    }
    if (item)
        g_hash_table_add(*spared ? resume->spared : resume->redone, item);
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
    const CaseResult *item = results_find(carrier->resume->results, row_key(row), row->label);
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
