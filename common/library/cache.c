#include "library/cache.h"

#include <errno.h>

char *cache_root(void)
{
    const char *chosen = g_getenv("NCCLMEM_CACHE");
    if (chosen && *chosen)
        return g_canonicalize_filename(chosen, NULL);
    return g_build_filename(g_get_user_cache_dir(), "ncclmem", NULL);
}

char *cache_flavour_dir(int cuda)
{
    g_autofree char *root = cache_root();
    return g_strdup_printf("%s/cu%d", root, cuda);
}

static char *flavour_file(int cuda, const char *name)
{
    g_autofree char *dir = cache_flavour_dir(cuda);
    return g_build_filename(dir, name, NULL);
}

char *cache_release_dir(int cuda, Version version)
{
    g_autofree char *name = version_format(version);
    return flavour_file(cuda, name);
}

char *cache_wheel_library(const char *release_dir)
{
    return g_build_filename(release_dir, "nvidia", "nccl", "lib", "libnccl.so.2", NULL);
}

GArray *cache_releases(int cuda)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_autofree char *path = cache_flavour_dir(cuda);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));) {
        Version version;
        if (!version_parse(name, &version))
            continue;
        g_autofree char *release_dir = cache_release_dir(cuda, version);
        g_autofree char *library = cache_wheel_library(release_dir);
        if (g_file_test(library, G_FILE_TEST_IS_REGULAR))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

GArray *cache_read_index(int cuda)
{
    GArray *versions = g_array_new(FALSE, FALSE, sizeof(Version));
    g_autofree char *path = flavour_file(cuda, "index");
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return versions;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        Version version;
        if (version_parse(*line, &version))
            g_array_append_val(versions, version);
    }
    versions_sort(versions);
    return versions;
}

bool cache_write_index(int cuda, const GArray *versions, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < versions->len; i++) {
        g_autofree char *name = version_format(g_array_index(versions, Version, i));
        g_string_append_printf(text, "%s\n", name);
    }
    g_autofree char *path = flavour_file(cuda, "index");
    return cache_prepare(cuda, error) && g_file_set_contents(path, text->str, -1, error);
}

bool cache_prepare(int cuda, GError **error)
{
    g_autofree char *dir = cache_flavour_dir(cuda);
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT,
                    "cannot create %s: %s; set NCCLMEM_CACHE to a folder that you can write", dir,
                    g_strerror(errno));
    return true;
}
