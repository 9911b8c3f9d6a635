/*
 * Finds out, before any case runs, what the job has. Supervisors never touch CUDA or NCCL, so they
 * ask short-lived workers. The calls with a team are collective, and fail on all ranks alike.
 */
#pragma once

#include "measure/supervisor/child.h"
#include "measure/supervisor/node.h"
#include "sweep/cases/options.h"

/* The driver is slow to start, so call this first, and let it do so while MPI does. */
Child *survey_ask_for_gpus(const Options *options);

/* Takes the child of that. */
Site *survey_site(const Team *world, const Node *node, Child *asked, GError **error);

/* The identified and labelled libraries of all sweeps, which are the same builds on every rank.
 * Rank 0 prints the `warnings` that it adds. */
GPtrArray *survey_libraries(const Team *world, const Options *options, GString *warnings,
                            GError **error);

/* Says what was found, and what would mislead there. Each warning is also a line of `warnings`. */
void survey_announce(const Site *site, const GPtrArray *libraries, const GPtrArray *cases,
                     bool is_probe, GString *warnings);
