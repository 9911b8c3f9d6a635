#include "model/cache.h"

#include <string.h>
#include <sys/utsname.h>

const Product nccl_product = {"nccl", "NCCL", "libnccl.so.2", "", "ncclmem fetch"};
const Product nvshmem_product = {"nvshmem", "NVSHMEM", "libnvshmem_host.so.3", "nvshmem/",
                                 "ncclmem fetch --nvshmem"};

char *cache_root(void)
{
    const char *chosen = g_getenv("NCCLMEM_CACHE");
    if (chosen && *chosen)
        return g_canonicalize_filename(chosen, NULL);
    return g_build_filename(g_get_user_cache_dir(), "ncclmem", NULL);
}

static char *flavour_dir(Wheels wheels)
{
    g_autofree char *root = cache_root();
    return g_strdup_printf("%s/%scu%d", root, wheels.product->cache_folder, wheels.cuda);
}

/* Its name has this machine's architecture after it, unless that is x86-64. */
static char *flavour_file(Wheels wheels, const char *name)
{
    struct utsname system;
    uname(&system);
    g_autofree char *dir = flavour_dir(wheels);
    if (g_str_equal(system.machine, "x86_64"))
        return g_build_filename(dir, name, NULL);
    return g_strdup_printf("%s/%s-%s", dir, name, system.machine);
}

char *cache_release_dir(Wheels wheels, Version version)
{
    g_autofree char *name = version_format(version);
    return flavour_file(wheels, name);
}

char *cache_wheel_library(const Product *product, const char *release_dir)
{
    return g_build_filename(release_dir, "nvidia", product->name, "lib", product->soname, NULL);
}

char *cache_library(Wheels wheels, Version version)
{
    g_autofree char *release_dir = cache_release_dir(wheels, version);
    return cache_wheel_library(wheels.product, release_dir);
}

GArray *cache_releases(Wheels wheels)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_autofree char *path = flavour_dir(wheels);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));) {
        Version version;
        g_autofree char *unmarked = g_strndup(name, strcspn(name, "-"));
        if (!version_parse(unmarked, &version) || versions_contain(versions, version))
            continue;
        g_autofree char *library = cache_library(wheels, version);
        if (g_file_test(library, G_FILE_TEST_IS_REGULAR))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

GArray *cache_read_index(Wheels wheels)
{
    g_autofree char *path = flavour_file(wheels, "index");
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return versions_parse(text);
}

void cache_write_index(Wheels wheels, const char *versions)
{
    g_autofree char *path = flavour_file(wheels, "index");
    if (cache_prepare(wheels))
        g_file_set_contents(path, versions, -1, NULL);
}

bool cache_prepare(Wheels wheels)
{
    g_autofree char *dir = flavour_dir(wheels);
    return g_mkdir_with_parents(dir, 0777) == 0;
}
