#include "sensors/host.h"

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SEGMENTS 8192
#define INODE_FIELD 4 /* of a line of /proc/self/maps */

/* struct mallinfo2. It needs glibc 2.33 where it runs, and the older one wraps round at 2 GiB. */
typedef struct {
    size_t unused[4], mapped, also_unused[2], used, free, top;
} HeapInfo;

HeapInfo mallinfo2(void) __attribute__((weak));

Heap host_heap(void)
{
    if (!mallinfo2)
        return (Heap){UNKNOWN, UNKNOWN};
    HeapInfo info = mallinfo2();
    return (Heap){(int64_t)(info.used + info.mapped), (int64_t)info.free};
}

static int64_t read_heap_bytes(void)
{
    return host_heap().used_bytes;
}

int64_t read_proc_field(const char *path, const char *name, int64_t unit)
{
    FILE *status = fopen(path, "re");
    int64_t value = UNKNOWN;
    if (!status)
        return UNKNOWN;
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, name, strlen(name)) == 0)
            value = strtoll(line + strlen(name), NULL, 10) * unit;
    }
    fclose(status);
    return value;
}

int64_t read_host_rss_bytes(void)
{
    return read_proc_field("/proc/self/status", "RssAnon:", KIB);
}

static int64_t read_threads(void)
{
    return read_proc_field("/proc/self/status", "Threads:", 1);
}

/* The /dev/shm files seen so far in one pass over the mappings. */
typedef struct {
    size_t count;
    unsigned long inodes[MAX_SEGMENTS];
} Segments;

/* NCCL maps its proxy's segment twice in one process, once for each end. */
static bool is_mapped_again(const char *line, Segments *seen)
{
    for (int field = 0; field < INODE_FIELD; field++)
        line += strcspn(line, " ") + 1;
    unsigned long inode = strtoul(line, NULL, 10);
    for (size_t i = 0; i < seen->count; i++) {
        if (seen->inodes[i] == inode)
            return true;
    }
    if (seen->count < MAX_SEGMENTS)
        seen->inodes[seen->count++] = inode;
    return false;
}

Mappings host_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return (Mappings){UNKNOWN, UNKNOWN};
    Segments seen = {0};
    Mappings total = {0};
    for (char line[PATH_MAX + 256]; fgets(line, sizeof line, maps);) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : start;
        if (strncmp(rest, " rw-s", strlen(" rw-s")) != 0)
            continue;
        if (!strstr(line, " /dev/shm/"))
            total.driver_bytes += (int64_t)(end - start);
        else if (!is_mapped_again(line, &seen))
            total.shm_bytes += (int64_t)(end - start);
    }
    fclose(maps);
    return total;
}

/* Counts the open descriptors, after closing those from `close_from` on. */
static int64_t visit_descriptors(int close_from)
{
    DIR *dir = opendir("/proc/self/fd");
    if (!dir)
        return UNKNOWN;
    int64_t count = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(dir));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] == '.' || fd == dirfd(dir))
            continue;
        if (fd >= close_from)
            close(fd);
        else
            count++;
    }
    closedir(dir);
    return count;
}

static int64_t read_fds(void)
{
    return visit_descriptors(INT_MAX);
}

static int64_t read_host_pinned_bytes(void)
{
    Mappings mapped = host_mappings();
    return mapped.shm_bytes == UNKNOWN ? UNKNOWN : mapped.driver_bytes + mapped.shm_bytes;
}

void host_sample(Sample *sample)
{
#define READ_METRIC(constant, column, ...) sample->host.column = read_##column();
    HOST_METRIC_TABLE(READ_METRIC)
}

void host_close_descriptors(int first)
{
    visit_descriptors(first);
}
