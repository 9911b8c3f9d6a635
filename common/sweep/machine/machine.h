/* A described node, as the twin shows it to NCCL. docs/formats.md has the formats. */
#pragma once

#include "base/text.h"
#include "base/words.h"

#include <stdint.h>

#define MACHINE_MAX_NODES 2048

/* Its `const` strings are interned. */
typedef struct {
    const char *name;    /* in `params`: "h100x8", or for a file "node.xml@1a2b3c4d" */
    const char *request; /* what was typed for it */
    const char *summary; /* "" unless its description has one */
    int gpus, sm, hcas;
    int64_t memory_bytes;    /* of each GPU, or 0 if it does not say */
    Words *env;              /* what its site sets, unless the user does */
    const char *bus_ids;     /* of its GPUs, in order, with spaces between */
    bool p2p;                /* its driver allows that */
    int64_t multicast_bytes; /* the recommended granularity; 0 without NVLS */
    /* What follows from its layout. */
    bool all_on_nvlink; /* every GPU reaches every other that way */
    bool starts_on_p2p; /* its first two GPUs share a link or a PCI switch, and may use it */
    bool has_gpudirect; /* every HCA can, and shares a PCI switch with a GPU that can */
    char *topology;     /* the text of NCCL_TOPO_FILE. Its HCAs have the emulated ones' names. */
} Machine;

/*
 * By a shipped machine's name, or by the path of a description or of NCCL's dump. It is interned,
 * as a string can be: each is read once, and lasts as long as the process.
 */
const Machine *machine_find(const char *request, GError **error);

/* From such a file's bytes, which tell which kind it is. `path` is for errors and for the name. */
Machine *machine_parse(const char *bytes, size_t length, const char *path, GError **error);
void machine_free(Machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* The settings that describe it to the twin's library. */
Words *machine_twin_settings(const Machine *machine);

/* A request in a file that is in `folder`, as it would be typed here. */
char *machine_request_from(const char *request, const char *folder);
