/* What differs between two profiles. */
#pragma once

#include "profile/profile.h"

/* One cause of one branch, which takes a notably different amount. */
typedef struct {
    const Branch *before, *after;
    Cause cause;
    Amount before_amount, after_amount;
} CauseChange;

/*
 * Of CauseChange, by branch and then by cause. Branches go together by name, and a profile that
 * lacks one of the other's is given an empty one.
 */
GArray *profile_difference(Profile *before, Profile *after);

static inline Amount change_amount(const CauseChange *change)
{
    return amount_minus(change->after_amount, change->before_amount);
}

/* False for a step that frees more or less: it only gives back what an earlier one took. */
bool change_takes_gpu_memory(const CauseChange *change);

/* Of those that take GPU memory, or NULL. */
const CauseChange *difference_largest(const GArray *changes);

/* Whether the branch has calls of that cause, count and size, whatever their function is named. */
bool branch_has_match(const Branch *branch, const Source *source);
