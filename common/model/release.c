#include "model/release.h"

#include "base/text.h"

#include <string.h>

/* CUDA 12 comes first because it alone has wheels of every release from 2.16 on. */
const int cuda_flavours[CUDA_FLAVOURS] = {12, 13, 11};

static const Version any_version = {ANY, ANY, ANY, ANY};

static bool parse_part(const char *text, int *part)
{
    int64_t value = 0;
    if (!g_ascii_isdigit(*text) || !parse_count(text, 0, 9999, &value, NULL))
        return false;
    *part = (int)value;
    return true;
}

/* Like version_parse(), but the patch may be left out too. What is left out is ANY. */
static bool parse_bound(const char *text, Version *bound)
{
    g_auto(GStrv) parts = g_strsplit(text, ".", -1);
    guint count = g_strv_length(parts);
    *bound = any_version;
    return count >= 2 && count <= 4 && parse_part(parts[0], &bound->major) &&
           parse_part(parts[1], &bound->minor) &&
           (count < 3 || parse_part(parts[2], &bound->patch)) &&
           (count < 4 ||
            (g_str_has_prefix(parts[3], "post") && parse_part(parts[3] + 4, &bound->post)));
}

bool version_parse(const char *text, Version *version)
{
    if (!parse_bound(text, version) || version->patch == ANY)
        return false;
    version->post = MAX(version->post, 0);
    return true;
}

const char *version_format(Version version)
{
    const char *release = text_format("%d.%d.%d", version.major, version.minor, version.patch);
    return version.post > 0 ? text_format("%s.post%d", release, version.post) : release;
}

/* A field that is ANY on either side equals everything, as do those after it. */
int version_compare(Version a, Version b)
{
    const int left[] = {a.major, a.minor, a.patch, a.post};
    const int right[] = {b.major, b.minor, b.patch, b.post};
    for (size_t i = 0; i < G_N_ELEMENTS(left) && left[i] != ANY && right[i] != ANY; i++) {
        if (left[i] != right[i])
            return left[i] - right[i];
    }
    return 0;
}

bool version_at_least(Version version, int major, int minor, int patch)
{
    return version_compare(version, (Version){major, minor, patch, 0}) >= 0;
}

Version version_from_code(int code)
{
    int major_unit = code < 10000 ? 1000 : 10000; /* it changed after 2.8 */
    return (Version){code / major_unit, code % major_unit / 100, code % 100, 0};
}

static int compare_elements(gconstpointer a, gconstpointer b)
{
    return version_compare(*(const Version *)a, *(const Version *)b);
}

void versions_sort(GArray *versions)
{
    g_array_sort(versions, compare_elements);
}

GArray *versions_parse(const char *text)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", ", \r\n", -1);
    for (char **word = words; *word; word++) {
        Version version;
        if (version_parse(*word, &version))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

bool versions_contain(const GArray *versions, Version version)
{
    for (guint i = 0; i < versions->len; i++) {
        if (version_compare(g_array_index(versions, Version, i), version) == 0)
            return true;
    }
    return false;
}

bool cuda_flavour_parse(const char *text, int *cuda, GError **error)
{
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        if (parse_part(text, cuda) && *cuda == cuda_flavours[i])
            return true;
    }
    return fail(error, EXIT_BAD_INPUT, "'%s' is not a CUDA flavour; wheels exist for 11, 12 and 13",
                text);
}

bool release_query_like(const char *text)
{
    return text_has(text, "^(latest(\\+.*)?|v?[0-9]+(\\.[^/=]*)?|\\.\\.[0-9][^/=]*)$");
}

static bool parse_range_end(const char *text, Version *bound)
{
    return !*text || g_str_equal(text, "latest") || parse_bound(text, bound);
}

bool release_query_parse(const char *text, ReleaseQuery *query, GError **error)
{
    *query = (ReleaseQuery){.low = any_version, .high = any_version, .cuda = ANY};
    g_autofree char *versions = g_strdup(text);
    char *flavour = strstr(versions, "+cu");
    if (flavour) {
        *flavour = '\0';
        /* A label of ours, such as 2.19.3+cuda12.3, will do too. */
        bool is_label = g_str_has_prefix(flavour + 1, "cuda");
        flavour += strlen(is_label ? "+cuda" : "+cu");
        flavour[strcspn(flavour, is_label ? "." : "")] = '\0';
        if (!cuda_flavour_parse(flavour, &query->cuda, error))
            return false;
    }

    bool valid = false;
    char *dots = strstr(versions, "..");
    if (dots) {
        *dots = '\0';
        query->is_range = true;
        valid = (!*versions || parse_bound(versions, &query->low)) &&
                parse_range_end(dots + 2, &query->high);
    } else {
        valid = *versions && parse_range_end(versions, &query->low);
        query->high = query->low;
    }
    if (!valid)
        return fail(error, EXIT_BAD_INPUT,
                    "'%s' is not a version or a range; write 2.19.3, 2.19, 2.18..2.22 or latest",
                    text);
    if (version_compare(query->low, query->high) > 0)
        return fail(error, EXIT_BAD_INPUT, "the range '%s' runs backwards", text);
    if (release_query_is_exact(query))
        query->low.post = query->high.post = MAX(query->low.post, 0);
    return true;
}

bool release_query_is_exact(const ReleaseQuery *query)
{
    return !query->is_range && query->low.patch != ANY;
}

bool release_query_holds(const ReleaseQuery *query, Version version)
{
    return version_compare(version, query->low) >= 0 && version_compare(version, query->high) <= 0;
}

GArray *release_query_select(const ReleaseQuery *query, const GArray *available)
{
    GArray *selected = g_array_new(FALSE, FALSE, sizeof(Version));
    FOR_EACH_IN (const Version, version, available) {
        Version any_post = {version->major, version->minor, version->patch, ANY};
        /* A re-packaged wheel has the same release, and fetching that takes the newest. */
        if (!release_query_holds(query, *version) || versions_contain(selected, any_post))
            continue;
        if (!query->is_range)
            g_array_set_size(selected, 0);
        g_array_append_val(selected, *version);
    }
    return selected;
}
