#include "profile/causes.h"

#include "base/text.h"

typedef struct {
    const char *pattern;
    Cause cause;
} Clue;

/* Features that allocate through the rest of NCCL, so count wherever they are among the callers. */
static const Clue features[] = {
    {"ncclCe*", CAUSE_COPY_ENGINES},
    {"ncclRma*", CAUSE_RMA},
    {"ncclGin*", CAUSE_GIN},
    {"ncclCommMemResume*", CAUSE_SUSPENSION},
    {"ncclCommMemSuspend*", CAUSE_SUSPENSION},
    {"*ncclCommResume", CAUSE_SUSPENSION},
    {"*ncclCommSuspend", CAUSE_SUSPENSION},
    {"*ncclCommRegister", CAUSE_REGISTRATION},
    {"ncclRegister*", CAUSE_REGISTRATION},
    {"*RegisterBuffer*", CAUSE_REGISTRATION},
    {"*ProxyRegister", CAUSE_REGISTRATION},
    {0},
};

/* Copy engines, RMA and GIN are built on windows, so these count only without one. */
static const Clue windows[] = {
    {"*ncclCommWindowRegister", CAUSE_WINDOWS},
    {"ncclDevr*", CAUSE_WINDOWS},
    {"ncclSym*", CAUSE_WINDOWS},
    {"ncclCommSymmetric*", CAUSE_WINDOWS},
    {"symMemory*", CAUSE_WINDOWS},
    {"symWindow*", CAUSE_WINDOWS},
    {0},
};

/* With none of those, the innermost caller that is here gives the cause. */
static const Clue callers[] = {
    {"init*Channel", CAUSE_CHANNELS},
    {"devCommSetup", CAUSE_CHANNELS},
    {"commAlloc", CAUSE_CHANNELS},
    {"ncclCommInitRankDev", CAUSE_CHANNELS},
    {"*ProxySetup", CAUSE_TRANSPORT},
    {"*ProxyConnect", CAUSE_TRANSPORT},
    {"shared*BuffersInit", CAUSE_TRANSPORT},
    {"p2p*", CAUSE_TRANSPORT},
    {"shm*", CAUSE_TRANSPORT},
    {"*Nvls*", CAUSE_TRANSPORT},
    {"nvls*", CAUSE_TRANSPORT},
    {"ncclProxyService", CAUSE_TRANSPORT},
    {"ncclTransport*", CAUSE_TRANSPORT},
    {"uploadWork", CAUSE_GRAPH_WORK},
    {"ncclLaunchKernelBefore*", CAUSE_GRAPH_WORK},

    {"*symmetric_heap*", CAUSE_SYMMETRIC_HEAP},
    {"nvshmemi_proxy*", CAUSE_TRANSPORT},
    {0},
};

/* These allocate for anyone, or are the CUDA runtime's, which the libraries link statically. */
static const char *const wrappers[] = {
    "", "cuda*", "__cuda*", "libcudart*", "ncclCuda*", "ncclCuMem*", "ncclP2pAllocate*", "std::*",
};

static Cause follow(const Clue *clue, const char *name)
{
    while (clue->pattern && !g_pattern_match_simple(clue->pattern, name))
        clue++;
    return clue->pattern ? clue->cause : CAUSE_UNATTRIBUTED;
}

static Cause cause_by_callers(const char *const *names)
{
    const Clue *const tables[] = {features, windows, callers};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const char *const *name = names; *name; name++) {
            Cause cause = follow(tables[i], *name);
            if (cause != CAUSE_UNATTRIBUTED)
                return cause;
        }
    }
    return CAUSE_UNATTRIBUTED;
}

Cause cause_of(const Evidence *evidence)
{
    switch (evidence->owner) {
    case OWNER_CONTEXT:
        return g_str_has_prefix(evidence->call, "cuStreamCreate") ? CAUSE_STREAMS : CAUSE_CONTEXT;
    case OWNER_CODE:
        return evidence->moved_stack ? CAUSE_STACK : CAUSE_CODE;
    case OWNER_GRAPHS:
        return CAUSE_DRIVER_GRAPHS;
    case OWNER_MATH:
        return CAUSE_WORKSPACES;
    case OWNER_NCCL:
    case OWNER_NVSHMEM:
    case OWNER_UNATTRIBUTED:
        return cause_by_callers(evidence->callers);
    case OWNER_PINNED:
        return *evidence->callers ? cause_by_callers(evidence->callers) : CAUSE_OWN_BUFFERS;
    default:
        return CAUSE_OWN_BUFFERS;
    }
}

static bool is_wrapper(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        if (g_pattern_match_simple(wrappers[i], name))
            return true;
    }
    return false;
}

const char *responsible_function(const Evidence *evidence)
{
    const char *first = NULL;
    for (const char *const *name = evidence->callers; *name; name++) {
        if (is_wrapper(*name) || g_strcmp0(*name, first) == 0)
            continue;
        if (first)
            return text_format("%s < %s", first, *name);
        first = *name;
    }
    return g_intern_string(first ? first : "");
}
