#include "profile/difference.h"

static const Branch *find_or_add(Profile *profile, const char *name)
{
    FOR_EACH (const Branch, branch, profile) {
        if (g_str_equal(branch->name, name))
            return branch;
    }
    return profile_add(profile, name, 0);
}

GArray *profile_difference(Profile *before, Profile *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(CauseChange));
    FOR_EACH (const Branch, branch, before)
        find_or_add(after, branch->name);
    FOR_EACH (const Branch, later, after) {
        const Branch *earlier = find_or_add(before, later->name);
        for (Cause cause = 0; cause < CAUSES; cause++) {
            CauseChange change = {earlier, later, cause, branch_cause(earlier, cause),
                                  branch_cause(later, cause)};
            if (amount_is_notable(change_amount(&change)))
                g_array_append_val(changes, change);
        }
    }
    return changes;
}

bool change_takes_gpu_memory(const CauseChange *change)
{
    return change_amount(change).gpu_bytes && change->before_amount.gpu_bytes >= 0 &&
           change->after_amount.gpu_bytes >= 0;
}

const CauseChange *difference_largest(const GArray *changes)
{
    const CauseChange *largest = NULL;
    int64_t largest_bytes = 0;
    FOR_EACH_IN (const CauseChange, change, changes) {
        int64_t bytes = ABS(change_amount(change).gpu_bytes);
        if (change_takes_gpu_memory(change) && bytes > largest_bytes) {
            largest = change;
            largest_bytes = bytes;
        }
    }
    return largest;
}

bool branch_has_match(const Branch *branch, const Source *source)
{
    FOR_EACH_IN (const Source, other, branch->sources) {
        if (other->cause == source->cause && other->count == source->count &&
            other->each_bytes == source->each_bytes &&
            !amount_is_notable(amount_minus(other->amount, source->amount)))
            return true;
    }
    return false;
}
