#include "sweep/cases/expand.h"

#include "base/text.h"

Axes *filter_parse(const char *text, GError **error)
{
    g_auto(GStrv) words = split_lists((const char *const[]){text, NULL}, error);
    if (!words)
        return NULL;
    Axes *filter = axes_new();
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        axes_add(filter, parts[1] ? g_strdelimit(parts[0], "-", '_') : "bench",
                 parts[1] ? parts[1] : parts[0]);
    }
    return filter;
}

/* By its label, by what was asked for, or by a version or range that holds it. */
static bool library_matches(const Library *library, const char *wanted)
{
    ReleaseQuery query;
    Version version;
    if (!library || !wanted)
        return false;
    if (g_strcmp0(library->label, wanted) == 0 || g_str_equal(library->asked, wanted))
        return true;
    /* In a dry run, only a release from the cache has a version yet. */
    if (library->build)
        version = library->version;
    else if (!version_parse(library->name, &version))
        return false;
    const char *build = library->build ? library->build : library->path;
    return release_query_parse(wanted, &query, NULL) &&
           (query.cuda == ANY || text_has(build, text_format("(^cuda|/cu)%d[./]", query.cuda))) &&
           (query.is_range || query.high.major != ANY) && release_query_holds(&query, version);
}

static bool text_matches(const char *value, const char *wanted)
{
    int64_t bytes = 0;
    int64_t wanted_bytes = 0;
    if (!value || !wanted)
        return value == wanted;
    if (parse_size(value, 0, INT64_MAX, &bytes, NULL) &&
        parse_size(wanted, 0, INT64_MAX, &wanted_bytes, NULL))
        return bytes == wanted_bytes;
    return g_pattern_match_simple(wanted, value);
}

static bool has_value(const Case *item, const char *name, const char *wanted)
{
    g_autofree char *ranks = g_strdup_printf("%d", item->ranks);
    if (g_str_equal(name, "nccl") || g_str_equal(name, "nvshmem"))
        return library_matches(g_str_equal(name, "nccl") ? item->nccl : item->nvshmem, wanted);
    if (g_str_equal(name, "machine") && item->machine &&
        text_matches(item->machine->request, wanted))
        return true;
    if (g_str_equal(name, "bench"))
        return text_matches(item->benchmark->name, wanted);
    if (g_str_equal(name, "ranks") || g_str_equal(name, "fabric"))
        return text_matches(g_str_equal(name, "ranks") ? ranks : fabrics[item->fabric].name,
                            wanted);
    return text_matches(words_get(words_has(item->params, name) ? item->params : item->env, name),
                        wanted);
}

bool filter_matches(const Axes *filter, const Case *item, bool if_unknown)
{
    FOR_EACH (const Axis, axis, filter) {
        bool found =
            if_unknown && ((g_str_equal(axis->name, "ranks") && !item->ranks) ||
                           (g_str_equal(axis->name, "fabric") && item->fabric == FABRIC_AUTO));
        for (guint j = 0; j < axis->values->len; j++)
            found |= has_value(item, axis->name, axis->values->pdata[j]);
        if (!found)
            return false;
    }
    return true;
}
