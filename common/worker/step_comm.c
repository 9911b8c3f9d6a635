/* Steps that make and destroy communicators. */
#include "worker/steps.h"

bool step_init(Worker *worker, const Step *step)
{
    const Request *request = &worker->request;
    NcclComm **comm = &worker->comms[step->comm];
    if (!step->shares)
        return NCCL(worker, CommInitRank, comm, request->ranks, request->id, request->rank);

    /* NCCL reads this from the parent's configuration, not from the split's. */
    NcclConfig config = nccl_default_config();
    config.split_share = 1;
    return NCCL(worker, CommInitRankConfig, comm, request->ranks, request->id, request->rank,
                &config);
}

bool step_split(Worker *worker, const Step *step)
{
    if (!worker->nccl.CommSplit)
        return reply_fail(&worker->reply, STATUS_SKIPPED,
                          "this NCCL has no ncclCommSplit, which came in 2.18");
    return worker_has_comm(worker, step->parent) &&
           NCCL(worker, CommSplit, worker->comms[step->parent], 0, worker->request.rank,
                &worker->comms[step->comm], NULL);
}

bool step_destroy(Worker *worker, const Step *step)
{
    if (!worker_has_comm(worker, step->comm))
        return false;
    NcclComm *comm = worker->comms[step->comm];
    worker->comms[step->comm] = NULL;
    return NCCL(worker, CommDestroy, comm);
}
