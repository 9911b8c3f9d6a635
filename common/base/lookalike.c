#include "base/lookalike.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *text, *name;
} lookalikes[] = {
    {"\u00A0", "a no-break space"},
    {"\u200B", "a zero-width space"},
    {"\uFEFF", "a byte order mark"},
    {"\u201C", "a curly quote"},
    {"\u201D", "a curly quote"},
    {"\u201E", "a curly quote"},
    {"\u2018", "a curly quote"},
    {"\u2019", "a curly quote"},
    {"\u2013", "a dash in place of a hyphen"},
};

const char *lookalike_around(const char *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        if (g_str_has_prefix(value, lookalikes[i].text) ||
            g_str_has_suffix(value, lookalikes[i].text))
            return lookalikes[i].name;
    }
    return NULL;
}

const char *lookalike_in_line(const char *line)
{
    const char *indented = line + strspn(line, " ");
    if (*indented == '\t')
        return "a tab in its indentation, where YAML takes only spaces";
    if (g_str_has_prefix(indented, "```"))
        return "a Markdown fence";
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        if (strstr(line, lookalikes[i].text))
            return lookalikes[i].name;
    }
    return NULL;
}
