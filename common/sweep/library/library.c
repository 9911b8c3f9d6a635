#include "sweep/library/library.h"

#include "profile/fingerprint.h"

#include <string.h>

static void library_free(gpointer data)
{
    Library *library = data;
    g_free(library->asked);
    g_free(library->name);
    g_free(library->path);
    g_free(library->label);
    g_free(library->build);
    g_free(library);
}

GPtrArray *libraries_new(void)
{
    return g_ptr_array_new_with_free_func(library_free);
}

Library *libraries_add(GPtrArray *libraries, const Product *product, const char *asked,
                       const char *name, const char *path)
{
    Library *library = g_new(Library, 1);
    *library = (Library){.product = product,
                         .asked = g_strdup(asked),
                         .name = g_strdup(name),
                         .path = g_strdup(path),
                         .label = library_request_label(asked)};
    g_ptr_array_add(libraries, library);
    return library;
}

GPtrArray *libraries_for(const GPtrArray *libraries, const Product *product, const char *asked)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        if (library->product == product && g_str_equal(library->asked, asked))
            g_ptr_array_add(found, library);
    }
    return found;
}

/* A path with a slash before its first "=" has no label. */
const char *library_request_target(const char *request)
{
    size_t length = strcspn(request, "=/");
    return request[length] == '=' ? request + length + 1 : request;
}

char *library_request_label(const char *request)
{
    const char *target = library_request_target(request);
    return target == request ? NULL : g_strndup(request, target - request - 1);
}

char *library_request_from(const char *request, const char *folder)
{
    const char *target = library_request_target(request);
    if (!*target || g_str_equal(target, "system") || release_query_like(target) ||
        strchr("/~", *target) || g_str_equal(folder, "."))
        return g_strdup(request);
    return g_strdup_printf("%.*s%s/%s", (int)(target - request), request, folder, target);
}

bool library_check_request(const char *request, GError **error)
{
    const char *target = library_request_target(request);
    g_autofree char *label = library_request_label(request);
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

bool library_check_single(const char *request, GError **error)
{
    ReleaseQuery query;
    if (strchr(request, ',') || (release_query_parse(request, &query, NULL) && query.is_range))
        return fail(error, EXIT_BAD_INPUT, "'%s' is more than one library; name one", request);
    return library_check_request(request, error);
}

bool library_identify(Library *library, const char *path, Version version, GError **error)
{
    g_free(library->path);
    library->path = g_strdup(path);
    library->version = version;
    library->build = fingerprint_build(path, error);
    return library->build != NULL;
}

static bool is_same_build(const Library *a, const Library *b)
{
    return a->product == b->product && g_str_equal(a->build, b->build);
}

static bool rivals_for_label(const Library *a, const Library *b)
{
    return !a->label && !b->label && a->product == b->product && !is_same_build(a, b) &&
           version_compare(a->version, b->version) == 0;
}

/* The version, plus as much of the build as tells it from the others of that version. */
static char *default_label(const GPtrArray *libraries, const Library *library)
{
    size_t flavour_length = strcspn(library->build, " ");
    size_t length = 0;
    for (guint i = 0; i < libraries->len; i++) {
        const Library *other = libraries->pdata[i];
        if (!rivals_for_label(library, other))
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
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < libraries->len; i++) {
        const Library *library = libraries->pdata[i];
        char *label = library->label ? g_strdup(library->label) : default_label(libraries, library);
        guint first = 0;
        g_ptr_array_add(labels, label);
        g_ptr_array_find_with_equal_func(labels, label, g_str_equal, &first);
        const Library *other = libraries->pdata[first];
        if (other->product == library->product && !is_same_build(other, library))
            return fail(error, EXIT_BAD_INPUT, "two libraries have the label '%s'", label);
    }
    for (guint i = 0; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        g_free(library->label);
        library->label = g_strdup(labels->pdata[i]);
    }
    return true;
}
