/* Finds the files that an item of --nccl or --nvshmem stands for. */
#include "sweep/library/library.h"

#include "base/text.h"
#include "profile/fingerprint.h"

#include <glob.h>
#include <string.h>

static void warn_of_gaps(const char *request, const ReleaseQuery *query, Wheels wheels,
                         const GArray *selected, GString *warnings)
{
    g_autoptr(GArray) index = cache_read_index(wheels);
    g_autoptr(GArray) published = release_query_select(query, index);
    g_autoptr(StringSet) missing = string_set_new();
    FOR_EACH_IN (const Version, version, published) {
        if (!versions_contain(selected, *version))
            string_set_add(missing, version_format(*version));
    }
    const char *names = string_set_join(missing, " ");
    if (*names && warnings)
        g_string_append_printf(warnings,
                               "warning: %s leaves out what is not cached; run `%s --cuda %d %s`\n",
                               request, wheels.product->fetch_command, wheels.cuda, names);
}

static bool is_better_selection(const GArray *a, const GArray *b)
{
    if (a->len != b->len || !a->len)
        return a->len > b->len;
    return version_compare(g_array_index(a, Version, a->len - 1),
                           g_array_index(b, Version, b->len - 1)) > 0;
}

/* The cached releases that a query selects, from the flavour that has the most, then the newest. */
static GArray *select_cached(const ReleaseQuery *query, Wheels *wheels)
{
    GArray *best = g_array_new(FALSE, FALSE, sizeof(Version));
    int wanted = wheels->cuda;
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        if (wanted != ANY && wanted != cuda_flavours[i])
            continue;
        g_autoptr(GArray) cached = cache_releases((Wheels){wheels->product, cuda_flavours[i]});
        g_autoptr(GArray) selected = release_query_select(query, cached);
        if (is_better_selection(selected, best)) {
            g_array_unref(best);
            best = g_steal_pointer(&selected);
            wheels->cuda = cuda_flavours[i];
        }
    }
    return best;
}

/* A range that has lost an end would quietly measure less, unless that end was never published. */
static bool has_end(Version end, const GArray *selected, Wheels wheels)
{
    g_autoptr(GArray) index = cache_read_index(wheels);
    return versions_contain(selected, end) || (index->len && !versions_contain(index, end));
}

static bool locate_releases(const char *request, Wheels wheels, GPtrArray *libraries,
                            GString *warnings, GError **error)
{
    const char *target = library_request_target(request);
    ReleaseQuery query;
    if (!release_query_parse(target, &query, error))
        return false;
    if (query.cuda != ANY)
        wheels.cuda = query.cuda;
    g_autoptr(GArray) selected = select_cached(&query, &wheels);
    if (!selected->len || !has_end(query.low, selected, wheels) ||
        !has_end(query.high, selected, wheels)) {
        const char *flag = wheels.cuda == query.cuda ? "" : text_format("--cuda %d ", wheels.cuda);
        return fail(error, EXIT_CANNOT_MEASURE, "%s %s is not %sin the cache (%s); run `%s %s%s`",
                    wheels.product->title, target, selected->len ? "all " : "", cache_root(),
                    wheels.product->fetch_command, flag, target);
    }
    warn_of_gaps(target, &query, wheels, selected, warnings);
    FOR_EACH_IN (const Version, version, selected) {
        const char *path = cache_library(wheels, *version);
        libraries_add(libraries, wheels.product, request, version_format(*version), path);
    }
    return true;
}

/* The library of a prefix, a build tree, a virtualenv or a site-packages folder, or NULL. */
static char *find_in_folder(const char *folder, const Product *product)
{
    static const char *const places[] = {
        ".",
        "lib*/python*/*-packages/nvidia/*/lib",
        "nvidia/*/lib",
        "lib",
        "lib64",
        "lib/*-linux-gnu",
        "build/lib",
    };
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *c = folder; *c; c++)
        g_string_append_printf(literal, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);

    char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && !found; i++) {
        g_autofree char *pattern = g_build_filename(literal->str, places[i], product->soname, NULL);
        glob_t matches = {0};
        if (glob(pattern, 0, NULL, &matches) == 0)
            found = g_canonicalize_filename(matches.gl_pathv[0], NULL);
        globfree(&matches);
    }
    return found;
}

static bool locate_path(const char *request, const Product *product, GPtrArray *libraries,
                        GError **error)
{
    const char *target = library_request_target(request);
    /* The shell does not expand a tilde after "LABEL=" or a comma. */
    g_autofree char *path = g_str_has_prefix(target, "~/")
                                ? g_build_filename(g_get_home_dir(), target + 2, NULL)
                                : g_canonicalize_filename(target, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_CANNOT_MEASURE,
                    "%s does not exist; --%s takes versions, ranges, `system` and paths", path,
                    product->name);
    g_autofree char *file =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? find_in_folder(path, product) : g_strdup(path);
    if (!file)
        return fail(error, EXIT_CANNOT_MEASURE,
                    "found no %s under %s; give the path of the library itself", product->soname,
                    path);
    libraries_add(libraries, product, request, target, file);
    return true;
}

bool library_locate(const char *request, Wheels wheels, GPtrArray *libraries, GString *warnings,
                    GError **error)
{
    const char *target = library_request_target(request);
    if (g_str_equal(target, "system") || g_str_equal(target, SYSTEM_IF_ANY))
        return libraries_add(libraries, wheels.product, request, "system", wheels.product->soname);
    return release_query_like(target) ? locate_releases(request, wheels, libraries, warnings, error)
                                      : locate_path(request, wheels.product, libraries, error);
}

const char *libraries_missing_pythons(const GPtrArray *libraries, bool only_for_system)
{
    const char *folder = g_getenv(g_getenv("VIRTUAL_ENV") ? "VIRTUAL_ENV" : "CONDA_PREFIX");
    bool matters = false;
    FOR_EACH (const Library, library, libraries)
        matters |= library->product == &nccl_product &&
                   (!only_for_system || g_str_equal(library->name, "system"));
    g_autofree char *path =
        matters && folder && *folder ? find_in_folder(folder, &nccl_product) : NULL;
    g_autofree char *build = path ? fingerprint_build(path, NULL) : NULL;
    for (guint i = 0; build && i < libraries->len; i++) {
        if (g_str_equal(((const Library *)libraries->pdata[i])->build, build))
            return NULL;
    }
    return build ? folder : NULL;
}
