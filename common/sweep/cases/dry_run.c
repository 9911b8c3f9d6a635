/* What a benchmark prints when it is not to measure: --help, --version and --dry-run. */
#include "sweep/cases/options.h"

#include "model/canonical.h"
#include "results/levels.h"
#include "sweep/cases/expand.h"

#include <string.h>

/* A library that is not here is only remarked on: this may not be the machine that will run. */
static GPtrArray *locate_libraries(const Options *options, GString *out)
{
    GPtrArray *libraries = owning_array_new();
    g_autoptr(GPtrArray) wanted = sweeps_placeholders(options->sweeps);
    FOR_EACH (const Library, one, wanted) {
        g_autoptr(GError) error = NULL;
        if (library_locate(one->asked, (Wheels){one->product, options->cuda}, libraries, out,
                           &error))
            continue;
        g_string_append_printf(out, "warning: %s\n", error->message);
        libraries_add(libraries, one->product, one->asked, library_request_target(one->asked), "");
    }
    return libraries;
}

/* A list that is one round many times over, as a model's layers are, is written as that round. */
static void write_ops(const Op *ops, int count, GString *out)
{
    g_autoptr(GString) all = g_string_new(";");
    ops_write_canonical(ops, count, all);
    g_autofree char *twice = g_strconcat(all->str, all->str, NULL);
    int round = count ? (int)(strstr(twice + 1, all->str) - twice) : 1;
    if ((gsize)round == all->len)
        g_string_append(out, all->str + 1);
    else
        g_string_append_printf(out, " %d x (%.*s)", (int)all->len / round, round - 2, all->str + 2);
}

static void write_plan(const Plan *plan, GString *out)
{
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        const char *title = step_title(step->name, step->index);
        g_autoptr(GString) operands = g_string_new(NULL);
        if (step->kind != STEP_COLLECTIVE && !g_str_equal(step->name, step_kinds[step->kind].name))
            g_string_printf(operands, " %s", step_kinds[step->kind].word);
        step_write_canonical(step, operands);
        write_ops(plan_ops(plan, step), step->op_count, operands);
        g_string_append_printf(out, "  %4u  %-*s%s\n", seq, operands->len ? 20 : 0, title,
                               operands->str);
    }
}

bool options_answer(const Options *options, GError **error)
{
    if (options->answer)
        return print_text(options->answer, error);
    g_autoptr(GString) out = g_string_new(options->layout->str);
    g_autoptr(GPtrArray) libraries = locate_libraries(options, out);
    g_autoptr(GPtrArray) cases =
        sweeps_expand(options->sweeps, options->only, libraries, NULL, error);
    if (!cases)
        return false;
    g_autoptr(StringSet) caveats = string_set_new();
    for (guint i = 0; i < cases->len; i++) {
        const Case *item = cases->pdata[i];
        g_autoptr(Plan) plan = case_plan(item, NULL);
        g_string_append_printf(out, "[%u/%u] %s\n", i + 1, cases->len, case_title(item));
        write_plan(plan, out);
        Facts facts = {.omitted = item->benchmark->omitted,
                       .approximated = item->benchmark->approximated};
        CaseKey key = case_key(item, 0);
        case_collect_caveats(&key, &facts, caveats);
    }
    string_set_write_lines(caveats, out);
    g_string_append_printf(out, "%u case%s.\n", cases->len, plural(cases->len));
    return print_text(out->str, error);
}
