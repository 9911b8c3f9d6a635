/* A bisection's answer as Markdown, for an issue tracker. */
#include "bisect/answer.h"

#include "config.h"
#include "gate/formats.h"
#include "model/fabric.h"
#include "results/levels.h"

#include <string.h>

/* In a fence that is longer than any run of backticks in the text, so that nothing can end it. */
static void write_block(const char *heading, const char *language, const char *text, GString *out)
{
    size_t longest = 2;
    for (const char *c = text; *c; c++)
        longest = MAX(longest, strspn(c, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    if (*valid)
        g_string_append_printf(out, "\n%s\n\n%s%s\n%s\n%s\n", heading, fence, language, valid,
                               fence);
}

static void write_machine(const CaseResult *before, const CaseResult *after, GString *out)
{
    static const struct {
        const char *title;
        Fact fact;
    } facts[] = {
        {"Build", FACT_BUILD},          {"GPU", FACT_GPU},   {"Driver", FACT_DRIVER},
        {"Transports", FACT_TRANSPORT}, {"HCAs", FACT_HCAS}, {"Inherited settings", FACT_INHERITED},
    };
    markdown_write("\n## Machine\n\n| | ", before->label, " | ", out);
    markdown_write("", after->label, " |\n|---|---|---|\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        g_autofree char *was = circumstances_join(before->facts, facts[i].fact);
        g_autofree char *now = circumstances_join(after->facts, facts[i].fact);
        if (!*was && !*now)
            continue;
        g_string_append_printf(out, "| %s", facts[i].title);
        markdown_write(" | ", was, " | ", out);
        markdown_write("", now, " |\n", out);
    }
    g_string_append_printf(out, "\n%d rank%s on %d node%s", after->key.ranks,
                           plural(after->key.ranks), after->key.nodes, plural(after->key.nodes));
    g_autoptr(StringSet) caveats = string_set_new();
    case_collect_caveats(&before->key, case_first_facts(before), caveats);
    case_collect_caveats(&after->key, case_first_facts(after), caveats);
    g_autofree char *caveat = string_set_join(caveats, " ");
    markdown_write(", fabric ", after->key.fabric, *caveat ? ". " : ".", out);
    markdown_write("", caveat, "", out);
    g_string_append(out, " Measured with ncclmem " NCCLMEM_VERSION ".\n");
}

static char *reproducing_command(const Bisection *bisection, const char *const *flags,
                                 const Finding *finding, Range range)
{
    const Subject *subject = bisection->history->subject;
    const Candidate *ends[] = {history_at(bisection->history, range.last_old),
                               history_at(bisection->history, range.first_new)};
    g_autofree char *builds = g_strdup_printf("%s=%s,%s=%s", ends[0]->label, ends[0]->target,
                                              ends[1]->label, ends[1]->target);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ncclmem", "bisect", "--explain", NULL);
    if (ends[0]->is_release && ends[1]->is_release)
        g_strv_builder_add_many(words, "--good", ends[0]->target, "--bad", ends[1]->target, NULL);
    else
        g_strv_builder_add_many(words, "--builds", builds, NULL);
    if (finding && (finding->kind == FINDING_GROWTH || finding->kind == FINDING_LEAK))
        g_strv_builder_add_many(words, "--step", finding->step, "--metric",
                                metrics[finding->metric].name, NULL);
    g_strv_builder_addv(words, (const char **)flags);
    g_strv_builder_add(words, subject->name);
    g_strv_builder_addv(words, (const char **)subject->args);
    g_auto(GStrv) command = g_strv_builder_end(words);
    return launch_quote(command);
}

void bug_report_write(const Bisection *bisection, const Appendix *appendix, GString *out)
{
    const History *history = bisection->history;
    Range range = {0, (int)history->candidates->len - 1};
    Finding finding;
    bool changed = bisection_headline(bisection, &finding, &range);
    g_autoptr(GString) text = g_string_new(NULL);
    answer_write_headline(bisection, text);
    markdown_write("# ", text->str, "\n", out);
    write_machine(changed ? finding.before : history_at(history, range.last_old)->cases->pdata[0],
                  changed ? finding.after : history_at(history, range.first_new)->cases->pdata[0],
                  out);

    g_autofree char *command =
        reproducing_command(bisection, appendix->flags, changed ? &finding : NULL, range);
    write_block("## To reproduce", "sh", command, out);
    const Matrix *matrix = history->subject->options->matrix;
    g_autofree char *yaml = NULL;
    if (matrix && g_file_get_contents(matrix->document->path, &yaml, NULL, NULL))
        write_block("The matrix is:", "yaml", yaml, out);

    answer_write(bisection, g_string_truncate(text, 0));
    write_block("## The search", "text", text->str, out);
    write_block("## Where the memory went", "text", appendix->explained, out);
    write_block("## Settings that give it back", "text", appendix->tuned, out);
}
