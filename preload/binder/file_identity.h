/* Tells files apart without stat(), which glibc has as a function only from 2.33. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

/* The same for every name of one file, and 0 for none. A path of "" means the descriptor. */
static inline uint64_t file_identity(int fd, const char *path)
{
    struct statx file;
    if (statx(fd, path, AT_EMPTY_PATH, STATX_INO, &file) != 0)
        return 0;
    return file.stx_ino ^ (uint64_t)file.stx_dev_major << 52 ^ (uint64_t)file.stx_dev_minor << 32;
}
