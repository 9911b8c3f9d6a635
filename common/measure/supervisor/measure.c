#include "measure/supervisor/measure.h"

#include "measure/fabrics/staging.h"
#include "measure/supervisor/explainer.h"
#include "measure/supervisor/readings.h"
#include "results/levels.h"

static void set_outcome(Row *row, const Outcome *outcome)
{
    row->status = outcome->status;
    row->microseconds = outcome->microseconds;
    row->bus_bytes_per_s = outcome->bus_bytes_per_s;
    row->gpu_device_bytes = outcome->sample.device_used_bytes;
    row->gpu_process_bytes = outcome->sample.process_bytes;
    row->gpu_nvml_device_bytes = outcome->sample.nvml_device_bytes;
    row->gpu_total_bytes = outcome->sample.device_total_bytes;
    row->host = outcome->sample.host;
    row->stack_limit_bytes = outcome->sample.stack_limit_bytes;
}

/* `results` gets them as a case of one repeat. */
static void add_rows(const CaseRun *case_run, const GPtrArray *attempts, guint rank,
                     Results *results, GString *csv)
{
    const Attempt *last = attempts->pdata[attempts->len - 1];
    const RankRun *run = last->pdata[rank];
    int64_t held_bytes = 0;
    for (guint seq = 0; seq < run->outcomes->len; seq++) {
        const Step *step = plan_step(case_run->plan, seq);
        Row row = case_run->row;
        row.rank = rank;
        row.facts = run->facts;
        row.seq = seq;
        row.step = step->name;
        row.kind = step_kinds[step->kind].word;
        row.comm = step->comm_name;
        row.index = step->index;
        row.note = run->notes->pdata[seq];
        set_outcome(&row, rank_run_outcome(run, seq));
        if (row.status == STATUS_OK) {
            Figure figure = readings_figure(case_run->plan, attempts, rank, seq);
            held_bytes += seq < PLAN_SETUP_STEPS ? 0 : figure.delta_bytes;
            row.reading = figure.reading;
            row.gpu_delta_bytes = figure.delta_bytes;
            row.gpu_held_bytes = held_bytes;
        }
        row_write(&row, csv);
        row.repeat = 0;
        results_add(results, &row, 0, NULL);
    }
}

static char *remark_on(const CaseResult *rows, guint attempts)
{
    const Cell *trouble = case_trouble(rows);
    if (trouble)
        return cell_describe(trouble);
    if (case_has_reading(rows, READING_DISTURBED))
        return g_strdup("disturbed");
    return attempts == 1
               ? g_strdup("ok")
               : g_strdup_printf("ok, run %u times to confirm a device-wide reading", attempts);
}

static Company judge_company(const Attempt *attempt)
{
    for (guint rank = 0; rank < attempt->len; rank++) {
        const RankRun *run = attempt->pdata[rank];
        for (guint seq = 0; seq < run->outcomes->len; seq++) {
            const Outcome *outcome = rank_run_outcome(run, seq);
            if (outcome->status == STATUS_OK && outcome->sample.process_bytes == UNKNOWN)
                return COMPANY_BLINDING;
        }
    }
    return attempt_failed(attempt) ? COMPANY_SUSPECTED : COMPANY_HARMLESS;
}

char *measure(CaseRun *case_run, GString *csv, Explanations *explanations)
{
    Attempt *attempt = NULL;
    g_autoptr(GPtrArray) attempts =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (bool again = true; again;) {
        attempt = executor_run(case_run);
        g_ptr_array_add(attempts, attempt);
        if (case_run->rank == 0) {
            fabric_check(case_run, attempt);
            case_run->company = case_run->has_company ? judge_company(attempt) : COMPANY_HARMLESS;
            again = case_run->company == COMPANY_HARMLESS &&
                    readings_need_another_attempt(case_run->plan, attempts);
        }
        team_broadcast(case_run->team, 0, &again, sizeof again);
    }
    if (case_run->rank != 0)
        return NULL;
    g_autoptr(Results) results = results_new("the case");
    for (guint rank = 0; rank < attempt->len; rank++)
        add_rows(case_run, attempts, rank, results, csv);
    if (results_seal(results, NULL) && case_run->options->explain)
        explain_case_run(case_run, results->cases->pdata[0], attempt, explanations);
    return remark_on(results->cases->pdata[0], attempts->len);
}
