/* The report for programs. docs/ci.md lists its fields. */
#include "present/compare/formats.h"

#include <jansson.h>
#include <stdlib.h>

static const char *const verdict_names[VERDICTS] = {[VERDICT_PASS] = "pass",
                                                    [VERDICT_UNJUDGED] = "unjudged",
                                                    [VERDICT_STALE] = "stale",
                                                    [VERDICT_REGRESSED] = "regressed"};

static json_t *texts(const GPtrArray *lines)
{
    json_t *array = json_array();
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(lines->pdata[i], -1);
        json_array_append_new(array, json_string(valid));
    }
    return array;
}

static json_t *number(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

static json_t *changes(const GArray *all)
{
    json_t *array = json_array();
    for (guint i = 0; i < all->len; i++) {
        const Change *change = &g_array_index(all, Change, i);
        json_array_append_new(
            array, json_pack("{ss ss si so so ss?}", "metric", metrics[change->metric].name, "step",
                             change->step, "items", change->items, "total", number(change->total),
                             "first", number(change->first), "ranks", change->ranks));
    }
    return array;
}

static json_t *breaches(const GArray *all)
{
    json_t *array = json_array();
    for (guint i = 0; i < all->len; i++) {
        const Breach *breach = &g_array_index(all, Breach, i);
        const char *rule = breach->from ? "growth" : "level";
        json_array_append_new(
            array, json_pack("{ss ss ss si so so}", "metric", metrics[breach->metric].name, "rule",
                             breach->budget ? "budget" : rule, "step", breach->to->step, "index",
                             breach->to->index, "baseline", number(breach->baseline), "current",
                             number(breach->current)));
    }
    return array;
}

static json_t *one_case(const Judgement *judgement)
{
    const CaseResult *item = judgement->subject;
    g_autoptr(GPtrArray) findings = judgement_findings(judgement);
    return json_pack(
        "{ss ss ss ss si si ss ss? ss? so so so so s{so so}}", "verdict",
        verdict_names[judgement->verdict], "bench", item->bench, "params", item->params, "env",
        item->env, "ranks", item->ranks, "nodes", item->nodes, "fabric", item->fabric, "baseline",
        judgement->baseline ? judgement->baseline->label : NULL, "current",
        judgement->current ? judgement->current->label : NULL, "findings", texts(findings),
        "changes", changes(judgement->changes), "breaches", breaches(judgement->breaches), "causes",
        texts(judgement->causes), "allocated_after_init", "baseline",
        number(judgement->baseline_after_init_bytes), "current",
        number(judgement->current_after_init_bytes));
}

void comparison_write_json(const Comparison *comparison, GString *out)
{
    json_t *cases = json_array();
    for (guint i = 0; i < comparison->judgements->len; i++)
        json_array_append_new(cases, one_case(comparison->judgements->pdata[i]));
    g_autofree char *conclusion = comparison_conclusion(comparison);
    json_t *report = json_pack("{ss si ss so so}", "verdict", verdict_names[comparison->verdict],
                               "exit_code", (int)comparison_exit_code(comparison), "conclusion",
                               conclusion, "remarks", texts(comparison->remarks), "cases", cases);
    char *text = json_dumps(report, JSON_INDENT(2));
    g_string_append_printf(out, "%s\n", text);
    free(text);
    json_decref(report);
}
