/* The libraries that can be measured: the system's, and the newest of each flavour in the cache. */
#include "doctor/probe.h"

#include "sweep/library/library.h"

/* The first library that an item stands for, as a worker has loaded it. */
static Library *load(const Probe *probe, const Product *product, const char *item,
                     GPtrArray *libraries, GError **error)
{
    g_autoptr(GString) warnings = g_string_new(NULL);
    if (!library_locate(item, (Wheels){product, ANY}, libraries, warnings, error))
        return NULL;
    Library *library = libraries->pdata[0];
    Request request = {.kind = product == &nccl_product ? REQUEST_LOAD_NCCL : REQUEST_LOAD_NVSHMEM};
    g_strlcpy(request.path, library->path, sizeof request.path);
    g_autoptr(Child) child = child_start_asking(&request, probe->timeout_s);
    child_wait(child);
    if (child->reply.status != STATUS_OK) {
        g_autofree char *cause = child_note(child);
        error_set(error, EXIT_CANNOT_MEASURE, "%s", cause);
        return NULL;
    }
    Version version = version_from_code(child->reply.library.version_code);
    return library_identify(library, child->reply.library.path, version, error) ? library : NULL;
}

static void try_item(Probe *probe, const Product *product, const char *item, const char *origin,
                     const char *advice)
{
    g_autoptr(GPtrArray) libraries = libraries_new();
    g_autoptr(GError) error = NULL;
    const Library *library = load(probe, product, item, libraries, &error);
    if (!library) {
        found_trouble(probe->diagnoses, HEALTH_NOTE, product->title, advice, "%s: %s", origin,
                      error->message);
        return;
    }
    g_autofree char *version = version_format(library->version);
    found_ok(probe->diagnoses, product->title, "%s: %s (%s), %s", origin, version, library->build,
             library->path);
    if (product == &nccl_product && !diagnoses_find(probe->diagnoses, HEALTH_OK, TOPIC_TRIAL)) {
        found_ok(probe->diagnoses, TOPIC_TRIAL, "%s", item);
        probe->version = library->version;
    }
}

static void try_newest_cached(Probe *probe, Wheels wheels)
{
    g_autoptr(GArray) cached = cache_releases(wheels);
    if (!cached->len)
        return;
    g_autofree char *newest = version_format(g_array_index(cached, Version, cached->len - 1));
    g_autofree char *item = g_strdup_printf("%s+cu%d", newest, wheels.cuda);
    g_autofree char *origin =
        g_strdup_printf("newest of %u cached for CUDA %d", cached->len, wheels.cuda);
    if (probe->newest_cuda != ANY && wheels.cuda > probe->newest_cuda) {
        g_autofree char *advice = g_strdup_printf(
            "Update the driver, or fetch and measure with --cuda %d.", probe->newest_cuda);
        found_trouble(probe->diagnoses, HEALTH_NOTE, wheels.product->title, advice,
                      "the driver is too old for the wheels cached for CUDA %d", wheels.cuda);
        return;
    }
    try_item(probe, wheels.product, item, origin, "Remove its folder, and fetch it again.");
}

static void try_product(Probe *probe, const Product *product)
{
    g_autofree char *advice =
        g_strdup_printf("Give --%s a virtualenv, or a release from `%s latest`.", product->name,
                        product->fetch_command);
    try_item(probe, product, "system", "system", advice);
    for (int i = 0; i < CUDA_FLAVOURS; i++)
        try_newest_cached(probe, (Wheels){product, cuda_flavours[i]});
}

void probe_libraries(Probe *probe)
{
    if (probe->nccl)
        try_item(probe, &nccl_product, probe->nccl, "--nccl", "");
    else
        try_product(probe, &nccl_product);
    if (!diagnoses_find(probe->diagnoses, HEALTH_OK, TOPIC_TRIAL))
        found_trouble(probe->diagnoses, HEALTH_FAILED, "NCCL",
                      "Run `ncclmem fetch latest`, with a cache that every node shares, or name a "
                      "library with --nccl.",
                      "there is none to measure");
    try_product(probe, &nvshmem_product);
}
