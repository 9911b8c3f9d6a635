#include "sweep/cases/options.h"

#include "base/flags.h"
#include "base/text.h"
#include "model/job_params.h"
#include "sweep/cases/filter.h"

#define MAX_REPEAT 1000
#define MAX_JOBS 256
#define TIMED_BYTES (32 * MIB)

enum { NCCL_AXIS, NVSHMEM_AXIS, RANKS_AXIS, FABRIC_AXIS, MACHINE_AXIS, NODES_AXIS, COMMON_AXES };

/* A parameter's flag, and what was typed for it. */
typedef struct {
    const Param *param;
    char *name, *help;
    GStrv typed;
} ParamFlag;

/* Every flag as it was typed. */
typedef struct {
    GPtrArray *params;         /* of ParamFlag */
    GStrv common[COMMON_AXES]; /* in the order of common_axes */
    GStrv env, variants, only;
    char *cuda, *repeat, *timeout, *jobs;
    gboolean one_at_a_time;
} Typed;

static void param_flag_free(gpointer data)
{
    ParamFlag *flag = data;
    g_free(flag->name);
    g_free(flag->help);
    g_strfreev(flag->typed);
    g_free(flag);
}

static void typed_clear(Typed *typed)
{
    g_ptr_array_unref(typed->params);
    for (int axis = 0; axis < COMMON_AXES; axis++)
        g_strfreev(typed->common[axis]);
    g_strfreev(typed->env);
    g_strfreev(typed->variants);
    g_strfreev(typed->only);
    g_free(typed->jobs);
    g_free(typed->cuda);
    g_free(typed->repeat);
    g_free(typed->timeout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static void declare(GArray *all, const GOptionEntry *entries)
{
    for (; entries->long_name; entries++)
        g_array_append_vals(all, entries, 1);
}

static void declare_params(GArray *all, const Param *params, Typed *typed)
{
    for (const Param *param = params; param->name; param++) {
        ParamFlag *flag = g_new(ParamFlag, 1);
        *flag = (ParamFlag){param, param_flag(param), param_help(param), NULL};
        g_ptr_array_add(typed->params, flag);
        const GOptionEntry entries[] = {
            {flag->name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flag->typed, flag->help,
             param->kind == PARAM_TEXT ? "VALUE" : "LIST"},
            {0},
        };
        declare(all, entries);
    }
}

#define LIST_FABRIC(constant, word, name, ...) ", " name

static void declare_common(GArray *all, Typed *typed, Options *options)
{
    const GOptionEntry entries[] = {
        {"nccl", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[NCCL_AXIS],
         "Versions (2.19.3), ranges (2.18..2.22), system (default) or [LABEL=]PATH", "LIST"},
        {"cuda", 0, 0, G_OPTION_ARG_FILENAME, &typed->cuda,
         "Use the cached wheels for CUDA 11, 12 or 13 (default: any, 12 first)", "N"},
        {"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->env,
         "Set a variable for NCCL, or unset it; repeat a name to sweep it", "NAME[=VALUE]"},
        {"variant", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->variants,
         "Run each case with these on top, such as 'A=1 B=2'; repeat it to sweep", "SETTINGS"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         "Write the CSV to FILE, or to stdout for -", "FILE"},
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[RANKS_AXIS],
         "Ranks per case (default: one per GPU, and at least 2)", "LIST"},
        {"fabric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[FABRIC_AXIS],
         "What NCCL sees: auto (default)" FABRIC_TABLE(LIST_FABRIC), "LIST"},
        {"machine", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[MACHINE_AXIS],
         "Measure a twin of this node on one GPU: a name such as h100x8, or a file", "LIST"},
        {"nodes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[NODES_AXIS],
         "How many nodes the twin has (default 1, or 2 for HCAs)", "LIST"},
        {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &typed->repeat,
         "Measure each case N times (default 1)", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &typed->jobs,
         "Run up to N cases at once, each on MPI ranks of its own (default 1)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &typed->timeout,
         "Give up a case when one step takes this long (default " G_STRINGIFY(
             DEFAULT_TIMEOUT_S) ")",
         "SECONDS"},
        {"log-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->log_dir,
         "Keep NCCL's log of each case and rank in DIR", "DIR"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->only,
         "Run only the cases that match, such as graph_sweep,nccl=2.19.3", "FILTER"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &options->resume,
         "Keep the cases that the output has already, and run the rest", NULL},
        {"explain", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->explain,
         "For `ncclmem explain`: trace the cases into FILE", "FILE"},
        {"rows-only", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->rows_only,
         "For `ncclmem bisect` and `tune`: write the rows, however the cases go", NULL},
        {"one-at-a-time", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed->one_at_a_time,
         "For `ncclmem tune`: whatever --jobs says", NULL},
        {"status-file", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->status_file,
         "For `ncclmem run`: put the exit code and warnings in FILE, if that is there", "FILE"},
        {"needs-pythons-nccl", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE,
         &options->needs_pythons_nccl,
         "For `ncclmem gate`: refuse the system's NCCL if Python would load another", NULL},
        {"timed", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->timed,
         "For `ncclmem tune`: time an all-reduce in each case's circumstances", NULL},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run,
         "Print the cases and their steps; needs no GPU", NULL},
        {0},
    };
    declare(all, entries);
}

