/* What a tuning found, in words. */
#include "tune/tuning.h"

#include "tables/summary.h"

#include <math.h>

static const char *name_trial(const Trial *trial)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (WordsIter word = {0}; words_next(trial->change, &word);) {
        g_string_append(name, name->len ? ", " : "");
        if (word.value)
            g_string_append_printf(name, "%s=%s", word.name, word.value);
        else
            g_string_append_printf(name, "without %s", word.name);
    }
    return name->len ? text_keep(name->str) : "as it is";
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
    static const char *const remarks[] = {[MERIT_COSTS] = " (costs more)",
                                          [MERIT_NONE] = "",
                                          [MERIT_TOO_SLOW] = " (too slow)",
                                          [MERIT_UNTIMED] = " (too drastic to advise untimed)",
                                          [MERIT_SAVES] = ""};
    const Figures *now = trial_figures(trial, position);
    const Figures *was = trial_figures(tuning_plain(tuning), position);
    double slowdown = tuning_slowdown(tuning, trial, position);
    const char *name = name_trial(trial);
    add_figure(table, now->gpu_bytes, was->gpu_bytes);
    table_mib(table, now->init_bytes);
    add_figure(table, now->host_bytes, was->host_bytes);
    if (isnan(slowdown))
        table_cell(table, "-");
    else if (tuning_merit(tuning, trial) != MERIT_TOO_SLOW && has_untimed(tuning, trial))
        table_cell(table, "untimed");
    else
        table_cell(table, "%+ld%%", lround(-100 * slowdown));
    bool is_advised = trial == tuning_advised(tuning) && trial != tuning_plain(tuning);
    if (trial->trouble)
        table_cell(table, "%s (fails): %s", name, trial->trouble);
    else
        table_cell(table, "%s%s", name,
                   is_advised ? " (advised)" : remarks[tuning_merit(tuning, trial)]);
}

static void write_case(const Tuning *tuning, guint position, GString *out)
{
    const CaseResult *item = tuning->cases->pdata[position];
    g_string_append_printf(out, "%s %s\n%s; MiB on the worst rank\n\n", item->label,
                           case_key_title(&item->key, NULL), case_first_facts(item)->gpu);
    g_autoptr(Table) table = TABLE_OF("GPU\npeak", "GPU\nsaved", "GPU\nat init", "host\npeak",
                                      "host\nsaved", "band-\nwidth", "<settings");
    for (guint i = 0; i < tuning->trials->len; i++)
        add_row(table, tuning, tuning->trials->pdata[i], position);
    table_write(table, out);
    g_string_append_c(out, '\n');
}

static void write_skips(const Tuning *tuning, GString *out)
{
    FOR_EACH (const CaseResult, item, tuning->aim.as_it_is->cases) {
        if (!case_is_skipped(item))
            continue;
        const char *title = case_key_title(&item->key, NULL);
        const char *why = cell_describe(case_trouble(item));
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
    g_string_append_printf(out,
                           "%s\nSettings for a transport that is not covered were not tried.\n",
                           cases_describe_coverage(tuning->cases));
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
        const char *quoted = launch_quote((char *[]){(char *)value, NULL});
        g_autofree char *risk = g_strdelimit(g_strdup(trial->setting->risk), "\r\n", ' ');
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
    if (!tuning->aim.key)
        write_skips(tuning, out);
    write_coverage(tuning, out);
    if (tuning_advised(tuning) == tuning_plain(tuning)) {
        g_string_append(out, tuning_plain(tuning)->trouble
                                 ? "\nNo single setting makes it fit; tune a smaller case.\n"
                                 : "\nNo setting saves enough here to be worth its risk.\n");
        return;
    }
    g_string_append(out, "\nThese give the advised row:\n\n");
    write_exports(tuning, out);
}
