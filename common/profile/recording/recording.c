/* A recording's folder. */
#include "profile/recording/recording.h"

#include "base/sort.h"
#include "model/release.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_READERS 8

bool is_recording(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) || g_str_has_suffix(path, RECORDING_SUFFIX);
}

GPtrArray *recording_list(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    g_autoptr(StringSet) paths = string_set_new();
    if (!dir)
        return NULL;
    for (const char *name = NULL; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        /* macOS leaves a "._" twin of each file in what it packs. */
        if (text_has(name, "^(?!\\._).*\\" RECORDING_SUFFIX "(\\.(gz|xz|zst))?$"))
            string_set_add(paths, path);
    }
    GPtrArray *list = owning_array_new();
    string_set_copy_to(paths, list);
    return list;
}

static bool check_sizes(const char *folder, const GPtrArray *paths, GError **error)
{
    if (paths->len > RECORDING_MAX_FILES)
        return fail(error, EXIT_BAD_INPUT, "%s has %u processes, and at most %d can be read",
                    folder, paths->len, RECORDING_MAX_FILES);
    int64_t total_bytes = 0;
    FOR_EACH (const char, path, paths) {
        struct stat file;
        if (stat(path, &file) != 0)
            return fail(error, EXIT_BAD_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        if (!S_ISREG(file.st_mode) || file.st_size > RECORDING_MAX_BYTES)
            return fail(error, EXIT_BAD_INPUT,
                        "%s: a process's recording is a plain file of at most %.0f MiB", path,
                        in_mib(RECORDING_MAX_BYTES));
        total_bytes += file.st_size;
    }
    return total_bytes <= RECORDING_MAX_TOTAL_BYTES ||
           fail(error, EXIT_BAD_INPUT,
                "%s has %.0f MiB, and at most %.0f can be read; move some ranks' files away",
                folder, in_mib(total_bytes), in_mib(RECORDING_MAX_TOTAL_BYTES));
}

static bool is_being_written(const char *path)
{
    struct flock lock = {.l_type = F_RDLCK};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_locked = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return is_locked;
}

/* One file, for any thread to read. */
typedef struct {
    const char *path;
    Process *process;
    GError *error;
} Reading;

static void read_process(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    Reading *reading = data;
    const char *path = reading->path;
    GError **error = &reading->error;
    g_autofree char *bytes = NULL;
    gsize length = 0;
    bool is_running = is_being_written(path);
    Process *process = g_file_get_contents(path, &bytes, &length, error)
                           ? process_parse(bytes, length, path, error)
                           : NULL;
    if (process) {
        process->is_running = is_running && !process->has_ended;
        process->is_cut &= !is_running;
    }
    reading->process = process;
}

/* A file that was copied has the same process as another. The one with more lines stays. */
static void add_process(GPtrArray *processes, GHashTable *places, Process *process)
{
    char *identity = process->host ? g_strdup_printf("%s %d %" G_GINT64_FORMAT, process->host,
                                                     process->pid, process->start_us)
                                   : g_strdup(process->path);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, identity));
    if (!place) {
        g_ptr_array_add(processes, process);
        g_hash_table_insert(places, identity, GUINT_TO_POINTER(processes->len));
        return;
    }
    g_free(identity);
    Process *other = processes->pdata[place - 1];
    bool is_longer = process->whole_lines > other->whole_lines;
    Process *kept = is_longer ? process : other;
    kept->has_stopped = process->has_stopped || other->has_stopped;
    kept->is_running = process->is_running || other->is_running;
    processes->pdata[place - 1] = kept;
    process_free(is_longer ? other : process);
}

