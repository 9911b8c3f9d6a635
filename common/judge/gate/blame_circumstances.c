/* Names what differs between two runs besides their figures. */
#include "judge/gate/judgement.h"

#include "base/words.h"
#include "results/levels.h"

static void add_cause(Judgement *judgement, const char *what, const char *before, const char *now)
{
    if (!g_str_equal(before, now))
        g_ptr_array_add(judgement->causes, g_strdup_printf("%s: %s -> %s", what, before, now));
}

/* Maps each inherited name to its values over all ranks. */
static Words *inherited_by(const CaseResult *item)
{
    g_autoptr(StringSet) settings = string_set_new();
    case_collect(item, FACT_OF(inherited), string_set_add_words, settings);
    Words *values = words_new();
    for (GTreeNode *node = g_tree_node_first(settings); node; node = g_tree_node_next(node)) {
        g_auto(GStrv) parts = g_strsplit(g_tree_node_key(node), "=", 2);
        const char *others = words_get(values, parts[0]);
        g_autofree char *all =
            g_strconcat(others ? others : "", others ? " or " : "", parts[1], NULL);
        words_set(values, parts[0], all);
    }
    /* A scheduler gives each job other GPUs. */
    g_tree_remove(values, "CUDA_VISIBLE_DEVICES");
    return values;
}

static void blame_settings(Judgement *judgement)
{
    g_autoptr(Words) before = inherited_by(judgement->baseline);
    g_autoptr(Words) now = inherited_by(judgement->current);
    g_autoptr(Words) names = words_copy(before);
    words_merge(names, now);
    for (WordsIter word = {0}; words_next(names, &word);) {
        g_autofree char *what = g_strconcat("inherited ", word.name, NULL);
        const char *was = words_get(before, word.name);
        const char *is = words_get(now, word.name);
        add_cause(judgement, what, was ? was : "unset", is ? is : "unset");
    }
}

static const char *grain_of(const CaseResult *item)
{
    return case_has_reading(item, READING_DIVIDED)
               ? "divided, a mean that can hide one rank's growth"
               : "per rank";
}

void blame_circumstances(Judgement *judgement)
{
    static const struct {
        const char *what;
        size_t fact;
        void (*add)(StringSet *, const char *);
    } facts[] = {
        {"library build", FACT_OF(build), string_set_add},
        {"the workload's steps", FACT_OF(workload), string_set_add},
        {"driver", FACT_OF(driver), string_set_add},
        {"GPU model", FACT_OF(gpu), string_set_add},
        {"transport", FACT_OF(transport), string_set_add_words},
        {"network plugin", FACT_OF(net_plugin), string_set_add_words},
        {"HCAs", FACT_OF(hcas), string_set_add_words},
        {"GPUDirect", FACT_OF(gpudirect), string_set_add},
    };
    /* Where the labels are the versions, the report has said this already. */
    if (!g_str_equal(judgement->baseline->label, judgement->baseline->nccl) ||
        !g_str_equal(judgement->current->label, judgement->current->nccl))
        add_cause(judgement, "NCCL", judgement->baseline->nccl, judgement->current->nccl);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_autofree char *before = case_facts(judgement->baseline, facts[i].fact, facts[i].add);
        g_autofree char *now = case_facts(judgement->current, facts[i].fact, facts[i].add);
        if (*before && *now)
            add_cause(judgement, facts[i].what, before, now);
    }
    blame_settings(judgement);
    add_cause(judgement, "GPU readings", grain_of(judgement->baseline),
              grain_of(judgement->current));
}
