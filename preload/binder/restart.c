/*
 * A restart adds a second LD_PRELOAD to the end of the environment. The loader takes the last one.
 * It has done so when the first library is opened, and the entry then gets another name.
 */
#include "restart.h"

#include "file_identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define HIDDEN "NCCLMEM_LD="
_Static_assert(sizeof PRELOAD == sizeof HIDDEN, "one name is written over the other");

/* Our entry starts with empty items, which the loader passes over. */
#define OUR_PRELOAD PRELOAD ": : "

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *loaders_preloads(void)
{
    const char *list = "";
    for (char **entry = environ; *entry; entry++)
        list = starts_with(*entry, PRELOAD) ? *entry + strlen(PRELOAD) : list;
    return list;
}

bool is_preloaded(const char *library)
{
    return strstr(loaders_preloads(), library) != NULL;
}

/* The library is named there as it is in LD_AUDIT. NULL if it is not in that. */
static char *preloads_with(const char *library)
{
    const char *auditors = getenv("LD_AUDIT");
    const char *start = auditors ? strstr(auditors, library) : NULL;
    char *entry = NULL;
    if (!start)
        return NULL;
    while (start > auditors && start[-1] != ':')
        start--;
    int length = (int)strcspn(start, ":");
    return asprintf(&entry, OUR_PRELOAD "%s:%.*s", loaders_preloads(), length, start) > 0 ? entry
                                                                                          : NULL;
}

/*
 * Those that execve() was given for `path`, or NULL. For a script, the kernel has put its
 * interpreter before them, and perhaps one option.
 */
static char **original_arguments(const char *path, char **argv)
{
    uint64_t named = file_identity(AT_FDCWD, path);
    if (named && named == file_identity(AT_FDCWD, "/proc/self/exe"))
        return argv;
    for (int i = 1; argv[i - 1] && argv[i] && i <= 2; i++) {
        if (strcmp(argv[i], path) == 0)
            return argv + i;
    }
    return NULL;
}

void restart_with_preload(const char *library, char **argv)
{
    const char *path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    /* A loader that was run as a program has taken its own options out of the arguments. */
    char **arguments = path && getauxval(AT_BASE) ? original_arguments(path, argv) : NULL;
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = calloc(count + 2, sizeof *environment);
    char *preloads = preloads_with(library);
    if (arguments && environment && preloads) {
        char **next = environment;
        for (char **entry = environ; *entry; entry++) {
            if (!starts_with(*entry, HIDDEN) && !starts_with(*entry, OUR_PRELOAD))
                *next++ = *entry;
        }
        *next = preloads;
        execve(path, arguments, environment);
    }
    free(preloads);
    free(environment);
}

void restart_hide_preload(void)
{
    for (char **entry = environ; *entry; entry++) {
        if (starts_with(*entry, OUR_PRELOAD))
            memcpy(*entry, HIDDEN, sizeof HIDDEN - 1);
    }
}
