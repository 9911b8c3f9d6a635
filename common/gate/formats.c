#include "gate/formats.h"

static void comparison_write_text(const Comparison *comparison, GString *out)
{
    for (guint i = 0; i < comparison->judgements->len; i++) {
        const Judgement *judgement = comparison->judgements->pdata[i];
        g_auto(Findings) found = judgement_findings(judgement);
        g_autofree char *title = findings_title(judgement, &found);
        g_autoptr(GPtrArray) findings = findings_as_lines(&found);
        g_string_append_printf(out, "%s  %s\n", verdict_word(judgement->verdict), title);
        for (guint j = 0; j < findings->len; j++)
            g_string_append_printf(out, "  %s\n%s", (const char *)findings->pdata[j],
                                   j + 1 == findings->len ? "\n" : "");
    }
    g_autoptr(GPtrArray) remarks = comparison_notes(comparison);
    for (guint i = 0; i < remarks->len; i++)
        g_string_append_printf(out, "%s\n", (const char *)remarks->pdata[i]);
    g_autofree char *conclusion = comparison_conclusion(comparison);
    g_string_append_printf(out, "%s\n", conclusion);
}

const char *const compare_formats[] = {"text", "markdown", "junit", "json", NULL};

char *comparison_write(const Comparison *comparison, int format)
{
    static void (*const writers[])(const Comparison *,
                                   GString *) = {comparison_write_text, comparison_write_markdown,
                                                 comparison_write_junit, comparison_write_json};
    GString *out = g_string_new(NULL);
    writers[format](comparison, out);
    return g_string_free(out, FALSE);
}
