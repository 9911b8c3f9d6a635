/* ncclmem fetch: fills the cache with NVIDIA's NCCL wheels, or lists them. */
#include "commands.h"
#include "usage.h"

#include "benchmarks.h"
#include "sweep/cases/options.h"
#include "sweep/library/library.h"

static bool fetch_all(char **requests, Wheels wheels, GError **error)
{
    if (!*requests)
        return fail(error, EXIT_BAD_INPUT,
                    "name versions or ranges to fetch, or use --list or --matrix");
    for (char **request = requests; *request; request++) {
        g_autoptr(GString) paths = g_string_new(NULL);
        if (!download_query(*request, wheels, paths, error) || !print_text(paths->str, error))
            return false;
    }
    return true;
}

static bool fetch_for_matrix(const char *matrix, Wheels wheels, GError **error)
{
    g_autoptr(Axes) no_flags = axes_new();
    Options *options = options_read(&(Program){.benchmarks = benchmarks}, no_flags,
                                    (char *[]){(char *)matrix, NULL}, error);
    return options &&
           sweeps_fetch(options->sweeps, wheels.cuda == ANY ? options->cuda : wheels.cuda, error);
}

static void write_versions(const char *state, const GArray *versions, GString *out)
{
    g_string_append_printf(out, "  %s:%s", state, versions->len ? "" : " none");
    for (guint i = 0; i < versions->len; i++)
        g_string_append_printf(out, " %s", version_format(g_array_index(versions, Version, i)));
    g_string_append_c(out, '\n');
}

static bool list_releases(Wheels wanted, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        Wheels wheels = {wanted.product, cuda_flavours[i]};
        if (wanted.cuda != ANY && wanted.cuda != wheels.cuda)
            continue;
        g_autoptr(GError) cause = NULL;
        g_autoptr(GArray) published = download_list(wheels, &cause);
        g_autoptr(GArray) cached = cache_releases(wheels);
        if (!published) {
            say("warning: %s", cause->message);
            published = cache_read_index(wheels);
        }
        g_string_append_printf(out, "%s for CUDA %d\n", wheels.product->title, wheels.cuda);
        write_versions("published", published, out);
        write_versions("cached", cached, out);
    }
    g_string_append_printf(out, "The cache is %s.\n", cache_root());
    return print_text(out->str, error);
}

ExitCode command_fetch(GStrv *args, GError **error)
{
    const char *flavour = NULL;
    const char *matrix = NULL;
    gboolean list = FALSE;
    gboolean nvshmem = FALSE;
    const GOptionEntry entries[] = {
        TEXT_FLAG("cuda", "N", &flavour, "Wheels for CUDA 11, 12 (default) or 13"),
        SWITCH("list", &list, "Show what exists and what is cached"),
        TEXT_FLAG("matrix", "FILE", &matrix, "Fetch what a matrix needs, for `run --offline`"),
        SWITCH("nvshmem", &nvshmem, "NVSHMEM's wheels, not NCCL's"),
        {0},
    };
    CommandUsage usage = {
        "VERSION...",
        "Downloads NVIDIA's NCCL wheels with pip, and prints where each library is.\n"
        "A VERSION is 2.19.3, 2.19 (its newest patch), latest, or a range: 2.18..2.22.",
        "NCCLMEM_CACHE moves the cache.", entries, NULL};
    int cuda = ANY;
    if (!usage_parse(args, usage, error) || (flavour && !cuda_flavour_parse(flavour, &cuda, error)))
        return EXIT_DONE;
    g_auto(GStrv) requests = split_lists((const char *const *)*args + 1, error);
    Wheels wheels = {nvshmem ? &nvshmem_product : &nccl_product, cuda};
    if (requests && *requests && (matrix || list))
        error_set(error, EXIT_BAD_INPUT, "--%s takes no versions", matrix ? "matrix" : "list");
    else if (requests && matrix)
        fetch_for_matrix(matrix, wheels, error);
    else if (requests && list)
        list_releases(wheels, error);
    else if (requests)
        fetch_all(requests, wheels, error);
    return EXIT_DONE;
}
