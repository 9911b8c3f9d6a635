#include "library/library.h"

#include "base/text.h"
#include "library/cache.h"
#include "library/fingerprint.h"

#include <glob.h>
#include <string.h>

Library *library_new(const char *request, const char *path)
{
    Library *library = g_new0(Library, 1);
    library->request = g_strdup(request);
    library->path = g_strdup(path);
    return library;
}

void library_free(Library *library)
{
    if (!library)
        return;
    g_free(library->request);
    g_free(library->path);
    g_free(library->label);
    g_free(library->build);
    g_free(library);
}

/* Returns what follows "LABEL=". A path with a slash before its first "=" has no label. */
static const char *split_label(const char *request, char **label)
{
    size_t length = strcspn(request, "=/");
    if (request[length] != '=')
        return request;
    *label = g_strndup(request, length);
    return request + length + 1;
}

bool library_check_request(const char *request, GError **error)
{
    g_autofree char *label = NULL;
    const char *target = split_label(request, &label);
    if (label && !g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.+-]*$", label,
                                       G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return fail(error, EXIT_BAD_INPUT,
                    "'%s': a label starts with a letter or digit, and may hold _ . + and -",
                    request);
    if (!*target)
        return fail(error, EXIT_BAD_INPUT, "'%s' names no library", request);
    ReleaseQuery query = {0};
    if (release_query_like(target) && !release_query_parse(target, &query, error))
        return false;
    if (label && query.is_range)
        return fail(error, EXIT_BAD_INPUT, "'%s': a label names one library, not a range", request);
    return true;
}

static void warn_of_gaps(const char *request, const ReleaseQuery *query, int cuda,
                         const GArray *selected, GString *warnings)
{
    g_autoptr(GArray) index = cache_read_index(cuda);
    g_autoptr(GArray) published = release_query_select(query, index);
    g_autoptr(StringSet) missing = string_set_new();
    for (guint i = 0; i < published->len; i++) {
        Version version = g_array_index(published, Version, i);
        g_autofree char *name = version_format(version);
        if (!versions_contain(selected, version))
            string_set_add(missing, name);
    }
    g_autofree char *names = string_set_join(missing, " ");
    if (*names)
        g_string_append_printf(warnings,
                               "warning: %s leaves out what is not cached; run `ncclmem fetch "
                               "--cuda %d %s`\n",
                               request, cuda, names);
}

static bool is_better_selection(const GArray *a, const GArray *b)
{
    if (a->len != b->len || !a->len)
        return a->len > b->len;
    return version_compare(g_array_index(a, Version, a->len - 1),
                           g_array_index(b, Version, b->len - 1)) > 0;
}

/* The cached releases that a query selects, from the flavour that has the most, then the newest. */
static GArray *select_cached(const ReleaseQuery *query, int *cuda)
{
    GArray *best = g_array_new(FALSE, FALSE, sizeof(Version));
    int wanted = *cuda;
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        if (wanted != ANY && wanted != cuda_flavours[i])
            continue;
        g_autoptr(GArray) cached = cache_releases(cuda_flavours[i]);
        g_autoptr(GArray) selected = release_query_select(query, cached);
        if (is_better_selection(selected, best)) {
            g_array_unref(best);
            best = g_steal_pointer(&selected);
            *cuda = cuda_flavours[i];
        }
    }
    return best;
}

/* A range that has lost an end would quietly measure less, unless that end was never published. */
static bool has_end(Version end, const GArray *selected, int cuda)
{
    g_autoptr(GArray) index = cache_read_index(cuda);
    return versions_contain(selected, end) || (index->len && !versions_contain(index, end));
}

static bool locate_releases(const char *request, int cuda, GPtrArray *libraries, GString *warnings,
                            GError **error)
{
    ReleaseQuery query;
    if (!release_query_parse(request, &query, error))
        return false;
    if (query.cuda != ANY)
        cuda = query.cuda;
    g_autoptr(GArray) selected = select_cached(&query, &cuda);
    if (!selected->len || !has_end(query.low, selected, cuda) ||
        !has_end(query.high, selected, cuda)) {
        g_autofree char *root = cache_root();
        g_autofree char *flag =
            cuda == query.cuda ? g_strdup("") : g_strdup_printf("--cuda %d ", cuda);
        return fail(error, EXIT_CANNOT_MEASURE,
                    "NCCL %s is not %sin the cache (%s); run `ncclmem fetch %s%s`", request,
                    selected->len ? "all " : "", root, flag, request);
    }
    warn_of_gaps(request, &query, cuda, selected, warnings);
    for (guint i = 0; i < selected->len; i++) {
        Version version = g_array_index(selected, Version, i);
        g_autofree char *name = version_format(version);
        g_autofree char *release_dir = cache_release_dir(cuda, version);
        g_autofree char *path = cache_wheel_library(release_dir);
        g_ptr_array_add(libraries, library_new(name, path));
    }
    return true;
}

