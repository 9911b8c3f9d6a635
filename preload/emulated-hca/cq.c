/* Completion queues. They are polled; there are no completion channels. */
#include "hca.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    struct ibv_cq verbs;
    int first, count;
    bool overrun;
    struct ibv_wc ring[];
} Cq;

EXPORT struct ibv_cq *ibv_create_cq(struct ibv_context *context, int cqe, void *cq_context,
                                    struct ibv_comp_channel *channel, int comp_vector)
{
    if (cqe < 1 || channel || comp_vector) {
        errno = EINVAL;
        return NULL;
    }
    Cq *queue = calloc(1, sizeof *queue + cqe * sizeof *queue->ring);
    if (!queue)
        return NULL;
    queue->verbs.context = context;
    queue->verbs.cq_context = cq_context;
    queue->verbs.cqe = cqe;
    pthread_mutex_init(&queue->verbs.mutex, NULL);
    return &queue->verbs;
}

EXPORT int ibv_destroy_cq(struct ibv_cq *cq)
{
    pthread_mutex_destroy(&cq->mutex);
    free(cq);
    return 0;
}

void cq_push(struct ibv_cq *cq, const struct ibv_wc *completion)
{
    Cq *queue = (Cq *)cq;
    pthread_mutex_lock(&cq->mutex);
    if (queue->count == cq->cqe)
        queue->overrun = true;
    else
        queue->ring[(queue->first + queue->count++) % cq->cqe] = *completion;
    pthread_mutex_unlock(&cq->mutex);
}

int cq_poll(struct ibv_cq *cq, int most, struct ibv_wc *completions)
{
    Cq *queue = (Cq *)cq;
    pthread_mutex_lock(&cq->mutex);
    int taken = queue->overrun ? -1 : 0;
    for (; taken >= 0 && taken < most && queue->count; taken++) {
        completions[taken] = queue->ring[queue->first];
        queue->first = (queue->first + 1) % cq->cqe;
        queue->count--;
    }
    pthread_mutex_unlock(&cq->mutex);
    return taken;
}
