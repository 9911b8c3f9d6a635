/* `ncclmem doctor` starts this as it would a benchmark. Rank 0 prints what every node has. */
#include "base/flags.h"
#include "base/text.h"
#include "doctor/probe.h"
#include "measure/supervisor/launcher.h"
#include "measure/supervisor/team.h"

#include <string.h>

#define MOST_HOSTS_NAMED 4

static char *encode(const GPtrArray *diagnoses)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < diagnoses->len; i++) {
        g_autofree char *line = diagnosis_encode(diagnoses->pdata[i]);
        g_string_append_printf(text, "%s\n", line);
    }
    return g_string_free(text, FALSE);
}

static void examine(Probe *probe)
{
    probe_gpus(probe);
    probe_libraries(probe);
    probe_hcas(probe);
    probe_settings(probe);
}

/* Each of `nodes` is the lines that one node sent: its name, then its diagnoses. */
static void name_hosts(Diagnosis *diagnosis, const char *line, const GPtrArray *nodes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const char *const *lines = nodes->pdata[i];
        if (g_strv_contains(lines, line) && count++ < MOST_HOSTS_NAMED)
            g_string_append_printf(text, "%s%s", count > 1 ? ", " : "on ", lines[0]);
    }
    if (count == nodes->len)
        return;
    if (count > MOST_HOSTS_NAMED)
        g_string_append_printf(text, " and %u more", count - MOST_HOSTS_NAMED);
    g_string_append_printf(text, ": %s", diagnosis->text);
    g_free(diagnosis->text);
    diagnosis->text = g_strdup(text->str);
}

/* What all nodes found is said once, and the rest with the names of those that found it. */
static void merge_nodes(const GPtrArray *nodes, GPtrArray *diagnoses)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < nodes->len; i++) {
        for (char **line = nodes->pdata[i]; *line; line++) {
            Diagnosis *diagnosis =
                g_hash_table_add(seen, *line) ? diagnoses_decode(diagnoses, *line) : NULL;
            if (diagnosis)
                name_hosts(diagnosis, *line, nodes);
        }
    }
}

/* Collective. On rank 0, the lines of each node. */
static GPtrArray *examine_nodes(const Team *world, Probe *probe)
{
    g_auto(Team) neighbours = team_node(world);
    g_autofree char *report = NULL;
    if (neighbours.rank == 0) {
        examine(probe);
        g_autofree char *lines = encode(probe->diagnoses);
        report = g_strconcat(g_get_host_name(), "\n", lines, NULL);
    }
    g_autoptr(GBytes) mine = g_bytes_new(report, report ? strlen(report) + 1 : 0);
    g_autoptr(GPtrArray) parts = team_gather(world, mine);
    GPtrArray *nodes = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < parts->len; i++) {
        if (g_bytes_get_size(parts->pdata[i]))
            g_ptr_array_add(nodes, g_strsplit(g_bytes_get_data(parts->pdata[i], NULL), "\n", -1));
    }
    return nodes;
}

static void examine_job(Probe *probe, GPtrArray *diagnoses)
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
    g_autoptr(GPtrArray) nodes = examine_nodes(&world, probe);
    if (world.rank != 0)
        return;
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(mpi, &length);
    found_ok(diagnoses, TOPIC_LAUNCHER, "%d tasks on %u node%s joined one job of %.*s", world.size,
             nodes->len, plural(nodes->len), (int)strcspn(mpi, ",\n"), mpi);
    merge_nodes(nodes, diagnoses);
}

static bool run(GStrv *args, GError **error)
{
    g_autofree char *nccl = NULL;
    gboolean alone = FALSE;
    int timeout_s = 60;
    const GOptionEntry entries[] = {
        {"alone", 0, 0, G_OPTION_ARG_NONE, &alone, "Examine this machine, without MPI", NULL},
        {"nccl", 0, 0, G_OPTION_ARG_FILENAME, &nccl, "Load only this NCCL", "ITEM"},
        {"timeout", 0, 0, G_OPTION_ARG_INT, &timeout_s, "For all workers together", "SECONDS"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- started by `ncclmem doctor`");
    Questions asked = {0};
    if (!flags_parse(context, entries, args, &asked, error))
        return false;
    g_autofree char *answer = flags_answer(context, asked);
    if (answer)
        return print_text(answer, error);

    g_autoptr(GPtrArray) own = diagnoses_new();
    g_autoptr(GPtrArray) of_job = diagnoses_new();
    Probe probe = {.nccl = nccl,
                   .deadline_us = g_get_monotonic_time() + timeout_s * G_TIME_SPAN_SECOND,
                   .diagnoses = own,
                   .newest_cuda = ANY};
    if (alone) {
        examine(&probe);
    } else {
        MPI_Init(NULL, NULL);
        examine_job(&probe, of_job);
        Team world = team_world();
        team_meet(&world);
        MPI_Finalize();
    }
    g_autofree char *text = encode(alone ? own : of_job);
    return print_text(text, error);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_auto(GStrv) args = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    return run(&args, &error) ? EXIT_DONE : (int)error_report(error);
}
