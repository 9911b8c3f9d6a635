/* A recording in a matrix's place: its replay at each size that the flags ask for. */
#include "sweep/cases/options.h"

#include "replay/replay.h"
#include "sweep/workload/workload.h"

#include <stdlib.h>
#include <string.h>

G_STATIC_ASSERT(REPLAY_MAX_STEPS + PLAN_SETUP_STEPS == MAX_WORKLOAD_STEPS);
G_STATIC_ASSERT(REPLAY_MAX_ENTRIES == MAX_WORKLOAD_ENTRIES);

const char *recorded_machine(const Recording *recording, GError **error)
{
    if (!recording)
        return fail_null(error, EXIT_BAD_INPUT,
                         "'" RECORDED_MACHINE "' is for the replay of a recording");
    /* A shipped machine says more than its dump. */
    if (recording->machine && !strchr(recording->machine, '@'))
        return recording->machine;
    const char *path = text_format("%s/" RECORDING_TOPOLOGY_FILE, recording->path);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    return fail_null(
        error, EXIT_BAD_INPUT,
        "%s is missing, as the job was not started by torchrun or mpirun on one node, or asked for "
        "a dump itself; run it with NCCL_TOPO_DUMP_FILE, and name that file",
        path);
}

/* Leaves the axis with only the value that `*point` has for it, and returns that or NULL. */
static const char *pin(Sweep *flags, const char *axis, guint *point)
{
    const GPtrArray *values = axes_values(flags->common, axis);
    if (!values)
        return NULL;
    const char *value = g_intern_string(values->pdata[*point % values->len]);
    *point /= values->len;
    axes_remove(flags->common, axis);
    axes_add(flags->common, axis, value);
    return value;
}

static bool add_replay(Options *options, const Program *program, ReplayRequest request,
                       const Sweep *flags, GError **error)
{
    g_autoptr(GString) layout = request.layout = g_string_new(NULL);
    g_autoptr(GPtrArray) attempts = request.attempts = g_ptr_array_new();
    g_autofree char *text = replay_write(options->recording, &request, error);
    const char *name = text_format("`ncclmem show --format workload %s`", options->recording->path);
    Document *document = text ? document_parse(text, strlen(text), name, error) : NULL;
    Matrix *matrix = document ? matrix_new(document, program->benchmarks, error) : NULL;
    if (!matrix)
        return false;
    g_ptr_array_add(options->matrices, matrix);
    if (!strstr(options->layout->str, layout->str))
        g_string_append_printf(options->layout, "%s\n", layout->str);
    for (guint i = 0; i < matrix->sweeps->len; i++) {
        ((Benchmark *)matrix->workloads->pdata[i])->job = attempts->pdata[i];
        sweep_override_with_flags(matrix->sweeps->pdata[i], flags);
        g_ptr_array_add(options->sweeps, matrix->sweeps->pdata[i]);
    }
    return true;
}

bool options_add_replays(Options *options, const Program *program, const char *grow, GError **error)
{
    for (guint point = 0;; point++) {
        g_autoptr(Sweep) flags = sweep_copy(options->flags);
        guint rest = point;
        const char *nodes = pin(flags, "nodes", &rest);
        const char *machine = nodes ? pin(flags, "machine", &rest) : NULL;
        const char *ranks = pin(flags, "ranks", &rest);
        if (rest)
            return true;
        ReplayRequest request = {.grow = grow};
        if (ranks)
            request.ranks = (int)strtol(ranks, NULL, 10);
        else if (machine)
            request.ranks = (int)strtol(nodes, NULL, 10) * machine_find(machine, NULL)->gpus;
        if (grow && !request.ranks)
            return fail(error, EXIT_BAD_INPUT,
                        "--grow needs a size: --ranks, or --machine and --nodes");
        if (!add_replay(options, program, request, flags, error))
            return false;
    }
}
