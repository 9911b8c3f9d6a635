/* Steps that make, end, suspend and resume communicators. */
#include "measure/worker/worker.h"

#include "sensors/constants.h"

#include <stdlib.h>
#include <unistd.h>

#define HANDLE_POLL_US 50

/* NCCL drops a field that it does not know, and the case would then measure something else. */
static bool is_known(Worker *worker, const char *field, int since)
{
    return worker->nccl.version_code >= since ||
           worker_fail(worker, STATUS_SKIPPED,
                       NOTE_RELEASE_LACKS "config field %s, which came in 2.%d", field,
                       since / 100 % 100);
}

/* Sets `*chosen` to `config`, or to NULL when the step sets no field. */
static bool configure(Worker *worker, const Config *wanted, NcclConfig *config, NcclConfig **chosen)
{
#define UNSET_FIELD(field, since) .field = ABI_NCCL_CONFIG_UNSET,
    *config = (NcclConfig){.size = sizeof(NcclConfig),
                           .magic = ABI_NCCL_CONFIG_MAGIC,
                           .version = ABI_NCCL_CONFIG_VERSION,
                           CONFIG_FIELDS(UNSET_FIELD)};
    config->blocking = 1; /* 2.16 refuses to have it unset */
    bool any = *wanted->net_name;
    bool known = !any || is_known(worker, "net_name", CONFIG_NET_NAME_SINCE);
    config->net_name = any ? wanted->net_name : NULL;
#define SET_FIELD(field, since)                                                                    \
    if (wanted->field.is_set) {                                                                    \
        config->field = wanted->field.value;                                                       \
        known &= is_known(worker, #field, since);                                                  \
        any = true;                                                                                \
    }
    CONFIG_FIELDS(SET_FIELD)
    *chosen = any ? config : NULL;
    return known;
}

/* Waits until the step's communicator is whole, and holds this rank's place against the plan's. */
static bool finish(Worker *worker, const Step *step)
{
    Comm *comm = &worker->comms[step->comm];
    const Membership *planned = &worker->request.membership;
    comm->was_made = true;
    if (planned->leader == NO_GROUP)
        return worker_settle(worker);
    /* A non-blocking split writes its handle late, from another thread. */
    while (!__atomic_load_n(&comm->handle, __ATOMIC_ACQUIRE) && worker_settle(worker))
        usleep(HANDLE_POLL_US);
    return worker_settle(worker) && comm->handle &&
           NCCL(worker, CommCount, comm->handle, &comm->ranks) &&
           NCCL(worker, CommUserRank, comm->handle, &comm->rank) &&
           ((comm->rank == planned->rank && comm->ranks == planned->ranks) ||
            worker_fail(worker, STATUS_FAILED, "NCCL made this rank %d of %d, instead of %d of %d",
                        comm->rank, comm->ranks, planned->rank, planned->ranks));
}

bool step_init(Worker *worker, const Step *step)
{
    NcclComm **made = &worker->comms[step->comm].handle;
    const Membership *own = &worker->request.membership;
    UniqueId id = worker->request.id;
    NcclConfig storage;
    NcclConfig *config = NULL;
    if (!worker->nccl.version_code)
        return worker_fail(worker, STATUS_SKIPPED, "no NCCL was found; name one with --nccl");
    return configure(worker, &step->config, &storage, &config) &&
           (own->leader == NO_GROUP ||
            (config ? NCCL(worker, CommInitRankConfig, made, own->ranks, id, own->rank, config)
                    : NCCL(worker, CommInitRank, made, own->ranks, id, own->rank))) &&
           finish(worker, step);
}

bool step_split(Worker *worker, const Step *step)
{
    const Comm *parent = &worker->comms[step->parent];
    int leader = worker->request.membership.leader;
    NcclConfig storage;
    NcclConfig *config = NULL;
    return NCCL_HAS(worker, CommSplit, "2.18") && worker_has_comm(worker, step->parent) &&
           configure(worker, &step->config, &storage, &config) &&
           (!parent->handle ||
            NCCL(worker, CommSplit, parent->handle, leader == NO_GROUP ? ABI_NCCL_NO_COLOR : leader,
                 parent->rank, &worker->comms[step->comm].handle, config)) &&
           finish(worker, step);
}

/* Those who leave make no call. */
bool step_shrink(Worker *worker, const Step *step)
{
    const Comm *parent = &worker->comms[step->parent];
    const Membership *own = &worker->request.membership;
    NcclConfig storage;
    NcclConfig *config = NULL;
    if (!NCCL_HAS(worker, CommShrink, "2.27") || !worker_has_comm(worker, step->parent) ||
        !configure(worker, &step->config, &storage, &config))
        return false;
    if (own->leader == NO_GROUP)
        return finish(worker, step);
    int *leaving = calloc(parent->ranks, sizeof *leaving);
    int count = 0;
    for (int rank = 0; leaving && rank < parent->ranks; rank++) {
        if (!rank_set_has(&own->of_parent, rank))
            leaving[count++] = rank;
    }
    bool made = NCCL(worker, CommShrink, parent->handle, leaving, count,
                     &worker->comms[step->comm].handle, config, ABI_NCCL_SHRINK_DEFAULT) &&
                finish(worker, step);
    free(leaving);
    return made;
}

/* NULL on a rank that is not a member. */
static NcclComm *take_handle(Worker *worker, const Step *step)
{
    NcclComm *handle = worker->comms[step->comm].handle;
    worker->comms[step->comm].handle = NULL;
    return handle;
}

bool step_destroy(Worker *worker, const Step *step)
{
    NcclComm *handle = take_handle(worker, step);
    return worker_has_comm(worker, step->comm) && (!handle || NCCL(worker, CommDestroy, handle));
}

bool step_abort(Worker *worker, const Step *step)
{
    NcclComm *handle = take_handle(worker, step);
    return worker_has_comm(worker, step->comm) && (!handle || NCCL(worker, CommAbort, handle));
}

bool step_suspend(Worker *worker, const Step *step)
{
    NcclComm *handle = worker->comms[step->comm].handle;
    return NCCL_HAS(worker, CommSuspend, "2.29.7") && worker_has_comm(worker, step->comm) &&
           (!handle || NCCL(worker, CommSuspend, handle, ABI_NCCL_SUSPEND_MEMORY));
}

bool step_resume(Worker *worker, const Step *step)
{
    NcclComm *handle = worker->comms[step->comm].handle;
    return NCCL_HAS(worker, CommResume, "2.29.7") && worker_has_comm(worker, step->comm) &&
           (!handle || NCCL(worker, CommResume, handle));
}
