/* Lists of steps as YAML, with their loops folded. */
#include "replay/script.h"

#include <string.h>

#define LONGEST_ROUND 64

const char *script_list(Script *script, char *const *texts, guint count, const char *indent)
{
    g_autoptr(GString) list = g_string_new(NULL);
    g_autofree char *deeper = g_strconcat("\n  ", indent, NULL);
    for (guint i = 0; i < count; i++) {
        g_autoptr(GString) item = g_string_new(texts[i]);
        g_string_replace(item, "\n", deeper, 0);
        if (indent)
            g_string_append_printf(list, "\n%s- %s", indent, item->str);
        else
            g_string_append_printf(list, "%s%s", i ? ", " : "", item->str);
    }
    return indent ? script_text(script, "%s", list->str) : script_text(script, "[%s]", list->str);
}

static const char *say_repeat(Script *script, char *const *round, guint length, guint times,
                              bool as_block)
{
    const char *steps = script_list(script, round, length, as_block ? "    " : NULL);
    return as_block ? script_text(script, "repeat:\n  times: %u\n  steps:%s", times, steps)
                    : script_text(script, "repeat: {times: %u, steps: %s}", times, steps);
}

/* Equal texts have one address. */
static bool fold_rounds(Script *script, GPtrArray *texts, guint length, bool as_block)
{
    char **all = (char **)texts->pdata;
    guint kept = 0;
    for (guint at = 0; at < texts->len;) {
        guint times = 1;
        while (at + (times + 1) * length <= texts->len && all[at] == all[at + times * length] &&
               memcmp(all + at, all + at + times * length, length * sizeof *all) == 0)
            times++;
        all[kept++] =
            times > 1 ? (char *)say_repeat(script, all + at, length, times, as_block) : all[at];
        at += times > 1 ? times * length : 1;
    }
    bool has_folded = kept < texts->len;
    g_ptr_array_set_size(texts, (int)kept);
    return has_folded;
}

/* Inner loops come first. A round that held one is shorter once that is folded. */
void script_fold(Script *script, GPtrArray *texts, bool as_block)
{
    for (guint length = 1; length <= MIN(LONGEST_ROUND, texts->len / 2); length++)
        length = fold_rounds(script, texts, length, as_block) ? 0 : length;
}
