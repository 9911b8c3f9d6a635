/* Reads a worker's output for what NCCL really used, and for its warnings. */
#pragma once

#include "base/text.h"
#include "base/words.h"

/* The subsystems whose lines we need. Every release from 2.16 on knows all three. */
#define NCCL_LOG_SUBSYSTEMS "INIT,NET,ENV"

typedef struct NcclLog NcclLog;

/* The values of the CSV's columns of the same names. */
typedef struct {
    int64_t channels; /* of the communicator with the most, or UNKNOWN */
    char *transport;  /* "NET/IB P2P/CUMEM" */
    char *net_plugin;
    char *hcas;      /* those that connections went through: "mlx5_0:1 mlx5_1:1" */
    char *gpudirect; /* over them: "on", "off" or "some" */
} Usage;

NcclLog *nccl_log_new(void);
void nccl_log_free(NcclLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NcclLog, nccl_log_free)

/* Takes any bytes, cut anywhere. */
void nccl_log_feed(NcclLog *log, const char *bytes, size_t length);

Usage nccl_log_usage(const NcclLog *log);
void usage_clear(Usage *usage);

/* Forgets the warnings so far, so that those of a failure are its own step's. */
void nccl_log_forget_warnings(NcclLog *log);

/* Appends what was said since: NCCL's first warnings, or else the worker's last other line. */
void nccl_log_append_warnings(const NcclLog *log, GString *note);

/* Whether a warning since then was about a lack of memory. */
bool nccl_log_ran_out_of_memory(const NcclLog *log);

/* Or about the limit on locked memory. */
bool nccl_log_could_not_pin(const NcclLog *log);

/* The settings that NCCL read and that are not `known`, as words. A plugin has set those. */
char *nccl_log_settings_besides(const NcclLog *log, Words *known);