/* Names the flag in the error that reading its value gave. */
static bool blame(const char *flag, GError **error)
{
    g_prefix_error(error, "--%s: ", flag);
    return false;
}

static bool read_param(const ParamFlag *flag, Sweep *sweep, GError **error)
{
    if (!flag->typed)
        return true;
    g_auto(GStrv) items = flag->param->kind == PARAM_TEXT
                              ? g_strdupv(flag->typed)
                              : split_lists((const char *const *)flag->typed, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = sweep_add_param(sweep, flag->param, *item, error);
    return valid || blame(flag->name, error);
}

static bool read_common(const Typed *typed, int axis, Sweep *sweep, GError **error)
{
    g_auto(GStrv) items = split_lists((const char *const *)typed->common[axis], error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = sweep_add_common(sweep, common_axes[axis], *item, error);
    return valid || blame(common_axes[axis], error);
}

static bool read_sweep(const Typed *typed, Sweep *sweep, GError **error)
{
    for (guint i = 0; i < typed->params->len; i++) {
        if (!read_param(typed->params->pdata[i], sweep, error))
            return false;
    }
    for (char **setting = typed->env; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (!parts[0] || !sweep_add_env(sweep, parts[0], parts[1], NULL))
            return fail(error, EXIT_BAD_INPUT, "--env: '%s' is neither NAME=VALUE nor NAME",
                        *setting);
    }
    for (char **text = typed->variants; text && *text; text++) {
        if (!sweep_add_variant(sweep, *text, error))
            return blame("variant", error);
    }
    for (int axis = 0; axis < COMMON_AXES; axis++) {
        if (!read_common(typed, axis, sweep, error))
            return false;
    }
    return true;
}

/* A number from its flag, or else from the matrix. A `max` of 0 stands for a CUDA flavour. */
static bool read_number(const Options *options, const char *flag, const char *typed, int max,
                        int *number, GError **error)
{
    const Value *value =
        options->matrix && !typed ? value_get(options->matrix->document->root, flag) : NULL;
    const char *text = value ? value->text : typed;
    int64_t count = *number;
    if (!text)
        return true;
    if (max ? parse_count(text, 1, max, &count, error) : cuda_flavour_parse(text, number, error)) {
        *number = max ? (int)count : *number;
        return true;
    }
    g_prefix_error(error, "%s%s: ", value ? "" : "--", flag);
    return value && value_blame(value, error);
}

static bool read_flags(const Typed *typed, Options *options, GError **error)
{
    if (options->output && !*options->output)
        return fail(error, EXIT_BAD_INPUT, "--output: the file name is empty");
    if (options->resume && (!options->output || g_str_equal(options->output, "-")))
        return fail(error, EXIT_BAD_INPUT, "--resume needs --output FILE");
    if (options->explain && options->output)
        return fail(error, EXIT_BAD_INPUT, "tracing shifts the readings, so it writes no CSV");
    for (char **text = typed->only; text && *text; text++) {
        Axes *filter = filter_parse(*text, error);
        if (!filter)
            return blame("only", error);
        g_ptr_array_add(options->only, filter);
    }
    return read_number(options, "cuda", typed->cuda, 0, &options->cuda, error) &&
           read_number(options, "repeat", typed->repeat, MAX_REPEAT, &options->repeat, error) &&
           read_number(options, "jobs", typed->jobs, MAX_JOBS, &options->jobs, error) &&
           read_number(options, "timeout", typed->timeout, MAX_TIMEOUT_S, &options->timeout_s,
                       error);
}

static bool benchmark_takes(const Benchmark *benchmark, const char *name)
{
    for (const Param *param = benchmark->params; !benchmark->steps && param->name; param++) {
        if (g_str_equal(param->name, name))
            return true;
    }
    return false;
}

/* The flags' axes replace the file's. A parameter's is for the benchmarks that have it. */
static void override_with_flags(Sweep *sweep, const Sweep *flags)
{
    g_autoptr(Sweep) own = sweep_new(sweep->benchmark);
    sweep_override(own, flags);
    for (const Param *param = job_params; param->name; param++) {
        if (!benchmark_takes(sweep->benchmark, param->name))
            axes_remove(own->params, param->name);
    }
    sweep_override(sweep, own);
}

static bool read_matrix(const Program *program, const char *name, const Sweep *flags,
                        Options *options, GError **error)
{
    options->matrix = matrix_load(name, program->benchmarks, error);
    if (!options->matrix)
        return false;
    options->sweeps = g_ptr_array_ref(options->matrix->sweeps);
    for (guint i = 0; i < options->sweeps->len; i++)
        override_with_flags(options->sweeps->pdata[i], flags);
    return true;
}

static bool read_sweeps(const Program *program, const Typed *typed, char **operands,
                        Options *options, GError **error)
{
    guint wanted = program->benchmark ? 0 : 1;
    if (g_strv_length(operands) < wanted)
        return fail(error, EXIT_BAD_INPUT, "name a matrix file; see --help");
    if (operands[wanted])
        return fail(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help",
                    operands[wanted]);
    options->flags = sweep_new(program->benchmark);
    if (!read_sweep(typed, options->flags, error))
        return false;
    if (!program->benchmark)
        return read_matrix(program, operands[0], options->flags, options, error);
    options->sweeps = g_ptr_array_new();
    g_ptr_array_add(options->sweeps, options->flags);
    return true;
}

static void declare_nvshmem(GArray *all, Typed *typed)
{
    const GOptionEntry entries[] = {
        {"nvshmem", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->common[NVSHMEM_AXIS],
         "The NVSHMEM to measure, named as for --nccl", "LIST"},
        {0},
    };
    declare(all, entries);
}

GArray *options_list_flags(const Benchmark *const *benchmarks)
{
    g_auto(Typed) typed = {.params = g_ptr_array_new_with_free_func(param_flag_free)};
    GArray *all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    declare_common(all, &typed, &(Options){0});
    declare_nvshmem(all, &typed);
    declare_params(all, fabric_params, &typed);
    for (; *benchmarks; benchmarks++)
        declare_params(all, (*benchmarks)->params, &typed);
    for (guint i = 0; i < all->len; i++) {
        GOptionEntry *entry = &g_array_index(all, GOptionEntry, i);
        *entry =
            (GOptionEntry){g_intern_string(entry->long_name), entry->short_name, .arg = entry->arg};
    }
    return all;
}

static GOptionContext *declare_flags(GArray *all, const Program *program, Typed *typed,
                                     Options *options)
{
    const Benchmark *benchmark = program->benchmark;
    GOptionContext *context = g_option_context_new(benchmark ? NULL : "MATRIX");
    g_option_context_set_summary(
        context, benchmark ? benchmark->summary
                           : "Measures the sweeps of a matrix file, or of a shipped one such as "
                             "`smoke`, or replays a recording.\nFlags override the file.");
    g_option_context_set_description(
        context,
        "Benchmarks are started with mpirun. A LIST has commas, and is swept. Sizes take K, M and "
        "G.\n"
        "Exit codes: 0 done, 1 a leak, 2 bad usage, 3 cannot measure here, 4 a case failed.");
    if (program->more_flags)
        declare(all, program->more_flags);
    declare_params(all, benchmark ? benchmark->params : job_params, typed);
    if (!benchmark || benchmark->measures_nvshmem)
        declare_nvshmem(all, typed);
    declare_common(all, typed, options);
    if (benchmark && !benchmark->measures_nvshmem)
        declare_params(all, fabric_params, typed);
    return context;
}

Options *options_parse(const Program *program, char **argv, GError **error)
{
    g_autoptr(Options) options = g_new(Options, 1);
    *options = (Options){.only = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         .cuda = ANY,
                         .repeat = 1,
                         .jobs = 1,
                         .timeout_s = DEFAULT_TIMEOUT_S};
    g_auto(Typed) typed = {.params = g_ptr_array_new_with_free_func(param_flag_free)};
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_autoptr(GOptionContext) context = declare_flags(entries, program, &typed, options);
    g_auto(GStrv) args = g_strdupv(argv);
    bool valid = flags_parse(context, (GOptionEntry *)(void *)entries->data, &args,
                             &options->answer, error) &&
                 (options->answer || (read_sweeps(program, &typed, args + 1, options, error) &&
                                      read_flags(&typed, options, error)));
    options->jobs = typed.one_at_a_time || options->explain ? 1 : options->jobs;
    options->repeat = options->explain ? 1 : options->repeat;
    return valid ? g_steal_pointer(&options) : NULL;
}

Plan *options_plan(const Options *options, const Case *item)
{
    if (!options->timed)
        return case_plan(item, NULL);
    Plan *plan = plan_new(item->ranks);
    plan_add(plan, (Step){.kind = STEP_INIT});
    plan_add_bandwidth(plan, TIMED_BYTES);
    return plan;
}

void options_free(Options *options)
{
    if (!options)
        return;
    if (options->sweeps)
        g_ptr_array_unref(options->sweeps);
    sweep_free(options->flags);
    matrix_free(options->matrix);
    g_ptr_array_unref(options->only);
    g_free(options->output);
    g_free(options->log_dir);
    g_free(options->explain);
    g_free(options->status_file);
    g_free(options->answer);
    g_free(options);
}
