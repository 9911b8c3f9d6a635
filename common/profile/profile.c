#include "profile/profile.h"

#include "base/sort.h"
#include "base/text.h"
#include "model/plan.h"

#define CAUSE_NAME(constant, word, title) word,
#define CAUSE_TITLE(constant, word, title) title,
const char *const cause_names[CAUSES + 1] = {CAUSE_TABLE(CAUSE_NAME) NULL};
const char *const cause_titles[CAUSES] = {CAUSE_TABLE(CAUSE_TITLE)};

static void branch_free(gpointer data)
{
    Branch *branch = data;
    g_array_unref(branch->sources);
    g_free(branch);
}

Profile *profile_new(void)
{
    return g_ptr_array_new_with_free_func(branch_free);
}

Branch *profile_add(Profile *profile, const char *name, int index)
{
    Branch *branch = NEW(Branch, .name = g_intern_string(name), .first_index = index,
                         .last_index = index, .sources = g_array_new(FALSE, FALSE, sizeof(Source)));
    g_ptr_array_add(profile, branch);
    return branch;
}

void branch_add(Branch *branch, Source source)
{
    source.function = g_intern_string(source.function);
    source.call = g_intern_string(source.call);
    g_array_append_val(branch->sources, source);
}

static guint hash_source(gconstpointer data)
{
    const Source *source = data;
    return g_direct_hash(source->function) + g_direct_hash(source->call) +
           g_int64_hash(&source->each_bytes);
}

static gboolean sources_are_alike(gconstpointer left, gconstpointer right)
{
    const Source *a = left;
    const Source *b = right;
    return a->cause == b->cause && a->each_bytes == b->each_bytes && a->frees == b->frees &&
           a->function == b->function && a->call == b->call;
}

static int largest_first(gconstpointer left, gconstpointer right)
{
    Amount a = ((const Source *)left)->amount;
    Amount b = ((const Source *)right)->amount;
    int order = ORDER_OF(ABS(b.gpu_bytes), ABS(a.gpu_bytes));
    return order ? order : ORDER_OF(ABS(b.pinned_bytes), ABS(a.pinned_bytes));
}

void branch_tidy(Branch *branch)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(hash_source, sources_are_alike);
    guint count = 0;
    FOR_EACH_IN (const Source, source, branch->sources) {
        Source *like = g_hash_table_lookup(kept, source);
        if (like) {
            like->count += source->count;
            like->amount = amount_plus(like->amount, source->amount);
        } else if (source->count || source->amount.gpu_bytes || source->amount.pinned_bytes) {
            *branch_source(branch, count) = *source;
            g_hash_table_add(kept, branch_source(branch, count++));
        }
    }
    g_array_set_size(branch->sources, count);
    g_array_sort(branch->sources, largest_first);
}

Amount branch_cause(const Branch *branch, Cause cause)
{
    Amount own = {0};
    Amount others = {0};
    FOR_EACH_IN (const Source, source, branch->sources) {
        if (source->cause == cause)
            own = amount_plus(own, source->amount);
        else
            others = amount_plus(others, source->amount);
    }
    return cause == CAUSE_UNATTRIBUTED ? amount_minus(branch->total, others) : own;
}

const char *branch_title(const Branch *branch)
{
    if (branch->first_index != branch->last_index)
        return text_format("%s %d-%d", branch->name, branch->first_index, branch->last_index);
    return step_title(branch->name, branch->first_index);
}

double profile_placed(const Profile *profile)
{
    double moved = 0;
    double unplaced = 0;
    for (guint i = 0; i < profile->len; i++) {
        for (Cause cause = 0; cause < CAUSES; cause++) {
            int64_t bytes = branch_cause(profile->pdata[i], cause).gpu_bytes;
            moved += (double)ABS(bytes);
            unplaced += cause == CAUSE_UNATTRIBUTED ? (double)ABS(bytes) : 0;
        }
    }
    return moved > 0 ? 1 - unplaced / moved : 0;
}
