#include "sweep/cases/fetching.h"

#include "sweep/library/download.h"

bool request_fetch(const char *request, Wheels wheels, GError **error)
{
    const char *target = library_request_target(request);
    ReleaseQuery query;
    if (!release_query_like(target) || !release_query_parse(target, &query, NULL))
        return true;
    g_autoptr(GPtrArray) found = libraries_new();
    g_autoptr(GString) warnings = g_string_new(NULL);
    if (release_query_is_exact(&query) && library_locate(request, wheels, found, warnings, NULL))
        return true;
    g_autoptr(GString) paths = g_string_new(NULL);
    return download_query(target, wheels, paths, error);
}

static bool fetch_request(const Product *product, const char *request, void *cuda, GError **error)
{
    return request_fetch(request, (Wheels){product, *(const int *)cuda}, error);
}

bool sweeps_fetch(const GPtrArray *sweeps, int cuda, GError **error)
{
    return sweeps_visit_requests(sweeps, fetch_request, &cuda, error);
}
