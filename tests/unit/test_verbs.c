/*
 * The emulated HCA, through the verbs API, between this process and peers that it starts. Device
 * memory is the stand-in's, which faults when it is touched other than through CUDA.
 */
#include "base/quantity.h"
#include "model/emulation.h"

#include <cuda_runtime_api.h>
#include <errno.h>
#include <glib.h>
#include <infiniband/verbs.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Several of the library's pieces, and a part of one. */
#define REGION_BYTES (3 * MIB + 13)
#define QUEUE_LENGTH 8
#define EVERY_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ)

/* What one end tells the other. */
typedef struct {
    uint64_t address;
    uint32_t qp_num, key;
    uint32_t lid;
} Card;

typedef struct {
    struct ibv_context *context;
    struct ibv_pd *pd;
    struct ibv_cq *cq;
    struct ibv_qp *qp;
    struct ibv_mr *mr;
    bool on_gpu;
    Card peer;
    int control; /* a socket to the other end */
    GPid pid;
} End;

static void swap(const End *end, const void *mine, void *theirs, size_t size)
{
    g_assert_cmpint(write(end->control, mine, size), ==, size);
    g_assert_cmpint(read(end->control, theirs, size), ==, size);
}

static void meet(const End *end)
{
    char token = 0;
    swap(end, &token, &token, 1);
}

static guint8 *pattern(int seed)
{
    guint8 *bytes = g_malloc(REGION_BYTES);
    for (int i = 0; i < REGION_BYTES; i++)
        bytes[i] = (guint8)(i % 251 + seed);
    return bytes;
}

static void fill(const End *end, int seed)
{
    g_autofree guint8 *bytes = pattern(seed);
    cudaMemcpyAsync(end->mr->addr, bytes, REGION_BYTES, cudaMemcpyDefault, NULL);
}

static void assert_holds(const End *end, int seed)
{
    g_autofree guint8 *expected = pattern(seed);
    g_autofree guint8 *found = g_malloc(REGION_BYTES);
    cudaMemcpyAsync(found, end->mr->addr, REGION_BYTES, cudaMemcpyDefault, NULL);
    g_assert_cmpmem(found, REGION_BYTES, expected, REGION_BYTES);
}

static struct ibv_context *open_hca(int index)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    struct ibv_context *context = ibv_open_device(devices[index]);
    ibv_free_device_list(devices);
    return context;
}

static Card open_end(End *end, int hca, int access)
{
    void *memory = end->on_gpu ? NULL : g_malloc(REGION_BYTES);
    if (end->on_gpu)
        cudaMalloc(&memory, REGION_BYTES);
    end->context = open_hca(hca);
    end->pd = ibv_alloc_pd(end->context);
    end->cq = ibv_create_cq(end->context, QUEUE_LENGTH, NULL, NULL, 0);
    end->mr = (ibv_reg_mr)(end->pd, memory, REGION_BYTES, access);
    end->qp = ibv_create_qp(end->pd, &(struct ibv_qp_init_attr){
                                         .send_cq = end->cq,
                                         .recv_cq = end->cq,
                                         .cap.max_recv_wr = QUEUE_LENGTH,
                                         .qp_type = IBV_QPT_RC,
                                     });
    struct ibv_port_attr port;
    g_assert_cmpint(ibv_query_port(end->context, 1, &port), ==, 0);
    return (Card){(uintptr_t)memory, end->qp->qp_num, end->mr->rkey, port.lid};
}

static void bring_up(const End *end)
{
    struct ibv_qp_attr attr = {.qp_access_flags = EVERY_ACCESS,
                               .dest_qp_num = end->peer.qp_num,
                               .ah_attr.dlid = (uint16_t)end->peer.lid};
    int mask = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_AV | IBV_QP_DEST_QPN;
    for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
        g_assert_cmpint(ibv_modify_qp(end->qp, &attr, mask), ==, 0);
}

