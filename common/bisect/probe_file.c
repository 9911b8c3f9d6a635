#include "bisect/probe_file.h"

#include "base/file.h"
#include "results/csv/reader.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

ProbeFile *probe_file_open(const char *path, GError **error)
{
    g_autoptr(ProbeFile) probe_file = g_new(ProbeFile, 1);
    *probe_file = (ProbeFile){g_strdup(path), g_string_new(NULL), NULL};
    g_autofree char *text = NULL;
    gsize length = 0;
    struct stat file;
    bool has_rows = path && stat(path, &file) == 0 && file.st_size > 0;
    /* The reader comes first, as it refuses what is too large to hold. */
    probe_file->results = has_rows ? results_read(path, error) : results_new("");
    if (!probe_file->results || (has_rows && !g_file_get_contents(path, &text, &length, error)))
        return NULL;
    g_string_append_len(probe_file->text, text, (gssize)length);
    return g_steal_pointer(&probe_file);
}

void probe_file_free(ProbeFile *probe_file)
{
    if (!probe_file)
        return;
    g_free(probe_file->path);
    g_string_free(probe_file->text, TRUE);
    results_free(probe_file->results);
    g_free(probe_file);
}

typedef struct {
    const char *label;    /* only this one, if not NULL */
    const Results *known; /* none of these cases, if not NULL */
    GString *rows;
} Selection;

static bool select_row(const Row *row, guint line G_GNUC_UNUSED, void *data,
                       GError **error G_GNUC_UNUSED)
{
    const Selection *selection = data;
    if (selection->label ? g_str_equal(row->label, selection->label)
                         : !results_find(selection->known, row_key(row), row->label))
        row_write(row, selection->rows);
    return true;
}

static bool select_rows(const char *text, gsize length, const char *path, Selection selection,
                        GError **error)
{
    return !length || rows_read_text(text, length, path, select_row, &selection, error);
}

bool probe_file_extract(const ProbeFile *probe_file, const char *label, const char *path,
                        GError **error)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    row_write_header(rows);
    gsize empty = rows->len;
    return select_rows(probe_file->text->str, probe_file->text->len, probe_file->path,
                       (Selection){.label = label, .rows = rows}, error) &&
           (rows->len == empty || g_file_set_contents(path, rows->str, (gssize)rows->len, error));
}

static bool save(const ProbeFile *probe_file, GError **error)
{
    g_autoptr(Results) check =
        results_read_text(probe_file->text->str, probe_file->text->len, probe_file->path, error);
    if (check && file_write(probe_file->path, probe_file->text->str, probe_file->text->len, error))
        return true;
    g_prefix_error(error, "cannot add to %s, which is unchanged: ", probe_file->path);
    return false;
}

static bool append_locked(ProbeFile *probe_file, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autoptr(GString) header = g_string_new(NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    if (!g_file_get_contents(path, &text, &length, error) ||
        !select_rows(text, length, path, (Selection){.known = probe_file->results, .rows = rows},
                     error))
        return false;
    if (!rows->len)
        return true;
    row_write_header(header);
    GString *all = probe_file->text;
    if (all->len && all->str[all->len - 1] != '\n')
        g_string_append_c(all, '\n');
    /* Under other columns, ours go on as if two files had been joined. */
    if (!g_strstr_len(all->str, (gssize)all->len, header->str))
        g_string_append(all, header->str);
    g_string_append(all, rows->str);
    return save(probe_file, error);
}

bool probe_file_append(const ProbeFile *probe_file, const char *path, GError **error)
{
    if (!probe_file->path)
        return true;
    /* Another search may share the file. That is replaced, so the lock is on its folder. */
    g_autofree char *target = file_behind_links(probe_file->path);
    g_autofree char *folder = g_path_get_dirname(target);
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX); /* some file systems cannot, and go unguarded */
    g_autoptr(ProbeFile) now = probe_file_open(probe_file->path, error);
    bool done = now && append_locked(now, path, error);
    if (lock >= 0)
        close(lock);
    return done;
}
