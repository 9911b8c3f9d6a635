#include "sweep/library/library.h"

#include "base/text.h"
#include "profile/fingerprint.h"

#include <string.h>

Library *libraries_add(GPtrArray *libraries, const Product *product, const char *asked,
                       const char *name, const char *path)
{
    Library *library = NEW(Library, .product = product, .asked = g_intern_string(asked),
                           .name = g_intern_string(name), .path = g_intern_string(path),
                           .label = library_request_label(asked));
    g_ptr_array_add(libraries, library);
    return library;
}

/* A path with a slash before its first "=" has no label. */
const char *library_request_target(const char *request)
{
    size_t length = strcspn(request, "=/");
    return request[length] == '=' ? request + length + 1 : request;
}

const char *library_request_label(const char *request)
{
    const char *target = library_request_target(request);
    return target == request ? NULL : text_format("%.*s", (int)(target - request - 1), request);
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
    const char *label = library_request_label(request);
    if (label && !text_has(label, "^[A-Za-z0-9][A-Za-z0-9_.+-]*$"))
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
    library->path = g_intern_string(path);
    library->version = version;
    g_autofree char *build = fingerprint_build(path, error);
    library->build = g_intern_string(build);
    return build != NULL;
}

static bool is_same_build(const Library *a, const Library *b)
{
    return a->product == b->product && g_str_equal(a->build, b->build);
}

/* For one that the user gave no label. */
static bool is_rival(const Library *library, const Library *other)
{
    bool has_own_label = library_request_target(other->asked) != other->asked;
    return !has_own_label && library->product == other->product && !is_same_build(library, other) &&
           version_compare(library->version, other->version) == 0;
}

/* The version, plus as much of the build as tells it from the others of that version. */
static const char *default_label(const GPtrArray *libraries, const Library *library)
{
    size_t flavour_length = strcspn(library->build, " ");
    size_t length = 0;
    FOR_EACH (const Library, other, libraries) {
        if (!is_rival(library, other))
            continue;
        bool same_flavour = strncmp(library->build, other->build, flavour_length + 1) == 0;
        length = MAX(length, same_flavour ? strlen(library->build) : flavour_length);
    }
    g_autofree char *label = g_strdup_printf("%s%s%.*s", version_format(library->version),
                                             length ? "+" : "", (int)length, library->build);
    return g_intern_string(g_strdelimit(label, " ", '-'));
}

bool libraries_label(GPtrArray *libraries, GError **error)
{
    for (guint i = 0; i < libraries->len; i++) {
        Library *library = libraries->pdata[i];
        library->label = library->label ? library->label : default_label(libraries, library);
        for (guint j = 0; j < i; j++) {
            const Library *other = libraries->pdata[j];
            if (g_str_equal(other->label, library->label) && other->product == library->product &&
                !is_same_build(other, library))
                return fail(error, EXIT_BAD_INPUT, "two libraries have the label '%s'",
                            library->label);
        }
    }
    return true;
}
