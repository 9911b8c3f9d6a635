#include "measure/supervisor/node.h"

#include "measure/supervisor/environment.h"
#include "measure/supervisor/launcher.h"

#include <sched.h>
#include <unistd.h>

#include <hwloc/glibc-sched.h>

/*
 * mpirun binds each rank to one core, which a worker would share with NCCL's threads. So the job's
 * CPUs are mpirun's own, and under any other launcher those of all the node's tasks together.
 */
static hwloc_bitmap_t find_job_cpus(hwloc_topology_t topology, const Team *neighbours)
{
    cpu_set_t mine;
    CPU_ZERO(&mine);
    sched_getaffinity(launcher_bound_us_by_default() ? getppid() : 0, sizeof mine, &mine);
    g_autofree cpu_set_t *all = g_new(cpu_set_t, neighbours->size);
    team_share(neighbours, &mine, all, sizeof mine);
    for (int i = 0; i < neighbours->size; i++)
        CPU_OR(&mine, &mine, &all[i]);

    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, &mine, sizeof mine);
    hwloc_bitmap_and(cpus, cpus, hwloc_topology_get_allowed_cpuset(topology));
    return cpus;
}

static GArray *find_usable_hcas(void)
{
    g_autoptr(Words) environment = environment_base();
    g_autoptr(Words) settings = environment_seen(&(Version){.major = G_MAXINT}, environment, NULL);
    GArray *hcas = hcas_discover_here();
    hcas_keep_usable(hcas, words_get(settings, "NCCL_IB_HCA"));
    return hcas;
}

bool node_open(Node *node, const Team *world, GError **error)
{
    node->topology = topology_load(error);
    if (!team_agree(world, error))
        return false;

    g_auto(Team) neighbours = team_node(world);
    node->id = world->rank;
    team_broadcast(&neighbours, 0, &node->id, sizeof node->id);
    node->job_cpus = find_job_cpus(node->topology, &neighbours);
    node->hcas = find_usable_hcas();
    return true;
}

void node_place_worker(const Node *node, pid_t pid, const Gpu *gpu)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_dup(node->job_cpus);
    topology_keep_local_cpus(node->topology, gpu->bus_id, cpus);
    /* If binding is refused, the worker runs where we do: slower, with the same memory. */
    hwloc_set_proc_cpubind(node->topology, pid, cpus, 0);
    hwloc_bitmap_free(cpus);
}

char *node_select_hcas(const Node *node, const Site *members, int count)
{
    g_autoptr(GPtrArray) gpus = g_ptr_array_new();
    for (int i = 0; i < members->size; i++) {
        Seat *seat = &members->seats[i];
        if (seat->view.node == node->id && seat->turn == 0)
            g_ptr_array_add(gpus, seat->gpu.bus_id);
    }
    g_ptr_array_add(gpus, NULL);
    g_autoptr(GArray) ranked = g_array_copy(node->hcas);
    hcas_rank(ranked, node->topology, (const char *const *)gpus->pdata);
    return hcas_selector(ranked, count);
}
