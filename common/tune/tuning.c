#include "tune/tuning.h"

#include "base/sort.h"

#include <math.h>

/* Every setting has a risk, so a saving must pass both of these to be worth one. */
static const Tolerance gpu_worth = {4 * MIB, 0.02};
static const Tolerance host_worth = {32 * MIB, 0.25};

Trial *trials_add(GPtrArray *trials, Words *change, const Setting *setting)
{
    Trial *trial = LASTING(Trial, .change = change, .setting = setting,
                           .figures = g_array_new(FALSE, FALSE, sizeof(Figures)));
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
    trial->trouble = failure ? cell_describe(failure) : "its case did not run";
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
    CaseKey key = plain->key;
    key.env = words_format(env);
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

/* Adds the bandwidth to a trial that was measured, once, for those cases that can be timed. */
static bool trial_time(Trial *trial, const Subject *subject, const GPtrArray *cases, GError **error)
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

static bool is_well_below(int64_t now, int64_t before, Tolerance worth)
{
    return now != UNKNOWN && before != UNKNOWN && tolerance_exceeded(worth, -before, -now);
}

static Merit memory_merit(const Trial *trial, const Trial *before)
{
    Merit merit = trial->trouble ? MERIT_FAILS : MERIT_NONE;
    for (guint i = 0; merit >= MERIT_NONE && i < trial->figures->len; i++) {
        const Figures *now = trial_figures(trial, i);
        const Figures *was = trial_figures(before, i);
        bool ran_before = was->gpu_bytes != UNKNOWN;
        if (ran_before &&
            tolerance_exceeded(metrics[METRIC_GPU].tolerance, was->gpu_bytes, now->gpu_bytes))
            merit = MERIT_COSTS;
        else if (!ran_before || is_well_below(now->gpu_bytes, was->gpu_bytes, gpu_worth) ||
                 is_well_below(now->host_bytes, was->host_bytes, host_worth))
            merit = MERIT_SAVES;
    }
    return merit;
}

double tuning_slowdown(const Tuning *tuning, const Trial *trial, guint position)
{
    int64_t was = trial_figures(tuning_plain(tuning), position)->bus_bytes_per_s;
    int64_t now = trial_figures(trial, position)->bus_bytes_per_s;
    return was > 0 && now != UNKNOWN ? 1 - (double)now / (double)was : NAN;
}

Merit tuning_merit(const Tuning *tuning, const Trial *trial)
{
    Merit merit = memory_merit(trial, tuning_plain(tuning));
    bool needs_timing =
        trial->setting && trial->setting->drastic && words_get(trial->change, trial->setting->name);
    for (guint i = 0; merit == MERIT_SAVES && i < tuning->cases->len; i++) {
        double slowdown = tuning_slowdown(tuning, trial, i);
        if (slowdown > tuning->aim.most_slowdown)
            merit = MERIT_TOO_SLOW;
        else if (isnan(slowdown) && needs_timing)
            merit = MERIT_UNTIMED;
    }
    return merit;
}

static bool choose_cases(Tuning *tuning, GError **error)
{
    const CaseKey *key = tuning->aim.key;
    const GPtrArray *all = tuning->aim.as_it_is->cases;
    Trial *plain = trials_add(tuning->trials, words_new(), NULL);
    FOR_EACH (const CaseResult, item, all) {
        const CaseResult *first = all->pdata[0];
        if (!g_str_equal(item->label, first->label))
            return fail(error, EXIT_BAD_INPUT,
                        "settings suit one library at a time, and this has %s and %s; choose with "
                        "--nccl or --only",
                        first->label, item->label);
        if (key && !case_key_equal(&item->key, key))
            continue;
        /* One that runs out of memory is just what a setting may cure. */
        if (item->failure && item->failure->status != STATUS_OOM)
            return fail(error, EXIT_CASE_FAILED,
                        "%s must run as it is, or fail only for lack of memory: %s",
                        item->key.bench, cell_describe(item->failure));
        if (!case_has_started(item))
            continue;
        trial_add_case(plain, item);
        g_ptr_array_add(tuning->cases, (CaseResult *)item);
    }
    return tuning->cases->len || fail(error, EXIT_CASE_FAILED, "no case to tune could run here");
}

/* How many cases have or inherit the setting: with `value`, unless that is NULL. */
static guint count_users(const Tuning *tuning, const char *name, const char *value)
{
    guint count = 0;
    FOR_EACH (const CaseResult, item, tuning->cases) {
        g_autoptr(Words) all = words_parse(case_first_facts(item)->inherited);
        g_autoptr(Words) own = words_parse(item->key.env);
        words_merge(all, own);
        const char *has = words_get(all, name);
        if (has && *has && (!value || g_str_equal(has, value)))
            count++;
    }
    return count;
}

static void add_single(Tuning *tuning, const Setting *setting, const char *value)
{
    Words *change = words_new();
    words_set(change, setting->name, value);
    trials_add(tuning->trials, change, setting);
}

static void add_singles(Tuning *tuning, const Setting *setting)
{
    bool applies = false;
    for (guint i = 0; i < tuning->cases->len; i++)
        applies |= setting_applies(setting, tuning->cases->pdata[i]);
    if (count_users(tuning, setting->name, NULL))
        add_single(tuning, setting, NULL);
    for (guint i = 0; applies && i < value_count(setting->values); i++) {
        const char *value = value_item(setting->values, i)->text;
        if (count_users(tuning, setting->name, value) < tuning->cases->len)
            add_single(tuning, setting, value);
    }
}

/* One that saves is timed too, and so are the cases as they are. */
static bool measure(const Tuning *tuning, Trial *trial, const Subject *subject, GError **error)
{
    Trial *plain = tuning->trials->pdata[0];
    const Finding *undo = tuning->aim.undo;
    g_autoptr(Results) results = launch(trial, subject, false, error);
    if (!results)
        return false;
    for (guint i = 0; i < tuning->cases->len; i++) {
        const CaseResult *item = find_case(results, tuning->cases->pdata[i], trial);
        trial_add_case(trial, item);
        int64_t figure = item && undo ? finding_figure(undo, item) : UNKNOWN;
        trial->cures =
            figure != UNKNOWN && !tolerance_exceeded(metrics[METRIC_GPU].tolerance,
                                                     MIN(undo->at_before, undo->at_after), figure);
    }
    if (memory_merit(trial, plain) != MERIT_SAVES)
        return true;
    return trial_time(plain, subject, tuning->cases, error) &&
           trial_time(trial, subject, tuning->cases, error);
}

static Figures total_of(const Trial *trial)
{
    Figures total = {0};
    for (guint i = 0; i < trial->figures->len; i++) {
        total.gpu_bytes += trial_figures(trial, i)->gpu_bytes;
        total.host_bytes += MAX(trial_figures(trial, i)->host_bytes, 0);
    }
    return total;
}

/* The change must come off the peak too, or the cost has only moved. */
static bool is_cure(const Tuning *tuning, const Trial *trial)
{
    const Trial *plain = tuning_plain(tuning);
    if (!trial->cures || plain->trouble || tuning_merit(tuning, trial) != MERIT_SAVES)
        return false;
    const Finding *undo = tuning->aim.undo;
    int64_t saved = total_of(plain).gpu_bytes - total_of(trial).gpu_bytes;
    return !tolerance_exceeded(metrics[METRIC_GPU].tolerance, saved,
                               ABS(undo->at_after - undo->at_before));
}

static bool measure_singles(Tuning *tuning, const Subject *subject, GError **error)
{
    GPtrArray *trials = tuning->trials;
    for (guint i = 1; i < trials->len; i++) {
        if (!measure(tuning, trials->pdata[i], subject, error))
            return false;
        tuning->is_cured = is_cure(tuning, trials->pdata[i]);
        if (tuning->is_cured)
            g_ptr_array_set_size(trials, (int)i + 1);
    }
    return true;
}

/* The sort is stable, so of two that save the same the table's first wins. */
static int compare_savings(gconstpointer left, gconstpointer right)
{
    Figures a = total_of(*(const Trial *const *)left);
    Figures b = total_of(*(const Trial *const *)right);
    int64_t order = (a.gpu_bytes - b.gpu_bytes) / (2 * GRANULE_BYTES);
    order = order ? order : (a.host_bytes - b.host_bytes) / host_worth.absolute;
    return ORDER_OF(order, 0);
}

/* The trials that are worth mixing, best first. */
static GPtrArray *find_winners(const Tuning *tuning)
{
    GPtrArray *winners = g_ptr_array_new();
    for (guint i = 1; i < tuning->trials->len; i++) {
        Trial *trial = tuning->trials->pdata[i];
        Merit merit = tuning_merit(tuning, trial);
        if (merit == MERIT_SAVES || (merit == MERIT_NONE && trial->setting->with_others))
            g_ptr_array_add(winners, trial);
    }
    g_ptr_array_sort(winners, compare_savings);
    return winners;
}

/* Each winner in turn goes on top of those before it, and stays if it still saves. */
static bool mix_winners(Tuning *tuning, const Subject *subject, GError **error)
{
    g_ptr_array_add(tuning->ladder, tuning->trials->pdata[0]);
    if (tuning->is_cured) {
        g_ptr_array_add(tuning->ladder, tuning->trials->pdata[tuning->trials->len - 1]);
        return true;
    }
    g_autoptr(GPtrArray) winners = find_winners(tuning);
    FOR_EACH (Trial, trial, winners) {
        if (words_has(tuning_advised(tuning)->change, trial->setting->name))
            continue;
        if (tuning->ladder->len > 1) {
            Words *change = words_copy(tuning_advised(tuning)->change);
            words_merge(change, trial->change);
            trial = trials_add(tuning->trials, change, trial->setting);
            if (!measure(tuning, trial, subject, error))
                return false;
        }
        if (tuning_merit(tuning, trial) == MERIT_SAVES &&
            memory_merit(trial, tuning_advised(tuning)) == MERIT_SAVES)
            g_ptr_array_add(tuning->ladder, trial);
    }
    return true;
}

bool tuning_check(const Subject *subject, GError **error)
{
    return !subject->options->flags->variants->len ||
           fail(error, EXIT_BAD_INPUT, "tuning makes variants of its own; give yours with --env");
}

Tuning *tuning_run(const Subject *subject, const Settings *settings, TuningAim aim, GError **error)
{
    Tuning *tuning = LASTING(Tuning, .aim = aim, .cases = g_ptr_array_new(),
                             .trials = g_ptr_array_new(), .ladder = g_ptr_array_new());
    if (!aim.as_it_is) {
        /* One at a time, as only that shows whether each rank has a GPU to itself. */
        g_autoptr(Scratch) file = scratch_new(".csv");
        Subject singly = *subject;
        singly.variation.runs_cases_singly = true;
        tuning->aim.as_it_is = tuning->results = subject_measure(&singly, file, error);
    }
    if (!tuning->aim.as_it_is || !choose_cases(tuning, error))
        return NULL;
    FOR_EACH_IN (const Setting, setting, settings->list)
        add_singles(tuning, setting);
    return measure_singles(tuning, subject, error) && mix_winners(tuning, subject, error) ? tuning
                                                                                          : NULL;
}
