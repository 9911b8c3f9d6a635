/* Whether a job may record into a folder, and what becomes of the files that are there. */
#include "launch/job.h"

#include "profile/recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* The same in each task that one launch of mpirun or srun started, and "" for a task alone. */
static char *launch_token(void)
{
    static const char *const launchers[][4] = {
        {"OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
        {"SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        const char *tasks = g_getenv(launchers[i][0]);
        if (!tasks || strtol(tasks, NULL, 10) < 2)
            continue;
        g_autoptr(GString) values = g_string_new(NULL);
        for (size_t j = 1; j < G_N_ELEMENTS(*launchers) && launchers[i][j]; j++)
            g_string_append_printf(values, "%s\n",
                                   g_getenv(launchers[i][j]) ? g_getenv(launchers[i][j]) : "");
        return g_compute_checksum_for_string(G_CHECKSUM_SHA256, values->str, -1);
    }
    return g_strdup("");
}

/* Other programs have files of this suffix too. */
static bool check_is_ours(const char *path, GError **error)
{
    char start[sizeof RECORDING_HEADER] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_ours = fd >= 0 && read(fd, start, sizeof start - 1) >= 0 &&
                   g_str_has_prefix(RECORDING_HEADER, start);
    if (fd >= 0)
        close(fd);
    return is_ours ||
           fail(error, EXIT_BAD_INPUT, "%s is no recording; choose another folder", path);
}

/* `was_ours` if it has been recorded into before. */
static bool clear_folder(const Job *job, bool was_ours, GError **error)
{
    g_autoptr(GPtrArray) paths = recording_list(job->folder, error);
    for (guint i = 0; paths && i < paths->len; i++) {
        if (!check_is_ours(paths->pdata[i], error))
            return false;
    }
    if (paths && paths->len && job->mode == JOB_IS_NEW)
        return fail(error, EXIT_BAD_INPUT,
                    "%s holds a recording; --force replaces it, and --append adds this job's "
                    "processes to it",
                    job->folder);
    static const char *const marks[] = {RECORDING_LOADED_FILE, RECORDING_LOST_FILE,
                                        RECORDING_TOPOLOGY_FILE};
    for (size_t i = 0; paths && i < G_N_ELEMENTS(marks); i++) {
        g_autofree char *mark = g_build_filename(job->folder, marks[i], NULL);
        if (!was_ours && g_file_test(mark, G_FILE_TEST_EXISTS))
            return fail(error, EXIT_BAD_INPUT, "%s is not ncclmem's; choose another folder", mark);
        g_unlink(mark);
    }
    FOR_EACH (const char, text, paths) {
        if (g_unlink(text) != 0)
            return fail(error, EXIT_BAD_INPUT, "cannot remove %s: %s", text, g_strerror(errno));
    }
    return paths != NULL;
}

bool job_take_folder(const Job *job, int fd, const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *token = launch_token();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    g_autofree char *earlier =
        g_key_file_get_string(file, RECORDING_JOB_GROUP, RECORDING_TOKEN_KEY, NULL);
    if (!earlier && lseek(fd, 0, SEEK_END) > 0)
        return fail(error, EXIT_BAD_INPUT, "%s is not ncclmem's; choose another folder", path);
    g_autofree char *machine =
        g_key_file_get_string(file, RECORDING_JOB_GROUP, RECORDING_MACHINE_KEY, NULL);
    if (earlier && (job->mode == JOB_APPENDS || (*token && g_str_equal(token, earlier))))
        return g_strcmp0(machine, job->machine ? job->machine->name : NULL) == 0 ||
               fail(error, EXIT_BAD_INPUT, "%s has a job with another --machine (%s)", job->folder,
                    machine ? machine : "none");
    if (!*token && job->mode != JOB_APPENDS && g_getenv("PMI_SIZE") &&
        !g_str_equal(g_getenv("PMI_SIZE"), "1"))
        return fail(error, EXIT_BAD_INPUT,
                    "this launcher's tasks cannot tell each other from an earlier job's; give "
                    "--append and a new folder");
    if (job->mode != JOB_APPENDS && !clear_folder(job, earlier != NULL, error))
        return false;
    g_key_file_remove_group(file, RECORDING_JOB_GROUP, NULL);
    g_key_file_set_string(file, RECORDING_JOB_GROUP, RECORDING_TOKEN_KEY, token);
    if (job->machine)
        g_key_file_set_string(file, RECORDING_JOB_GROUP, RECORDING_MACHINE_KEY, job->machine->name);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    return (ftruncate(fd, 0) == 0 && pwrite(fd, text, strlen(text), 0) == (ssize_t)strlen(text)) ||
           fail(error, EXIT_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}
