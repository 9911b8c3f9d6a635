#include "cases/options.h"

#include "base/flags.h"
#include "base/text.h"

#define DEFAULT_TIMEOUT_S 120
#define MAX_TIMEOUT_S 86400
#define MAX_REPEAT 1000

/* A parameter's flag, and what was typed for it. */
typedef struct {
    const Param *param;
    char *name, *help;
    GStrv typed;
} ParamFlag;

/* Every flag as it was typed. */
typedef struct {
    GPtrArray *params; /* of ParamFlag */
    GStrv nccl, env, ranks, fabrics;
    char *cuda, *repeat, *timeout;
    gboolean dry_run;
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
    g_strfreev(typed->nccl);
    g_strfreev(typed->env);
    g_strfreev(typed->ranks);
    g_strfreev(typed->fabrics);
    g_free(typed->cuda);
    g_free(typed->repeat);
    g_free(typed->timeout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

static void declare_params(GOptionContext *context, const Param *params, Typed *typed)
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
        g_option_context_add_main_entries(context, entries, NULL);
    }
}

static void declare_common(GOptionContext *context, Typed *typed, Options *options)
{
    const GOptionEntry entries[] = {
        {"nccl", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->nccl,
         "Versions (2.19.3), ranges (2.18..2.22), system (default) or [LABEL=]PATH", "LIST"},
        {"cuda", 0, 0, G_OPTION_ARG_FILENAME, &typed->cuda,
         "Use the cached wheels for CUDA 11, 12 or 13 (default: any, 12 first)", "N"},
        {"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->env,
         "Set a variable for NCCL, or unset it; repeat a name to sweep it", "NAME[=VALUE]"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         "Write the CSV to FILE, or to stdout for -", "FILE"},
        {"ranks", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->ranks,
         "Ranks per case (default: one per GPU, and at least 2)", "LIST"},
        {"fabric", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &typed->fabrics,
         "What NCCL sees: auto (default), native, socket, ib, emulated-ib", "LIST"},
        {"repeat", 0, 0, G_OPTION_ARG_FILENAME, &typed->repeat,
         "Measure each case N times (default 1)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &typed->timeout,
         "Give up a case when one step takes this long (default " G_STRINGIFY(
             DEFAULT_TIMEOUT_S) ")",
         "SECONDS"},
        {"log-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->log_dir,
         "Keep NCCL's log of each case and rank in DIR", "DIR"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &typed->dry_run,
         "Print the cases and their steps; needs no GPU", NULL},
        {0},
    };
    g_option_context_add_main_entries(context, entries, NULL);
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

static bool read_axis(const char *flag, GStrv lists, bool (*add)(Sweep *, const char *, GError **),
                      Sweep *sweep, GError **error)
{
    g_auto(GStrv) items = split_lists((const char *const *)lists, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = add(sweep, *item, error);
    return valid || blame(flag, error);
}

static bool read_sweep(const Typed *typed, Sweep *sweep, GError **error)
{
    for (guint i = 0; i < typed->params->len; i++) {
        if (!read_param(typed->params->pdata[i], sweep, error))
            return false;
    }
    for (char **setting = typed->env; setting && *setting; setting++) {
        if (!sweep_add_env(sweep, *setting, error))
            return blame("env", error);
    }
    return read_axis("ranks", typed->ranks, sweep_add_ranks, sweep, error) &&
           read_axis("fabric", typed->fabrics, sweep_add_fabric, sweep, error);
}

static bool read_libraries(const Typed *typed, Options *options, GError **error)
{
    static const char *const system_only[] = {"system", NULL};
    options->libraries =
        split_lists(typed->nccl ? (const char *const *)typed->nccl : system_only, error);
    bool valid = options->libraries != NULL;
    for (char **request = options->libraries; valid && *request; request++)
        valid = library_check_request(*request, error);
    if (!valid)
        return blame("nccl", error);
    return !typed->cuda || cuda_flavour_parse(typed->cuda, &options->cuda, error) ||
           blame("cuda", error);
}

static bool read_count(const char *flag, const char *text, int max, int *count, GError **error)
{
    int64_t value = *count;
    if (text && !parse_count(text, 1, max, &value, error))
        return blame(flag, error);
    *count = (int)value;
    return true;
}

static bool read_flags(const Typed *typed, Options *options, GError **error)
{
    options->dry_run = typed->dry_run;
    if (options->output && !*options->output)
        return fail(error, EXIT_BAD_INPUT, "--output: the file name is empty");
    return read_sweep(typed, options->sweep, error) && read_libraries(typed, options, error) &&
           read_count("repeat", typed->repeat, MAX_REPEAT, &options->repeat, error) &&
           read_count("timeout", typed->timeout, MAX_TIMEOUT_S, &options->timeout_s, error);
}

Options *options_parse(const Benchmark *benchmark, char **argv, GError **error)
{
    g_autoptr(Options) options = g_new(Options, 1);
    *options = (Options){
        .sweep = sweep_new(benchmark), .cuda = ANY, .repeat = 1, .timeout_s = DEFAULT_TIMEOUT_S};
    g_auto(Typed) typed = {.params = g_ptr_array_new_with_free_func(param_flag_free)};

    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, benchmark->summary);
    g_option_context_set_description(
        context, "Start it with mpirun. A LIST has commas, and is swept. Sizes take K, M and G.\n"
                 "Exit codes: 0 done, 2 bad usage, 3 cannot measure here, 4 a case failed.");
    declare_params(context, benchmark->params, &typed);
    declare_common(context, &typed, options);
    declare_params(context, fabric_params, &typed);

    g_auto(GStrv) args = g_strdupv(argv);
    if (!flags_parse(context, &args, &options->answer, error))
        return NULL;
    if (!options->answer && args[1]) {
        error_set(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help", args[1]);
        return NULL;
    }
    return options->answer || read_flags(&typed, options, error) ? g_steal_pointer(&options) : NULL;
}

void options_free(Options *options)
{
    if (!options)
        return;
    sweep_free(options->sweep);
    g_strfreev(options->libraries);
    g_free(options->output);
    g_free(options->log_dir);
    g_free(options->answer);
    g_free(options);
}
