#include "profile/explain/explanation.h"

#include "base/sort.h"
#include "base/text.h"
#include "model/plan.h"

const char *const cause_names[] = {
    [CAUSE_CODE] = "code",
    [CAUSE_PRINTF] = "printf",
    [CAUSE_STACK] = "stack",
    [CAUSE_CHANNELS] = "channels",
    [CAUSE_TRANSPORT] = "transport",
    [CAUSE_WINDOWS] = "windows",
    [CAUSE_GIN] = "gin",
    [CAUSE_RMA] = "rma",
    [CAUSE_COPY_ENGINES] = "copy_engines",
    [CAUSE_REGISTRATION] = "registration",
    [CAUSE_SUSPENSION] = "suspension",
    [CAUSE_GRAPH_WORK] = "graph_work",
    [CAUSE_DRIVER_GRAPHS] = "driver_graphs",
    [CAUSE_STREAMS] = "streams",
    [CAUSE_SHM] = "shm",
    [CAUSE_SYMMETRIC_HEAP] = "symmetric_heap",
    [CAUSE_OWN_BUFFERS] = "own_buffers",
    [CAUSE_UNATTRIBUTED] = "unattributed",
    NULL,
};

const char *const cause_titles[] = {
    [CAUSE_CODE] = "kernel code",
    [CAUSE_PRINTF] = "the driver's printf and assert support",
    [CAUSE_STACK] = "stack reservation",
    [CAUSE_CHANNELS] = "channel metadata",
    [CAUSE_TRANSPORT] = "transport buffers",
    [CAUSE_WINDOWS] = "symmetric windows",
    [CAUSE_GIN] = "GPU-initiated networking (GIN)",
    [CAUSE_RMA] = "one-sided calls (RMA)",
    [CAUSE_COPY_ENGINES] = "copy-engine collectives",
    [CAUSE_REGISTRATION] = "buffer registration",
    [CAUSE_SUSPENSION] = "suspend and resume",
    [CAUSE_GRAPH_WORK] = "graph work buffers",
    [CAUSE_DRIVER_GRAPHS] = "driver graph memory",
    [CAUSE_STREAMS] = "CUDA streams",
    [CAUSE_SHM] = "/dev/shm segments",
    [CAUSE_SYMMETRIC_HEAP] = "symmetric heap",
    [CAUSE_OWN_BUFFERS] = "the workload's buffers",
    [CAUSE_UNATTRIBUTED] = "unattributed",
    NULL,
};

static void source_clear(gpointer data)
{
    Source *source = data;
    g_free(source->function);
    g_free(source->call);
}

static void step_free(gpointer data)
{
    ExplainedStep *step = data;
    g_free(step->name);
    g_array_unref(step->sources);
    g_free(step);
}

static void explanation_free(gpointer data)
{
    Explanation *item = data;

    g_ptr_array_unref(item->notes);
    g_ptr_array_unref(item->steps);
    g_free(item);
}

Explanations *explanations_new(void)
{
    return g_ptr_array_new_with_free_func(explanation_free);
}

Explanation *explanations_add(Explanations *all)
{
    Explanation *item = g_new0(Explanation, 1);
    item->notes = g_ptr_array_new_with_free_func(g_free);
    item->steps = g_ptr_array_new_with_free_func(step_free);
    g_ptr_array_add(all, item);
    return item;
}

ExplainedStep *explained_steps_add(GPtrArray *steps, const char *name, int index)
{
    ExplainedStep *step = g_new(ExplainedStep, 1);
    *step = (ExplainedStep){.name = g_strdup(name),
                            .first_index = index,
                            .last_index = index,
                            .sources = g_array_new(FALSE, FALSE, sizeof(Source))};
    g_array_set_clear_func(step->sources, source_clear);
    g_ptr_array_add(steps, step);
    return step;
}

