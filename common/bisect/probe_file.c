#include "bisect/probe_file.h"

#include "base/file.h"
#include "results/csv/reader.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_rows(const char *path)
{
    struct stat file;
    return path && stat(path, &file) == 0 && file.st_size > 0;
}

Results *probe_file_read(const char *path, GError **error)
{
    return has_rows(path) ? results_read(path, error) : results_new("");
}

typedef struct {
    const Results *known;
    GString *rows; /* of the other cases */
} Selection;

static bool select_row(const Row *row, guint line G_GNUC_UNUSED, void *data,
                       GError **error G_GNUC_UNUSED)
{
    const Selection *selection = data;
    if (!results_find(selection->known, row_key(row), row->label))
        row_write(row, selection->rows);
    return true;
}

static bool append_locked(const char *path, const char *probe, GError **error)
{
    g_autoptr(Results) known = probe_file_read(path, error);
    g_autoptr(GString) rows = g_string_new(NULL);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!known || !g_file_get_contents(probe, &text, &length, error) ||
        !rows_read_text(text, length, probe, select_row, &(Selection){known, rows}, error))
        return false;
    if (!rows->len)
        return true;
    g_autofree char *old = NULL;
    gsize old_length = 0;
    if (has_rows(path) && !g_file_get_contents(path, &old, &old_length, error))
        return false;
    g_autoptr(GString) all = g_string_new_len(old, (gssize)old_length);
    g_autoptr(GString) header = g_string_new(NULL);
    row_write_header(header);
    if (all->len && all->str[all->len - 1] != '\n')
        g_string_append_c(all, '\n');
    /* Under other columns, ours go on as if two files had been joined. */
    if (!g_strstr_len(all->str, (gssize)all->len, header->str))
        g_string_append(all, header->str);
    g_string_append(all, rows->str);
    g_autoptr(Results) check = results_read_text(all->str, all->len, path, error);
    return check && file_write(path, all->str, all->len, error);
}

bool probe_file_append(const char *path, const char *probe, GError **error)
{
    if (!path)
        return true;
    /* Another search may share the file. That is replaced, so the lock is on its folder. */
    g_autofree char *target = file_behind_links(path);
    g_autofree char *folder = g_path_get_dirname(target);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX); /* some file systems cannot, and go unguarded */
    bool done = append_locked(path, probe, error);
    if (lock >= 0)
        close(lock);
    if (!done)
        g_prefix_error(error, "cannot add to %s, which is unchanged: ", path);
    return done;
}
