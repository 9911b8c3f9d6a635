#include "measure/supervisor/explainer.h"

#include "profile/causes.h"
#include "profile/functions.h"
#include "results/levels.h"

typedef struct {
    Functions *nccl, *nvshmem;
    bool has_process_figure;
} Reader;

/* The cells of a case that failed are in order too, and only its last step lacks figures. */
static const Cell *cell_at(const CaseResult *rows, guint seq, int rank)
{
    return &g_array_index(rows->cells, Cell, (gsize)seq * rows->key.ranks + rank);
}

static int fullest_rank(const CaseResult *rows)
{
    const Cell *fullest = cell_at(rows, 0, 0);
    for (guint i = 0; i < rows->cells->len; i++) {
        const Cell *cell = &g_array_index(rows->cells, Cell, i);
        if (cell->level[METRIC_GPU] > fullest->level[METRIC_GPU])
            fullest = cell;
    }
    return fullest->rank;
}

static GStrv name_frames(const Reader *reader, const TracedCalls *calls)
{
    GStrv names = g_new0(char *, calls->depth + 1);
    for (int i = 0; i < calls->depth; i++) {
        const Functions *functions = calls->frames[i].in_nvshmem ? reader->nvshmem : reader->nccl;
        /* A return address may be just past the end of the function that made the call. */
        char *name = functions ? functions_name(functions, calls->frames[i].offset - 1) : NULL;
        names[i] = name ? name : g_strdup("");
    }
    return names;
}

static void add_calls(const Reader *reader, const TracedCalls *calls, ExplainedStep *step)
{
    g_auto(GStrv) callers = name_frames(reader, calls);
    Evidence evidence = {calls->call, (const char *const *)callers, calls->loads_code,
                         step->stack_after_bytes != step->stack_before_bytes};
    g_autofree char *function = responsible_function(&evidence);
    Source source = {cause_of(&evidence),
                     function,
                     (char *)calls->call,
                     calls->count,
                     calls->each_bytes,
                     calls->frees,
                     {calls->gpu_bytes, calls->pinned_bytes}};
    /* Of all calls, only this one takes exactly what it asks for. */
    if (!reader->has_process_figure)
        source.amount.gpu_bytes =
            g_str_equal(calls->call, "cuMemCreate") && !calls->on_host && !calls->frees
                ? calls->count * calls->each_bytes
                : 0;
    explained_step_add(step, &source);
}

static void add_steps(const Reader *reader, const CaseResult *rows, const RankRun *run,
                      Explanation *explanation)
{
    const TracedCalls *calls = (const TracedCalls *)run->calls->data;
    for (guint seq = 0, first = 0; seq < run->outcomes->len; seq++) {
        const Outcome *after = rank_run_outcome(run, seq);
        const Cell *cell = cell_at(rows, seq, explanation->rank);
        first += after->traced;
        if (seq < PLAN_SETUP_STEPS || after->status != STATUS_OK)
            continue;
        const Sample *before = &rank_run_outcome(run, seq - 1)->sample;
        int64_t pinned =
            known_difference(after->sample.host.host_pinned_bytes, before->host.host_pinned_bytes);
        ExplainedStep *step = explained_steps_add(explanation->steps, cell->step, cell->index);
        step->total = (Amount){cell->gpu_delta_bytes, pinned == UNKNOWN ? 0 : pinned};
        step->stack_before_bytes = before->stack_limit_bytes;
        step->stack_after_bytes = after->sample.stack_limit_bytes;
        for (guint i = first - after->traced; i < first; i++) {
            if (!g_str_equal(calls[i].call, OVERLAP_CALL))
                add_calls(reader, &calls[i], step);
        }
    }
}

static TracedCalls sum_calls(const RankRun *run, const char *call)
{
    TracedCalls sum = {0};
    for (guint i = 0; i < run->calls->len; i++) {
        const TracedCalls *calls = &g_array_index(run->calls, TracedCalls, i);
        sum.count += g_str_equal(calls->call, call) ? calls->count : 0;
        sum.gpu_bytes += g_str_equal(calls->call, call) ? calls->gpu_bytes : 0;
    }
    return sum;
}

/* It was paid by the first load of code that took as much. */
static void part_printf_from_code(Explanation *explanation, int64_t bytes)
{
    for (guint i = 0; bytes && i < explanation->steps->len; i++) {
        ExplainedStep *step = explanation->steps->pdata[i];
        for (guint j = 0; j < step->sources->len; j++) {
            Source *code = &g_array_index(step->sources, Source, j);
            if (code->cause != CAUSE_CODE || code->amount.gpu_bytes < bytes)
                continue;
            Source support = *code;
            code->amount.gpu_bytes -= bytes;
            support.cause = CAUSE_PRINTF;
            support.amount = (Amount){.gpu_bytes = bytes};
            explained_step_add(step, &support);
            return;
        }
    }
}

static Functions *read_functions(const Library *library, Explanation *explanation)
{
    Functions *functions = library ? functions_read(library->path) : NULL;
    if (library && !functions)
        g_ptr_array_add(
            explanation->notes,
            g_strdup_printf("%s has no symbol table, so its allocations have no cause; "
                            "NVIDIA's wheels, and builds that are not stripped, have one",
                            library->path));
    return functions;
}

static void add_notes(const Reader *reader, const CaseResult *rows, const RankRun *run,
                      GPtrArray *notes)
{
    const Cell *trouble = case_trouble(rows);
    if (trouble)
        g_ptr_array_add(notes, cell_describe(trouble));
    if (*run->untraced)
        g_ptr_array_add(notes, g_strconcat("nothing was traced: ", run->untraced, NULL));
    else if (!reader->has_process_figure && run->calls->len)
        g_ptr_array_add(notes, g_strdup("NVML has no figure for the process here, so only what "
                                        "cuMemCreate was asked for is placed"));
    int64_t overlaps = sum_calls(run, OVERLAP_CALL).count;
    if (overlaps)
        g_ptr_array_add(notes, g_strdup_printf("%d driver call%s could not wait for another to "
                                               "end, so what those took is unattributed",
                                               (int)overlaps, plural(overlaps)));
    if (case_has_reading(rows, READING_DISTURBED))
        g_ptr_array_add(notes,
                        g_strdup("a reading was disturbed, so the totals cannot be trusted"));
}

void explain_case_run(const CaseRun *case_run, const CaseResult *rows, const Attempt *attempt,
                      Explanations *all)
{
    int rank = fullest_rank(rows);
    const RankRun *run = attempt->pdata[rank];
    const Facts *facts = cell_at(rows, 0, rank)->facts;
    Explanation *explanation = explanations_add(all);
    explanation->key = case_key(case_run->item, rows->key.nodes);
    explanation->label = g_intern_string(rows->label);
    explanation->facts = (Facts){.gpu = g_intern_string(facts->gpu),
                                 .driver = g_intern_string(facts->driver),
                                 .build = g_intern_string(facts->build),
                                 .transport = g_intern_string(facts->transport),
                                 .modelled = g_intern_string(facts->modelled)};
    explanation->rank = rank;
    explanation->stopped = rows->failure;
    g_autoptr(Functions) nccl = read_functions(case_run->item->nccl, explanation);
    g_autoptr(Functions) nvshmem = read_functions(case_run->item->nvshmem, explanation);
    Reader reader = {nccl, nvshmem, rank_run_outcome(run, 0)->sample.process_bytes != UNKNOWN};
    add_steps(&reader, rows, run, explanation);
    part_printf_from_code(explanation, sum_calls(attempt->pdata[0], PRINTF_CALL).gpu_bytes);
    add_notes(&reader, rows, run, explanation->notes);
}
