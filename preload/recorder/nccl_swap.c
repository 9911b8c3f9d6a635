/*
 * Gives the job the NCCL that `ncclmem record --nccl` chose, whichever one it asks the loader for,
 * and names the functions that the job needs and that NCCL lacks. All of it runs in the auditing
 * copy: see rtld-audit(7).
 */
#include "hooks.h"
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

void swap_check_imports(const struct link_map *library)
{
    char names[NAMES_SIZE] = " ";
    if (release && functions && library->l_ld)
        imports_visit(library->l_addr, library->l_ld, add_if_lacking, names);
    if (strcmp(names, " ") != 0)
        dprintf(STDERR_FILENO, "ncclmem: NCCL %s lacks%swhich %s needs; choose a later --nccl\n",
                release, names, *library->l_name ? library->l_name : program_invocation_name);
}

/* The loader maps a file once, by whatever names it is asked for, so the process has one NCCL. */
/* NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    return (char *)(path && flag == LA_SER_ORIG && library_is_nccl(name) ? path : name);
}
