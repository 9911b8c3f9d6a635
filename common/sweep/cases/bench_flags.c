#include "sweep/cases/bench_flags.h"

#include "model/job_params.h"

typedef struct {
    const char *name;
    char letter;
    const char *value; /* what the help calls it; NULL for a switch */
    const char *help;  /* NULL to leave it out of the help */
} Flag;

#define LIST_FABRIC(constant, name, ...) ", " name

static const Flag nvshmem_flag = {"nvshmem", 0, "LIST",
                                  "The NVSHMEM to measure, named as for --nccl"};

static const Flag grow_flag = {"grow", 0, "GROUP",
                               "The communicator of a recording that grows with its ranks"};

static const Flag common_flags[] = {
    {"nccl", 0, "LIST", "Versions (2.19.3), ranges (2.18..2.22), system (default) or [LABEL=]PATH"},
    {"cuda", 0, "N", "Use the cached wheels for CUDA 11, 12 or 13 (default: any, 12 first)"},
    {"env", 0, "NAME[=VALUE]", "Set a variable for NCCL, or unset it; repeat a name to sweep it"},
    {"variant", 0, "SETTINGS",
     "Run each case with these on top, such as 'A=1 B=2'; repeat it to sweep"},
    {"output", 'o', "FILE", "Write the CSV to FILE, or to stdout for -"},
    {"ranks", 0, "LIST", "Ranks per case (default: one per GPU, and at least 2)"},
    {"fabric", 0, "LIST", "What NCCL sees: auto (default)" FABRIC_TABLE(LIST_FABRIC)},
    {"machine", 0, "LIST",
     "Measure a twin of this node on one GPU: a name such as h100x8, a file, or `recorded`"},
    {"nodes", 0, "LIST", "How many nodes the twin has (default 1, or 2 for HCAs)"},
    {"parts", 0, "WHEN",
     "Measure a twin one communicator at a time: auto (default) if it is too large, on or off"},
    {"repeat", 0, "N", "Measure each case N times (default 1)"},
    {"jobs", 'j', "N", "Run up to N cases at once, each on MPI ranks of its own (default 1)"},
    {"timeout", 0, "SECONDS",
     "Give up a case when one step takes this long (default " G_STRINGIFY(DEFAULT_TIMEOUT_S) ")"},
    {"log-dir", 0, "DIR", "Keep NCCL's log of each case and rank in DIR"},
    {"only", 0, "FILTER", "Run only the cases that match, such as graph_sweep,nccl=2.19.3"},
    {"resume", 0, NULL, "Keep the cases that the output has already, and run the rest"},
    {"dry-run", 0, NULL, "Print the cases and their steps; needs no GPU"},
    /* ncclmem's commands give these to the benchmarks that they start. */
    {"explain", 0, "FILE", NULL},
    {"status-file", 0, "FILE", NULL},
    {"rows-only", 0, NULL, NULL},
    {"one-at-a-time", 0, NULL, NULL},
    {"needs-pythons-nccl", 0, NULL, NULL},
    {"timed", 0, NULL, NULL},
};

/* `flag` is "--output" or "-o". */
static gboolean collect(const char *flag, const char *value, gpointer typed,
                        GError **error G_GNUC_UNUSED)
{
    const char *name = flag + 2;
    for (size_t i = 0; i < G_N_ELEMENTS(common_flags); i++) {
        if (flag[1] == common_flags[i].letter)
            name = common_flags[i].name;
    }
    axes_add(typed, name, value);
    return TRUE;
}

GOptionContext *bench_flags_context(const char *operands, Axes *typed)
{
    GOptionContext *context = g_option_context_new(operands);
    g_option_context_set_main_group(context, g_option_group_new(NULL, NULL, NULL, typed, NULL));
    return context;
}

GArray *option_entries_new(const GOptionEntry *own)
{
    GArray *entries = g_array_sized_new(TRUE, TRUE, sizeof(GOptionEntry), 1);
    for (; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    return entries;
}

const GOptionEntry *option_entries_find(const GArray *entries, const char *long_name)
{
    FOR_EACH_IN (const GOptionEntry, entry, entries) {
        if (g_str_equal(entry->long_name, long_name))
            return entry;
    }
    return NULL;
}

static void add_flag(GArray *entries, Flag flag)
{
    GOptionEntry entry = {g_intern_string(flag.name),
                          flag.letter,
                          flag.value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                          G_OPTION_ARG_CALLBACK,
                          G_GNUC_EXTENSION(gpointer) collect,
                          g_intern_string(flag.help),
                          flag.value};
    if (!flag.help)
        entry.flags |= G_OPTION_FLAG_HIDDEN;
    if (!option_entries_find(entries, flag.name))
        g_array_append_val(entries, entry);
}

static void add_params(GArray *entries, const Param *params)
{
    for (const Param *param = params; param->name; param++) {
        g_autofree char *name = g_strdelimit(g_strdup(param->name), "_", '-');
        g_autoptr(GString) help = g_string_new(param->help);
        for (int i = 0; param->choices && param->choices[i]; i++)
            g_string_append_printf(help, "%s%s", i ? ", " : ": ", param->choices[i]);
        if (param->fallback)
            g_string_append_printf(help, " (default %s)", param->fallback);
        add_flag(entries, (Flag){name, 0, param->kind == PARAM_TEXT ? "VALUE" : "LIST", help->str});
    }
}

void bench_flags_add(GArray *entries, const Benchmark *benchmark)
{
    add_params(entries, benchmark ? benchmark->params : job_params);
    if (!benchmark || benchmark->measures_nvshmem)
        add_flag(entries, nvshmem_flag);
    for (size_t i = 0; i < G_N_ELEMENTS(common_flags); i++)
        add_flag(entries, common_flags[i]);
    if (!benchmark)
        add_flag(entries, grow_flag);
    if (!benchmark || !benchmark->measures_nvshmem)
        add_params(entries, fabric_params);
}

const Param *bench_flags_param(const Benchmark *benchmark, const char *long_name)
{
    g_autofree char *name = g_strdelimit(g_strdup(long_name), "-", '_');
    const Param *own = params_find(benchmark ? benchmark->params : job_params, name);
    return own ? own : params_find(fabric_params, name);
}

void bench_flags_write(const Axes *typed, GStrvBuilder *command)
{
    FOR_EACH (const Axis, axis, typed) {
        FOR_EACH (const char, value, axis->values) {
            /* mpirun would start what follows a lone ':' as a program. */
            bool must_join = g_strcmp0(value, ":") == 0;
            g_autofree char *flag = g_strconcat("--", axis->name, must_join ? "=:" : "", NULL);
            g_strv_builder_add_many(command, flag, must_join ? NULL : value, NULL);
        }
    }
}
