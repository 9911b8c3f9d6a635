/* Explanations in words. */
#pragma once

#include "profile/explain/explanation.h"

/* "initChannel < setupChannel: 6 allocations of 2 MiB (cuMemCreate)" */
char *source_describe(const Source *source);

/* Whether an amount is more than the few pages that any step may move. */
bool amount_is_notable(Amount amount);

/* Appends how much of an explanation is placed, and its notes. */
void account_write_notes(const Explanation *item, GString *out);

/* Appends what changed from one explanation to another. */
void difference_write(const Explanation *before, const Explanation *after, GString *out);

/* Appends every explanation, then the differences between those of one case. */
void accounts_write(const Explanations *all, GString *out);
