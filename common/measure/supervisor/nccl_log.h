/* Reads a worker's output for what NCCL really used, and for its warnings. */
#pragma once

#include "model/circumstances.h"

/* The subsystems whose lines we need. Every release from 2.16 on knows all three. */
#define NCCL_LOG_SUBSYSTEMS "INIT,NET,ENV"

typedef struct {
    GHashTable *regexes; /* by the address of their pattern */
    GString *line;

    int64_t channels;
    StringSet *transports, *networks;
    Words *devices;  /* NCCL's number for a device -> its ports, as words */
    StringSet *used; /* the numbers of those that carry a connection */
    bool with_gdr, without_gdr;
    Words *settings;

    GPtrArray *warnings;
    char *last_other_line;
    bool out_of_memory, cannot_pin; /* a warning was about a lack of memory, or of locked memory */
} NcclLog;

NcclLog *nccl_log_new(void);
void nccl_log_free(NcclLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NcclLog, nccl_log_free)

/* Takes any bytes, cut anywhere. */
void nccl_log_feed(NcclLog *log, const char *bytes, size_t length);

/*
 * Sets the channels, transport, plugin, HCAs and GPUDirect that NCCL used, as interned texts. The
 * settings that it read and was not `given`, which may be NULL, are those that were set inside.
 */
void nccl_log_usage(const NcclLog *log, Words *given, Facts *facts);

/* Forgets the warnings so far, so that those of a failure are its own step's. */
void nccl_log_forget_warnings(NcclLog *log);

/* Appends what was said since: NCCL's first warnings, or else the worker's last other line. */
void nccl_log_append_warnings(const NcclLog *log, GString *note);
