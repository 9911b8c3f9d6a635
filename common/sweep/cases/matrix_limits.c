/* Refuses a matrix that is too large before it is expanded, as that could take hours. */
#include "sweep/cases/matrix.h"

#include "base/quantity.h"
#include "sweep/workload/workload.h"

#include <string.h>

#define MAX_STEPS 10000000
#define ENTRIES_PER_STEP 16                 /* a longer group or capture counts as several steps */
#define MAX_CASE_SETTINGS_BYTES (128 * KIB) /* so that a row of the CSV can hold them */
#define MAX_SETTINGS_BYTES (64 * MIB)

static double count_points(const Axes *axes)
{
    double points = 1;
    guint hca_points = 0; /* counts and lists of HCAs are one axis */
    FOR_EACH (const Axis, axis, axes) {
        if (g_str_equal(axis->name, fabric_params[PARAM_HCAS].name) ||
            g_str_equal(axis->name, fabric_params[PARAM_HCA_LIST].name))
            hca_points += axis->values->len;
        else if (!g_str_equal(axis->name, nvshmem_product.name))
            points *= axis->values->len;
    }
    return points * MAX(hca_points, 1);
}

/* Of the case that has the longest value of each axis. */
static gsize count_bytes(const Axes *axes)
{
    gsize bytes = 0;
    FOR_EACH (const Axis, axis, axes) {
        gsize longest = 0;
        for (guint j = 0; j < axis->values->len; j++)
            longest = MAX(longest, axis->values->pdata[j] ? strlen(axis->values->pdata[j]) : 0);
        bytes += strlen(axis->name) + longest;
    }
    return bytes;
}

/* Of the case that has the largest value of each parameter. Its errors are found later. */
static int count_steps(const Sweep *sweep)
{
    g_autoptr(Words) largest = words_new();
    FOR_EACH (const Axis, axis, sweep->params) {
        const char *most = axis->values->pdata[0];
        for (guint j = 1; j < axis->values->len; j++)
            most = strverscmp(axis->values->pdata[j], most) > 0 ? axis->values->pdata[j] : most;
        words_set(largest, axis->name, most);
    }
    g_autoptr(Plan) plan = plan_new(0);
    workload_compile(sweep->benchmark->steps, largest, plan, NULL);
    int entries = 0;
    for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++)
        entries += plan_step(plan, seq)->op_count;
    return MAX((int)plan->steps->len - PLAN_SETUP_STEPS, entries / ENTRIES_PER_STEP);
}

bool matrix_add_demand(Matrix *matrix, const Sweep *sweep, GError **error)
{
    g_autoptr(GPtrArray) nvshmems = sweep_requests(sweep, &nvshmem_product);
    double cases = count_points(sweep->common) * count_points(sweep->params) *
                   count_points(sweep->env) * MAX(nvshmems->len, 1);
    gsize bytes = count_bytes(sweep->common) + count_bytes(sweep->params) + count_bytes(sweep->env);
    matrix->cases += cases;
    matrix->settings_bytes += cases * (double)bytes;
    matrix->steps += sweep->benchmark->steps ? cases * count_steps(sweep) : 0;
    if (matrix->cases > MAX_CASES)
        return fail(error, EXIT_BAD_INPUT, "the matrix has more than %d cases", MAX_CASES);
    if (bytes > MAX_CASE_SETTINGS_BYTES || matrix->settings_bytes > MAX_SETTINGS_BYTES)
        return fail(error, EXIT_BAD_INPUT,
                    "parameters and settings take over %d KiB in one case, or %d MiB in all",
                    (int)(MAX_CASE_SETTINGS_BYTES / KIB), (int)(MAX_SETTINGS_BYTES / MIB));
    return matrix->steps <= MAX_STEPS ||
           fail(error, EXIT_BAD_INPUT, "the matrix's workloads have more than %d steps in all",
                MAX_STEPS);
}
