/* The fields of ncclConfig_t that a step can set. Shared with the worker, so free of GLib. */
#pragma once

#include <stdbool.h>

/* Our name for each whole-number field, and the version code of the first NCCL that reads it. */
#define CONFIG_FIELDS(X)                                                                           \
    X(blocking, 21600)                                                                             \
    X(cga_cluster_size, 21700)                                                                     \
    X(min_ctas, 21700)                                                                             \
    X(max_ctas, 21700)                                                                             \
    X(split_share, 21800)                                                                          \
    X(traffic_class, 22600)                                                                        \
    X(collnet_enable, 22700)                                                                       \
    X(cta_policy, 22700)                                                                           \
    X(shrink_share, 22700)                                                                         \
    X(nvls_ctas, 22700)                                                                            \
    X(channels_per_net_peer, 22800)                                                                \
    X(nvlink_centric_sched, 22800)                                                                 \
    X(graph_usage_mode, 22900)                                                                     \
    X(rma_contexts, 22900)                                                                         \
    X(max_p2p_peers, 23003)                                                                        \
    X(graph_stream_ordering, 23007)                                                                \
    X(launch_order_implicit, 23100)                                                                \
    X(rma_signals, 23100)                                                                          \
    X(rma_eager_init, 23100)                                                                       \
    X(host_cft_mode, 23100)                                                                        \
    X(nvls_host_mode, 23200)

#define CONFIG_NET_NAME_SINCE 21700

typedef struct {
    bool is_set;
    int value;
} ConfigValue;

#define CONFIG_MEMBER(field, since) ConfigValue field;
typedef struct {
    CONFIG_FIELDS(CONFIG_MEMBER)
    char net_name[32]; /* empty when not set */
} Config;
