/* ncclmem fetch: fills the cache with NVIDIA's NCCL wheels, or lists them. */
#include "commands.h"
#include "usage.h"

#include "base/table.h"
#include "base/text.h"
#include "benchmarks.h"
#include "sweep/cases/fetching.h"
#include "sweep/cases/options.h"
#include "sweep/library/download.h"

static bool fetch_all(char **requests, Wheels wheels, GError **error)
{
    if (!*requests)
        return fail(error, EXIT_BAD_INPUT,
                    "name versions or ranges to fetch, or use --list or --matrix");
    /* A slip in the last should not wait for the others' downloads. */
    for (char **request = requests; *request; request++) {
        if (!release_query_parse(*request, &(ReleaseQuery){0}, error))
            return false;
    }
    for (char **request = requests; *request; request++) {
        g_autoptr(GString) paths = g_string_new(NULL);
        if (!download_query(*request, wheels, paths, error) || !print_text(paths->str, error))
            return false;
    }
    return true;
}

static bool fetch_for_matrix(char *matrix, char **requests, Wheels wheels, GError **error)
{
    if (*requests)
        return fail(error, EXIT_BAD_INPUT, "--matrix takes no versions");
    g_autoptr(Axes) no_flags = axes_new();
    g_autoptr(Options) options = options_read(&(Program){.benchmarks = benchmarks}, no_flags,
                                              (char *[]){matrix, NULL}, error);
    return options &&
           sweeps_fetch(options->sweeps, wheels.cuda == ANY ? options->cuda : wheels.cuda, error);
}

typedef struct {
    int cuda;
    GArray *published, *cached;
} Flavour;

static void flavour_clear(gpointer data)
{
    Flavour *flavour = data;
    g_array_unref(flavour->published);
    g_array_unref(flavour->cached);
}

/* Offline, what is cached can still be shown, beside what the index said last. */
static Flavour load_flavour(Wheels wheels)
{
    g_autoptr(GError) error = NULL;
    Flavour flavour = {wheels.cuda, download_list(wheels, &error), cache_releases(wheels)};
    if (!flavour.published) {
        say("warning: %s", error->message);
        flavour.published = cache_read_index(wheels);
    }
    return flavour;
}

static void add_row(Table *table, Version version, const GArray *flavours)
{
    g_autofree char *name = version_format(version);
    table_cell(table, "%s", name);
    for (guint i = 0; i < flavours->len; i++) {
        const Flavour *flavour = &g_array_index(flavours, Flavour, i);
        const char *state = versions_contain(flavour->published, version) ? "available" : "-";
        table_cell(table, "%s", versions_contain(flavour->cached, version) ? "cached" : state);
    }
}

static bool list_releases(char **requests, Wheels wheels, GError **error)
{
    if (*requests)
        return fail(error, EXIT_BAD_INPUT, "--list takes no versions");
    g_autoptr(Table) table = table_new();
    table_column(table, wheels.product->title, ALIGN_LEFT);
    g_autoptr(GArray) flavours = g_array_new(FALSE, FALSE, sizeof(Flavour));
    g_array_set_clear_func(flavours, flavour_clear);
    g_autoptr(GArray) versions = g_array_new(FALSE, FALSE, sizeof(Version));
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        if (wheels.cuda != ANY && wheels.cuda != cuda_flavours[i])
            continue;
        Flavour flavour = load_flavour((Wheels){wheels.product, cuda_flavours[i]});
        g_array_append_val(flavours, flavour);
        g_array_append_vals(versions, flavour.published->data, flavour.published->len);
        g_array_append_vals(versions, flavour.cached->data, flavour.cached->len);
        g_autofree char *header = g_strdup_printf("CUDA %d", flavour.cuda);
        table_column(table, header, ALIGN_LEFT);
    }
    versions_sort(versions);
    for (guint i = 0; i < versions->len; i++) {
        const Version *version = &g_array_index(versions, Version, i);
        if (i == 0 || version_compare(version[-1], *version) != 0)
            add_row(table, *version, flavours);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *root = cache_root();
    table_write(table, out);
    g_string_append_printf(out, "The cache is %s.\n", root);
    return print_text(out->str, error);
}

ExitCode command_fetch(GStrv *args, GError **error)
{
    g_autofree char *flavour = NULL;
    g_autofree char *matrix = NULL;
    gboolean list = FALSE;
    gboolean nvshmem = FALSE;
    const GOptionEntry entries[] = {
        {"cuda", 0, 0, G_OPTION_ARG_FILENAME, &flavour, "Wheels for CUDA 11, 12 (default) or 13",
         "N"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, "Show what exists and what is cached", NULL},
        {"matrix", 0, 0, G_OPTION_ARG_FILENAME, &matrix,
         "Fetch what a matrix needs, for `run --offline`", "FILE"},
        {"nvshmem", 0, 0, G_OPTION_ARG_NONE, &nvshmem, "NVSHMEM's wheels, not NCCL's", NULL},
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
    if (requests && matrix)
        fetch_for_matrix(matrix, requests, wheels, error);
    else if (requests && list)
        list_releases(requests, wheels, error);
    else if (requests)
        fetch_all(requests, wheels, error);
    return EXIT_DONE;
}
