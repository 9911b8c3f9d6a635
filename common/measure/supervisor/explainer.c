/* Turns the recording of a case's worker into its explanation. */
#include "measure/supervisor/case_run.h"

#include "profile/sources.h"
#include "results/levels.h"

#include <string.h>

static int fullest_rank(const CaseResult *rows)
{
    const Cell *fullest = case_cell(rows, 0, 0, 0);
    FOR_EACH_IN (const Cell, cell, rows->cells) {
        if (cell->level[METRIC_GPU] > fullest->level[METRIC_GPU])
            fullest = cell;
    }
    return fullest->rank;
}

/* Without NVML's figure for the process, only the allocations are known. */
static bool has_process_figure(const RankRun *run)
{
    return rank_run_outcome(run, 0)->sample.process_bytes != UNKNOWN;
}

static void add_sources(Branch *step, const Holder *holder, const RankRun *run, guint seq)
{
    const Mark *before = &g_array_index(holder->marks, Mark, seq - 1);
    const Mark *after = before + 1;
    g_autoptr(GArray) charges = holder_charges_between(holder, before->moment, after->moment);
    FOR_EACH_IN (const Charge, charge, charges) {
        const Account *account = process_account(holder->process, charge->account);
        if (account->owner == OWNER_UNATTRIBUTED ||
            (owner_is_measured(account->owner) && !has_process_figure(run)))
            continue;
        branch_add(step, charge_source(holder->process, *charge));
    }
    /* No driver call makes these. */
    Amount shm = {.pinned_bytes = after->shm_bytes - before->shm_bytes};
    branch_add(step, (Source){CAUSE_SHM, "", "mmap", 0, 0, shm.pinned_bytes < 0, shm});
    branch_tidy(step);
}

/* `holder` may be NULL. */
static void add_steps(const Holder *holder, const CaseResult *rows, const RankRun *run,
                      Explanation *explanation)
{
    for (guint seq = PLAN_SETUP_STEPS; seq < run->outcomes->len; seq++) {
        const Outcome *after = rank_run_outcome(run, seq);
        /* With one repeat, a case that failed has its cells in their places too. */
        const Cell *cell = case_cell(rows, 0, (int)seq, explanation->rank);
        if (after->status != STATUS_OK)
            continue;
        const Sample *before = &rank_run_outcome(run, seq - 1)->sample;
        int64_t pinned =
            known_difference(after->sample.host.host_pinned_bytes, before->host.host_pinned_bytes);
        Branch *step = profile_add(explanation->steps, cell->step, cell->index);
        step->total = (Amount){cell->gpu_delta_bytes, pinned == UNKNOWN ? 0 : pinned};
        step->stack_before_bytes = before->stack_limit_bytes;
        step->stack_after_bytes = after->sample.stack_limit_bytes;
        if (holder && seq < holder->marks->len)
            add_sources(step, holder, run, seq);
    }
}

/*
 * The recorder charges kernel code with all that an init moved outside the driver's calls. That is
 * right once, for a CUDA 11 runtime, which loads the kernels through no call that can be seen. When
 * more code than that is known already, the memory is something else, and is left unattributed.
 */
static void drop_guessed_code(const Profile *steps)
{
    int64_t known_bytes = 0;
    FOR_EACH (Branch, step, steps) {
        known_bytes += branch_cause(step, CAUSE_CODE).gpu_bytes;
        for (guint j = step->sources->len; j-- > 0;) {
            const Source *source = branch_source(step, j);
            int64_t bytes = source->amount.gpu_bytes;
            if (g_str_has_prefix(source->call, "nccl") && bytes <= known_bytes - bytes) {
                known_bytes -= bytes;
                g_array_remove_index(step->sources, j);
            }
        }
    }
}

/* It was paid by the first load of code that took as much. */
static void part_printf_from_code(Explanation *explanation, int64_t bytes)
{
    for (guint i = 0; bytes && i < explanation->steps->len; i++) {
        Branch *step = explanation->steps->pdata[i];
        FOR_EACH_IN (Source, code, step->sources) {
            if (code->cause != CAUSE_CODE || code->amount.gpu_bytes < bytes)
                continue;
            Source support = *code;
            code->amount.gpu_bytes -= bytes;
            support.cause = CAUSE_PRINTF;
            support.amount = (Amount){.gpu_bytes = bytes};
            branch_add(step, support);
            return;
        }
    }
}

static void add_notes(const Holder *holder, const CaseResult *rows, const RankRun *run,
                      GPtrArray *notes)
{
    const Cell *trouble = case_trouble(rows);
    const LoadedLibrary *unnamed = holder ? holder_unnamed_library(holder) : NULL;
    if (unnamed)
        lines_add(notes,
                  "%s has no symbol table, so its allocations have no cause; NVIDIA's wheels, and "
                  "builds that are not stripped, have one",
                  unnamed->path);
    if (trouble)
        lines_add(notes, "%s", cell_describe(trouble));
    guint samples = run->outcomes->len - (rows->failure != NULL);
    if (rank_run_outcome(run, 0)->status == STATUS_OK && (!holder || holder->marks->len < samples))
        lines_add(notes, "the recorder stopped or did not start, so steps lack their causes; it "
                         "needs room in $TMPDIR");
    else if (holder && !has_process_figure(run))
        lines_add(notes, "NVML has no figure for the process here, so only allocations are placed");
    if (case_has_reading(rows, READING_DISTURBED))
        lines_add(notes, "a reading was disturbed, so the totals cannot be trusted");
}

/* The worker on its GPU, or NULL. */
static const Holder *marked_holder(const Process *process)
{
    for (int gpu = 0; process && gpu < MAX_VISIBLE_GPUS; gpu++) {
        if (process->holders[gpu] && process->holders[gpu]->marks->len)
            return process->holders[gpu];
    }
    return NULL;
}

void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all)
{
    int rank = fullest_rank(rows);
    const RankRun *run = attempt->pdata[rank];
    Explanation *explanation = explanations_add(all);
    explanation->key = case_key(case_run->item, rows->key.nodes);
    explanation->label = g_intern_string(rows->label);
    explanation->facts = run->facts;
    explanation->rank = rank;
    explanation->stopped = rows->failure;
    g_autoptr(Process) process = process_parse(run->recording, strlen(run->recording), "", NULL);
    const Holder *holder = marked_holder(process);
    add_steps(holder, rows, run, explanation);
    drop_guessed_code(explanation->steps);
    part_printf_from_code(explanation, ((const RankRun *)attempt->pdata[0])->printf_bytes);
    add_notes(holder, rows, run, explanation->notes);
}