/* Returns with both ends ready, and this one's region holding pattern `seed`. */
static void connect_end(End *end, int hca, int access, int seed)
{
    Card mine = open_end(end, hca, access);
    fill(end, seed);
    swap(end, &mine, &end->peer, sizeof mine);
    bring_up(end);
    meet(end);
}

static void close_end(const End *end)
{
    void *memory = end->mr->addr;
    ibv_destroy_qp(end->qp);
    ibv_dereg_mr(end->mr);
    ibv_destroy_cq(end->cq);
    ibv_dealloc_pd(end->pd);
    ibv_close_device(end->context);
    if (end->on_gpu)
        cudaFree(memory);
    else
        g_free(memory);
}

static struct ibv_wc next_completion(const End *end)
{
    struct ibv_wc completion;
    int found = 0;
    while ((found = ibv_poll_cq(end->cq, 1, &completion)) == 0)
        g_usleep(100);
    g_assert_cmpint(found, ==, 1);
    return completion;
}

static int post(const End *end, struct ibv_send_wr request, struct ibv_sge local)
{
    struct ibv_send_wr *bad = NULL;
    request.sg_list = &local;
    request.num_sge = local.length > 0;
    request.wr.rdma.remote_addr = end->peer.address;
    request.wr.rdma.rkey = end->peer.key;
    return ibv_post_send(end->qp, &request, &bad);
}

static struct ibv_sge own_region(const End *end, uint32_t length)
{
    return (struct ibv_sge){(uintptr_t)end->mr->addr, length, end->mr->lkey};
}

static enum ibv_wc_status transfer(const End *end, enum ibv_wr_opcode opcode, uint32_t length)
{
    struct ibv_send_wr request = {
        .wr_id = 42, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED, .imm_data = length + 1};
    g_assert_cmpint(post(end, request, own_region(end, length)), ==, 0);
    struct ibv_wc completion = next_completion(end);
    g_assert_cmpuint(completion.wr_id, ==, 42);
    return completion.status;
}

static int post_receive(const End *end, uint64_t id)
{
    struct ibv_recv_wr *bad = NULL;
    return ibv_post_recv(end->qp, &(struct ibv_recv_wr){.wr_id = id}, &bad);
}

static void assert_receives(const End *end, uint64_t id, uint32_t length)
{
    struct ibv_wc completion = next_completion(end);
    g_assert_cmpint(completion.status, ==, IBV_WC_SUCCESS);
    g_assert_cmpint(completion.opcode, ==, IBV_WC_RECV_RDMA_WITH_IMM);
    g_assert_cmpuint(completion.wr_id, ==, id);
    g_assert_cmpuint(completion.byte_len, ==, length);
    g_assert_cmpuint(completion.imm_data, ==, length + 1);
}

/* Exchanges pattern 1 for pattern 2, with both ends writing at once at the finish. */
static void be_partner(End *end)
{
    connect_end(end, EMULATED_HCAS - 1, EVERY_ACCESS, 0);
    g_usleep(20000); /* so that the first write finds no receive, and has to wait for one */
    g_assert_cmpint(post_receive(end, 7) | post_receive(end, 8), ==, 0);
    assert_receives(end, 7, REGION_BYTES);
    assert_holds(end, 1);
    assert_receives(end, 8, 0);
    fill(end, 2);
    meet(end);
    meet(end);
    for (int i = 0; i < 20; i++)
        g_assert_cmpint(transfer(end, IBV_WR_RDMA_WRITE, REGION_BYTES), ==, IBV_WC_SUCCESS);
    meet(end);
}

/* A page far into its region faults, so it dies when a transfer has got that far. */
static void prepare_to_die(End *end)
{
    connect_end(end, 0, EVERY_ACCESS, 5);
    signal(SIGSEGV, SIG_DFL);
    uintptr_t page = ((uintptr_t)end->mr->addr + 2 * MIB) / 4096 * 4096;
    mprotect((char *)end->mr->addr + (page - (uintptr_t)end->mr->addr), 4096, PROT_NONE);
    meet(end);
}

