/* Starts the probe under the launcher, and takes over its diagnoses. */
#include "doctor/checks.h"

#include "base/process.h"
#include "doctor/bounded.h"
#include "measure/worker/protocol.h"

#include <string.h>

/* What launchers and the loader say, and the way out of it. */
static const struct {
    const char *symptom, *advice;
} remedies[] = {
    {"run as root", "Run as another user, or set OMPI_ALLOW_RUN_AS_ROOT=1 and "
                    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1."},
    {"direct launched", "Use `srun --mpi=pmix` if `srun --mpi=list` has it, or else mpirun inside "
                        "the allocation."},
    {"not enough slots", "Ask for fewer ranks, or add --oversubscribe."},
    {"error while loading shared libraries",
     "Load the modules or the environment that ncclmem was built with, on every node."},
};

char *doctor_inner_timeout(const Doctor *doctor)
{
    return g_strdup_printf("--timeout=%d", MAX(doctor->timeout_s / 2, 1));
}

static const char *find_remedy(const Ended *ended)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (strstr(ended->output, remedies[i].symptom))
            return remedies[i].advice;
    }
    if (!ended->started)
        return "Install Open MPI, or name another --launcher.";
    if (ended->timed_out)
        return "If it waits in a queue, run the doctor inside an allocation or raise --timeout. "
               "Otherwise check that the nodes reach each other.";
    return "Check that the launcher can start `hostname`, that it is that of the MPI which ncclmem "
           "was built with, and that every node has ncclmem at this path.";
}

/* False when the probe did not get as far as to say anything. */
static bool run_probe(Doctor *doctor, char **command, const char *topic)
{
    g_auto(Ended) ended = run_bounded((const char *const *)command, doctor->timeout_s);
    GPtrArray *diagnoses = diagnoses_decode(ended.output);
    bool spoke = diagnoses->len > 0;
    g_ptr_array_extend_and_steal(doctor->diagnoses, diagnoses);
    if (spoke && ended.succeeded)
        return true;
    g_autofree char *cause = spoke ? g_strdup(ended.ending) : ended_describe(&ended);
    found_trouble(doctor->diagnoses, HEALTH_FAILED, topic, find_remedy(&ended), "%s", cause);
    return spoke;
}

static bool is_built(Doctor *doctor)
{
    static const char *const parts[] = {PROBE_PROGRAM, TRIAL_PROGRAM, WORKER_PROGRAM};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *path = beside_program(parts[i]);
        if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
            found_trouble(doctor->diagnoses, HEALTH_FAILED, "benchmarks",
                          "To measure, build with -Dbench=enabled. Results can be compared and "
                          "drawn without.",
                          "%s is missing", path);
            return false;
        }
    }
    return true;
}

void check_launcher(Doctor *doctor)
{
    if (!is_built(doctor))
        return;
    g_autofree char *probe = beside_program(PROBE_PROGRAM);
    g_autofree char *timeout = doctor_inner_timeout(doctor);
    g_autofree char *nccl = doctor->nccl ? g_strconcat("--nccl=", doctor->nccl, NULL) : NULL;
    const char *alone[] = {probe, "--alone", timeout, nccl, NULL};
    char **flags = (char **)alone + 2;
    g_auto(GStrv) command =
        launch_command(&doctor->flags, launch_usual_ranks(), PROBE_PROGRAM, flags, NULL);
    g_autofree char *shown = launch_quote(command);
    found_ok(doctor->diagnoses, "command", "%s", shown);
    if (!run_probe(doctor, command, TOPIC_LAUNCHER) ||
        !diagnoses_find(doctor->diagnoses, HEALTH_OK, TOPIC_LAUNCHER)) {
        found_trouble(doctor->diagnoses, HEALTH_NOTE, "nodes", "",
                      "with no launcher, what follows is of this machine alone");
        run_probe(doctor, (char **)alone, "probe");
    }
}
