/*
 * A job for a real GPU that links NCCL and nothing else, for ci/remeasure-recordings to build with
 * -fno-plt. Its four ranks make a world and pairs, and use both.
 */
#include "sensors/constants.h"
#include "sensors/nccl.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANKS 4
#define COUNT 1024

int ncclGetUniqueId(UniqueId *id);
int ncclCommInitRank(void **comm, int ranks, UniqueId id, int rank);
int ncclCommSplit(void *parent, int color, int key, void **comm, void *config);
int ncclCommFinalize(void *comm);
int ncclCommDestroy(void *comm);
int ncclMemAlloc(void **memory, size_t bytes);
int ncclAllReduce(const void *send, void *receive, size_t count, int type, int op, void *comm,
                  void *stream);

/* Rank 0 writes the id into the pipe, once for each rank. */
static bool share_id(int rank, const int ends[2], UniqueId *id)
{
    bool works = rank > 0 || ncclGetUniqueId(id) == NCCL_SUCCESS;
    for (int i = 0; works && rank == 0 && i < RANKS; i++)
        works = write(ends[1], id, sizeof *id) == sizeof *id;
    return works && read(ends[0], id, sizeof *id) == sizeof *id;
}

static int run_rank(int rank, const int ends[2])
{
    char number[16];
    snprintf(number, sizeof number, "%d", rank);
    setenv("RANK", number, 1);
    /* As ranks that share a GPU must. A twin overrules it. */
    setenv("NCCL_HOSTID", number, 1);
    UniqueId id;
    void *world = NULL;
    void *pair = NULL;
    void *data = NULL;
    return !share_id(rank, ends, &id) || ncclCommInitRank(&world, RANKS, id, rank) ||
           ncclCommSplit(world, rank / 2, rank, &pair, NULL) ||
           ncclMemAlloc(&data, COUNT * sizeof(float)) ||
           ncclAllReduce(data, data, COUNT, ABI_NCCL_FLOAT32, ABI_NCCL_SUM, world, NULL) ||
           ncclAllReduce(data, data, COUNT, ABI_NCCL_FLOAT32, ABI_NCCL_SUM, pair, NULL) ||
           ncclCommFinalize(pair) || ncclCommFinalize(world) || ncclCommDestroy(pair) ||
           ncclCommDestroy(world);
}

int main(void)
{
    int ends[2];
    if (pipe(ends) != 0)
        return 1;
    for (int rank = 0; rank < RANKS; rank++) {
        if (fork() == 0)
            return run_rank(rank, ends);
    }
    bool has_failed = false;
    for (int status = 0; wait(&status) > 0;)
        has_failed |= status != 0;
    return has_failed;
}
