#include "bisect/candidates.h"

#include "base/text.h"
#include "sweep/library/library.h"

#include <stdlib.h>
#include <string.h>

static void add_candidate(GPtrArray *candidates, const char *label, const char *target)
{
    Candidate *candidate =
        LASTING(Candidate, .label = g_intern_string(label), .target = g_intern_string(target),
                .request = text_format("%s=%s", label, target),
                .is_release = release_query_like(target), .cases = g_ptr_array_new());
    g_ptr_array_add(candidates, candidate);
}

static int find_build(const GPtrArray *candidates, const char *name)
{
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = candidates->pdata[i];
        if (g_str_equal(candidate->label, name) || g_str_equal(candidate->target, name))
            return (int)i;
    }
    return -1;
}

/* "builds-a1f3" for ../builds/a1f3: the whole path, as its last part is often the same in all. */
static const char *label_for(const char *item)
{
    const char *own = library_request_label(item);
    if (own)
        return own;
    g_autofree char *label =
        g_strcanon(g_strdup(item), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.+", '-');
    const char *start = label + strspn(label, "_.+-");
    return text_keep(*start ? start : "here");
}

static bool add_build(GPtrArray *candidates, const char *item, GError **error)
{
    const char *target = library_request_target(item);
    ReleaseQuery query;
    if (!library_check_request(item, error))
        return false;
    if (release_query_like(target) && release_query_parse(target, &query, NULL) &&
        !release_query_is_exact(&query))
        return fail(error, EXIT_BAD_INPUT, "'%s' is not one build; give a version in full", item);
    const char *label = label_for(item);
    if (find_build(candidates, label) >= 0)
        return fail(error, EXIT_BAD_INPUT, "two builds have the label '%s'; write LABEL=PATH",
                    label);
    add_candidate(candidates, label, target);
    return true;
}

static bool list_builds(const Ends *ends, GPtrArray *candidates, GError **error)
{
    g_auto(GStrv) items = split_lists(ends->builds, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = add_build(candidates, *item, error);
    if (!valid)
        return fail_in(error, "--builds: ");
    int last = (int)candidates->len - 1;
    int good = ends->good ? find_build(candidates, ends->good) : 0;
    int bad = ends->bad ? find_build(candidates, ends->bad) : last;
    if (good < 0 || bad < 0)
        return fail(error, EXIT_BAD_INPUT, "'%s' is not among the --builds",
                    good < 0 ? ends->good : ends->bad);
    ((Candidate *)candidates->pdata[bad])->is_bad = true;
    g_ptr_array_set_size(candidates, MAX(good, bad) + 1);
    g_ptr_array_remove_range(candidates, 0, MIN(good, bad));
    return true;
}

/* The CUDA flavour of a recorded release, or ANY. */
static int flavour_of(const CaseResult *item, Version *version)
{
    const char *build = case_first_facts(item)->build;
    if (!version_parse(item->label, version))
        *version = (Version){0};
    return g_str_has_prefix(build, "cuda") ? (int)strtol(build + strlen("cuda"), NULL, 10) : ANY;
}

/* One flavour throughout, since builds for two of them differ by more than their release. */
static bool choose_flavour(const ReleaseQuery *queries, const Results *recorded, int *cuda,
                           GError **error)
{
    for (int end = 0; end < 2; end++) {
        if (queries[end].cuda != ANY && *cuda != ANY && queries[end].cuda != *cuda)
            return fail(error, EXIT_BAD_INPUT,
                        "a search stays within one CUDA flavour, and this has %d and %d", *cuda,
                        queries[end].cuda);
        *cuda = MAX(*cuda, queries[end].cuda);
    }
    for (guint i = 0; *cuda == ANY && recorded && i < recorded->cases->len; i++) {
        Version version;
        int flavour = flavour_of(recorded->cases->pdata[i], &version);
        *cuda = version.major && version_compare(version, queries[0].low) == 0 ? flavour : ANY;
    }
    *cuda = *cuda == ANY ? cuda_flavours[0] : *cuda;
    return true;
}

/* Sets `*offline` if the index cannot be reached. */
static GArray *known_releases(Wheels wheels, gboolean *offline, const Results *recorded,
                              bool *may_lack)
{
    g_autoptr(GError) cause = NULL;
    GArray *versions = *offline ? NULL : download_list(wheels, &cause);
    if (cause)
        say("warning: %s. Going on with the releases that are known here.", cause->message);
    *offline = !versions;
    versions = versions ? versions : cache_read_index(wheels);
    *may_lack = !versions->len;
    g_autoptr(GArray) cached = cache_releases(wheels);
    g_array_append_vals(versions, cached->data, cached->len);
    for (guint i = 0; recorded && i < recorded->cases->len; i++) {
        Version version;
        int flavour = flavour_of(recorded->cases->pdata[i], &version);
        if (version.major && (flavour == ANY || flavour == wheels.cuda))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

static bool parse_end(const char *flag, const char *text, ReleaseQuery *query, GError **error)
{
    if (release_query_like(text) && release_query_parse(text, query, NULL) && !query->is_range)
        return true;
    return fail(error, EXIT_BAD_INPUT,
                "--%s: '%s' is not a release such as 2.19.3, 2.19 or latest; for builds of your "
                "own, use --builds",
                flag, text);
}

static bool list_releases(const Ends *ends, const Results *recorded, bool *may_lack,
                          GPtrArray *candidates, GError **error)
{
    const char *texts[] = {ends->good ? ends->good : "latest", ends->bad ? ends->bad : "latest"};
    ReleaseQuery queries[2];
    Wheels wheels = ends->wheels;
    if (!parse_end("good", texts[0], &queries[0], error) ||
        !parse_end("bad", texts[1], &queries[1], error) ||
        !choose_flavour(queries, recorded, &wheels.cuda, error))
        return false;
    g_autoptr(GArray) known = known_releases(wheels, ends->offline, recorded, may_lack);
    g_autoptr(GArray) both = g_array_new(FALSE, FALSE, sizeof(Version));
    for (int end = 0; end < 2; end++) {
        g_autoptr(GArray) selected = release_query_select(&queries[end], known);
        if (!selected->len)
            return fail(error, *ends->offline ? EXIT_CANNOT_MEASURE : EXIT_BAD_INPUT,
                        "%s %s for CUDA %d is not %s%s; `%s --list` shows what exists",
                        wheels.product->title, texts[end], wheels.cuda,
                        *ends->offline ? "cached or recorded" : "published",
                        queries[end].cuda == ANY && queries[!end].cuda != ANY
                            ? ", and a search stays within the other end's CUDA flavour"
                            : "",
                        wheels.product->fetch_command);
        g_array_append_vals(both, selected->data, 1);
    }
    Version bad = g_array_index(both, Version, 1);
    versions_sort(both);
    ReleaseQuery range = {g_array_index(both, Version, 0), g_array_index(both, Version, 1), true,
                          ANY};
    g_autoptr(GArray) between = release_query_select(&range, known);
    for (guint i = 0; i < between->len; i++) {
        const char *label = version_format(g_array_index(between, Version, i));
        add_candidate(candidates, label, text_format("%s+cu%d", label, wheels.cuda));
        ((Candidate *)candidates->pdata[i])->is_bad =
            version_compare(g_array_index(between, Version, i), bad) == 0;
    }
    return true;
}

GPtrArray *candidates_list(const Ends *ends, const Results *recorded, bool *may_lack,
                           GError **error)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    if (!ends->builds && !ends->good && !ends->bad)
        return fail_null(error, EXIT_BAD_INPUT, "give --good and --bad, or --builds; see --help");
    if (ends->builds ? !list_builds(ends, candidates, error)
                     : !list_releases(ends, recorded, may_lack, candidates, error))
        return NULL;
    if (candidates->len < 2)
        return fail_null(error, EXIT_BAD_INPUT, "both ends are the same library");
    return g_steal_pointer(&candidates);
}

int candidates_choose(const GPtrArray *candidates, Range range, const bool *unusable)
{
    int best = -1;
    int least = G_MAXINT;
    for (int position = range.last_old + 1; position < range.first_new; position++) {
        const Candidate *candidate = candidates->pdata[position];
        int cost = ABS(2 * position - range.last_old - range.first_new) +
                   (candidate->is_settled ? 0 : 2 * range.first_new);
        if (!unusable[position] && cost < least) {
            best = position;
            least = cost;
        }
    }
    return best;
}
