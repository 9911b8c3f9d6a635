/* The parts of the machine loader. A description becomes a dump's text, and that a tree. */
#pragma once

#include "base/document.h"
#include "sweep/machine/machine.h"

/* An element that NCCL knows, with only the attributes that it reads, and all of those. */
typedef struct Element {
    const char *tag;
    int line;
    Words *attributes;
    struct Element *parent;
    GPtrArray *children;
} Element;

/* dump.c */

/* Every Element of a topology file, in order, so the first is its <system>. `text` is UTF-8. */
GPtrArray *dump_parse(const char *text, size_t length, const char *path, GError **error);

/* In the only form that NCCL's own parser takes. */
void dump_write(const Element *element, GString *out);

/* layout.c */

/* Fills a machine from its dump, whose bus ids and HCAs it renames on the way. */
bool layout_read(GPtrArray *all, const char *path, Machine *machine, GError **error);

/* description.c */

/* Fills a machine from our own YAML. */
bool description_read(const Value *root, Machine *machine, GError **error);

/* What a dump does not say. It fits one public report of an H100 node. */
#define USUAL_MULTICAST_BYTES (512 << 20)
#define FIRST_SM_WITH_NVLS 90

#define ADVICE_TO_DUMP                                                                             \
    "set NCCL_TOPO_DUMP_FILE on the real node, and name the file that NCCL writes"
#define PCI_CLASS_GPU "0x030200"
#define PCI_CLASS_NVSWITCH "0x068000"
#define PCI_CLASS_BRIDGE "0x060400"
