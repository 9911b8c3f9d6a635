/* Steps that make, end, suspend and resume communicators. */
#include "measure/worker/steps.h"

#include "sensors/constants.h"

#include <unistd.h>

#define HANDLE_POLL_US 50

/* NCCL drops a field that it does not know, and the case would then measure something else. */
static bool is_known(Worker *worker, const char *field, int since)
{
    return worker->nccl.version_code >= since ||
           reply_fail(&worker->reply, STATUS_SKIPPED,
                      "this NCCL has no config field %s, which came in 2.%d", field,
                      since / 100 % 100);
}

/* Sets `*chosen` to `config`, or to NULL when the step sets no field. */
static bool configure(Worker *worker, const Config *wanted, NcclConfig *config, NcclConfig **chosen)
{
    *config = nccl_default_config();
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

static bool learn_size(Worker *worker, Comm *comm)
{
    comm->was_made = true;
    return !comm->handle || (NCCL(worker, CommCount, comm->handle, &comm->ranks) &&
                             NCCL(worker, CommUserRank, comm->handle, &comm->rank));
}

bool step_init(Worker *worker, const Step *step)
{
    Comm *comm = &worker->comms[step->comm];
    UniqueId id = worker->request.id;
    int ranks = step->alone ? 1 : worker->request.ranks;
    int rank = step->alone ? 0 : worker->request.rank;
    NcclConfig storage;
    NcclConfig *config = NULL;
    if (!configure(worker, &step->config, &storage, &config) ||
        (step->alone && !NCCL(worker, GetUniqueId, &id)))
        return false;
    return (config ? NCCL(worker, CommInitRankConfig, &comm->handle, ranks, id, rank, config)
                   : NCCL(worker, CommInitRank, &comm->handle, ranks, id, rank)) &&
           worker_settle(worker) && learn_size(worker, comm);
}

bool step_split(Worker *worker, const Step *step)
{
    const Comm *parent = &worker->comms[step->parent];
    Comm *comm = &worker->comms[step->comm];
    NcclConfig storage;
    NcclConfig *config = NULL;
    if (!NCCL_HAS(worker, CommSplit, "2.18") || !worker_has_comm(worker, step->parent) ||
        !configure(worker, &step->config, &storage, &config))
        return false;
    if (!parent->handle)
        return learn_size(worker, comm);

    bool is_member = rank_set_has(&step->ranks, worker->request.rank);
    int color =
        is_member ? (int)((int64_t)parent->rank * step->groups / parent->ranks) : ABI_NCCL_NO_COLOR;
    if (!NCCL(worker, CommSplit, parent->handle, color, parent->rank, &comm->handle, config))
        return false;
    /* A non-blocking split writes its handle late, from another thread. */
    while (is_member && !__atomic_load_n(&comm->handle, __ATOMIC_ACQUIRE) && worker_settle(worker))
        usleep(HANDLE_POLL_US);
    return worker_settle(worker) && learn_size(worker, comm);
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
