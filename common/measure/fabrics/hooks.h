/* What each fabric does to a worker. Its traits are its row in model/fabric.h. */
#pragma once

#include "measure/supervisor/attempt.h"
#include "measure/supervisor/node.h"
#include "sweep/cases/case.h"

/* Where one rank of a case stands. */
typedef struct {
    const Case *item;
    const Node *node;
    const Site *site; /* the case's own ranks */
    Layout layout;
    int rank;
    const char *token; /* the same on all ranks, and new for each attempt */
    const Plan *plan;  /* NULL when only the settings are wanted */
} Placement;

/* What a worker starts with. It is empty until the fabric fills it. */
typedef struct {
    Words *imposed;       /* settings that make the fabric what it is, which nothing may override */
    Words *defaults;      /* settings for a user who has none */
    GPtrArray *preloads;  /* libraries, by their path from our programs' folder */
    const char *binder;   /* the one of those that goes in LD_AUDIT too, or NULL */
    const char *modelled; /* the column of that name */
    char *topology;       /* the text of NCCL_TOPO_FILE */
    const char *skip;     /* why the case cannot run here */
} Staging;

typedef struct {
    void (*stage)(const Placement *placement, Staging *staging);
    /* Why a rank did not run on the fabric after all, by what NCCL used; or NULL. */
    char *(*find_fault)(const Placement *placement, const Attempt *attempt);
} FabricHooks;

#define DECLARE_HOOKS(constant, word, ...) FabricHooks word##_hooks(void);
FABRIC_TABLE(DECLARE_HOOKS)

Staging fabric_stage(const Placement *placement);
void staging_clear(Staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staging, staging_clear)

/* If any rank has a fault, makes the attempt fail at its first step that communicates. */
void fabric_check(Placement placement, const Plan *plan, Attempt *attempt);

/* The rest is for fabrics to share. */

/* Has NCCL take the ranks that have the same number, and only those, for one node. */
void stage_node(const Placement *placement, int number, Staging *staging);

/* Has NCCL use TCP between nodes, whatever else the machine has. */
void stage_sockets(Staging *staging);

/* Gives the rank the emulated HCAs that `hcas`, a value of NCCL_IB_HCA, selects. */
void stage_emulated_hcas(const Placement *placement, const char *hcas, const char *link_rate,
                         const char *gpudirect, Staging *staging);

/* Sets NCCL_IB_HCA, if the case names or counts HCAs, among those of this machine. */
void stage_real_hcas(const Placement *placement, Staging *staging);

/* Keeps a case that is about HCAs from passing when NCCL quietly did without them. */
char *find_unused_hcas(const Placement *placement, const Attempt *attempt);
