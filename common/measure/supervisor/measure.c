#include "measure/supervisor/measure.h"

#include "measure/fabrics/staging.h"
#include "measure/supervisor/explainer.h"
#include "measure/supervisor/readings.h"
#include "results/results.h"

/* Per rank: how many of the case's ranks are on its GPU. */
static int *count_sharers(const Site *members)
{
    int *sharers = g_new0(int, members->size);
    for (int a = 0; a < members->size; a++) {
        for (int b = 0; b < members->size; b++)
            sharers[a] += seats_share_gpu(&members->seats[a], &members->seats[b]);
    }
    return sharers;
}

static Facts facts_of(const Facts *of_case, const Seat *seat, const RankRun *run)
{
    return (Facts){
        .gpu = seat->gpu.name,
        .driver = seat->view.visible.driver,
        .host = seat->view.host,
        .build = of_case->build,
        .workload = of_case->workload,
        .modelled = of_case->modelled,
        .omitted = of_case->omitted,
        .approximated = of_case->approximated,
        .inherited = run->inherited,
        .set_inside = run->set_inside,
        .transport = run->usage.transport,
        .net_plugin = run->usage.net_plugin,
        .hcas = run->usage.hcas,
        .gpudirect = run->usage.gpudirect,
        .channels = run->usage.channels,
    };
}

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

/* Where rows go, and the one that says most about how the case went. */
typedef struct {
    Results *results;
    GString *csv;
    int gravity;
    char *remark;
    bool disturbed;
} Sink;

static void emit(Sink *sink, const Row *row)
{
    row_write(row, sink->csv);
    const Cell *cell = results_add(sink->results, row, 0, NULL);
    sink->disturbed |= row->reading == READING_DISTURBED && !cell_is_setup(cell);
    int gravity = cell_gravity(cell);
    if (gravity <= sink->gravity)
        return;
    g_free(sink->remark);
    sink->remark = cell_describe(cell);
    sink->gravity = gravity;
}

/* `of_case` has the columns that all the case's rows share. */
static void emit_rank(const CaseRun *case_run, const GPtrArray *attempts, guint rank, int sharers,
                      const Row *of_case, Sink *sink)
{
    const Attempt *last = attempts->pdata[attempts->len - 1];
    const RankRun *run = last->pdata[rank];
    int64_t held_bytes = 0;
    for (guint seq = 0; seq < run->outcomes->len; seq++) {
        Row row = *of_case;
        row.rank = rank;
        row.facts = facts_of(&of_case->facts, &case_run->site->seats[rank], run);
        row.seq = seq;
        row.step = plan_step(case_run->plan, seq)->name;
        row.kind = step_kinds[plan_step(case_run->plan, seq)->kind].word;
        row.comm = plan_step(case_run->plan, seq)->comm_name;
        row.index = plan_step(case_run->plan, seq)->index;
        row.note = run->notes->pdata[seq];
        set_outcome(&row, rank_run_outcome(run, seq));
        if (row.status == STATUS_OK) {
            Figure figure = readings_figure(case_run->plan, attempts, rank, seq, sharers);
            held_bytes += seq < PLAN_SETUP_STEPS ? 0 : figure.delta_bytes;
            row.reading = figure.reading;
            row.gpu_delta_bytes = figure.delta_bytes;
            row.gpu_held_bytes = held_bytes;
        }
        emit(sink, &row);
    }
}

static char *emit_rows(const CaseRun *case_run, int repeat, const GPtrArray *attempts,
                       const int *sharers, Sink *sink)
{
    g_auto(Staging) staging = fabric_stage(case_run);
    Row of_case = case_run_row(case_run);
    of_case.facts.modelled = staging.modelled;
    of_case.repeat = repeat;
    for (int rank = 0; rank < case_run->site->size; rank++)
        emit_rank(case_run, attempts, rank, sharers[rank], &of_case, sink);

    if (sink->remark)
        return sink->remark;
    if (sink->disturbed)
        return g_strdup("disturbed");
    return attempts->len == 1 ? g_strdup("ok")
                              : g_strdup_printf("ok, run %u times to confirm a device-wide reading",
                                                attempts->len);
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

Measurement measure(CaseRun *case_run, int repeat, Explanations *explanations)
{
    bool leads = case_run->team->rank == 0;
    Measurement measurement = {.csv = g_string_new(NULL)};
    g_autofree int *sharers = leads ? count_sharers(case_run->site) : NULL;
    g_autoptr(GPtrArray) attempts =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (bool again = true; again;) {
        Attempt *attempt = executor_run(case_run);
        g_ptr_array_add(attempts, attempt);
        if (leads) {
            fabric_check(case_run, attempt);
            measurement.company = case_run->has_company ? judge_company(attempt) : COMPANY_HARMLESS;
            again = measurement.company == COMPANY_HARMLESS &&
                    readings_need_another_attempt(case_run->plan, attempts, sharers);
        }
        team_broadcast(case_run->team, 0, &again, sizeof again);
    }
    if (!leads)
        return measurement;
    g_autoptr(Results) results = results_new("the case");
    Sink sink = {.results = results, .csv = measurement.csv};
    measurement.remark = emit_rows(case_run, repeat, attempts, sharers, &sink);
    if (case_run->options->explain && results_seal(results, NULL))
        explain_case_run(case_run, results->cases->pdata[0], attempts->pdata[attempts->len - 1],
                         explanations);
    return measurement;
}

void measurement_clear(Measurement *measurement)
{
    if (measurement->csv)
        g_string_free(measurement->csv, TRUE);
    g_free(measurement->remark);
}