/* The NCCL of a prefix, a build tree, a virtualenv or a site-packages folder, or NULL. */
static char *find_in_folder(const char *folder)
{
    static const char *const places[] = {
        ".",
        "lib*/python*/*-packages/nvidia/nccl/lib",
        "nvidia/nccl/lib",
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
        g_autofree char *pattern = g_build_filename(literal->str, places[i], "libnccl.so.2", NULL);
        glob_t matches = {0};
        if (glob(pattern, 0, NULL, &matches) == 0)
            found = g_canonicalize_filename(matches.gl_pathv[0], NULL);
        globfree(&matches);
    }
    return found;
}

static bool locate_path(const char *request, GPtrArray *libraries, GError **error)
{
    /* The shell does not expand a tilde after "LABEL=" or a comma. */
    g_autofree char *path = g_str_has_prefix(request, "~/")
                                ? g_build_filename(g_get_home_dir(), request + 2, NULL)
                                : g_canonicalize_filename(request, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_CANNOT_MEASURE,
                    "%s does not exist; --nccl takes versions, ranges, `system` and paths", path);
    g_autofree char *file =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? find_in_folder(path) : g_strdup(path);
    if (!file)
        return fail(error, EXIT_CANNOT_MEASURE,
                    "found no libnccl.so.2 under %s; give the path of the library itself", path);
    g_ptr_array_add(libraries, library_new(request, file));
    return true;
}

bool library_locate(const char *request, int cuda, GPtrArray *libraries, GString *warnings,
                    GError **error)
{
    g_autofree char *label = NULL;
    const char *target = split_label(request, &label);
    if (g_str_equal(target, "system"))
        g_ptr_array_add(libraries, library_new(target, "libnccl.so.2"));
    else if (release_query_like(target) ? !locate_releases(target, cuda, libraries, warnings, error)
                                        : !locate_path(target, libraries, error))
        return false;
    Library *last = libraries->pdata[libraries->len - 1];
    last->label = g_steal_pointer(&label);
    return true;
}

bool library_identify(Library *library, const char *path, Version version, GError **error)
{
    g_free(library->path);
    library->path = g_strdup(path);
    library->version = version;
    library->build = fingerprint_build(path, error);
    return library->build != NULL;
}

static bool same_version_unlabelled(const Library *a, const Library *b)
{
    return !a->label && !b->label && version_compare(a->version, b->version) == 0;
}

static void drop_repeats(GPtrArray *libraries)
{
    for (guint i = 0; i < libraries->len; i++) {
        const Library *kept = libraries->pdata[i];
        for (guint j = libraries->len - 1; j > i; j--) {
            const Library *other = libraries->pdata[j];
            if (same_version_unlabelled(kept, other) && g_str_equal(kept->build, other->build))
                g_ptr_array_remove_index(libraries, j);
        }
    }
}

/* The version, plus as much of the build as tells it from the others of that version. */
static char *default_label(const GPtrArray *libraries, const Library *library)
{
    size_t flavour_length = strcspn(library->build, " ");
    size_t length = 0;
    for (guint i = 0; i < libraries->len; i++) {
        const Library *other = libraries->pdata[i];
        if (other == library || !same_version_unlabelled(library, other))
            continue;
        bool same_flavour = strncmp(library->build, other->build, flavour_length + 1) == 0;
        length = MAX(length, same_flavour ? strlen(library->build) : flavour_length);
    }
    g_autofree char *version = version_format(library->version);
    char *label =
        g_strdup_printf("%s%s%.*s", version, length ? "+" : "", (int)length, library->build);
    return g_strdelimit(label, " ", '-');
}

bool libraries_label(GPtrArray *libraries, GError **error)
{
    drop_repeats(libraries);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        char *label = library->label ? g_strdup(library->label) : default_label(libraries, library);
        bool taken = g_ptr_array_find_with_equal_func(labels, label, g_str_equal, NULL);
        g_ptr_array_add(labels, label);
        if (taken)
            return fail(error, EXIT_BAD_INPUT, "--nccl: two libraries have the label '%s'", label);
    }
    for (guint i = 0; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        g_free(library->label);
        library->label = g_strdup(labels->pdata[i]);
    }
    return true;
}
