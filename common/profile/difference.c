#include "profile/difference.h"

static const Branch *find_or_add(Profile *profile, const char *name)
{
    for (guint i = 0; i < profile->len; i++) {
        if (g_str_equal(((const Branch *)profile->pdata[i])->name, name))
            return profile->pdata[i];
    }
    return profile_add(profile, name, 0);
}

GArray *profile_difference(Profile *before, Profile *after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(CauseChange));
    for (guint i = 0; i < before->len; i++)
        find_or_add(after, ((const Branch *)before->pdata[i])->name);
    for (guint i = 0; i < after->len; i++) {
        const Branch *later = after->pdata[i];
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
    for (guint i = 0; i < changes->len; i++) {
        const CauseChange *change = &g_array_index(changes, CauseChange, i);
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
    for (guint i = 0; i < branch->sources->len; i++) {
        const Source *other = branch_source(branch, i);
        if (other->cause == source->cause && other->count == source->count &&
            other->each_bytes == source->each_bytes &&
            !amount_is_notable(amount_minus(other->amount, source->amount)))
            return true;
    }
    return false;
}
