#include "report/entries.h"

#include "base/lists.h"
#include "model/job_params.h"

#include <string.h>

static Words *settings_of(const CaseResult *item)
{
    static const char *const sizes[] = {"size", "small", "large"};
    Words *settings = case_key_settings(&item->key);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        const char *value = words_get(settings, sizes[i]);
        int64_t bytes = 0;
        if (!value || !parse_count(value, 0, INT64_MAX, &bytes, NULL))
            continue;
        words_set(settings, sizes[i], format_size(bytes));
    }
    return settings;
}

/* Why a whole case has no GPU figure for some step, or NULL. */
static const char *find_unknown(const CaseResult *item)
{
    bool has_steps = false;
    for (guint i = 0; i < item->cells->len; i++) {
        const Cell *cell = &g_array_index(item->cells, Cell, i);
        if (cell_is_setup(cell))
            continue;
        has_steps = true;
        if (cell->level[METRIC_GPU] == UNKNOWN)
            return text_format("line %u has no gpu_held_bytes", cell->line);
    }
    return has_steps ? NULL : "there is no step after the set-up";
}

static void find_trouble(Entry *entry)
{
    const CaseResult *item = entry->item;
    const Cell *trouble = case_trouble(item);
    if (trouble) {
        entry->state = status_names[trouble->status];
        entry->why = cell_describe(trouble);
    } else if (item->gap) {
        entry->state = "incomplete";
        entry->why = text_format("rows are missing (%s)", item->gap);
    } else if (case_has_reading(item, READING_DISTURBED)) {
        entry->state = reading_names[READING_DISTURBED];
        entry->why = "a reading was disturbed; measure again on an idle GPU";
    } else {
        entry->why = find_unknown(item);
        entry->state = entry->why ? "unknown" : NULL;
    }
}

static Entry *entry_new(const CaseResult *item, const char *source)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.item = item,
                     .source = source,
                     .gpu = circumstances_join(item->facts, FACT_GPU),
                     .settings = settings_of(item)};
    /* bench_leak has no such step if it failed in its first cycle. */
    if (case_has_step(item, "cycle") || case_is_of_benchmark(item, "leak"))
        entry->leaks = leak_verdict_new(item);
    find_trouble(entry);
    return entry;
}

static void entry_free(Entry *entry)
{

    g_tree_unref(entry->settings);

    leak_verdict_free(entry->leaks);
    g_free(entry);
}

static int compare_entries(gconstpointer left, gconstpointer right)
{
    const Entry *a = *(const Entry *const *)left;
    const Entry *b = *(const Entry *const *)right;
    const int orders[] = {
        strcmp(a->item->key.bench, b->item->key.bench),
        strcmp(a->gpu, b->gpu),
        version_compare(case_version(a->item), case_version(b->item)),
        strverscmp(a->item->label, b->item->label),
        case_key_compare(&a->item->key, &b->item->key),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (orders[i])
            return orders[i];
    }
    return 0;
}

/* Beside a case with today's defaults, one with the old ones must not be called the default. */
static void spell_out_old_defaults(const GPtrArray *entries)
{
    g_autoptr(GHashTable) by_bench =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_tree_unref);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        const char *bench = entry->item->key.bench;
        if (!g_hash_table_contains(by_bench, bench))
            g_hash_table_insert(by_bench, (char *)bench, words_new());
        words_merge(g_hash_table_lookup(by_bench, bench), entry->settings);
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        job_params_spell_out(entry->settings,
                             g_hash_table_lookup(by_bench, entry->item->key.bench));
    }
}

GPtrArray *entries_new(const GPtrArray *files)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    for (guint i = 0; i < files->len; i++) {
        const Results *file = files->pdata[i];
        for (guint j = 0; j < file->cases->len; j++)
            g_ptr_array_add(entries, entry_new(file->cases->pdata[j], file->source));
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = entries->len; i-- > 0;) {
        Entry *entry = entries->pdata[i];
        const char *title = entry_title(entry);
        entry->is_superseded = !g_hash_table_add(seen, g_strjoin("\n", title, entry->gpu, NULL));
    }
    g_ptr_array_sort(entries, compare_entries);
    spell_out_old_defaults(entries);
    return entries;
}

GPtrArray *entries_group(const GPtrArray *entries, const char *(*key_of)(const Entry *))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = lists_new(g_str_hash, g_str_equal, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const char *key = key_of(entries->pdata[i]);
        GPtrArray *group = key ? lists_add(by_key, key, entries->pdata[i]) : NULL;
        if (group && group->len == 1)
            g_ptr_array_add(groups, g_ptr_array_ref(group));
    }
    return groups;
}

Words *entries_shared(const GPtrArray *entries)
{
    Words *shared = words_copy(((const Entry *)entries->pdata[0])->settings);
    for (guint i = 1; i < entries->len; i++)
        words_intersect(shared, ((const Entry *)entries->pdata[i])->settings);
    return shared;
}

const char *entry_settings(const Entry *entry, Words *shared)
{
    g_autoptr(Words) own = words_copy(entry->settings);
    words_remove(own, shared);
    return words_format(own);
}

const char *entry_title(const Entry *entry)
{
    return case_key_title(&entry->item->key, entry->item->label);
}

GPtrArray *entries_cases(const GPtrArray *entries)
{
    GPtrArray *cases = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(cases, (CaseResult *)((const Entry *)entries->pdata[i])->item);
    return cases;
}

static void add_notes(Chart *chart, const GPtrArray *entries)
{
    g_autoptr(GPtrArray) cases = entries_cases(entries);
    chart_note_site(chart, cases_join_fact(cases, FACT_GPU, " and "),
                    cases_join_fact(cases, FACT_DRIVER, " and "),
                    cases_join_fact(cases, FACT_TRANSPORT, " and "));
    g_autoptr(StringSet) caveats = cases_caveats(cases);
    string_set_copy_to(caveats, chart->notes);
    bool is_divided = false;
    for (guint i = 0; i < cases->len; i++)
        is_divided |= case_has_reading(cases->pdata[i], READING_DIVIDED);
    if (is_divided)
        lines_add(chart->notes, "Some GPU readings are divided: the mean over a GPU's ranks.");
}

bool entries_have_one_label(const GPtrArray *entries)
{
    const char *label = ((const Entry *)entries->pdata[0])->item->label;
    for (guint i = 1; i < entries->len; i++) {
        if (!g_str_equal(((const Entry *)entries->pdata[i])->item->label, label))
            return false;
    }
    return true;
}

Chart *entries_chart(const GPtrArray *entries, const char *kind, const char *what,
                     const char *legend)
{
    const CaseResult *first = ((const Entry *)entries->pdata[0])->item;
    g_autoptr(Words) shared = entries_shared(entries);
    const char *settings = words_format(shared);
    const char *subject = entries_have_one_label(entries)
                              ? text_format("%s on %s", first->key.bench, first->label)
                              : first->key.bench;

    Chart *chart = chart_new();
    chart->name = text_format("%s %s %s", kind, subject, settings);
    chart->title = text_format("%s: %s", what, subject);
    chart->subtitle = *settings ? text_format("%s · %s", legend, settings) : legend;
    add_notes(chart, entries);
    return chart;
}
