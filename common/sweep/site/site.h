/* The whole job: which GPU each MPI rank gets, and which ranks take part in a case. */
#pragma once

#include "model/fabric.h"
#include "model/gpu.h"

/* What one MPI rank can see. */
typedef struct {
    char host[72];
    int node; /* equal for ranks on one node */
    int hcas; /* active ports on that node */
    GpuList visible;
} View;

typedef struct {
    View view;
    Gpu gpu;
    int turn;  /* how many lower ranks have the same GPU */
    int order; /* this rank takes part in cases of more than `order` ranks */
} Seat;

typedef struct {
    int size;
    int gpus; /* that some rank got */
    Seat *seats;
} Site;

/* What the ranks of one case have between them. */
typedef struct {
    int nodes;
    int most_on_a_gpu;
    int fewest_hcas, most_hcas; /* on any one node */
} Layout;

/* Spreads `size` ranks, each of which sees at least one GPU, over as many GPUs as possible. */
Site *site_new(const View *views, int size);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

Layout site_layout(const Site *site, int ranks);

/* A site of only the `ranks` seats from the one of order `first` on: those of one case. */
Site *site_part(const Site *site, int first, int ranks);

/* Seats every rank at the first one's GPU. */
void site_share_first_gpu(Site *site);

bool seats_share_gpu(const Seat *a, const Seat *b);

/* What `auto` stands for. A case that `wants_hcas` is about HCAs, so must go through some. */
Fabric layout_fabric(const Layout *layout, bool wants_hcas);
