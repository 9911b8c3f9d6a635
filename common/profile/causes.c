#include "profile/causes.h"

#include "assets.h"
#include "base/document.h"
#include "base/text.h"

/* A part of causes.yaml, which is compiled in. */
static const Value *table_named(const char *name)
{
    static Document *tables;
    if (!tables)
        tables = document_parse(CAUSES_YAML, strlen(CAUSES_YAML), "causes.yaml", NULL);
    return value_get(tables->root, name);
}

/* By the first pattern of the map that the name matches. */
static Cause follow(const Value *clues, const char *name)
{
    int cause = CAUSE_UNATTRIBUTED;
    for (guint i = 0; cause == CAUSE_UNATTRIBUTED && i < clues->keys->len; i++) {
        if (g_pattern_match_simple(((const Value *)clues->keys->pdata[i])->text, name))
            parse_choice(((const Value *)clues->items->pdata[i])->text, cause_names, &cause, NULL);
    }
    return cause;
}

static Cause cause_by_callers(const char *const *names)
{
    static const char *const tables[] = {"features", "windows", "callers"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const char *const *name = names; *name; name++) {
            Cause cause = follow(table_named(tables[i]), *name);
            if (cause != CAUSE_UNATTRIBUTED)
                return cause;
        }
    }
    return CAUSE_UNATTRIBUTED;
}

const char *cause_meaning(Cause cause)
{
    return field_text((Fields){.map = table_named("meanings")}, cause_names[cause], NULL);
}

Cause cause_of(const Evidence *evidence)
{
    switch (evidence->owner) {
    case OWNER_CONTEXT:
        return g_str_has_prefix(evidence->call, "cuStreamCreate") ? CAUSE_STREAMS : CAUSE_CONTEXT;
    case OWNER_CODE:
        return evidence->moved_stack ? CAUSE_STACK : CAUSE_CODE;
    case OWNER_GRAPHS:
        return CAUSE_DRIVER_GRAPHS;
    case OWNER_MATH:
        return CAUSE_WORKSPACES;
    case OWNER_NCCL:
    case OWNER_NVSHMEM:
    case OWNER_UNATTRIBUTED:
        return cause_by_callers(evidence->callers);
    case OWNER_PINNED:
        return *evidence->callers ? cause_by_callers(evidence->callers) : CAUSE_OWN_BUFFERS;
    default:
        return CAUSE_OWN_BUFFERS;
    }
}

static bool is_wrapper(const char *name)
{
    const Value *wrappers = table_named("wrappers");
    for (guint i = 0; i < value_count(wrappers); i++) {
        if (g_pattern_match_simple(value_item(wrappers, i)->text, name))
            return true;
    }
    return false;
}

const char *responsible_function(const Evidence *evidence)
{
    const char *first = NULL;
    for (const char *const *name = evidence->callers; *name; name++) {
        if (!**name || is_wrapper(*name) || g_strcmp0(*name, first) == 0)
            continue;
        if (first)
            return text_format("%s < %s", first, *name);
        first = *name;
    }
    return text_keep(first ? first : "");
}
