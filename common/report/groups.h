/* Which cases share a chart, and what that is called. A group is an array of CaseResults. */
#pragma once

#include "report/chart.h"
#include "results/figures.h"

/* Why a case has no figures. Both are NULL when each step has a GPU figure that can be trusted. */
typedef struct {
    const char *word; /* "oom", "disturbed" ... */
    const char *why;
} Trouble;

Trouble trouble_of(const CaseResult *item);

bool key_is_on_twin(const CaseKey *key);

/* "NVIDIA H200", or "a twin of h100x8". */
const char *place_of(const CaseKey *key, const char *gpu);
const char *places_join(StringSet *places);

/* Its benchmark, its GPU and whether it ran on a twin, which no chart mixes. */
const char *kind_of(const CaseResult *item);

/* The case's settings, but for those that the words `hidden` name, as in "ranks= nodes=". */
const char *settings_without(const CaseResult *item, const char *hidden);

/* The groups of the cases that have one key, in order. A NULL key leaves a case out. */
GPtrArray *groups_by(const GPtrArray *cases, const char *(*key_of)(const CaseResult *));

/* The cases that differ only in their release, and then the rest by release. Not leak loops. */
GPtrArray *groups_of_charts(const GPtrArray *cases);

bool case_is_loop(const CaseResult *item);

/* Whether it has several. It must be sorted by release. */
bool group_has_releases(const GPtrArray *group);

/* The settings that all of its cases have. */
const char *group_settings(const GPtrArray *group);

/* Its settings but for those that its group has `shared`. With NULL, its release. */
const char *case_name(const CaseResult *item, const char *shared);

/*
 * A chart with nothing to draw yet. Its title is `what` and its subtitle `legend`, each with what
 * the cases share, and its notes say where they ran. `kind` starts its name.
 */
Chart *group_chart(const GPtrArray *group, const char *kind, const char *what, const char *legend);
