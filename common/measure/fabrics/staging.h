/* What each fabric does to a worker. Its traits are its row in model/fabric.h. */
#pragma once

#include "measure/supervisor/case_run.h"

/* What a worker starts with. It is empty until the fabric fills it. */
typedef struct {
    Words *imposed;       /* settings that make the fabric what it is, which nothing may override */
    Words *defaults;      /* settings for a user who has none */
    GPtrArray *preloads;  /* libraries, by their path from our programs' folder */
    const char *binder;   /* the one of those that goes in LD_AUDIT too, or NULL */
    const char *modelled; /* the column of that name */
    const char *topology; /* the text of NCCL_TOPO_FILE */
    const char *skip;     /* why the case cannot run here */
} Staging;

Staging fabric_stage(const CaseRun *case_run);
void staging_clear(Staging *staging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staging, staging_clear)

/* If any rank has a fault, makes the attempt fail at its first step that communicates. */
void fabric_check(const CaseRun *case_run, Attempt *attempt);

/* The rest is for the files of this folder. docs/methods.md gives the models. */

/* Has NCCL take the ranks that have the same number, and only those, for one node. */
void stage_node(const CaseRun *case_run, int number, Staging *staging);

/* Has NCCL use TCP between nodes, whatever else the machine has. */
void stage_sockets(Staging *staging);

/* Gives the rank those that its case chooses among `all` emulated HCAs. */
void stage_emulated_hcas(const CaseRun *case_run, int all, const char *link_rate,
                         const char *gpudirect, Staging *staging);

void stage_emulated_ib(const CaseRun *case_run, Staging *staging);
void stage_twin(const CaseRun *case_run, Staging *staging);

/* Sets NCCL_IB_HCA, if the case names or counts HCAs, among those of this machine. */
void stage_real_hcas(const CaseRun *case_run, Staging *staging);

/* Keeps a case that is about HCAs from passing when NCCL quietly did without them. */
const char *find_unused_hcas(const CaseRun *case_run, const Attempt *attempt, int rank);

/* Keeps a twin from passing when NCCL quietly took it for another machine. */
const char *twin_find_fault(const CaseRun *case_run, const Attempt *attempt);
