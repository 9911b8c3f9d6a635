#include "report/groups.h"

#include "base/lists.h"
#include "model/fabric.h"

Trouble trouble_of(const CaseResult *item)
{
    const Cell *trouble = case_trouble(item);
    if (trouble)
        return (Trouble){status_names[trouble->status], cell_describe(trouble)};
    if (item->gap)
        return (Trouble){"incomplete", text_format("rows are missing (%s)", item->gap)};
    if (case_has_reading(item, READING_DISTURBED))
        return (Trouble){"disturbed", "a reading was disturbed; measure again on an idle GPU"};
    if (!case_has_started(item) || case_peak(item, METRIC_GPU).held == UNKNOWN)
        return (Trouble){"unknown", "a step has no gpu_held_bytes, or there is only the set-up"};
    return (Trouble){0};
}

bool key_is_on_twin(const CaseKey *key)
{
    return fabric_named(key->fabric)->node == NODE_IS_DESCRIBED;
}

const char *place_of(const CaseKey *key, const char *gpu)
{
    g_autoptr(Words) params = words_parse(key->params);
    const char *machine = words_get(params, "machine");
    return key_is_on_twin(key) && machine ? text_format("a twin of %s", machine) : gpu;
}

const char *places_join(StringSet *places)
{
    int count = g_tree_nnodes(places);
    return count > 2 ? text_format("%d machines", count) : string_set_join(places, " and ");
}

const char *kind_of(const CaseResult *item)
{
    return text_format("%s\n%s\n%d", item->key.bench, circumstances_join(item->facts, FACT_GPU),
                       key_is_on_twin(&item->key));
}

const char *settings_without(const CaseResult *item, const char *hidden)
{
    g_autoptr(Words) settings = case_key_settings(&item->key);
    g_autoptr(Words) names = words_parse(hidden);
    words_remove(settings, names);
    return words_format(settings);
}

GPtrArray *groups_by(const GPtrArray *cases, const char *(*key_of)(const CaseResult *))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = lists_new(g_str_hash, g_str_equal, NULL);
    for (guint i = 0; i < cases->len; i++) {
        const char *key = key_of(cases->pdata[i]);
        if (key)
            lists_add(by_key, key, cases->pdata[i], groups);
    }
    FOR_EACH (GPtrArray, group, groups)
        g_ptr_array_ref(group);
    return groups;
}

bool case_is_loop(const CaseResult *item)
{
    /* bench_leak has no such step if it failed in its first cycle. */
    return case_has_step(item, "cycle") || case_is_of_benchmark(item, "leak");
}

static const char *all_but_release(const CaseResult *item)
{
    const char *settings = settings_without(item, "");
    return case_is_loop(item) ? NULL : text_format("%s\n%s", kind_of(item), settings);
}

static const char *all_but_settings(const CaseResult *item)
{
    return text_format("%s\n%s", kind_of(item), item->label);
}

GPtrArray *groups_of_charts(const GPtrArray *cases)
{
    GPtrArray *groups = groups_by(cases, all_but_release);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (guint i = 0; i < groups->len;) {
        if (((const GPtrArray *)groups->pdata[i])->len == 1)
            g_ptr_array_extend_and_steal(rest, g_ptr_array_steal_index(groups, i));
        else
            i++;
    }
    g_ptr_array_extend_and_steal(groups, groups_by(rest, all_but_settings));
    return groups;
}

bool group_has_releases(const GPtrArray *group)
{
    const CaseResult *first = group->pdata[0];
    const CaseResult *last = group->pdata[group->len - 1];
    return !g_str_equal(first->label, last->label);
}

const char *group_settings(const GPtrArray *group)
{
    g_autoptr(Words) shared = case_key_settings(&((const CaseResult *)group->pdata[0])->key);
    for (guint i = 1; i < group->len; i++) {
        g_autoptr(Words) own = case_key_settings(&((const CaseResult *)group->pdata[i])->key);
        words_intersect(shared, own);
    }
    return words_format(shared);
}

const char *case_name(const CaseResult *item, const char *shared)
{
    const char *own = shared ? settings_without(item, shared) : item->label;
    return *own ? own : "(without these)";
}

Chart *group_chart(const GPtrArray *group, const char *kind, const char *what, const char *legend)
{
    const CaseResult *first = group->pdata[0];
    const char *gpu = cases_join_fact(group, FACT_GPU, " and ");
    const char *transport = cases_join_fact(group, FACT_TRANSPORT, ", ");
    const char *settings = group_settings(group);
    const char *subject = group_has_releases(group)
                              ? first->key.bench
                              : text_format("%s on %s", first->key.bench, first->label);
    g_autoptr(StringSet) places = string_set_new();
    g_autoptr(StringSet) caveats = cases_caveats(group);
    FOR_EACH (const CaseResult, item, group) {
        string_set_add(places, place_of(&item->key, gpu));
        if (case_has_reading(item, READING_DIVIDED))
            string_set_add(caveats, "Some GPU readings are divided: the mean over a GPU's ranks.");
    }
    Chart *chart = chart_new(text_format("%s %s %s", kind, subject, settings),
                             text_format("%s: %s, %s", what, subject, places_join(places)),
                             text_format("%s · %s", legend, settings));
    lines_add(chart->notes, "%s %s · driver %s · transport %s",
              key_is_on_twin(&first->key) ? "Modelled on one" : "Measured on", gpu,
              cases_join_fact(group, FACT_DRIVER, " and "), *transport ? transport : "none");
    string_set_copy_to(caveats, chart->notes);
    return chart;
}
