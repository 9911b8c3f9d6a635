#include "gate/job_comparison.h"

#include "base/file.h"
#include "base/sort.h"
#include "gate/job_circumstances.h"

/* In place of an owner: the sum of those for which owner_is_measured() holds. */
#define OWNER_MEASURED (OWNER_TOTAL + 1)

#define LEAST_WORK_SHARE 4

/* An owner with no name stands for all that have its word. */
static bool owner_includes(Share owner, const Account *account)
{
    if (owner.owner == OWNER_TOTAL)
        return owner_is_on_gpu(account->owner);
    if (owner.owner == OWNER_MEASURED)
        return owner_is_measured(account->owner);
    return account->owner == owner.owner && (!owner.name || g_str_equal(account->name, owner.name));
}

static OwnerPeak find_peak(const Holder *holder, Share owner)
{
    OwnerPeak peak = {.holder = holder};
    int64_t bytes = 0;
    for (guint at = 1; at < holder->moments->len; at++) {
        const Moment *moment = holder_moment(holder, at);
        for (guint i = holder_moment(holder, at - 1)->charges; i < moment->charges; i++) {
            const Charge *charge = &g_array_index(holder->charges, Charge, i);
            if (owner_includes(owner, process_account(holder->process, charge->account)))
                bytes += charge->added_bytes;
        }
        if (owner.owner == OWNER_PINNED || owner.owner == OWNER_HOST)
            bytes = owner.owner == OWNER_PINNED ? moment->pinned_bytes : moment->host_bytes;
        if (bytes > peak.bytes)
            peak = (OwnerPeak){holder, at, bytes};
    }
    return peak;
}

static int highest_first(gconstpointer a, gconstpointer b)
{
    return ORDER_OF(((const OwnerPeak *)b)->bytes, ((const OwnerPeak *)a)->bytes);
}

/* Of OwnerPeak, one for each rank. They are sorted, as ranks may swap roles from run to run. */
static GArray *sorted_peaks(const Recording *recording, Share owner)
{
    GArray *peaks = g_array_new(FALSE, FALSE, sizeof(OwnerPeak));
    for (guint i = 0; i < recording->holders->len; i++) {
        OwnerPeak peak = find_peak(recording->holders->pdata[i], owner);
        g_array_append_val(peaks, peak);
    }
    g_array_sort(peaks, highest_first);
    return peaks;
}

static PeakChange find_change(const GArray *before, const GArray *after, Tolerance tolerance)
{
    PeakChange rise = {g_array_index(before, OwnerPeak, 0), g_array_index(after, OwnerPeak, 0), 0};
    PeakChange fall = rise;
    for (guint i = 0; i < MIN(before->len, after->len); i++) {
        OwnerPeak was = g_array_index(before, OwnerPeak, i);
        OwnerPeak is = g_array_index(after, OwnerPeak, i);
        PeakChange change = {was, is, is.bytes - was.bytes};
        if (tolerance_exceeded(tolerance, was.bytes, is.bytes) && change.bytes > rise.bytes)
            rise = change;
        if (tolerance_exceeded(tolerance, is.bytes, was.bytes) && change.bytes < fall.bytes)
            fall = change;
    }
    return rise.bytes ? rise : fall;
}

/* As much of an owner's change as a `sum` of owners that it is among bears out. */
static int64_t net_of_trades(const JobComparison *comparison, int64_t bytes, Share sum,
                             Tolerance tolerance)
{
    g_autoptr(GArray) before = sorted_peaks(comparison->before.recording, sum);
    g_autoptr(GArray) after = sorted_peaks(comparison->after.recording, sum);
    int64_t sum_bytes = find_change(before, after, tolerance).bytes;
    return CLAMP(bytes, MIN(sum_bytes, 0), MAX(sum_bytes, 0));
}

/* The owner's largest on any rank, or NULL. Pinned and other host memory are one owner each. */
static const Growth *find_growth(const Overview *overview, Share owner)
{
    const GArray *growths = overview->verdict.found[GROWTH_GOES_ON];
    FOR_EACH_IN (const Growth, growth, growths) {
        if (growth->owner.owner == owner.owner &&
            (owner.owner >= OWNER_PINNED || g_str_equal(growth->owner.name, owner.name)))
            return growth;
    }
    return NULL;
}

