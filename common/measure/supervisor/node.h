/* This supervisor's own node: its topology, its HCAs and the job's CPUs. */
#pragma once

#include "measure/supervisor/team.h"
#include "sweep/site/hca.h"
#include "sweep/site/site.h"

typedef struct {

    hwloc_topology_t topology;
    hwloc_bitmap_t job_cpus;
    GArray *hcas;
    int id; /* the lowest MPI rank on the node */
} Node;

/* Collective over the world.  */
bool node_open(Node *node, const Team *world, GError **error);

/* Binds a worker that has no threads yet to those of the job's CPUs that are next to its GPU. */
void node_place_worker(const Node *node, pid_t pid, const Gpu *gpu);

/* The NCCL_IB_HCA of the `count` best HCAs for the GPUs that `members` have on this node. */
char *node_select_hcas(const Node *node, const Site *members, int count);
