/*
 * Puts a library's own functions in place of those that other libraries bind, whether through the
 * PLT, the GOT or dlsym(), which LD_PRELOAD alone would miss.
 *
 * The library is named both in LD_AUDIT and in LD_PRELOAD, so a process has two copies of it. The
 * auditing copy has a libc of its own, and only swaps addresses. The preloaded copy does the work.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

typedef void (*Function)(void);

typedef struct {
    const char *name; /* a "*" at its end stands for anything */
    Function ours;
    void *real; /* a static function pointer that gets the function replaced, or NULL */
} Hook;

/* The first that has this name, or NULL. The table ends with an empty entry. */
const Hook *hook_named(const Hook *table, const char *name);

/* Keeps `real` for the hook, and returns what takes its place. NULL for NULL. */
Function hook_take(const Hook *hook, Function real);

/* The preloaded copy's instance of a static variable, whichever copy asks. */
void *binder_shared(void *address);

/* By its file's name. NCCL's plugins have names that start alike. */
bool library_is_nccl(const char *path);

bool name_is_of_driver(const char *name);

typedef struct {
    /* From an address in the auditing copy to the same in the preloaded one, once that loads. */
    ptrdiff_t distance;
    /* Whether any library has been watched. False in a process that LD_AUDIT did not reach. */
    bool has_watched;
    /* In the auditing copy: the process has no preloaded one, and could not be given one. */
    bool is_alone;
} BinderState;

extern BinderState binder_state;

/*
 * The library defines the rest. The functions run in the auditing copy, inside the dynamic loader:
 * they may read constant tables and the environment, and must not load anything.
 */

/* Its own file's name, without the folder. */
extern const char binder_library[];

/* A number of its choice for a library that is being loaded, or 0 to leave that one unwatched. */
unsigned binder_watch(const struct link_map *library);

/* Whether binder_choose() might replace a function of this name that `user` imports. */
bool binder_wants(unsigned user, const char *name);

/* What takes the place of a function that `user` binds in `owner`, or NULL. One is watched. */
Function binder_choose(unsigned user, unsigned owner, const char *name, Function real);
