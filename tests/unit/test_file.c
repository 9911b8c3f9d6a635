/* Replacing a user's file. Each test runs in an empty folder, as a user who is not root. */
#include "fixture.h"

#include "base/file.h"
#include "results/output.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

#define NOBODY 65534

typedef bool Writer(const char *path, GError **error);

static bool write_text(const char *path, GError **error)
{
    return file_write(path, "schema,", strlen("schema,"), error);
}

static bool write_results(const char *path, GError **error)
{
    g_autoptr(Output) output = output_open(path, NULL, NULL, error);
    return output && output_finish(output, true, error);
}

static void assert_starts(const char *path, const char *start)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_true(g_str_has_prefix(text, start));
}

static void make_old(const char *path, int mode)
{
    g_assert_true(g_file_set_contents(path, "old", -1, NULL));
    g_assert_no_errno(g_chmod(path, mode));
}

static void assert_refused(Writer *writer, const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(writer(path, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, cause);
}

static void links_are_followed(Writer *writer)
{
    g_assert_no_errno(g_mkdir("sub", 0777));
    g_assert_no_errno(symlink("sub/second", "first"));
    g_assert_no_errno(symlink("../real", "sub/second"));
    g_assert_true(writer("first", NULL));
    assert_starts("real", "schema,");
    make_old("real", 0644);
    g_assert_true(writer("first", NULL));
    assert_starts("real", "schema,");

    g_assert_no_errno(symlink("circle", "circle"));
    assert_refused(writer, "circle", "symbolic links");
    g_assert_true(g_file_test("circle", G_FILE_TEST_IS_SYMLINK));
}

static void permissions_stay(Writer *writer)
{
    static const int modes[] = {0600, 0664};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        make_old("file", modes[i]);
        g_assert_true(writer("file", NULL));
        GStatBuf info;
        g_assert_no_errno(g_stat("file", &info));
        g_assert_cmpint(info.st_mode & ACCESSPERMS, ==, modes[i]);
    }
    make_old("file", 0444);
    assert_refused(writer, "file", "Permission denied");
    assert_starts("file", "old");
}

static void a_full_disk_costs_nothing(Writer *writer)
{
    make_old("file", 0644);
    struct rlimit before;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &before));
    signal(SIGXFSZ, SIG_IGN);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, before.rlim_max}));
    g_autoptr(GError) error = NULL;
    bool written = writer("file", &error);
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &before));
    g_assert_false(written);
    assert_contains(error->message, "File too large");
    assert_starts("file", "old");
}

typedef struct {
    void (*test)(Writer *);
    Writer *writer;
} Pair;

static void run_pair(gconstpointer data)
{
    const Pair *pair = data;
    /* GLib's isolated folders leak their names. */
    g_autofree char *folder = g_dir_make_tmp("ncclmem-XXXXXX", NULL);
    g_assert_no_errno(g_chdir(folder));
    pair->test(pair->writer);
    g_assert_no_errno(g_chdir("/"));
    g_assert_true(g_spawn_sync(NULL, (char **)(const char *[]){"rm", "-r", folder, NULL}, NULL,
                               G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));
}

static void add_tests(const char *name, void (*test)(Writer *))
{
    g_autofree char *text = g_strdup_printf("/file/%s/text", name);
    g_autofree char *results = g_strdup_printf("/file/%s/results", name);
    g_test_add_data_func_full(text, g_memdup2(&(Pair){test, write_text}, sizeof(Pair)), run_pair,
                              g_free);
    g_test_add_data_func_full(results, g_memdup2(&(Pair){test, write_results}, sizeof(Pair)),
                              run_pair, g_free);
}

int main(int argc, char **argv)
{
    bool is_root = getuid() == 0;
    if (is_root) {
        g_setenv("TMPDIR", "/tmp", TRUE); /* root's own may be closed to others */
        g_assert_no_errno(setresuid(NOBODY, NOBODY, 0));
    }
    g_test_init(&argc, &argv, NULL);
    add_tests("links-are-followed", links_are_followed);
    add_tests("permissions-stay", permissions_stay);
    add_tests("a-full-disk-costs-nothing", a_full_disk_costs_nothing);
    int status = g_test_run();
    /* LeakSanitizer cannot look into a process that has changed its user. */
    if (is_root)
        g_assert_no_errno(setresuid(0, 0, 0));
    return status;
}
