/* The twins of a sweep: its machines, how many nodes of each, and whether they can run here. */
#include "sweep/cases/expand.h"

#include "base/process.h"
#include "base/text.h"
#include "model/emulation.h"
#include "sweep/cases/parts.h"
#include "sweep/cases/wave.h"

#include <stdlib.h>

static int number_at(const GPtrArray *values, guint index)
{
    return (int)strtol(values->pdata[index], NULL, 10);
}

static bool check_ranks(const Case *twin, GError **error)
{
    const Machine *machine = twin->machine;
    if (twin->nodes > MACHINE_MAX_NODES)
        return fail(error, EXIT_BAD_INPUT,
                    "%d ranks need %d nodes of %s, and a twin has at most %d", twin->ranks,
                    twin->nodes, machine->request, MACHINE_MAX_NODES);
    if (twin->ranks > twin->nodes * machine->gpus)
        return fail(error, EXIT_BAD_INPUT,
                    "%d ranks are more than the %d GPUs of %d x %s; raise --nodes, or leave it out",
                    twin->ranks, twin->nodes * machine->gpus, twin->nodes, machine->request);
    return twin->ranks % twin->nodes == 0 ||
           fail(error, EXIT_BAD_INPUT, "%d ranks do not divide evenly among %d nodes of %s",
                twin->ranks, twin->nodes, machine->request);
}

static bool check_hcas(const Sweep *sweep, const Machine *machine, GError **error)
{
    if (machine->hcas < 1 || machine->hcas > EMULATED_HCAS)
        return fail(
            error, EXIT_BAD_INPUT,
            "%s has %d HCAs, and a twin's nodes are joined by 1 to %d; it can have one node",
            machine->request, machine->hcas, EMULATED_HCAS);
    const GPtrArray *counts = sweep_fabric_values(sweep, PARAM_HCAS);
    for (guint i = 0; counts && i < counts->len; i++) {
        if (number_at(counts, i) > machine->hcas)
            return fail(error, EXIT_BAD_INPUT, "--hcas %d: %s has only %d", number_at(counts, i),
                        machine->request, machine->hcas);
    }
    return true;
}

/* Without --nodes there are as few as the ranks need, and two if the sweep is about HCAs. */
GArray *sweep_twins(const Sweep *sweep, int ranks, GError **error)
{
    const GPtrArray *machines = axes_values(sweep->common, "machine");
    const GPtrArray *nodes = axes_values(sweep->common, "nodes");
    if (!machines)
        return fail_null(error, EXIT_BAD_INPUT, "the twin needs --machine: a file, or one of %s",
                         shipped_names("machines"));
    for (const Param *param = sweep->benchmark->params; param->name; param++) {
        if (g_str_equal(param->name, "machine") || g_str_equal(param->name, "nodes"))
            return fail_null(error, EXIT_BAD_INPUT,
                             "on a twin, '%s' cannot be the name of a parameter", param->name);
    }
    bool wants_hcas = sweep->benchmark->sweeps_hcas || sweep_fabric_values(sweep, PARAM_HCAS) ||
                      sweep_fabric_values(sweep, PARAM_HCA_LIST);
    g_autoptr(GArray) twins = g_array_new(FALSE, FALSE, sizeof(Case));
    guint counts = nodes ? nodes->len : 1;
    guint alone = 0;
    for (guint i = 0; i < machines->len * counts; i++) {
        Case twin = {.fabric = FABRIC_TWIN,
                     .parts = sweep->parts,
                     .machine = machine_find(machines->pdata[i / counts], NULL)};
        int gpus = twin.machine->gpus;
        twin.nodes =
            nodes ? number_at(nodes, i % counts) : MAX((ranks + gpus - 1) / gpus, 1 + wants_hcas);
        twin.ranks = ranks ? ranks : twin.nodes * gpus;
        if (!check_ranks(&twin, error) ||
            (twin.nodes > 1 && !check_hcas(sweep, twin.machine, error)))
            return NULL;
        alone += twin.nodes == 1;
        g_array_append_val(twins, twin);
    }
    if (wants_hcas && alone && (alone == twins->len || sweep->benchmark->sweeps_hcas))
        return fail_null(error, EXIT_BAD_INPUT, "one node uses no HCA; give --nodes 2 or more");
    return g_steal_pointer(&twins);
}

/* Returns how many ranks must run at once on a GPU of `total_bytes`, or 0 if they cannot. */
static int choose_parts(Case *item, int64_t total_bytes, GError **error)
{
    Parts asked = item->parts;
    item->parts = PARTS_OFF;
    g_autoptr(Plan) plan = case_plan(item, NULL);
    const char *obstacle = parts_obstacle(item, plan);
    if (obstacle && asked == PARTS_ON)
        return fail(error, EXIT_BAD_INPUT, "%s cannot be measured by parts, as %s",
                    case_title(item), obstacle);
    bool is_tight = item->ranks > MOST_TWIN_RANKS ||
                    item->ranks * twin_bytes_per_rank(item, plan, false) > total_bytes;
    bool by_parts = !obstacle && (asked == PARTS_ON || (asked == PARTS_IF_NEEDED && is_tight));
    item->parts = by_parts ? PARTS_ON : PARTS_OFF;
    int ranks = by_parts ? parts_ranks(item, plan, true) : item->ranks;
    int64_t bytes = by_parts ? wave_bytes_per_rank(plan) : twin_bytes_per_rank(item, plan, true);
    int most = (int)MIN(total_bytes / bytes, MOST_TWIN_RANKS);
    if (ranks <= most)
        return ranks;
    const char *way_out =
        obstacle ? text_format("It cannot be measured by parts, as %s", obstacle)
        : by_parts
            ? text_format("Even by parts it needs %d", ranks)
            : "`--parts on` measures it one communicator at a time, though not for `explain`";
    return fail(error, EXIT_CANNOT_MEASURE,
                "%d ranks on %d x %s cannot fit: they share one GPU, each needs %.0f MiB or more "
                "with NCCL's own, and at most %d can run. %s",
                item->ranks, item->nodes, item->machine->request, in_mib(bytes), most, way_out);
}

bool twins_choose_parts(const GPtrArray *cases, const Site *site, GError **error)
{
    int most = 0;
    FOR_EACH (Case, item, cases) {
        int ranks =
            item->machine
                ? choose_parts(item, site ? site->seats[0].gpu.total_bytes : G_MAXINT64, error)
                : 1;
        if (!ranks)
            return false;
        most = MAX(most, ranks);
    }
    return !site || most <= site->size ||
           fail(error, EXIT_BAD_INPUT,
                "the twin needs %d ranks but the job has %d; launch it with `mpirun "
                "--oversubscribe -np %d`",
                most, site->size, most);
}
