/* Fills the cache through pip. */
#include "sweep/library/library.h"

#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* A pip that outlived us would go on writing into a folder that the next fetch is using. */
static void prepare_pip(gpointer shows_progress)
{
    die_with_parent(GINT_TO_POINTER(SIGKILL));
    if (shows_progress)
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

/* `args` is NULL-terminated. With no `out` and `err`, all that pip prints goes to our stderr. */
static bool run_pip(const char **args, char **environment, char **out, char **err, int *status,
                    GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* Not `python3 -m pip`: a virtualenv of uv has no pip, and the next on PATH serves as well. */
    const char *pip = companion_program("pip3");
    g_strv_builder_add_many(builder, pip, "--disable-pip-version-check", "--no-input", NULL);
    g_strv_builder_addv(builder, args);
    g_strv_builder_add(builder, "--only-binary=:all:");
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, prepare_pip,
                        GINT_TO_POINTER(!out), out, err, status, NULL) ||
           fail(
               error, EXIT_CANNOT_MEASURE,
               "fetching needs pip3; install the package python3-pip, or run `uv pip install pip`");
}

GArray *download_list(Wheels wheels, GError **error)
{
    const char *package = text_format("nvidia-%s-cu%d", wheels.product->name, wheels.cuda);
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "PIP_QUIET");
    const char *args[] = {"index", "versions", package, NULL};
    g_autofree char *listing = NULL;
    g_autofree char *complaint = NULL;
    if (!run_pip(args, environment, &listing, &complaint, NULL, error))
        return NULL;

    const char *start = strstr(listing, "Available versions:");
    g_autofree char *line = start ? g_strndup(start, strcspn(start, "\n")) : NULL;
    g_autoptr(GArray) versions = versions_parse(line);
    if (!versions->len) {
        const char *last_line = strrchr(g_strchomp(complaint), '\n');
        return fail_null(error, EXIT_CANNOT_MEASURE,
                         "pip lists no release of %s (%s); check the network and `pip config list`",
                         package, last_line ? last_line + 1 : complaint);
    }
    /* The stored copy only sharpens a warning, so a read-only cache may do without it. */
    cache_write_index(wheels, line);
    return g_steal_pointer(&versions);
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Unpacks the wheel into `target`. pip's own scratch files go to `scratch`. */
static bool install_wheel(const char *requirement, const char *scratch, const char *target,
                          GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, TRUE);
    environment = g_environ_setenv(environment, "PIP_ROOT_USER_ACTION", "ignore", TRUE);
    /* These guard a Python environment, and we install into none. */
    environment = g_environ_setenv(environment, "PIP_REQUIRE_VIRTUALENV", "0", TRUE);
    environment = g_environ_setenv(environment, "PIP_USER", "0", TRUE);
    const char *args[] = {"install",  "--no-deps", "--no-cache-dir", "--no-compile",
                          "--target", target,      requirement,      NULL};
    int status = 0;
    if (!run_pip(args, environment, NULL, NULL, &status, error))
        return false;
    return status == 0 ||
           fail(error, EXIT_CANNOT_MEASURE,
                "pip could not fetch %s; `ncclmem fetch --list` shows what exists", requirement);
}

static bool move_into_place(const Product *product, const char *requirement, const char *unpacked,
                            const char *release_dir, GError **error)
{
    if (!g_file_test(cache_wheel_library(product, unpacked), G_FILE_TEST_IS_REGULAR))
        return fail(error, EXIT_CANNOT_MEASURE, "the wheel %s holds no %s", requirement,
                    product->soname);
    remove_tree(release_dir); /* it can only be one that has lost its library */
    if (rename(unpacked, release_dir) != 0)
        return fail(error, EXIT_BAD_INPUT, "cannot create %s: %s", release_dir, g_strerror(errno));
    return true;
}

static bool download_locked(const Product *product, const char *requirement,
                            const char *release_dir, GError **error)
{
    const char *scratch = text_format("%s.partial", release_dir);
    g_autofree char *unpacked = g_build_filename(scratch, "wheel", NULL);
    remove_tree(scratch);
    if (g_mkdir_with_parents(scratch, 0777) != 0)
        return fail(error, EXIT_BAD_INPUT, "cannot create %s: %s", scratch, g_strerror(errno));
    bool done = install_wheel(requirement, scratch, unpacked, error) &&
                move_into_place(product, requirement, unpacked, release_dir, error);
    remove_tree(scratch);
    return done;
}

static bool download_release(Wheels wheels, Version version, const char *library, GError **error)
{
    const char *name = version_format(version);
    bool is_cached = g_file_test(library, G_FILE_TEST_IS_REGULAR);
    say("%s %s for CUDA %d: %s", wheels.product->title, name, wheels.cuda,
        is_cached ? "already cached" : "fetching");
    if (is_cached)
        return true;
    const char *release_dir = cache_release_dir(wheels, version);
    /* pip then takes the newest ".post", which can have code for more GPUs. */
    const char *requirement = text_format("nvidia-%s-cu%d==%s%s", wheels.product->name, wheels.cuda,
                                          name, version.post ? "" : ".*");
    const char *path = text_format("%s.lock", release_dir);
    int lock = cache_prepare(wheels) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    bool done = false;
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        error_set(error, EXIT_BAD_INPUT,
                  "cannot lock %s: %s; set NCCLMEM_CACHE to a folder that you can write and lock",
                  path, g_strerror(errno));
    else
        done = g_file_test(library, G_FILE_TEST_IS_REGULAR) ||
               download_locked(wheels.product, requirement, release_dir, error);
    if (lock >= 0)
        close(lock);
    return done;
}

bool download_query(const char *text, Wheels wheels, GString *paths, GError **error)
{
    ReleaseQuery query;
    if (!release_query_parse(text, &query, error))
        return false;
    if (query.cuda != ANY || wheels.cuda == ANY)
        wheels.cuda = query.cuda == ANY ? cuda_flavours[0] : query.cuda;
    /* Only a query that is not exact needs the index. */
    const char *exact = release_query_is_exact(&query) ? version_format(query.low) : NULL;
    g_autoptr(GArray) available = exact ? versions_parse(exact) : download_list(wheels, error);
    if (!available)
        return false;
    g_autoptr(GArray) versions = release_query_select(&query, available);
    FOR_EACH_IN (const Version, version, versions) {
        const char *library = cache_library(wheels, *version);
        if (!download_release(wheels, *version, library, error))
            return false;
        g_string_append_printf(paths, "%s\n", library);
    }
    return versions->len || fail(error, EXIT_BAD_INPUT,
                                 "no wheel for CUDA %d matches %s; `%s --list` shows what exists",
                                 wheels.cuda, text, wheels.product->fetch_command);
}

bool request_fetch(const char *request, Wheels wheels, GError **error)
{
    const char *target = library_request_target(request);
    ReleaseQuery query;
    if (!release_query_like(target) || !release_query_parse(target, &query, NULL))
        return true;
    g_autoptr(GPtrArray) found = owning_array_new();
    if (release_query_is_exact(&query) && library_locate(request, wheels, found, NULL, NULL))
        return true;
    g_autoptr(GString) paths = g_string_new(NULL);
    return download_query(target, wheels, paths, error);
}