static int be_peer(const char *role)
{
    End end = {.control = STDIN_FILENO, .on_gpu = g_str_has_suffix(role, "gpu")};
    if (g_str_has_prefix(role, "partner")) {
        be_partner(&end);
    } else if (g_str_has_prefix(role, "dying")) {
        prepare_to_die(&end);
        if (g_str_equal(role, "dying-writer"))
            transfer(&end, IBV_WR_RDMA_WRITE_WITH_IMM, REGION_BYTES);
        pause();
    } else if (g_str_equal(role, "no-gpudirect-gpu")) {
        void *memory = NULL;
        cudaMalloc(&memory, MIB);
        struct ibv_pd pd = {0};
        return (ibv_reg_mr)(&pd, memory, MIB, 0) || errno != EFAULT ||
               access("/sys/kernel/mm/memory_peers/nv_mem/version", F_OK) == 0;
    } else {
        connect_end(&end, 0, g_str_equal(role, "read-only") ? IBV_ACCESS_REMOTE_READ : EVERY_ACCESS,
                    9);
        meet(&end);
        assert_holds(&end, 9);
    }
    close_end(&end);
    return 0;
}

static End start_peer(const char *role, const char *gpudirect)
{
    static int nodes;
    g_autofree char *node = g_strdup_printf("%d", ++nodes);
    g_auto(GStrv) environment =
        g_environ_setenv(g_environ_setenv(g_get_environ(), EMULATION_NODE, node, TRUE),
                         EMULATION_GPUDIRECT, gpudirect, TRUE);
    int sockets[2];
    g_assert_cmpint(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets), ==, 0);
    End end = {.control = sockets[0], .on_gpu = g_str_has_suffix(role, "gpu")};
    const char *argv[] = {"/proc/self/exe", "peer", role, NULL};
    g_assert_true(g_spawn_async_with_fds(NULL, (char **)argv, environment,
                                         G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &end.pid,
                                         sockets[1], -1, -1, NULL));
    close(sockets[1]);
    return end;
}

/* Returns how the peer ended. */
static int reap(const End *end)
{
    int status = 0;
    waitpid(end->pid, &status, 0);
    close(end->control);
    return status;
}

static void test_moves_data(gconstpointer role)
{
    End end = start_peer(role, "on");
    connect_end(&end, 3, EVERY_ACCESS, 1);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE_WITH_IMM, REGION_BYTES), ==, IBV_WC_SUCCESS);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE_WITH_IMM, 0), ==, IBV_WC_SUCCESS);
    meet(&end);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_READ, REGION_BYTES), ==, IBV_WC_SUCCESS);
    assert_holds(&end, 2);
    meet(&end);
    for (int i = 0; i < 20; i++)
        g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE, REGION_BYTES), ==, IBV_WC_SUCCESS);
    meet(&end);
    assert_holds(&end, 2);
    g_assert_cmpint(reap(&end), ==, 0);
    close_end(&end);
}

/* The size is that of a step of NCCL's tree with LL128. */
static void test_small_write_needs_no_turn(void)
{
    g_setenv("STANDIN_FAULT", "fail:turn:all", TRUE);
    End end = start_peer("idle-gpu", "on");
    g_unsetenv("STANDIN_FAULT");
    connect_end(&end, 0, EVERY_ACCESS, 9);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE, 18432), ==, IBV_WC_SUCCESS);
    meet(&end);
    g_assert_cmpint(reap(&end), ==, 0);
    close_end(&end);
}

typedef struct {
    const char *name, *role;
    Card shift;
    uint32_t length;
    enum ibv_wc_status status;
} Refusal;

