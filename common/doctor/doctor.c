#include "doctor/doctor.h"

#include "base/process.h"
#include "config.h"
#include "doctor/bounded.h"
#include "doctor/diagnosis.h"
#include "measure/worker/protocol.h"
#include "model/fabric.h"
#include "results/csv/reader.h"
#include "results/levels.h"
#include "results/output.h"
#include "sweep/machine/machine.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define PROBE_PROGRAM "ncclmem-probe"
#define TRIAL_PROGRAM "bench_comm_sweep"

/* It has no NVLS, so kernels run and their results are checked. */
#define TRIAL_MACHINE "h100x4"

typedef struct {
    const LaunchFlags *flags;
    const char *nccl;
    int timeout_s;
    const char *timeout_flag; /* shorter, so that a program has time left to say what hung */
    GPtrArray *diagnoses;
    GString *fabrics; /* the names of those on which a case ran, with commas between */
} Doctor;

static void check_host(Doctor *doctor)
{
    found_ok(doctor->diagnoses, "ncclmem", NCCLMEM_VERSION ", built " NCCLMEM_BUILD ", in %s",
             beside_program(""));

    struct utsname kernel = {0};
    uname(&kernel);
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    found_ok(doctor->diagnoses, "system", "%s, kernel %s, %s, %u CPUs, as %s",
             system ? system : kernel.sysname, kernel.release, kernel.machine,
             g_get_num_processors(), geteuid() == 0 ? "root" : "a user");

    g_auto(GStrv) names = g_strsplit(shipped_names("machines"), ", ", -1);
    g_autoptr(GString) list = g_string_new("for --machine, besides your own files:");
    for (char **name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        const Machine *machine = machine_find(*name, &error);
        g_string_append_printf(list, "\n%-7s %s", *name,
                               machine ? machine->summary : error->message);
    }
    found_ok(doctor->diagnoses, "machines", "%s", list->str);
}

/* What launchers and the loader say, and the way out of it. */
static const struct {
    const char *symptom, *advice;
} remedies[] = {
    {"run as root", "Run as another user, or set " ROOT_VARIABLES "."},
    {"direct launched", "Use `srun --mpi=pmix` if `srun --mpi=list` has it, or else mpirun inside "
                        "the allocation."},
    {"not enough slots", "Ask for fewer ranks, or add --oversubscribe."},
    {"error while loading shared libraries",
     IS_WHEEL ? "Install " LAUNCHER_PACKAGE ", in an environment that every node has."
              : "Load the modules or the environment that ncclmem was built with, on every node."},
};

static const char *find_remedy(const Ended *ended)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
        if (strstr(ended->output, remedies[i].symptom))
            return remedies[i].advice;
    }
    if (ended->is_missing)
        return "Install " LAUNCHER_PACKAGE ", or name another --launcher.";
    if (ended->timed_out)
        return "If it waits in a queue, run the doctor inside an allocation or raise --timeout. "
               "Otherwise check that the nodes reach each other.";
    return "Check that the launcher can start `hostname`, that it is that of the MPI which ncclmem "
           "was built with, and that every node has ncclmem at this path.";
}

/* False when the probe did not get as far as to say anything. */
static bool run_probe(Doctor *doctor, char **command, const char *topic)
{
    Ended ended = run_bounded((const char *const *)command, doctor->timeout_s);
    GPtrArray *diagnoses = diagnoses_decode(ended.output);
    bool spoke = diagnoses->len > 0;
    g_ptr_array_extend_and_steal(doctor->diagnoses, diagnoses);
    if (spoke && ended.succeeded)
        return true;
    const char *cause = spoke ? ended.ending : ended_describe(&ended);
    found_trouble(doctor->diagnoses, HEALTH_FAILED, topic, find_remedy(&ended), "%s", cause);
    return spoke;
}

