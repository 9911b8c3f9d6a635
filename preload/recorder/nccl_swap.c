/*
 * Gives the job the NCCL that `ncclmem record --nccl` chose, whichever one it asks the loader for,
 * and names the functions that the job needs and that NCCL lacks. All of it runs in the auditing
 * copy: see rtld-audit(7).
 */
#include "binder.h"
#include "imports.h"

#include "model/nccl_swap.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As they were at the start, since a job may change its environment. Each may be NULL. */
static const char *path, *release, *functions;

static char *copy_of(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strdup(value) : NULL;
}

__attribute__((constructor)) static void read_choice(void)
{
    path = copy_of(SWAP_PATH);
    release = copy_of(SWAP_RELEASE);
    functions = copy_of(SWAP_FUNCTIONS);
}

/* The names have a space before and after each. Those that do not fit are left out. */
#define NAMES_SIZE 1024

static void add_if_lacking(Import import, void *data)
{
    char *names = data;
    if (import.is_weak ||
        strncmp(import.name, SWAP_FUNCTION_PREFIX, strlen(SWAP_FUNCTION_PREFIX)) != 0)
        return;
    char word[128];
    snprintf(word, sizeof word, " %s ", import.name);
    size_t length = strlen(names);
    if (!strstr(functions, word) && !strstr(names, word) && length + strlen(word) < NAMES_SIZE)
        snprintf(names + length, NAMES_SIZE - length, "%s ", import.name);
}

static void check_imports(const struct link_map *library)
{
    char names[NAMES_SIZE] = " ";
    imports_visit(library->l_addr, library->l_ld, add_if_lacking, names);
    if (strcmp(names, " ") != 0)
        dprintf(STDERR_FILENO, "ncclmem: NCCL %s lacks%swhich %s needs; choose a later --nccl\n",
                release, names, *library->l_name ? library->l_name : program_invocation_name);
}

/*
 * Checks the libraries that were loaded since the last call. They are the end of the loader's list,
 * after the one that was checked last. If that one has been unloaded, none is new.
 */
static void check_new_libraries(void)
{
    static const struct link_map *checked_last;
    if (!release || !functions)
        return;
    bool is_new = !checked_last;
    const struct link_map *last = NULL;
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next) {
        if (is_new && library->l_ld)
            check_imports(library);
        is_new |= library == checked_last;
        last = library;
    }
    checked_last = last;
}

/* NOLINTBEGIN(readability-non-const-parameter): <link.h> declares them. */

/*
 * The loader maps a file once, by whatever names it is asked for, so the process has one NCCL. At
 * the program's start it binds before it calls la_activity(), so the check is made here too.
 */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    if (!path || flag != LA_SER_ORIG)
        return (char *)name;
    check_new_libraries();
    return (char *)(library_is_nccl(name) ? path : name);
}

EXPORT void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    (void)flag;
    check_new_libraries();
}

/* NOLINTEND(readability-non-const-parameter) */
