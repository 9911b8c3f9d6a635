/* From ops to NCCL's calls. */
#include "measure/worker/collective.h"

#include "sensors/types.h"

#define FLOAT8_SINCE 22400

static bool knows_type(Worker *worker, DataType type)
{
    return (type != TYPE_FLOAT8_E4M3 && type != TYPE_FLOAT8_E5M2) ||
           worker->nccl.version_code >= FLOAT8_SINCE ||
           worker_fail(worker, STATUS_SKIPPED,
                       NOTE_RELEASE_LACKS "8-bit floats, which came in 2.24");
}

bool ops_can_run(Worker *worker, OpList ops)
{
    for (const Op *op = ops.first; op < ops.end; op++) {
        if (op_communicates(op) &&
            ((op->collective == COLLECTIVE_GATHER && !NCCL_HAS(worker, Gather, "2.28")) ||
             (op->collective == COLLECTIVE_SCATTER && !NCCL_HAS(worker, Scatter, "2.28")) ||
             !worker_has_comm(worker, op->comm) || !knows_type(worker, op->type) ||
             (op->in_buffer && !worker_has_buffer(worker, op->buffer))))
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
    if ((only_root_receives && transfer->comm->rank != transfer->op->root) ||
        (transfer->op->kind == OP_SEND && transfer->comm->rank != transfer->op->to))
        transfer->receive_count = 0;
}

bool op_transfer(const Worker *worker, const Op *op, Transfer *transfer)
{
    const Comm *comm = &worker->comms[op->comm];
    if (!op_communicates(op) || !comm->handle ||
        (op->kind == OP_SEND && comm->rank != op->root && comm->rank != op->to))
        return false;
    char *own = op->in_buffer ? worker->buffers[op->buffer].memory : NULL;
    *transfer = (Transfer){
        .op = op,
        .comm = comm,
        .send = own ? own : worker->send + op->offset,
        .receive =
            own ? own + op_room_bytes(op, worker->request.ranks) : worker->receive + op->offset,
    };
    set_counts(transfer);
    return true;
}

static bool group_start(Worker *worker)
{
    return worker_check_nccl(worker, "ncclGroupStart", worker->nccl.GroupStart());
}

static bool group_end(Worker *worker)
{
    return worker_check_nccl(worker, "ncclGroupEnd", worker->nccl.GroupEnd());
}

#define NO_PEER (-1)

static bool exchange(Worker *worker, const Transfer *transfer, size_t piece, int to, int from)
{
    const TypeInfo *type = &types[transfer->op->type];
    size_t offset = piece * transfer->share * type->size;
    return (to == NO_PEER || NCCL(worker, Send, transfer->send + offset, transfer->share,
                                  type->nccl_code, to, transfer->comm->handle, worker->stream)) &&
           (from == NO_PEER || NCCL(worker, Recv, transfer->receive + offset, transfer->share,
                                    type->nccl_code, from, transfer->comm->handle, worker->stream));
}

static bool enqueue_point_to_point(Worker *worker, const Transfer *transfer)
{
    const Op *op = transfer->op;
    int rank = transfer->comm->rank;
    int ranks = transfer->comm->ranks;
    bool sent = group_start(worker);
    if (op->kind == OP_SEND)
        sent = sent && exchange(worker, transfer, 0, rank == op->root ? op->to : NO_PEER,
                                rank == op->to ? op->root : NO_PEER);
    else if (op->collective == COLLECTIVE_SENDRECV)
        sent =
            sent && exchange(worker, transfer, 0, (rank + 1) % ranks, (rank + ranks - 1) % ranks);
    for (int peer = 0; op->collective == COLLECTIVE_ALLTOALL && peer < ranks; peer++)
        sent = sent && exchange(worker, transfer, peer, peer, peer);
    return sent && group_end(worker);
}

static bool enqueue_one(Worker *worker, const Transfer *transfer)
{
    const char *in = transfer->send;
    char *out = transfer->receive;
    size_t count = transfer->share;
    int type = types[transfer->op->type].nccl_code;
    int reduction = transfer->op->reduction;
    int root = transfer->op->root;
    NcclComm *comm = transfer->comm->handle;
    cudaStream_t stream = worker->stream;
    switch (transfer->op->kind == OP_SEND ? COLLECTIVE_SENDRECV : transfer->op->collective) {
    case COLLECTIVE_ALLREDUCE:
        return NCCL(worker, AllReduce, in, out, count, type, reduction, comm, stream);
    case COLLECTIVE_ALLGATHER:
        return NCCL(worker, AllGather, in, out, count, type, comm, stream);
    case COLLECTIVE_REDUCESCATTER:
        return NCCL(worker, ReduceScatter, in, out, count, type, reduction, comm, stream);
    case COLLECTIVE_BROADCAST:
        return NCCL(worker, Broadcast, in, out, count, type, root, comm, stream);
    case COLLECTIVE_REDUCE:
        return NCCL(worker, Reduce, in, out, count, type, reduction, root, comm, stream);
    case COLLECTIVE_GATHER:
        return NCCL(worker, Gather, in, out, count, type, root, comm, stream);
    case COLLECTIVE_SCATTER:
        return NCCL(worker, Scatter, in, out, count, type, root, comm, stream);
    default:
        return enqueue_point_to_point(worker, transfer);
    }
}

static bool enqueue_local(Worker *worker, const Op *op, OpList ops)
{
    void **allocated = &worker->op_memory[ops.first - worker->ops];
    if (op->kind == OP_COMPUTE)
        return kernel_launch(worker, worker->receive + op->offset);
    if (op->kind == OP_ALLOC)
        return CUDA(worker, cudaMallocAsync, &allocated[op - ops.first], op->bytes, worker->stream);
    return CUDA(worker, cudaFreeAsync, allocated[op->buffer], worker->stream);
}

bool ops_enqueue(Worker *worker, OpList ops)
{
    int open_group = 0;
    for (const Op *op = ops.first; op < ops.end; op++) {
        Transfer transfer;
        bool transfers = op_transfer(worker, op, &transfer);
        if (!transfers && op_communicates(op))
            continue;
        if (op->group != open_group &&
            ((open_group && !group_end(worker)) || (op->group && !group_start(worker))))
            return false;
        open_group = op->group;
        for (int call = 0; call < op->calls; call++) {
            if (!(transfers ? enqueue_one(worker, &transfer) : enqueue_local(worker, op, ops)))
                return false;
        }
    }
    return !open_group || group_end(worker);
}
