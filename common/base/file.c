#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as Linux follows */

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

bool file_is_replaceable(const char *path)
{
    g_autofree char *target = file_behind_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    /* A rename would go through a file that its owner has made read-only. */
    return (access(path, W_OK) == 0 || errno == ENOENT) && access(folder, W_OK) == 0;
}

bool file_replace_with(const char *target, const char *copy)
{
    struct stat old;
    if (stat(target, &old) == 0)
        chmod(copy, old.st_mode & ACCESSPERMS); /* some file systems have no permissions */
    return rename(copy, target) == 0;
}

/* Closes the file. Sets errno. */
static bool write_and_close(FILE *file, const char *text, size_t length, bool to_disk)
{
    if (!file)
        return false;
    bool written = fwrite(text, 1, length, file) == length && fflush(file) == 0 &&
                   (!to_disk || fdatasync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

static bool replace(const char *path, const char *text, size_t length)
{
    g_autofree char *target = file_behind_links(path);
    g_autofree char *copy = g_strconcat(target, ".XXXXXX", NULL);
    int fd = file_is_replaceable(path) ? g_mkstemp_full(copy, O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (fd < 0)
        return false;
    if (write_and_close(fdopen(fd, "w"), text, length, true) && file_replace_with(target, copy))
        return true;
    int cause = errno;
    unlink(copy);
    errno = cause;
    return false;
}

bool file_write(const char *path, const char *text, size_t length, GError **error)
{
    bool is_file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS);
    return (is_file ? replace(path, text, length)
                    : write_and_close(fopen(path, "we"), text, length, false)) ||
           fail(error, EXIT_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

char *file_read_start(const char *path, size_t most, size_t *length, GError **error)
{
    g_autofree char *bytes = g_malloc(most + 1);
    FILE *file = fopen(path, "re");
    *length = file ? fread(bytes, 1, most + 1, file) : 0;
    bool is_read = (file && !ferror(file)) ||
                   fail(error, EXIT_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return is_read ? g_steal_pointer(&bytes) : NULL;
}
