#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as Linux follows */
#define MOST_BYTES (1 << 20)

char *file_behind_links(const char *path)
{
    char *name = g_strdup(path);
    for (int links = 0; links < MOST_LINKS; links++) {
        g_autofree char *target = g_file_read_link(name, NULL);
        if (!target)
            break;
        g_autofree char *folder = g_path_get_dirname(name);
        g_free(name);
        name = g_path_is_absolute(target) || g_str_equal(folder, ".")
                   ? g_strdup(target)
                   : g_build_filename(folder, target, NULL);
    }
    return name;
}

bool file_is_same(const char *one, const char *other)
{
    g_autofree char *first = g_canonicalize_filename(one, NULL);
    g_autofree char *second = g_canonicalize_filename(other, NULL);
    struct stat a;
    struct stat b;
    return g_str_equal(first, second) || (stat(one, &a) == 0 && stat(other, &b) == 0 &&
                                          a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

bool file_is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool cannot_write(const char *path, GError **error)
{
    return fail(error, EXIT_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

bool file_check_replaceable(const char *path, GError **error)
{
    g_autofree char *target = file_behind_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    if (g_str_has_suffix(path, ".xz"))
        return fail(error, EXIT_BAD_INPUT, "cannot write %s: packed files are only read", path);
    /* A rename would go through a file that its owner has made read-only. */
    return ((access(path, W_OK) == 0 || errno == ENOENT) && access(folder, W_OK) == 0) ||
           cannot_write(path, error);
}

static bool replace(const char *path, const char *text, size_t length, GError **error)
{
    if (!file_check_replaceable(path, error))
        return false;
    g_autofree char *target = file_behind_links(path);
    struct stat old;
    bool exists = stat(target, &old) == 0;
    int mode = exists ? (int)(old.st_mode & ACCESSPERMS) : 0666;
    if (!g_file_set_contents_full(target, text, (gssize)length,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  mode, error))
        return fail_in(error, "cannot write %s: ", path);
    if (exists)
        chmod(target, mode); /* the umask may have narrowed it */
    return true;
}

bool file_write(const char *path, const char *text, size_t length, GError **error)
{
    if (!file_is_stream(path))
        return replace(path, text, length, error);
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(text, 1, length, file) == length;
    return (file && fclose(file) == 0 && written) || cannot_write(path, error);
}

char *file_read(const char *path, size_t *length, GError **error)
{
    g_autofree char *bytes = g_malloc(MOST_BYTES + 1);
    FILE *file = fopen(path, "re");
    *length = file ? fread(bytes, 1, MOST_BYTES + 1, file) : 0;
    bool is_read = (file && !ferror(file)) ||
                   fail(error, EXIT_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    if (is_read && *length > MOST_BYTES)
        is_read = fail(error, EXIT_BAD_INPUT, "cannot read %s: it is over 1 MiB", path);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}
