/*
 * Chooses the figure for each step from the two raw readings, and decides whether to trust it.
 *
 * NVML's per-process figure is trusted as it is. The device-wide one moves with anything else on
 * the GPU, so it needs a second opinion: NVML's figure, or the same step of another attempt.
 */
#include "measure/supervisor/case_run.h"

#include "measure/fabrics/staging.h"
#include "results/levels.h"

#define MAX_ATTEMPTS 3

typedef struct {
    Reading reading;
    int64_t delta_bytes;
    bool confirmed;
} Figure;

static const RankRun *run_of(const GPtrArray *attempts, guint attempt, guint rank)
{
    const Attempt *runs = attempts->pdata[attempt];
    return runs->pdata[rank];
}

/* How far a reading moved: across one step, and since the set-up. */
typedef struct {
    int64_t step, so_far;
} Movement;

static Movement movement(const RankRun *run, guint seq, size_t field)
{
    const guint steps[] = {seq, seq - 1, MIN(seq, PLAN_SETUP_STEPS) - 1};
    int64_t levels[G_N_ELEMENTS(steps)];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        levels[i] = G_STRUCT_MEMBER(int64_t, &rank_run_outcome(run, steps[i])->sample, field);
    return (Movement){known_difference(levels[0], levels[1]),
                      known_difference(levels[0], levels[2])};
}

#define DEVICE offsetof(Sample, device_used_bytes)
#define PROCESS offsetof(Sample, process_bytes)

static bool is_close(int64_t a, int64_t b)
{
    return a != UNKNOWN && b != UNKNOWN && ABS(a - b) <= GRANULE_BYTES;
}

/* The totals too, or a granule's drift at each step would add up unseen. */
static bool agree(Movement a, Movement b)
{
    return is_close(a.step, b.step) && is_close(a.so_far, b.so_far);
}

/*
 * The figure for a step that was ok in the last of `attempts`. One that is not confirmed is the
 * best to be had if no further attempt is made.
 */
static Figure figure_of(const Plan *plan, const GPtrArray *attempts, guint rank, guint seq)
{
    const RankRun *run = run_of(attempts, attempts->len - 1, rank);
    const Sample *after = &rank_run_outcome(run, seq)->sample;
    Reading device_wide = run->sharers > 1 ? READING_DIVIDED : READING_DEVICE;
    /* Before its context exists a process holds nothing, and cannot ask what the device holds. */
    if (seq == 0)
        return (Figure){after->process_bytes == UNKNOWN ? device_wide : READING_PROCESS,
                        after->process_bytes, true};

    const Sample *before = &rank_run_outcome(run, seq - 1)->sample;
    Movement process =
        plan->reads_device ? (Movement){UNKNOWN, UNKNOWN} : movement(run, seq, PROCESS);
    bool has_company = run->sharers > 1 || before->gpu_processes > 1 || after->gpu_processes > 1;
    if (has_company && process.step != UNKNOWN)
        return (Figure){READING_PROCESS, process.step, true};

    Movement device = movement(run, seq, DEVICE);
    bool confirmed = agree(device, process);
    for (guint earlier = 0; earlier + 1 < attempts->len; earlier++)
        confirmed |= agree(device, movement(run_of(attempts, earlier, rank), seq, DEVICE));
    /* Something that NVML does not list is moving the device's figure, but it cannot move ours. */
    if (!confirmed && process.step != UNKNOWN)
        return (Figure){READING_PROCESS, process.step, false};
    bool disturbed = !confirmed && attempts->len > 1;
    return (Figure){disturbed ? READING_DISTURBED : device_wide, device.step / run->sharers,
                    confirmed};
}

static bool needs_another_attempt(const Plan *plan, const GPtrArray *attempts)
{
    const Attempt *last = attempts->pdata[attempts->len - 1];
    if (attempts->len == MAX_ATTEMPTS || attempt_failed(last))
        return false;
    for (guint rank = 0; rank < last->len; rank++) {
        const RankRun *run = last->pdata[rank];
        for (guint seq = PLAN_SETUP_STEPS; seq < run->outcomes->len; seq++) {
            if (rank_run_outcome(run, seq)->status == STATUS_OK &&
                !figure_of(plan, attempts, rank, seq).confirmed)
                return true;
        }
    }
    return false;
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

/* `results` gets them as a case of one repeat. */
static void add_rows(const CaseRun *case_run, const GPtrArray *attempts, guint rank,
                     Results *results, GString *csv)
{
    const RankRun *run = run_of(attempts, attempts->len - 1, rank);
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
            Figure figure = figure_of(case_run->plan, attempts, rank, seq);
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

static const char *remark_on(const CaseResult *rows, guint attempts)
{
    const Cell *trouble = case_trouble(rows);
    if (trouble)
        return cell_describe(trouble);
    if (case_has_reading(rows, READING_DISTURBED))
        return "disturbed";
    return attempts == 1
               ? "ok"
               : text_format("ok, run %u times to confirm a device-wide reading", attempts);
}

static Company judge_company(const Attempt *attempt)
{
    FOR_EACH (const RankRun, run, attempt) {
        FOR_EACH_IN (const Outcome, outcome, run->outcomes) {
            if (outcome->status == STATUS_OK && outcome->sample.process_bytes == UNKNOWN)
                return COMPANY_BLINDING;
        }
    }
    return attempt_failed(attempt) ? COMPANY_SUSPECTED : COMPANY_HARMLESS;
}

const char *measure(CaseRun *case_run, GString *csv, Explanations *explanations)
{
    Attempt *attempt = NULL;
    g_autoptr(GPtrArray) attempts =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (bool again = true; again;) {
        bool by_parts = case_run->item->parts == PARTS_ON;
        attempt = by_parts ? run_by_parts(case_run) : executor_run(case_run);
        g_ptr_array_add(attempts, attempt);
        again = false;
        if (case_run->rank == 0 && !by_parts) {
            fabric_check(case_run, attempt);
            case_run->company = case_run->has_company ? judge_company(attempt) : COMPANY_HARMLESS;
            again = case_run->company == COMPANY_HARMLESS &&
                    needs_another_attempt(case_run->plan, attempts);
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
