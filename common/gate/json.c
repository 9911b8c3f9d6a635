/* The report for programs. docs/formats.md lists its fields. */
#include "gate/formats.h"

#include "base/json.h"

#include <math.h>

static const char *const verdict_names[VERDICTS] = {[VERDICT_PASS] = "pass",
                                                    [VERDICT_SKIPPED] = "skipped",
                                                    [VERDICT_UNJUDGED] = "unjudged",
                                                    [VERDICT_STALE] = "stale",
                                                    [VERDICT_REGRESSED] = "regressed"};

static json_t *number(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

static json_t *both(int64_t baseline, int64_t current)
{
    return json_pack("{so so}", "baseline", number(baseline), "current", number(current));
}

static json_t *leak(const LeakVerdict *verdict, const LeakFinding *finding)
{
    json_t *ranks = finding->ranks ? json_array() : json_null();
    for (int rank = 0; finding->ranks && rank < verdict->item->key.ranks; rank++) {
        if (finding->ranks[rank])
            json_array_append_new(ranks, json_integer(rank));
    }
    double rate = finding->worst.per_cycle;
    return json_pack("{ss sf so so so}", "metric", metrics[finding->metric].name, "per_cycle", rate,
                     "per_call", verdict->calls ? json_real(rate / verdict->calls) : json_null(),
                     "ranks", ranks, "cycles_left",
                     isnan(finding->cycles_left) ? json_null() : json_real(finding->cycles_left));
}

static json_t *leaks(const LeakVerdict *verdict)
{
    static const char *const outcomes[LEAK_OUTCOMES] = {"leak", "unjudged", "none"};
    if (!verdict)
        return json_null();
    json_t *growing = json_array();
    for (Metric metric = 0; metric < METRICS; metric++) {
        const LeakFinding *finding = leak_verdict_growth(verdict, metric);
        if (finding)
            json_array_append_new(growing, leak(verdict, finding));
    }
    return json_pack("{ss si so}", "verdict", outcomes[verdict->outcome], "cycles",
                     (int)verdict->ends->len, "growing", growing);
}

static json_t *changes(const GArray *all, int ranks)
{
    json_t *array = json_array();
    FOR_EACH_IN (const Change, change, all) {
        const char *who = change->ranks ? format_ranks(change->ranks, ranks) : NULL;
        json_array_append_new(
            array, json_pack("{ss ss si so so ss?}", "metric", metrics[change->metric].name, "step",
                             change->step, "items", change->items, "total", number(change->total),
                             "first", number(change->first), "ranks", who));
    }
    return array;
}

static json_t *breaches(const GArray *all)
{
    json_t *array = json_array();
    FOR_EACH_IN (const Breach, breach, all) {
        const char *rule = breach->is_peak ? "peak" : breach->from ? "growth" : "level";
        json_array_append_new(
            array, json_pack("{ss ss ss si so so}", "metric", metrics[breach->metric].name, "rule",
                             breach->budget ? "budget" : rule, "step", breach->to->step, "index",
                             breach->to->index, "baseline", number(breach->baseline), "current",
                             number(breach->current)));
    }
    return array;
}

static json_t *one_case(const Findings *findings)
{
    const Judgement *judgement = findings->judgement;
    const CaseKey *key = &judgement->subject->key;
    const Headline *before = &judgement->before;
    const Headline *now = &judgement->now;
    g_autoptr(GPtrArray) causes = judgement_causes(judgement);
    json_t *object = json_pack(
        "{ss ss ss ss si si ss ss? ss? so so so so so so so ss? ss? so}", "verdict",
        verdict_names[judgement->verdict], "bench", key->bench, "params", key->params, "env",
        key->env, "ranks", key->ranks, "nodes", key->nodes, "fabric", key->fabric, "baseline",
        judgement->baseline ? judgement->baseline->label : NULL, "current",
        judgement->current ? judgement->current->label : NULL, "findings",
        json_texts(findings->lines), "changes", changes(judgement->changes, key->ranks), "breaches",
        breaches(judgement->breaches), "causes", json_texts(causes), "leaks",
        leaks(judgement->leaks), "peak", both(before->peak_bytes, now->peak_bytes),
        "allocated_after_init", both(before->headroom_bytes, now->headroom_bytes), "gist",
        findings->gist, "headline", findings->headline, "asides", json_texts(findings->asides));
    for (ItemKind kind = 0; kind < ITEM_KINDS; kind++)
        json_object_set_new(object, text_format("per_%s", item_nouns[kind]),
                            both(before->item_bytes[kind], now->item_bytes[kind]));
    return object;
}

static json_t *one_owner(const Findings *findings)
{
    const OwnerJudgement *judgement = findings->owner;
    Share owner = judgement->owner;
    const PeakChange *change = &judgement->change;
    return json_pack("{ss ss ss si so so so sb so}", "verdict", verdict_names[findings->verdict],
                     "owner", owner.owner == OWNER_TOTAL ? "total" : owner_words[owner.owner],
                     "name", findings->name, "rank", change->after.holder->rank, "peak",
                     both(change->before.bytes, change->after.bytes), "net",
                     number(judgement->net_bytes), "budget",
                     number(judgement->budget ? judgement->budget->most : UNKNOWN), "grows",
                     judgement->growth != NULL, "findings", json_texts(findings->lines));
}

void gate_report_write_json(const GateReport *report, GString *out)
{
    json_t *items = json_array();
    FOR_EACH_IN (const Findings, findings, report->items)
        json_array_append_new(items, findings->owner ? one_owner(findings) : one_case(findings));
    json_t *counts = json_object();
    for (Verdict verdict = 0; verdict < VERDICTS; verdict++)
        json_object_set_new(counts, verdict_names[verdict], json_integer(report->counts[verdict]));
    g_autofree char *key = g_strconcat(report->noun, "s", NULL);
    json_t *root = json_pack("{ss si ss so so so}", "verdict", verdict_names[report->verdict],
                             "exit_code", (int)report->exit_code, "conclusion", report->conclusion,
                             "counts", counts, "remarks", json_texts(report->notes), key, items);
    g_autofree char *text = json_dumps(root, JSON_INDENT(2));
    g_string_append_printf(out, "%s\n", text);
    json_decref(root);
}
