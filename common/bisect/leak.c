/* What a bisection says of a leak. */
#include "bisect/answer.h"

#include "results/tally.h"
#include "tables/leak_table.h"

#include <math.h>

/* A step must differ by this share of the leak to be named. */
#define NOTABLE_SHARE 0.1

void leak_write_figure(const Finding *finding, int64_t figure, GString *out)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(finding->after);
    if (figure)
        leak_write_rate(verdict, finding->metric, (double)figure / LEAK_CYCLES, out);
    else
        g_string_append(out, "none");
}

void leak_write_verdicts(const Finding *finding, GString *out)
{
    const CaseResult *both[] = {finding->before, finding->after};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autoptr(LeakVerdict) verdict = leak_verdict_new(both[i]);
        const LeakFinding *growth = leak_verdict_growth(verdict, finding->metric);
        g_autofree char *text = growth ? leak_finding_describe(verdict, growth) : NULL;
        if (text)
            g_string_append_printf(out, "  with %s, %s\n", both[i]->label, text);
    }
}

/* The steps of the loop's second half, by name. */
static GArray *tally_late_cycles(const CaseResult *item, Metric metric, int *cycles)
{
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(item);
    const int *ends = &g_array_index(verdict->ends, int, 0);
    int last = (int)verdict->ends->len - 1;
    *cycles = (int)verdict->ends->len / 2;
    return case_tally(item, TALLY_BY_STEP, metric, ends[last - *cycles] + 1, ends[last]);
}

void leak_write_steps(const Finding *finding, GString *out)
{
    const CaseResult *worse = finding_is_regression(finding) ? finding->after : finding->before;
    const CaseResult *better = worse == finding->after ? finding->before : finding->after;
    int cycles = 1;
    g_autoptr(GArray) leaking = tally_late_cycles(worse, finding->metric, &cycles);
    g_autoptr(GArray) other = tally_late_cycles(better, finding->metric, &cycles);
    g_autoptr(LeakVerdict) verdict = leak_verdict_new(worse);
    double leak = fabs((double)(finding->at_after - finding->at_before)) / LEAK_CYCLES;
    g_string_append_printf(out, "Where a cycle of %s adds more %s than one of %s, or frees less:\n",
                           worse->label, metrics[finding->metric].title, better->label);
    for (guint i = 0; i < MIN(leaking->len, other->len); i++) {
        const Tally *with = &g_array_index(leaking, Tally, i);
        const Tally *without = &g_array_index(other, Tally, i);
        int64_t most = 0;
        for (int rank = 0; with->by_rank && without->by_rank && rank < worse->key.ranks; rank++)
            most = MAX(most, with->by_rank[rank] - without->by_rank[rank]);
        if ((double)most / cycles < NOTABLE_SHARE * leak)
            continue;
        g_string_append_printf(out, "  %s: ", with->first->step);
        leak_write_rate(verdict, finding->metric, (double)most / cycles, out);
        g_string_append_c(out, '\n');
    }
}
