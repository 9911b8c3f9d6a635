#include "pages.h"

#include "tables/summary.h"

void report_clear(Report *report)
{
    g_free(report->html);
    g_ptr_array_unref(report->charts);
    g_clear_pointer(&report->explanations, g_ptr_array_unref);
    g_ptr_array_unref(report->files);
}

Report report_with(const Run *first, const Run *second, Explanations *explanations)
{
    Report report = {g_ptr_array_new_with_free_func((GDestroyNotify)results_free), explanations,
                     NULL, NULL};
    if (first)
        g_ptr_array_add(report.files, fixture_results(first));
    if (second)
        g_ptr_array_add(report.files, fixture_results(second));
    report.charts = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    PageInput input = {report.files, explanations ? explanations : none, none,
                       .write_tables = step_table_write};
    report.html = page_html(&input, report.charts);
    return report;
}

char *loop_of(int cycles, const char *gains)
{
    GString *steps = g_string_new("init=100");
    for (int cycle = 1; cycle <= cycles; cycle++)
        g_string_append_printf(steps, " use#%d=%s cycle#%d=0", cycle, gains, cycle);
    return g_string_free(steps, FALSE);
}

Explanations *explain(const char *text)
{
    Explanations *all = explanations_new();
    Explanation *item = explanations_add(all);
    text = g_intern_string(text);
    item->key = (CaseKey){text, text, text, text, 2, 1};
    item->label = text;
    item->facts = (Facts){.gpu = text, .driver = text, .build = text, .transport = text};
    g_ptr_array_add(item->notes, g_strdup(text));
    Source source = {CAUSE_GRAPH_WORK, (char *)text, (char *)text,  64,
                     4 * KIB,          false,        {128 * MIB, 0}};
    for (int index = 1; index <= 2; index++) {
        Branch *step = profile_add(item->steps, text, index);
        step->total.gpu_bytes = 130 * MIB;
        branch_add(step, source);
    }
    profile_add(item->steps, "launch", 0);
    Branch *last = profile_add(item->steps, "destroy", 0);
    source.amount.gpu_bytes = -256 * MIB;
    last->total.gpu_bytes = -250 * MIB;
    branch_add(last, source);
    return all;
}