/* With no owner, a budget is for the total and a tolerance is for all. */
static bool rule_covers_owner(const Rule *rule, Share owner)
{
    if (rule->bench || rule->step || rule->metric != METRIC_GPU)
        return false;
    if (!rule->owner)
        return rule->kind == RULE_TOLERANCE || owner.owner == OWNER_TOTAL;
    return owner.owner != OWNER_TOTAL && (g_str_equal(rule->owner, owner_words[owner.owner]) ||
                                          g_str_equal(rule->owner, owner.name));
}

/* The allocator's cache and the host's memory differ from run to run, and so the total does. */
static bool is_judged_by_default(Owner owner, const Rules *rules)
{
    if (rules->judges_peak)
        return owner == OWNER_TOTAL;
    return owner != OWNER_ALLOCATOR && owner < OWNER_PINNED;
}

/* If the two are not `comparable`, only budgets count. */
static OwnerJudgement judge_owner(const JobComparison *comparison, Share owner, const Rules *rules,
                                  bool comparable)
{
    g_autoptr(GArray) before = sorted_peaks(comparison->before.recording, owner);
    g_autoptr(GArray) after = sorted_peaks(comparison->after.recording, owner);
    OwnerJudgement result = {.owner = owner, .highest = g_array_index(after, OwnerPeak, 0)};
    Tolerance tolerance = metrics[METRIC_GPU].tolerance;
    bool is_in_both = g_array_index(before, OwnerPeak, 0).bytes && result.highest.bytes;
    /* A recording of an older ncclmem has no tensors. */
    bool has_tolerance =
        is_judged_by_default(owner.owner, rules) && (is_in_both || owner.owner != OWNER_TENSORS);
    FOR_EACH_IN (const Rule, rule, rules->list) {
        if (!rule_covers_owner(rule, owner))
            continue;
        if (rule->kind == RULE_TOLERANCE) {
            tolerance = rule->tolerance;
            has_tolerance |= rule->owner != NULL;
        } else {
            /* One for an owner's word caps the sum of the libraries that have that word. */
            bool is_sum = rule->owner && !g_str_equal(rule->owner, owner.name);
            g_autoptr(GArray) peaks = sorted_peaks(
                comparison->after.recording, (Share){owner.owner, is_sum ? NULL : owner.name, 0});
            result.is_judged = true;
            if (g_array_index(peaks, OwnerPeak, 0).bytes > rule->most) {
                result.budget = rule;
                result.over_budget = g_array_index(peaks, OwnerPeak, 0);
            }
        }
    }
    result.change = find_change(before, after, tolerance);
    result.allowed_bytes = tolerance_room(tolerance, result.change.before.bytes);
    result.net_bytes = comparable && has_tolerance ? result.change.bytes : 0;
    /* A library that only one side has may be one of the other's, under another file name. */
    if (result.net_bytes && owner_is_measured(owner.owner))
        result.net_bytes = net_of_trades(comparison, result.net_bytes,
                                         (Share){.owner = OWNER_MEASURED}, tolerance);
    else if (result.net_bytes && owner.owner == OWNER_OTHER && !is_in_both)
        result.net_bytes =
            net_of_trades(comparison, result.net_bytes, (Share){.owner = OWNER_OTHER},
                          (Tolerance){.absolute = tolerance.absolute});
    result.is_traded = comparable && has_tolerance && result.net_bytes != result.change.bytes;
    bool is_ignored = (owner.owner == OWNER_HOST && rules->ignored[METRIC_HOST_RSS]) ||
                      (owner.owner == OWNER_PINNED && rules->ignored[METRIC_HOST_PINNED]);
    if (!is_ignored &&
        (rules->fail_on_leak || (comparable && !find_growth(&comparison->before, owner))))
        result.growth = find_growth(&comparison->after, owner);
    result.is_judged |= has_tolerance || result.growth;
    if (result.net_bytes > 0 || result.budget || result.growth)
        result.verdict = VERDICT_REGRESSED;
    else if (result.net_bytes < 0 && rules->fail_on_stale && !comparison->obstacles->len)
        result.verdict = VERDICT_STALE;
    return result;
}

/* What was only traded counts against an owner, so that a trade never comes first. */
static int64_t importance(const OwnerJudgement *owner)
{
    int64_t traded_bytes = owner->is_traded ? owner->change.bytes - owner->net_bytes : 0;
    int64_t bytes = ABS(owner->net_bytes) - ABS(traded_bytes);
    return owner->growth ? MAX(bytes, owner->growth->risen_bytes) : bytes;
}

static int gravest_first(gconstpointer first, gconstpointer second)
{
    const OwnerJudgement *a = first;
    const OwnerJudgement *b = second;
    int order = ORDER_OF(b->verdict, a->verdict);
    return order ? order : ORDER_OF(importance(b), importance(a));
}

