#include "measure/supervisor/team.h"

#include <string.h>

#define SHORTEST_NAP_US 20
#define LONGEST_NAP_US 5000

/* Naps grow with the wait, so that a short one ends promptly and a long one costs nothing. */
static void wait_for(MPI_Request *request)
{
    gint64 start_us = g_get_monotonic_time();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        gint64 nap_us = (g_get_monotonic_time() - start_us) / 16;
        g_usleep(CLAMP(nap_us, SHORTEST_NAP_US, LONGEST_NAP_US));
    }
}

static Team team_of(MPI_Comm comm)
{
    Team team = {.comm = comm};
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_rank(comm, &team.rank);
        MPI_Comm_size(comm, &team.size);
    }
    return team;
}

Team team_world(void)
{
    return team_of(MPI_COMM_WORLD);
}

Team team_split(const Team *team, int group)
{
    MPI_Comm comm = MPI_COMM_NULL;
    team_meet(team); /* the split itself blocks, and spins */
    MPI_Comm_split(team->comm, group < 0 ? MPI_UNDEFINED : group, team->rank, &comm);
    return team_of(comm);
}

Team team_node(const Team *team)
{
    MPI_Comm comm = MPI_COMM_NULL;
    team_meet(team);
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &comm);
    return team_of(comm);
}

void team_clear(Team *team)
{
    if (team->comm != MPI_COMM_NULL)
        MPI_Comm_free(&team->comm);
}

void team_meet(const Team *team)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(team->comm, &request);
    wait_for(&request);
}

void team_broadcast(const Team *team, int root, void *data, size_t size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(data, (int)size, MPI_BYTE, root, team->comm, &request);
    wait_for(&request);
}

void team_share(const Team *team, const void *mine, void *all, size_t size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(mine, (int)size, MPI_BYTE, all, (int)size, MPI_BYTE, team->comm, &request);
    wait_for(&request);
}

void team_max(const Team *team, int *values, int count)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_MAX, team->comm, &request);
    wait_for(&request);
}

char *team_broadcast_text(const Team *team, int root, const char *text)
{
    size_t size = team->rank == root ? strlen(text) + 1 : 0;
    team_broadcast(team, root, &size, sizeof size);
    char *copy = team->rank == root ? g_strdup(text) : g_malloc(size);
    team_broadcast(team, root, copy, size);
    return copy;
}

GPtrArray *team_gather(const Team *team, GVariant *value)
{
    g_autoptr(GVariant) mine = g_variant_ref_sink(value);
    int size = (int)g_variant_get_size(mine);
    g_autofree int *sizes = g_new(int, team->size);
    g_autofree int *starts = g_new0(int, team->size + 1);
    team_share(team, &size, sizes, sizeof size);
    for (int rank = 0; rank < team->size; rank++)
        starts[rank + 1] = starts[rank] + sizes[rank];

    g_autofree char *all = g_malloc(team->rank == 0 ? starts[team->size] : 0);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Igatherv(g_variant_get_data(mine), size, MPI_BYTE, all, sizes, starts, MPI_BYTE, 0,
                 team->comm, &request);
    wait_for(&request);

    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    for (int rank = 0; team->rank == 0 && rank < team->size; rank++) {
        g_autoptr(GBytes) bytes = g_bytes_new(all + starts[rank], sizes[rank]);
        GVariant *part = g_variant_new_from_bytes(g_variant_get_type(mine), bytes, TRUE);
        g_ptr_array_add(parts, g_variant_ref_sink(part));
    }
    return parts;
}

bool team_agree(const Team *team, GError **error)
{
    enum { FIRST_FROM_END, ANY_SUCCEEDED };
    int state[] = {
        [FIRST_FROM_END] = *error ? team->size - team->rank : 0, [ANY_SUCCEEDED] = !*error};
    team_max(team, state, G_N_ELEMENTS(state));
    if (!state[FIRST_FROM_END])
        return true;

    int first = team->size - state[FIRST_FROM_END];
    if (team->rank == first && first != 0 && state[ANY_SUCCEEDED])
        g_prefix_error(error, "rank %d on %s: ", first, g_get_host_name());
    ExitCode code = *error ? error_exit_code(*error) : EXIT_DONE;
    team_broadcast(team, first, &code, sizeof code);
    g_autofree char *message = team_broadcast_text(team, first, *error ? (*error)->message : "");
    g_clear_error(error);
    return fail(error, code, "%s", message);
}
