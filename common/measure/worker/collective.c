/* From ops to NCCL's calls. */
#include "measure/worker/collective.h"

#include "measure/worker/element.h"

bool ops_can_run(Worker *worker, const Step *step)
{
    for (const Op *op = step->ops; op < step->ops + step->op_count; op++) {
        if ((op->collective == COLLECTIVE_GATHER && !NCCL_HAS(worker, Gather, "2.28")) ||
            (op->collective == COLLECTIVE_SCATTER && !NCCL_HAS(worker, Scatter, "2.28")) ||
            !worker_has_comm(worker, op->comm) ||
            (op->in_buffer && !worker_has_buffer(worker, op->buffer)))
            return false;
    }
    return true;
}

static void set_counts(Transfer *transfer)
{
    Collective collective = transfer->op->collective;
    bool gathers = collective == COLLECTIVE_ALLGATHER || collective == COLLECTIVE_GATHER ||
                   collective == COLLECTIVE_ALLTOALL;
    bool scatters = collective == COLLECTIVE_REDUCESCATTER || collective == COLLECTIVE_SCATTER ||
                    collective == COLLECTIVE_ALLTOALL;
    bool only_root_receives = collective == COLLECTIVE_REDUCE || collective == COLLECTIVE_GATHER;
    size_t ranks = transfer->comm->ranks;
    size_t share = (size_t)transfer->op->bytes / types[transfer->op->type].size;
    share /= gathers || scatters ? ranks : 1;
    transfer->share = share ? share : 1;
    transfer->send_count = transfer->share * (scatters ? ranks : 1);
    transfer->receive_count = transfer->share * (gathers ? ranks : 1);
    if (only_root_receives && transfer->comm->rank != ROOT)
        transfer->receive_count = 0;
}

int ops_transfers(const Worker *worker, const Step *step, Transfer transfers[MAX_OPS])
{
    int count = 0;
    int64_t offset = 0;
    for (const Op *op = step->ops; op < step->ops + step->op_count; op++) {
        int64_t room_bytes = op_room_bytes(op, worker->request.ranks);
        char *own = op->in_buffer ? worker->buffers[op->buffer].memory : NULL;
        Transfer transfer = {.op = op,
                             .comm = &worker->comms[op->comm],
                             .send = own ? own : worker->send + offset,
                             .receive = own ? own + room_bytes : worker->receive + offset};
        offset += room_bytes;
        if (!transfer.comm->handle)
            continue;
        set_counts(&transfer);
        transfers[count++] = transfer;
    }
    return count;
}

static bool group_start(Worker *worker)
{
    return worker_check_nccl(worker, "ncclGroupStart", worker->nccl.GroupStart());
}

static bool group_end(Worker *worker)
{
    return worker_check_nccl(worker, "ncclGroupEnd", worker->nccl.GroupEnd());
}

static bool exchange(Worker *worker, const Transfer *transfer, size_t piece, int to, int from)
{
    const TypeInfo *type = &types[transfer->op->type];
    size_t offset = piece * transfer->share * type->size;
    return NCCL(worker, Send, transfer->send + offset, transfer->share, type->nccl_code, to,
                transfer->comm->handle, worker->stream) &&
           NCCL(worker, Recv, transfer->receive + offset, transfer->share, type->nccl_code, from,
                transfer->comm->handle, worker->stream);
}

static bool enqueue_point_to_point(Worker *worker, const Transfer *transfer)
{
    int rank = transfer->comm->rank;
    int ranks = transfer->comm->ranks;
    bool sent = group_start(worker);
    if (transfer->op->collective == COLLECTIVE_SENDRECV)
        sent =
            sent && exchange(worker, transfer, 0, (rank + 1) % ranks, (rank + ranks - 1) % ranks);
    for (int peer = 0; transfer->op->collective == COLLECTIVE_ALLTOALL && peer < ranks; peer++)
        sent = sent && exchange(worker, transfer, peer, peer, peer);
    return sent && group_end(worker);
}

static bool enqueue_one(Worker *worker, const Transfer *transfer)
{
    const char *in = transfer->send;
    char *out = transfer->receive;
    size_t count = transfer->share;
    int type = types[transfer->op->type].nccl_code;
    NcclComm *comm = transfer->comm->handle;
    cudaStream_t stream = worker->stream;
    switch (transfer->op->collective) {
    case COLLECTIVE_ALLREDUCE:
        return NCCL(worker, AllReduce, in, out, count, type, NCCL_SUM, comm, stream);
    case COLLECTIVE_ALLGATHER:
        return NCCL(worker, AllGather, in, out, count, type, comm, stream);
    case COLLECTIVE_REDUCESCATTER:
        return NCCL(worker, ReduceScatter, in, out, count, type, NCCL_SUM, comm, stream);
    case COLLECTIVE_BROADCAST:
        return NCCL(worker, Broadcast, in, out, count, type, ROOT, comm, stream);
    case COLLECTIVE_REDUCE:
        return NCCL(worker, Reduce, in, out, count, type, NCCL_SUM, ROOT, comm, stream);
    case COLLECTIVE_GATHER:
        return NCCL(worker, Gather, in, out, count, type, ROOT, comm, stream);
    case COLLECTIVE_SCATTER:
        return NCCL(worker, Scatter, in, out, count, type, ROOT, comm, stream);
    default:
        return enqueue_point_to_point(worker, transfer);
    }
}

bool ops_enqueue(Worker *worker, const Step *step)
{
    Transfer transfers[MAX_OPS];
    int count = ops_transfers(worker, step, transfers);
    for (int i = 0; i < count; i++) {
        int group = transfers[i].op->group;
        if (group && (i == 0 || transfers[i - 1].op->group != group) && !group_start(worker))
            return false;
        for (int call = 0; call < transfers[i].op->calls; call++) {
            if (!enqueue_one(worker, &transfers[i]))
                return false;
        }
        if (group && (i == count - 1 || transfers[i + 1].op->group != group) && !group_end(worker))
            return false;
    }
    return true;
}
