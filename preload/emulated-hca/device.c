/* The devices, their one port each, and protection domains. */
#include "hca.h"

#include <endian.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#undef ibv_query_port

/* Locally administered, so that it is no vendor's. */
#define GUID_BASE UINT64_C(0x0200000000000000)
#define LINK_LOCAL_PREFIX UINT64_C(0xfe80000000000000)
#define DEFAULT_PKEY 0xffff
#define PHYSICAL_LINK_UP 5

static struct {
    Device devices[EMULATED_HCAS];
    int start_failure;
} library;

static void start(void)
{
    for (int i = 0; i < EMULATED_HCAS; i++) {
        struct ibv_device *device = &library.devices[i].verbs;
        library.devices[i].lid = lid_of(settings()->node, i);
        device->node_type = IBV_NODE_CA;
        device->transport_type = IBV_TRANSPORT_IB;
        snprintf(device->name, sizeof device->name, EMULATED_HCA_NAME, i);
        snprintf(device->dev_name, sizeof device->dev_name, "emulated%d", i);
    }
    library.start_failure = *settings()->fabric ? wire_start(qp_admit, qp_deliver) : EINVAL;
}

int emulated_hca_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return library.start_failure;
}

static __be64 guid(const struct ibv_context *context)
{
    return htobe64(GUID_BASE + context_lid(context));
}

EXPORT int ibv_fork_init(void)
{
    return 0;
}

EXPORT struct ibv_device **ibv_get_device_list(int *num_devices)
{
    errno = emulated_hca_start();
    struct ibv_device **list =
        errno ? NULL : calloc(EMULATED_HCAS + 1, sizeof(struct ibv_device *));
    for (int i = 0; list && i < EMULATED_HCAS; i++)
        list[i] = &library.devices[i].verbs;
    if (num_devices)
        *num_devices = list ? EMULATED_HCAS : 0;
    return list;
}

EXPORT void ibv_free_device_list(struct ibv_device **list)
{
    free(list);
}

EXPORT const char *ibv_get_device_name(struct ibv_device *device)
{
    return device->name;
}

EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
    struct ibv_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    context->device = device;
    context->cmd_fd = context->async_fd = -1;
    context->num_comp_vectors = 1;
    context->ops.post_send = qp_post_send;
    context->ops.post_recv = qp_post_recv;
    context->ops.poll_cq = cq_poll;
    return context;
}

EXPORT int ibv_close_device(struct ibv_context *context)
{
    free(context);
    return 0;
}

EXPORT int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *device_attr)
{
    *device_attr = (struct ibv_device_attr){
        .fw_ver = "emulated",
        .node_guid = guid(context),
        .sys_image_guid = guid(context),
        .max_mr_size = UINT64_MAX,
        .max_qp = 1 << 17,
        .max_qp_wr = 1 << 15,
        .max_sge = 1,
        .max_cq = 1 << 17,
        .max_cqe = 1 << 22,
        .max_mr = 1 << 24,
        .max_pd = 1 << 23,
        .max_qp_rd_atom = 16,
        .max_qp_init_rd_atom = 16,
        .max_pkeys = 1,
        .phys_port_cnt = 1,
    };
    return 0;
}

EXPORT int ibv_query_port(struct ibv_context *context, uint8_t port_num,
                          struct _compat_ibv_port_attr *port_attr)
{
    if (port_num != HCA_PORT)
        return EINVAL;
    struct ibv_port_attr port = {
        .state = IBV_PORT_ACTIVE,
        .max_mtu = IBV_MTU_4096,
        .active_mtu = IBV_MTU_4096,
        .gid_tbl_len = 1,
        .max_msg_sz = 1 << 30,
        .pkey_tbl_len = 1,
        .lid = context_lid(context),
        .active_width = settings()->width,
        .active_speed = settings()->speed,
        .phys_state = PHYSICAL_LINK_UP,
        .link_layer = IBV_LINK_LAYER_INFINIBAND,
    };
    /* Callers of this symbol may have the structure as it was when it ended with `flags`. */
    memcpy(port_attr, &port, offsetof(struct ibv_port_attr, flags) + sizeof port.flags);
    return 0;
}

EXPORT int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index,
                         union ibv_gid *gid)
{
    /* NCCL looks at index 1 for a routable GID, and a real table has empty entries to spare. */
    *gid = (union ibv_gid){0};
    if (index == 0) {
        gid->global.subnet_prefix = htobe64(LINK_LOCAL_PREFIX);
        gid->global.interface_id = guid(context);
    }
    return port_num == HCA_PORT ? 0 : -1;
}

EXPORT int ibv_query_pkey(struct ibv_context *context, uint8_t port_num, int index, __be16 *pkey)
{
    (void)context;
    *pkey = htobe16(DEFAULT_PKEY);
    return port_num == HCA_PORT && index == 0 ? 0 : -1;
}

/* An emulated link never goes down, so no event ever comes. */
EXPORT int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event)
{
    (void)context;
    (void)event;
    for (;;)
        pause();
}

EXPORT void ibv_ack_async_event(struct ibv_async_event *event)
{
    (void)event;
}

EXPORT const char *ibv_event_type_str(enum ibv_event_type event)
{
    (void)event;
    return "emulated event";
}

EXPORT struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
    struct ibv_pd *pd = calloc(1, sizeof *pd);
    if (pd)
        pd->context = context;
    return pd;
}

EXPORT int ibv_dealloc_pd(struct ibv_pd *pd)
{
    free(pd);
    return 0;
}
