/*
 * Finds out, before any case runs, what the job has. Supervisors never touch CUDA or NCCL, so they
 * ask short-lived workers. Both calls are collective, and fail on all ranks alike.
 */
#pragma once

#include "cases/options.h"
#include "run/node.h"

Site *survey_site(const Team *world, const Node *node, const Options *options, GError **error);

/* The identified and labelled libraries of all sweeps, which are the same builds on every rank. */
GPtrArray *survey_libraries(const Team *world, const Node *node, const Options *options,
                            GError **error);