/* Adds a Share for each of its accounts on a GPU. */
static void add_owners(const Recording *recording, GArray *owners)
{
    FOR_EACH (const Process, process, recording->processes) {
        for (int number = 1; number < (int)process->accounts->len; number++) {
            const Account *account = process_account(process, number);
            if (account->owner < OWNER_PINNED)
                g_array_append_vals(owners, &(Share){account->owner, account->name, 1}, 1);
        }
    }
}

static void judge_owners(JobComparison *comparison, const Rules *rules, bool comparable)
{
    const Share always[] = {{OWNER_PINNED, "", 1}, {OWNER_HOST, "", 1}, {OWNER_TOTAL, "", 1}};
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Share));
    g_array_append_vals(all, always, G_N_ELEMENTS(always));
    add_owners(comparison->before.recording, all);
    add_owners(comparison->after.recording, all);
    g_autoptr(GArray) owners = shares_merge(all);
    for (guint i = 0; i < owners->len; i++) {
        OwnerJudgement owner =
            judge_owner(comparison, g_array_index(owners, Share, i), rules, comparable);
        comparison->verdict = MAX(comparison->verdict, owner.verdict);
        if (owner.highest.bytes || owner.change.before.bytes)
            g_array_append_val(comparison->owners, owner);
    }
    g_array_sort(comparison->owners, gravest_first);
}

/* A rule with a mistyped name could never fail. */
static bool check_rule(const Rule *rule, const GArray *owners, GError **error)
{
    g_autoptr(StringSet) names = string_set_new();
    FOR_EACH_IN (const OwnerJudgement, judgement, owners) {
        Share owner = judgement->owner;
        if (rule_covers_owner(rule, owner))
            return true;
        string_set_add(names, owner.name);
        string_set_add(names, owner.owner == OWNER_TOTAL ? "" : owner_words[owner.owner]);
    }
    return fail(error, EXIT_BAD_INPUT,
                "%s: this fits no owner of either recording. Give no bench, step or metric, and "
                "as the owner one of: %s",
                rule->origin, string_set_join(names, ", "));
}

static void check_whole(const Overview *overview, GPtrArray *obstacles)
{
    const char *path = overview->recording->path;
    if (recording_is_running(overview->recording))
        lines_add(obstacles, "%s is of a job that is still running", path);
    else if (overview->lack)
        lines_add(obstacles, "%s is not whole, as %s", path, overview->lack);
    else if (overview->has_stopped_short)
        lines_add(obstacles, "%s is of a job that stopped when it ran out of memory", path);
}

JobComparison *job_comparison_new(const Recording *before, const Recording *after,
                                  const Rules *rules, GError **error)
{
    if (rules->from || rules->to)
        return fail_null(error, EXIT_BAD_INPUT,
                         "--from and --to are for result files, not recordings");
    if (file_is_same(before->path, after->path))
        return fail_null(error, EXIT_BAD_INPUT, "%s would be compared with itself", after->path);

    JobComparison *comparison =
        LASTING(JobComparison, .before = overview_of(before, 0), .after = overview_of(after, 0),
                .owners = g_array_new(FALSE, FALSE, sizeof(OwnerJudgement)),
                .obstacles = owning_array_new(), .causes = owning_array_new());
    /* Of a job that was started several times, these are one attempt. */
    before = comparison->before.recording;
    after = comparison->after.recording;
    jobs_find_causes(before, after, comparison->causes);
    jobs_find_mismatches(before, after, rules, comparison->obstacles);
    check_whole(&comparison->before, comparison->obstacles);
    /* A rise that shows in a part of the second recording is a rise all the same. */
    bool comparable = !comparison->obstacles->len;
    check_whole(&comparison->after, comparison->obstacles);
    if (holder_last(comparison->after.fullest)->work <
        holder_last(comparison->before.fullest)->work / LEAST_WORK_SHARE)
        lines_add(comparison->obstacles,
                  "%s did under a quarter of the first one's work, so it may have stopped early",
                  after->path);
    jobs_find_blind_rules(after, rules, comparison->obstacles);
    comparison->verdict = comparison->obstacles->len ? VERDICT_UNJUDGED : VERDICT_PASS;
    judge_owners(comparison, rules, comparable);
    FOR_EACH_IN (const Rule, rule, rules->list) {
        if (!check_rule(rule, comparison->owners, error))
            return NULL;
    }
    return comparison;
}
