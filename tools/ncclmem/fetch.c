/* ncclmem fetch: fills the cache with NVIDIA's NCCL wheels, or lists them. */
#include "commands.h"

#include "base/flags.h"
#include "base/table.h"
#include "base/text.h"
#include "library/cache.h"
#include "library/download.h"

/* The releases that a query stands for. Only a query that is not exact needs the index. */
static GArray *resolve(const char *text, const ReleaseQuery *query, GError **error)
{
    g_autoptr(GArray) available = NULL;
    if (release_query_is_exact(query)) {
        available = g_array_new(FALSE, FALSE, sizeof(Version));
        g_array_append_val(available, query->low);
    } else {
        available = download_list(query->cuda, error);
    }
    g_autoptr(GArray) selected = available ? release_query_select(query, available) : NULL;
    if (selected && !selected->len) {
        error_set(error, EXIT_BAD_INPUT,
                  "no wheel for CUDA %d matches %s; `ncclmem fetch --list` shows what exists",
                  query->cuda, text);
        return NULL;
    }
    return g_steal_pointer(&selected);
}

static bool fetch_query(const char *text, const ReleaseQuery *query, GError **error)
{
    g_autoptr(GArray) versions = resolve(text, query, error);
    g_autoptr(GArray) cached = cache_releases(query->cuda);
    for (guint i = 0; versions && i < versions->len; i++) {
        Version version = g_array_index(versions, Version, i);
        g_autofree char *name = version_format(version);
        say("NCCL %s for CUDA %d: %s", name, query->cuda,
            versions_contain(cached, version) ? "already cached" : "fetching");
        g_autofree char *dir = cache_release_dir(query->cuda, version);
        g_autofree char *library = cache_wheel_library(dir);
        g_autofree char *line = g_strconcat(library, "\n", NULL);
        if (!download_release(query->cuda, version, error) || !print_text(line, error))
            return false;
    }
    return versions != NULL;
}

static bool fetch_all(char **requests, int cuda, GError **error)
{
    guint count = g_strv_length(requests);
    if (!count)
        return fail(error, EXIT_BAD_INPUT, "name versions or ranges to fetch, or use --list");
    /* A slip in the last should not wait for the others' downloads. */
    g_autofree ReleaseQuery *queries = g_new(ReleaseQuery, count);
    for (guint i = 0; i < count; i++) {
        if (!release_query_parse(requests[i], &queries[i], error))
            return false;
        if (queries[i].cuda == ANY)
            queries[i].cuda = cuda == ANY ? cuda_flavours[0] : cuda;
    }
    for (guint i = 0; i < count; i++) {
        if (!fetch_query(requests[i], &queries[i], error))
            return false;
    }
    return true;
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
static Flavour load_flavour(int cuda)
{
    g_autoptr(GError) error = NULL;
    Flavour flavour = {cuda, download_list(cuda, &error), cache_releases(cuda)};
    if (!flavour.published) {
        say("warning: %s", error->message);
        flavour.published = cache_read_index(cuda);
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

static bool list_releases(char **requests, int cuda, GError **error)
{
    if (*requests)
        return fail(error, EXIT_BAD_INPUT, "--list takes no versions");
    g_autoptr(Table) table = table_new();
    table_column(table, "NCCL", ALIGN_LEFT);
    g_autoptr(GArray) flavours = g_array_new(FALSE, FALSE, sizeof(Flavour));
    g_array_set_clear_func(flavours, flavour_clear);
    g_autoptr(GArray) versions = g_array_new(FALSE, FALSE, sizeof(Version));
    for (int i = 0; i < CUDA_FLAVOURS; i++) {
        if (cuda != ANY && cuda != cuda_flavours[i])
            continue;
        Flavour flavour = load_flavour(cuda_flavours[i]);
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
    gboolean list = FALSE;
    const GOptionEntry entries[] = {
        {"cuda", 0, 0, G_OPTION_ARG_FILENAME, &flavour, "Wheels for CUDA 11, 12 (default) or 13",
         "N"},
        {"list", 0, 0, G_OPTION_ARG_NONE, &list, "Show what exists and what is cached", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("VERSION...");
    g_option_context_set_summary(
        context, "Downloads NVIDIA's NCCL wheels with pip, and prints where each library is.\n"
                 "A VERSION is 2.19.3, 2.19 (its newest patch), latest, or a range: 2.18..2.22.");
    g_option_context_set_description(context, "NCCLMEM_CACHE moves the cache.");
    g_option_context_add_main_entries(context, entries, NULL);

    g_autofree char *answer = NULL;
    int cuda = ANY;
    if (!flags_parse(context, args, &answer, error) ||
        (flavour && !cuda_flavour_parse(flavour, &cuda, error)))
        return EXIT_BAD_INPUT;
    g_auto(GStrv) requests = split_lists((const char *const *)*args + 1, error);
    if (requests && answer)
        print_text(answer, error);
    else if (requests)
        (list ? list_releases : fetch_all)(requests, cuda, error);
    return EXIT_DONE;
}
