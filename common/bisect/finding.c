#include "bisect/finding.h"

#include "results/levels.h"
#include "tables/leaks.h"

#include <math.h>

const CaseResult *cases_find_match(const GPtrArray *cases, const CaseResult *item)
{
    for (guint i = 0; i < cases->len; i++) {
        if (case_key_equal(&((const CaseResult *)cases->pdata[i])->key, &item->key))
            return cases->pdata[i];
    }
    return NULL;
}

bool cases_check_alike(const CaseResult *one, const CaseResult *other, const Rules *rules,
                       GError **error)
{
    g_autoptr(GArray) differences = circumstances_differences(one->facts, other->facts);
    for (guint i = 0; i < differences->len; i++) {
        const Difference *difference = &g_array_index(differences, Difference, i);
        const FactInfo *fact = &fact_info[difference->fact];
        if (!fact->is_given || !fact->waiver || rules->waived[difference->fact])
            continue;
        g_autofree char *text = difference_describe(difference);
        return fail(error, EXIT_BAD_INPUT,
                    "%s and %s did not run in the same circumstances (%s); use another --results, "
                    "or --ignore %s to compare them all the same",
                    one->label, other->label, text, fact->waiver);
    }
    return true;
}

Judgement *finding_judge(const CaseResult *before, const CaseResult *after, const Rules *rules)
{
    Rules relative = *rules;
    relative.allow_new = true;
    relative.fail_on_stale = false;
    Judgement *judgement = judgement_new(before, after);
    judge_pair(judgement, &relative);
    return judgement;
}

/* One figure per rank, smallest first at each step. False when the case lacks any of them. */
static bool read_figures(const Finding *finding, const CaseResult *item, int64_t *sums)
{
    g_autofree int64_t *sorted = g_new(int64_t, item->key.ranks);
    bool is_level = finding->kind == FINDING_LEVEL;
    bool found = false;
    for (int seq = 0; case_is_whole(item) && seq < item->steps; seq++) {
        const Cell *cell = case_cell(item, 0, seq, 0);
        if (!g_str_equal(cell->step, finding->step) || (is_level && cell->index != finding->index))
            continue;
        int from = is_level ? AFTER_SETUP : case_step_before(item, seq);
        if (!case_growth(item, finding->metric, from, seq, sorted))
            return false;
        for (int position = 0; position < item->key.ranks; position++)
            sums[position] += sorted[position];
        found = true;
    }
    return found;
}

const Cell *case_trouble_at(const CaseResult *item, const char *step)
{
    for (guint i = 0; i < item->cells->len; i++) {
        const Cell *cell = &g_array_index(item->cells, Cell, i);
        if (cell->status != STATUS_OK && g_str_equal(cell->step, step))
            return cell;
    }
    return NULL;
}

static int64_t leak_figure(const CaseResult *item, Metric metric)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(item);
    const LeakFinding *growth = leak_verdict_growth(verdict, metric);
    if (growth)
        return llround(growth->worst.per_cycle * LEAK_CYCLES);
    return leak_verdict_settles(verdict, metric) ? 0 : UNKNOWN;
}

int64_t finding_side_figure(const Finding *finding, int64_t figure)
{
    bool comes_or_goes =
        finding->kind == FINDING_LEAK && !(finding->at_before && finding->at_after);
    return comes_or_goes && figure ? finding->at_before + finding->at_after : figure;
}

int64_t finding_figure(const Finding *finding, const CaseResult *item)
{
    if (finding->kind == FINDING_LEAK)
        return leak_figure(item, finding->metric);
    if (finding->kind == FINDING_TROUBLE) {
        const CaseResult *troubled = finding->at_after ? finding->after : finding->before;
        const Cell *trouble = case_trouble_at(item, finding->step);
        if (trouble)
            return status_ends_case(trouble->status) == !!troubled->failure ? 1 : UNKNOWN;
        return item->failure ? UNKNOWN : 0;
    }
    g_autofree int64_t *sums = g_new0(int64_t, item->key.ranks);
    return read_figures(finding, item, sums) ? sums[finding->position] : UNKNOWN;
}

bool finding_read(Finding *finding, bool grows)
{
    int ranks = finding->after->key.ranks;
    g_autofree int64_t *before = g_new0(int64_t, ranks);
    g_autofree int64_t *after = g_new0(int64_t, ranks);
    if (!read_figures(finding, finding->before, before) ||
        !read_figures(finding, finding->after, after))
        return false;
    finding->size = finding->position = 0;
    finding->spares_some = false;
    for (int position = 0; position < ranks; position++) {
        int64_t moved = (grows ? 1 : -1) * (after[position] - before[position]);
        /* Of ranks that moved alike, the one that holds most is the one that the tables show. */
        finding->position = moved >= finding->size ? position : finding->position;
        finding->size = MAX(finding->size, moved);
        finding->spares_some |= moved <= 0;
    }
    finding->at_before = before[finding->position];
    finding->at_after = after[finding->position];
    return finding->size;
}

/*
 * A step that frees has less to free wherever less was held, so what follows it is what it leaves.
 * That is at the last step of its name.
 */
void finding_choose_kind(Finding *finding)
{
    const CaseResult *both[] = {finding->before, finding->after};
    finding->kind = FINDING_GROWTH;
    bool frees = false;
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autofree int64_t *sums = g_new0(int64_t, both[i]->key.ranks);
        frees |= read_figures(finding, both[i], sums) &&
                 sums[0] < -metrics[finding->metric].tolerance.absolute;
    }
    finding->kind = frees ? FINDING_LEVEL : FINDING_GROWTH;
    finding->index = 0;
    for (int seq = 0; frees && seq < finding->after->steps; seq++) {
        const Cell *cell = case_cell(finding->after, 0, seq, 0);
        finding->index = g_str_equal(cell->step, finding->step) ? cell->index : finding->index;
    }
}

double finding_weight(const Finding *finding)
{
    if (finding->kind == FINDING_TROUBLE)
        return G_MAXDOUBLE;
    if (finding->kind == FINDING_LEAK)
        return (double)G_MAXFLOAT * (double)finding->size /
               (double)metrics[finding->metric].resolution;
    return (double)finding->size / (double)metrics[finding->metric].tolerance.absolute;
}
