/* `ncclmem doctor` starts this as it would a benchmark. Rank 0 prints what every node has. */
#include "base/lists.h"
#include "base/text.h"
#include "doctor/probe.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/team.h"

#include <string.h>

#define MOST_HOSTS_NAMED 4

/* Says where a diagnosis was made, unless on every node. `reports` are those that have it. */
static char *name_hosts(const char *diagnosis, const GPtrArray *reports, guint nodes)
{
    if (reports->len == nodes)
        return g_strdup(diagnosis);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s\n%*son ", diagnosis, DIAGNOSIS_MARGIN, "");
    for (guint i = 0; i < MIN(reports->len, MOST_HOSTS_NAMED); i++) {
        const char *report = reports->pdata[i];
        g_string_append_printf(text, "%s%.*s", i ? ", " : "", (int)strcspn(report, "\n"), report);
    }
    if (reports->len > MOST_HOSTS_NAMED)
        g_string_append_printf(text, " and %u more", reports->len - MOST_HOSTS_NAMED);
    return g_string_free(text, FALSE);
}

/* Adds each different diagnosis in the nodes' reports once. */
static void merge_nodes(const GPtrArray *reports, GPtrArray *diagnoses)
{
    g_autoptr(GPtrArray) different = owning_array_new();
    g_autoptr(GHashTable) reports_of = lists_new(g_str_hash, g_str_equal, g_free);
    FOR_EACH (char, report, reports) {
        g_autoptr(GPtrArray) found = diagnoses_decode(report);
        FOR_EACH (const char, diagnosis, found) {
            if (!g_hash_table_contains(reports_of, diagnosis))
                g_ptr_array_add(different, g_strdup(diagnosis));
            lists_add(reports_of, g_strdup(diagnosis), report, NULL);
        }
    }
    FOR_EACH (const char, diagnosis, different)
        g_ptr_array_add(diagnoses, name_hosts(diagnosis, g_hash_table_lookup(reports_of, diagnosis),
                                              reports->len));
}

/* Collective. On rank 0, the report of each node: a line with its name, then its diagnoses. */
static GPtrArray *examine_nodes(const Team *world, const char *nccl, int timeout_s)
{
    g_auto(Team) neighbours = team_node(world);
    g_autofree char *report = NULL;
    if (neighbours.rank == 0) {
        g_autoptr(GPtrArray) diagnoses = probe_node(nccl, timeout_s);
        g_autofree char *lines = diagnoses_encode(diagnoses);
        report = g_strconcat(g_get_host_name(), "\n", lines, NULL);
    }
    g_autoptr(GPtrArray) parts = team_gather(world, g_variant_new_bytestring(report ? report : ""));
    GPtrArray *reports = owning_array_new();
    for (guint i = 0; i < parts->len; i++) {
        if (*g_variant_get_bytestring(parts->pdata[i]))
            g_ptr_array_add(reports, g_variant_dup_bytestring(parts->pdata[i], NULL));
    }
    return reports;
}

static void examine_job(const char *nccl, int timeout_s, GPtrArray *diagnoses)
{
    Team world = team_world();
    g_autoptr(GError) error = NULL;
    if (!launcher_check_size(world.size, &error)) {
        found_trouble(diagnoses, HEALTH_FAILED, TOPIC_LAUNCHER, "", "%s", error->message);
        return;
    }
    if (world.size == 1) {
        found_trouble(diagnoses, HEALTH_FAILED, TOPIC_LAUNCHER,
                      "Ask the launcher for at least two tasks, as with -n 2. If you did, it is "
                      "not that of the MPI which ncclmem was built with.",
                      "the MPI job has one rank");
        return;
    }
    g_autoptr(GPtrArray) nodes = examine_nodes(&world, nccl, timeout_s);
    if (world.rank != 0)
        return;
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(mpi, &length);
    found_ok(diagnoses, TOPIC_LAUNCHER, "%d tasks on %u node%s joined one job of %.*s", world.size,
             nodes->len, plural(nodes->len), (int)strcspn(mpi, ",\n"), mpi);
    merge_nodes(nodes, diagnoses);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *nccl = NULL;
    gboolean alone = FALSE;
    int timeout_s = 60;
    const GOptionEntry entries[] = {
        {"alone", 0, 0, G_OPTION_ARG_NONE, &alone, "Examine this machine, without MPI", NULL},
        {"nccl", 0, 0, G_OPTION_ARG_FILENAME, &nccl, "Load only this NCCL", "ITEM"},
        {"timeout", 0, 0, G_OPTION_ARG_INT, &timeout_s, "For each worker", "SECONDS"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- started by `ncclmem doctor`");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        return (int)error_report(error);

    g_autoptr(GPtrArray) diagnoses = alone ? probe_node(nccl, timeout_s) : owning_array_new();
    if (!alone) {
        MPI_Init(NULL, NULL);
        examine_job(nccl, timeout_s, diagnoses);
        Team world = team_world();
        team_meet(&world);
        MPI_Finalize();
    }
    g_autofree char *text = diagnoses_encode(diagnoses);
    return print_text(text, &error) ? EXIT_DONE : (int)error_report(error);
}
