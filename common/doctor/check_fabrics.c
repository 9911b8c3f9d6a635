/* The proof: a real benchmark, under the real launcher, on each fabric. */
#include "doctor/checks.h"

#include "base/text.h"
#include "doctor/bounded.h"
#include "model/fabric.h"
#include "results/csv/reader.h"
#include "results/levels.h"
#include "results/output.h"

#include <string.h>

/* It has no NVLS, so kernels run and their results are checked. */
#define TRIAL_MACHINE "h100x4"

static void report_success(Doctor *doctor, const char *name, const CaseResult *item)
{
    g_autoptr(StringSet) transports = string_set_new();
    g_autoptr(StringSet) readings = string_set_new();
    circumstances_collect(item->facts, FACT_TRANSPORT, transports);
    case_collect_readings(item, readings);
    g_autofree char *over = string_set_join(transports, " ");
    g_autofree char *kinds = string_set_join(readings, " ");
    g_autofree char *text =
        g_strdup_printf("NCCL %s ran on %d ranks and %d node%s, over %s; readings: %s", item->nccl,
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
        g_autofree char *cause = cell_describe(item->failure);
        bool is_of_gpu = cell_is_setup(item->failure) ||
                         g_regex_match_simple("cuda|driver", cause, G_REGEX_CASELESS, 0);
        g_autofree char *more = g_strdup_printf(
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

/* The benchmark's own last word, where it had one. */
static void report_refusal(Doctor *doctor, const char *name, const Ended *ended)
{
    static const char prefix[] = TRIAL_PROGRAM ": ";
    const char *said = strstr(ended->output, prefix);
    if (said) {
        said += strlen(prefix);
        found_trouble(doctor->diagnoses, HEALTH_FAILED, name, "", "%.*s", (int)strcspn(said, "\n"),
                      said);
        return;
    }
    g_autofree char *cause = ended_describe(ended);
    found_trouble(doctor->diagnoses, HEALTH_FAILED, name,
                  ended->timed_out ? "Raise --timeout."
                                   : "Run the doctor in a folder that the nodes share.",
                  "no results came back: %s", cause);
}

/* Returns how many nodes the case had, or 0. */
static int try_fabric(Doctor *doctor, const char *nccl, const FabricInfo *fabric)
{
    const char *name = fabric->name;
    g_autoptr(Scratch) output = scratch_new(".csv");
    g_autofree char *partial = g_strconcat(output, PARTIAL_SUFFIX, NULL);
    g_autofree char *timeout = doctor_inner_timeout(doctor);
    g_autofree char *library = g_strconcat("--nccl=", nccl, NULL);
    /* For any other fabric, this ends the list. */
    const char *machine = fabric->node == NODE_IS_DESCRIBED ? "--machine=" TRIAL_MACHINE : NULL;
    const char *flags[] = {"--comms=1", "--size=1K", library, timeout,     "--fabric", name,
                           "--output",  output,      machine, "--ranks=2", NULL};
    g_auto(GStrv) command =
        launch_command(&doctor->flags, launch_usual_ranks(), TRIAL_PROGRAM, (char **)flags, NULL);
    g_auto(Ended) ended = run_bounded((const char *const *)command, doctor->timeout_s);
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

void check_fabrics(Doctor *doctor)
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