void explained_step_add(ExplainedStep *step, const Source *source)
{
    for (guint i = 0; i < step->sources->len; i++) {
        Source *other = &g_array_index(step->sources, Source, i);
        if (other->cause == source->cause && other->each_bytes == source->each_bytes &&
            other->frees == source->frees && g_str_equal(other->function, source->function) &&
            g_str_equal(other->call, source->call)) {
            other->count += source->count;
            other->amount = amount_sum(other->amount, source->amount, 1);
            return;
        }
    }
    Source copy = *source;
    copy.function = g_strdup(source->function);
    copy.call = g_strdup(source->call);
    g_array_append_val(step->sources, copy);
}

Amount explained_step_cause(const ExplainedStep *step, Cause cause)
{
    bool is_rest = cause == CAUSE_UNATTRIBUTED;
    Amount sum = is_rest ? step->total : (Amount){0};
    for (guint i = 0; i < step->sources->len; i++) {
        const Source *source = &g_array_index(step->sources, Source, i);
        if ((source->cause == cause) != is_rest)
            sum = amount_sum(sum, source->amount, is_rest ? -1 : 1);
    }
    return sum;
}

char *explained_step_title(const ExplainedStep *step)
{
    if (step->first_index == step->last_index)
        return step_title(step->name, step->first_index);
    return g_strdup_printf("%s %d-%d", step->name, step->first_index, step->last_index);
}

static bool pays_once(const ExplainedStep *step)
{
    return explained_step_cause(step, CAUSE_CODE).gpu_bytes > GRANULE_BYTES ||
           explained_step_cause(step, CAUSE_STACK).gpu_bytes;
}

static int compare_sources(gconstpointer left, gconstpointer right)
{
    Amount a = ((const Source *)left)->amount;
    Amount b = ((const Source *)right)->amount;
    int64_t order = ABS(b.gpu_bytes) - ABS(a.gpu_bytes);
    order = order ? order : ABS(b.pinned_bytes) - ABS(a.pinned_bytes);
    return ORDER_OF(order, 0);
}

static GPtrArray *fold_steps(const Explanation *explanation, guint steps, bool wholly)
{
    GPtrArray *folded = g_ptr_array_new_with_free_func(step_free);
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < MIN(steps, explanation->steps->len); i++) {
        const ExplainedStep *step = explanation->steps->pdata[i];
        ExplainedStep *fold = g_hash_table_lookup(open, step->name);
        if (!fold) {
            fold = explained_steps_add(folded, step->name, step->first_index);
            fold->stack_before_bytes = step->stack_before_bytes;
            if (wholly || !pays_once(step))
                g_hash_table_insert(open, fold->name, fold);
        }
        fold->last_index = step->last_index;
        fold->stack_after_bytes = step->stack_after_bytes;
        fold->total = amount_sum(fold->total, step->total, 1);
        for (guint j = 0; j < step->sources->len; j++)
            explained_step_add(fold, &g_array_index(step->sources, Source, j));
    }
    for (guint i = 0; i < folded->len; i++)
        g_array_sort(((ExplainedStep *)folded->pdata[i])->sources, compare_sources);
    return folded;
}

GPtrArray *explanation_fold(const Explanation *explanation)
{
    return fold_steps(explanation, G_MAXUINT, false);
}

GPtrArray *explanation_fold_beside(const Explanation *explanation, const Explanation *other)
{
    return fold_steps(explanation, other->stopped ? other->steps->len : G_MAXUINT, true);
}

double explanation_placed(const Explanation *explanation)
{
    double moved = 0;
    double unplaced = 0;
    for (guint i = 0; i < explanation->steps->len; i++) {
        for (Cause cause = 0; cause < CAUSES; cause++) {
            int64_t bytes = explained_step_cause(explanation->steps->pdata[i], cause).gpu_bytes;
            moved += (double)ABS(bytes);
            unplaced += cause == CAUSE_UNATTRIBUTED ? (double)ABS(bytes) : 0;
        }
    }
    return moved > 0 ? 1 - unplaced / moved : 0;
}