static const Refusal refusals[] = {
    {"wrong-key", "idle", {.key = 100}, 8, IBV_WC_REM_ACCESS_ERR},
    {"past-the-end", "idle", {.address = 1}, REGION_BYTES, IBV_WC_REM_ACCESS_ERR},
    {"before-the-start", "idle", {.address = UINT64_MAX}, 8, IBV_WC_REM_ACCESS_ERR},
    {"not-writable", "read-only", {0}, 8, IBV_WC_REM_ACCESS_ERR},
    {"past-our-own-end", "idle", {0}, REGION_BYTES + 1, IBV_WC_LOC_PROT_ERR},
    {"no-such-queue-pair", "idle", {.qp_num = 100}, 8, IBV_WC_RETRY_EXC_ERR},
    {"on-another-hca", "idle", {.lid = 1}, 8, IBV_WC_RETRY_EXC_ERR},
    {"no-such-node", "idle", {.lid = 9000}, 8, IBV_WC_RETRY_EXC_ERR},
};

/* The peer checks that its memory is untouched. */
static void test_refusal(gconstpointer data)
{
    const Refusal *refusal = data;
    End end = start_peer(refusal->role, "on");
    connect_end(&end, 0, EVERY_ACCESS, 1);
    end.peer.address += refusal->shift.address;
    end.peer.key += refusal->shift.key;
    end.peer.qp_num += refusal->shift.qp_num;
    end.peer.lid += refusal->shift.lid;
    ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RESET}, IBV_QP_STATE);
    bring_up(&end);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE, refusal->length), ==, refusal->status);
    g_assert_cmpint(transfer(&end, IBV_WR_RDMA_WRITE, 8), ==, IBV_WC_WR_FLUSH_ERR);
    meet(&end);
    g_assert_cmpint(reap(&end), ==, 0);
    close_end(&end);
}

static void test_target_dies_mid_transfer(gconstpointer opcode)
{
    End end = start_peer("dying-target", "on");
    connect_end(&end, 0, EVERY_ACCESS, 1);
    meet(&end);
    g_assert_cmpint(transfer(&end, *(const enum ibv_wr_opcode *)opcode, REGION_BYTES), ==,
                    IBV_WC_RETRY_EXC_ERR);
    g_assert_cmpint(WTERMSIG(reap(&end)), ==, SIGSEGV);
    close_end(&end);
}

static void test_writer_dies_mid_transfer(void)
{
    End end = start_peer("dying-writer", "on");
    connect_end(&end, 0, EVERY_ACCESS, 1);
    g_assert_cmpint(post_receive(&end, 7), ==, 0);
    meet(&end);
    g_assert_cmpint(WTERMSIG(reap(&end)), ==, SIGSEGV);
    /* We go on serving others, which also shows that the broken write has been dealt with. */
    test_moves_data("partner");

    /* The first piece arrived, but no completion says that the whole did. */
    struct ibv_wc completion;
    g_assert_cmpuint(*(guint8 *)end.mr->addr, ==, 5);
    g_assert_cmpint(ibv_poll_cq(end.cq, 1, &completion), ==, 0);
    close_end(&end);
}

/* A queue pair that is connected to itself, as NCCL has one for flushing. */
static End loopback(void)
{
    End end = {0};
    end.peer = open_end(&end, 0, EVERY_ACCESS);
    bring_up(&end);
    return end;
}

static void test_inline_and_unsignalled(void)
{
    End end = loopback();
    char text[] = "unregistered";
    struct ibv_send_wr request = {.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_INLINE};
    g_assert_cmpint(post(&end, request, (struct ibv_sge){(uintptr_t)text, sizeof text, 0}), ==, 0);
    g_assert_cmpstr(end.mr->addr, ==, text);
    struct ibv_wc completion;
    g_assert_cmpint(ibv_poll_cq(end.cq, 1, &completion), ==, 0);
    close_end(&end);
}

