
#include "tune/advice.h"

#include "base/table.h"
#include "gate/formats.h"
#include "model/fabric.h"
#include "results/levels.h"
#include "tables/coverage.h"

#include <math.h>

static char *name_trial(const Tuning *tuning, const Trial *trial)
{
    GString *name = g_string_new(NULL);
    for (WordsIter word = {0}; words_next(trial->change, &word);)
        g_string_append_printf(name, "%s%s%s=%s", name->len ? ", " : "",
                               word.value ? "" : "without ", word.name,
                               word.value ? word.value : words_get(tuning->had, word.name));
    g_string_append(name, name->len ? "" : "as it is");
    return g_string_free(name, FALSE);
}

static void add_figure(Table *table, int64_t now, int64_t was)
{
    table_mib(table, now);
    table_mib(table, known_difference(was, now));
}

/* Whether it sets anything whose cost a large all-reduce would not show. */
static bool has_untimed(const Tuning *tuning, const Trial *trial)
{
    bool found = false;
    for (guint i = 1; i < tuning->trials->len; i++) {
        const Setting *setting = ((const Trial *)tuning->trials->pdata[i])->setting;
        found |= setting->untimed && words_get(trial->change, setting->name);
    }
    return found;
}

static void add_row(Table *table, const Tuning *tuning, const Trial *trial, guint position)
{
    static const char *const remarks[] = {[MERIT_FAILS] = " (fails)",
                                          [MERIT_COSTS] = " (costs more)",
                                          [MERIT_NONE] = "",
                                          [MERIT_TOO_SLOW] = " (too slow)",
                                          [MERIT_UNTIMED] = " (too drastic to advise untimed)",
                                          [MERIT_SAVES] = ""};
    const Figures *now = trial_figures(trial, position);
    const Figures *was = trial_figures(tuning_plain(tuning), position);
    double slowdown = tuning_slowdown(tuning, trial, position);
    g_autofree char *name = name_trial(tuning, trial);
    add_figure(table, now->gpu_bytes, was->gpu_bytes);
    table_mib(table, now->init_bytes);
    add_figure(table, now->host_bytes, was->host_bytes);
    if (isnan(slowdown))
        table_cell(table, "-");
    else if (tuning_merit(tuning, trial) != MERIT_TOO_SLOW && has_untimed(tuning, trial))
        table_cell(table, "untimed");
    else
        table_cell(table, "%+ld%%", lround(-100 * slowdown));
    table_cell(table, "%s%s", name,
               trial == tuning_advised(tuning) && trial != tuning_plain(tuning)
                   ? " (advised)"
                   : remarks[tuning_merit(tuning, trial)]);
}

static void write_case(const Tuning *tuning, guint position, GString *out)
{
    static const char *const headers[] = {"GPU\npeak",  "GPU\nsaved",  "GPU\nat init",
                                          "host\npeak", "host\nsaved", "band-\nwidth"};
    const CaseResult *item = tuning->cases->pdata[position];
    g_autofree char *title = case_key_title(&item->key, NULL);
    g_string_append_printf(out, "%s %s\n%s; MiB on the worst rank\n\n", item->label, title,
                           case_first_facts(item)->gpu);
    g_autoptr(Table) table = table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        table_column(table, headers[i], ALIGN_RIGHT);
    table_column(table, "settings", ALIGN_LEFT);
    for (guint i = 0; i < tuning->trials->len; i++)
        add_row(table, tuning, tuning->trials->pdata[i], position);
    table_write(table, out);
    g_string_append_c(out, '\n');
}

/* The case in which one trial saves most on another. */
static guint best_case(const Trial *trial, const Trial *before)
{
    guint best = 0;
    int64_t most = INT64_MIN;
    for (guint i = 0; i < trial->figures->len; i++) {
        int64_t was = trial_figures(before, i)->gpu_bytes;
        int64_t saved = was == UNKNOWN ? INT64_MAX : was - trial_figures(trial, i)->gpu_bytes;
        best = saved > most ? i : best;
        most = MAX(most, saved);
    }
    return best;
}

/* Leaves out what hardly moves. `*separator` goes before it. */
static void write_move(const char *what, int64_t was, int64_t now, const char **separator,
                       GString *out)
{
    if (was <= 0 || now == UNKNOWN || ABS(now - was) <= MAX(GRANULE_BYTES, was / 50))
        return;
    g_string_append_printf(out, "%s%s from %.0f to %.0f MiB (%+.0f%%)", *separator, what,
                           in_mib(was), in_mib(now), 100 * (double)(now - was) / (double)was);
    *separator = ", ";
}

