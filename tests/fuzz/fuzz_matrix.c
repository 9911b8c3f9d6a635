/* Any bytes as a matrix: refused with a line, or loaded with workloads that compile. */
#include "fuzz.h"

#include "benchmarks.h"
#include "model/canonical.h"
#include "sweep/cases/expand.h"
#include "sweep/cases/matrix.h"

static void check_case(const Case *item)
{
    g_autoptr(Plan) plan = case_plan(item, NULL);
    g_assert_nonnull(plan);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        step_write_canonical(step, text);
        ops_write_canonical(plan_ops(plan, step), step->op_count, text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    Document *document = document_parse((const char *)data, size, "dir/m.yaml", &error);
    g_autoptr(Matrix) matrix = document ? matrix_new(document, benchmarks, &error) : NULL;
    if (!matrix) {
        assert_located(error, "dir/m.yaml");
        return 0;
    }
    g_autoptr(GPtrArray) libraries = sweeps_placeholders(matrix->sweeps);
    g_autoptr(GPtrArray) cases = sweeps_expand(matrix->sweeps, NULL, libraries, NULL, &error);
    g_assert_true(cases || error);
    if (cases) {
        check_case(cases->pdata[0]);
        check_case(cases->pdata[cases->len - 1]);
    }
    return 0;
}