static void test_misuse(void)
{
    End end = loopback();
    struct ibv_send_wr request = {.opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED};
    g_assert_cmpint(post(&end, request, own_region(&end, 8)), ==, EINVAL);
    for (int i = 0; i <= QUEUE_LENGTH; i++)
        g_assert_cmpint(post_receive(&end, i), ==, i < QUEUE_LENGTH ? 0 : ENOMEM);

    request.opcode = IBV_WR_RDMA_WRITE;
    for (int i = 0; i <= QUEUE_LENGTH; i++)
        post(&end, request, own_region(&end, 8));
    struct ibv_wc completion;
    g_assert_cmpint(ibv_poll_cq(end.cq, 1, &completion), <, 0);

    ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RESET}, IBV_QP_STATE);
    g_assert_cmpint(post(&end, request, own_region(&end, 8)), ==, EINVAL);
    g_assert_cmpint(post_receive(&end, 0), ==, EINVAL);
    g_assert_cmpint(
        ibv_modify_qp(end.qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_RTS}, IBV_QP_STATE), ==,
        EINVAL);
    close_end(&end);
}

static void test_devices(void)
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(&count);
    g_assert_cmpint(count, ==, 16);
    g_assert_cmpstr(ibv_get_device_name(devices[15]), ==, "mlx5_15");
    ibv_free_device_list(devices);

    struct ibv_context *context = open_hca(2);
    struct ibv_port_attr port;
    g_assert_cmpint(ibv_query_port(context, 1, &port), ==, 0);
    g_assert_cmpint(port.state, ==, IBV_PORT_ACTIVE);
    g_assert_cmpint(port.active_speed, ==, 128); /* NDR */
    g_assert_cmpint(port.active_width, ==, 2);   /* 4X */
    g_assert_cmpint(ibv_query_port(context, 2, &port), ==, EINVAL);
    ibv_close_device(context);
}

static void test_without_gpudirect(void)
{
    End end = start_peer("no-gpudirect-gpu", "off");
    g_assert_cmpint(reap(&end), ==, 0);
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], "peer"))
        return be_peer(argv[2]);

    g_test_init(&argc, &argv, NULL);
    g_autofree char *dir = g_dir_make_tmp("ncclmem-verbs-XXXXXX", NULL);
    g_setenv("STANDIN_DIR", dir, TRUE);
    g_setenv(EMULATION_FABRIC, strrchr(dir, '/'), TRUE);
    g_setenv(EMULATION_LINK_RATE, "400", TRUE);
    g_setenv(EMULATION_GPUDIRECT, "on", TRUE);

    static const enum ibv_wr_opcode writing = IBV_WR_RDMA_WRITE;
    static const enum ibv_wr_opcode reading = IBV_WR_RDMA_READ;
    g_test_add_func("/verbs/devices", test_devices);
    g_test_add_data_func("/verbs/moves-host-memory", "partner", test_moves_data);
    g_test_add_data_func("/verbs/moves-gpu-memory", "partner-gpu", test_moves_data);
    g_test_add_func("/verbs/small-write-needs-no-turn", test_small_write_needs_no_turn);
    g_test_add_func("/verbs/inline-and-unsignalled", test_inline_and_unsignalled);
    g_test_add_func("/verbs/misuse", test_misuse);
    g_test_add_func("/verbs/without-gpudirect", test_without_gpudirect);
    g_test_add_data_func("/verbs/target-dies-mid-write", &writing, test_target_dies_mid_transfer);
    g_test_add_data_func("/verbs/target-dies-mid-read", &reading, test_target_dies_mid_transfer);
    g_test_add_func("/verbs/writer-dies-mid-transfer", test_writer_dies_mid_transfer);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autofree char *path = g_strconcat("/verbs/refuses/", refusals[i].name, NULL);
        g_test_add_data_func(path, &refusals[i], test_refusal);
    }
    int failed = g_test_run();
    g_autofree char *books = g_build_filename(dir, "books", NULL);
    unlink(books);
    rmdir(dir);
    return failed;
}
