/* The names of a recording's frames. */
#include "profile/sources.h"

#include "base/text.h"
#include "model/cache.h"
#include "profile/fingerprint.h"
#include "profile/functions.h"

static const Functions *read_if_same(const char *path, const char *build_id)
{
    g_autofree char *found = fingerprint_identity(path);
    return g_strcmp0(found, build_id) == 0 ? functions_read(path) : NULL;
}

static const Functions *read_from_cache(const Product *product, const char *build_id)
{
    const Functions *functions = NULL;
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        Wheels wheels = {product, cuda_flavours[i]};
        g_autoptr(GArray) releases = cache_releases(wheels);
        FOR_EACH_IN (const Version, release, releases)
            functions =
                functions ? functions : read_if_same(cache_library(wheels, *release), build_id);
    }
    return functions;
}

/* Each library is read once, and kept for all ranks and recordings. */
static const Functions *functions_of(const LoadedLibrary *library)
{
    static GHashTable *known;
    known = known ? known : g_hash_table_new(NULL, NULL);
    const char *key = text_format("%s%s", library->build_id, library->path);
    if (g_hash_table_contains(known, key))
        return g_hash_table_lookup(known, key);
    const Functions *functions = read_if_same(library->path, library->build_id);
    if (!functions && library->owner == OWNER_NCCL)
        functions = read_from_cache(&nccl_product, library->build_id);
    if (!functions && library->owner == OWNER_NVSHMEM)
        functions = read_from_cache(&nvshmem_product, library->build_id);
    g_hash_table_insert(known, (char *)key, (Functions *)functions);
    return functions;
}

bool library_has_names(const LoadedLibrary *library)
{
    return functions_of(library) != NULL;
}

const char *frame_name(const Process *process, const Frame *frame)
{
    const Functions *functions = functions_of(process_library(process, frame->library));
    /* A return address may be just past the end of the function that made the call. */
    g_autofree char *name = functions ? functions_name(functions, frame->offset - 1) : NULL;
    return name ? text_printable(name) : NULL;
}
