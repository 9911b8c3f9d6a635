#include "tune/trial.h"

#include "results/figures.h"
#include "results/levels.h"

static void trial_free(gpointer data)
{
    Trial *trial = data;
    g_tree_unref(trial->change);
    g_array_unref(trial->figures);
    g_free(trial->trouble);
    g_free(trial);
}

GPtrArray *trials_new(void)
{
    return g_ptr_array_new_with_free_func(trial_free);
}

Trial *trials_add(GPtrArray *trials, Words *change, const Setting *setting)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){.change = change,
                     .setting = setting,
                     .figures = g_array_new(FALSE, FALSE, sizeof(Figures))};
    g_ptr_array_add(trials, trial);
    return trial;
}

static bool check_case(Trial *trial, const CaseResult *item)
{
    if (item && case_is_whole(item) && case_has_started(item))
        return true;
    if (trial->trouble)
        return false;
    const Cell *failure = item ? case_trouble(item) : NULL;
    trial->trouble = failure ? cell_describe(failure) : g_strdup("its case did not run");
    return false;
}

void trial_add_case(Trial *trial, const CaseResult *item)
{
    Figures figures = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (check_case(trial, item)) {
        int init = 0;
        while (init < item->steps && !step_kind_is(case_step_kind(item, init), IS_INIT))
            init++;
        figures.gpu_bytes = case_peak(item, METRIC_GPU).held;
        figures.host_bytes = case_host_peak(item);
        figures.init_bytes =
            case_worst_growth(item, METRIC_GPU, AFTER_SETUP, init < item->steps ? init : -1);
    }
    g_array_append_val(trial->figures, figures);
}

bool case_can_be_timed(const CaseResult *item)
{
    return fabric_named(item->key.fabric)->is_timed && item->key.ranks > 1 && !item->of_nvshmem &&
           case_has_reading(item, READING_DEVICE) && !case_has_reading(item, READING_PROCESS);
}

static void add_bandwidth(Trial *trial, guint position, const CaseResult *item)
{
    int64_t slowest = INT64_MAX;
    for (guint i = 0; check_case(trial, item) && i < item->cells->len; i++) {
        int64_t rate = g_array_index(item->cells, Cell, i).bus_bytes_per_s;
        slowest = rate == UNKNOWN ? slowest : MIN(slowest, rate);
    }
    trial_figures(trial, position)->bus_bytes_per_s = slowest == INT64_MAX ? UNKNOWN : slowest;
}

/*
 * NCCL reads an empty value as none, and its nccl.conf does not fill that in again as it would an
 * unset one. The case's `env` then also differs from that of the case as it is.
 */
static Words *settings_of(const Trial *trial)
{
    Words *settings = words_copy(trial->change);
    for (WordsIter word = {0}; words_next(trial->change, &word);) {
        if (!word.value && g_str_has_prefix(word.name, "NCCL_"))
            words_set(settings, word.name, "");
    }
    return settings;
}

static const CaseResult *find_case(const Results *results, const CaseResult *plain,
                                   const Trial *trial)
{
    g_autoptr(Words) env = words_parse(plain->key.env);
    g_autoptr(Words) settings = settings_of(trial);
    words_merge(env, settings);
    g_autofree char *text = words_format(env);
    CaseKey key = plain->key;
    key.env = text;
    return results_find(results, key, plain->label);
}

static Results *launch(const Trial *trial, const Subject *subject, bool timed, GError **error)
{
    g_autoptr(Words) settings = settings_of(trial);
    Subject varied = *subject;
    varied.variation.settings = settings;
    varied.variation.is_timed = timed;
    g_autoptr(Scratch) file = scratch_new(".csv");
    return subject_measure(&varied, file, error);
}

bool trial_measure(Trial *trial, const Subject *subject, const GPtrArray *cases,
                   const Finding *undo, GError **error)
{
    g_autoptr(Results) results = launch(trial, subject, false, error);
    for (guint i = 0; results && i < cases->len; i++) {
        const CaseResult *item = find_case(results, cases->pdata[i], trial);
        trial_add_case(trial, item);
        int64_t figure = item && undo ? finding_figure(undo, item) : UNKNOWN;
        trial->cures =
            figure != UNKNOWN && !tolerance_exceeded(metrics[METRIC_GPU].tolerance,
                                                     MIN(undo->at_before, undo->at_after), figure);
    }
    return results != NULL;
}

bool trial_time(Trial *trial, const Subject *subject, const GPtrArray *cases, GError **error)
{
    bool any = false;
    for (guint i = 0; i < cases->len; i++)
        any |= case_can_be_timed(cases->pdata[i]);
    if (!any || trial->is_timed)
        return true;
    trial->is_timed = true;
    g_autoptr(Results) results = launch(trial, subject, true, error);
    for (guint i = 0; results && i < cases->len; i++) {
        if (case_can_be_timed(cases->pdata[i]))
            add_bandwidth(trial, i, find_case(results, cases->pdata[i], trial));
    }
    return results != NULL;
}
