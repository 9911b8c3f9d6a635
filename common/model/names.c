#include "model/names.h"

#include "base/text.h"

const char *const collective_names[] = {
    [COLLECTIVE_ALLREDUCE] = "allreduce",
    [COLLECTIVE_ALLGATHER] = "allgather",
    [COLLECTIVE_REDUCESCATTER] = "reducescatter",
    [COLLECTIVE_BROADCAST] = "broadcast",
    [COLLECTIVE_ALLTOALL] = "alltoall",
    [COLLECTIVE_REDUCE] = "reduce",
    [COLLECTIVE_GATHER] = "gather",
    [COLLECTIVE_SCATTER] = "scatter",
    [COLLECTIVE_SENDRECV] = "sendrecv",
    [COLLECTIVES] = NULL,
};

#define TYPE_NAME(constant, name, ...) name,
const char *const type_names[] = {TYPE_TABLE(TYPE_NAME) NULL};

const char *const reduction_names[] = {
    [REDUCTION_SUM] = "sum", [REDUCTION_PROD] = "prod", [REDUCTION_MAX] = "max",
    [REDUCTION_MIN] = "min", [REDUCTION_AVG] = "avg",   [REDUCTIONS] = NULL,
};

#define KIND_INFO(constant, word, name, noun, traits) {#word, name, noun, traits},
const StepKindInfo step_kinds[] = {STEP_KIND_TABLE(KIND_INFO){"", "", "step", 0}};

StepKind step_kind_of(const char *word, const char *name, bool of_nvshmem)
{
    for (StepKind kind = 0; *word && kind < STEP_KINDS; kind++) {
        if (g_str_equal(word, step_kinds[kind].word))
            return kind;
    }
    for (StepKind kind = 0; kind < STEP_KINDS; kind++) {
        if (g_str_equal(name, step_kinds[kind].name) &&
            (step_kind_is(kind, IS_SETUP) ||
             of_nvshmem == g_str_has_prefix(step_kinds[kind].word, "nvshmem")))
            return kind;
    }
    for (const char *const *collective = collective_names; *collective; collective++) {
        if (g_str_has_prefix(name, *collective))
            return STEP_COLLECTIVE;
    }
    return STEP_KINDS;
}

const char *step_title(const char *name, int index)
{
    return index ? text_format("%s %d", name, index) : text_keep(name);
}