static bool is_built(Doctor *doctor)
{
    static const char *const parts[] = {PROBE_PROGRAM, TRIAL_PROGRAM, WORKER_PROGRAM};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *path = beside_program(parts[i]);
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

/* The launcher, and then each of its nodes; or, when it does not work, this machine. */
static void check_launcher(Doctor *doctor)
{
    if (!is_built(doctor))
        return;
    const char *probe = beside_program(PROBE_PROGRAM);
    const char *nccl = doctor->nccl ? text_format("--nccl=%s", doctor->nccl) : NULL;
    const char *alone[] = {probe, "--alone", doctor->timeout_flag, nccl, NULL};
    char **flags = (char **)alone + 2;
    g_auto(GStrv) command =
        launch_command(doctor->flags, launch_usual_ranks(), PROBE_PROGRAM, flags, NULL);
    found_ok(doctor->diagnoses, "command", "%s", launch_quote(command));
    if (!run_probe(doctor, command, TOPIC_LAUNCHER) ||
        !diagnoses_find(doctor->diagnoses, HEALTH_OK, TOPIC_LAUNCHER)) {
        found_trouble(doctor->diagnoses, HEALTH_NOTE, "nodes", "",
                      "with no launcher, what follows is of this machine alone");
        run_probe(doctor, (char **)alone, "probe");
    }
}

static void report_success(Doctor *doctor, const char *name, const CaseResult *item)
{
    g_autoptr(StringSet) readings = string_set_new();
    case_collect_readings(item, readings);
    const char *over = circumstances_join(item->facts, FACT_TRANSPORT);
    const char *kinds = string_set_join(readings, " ");
    const char *text =
        text_format("NCCL %s ran on %d ranks and %d node%s, over %s; readings: %s", item->nccl,
                    item->key.ranks, item->key.nodes, plural(item->key.nodes), over, kinds);
    if (strstr(kinds, reading_names[READING_DISTURBED])) {
        found_trouble(doctor->diagnoses, HEALTH_FAILED, name,
                      "Another process keeps moving the GPU's memory. Stop it, or choose an idle "
                      "GPU with CUDA_VISIBLE_DEVICES.",
                      "%s", text);
        return;
    }
    if (case_has_reading(item, READING_DIVIDED))
        found_trouble(doctor->diagnoses, HEALTH_NOTE, name,
                      "Give each rank its own GPU, or let NVML show each process's memory: a "
                      "container needs libnvidia-ml.so.1, and MPS must be off.",
                      "%s", text);
    else
        found_ok(doctor->diagnoses, name, "%s", text);
    g_string_append_printf(doctor->fabrics, "%s%s", doctor->fabrics->len ? "," : "", name);
}

static void report_case(Doctor *doctor, const char *name, const char *advice,
                        const CaseResult *item)
{
    const Cell *skipped = case_trouble(item);
    if (item->failure) {
        const char *cause = cell_describe(item->failure);
        bool is_of_gpu = cell_is_setup(item->failure) || text_has(cause, "(?i)cuda|driver");
        const char *more = text_format(
            "%s `%s --fabric %s%s --log-dir DIR` keeps NCCL's log.",
            is_of_gpu ? "See that the driver is new enough for this NCCL's CUDA, and that the GPU "
                        "has room."
                      : advice,
            TRIAL_PROGRAM, name,
            fabric_named(name)->node == NODE_IS_DESCRIBED ? " --machine " TRIAL_MACHINE : "");
        found_trouble(doctor->diagnoses, HEALTH_FAILED, name, more, "%s", cause);
    } else if (skipped) {
        found_trouble(doctor->diagnoses, HEALTH_NOTE, name, "", "%s", skipped->note);
    } else {
        report_success(doctor, name, item);
    }
}

static void report_refusal(Doctor *doctor, const char *name, const Ended *ended)
{
    const char *advice =
        ended->timed_out ? "Raise --timeout." : "Run the doctor in a folder that the nodes share.";
    const char *own_error = strstr(ended->output, TRIAL_PROGRAM ": ");
    if (own_error)
        found_trouble(doctor->diagnoses, HEALTH_FAILED, name, "", "%.*s",
                      (int)strcspn(own_error, "\n"), own_error);
    else
        found_trouble(doctor->diagnoses, HEALTH_FAILED, name, advice, "no results came back: %s",
                      ended_describe(ended));
}

/* Returns how many nodes the case had, or 0. */
static int try_fabric(Doctor *doctor, const char *nccl, const FabricInfo *fabric)
{
    const char *name = fabric->name;
    g_autoptr(Scratch) output = scratch_new(".csv");
    const char *partial = text_format("%s%s", output, PARTIAL_SUFFIX);
    const char *library = text_format("--nccl=%s", nccl);
    /* For any other fabric, this ends the list. */
    const char *machine = fabric->node == NODE_IS_DESCRIBED ? "--machine=" TRIAL_MACHINE : NULL;
    const char *flags[] = {"--comms=1", "--size=1K", library,    doctor->timeout_flag,
                           "--fabric",  name,        "--output", output,
                           machine,     "--ranks=2", NULL};
    g_auto(GStrv) command =
        launch_command(doctor->flags, launch_usual_ranks(), TRIAL_PROGRAM, (char **)flags, NULL);
    Ended ended = run_bounded((const char *const *)command, doctor->timeout_s);
    /* A case that fails in its set-up is never renamed into place. */
    g_autoptr(Results) results =
        results_read(g_file_test(output, G_FILE_TEST_EXISTS) ? output : partial, NULL);
    const CaseResult *item = results && results->cases->len ? results->cases->pdata[0] : NULL;
    if (item)
        report_case(doctor, name, fabric->advice, item);
    else
        report_refusal(doctor, name, &ended);
    return item ? item->key.nodes : 0;
}

/* The proof: a real benchmark on each fabric, unless something has failed already. */
static void check_fabrics(Doctor *doctor)
{
    const char *to_try = diagnoses_find(doctor->diagnoses, HEALTH_OK, TOPIC_TRIAL);
    if (!to_try || diagnoses_find(doctor->diagnoses, HEALTH_FAILED, ""))
        return;
    g_autofree char *nccl = g_strndup(to_try, strcspn(to_try, "\n"));
    bool has_hcas = diagnoses_find(doctor->diagnoses, HEALTH_OK, TOPIC_HCAS) != NULL;
    int nodes = 0;
    for (const FabricInfo *fabric = &fabrics[FABRIC_AUTO + 1]; fabric < fabrics + FABRICS;
         fabric++) {
        bool needs_hcas =
            fabric->node == NODE_IS_RANK && fabric->params & TAKES_HCAS && !fabric->emulated_hcas;
        if (nodes > 1 && !fabric->spans_machines) {
            found_trouble(doctor->diagnoses, HEALTH_NOTE, fabric->name, "",
                          "these ranks are on %d nodes, and %s", nodes,
                          fabric->node == NODE_IS_DESCRIBED ? "a twin's share one GPU"
                                                            : "emulated HCAs reach only one");
        } else if (has_hcas || !needs_hcas) {
            int had = try_fabric(doctor, nccl, fabric);
            nodes = MAX(nodes, had);
        }
    }
}

ExitCode doctor_examine(const LaunchFlags *flags, const char *nccl, int timeout_s, GError **error)
{
    static void (*const checks[])(Doctor *) = {check_host, check_launcher, check_fabrics};
    g_autoptr(GPtrArray) diagnoses = owning_array_new();
    g_autoptr(GString) working = g_string_new(NULL);
    const char *timeout_flag = text_format("--timeout=%d", MAX(timeout_s / 2, 1));
    Doctor doctor = {flags, nccl, timeout_s, timeout_flag, diagnoses, working};
    /* Each check's diagnoses are shown before the next starts, as that may take a while. */
    for (size_t i = 0, shown = 0; i < G_N_ELEMENTS(checks); i++) {
        checks[i](&doctor);
        for (; shown < diagnoses->len; shown++) {
            if (!print_text(diagnoses->pdata[shown], error) || !print_text("\n", error))
                return EXIT_BAD_INPUT;
        }
    }
    bool any_failed = diagnoses_find(diagnoses, HEALTH_FAILED, "") != NULL;
    const char *verdict = working->len
                              ? text_format("can measure here, with --fabric %s", working->str)
                              : "cannot measure here";
    print_text(text_format("\nncclmem %s%s.\n", verdict, any_failed ? "; see each FAIL above" : ""),
               error);
    if (!working->len)
        return EXIT_CANNOT_MEASURE;
    return any_failed ? EXIT_CASE_FAILED : EXIT_DONE;
}
