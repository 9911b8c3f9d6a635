#include "gate/job_circumstances.h"

static bool names_its_gpu(const Recording *recording)
{
    return *recording_fullest(recording)->model;
}

/* The models of its GPUs, or else their sizes. */
static const char *describe_gpus(const Recording *recording, bool by_model)
{
    g_autoptr(StringSet) gpus = string_set_new();
    FOR_EACH (const Holder, holder, recording->holders) {
        const char *size = text_format("%.0f GiB", in_mib(holder->total_bytes) / 1024);
        string_set_add(gpus, by_model ? holder->model : size);
    }
    return string_set_join(gpus, ", ");
}

static guint count_with_nvml(const Recording *recording)
{
    guint count = 0;
    FOR_EACH (const Holder, holder, recording->holders)
        count += holder->has_nvml;
    return count;
}

void jobs_find_mismatches(const Recording *before, const Recording *after, const Rules *rules,
                          GPtrArray *lines)
{
    if (before->holders->len != after->holders->len)
        lines_add(lines, "the number of ranks differs: %u -> %u", before->holders->len,
                  after->holders->len);
    else if (count_with_nvml(before) != count_with_nvml(after))
        lines_add(lines, "the number of ranks that have NVML's figure differs: %u -> %u",
                  count_with_nvml(before), count_with_nvml(after));
    bool by_model = names_its_gpu(before) && names_its_gpu(after);
    const char *was = describe_gpus(before, by_model);
    const char *is = describe_gpus(after, by_model);
    if (!g_str_equal(was, is) && !rules->waived[FACT_GPU])
        lines_add(lines, "the GPU differs: %s -> %s; --ignore gpu compares them all the same", was,
                  is);
    if (g_strcmp0(before->machine, after->machine) != 0 && !rules->any_fabric)
        lines_add(lines, "the twin differs: %s -> %s; --ignore fabric compares them all the same",
                  before->machine ? before->machine : "none",
                  after->machine ? after->machine : "none");
}

static bool follows_tensors(const Recording *recording)
{
    bool found = false;
    FOR_EACH (const Process, process, recording->processes) {
        FOR_EACH_IN (const Account, account, process->accounts)
            found |= account->owner == OWNER_TENSORS;
    }
    return found;
}

void jobs_find_blind_rules(const Recording *after, const Rules *rules, GPtrArray *lines)
{
    bool judges_total = rules->judges_peak;
    FOR_EACH_IN (const Rule, rule, rules->list) {
        judges_total |= rule->kind == RULE_BUDGET && !rule->owner;
        if (g_strcmp0(rule->owner, owner_words[OWNER_TENSORS]) == 0 && !follows_tensors(after))
            lines_add(lines, "%s: %s has no tensors that were followed", rule->origin, after->path);
    }
    if (judges_total && count_with_nvml(after) < after->holders->len)
        lines_add(lines, "a budget with no owner, or --judge peak, needs NVML's figure for the "
                         "total of every rank");
}

/* The driver and the settings of each rank. */
static Circumstances *circumstances_of(const Recording *recording)
{
    Circumstances *all = owning_array_new();
    FOR_EACH (const Holder, holder, recording->holders) {
        g_autoptr(Words) settings = words_copy(holder->process->settings);
        /* These name one run's hosts and ports. */
        words_set(settings, "NCCL_HOSTID", NULL);
        words_set(settings, "NCCL_COMM_ID", NULL);
        Facts facts = {.driver = holder->driver, .inherited = words_format(settings)};
        g_ptr_array_add(all, g_memdup2(&facts, sizeof facts));
    }
    return all;
}

/* Maps the file name of each library that allocated to its build id. */
static Words *builds_of(const Recording *recording, bool with_nccl)
{
    Words *builds = words_new();
    FOR_EACH (const Process, process, recording->processes) {
        for (int number = 1; number < (int)process->libraries->len; number++) {
            const LoadedLibrary *library = process_library(process, number);
            g_autofree char *name = g_path_get_basename(library->path);
            if (*library->build_id && (with_nccl || library->owner != OWNER_NCCL))
                words_set(builds, name, library->build_id);
        }
    }
    return builds;
}

void jobs_find_causes(const Recording *before, const Recording *after, GPtrArray *lines)
{
    g_autoptr(StringSet) old_releases = recording_releases(before);
    g_autoptr(StringSet) new_releases = recording_releases(after);
    const char *was = string_set_join(old_releases, " and ");
    const char *is = string_set_join(new_releases, " and ");
    bool is_same_release = g_str_equal(was, is);
    if (!is_same_release)
        lines_add(lines, "NCCL %s -> %s", *was ? was : "none", *is ? is : "none");

    g_autoptr(GPtrArray) old_facts = circumstances_of(before);
    g_autoptr(GPtrArray) new_facts = circumstances_of(after);
    g_autoptr(GArray) differences = circumstances_differences(old_facts, new_facts);
    FOR_EACH_IN (const Difference, difference, differences) {
        if (difference->setting || (*difference->before && *difference->now))
            lines_add(lines, "%s", difference_describe(difference));
    }

    g_autoptr(Words) old_builds = builds_of(before, is_same_release);
    g_autoptr(Words) new_builds = builds_of(after, is_same_release);
    for (WordsIter build = {0}; words_next(new_builds, &build);) {
        const char *old = words_get(old_builds, build.name);
        if (old && !g_str_equal(old, build.value))
            lines_add(lines, "%s: build %.8s -> %.8s", build.name, old, build.value);
    }
}
