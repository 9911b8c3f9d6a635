/* How two recorded jobs differ besides their memory. Lines go to an array that owns them. */
#pragma once

#include "gate/rules.h"
#include "profile/recording/recording.h"

/* What makes the figures of one no measure for the other. */
void jobs_find_mismatches(const Recording *before, const Recording *after, const Rules *rules,
                          GPtrArray *lines);

/* What the rules ask for and the recording lacks. */
void jobs_find_blind_rules(const Recording *after, const Rules *rules, GPtrArray *lines);

/* How they differ in NCCL's release, the driver, settings and the builds of libraries. */
void jobs_find_causes(const Recording *before, const Recording *after, GPtrArray *lines);
