/* Compiled once per program. BENCHMARK points to its benchmark, or is NULL for bench_matrix. */
#include "benchmarks.h"
#include "measure/supervisor/supervisor.h"
#include "results/levels.h"
#include "tables/job_table.h"
#include "tables/leaks.h"

#include <stdio.h>

static bool check_outcome(const Options *options, const Results *results, GError **error)
{
    guint failed = 0;
    guint skipped = 0;
    guint disturbed = 0;
    FOR_EACH (const CaseResult, item, results->cases) {
        failed += item->failure != NULL;
        skipped += case_is_skipped(item);
        disturbed += case_has_reading(item, READING_DISTURBED);
    }
    if (!options->explain && leaks_found(results->cases))
        return fail(error, EXIT_REGRESSION, "something leaks");
    if (failed)
        return fail(error, EXIT_CASE_FAILED, "%u of %u case%s failed", failed, results->cases->len,
                    plural(results->cases->len));
    return skipped + disturbed < results->cases->len ||
           fail(error, EXIT_CASE_FAILED, "every case was %s",
                disturbed ? "disturbed or skipped" : "skipped");
}

/* False when no case got as far as NCCL, as on a GPU that is full. */
static bool any_case_started(const Results *results)
{
    FOR_EACH (const CaseResult, item, results->cases) {
        if (!item->failure || !cell_is_setup(item->failure))
            return true;
    }
    return false;
}

/*
 * Finishes `output`, which may be NULL, and prints each benchmark's table. A leak, or cases that
 * gave no figures, are then errors with their exit codes.
 */
static bool conclude(const Options *options, Results *results, Output *output, GError **error)
{
    if (!results_seal(results, error) ||
        (output && !output_finish(output, options->rows_only || any_case_started(results), error)))
        return false;
    if (options->rows_only || options->explain)
        return options->rows_only || check_outcome(options, results, error);
    g_autoptr(GString) tables = g_string_new(NULL);
    if (options->recording)
        job_tables_write(results->cases, options, tables);
    else
        benchmarks_write_tables(results->cases, tables);
    if (g_strcmp0(options->output, "-") == 0)
        fputs(tables->str, stderr);
    else if (!print_text(tables->str, error))
        return false;
    return check_outcome(options, results, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    return supervisor_main(&(Program){.benchmark = BENCHMARK, .benchmarks = benchmarks}, conclude,
                           argv);
}