static void read_processes(const GPtrArray *paths, GPtrArray *processes, StringSet *unread)
{
    g_autofree Reading *readings = g_new0(Reading, paths->len);
    numbers_prepare_for_threads();
    GThreadPool *pool = g_thread_pool_new(
        read_process, NULL, MIN((int)g_get_num_processors(), MOST_READERS), FALSE, NULL);
    for (guint i = 0; i < paths->len; i++) {
        readings[i].path = paths->pdata[i];
        g_thread_pool_push(pool, &readings[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        if (readings[i].process)
            add_process(processes, places, readings[i].process);
        else
            string_set_add(unread, readings[i].error->message);
        g_clear_error(&readings[i].error);
    }
}

static const char *read_job_key(const char *folder, const char *key)
{
    g_autofree char *path = g_build_filename(folder, RECORDING_JOB_FILE, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    g_autofree char *value = g_key_file_get_string(file, RECORDING_JOB_GROUP, key, NULL);
    return value ? text_printable(g_strstrip(value)) : NULL;
}

static bool has_mark(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *explain_emptiness(const char *path, const GPtrArray *processes)
{
    FOR_EACH (const Process, process, processes) {
        if (process->is_cut || process->is_damaged || process->has_stopped)
            return text_format("%s:%d: it is %s here, before any GPU was used", process->path,
                               process->whole_lines + 1,
                               process->is_damaged ? "damaged" : "cut short");
    }
    if (has_mark(path, RECORDING_LOST_FILE))
        return text_format(
            "%s is empty: the job used CUDA, and could not be recorded. Its stderr says why", path);
    if (processes->len || has_mark(path, RECORDING_LOADED_FILE))
        return text_format("%s is empty: no process of the job has used a GPU. One in a container, "
                           "on another host or with an emptied environment is followed only if "
                           "`ncclmem record` runs there",
                           path);
    if (read_job_key(path, RECORDING_TOKEN_KEY))
        return text_format("%s is empty: the command did not load the recorder. It did not start, "
                           "or it is static or setuid",
                           path);
    return text_format("%s is a folder, and `ncclmem record` has not written to it", path);
}

Recording *recording_read(const char *path, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(GPtrArray) paths = is_folder ? recording_list(path, error) : g_ptr_array_new();
    if (!is_folder)
        g_ptr_array_add(paths, (char *)path);
    if (!paths || !check_sizes(path, paths, error))
        return NULL;
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    g_autoptr(StringSet) unread = string_set_new();
    read_processes(paths, processes, unread);
    Recording *recording = recording_new(path, g_ptr_array_ref(processes));
    if (!recording)
        return fail_null(error, EXIT_BAD_INPUT, "%s",
                         g_tree_nnodes(unread) ? (char *)g_tree_node_key(g_tree_node_first(unread))
                                               : explain_emptiness(path, processes));
    g_autofree char *parent = g_path_get_dirname(path);
    for (guint i = 0; i <= recording->others->len; i++) {
        Recording *each = i ? recording->others->pdata[i - 1] : recording;
        each->machine = read_job_key(is_folder ? path : parent, RECORDING_MACHINE_KEY);
        each->has_lost = has_mark(path, RECORDING_LOST_FILE);
        g_tree_unref(each->unread);
        each->unread = g_tree_ref(unread);
    }
    return recording;
}

static int compare_starts(gconstpointer first, gconstpointer second)
{
    const Process *a = *(Process *const *)first;
    const Process *b = *(Process *const *)second;
    return ORDER_OF(a->start_us, b->start_us);
}

static Recording *attempt_new(const char *path, GPtrArray *processes)
{
    g_autoptr(Recording) recording =
        NEW(Recording, .path = text_printable(path), .processes = processes,
            .holders = g_ptr_array_new(),
            .comms = g_ptr_array_new_with_free_func((GDestroyNotify)communicator_free),
            .families = g_ptr_array_new_with_free_func((GDestroyNotify)family_free),
            .others = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free),
            .unread = string_set_new());
    FOR_EACH (const Process, process, processes) {
        for (int gpu = 0; gpu < MAX_VISIBLE_GPUS; gpu++) {
            if (!process->holders[gpu])
                continue;
            recording->start_us = recording->holders->len ? recording->start_us : process->start_us;
            recording->end_us = MAX(recording->end_us, process->start_us + process->length_us);
            g_ptr_array_add(recording->holders, process->holders[gpu]);
        }
    }
    recording_join_comms(recording);
    recording_find_families(recording);
    for (guint i = 0; i < recording->holders->len; i++)
        holder_find_peak(recording->holders->pdata[i]);
    return recording->holders->len ? g_steal_pointer(&recording) : NULL;
}

const Holder *recording_fullest(const Recording *recording)
{
    const Holder *fullest = recording->holders->pdata[0];
    FOR_EACH (const Holder, holder, recording->holders)
        fullest = holder_peak_bytes(holder) > holder_peak_bytes(fullest) ? holder : fullest;
    return fullest;
}

Recording *recording_new(const char *path, GPtrArray *processes)
{
    g_ptr_array_sort(processes, compare_starts);
    if (attempt_length(processes, 0) == processes->len)
        return attempt_new(path, processes);
    /* Each has a communicator, and so a GPU. */
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint at = 0; at < processes->len;) {
        GPtrArray *own = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
        for (guint end = at + attempt_length(processes, at); at < end; at++)
            g_ptr_array_add(own, g_steal_pointer(&processes->pdata[at]));
        g_ptr_array_add(all, attempt_new(path, own));
    }
    g_ptr_array_unref(processes);
    Recording *fullest = all->pdata[0];
    for (guint i = 0; i < all->len; i++) {
        Recording *each = all->pdata[i];
        each->attempt = (int)i + 1;
        each->attempts = (int)all->len;
        if (holder_peak_bytes(recording_fullest(each)) >=
            holder_peak_bytes(recording_fullest(fullest)))
            fullest = each;
    }
    g_ptr_array_remove(all, fullest);
    g_ptr_array_extend(fullest->others, all, NULL, NULL);
    return fullest;
}

void recording_free(Recording *recording)
{
    g_ptr_array_unref(recording->others);
    g_ptr_array_unref(recording->families);
    g_ptr_array_unref(recording->comms);
    g_ptr_array_unref(recording->holders);
    g_ptr_array_unref(recording->processes);
    g_tree_unref(recording->unread);
    g_free(recording);
}

bool recording_is_running(const Recording *recording)
{
    bool is_running = false;
    FOR_EACH (const Process, process, recording->processes)
        is_running |= process->is_running;
    return is_running;
}

StringSet *recording_releases(const Recording *recording)
{
    StringSet *releases = string_set_new();
    FOR_EACH (const Communicator, communicator, recording->comms) {
        int code = communicator->first->version;
        string_set_add(releases, code ? version_format(version_from_code(code)) : "");
    }
    return releases;
}
