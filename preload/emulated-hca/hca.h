/*
 * A small libibverbs that offers emulated HCAs to an unmodified NCCL. docs/methods.md says what
 * it models. It has reliable connections with RDMA write, write with immediate, and read.
 *
 * A work request is carried out inside ibv_post_send(): it goes over a Unix socket to a thread in
 * the process that owns the destination LID, and that thread's answer becomes the completion.
 *
 * The verbs API has no handle for the library itself, so each file keeps its state in one static.
 */
#pragma once

#include "model/emulation.h"

#include <infiniband/verbs.h>
#include <stdbool.h>

#define EXPORT __attribute__((visibility("default")))

#define HCA_PORT 1

/* Data moves in pieces of at most this. */
#define CHUNK_BYTES (1 << 20)

/* settings.c */

typedef struct {
    char fabric[64]; /* empty when the settings are missing or wrong: then there are no devices */
    int node;
    bool gpudirect;
    uint8_t speed, width; /* as ibv_port_attr has them */
} Settings;

const Settings *settings(void);

static inline uint16_t lid_of(int node, int device)
{
    return (uint16_t)(node * EMULATED_HCAS + device + 1);
}

static inline int node_of_lid(uint16_t lid)
{
    return (lid - 1) / EMULATED_HCAS;
}

/* device.c */

/* Starts the responder, on the calling thread's GPU. Returns 0 or an errno, the same every time. */
EXPORT int emulated_hca_start(void);

typedef struct {
    struct ibv_device verbs;
    /* An installed libmlx5 reads its own fields here, to see whether the device is its own. */
    char provider_fields[256];
    uint16_t lid;
} Device;

static inline uint16_t context_lid(const struct ibv_context *context)
{
    return ((const Device *)context->device)->lid;
}

/* memory.c */

/* A pinned buffer through which data passes, and a stream that is never behind NCCL's kernels. */
typedef struct {
    void *bytes;
    struct CUstream_st *stream;
    int gpu;
} Bounce;

bool bounce_init(Bounce *bounce);

/* Part of a registered region. */
typedef struct {
    uint64_t address;
    uint32_t length;
    uint32_t key;
} Span;

/* Whether `pd` has a region that holds the span and grants `access`. An empty span needs none. */
bool memory_permits(const struct ibv_pd *pd, Span span, unsigned access);

typedef enum { FROM_MEMORY, TO_MEMORY } Direction;

/* Copies between the bounce buffer and a span of at most CHUNK_BYTES, on the host or the GPU. */
bool memory_copy(const struct ibv_pd *pd, Span span, Bounce *bounce, Direction direction);

/* cq.c */

void cq_push(struct ibv_cq *cq, const struct ibv_wc *completion);
int cq_poll(struct ibv_cq *cq, int most, struct ibv_wc *completions);

/* wire.c */

typedef struct {
    uint32_t opcode;
    uint32_t qp_num, source_qp_num;
    uint16_t lid, source_lid;
    __be32 immediate;
    Span remote;
} Packet;

/* Whether the packet's destination takes it. If so, sets `*pd` to that queue pair's. */
typedef enum ibv_wc_status PacketAdmit(const Packet *packet, const struct ibv_pd **pd);

/* Consumes the receive that a write with immediate completes. */
typedef enum ibv_wc_status PacketDeliver(const Packet *packet);

/* Starts the responder, which hands incoming packets to these. Returns 0 or an errno. */
int wire_start(PacketAdmit *admit, PacketDeliver *deliver);

/* Carries a packet out, with `local` as the source of a write or the destination of a read. */
enum ibv_wc_status wire_request(const Packet *packet, const struct ibv_pd *pd, Span local);

/* qp.c */

int qp_post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **bad);
int qp_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad);

PacketAdmit qp_admit;
PacketDeliver qp_deliver;
