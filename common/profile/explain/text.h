/* Explanations in words. */
#pragma once

#include "profile/explain/explanation.h"

/* Appends how much of an explanation is placed, and its notes. */
void explanation_write_notes(const Explanation *item, GString *out);

/* Appends what changed from one explanation to another. */
void explanation_write_difference(const Explanation *before, const Explanation *after,
                                  GString *out);

/* Appends every explanation, then the differences between those of one case. */
void explanations_write_text(const Explanations *all, GString *out);