static void write_saving(const Trial *trial, const Trial *before, GString *out)
{
    guint best = best_case(trial, before);
    const Figures *was = trial_figures(before, best);
    const Figures *now = trial_figures(trial, best);
    const char *separator = "";
    if (was->gpu_bytes == UNKNOWN)
        g_string_append_printf(out, "it from running out of memory to a peak of %.0f MiB",
                               in_mib(now->gpu_bytes));
    write_move("the GPU's peak", was->gpu_bytes, now->gpu_bytes, &separator, out);
    write_move("init", was->init_bytes, now->init_bytes, &separator, out);
    write_move("the host's peak", was->host_bytes, now->host_bytes, &separator, out);
    g_string_append(out, trial->figures->len > 1 ? ", at best" : "");
}

static void write_remarks(const Tuning *tuning, GString *out)
{
    for (guint i = 0; i < tuning->trials->len; i++) {
        const Trial *trial = tuning->trials->pdata[i];
        g_autofree char *name = name_trial(tuning, trial);
        if (trial->trouble && (!i || !tuning_plain(tuning)->trouble || !trial->lacks_memory))
            g_string_append_printf(out, "%s: %s\n", name, trial->trouble);
        if (g_tree_nnodes(trial->change) != 1 || words_get(trial->change, trial->setting->name) ||
            tuning_merit(tuning, trial) < MERIT_TOO_SLOW)
            continue;
        g_string_append_printf(out, "Your %s=%s is costing memory. Going without takes ",
                               trial->setting->name, words_get(tuning->had, trial->setting->name));
        write_saving(trial, tuning_plain(tuning), out);
        g_string_append(out, ".\n");
    }
}

static void write_skips(const Tuning *tuning, GString *out)
{
    const GPtrArray *all = tuning->aim.as_it_is->cases;
    for (guint i = 0; !tuning->aim.key && i < all->len; i++) {
        const CaseResult *item = all->pdata[i];
        if (!case_is_skipped(item))
            continue;
        g_autofree char *title = case_key_title(&item->key, NULL);
        g_autofree char *why = cell_describe(case_trouble(item));
        g_string_append_printf(out, "Not tuned%s: %s: %s\n",
                               case_has_started(item) ? " in full" : "", title, why);
    }
}

static void write_coverage(const Tuning *tuning, GString *out)
{
    guint timed = 0;
    for (guint i = 0; i < tuning->cases->len; i++)
        timed += case_can_be_timed(tuning->cases->pdata[i]);
    g_autoptr(StringSet) caveats = cases_caveats(tuning->cases);
    g_autofree char *coverage = cases_describe_coverage(tuning->cases);
    g_autofree char *untried = string_set_join(tuning->untried, ", ");
    g_string_append_printf(out, "%s\n", coverage);
    if (*untried)
        g_string_append_printf(out, "Not tried, as they are for those: %s.\n", untried);
    string_set_write_lines(caveats, out);
    if (tuning->is_cured)
        g_string_append(out, "One setting gives the whole change back, so no more were tried. "
                             "`ncclmem tune` tries them all.\n");
    if (timed)
        g_string_append(
            out, "Bandwidth is that of a large all-reduce, timed for settings that save. One that "
                 "affects other calls is \"untimed\", and may slow those by any amount.\n");
    if (timed < tuning->cases->len)
        g_string_append_printf(out,
                               "Speed was not measured%s: that needs NCCL on the native or ib "
                               "fabric, and an idle GPU per rank.\n",
                               timed ? " in every case" : "");
}

/* The one that saves most comes first, so that a user can stop at any of them. */
static void write_exports(const Tuning *tuning, GString *out)
{
    for (guint i = 1; i < tuning->ladder->len; i++) {
        const Trial *trial = tuning->ladder->pdata[i];
        const char *name = trial->setting->name;
        const char *value = words_get(trial->change, name);
        g_autofree char *quoted = launch_quote((char *[]){(char *)value, NULL});
        g_autofree char *risk = g_strdelimit(g_strdup(trial->setting->risk), "\r\n", ' ');
        if (tuning->ladder->len > 2) {
            g_string_append(out, "# Takes ");
            write_saving(trial, tuning->ladder->pdata[i - 1], out);
            g_string_append(out, ".\n");
        }
        if (value)
            g_string_append_printf(out, "# Risk: %s.\nexport %s=%s\n", risk, name, quoted);
        else
            g_string_append_printf(out, "# Take it out of any nccl.conf too.\nunset %s\n", name);
    }
}

void tuning_write(const Tuning *tuning, GString *out)
{
    for (guint i = 0; i < tuning->cases->len; i++)
        write_case(tuning, i, out);
    write_remarks(tuning, out);
    write_skips(tuning, out);
    write_coverage(tuning, out);
    if (tuning_advised(tuning) == tuning_plain(tuning)) {
        g_string_append(out, tuning_plain(tuning)->trouble
                                 ? "\nNo single setting makes it fit; tune a smaller case.\n"
                                 : "\nNo setting saves enough here to be worth its risk.\n");
        return;
    }
    g_string_append(out, "\nThis takes ");
    write_saving(tuning_advised(tuning), tuning_plain(tuning), out);
    g_string_append(out, ":\n\n");
    write_exports(tuning, out);
}
