#include "model/cache.h"

#include "base/text.h"

#include <string.h>
#include <sys/utsname.h>

const Product nccl_product = {"nccl", "NCCL", "libnccl.so.2", "", "ncclmem fetch"};
const Product nvshmem_product = {"nvshmem", "NVSHMEM", "libnvshmem_host.so.3", "nvshmem/",
                                 "ncclmem fetch --nvshmem"};

const char *cache_root(void)
{
    const char *chosen = g_getenv("NCCLMEM_CACHE");
    g_autofree char *root = chosen && *chosen
                                ? g_canonicalize_filename(chosen, NULL)
                                : g_build_filename(g_get_user_cache_dir(), "ncclmem", NULL);
    return text_keep(root);
}

static const char *flavour_dir(Wheels wheels)
{
    return text_format("%s/%scu%d", cache_root(), wheels.product->cache_folder, wheels.cuda);
}

/* Its name has this machine's architecture after it, unless that is x86-64. */
static const char *flavour_file(Wheels wheels, const char *name)
{
    struct utsname system;
    uname(&system);
    const char *dir = flavour_dir(wheels);
    if (g_str_equal(system.machine, "x86_64"))
        return text_format("%s/%s", dir, name);
    return text_format("%s/%s-%s", dir, name, system.machine);
}

const char *cache_release_dir(Wheels wheels, Version version)
{
    return flavour_file(wheels, version_format(version));
}

const char *cache_wheel_library(const Product *product, const char *release_dir)
{
    return text_format("%s/nvidia/%s/lib/%s", release_dir, product->name, product->soname);
}

const char *cache_library(Wheels wheels, Version version)
{
    return cache_wheel_library(wheels.product, cache_release_dir(wheels, version));
}

GArray *cache_releases(Wheels wheels)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_autoptr(GDir) dir = g_dir_open(flavour_dir(wheels), 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));) {
        Version version;
        g_autofree char *unmarked = g_strndup(name, strcspn(name, "-"));
        if (!version_parse(unmarked, &version) || versions_contain(versions, version))
            continue;
        if (g_file_test(cache_library(wheels, version), G_FILE_TEST_IS_REGULAR))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

GArray *cache_read_index(Wheels wheels)
{
    g_autofree char *text = NULL;
    g_file_get_contents(flavour_file(wheels, "index"), &text, NULL, NULL);
    return versions_parse(text);
}

void cache_write_index(Wheels wheels, const char *versions)
{
    if (cache_prepare(wheels))
        g_file_set_contents(flavour_file(wheels, "index"), versions, -1, NULL);
}

bool cache_prepare(Wheels wheels)
{
    return g_mkdir_with_parents(flavour_dir(wheels), 0777) == 0;
}
