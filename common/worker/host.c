#include "worker/host.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if __GLIBC_PREREQ(2, 33)
static int64_t heap_bytes(void)
{
    struct mallinfo2 info = mallinfo2();
    return (int64_t)(info.uordblks + info.hblkhd);
}
#else
static int64_t heap_bytes(void)
{
    return UNKNOWN; /* the older mallinfo() wraps round at 2 GiB */
}
#endif

static void read_field(const char *line, const char *name, int64_t unit, int64_t *value)
{
    if (strncmp(line, name, strlen(name)) == 0)
        *value = strtoll(line + strlen(name), NULL, 10) * unit;
}

static void read_status(Sample *sample)
{
    sample->host_rss_bytes = sample->threads = UNKNOWN;
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return;
    for (char line[256]; fgets(line, sizeof line, status);) {
        /* Not VmRSS: how much of a library's file is mapped in depends on the page cache. */
        read_field(line, "RssAnon:", KIB, &sample->host_rss_bytes);
        read_field(line, "Threads:", 1, &sample->threads);
    }
    fclose(status);
}

/*
 * The size of all writable shared mappings. cudaHostAlloc(), cuMem host memory and NCCL's /dev/shm
 * segments are all of that kind, and no counter in /proc/self/status covers the three.
 */
static int64_t pinned_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return UNKNOWN;
    int64_t total = 0;
    for (char line[PATH_MAX + 256]; fgets(line, sizeof line, maps);) {
        char *rest = NULL;
        uint64_t start = strtoull(line, &rest, 16);
        if (*rest != '-')
            continue;
        uint64_t end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " rw-s", strlen(" rw-s")) == 0)
            total += (int64_t)(end - start);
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

void host_sample(Sample *sample)
{
    read_status(sample);
    sample->host_pinned_bytes = pinned_bytes();
    sample->fds = visit_descriptors(INT_MAX);
    sample->heap_bytes = heap_bytes();
}

void host_close_descriptors(int first)
{
    visit_descriptors(first);
}
