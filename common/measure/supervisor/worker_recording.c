#include "measure/supervisor/worker_recording.h"

#include "measure/supervisor/environment.h"
#include "model/recording.h"

#include <glib/gstdio.h>

char *worker_recording_start(const Case *item, Words *environment)
{
    char *folder = g_dir_make_tmp("ncclmem-XXXXXX", NULL);
    if (!folder)
        return NULL;
    words_set(environment, RECORDER_FOLDER, folder);
    words_set(environment, RECORDER_STEPS, item->nccl ? item->nccl->path : "");
    /* It comes before a twin, and so sees only the calls that reach the driver. */
    environment_preload(environment, RECORDER_DIR "/" RECORDER_LIBRARY, true);
    return folder;
}

char *worker_recording_take(const char *folder)
{
    char *text = NULL;
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!text && g_str_has_suffix(name, RECORDING_SUFFIX))
            g_file_get_contents(path, &text, NULL, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
    return text;
}
