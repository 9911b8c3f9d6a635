#include "sweep/cases/options.h"

#include "base/process.h"
#include "base/text.h"
#include "sweep/cases/expand.h"

#define MAX_REPEAT 1000
#define MAX_JOBS 256
#define TIMED_BYTES (32 * MIB)

static bool read_item(const Options *options, const char *name, const Param *param,
                      const char *item, GError **error)
{
    if (param)
        return sweep_add_param(options->flags, param, item, error);
    if (g_str_equal(name, "machine") && g_str_equal(item, RECORDED_MACHINE)) {
        item = recorded_machine(options->recording, error);
        /* As `record --machine` has it. */
        if (item && options->recording->machine)
            sweep_add_env(options->flags, "NCCL_NVLS_ENABLE", "0", NULL);
    }
    return item && sweep_add_common(options->flags, name, item, error);
}

/* Adds each item of a list to the parameter's axis, or else to the common one of that name. */
static bool read_list(const Options *options, const char *name, const Param *param,
                      const char *list, GError **error)
{
    g_auto(GStrv) items = split_lists((const char *[]){list, NULL}, error);
    bool valid = items != NULL;
    for (char **item = items; valid && *item; item++)
        valid = read_item(options, name, param, *item, error);
    return valid;
}

static bool read_setting(Sweep *sweep, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    return (parts[0] && sweep_add_env(sweep, parts[0], parts[1], NULL)) ||
           fail(error, EXIT_BAD_INPUT, "'%s' is neither NAME=VALUE nor NAME", text);
}

/* One value of a flag that chooses cases. It passes over the other flags. */
static bool read_choice(Options *options, const char *name, const char *text, GError **error)
{
    Sweep *sweep = options->flags;
    const Param *param = bench_flags_param(sweep->benchmark, name);
    if (param && param->kind == PARAM_TEXT)
        return sweep_add_param(sweep, param, text, error);
    if (param || g_strv_contains(common_axes, name))
        return read_list(options, name, param, text, error);
    if (g_str_equal(name, "parts"))
        return parse_choice(text, (const char *[]){"auto", "on", "off", NULL}, (int *)&sweep->parts,
                            error);
    if (g_str_equal(name, "env"))
        return read_setting(sweep, text, error);
    if (g_str_equal(name, "variant"))
        return sweep_add_variant(sweep, text, error);
    if (!g_str_equal(name, "only"))
        return true;
    Axes *filter = filter_parse(text, error);
    if (filter)
        g_ptr_array_add(options->only, filter);
    return filter != NULL;
}

static bool read_choices(const Axes *typed, Options *options, GError **error)
{
    static const char *const single[] = {"output", "log-dir", "cuda",    "repeat",
                                         "jobs",   "timeout", "explain", "status-file",
                                         "parts",  "grow",    NULL};
    g_autoptr(GArray) known = option_entries_new(NULL);
    bench_flags_add(known, options->flags->benchmark);
    FOR_EACH (const Axis, flag, typed) {
        if (!option_entries_find(known, flag->name))
            return fail(error, EXIT_BAD_INPUT, "Unknown option --%s; see --help", flag->name);
        if (g_strv_contains(single, flag->name) &&
            !flag_check_once(flag->name, (char **)flag->values->pdata, flag->values->len, error))
            return false;
        for (guint j = 0; j < flag->values->len; j++) {
            if (!read_choice(options, flag->name, flag->values->pdata[j], error))
                return fail_in(error, "--%s: ", flag->name);
        }
    }
    return true;
}

/* Interned, or NULL if the flag was not given. */
static const char *text_of(const Axes *typed, const char *name)
{
    const GPtrArray *values = axes_values(typed, name);
    return values ? g_intern_string(values->pdata[0]) : NULL;
}

/* A number from its flag, or else from the matrix. A `max` of 0 stands for a CUDA flavour. */
static bool read_number(const Axes *typed, const Matrix *matrix, const char *name, int max,
                        int *number, GError **error)
{
    const char *given = text_of(typed, name);
    const Value *value = matrix && !given ? value_get(matrix->document->root, name) : NULL;
    const char *text = value ? value->text : given;
    int64_t count = *number;
    if (!text)
        return true;
    if (max ? parse_count(text, 1, max, &count, error) : cuda_flavour_parse(text, number, error)) {
        *number = max ? (int)count : *number;
        return true;
    }
    g_prefix_error(error, "%s%s: ", value ? "" : "--", name);
    return value && value_blame(value, error);
}

static bool check_files(const Options *options, GError **error)
{
    if (options->output && !*options->output)
        return fail(error, EXIT_BAD_INPUT, "--output: the file name is empty");
    if (options->resume && (!options->output || g_str_equal(options->output, "-")))
        return fail(error, EXIT_BAD_INPUT, "--resume needs --output FILE");
    if (options->explain && options->output)
        return fail(error, EXIT_BAD_INPUT, "the recorder shifts the readings, so it writes no CSV");
    return true;
}

/* A twin chooses its HCAs by that variable, so there it is the parameter. */
static void take_hca_list(Sweep *flags)
{
    const GPtrArray *lists = axes_values(flags->env, "NCCL_IB_HCA");
    if (!lists || !axes_values(flags->common, "machine") ||
        g_ptr_array_find((GPtrArray *)lists, NULL, NULL))
        return;
    for (guint i = 0; i < lists->len; i++)
        axes_add(flags->params, fabric_params[PARAM_HCA_LIST].name, lists->pdata[i]);
    axes_remove(flags->env, "NCCL_IB_HCA");
}

static bool read_sweeps(const Program *program, const Axes *typed, char **operands,
                        Options *options, GError **error)
{
    guint wanted = program->benchmark ? 0 : 1;
    if (g_strv_length(operands) < wanted)
        return fail(error, EXIT_BAD_INPUT, "name a matrix file; see --help");
    if (operands[wanted])
        return fail(error, EXIT_BAD_INPUT, "unexpected argument '%s'; see --help",
                    operands[wanted]);
    options->flags = sweep_new(program->benchmark);
    /* A folder that only has a shipped matrix's name does not hide that. */
    const char *shipped = wanted ? shipped_path("matrices", operands[0]) : NULL;
    bool is_replay = wanted && is_recording(operands[0]) &&
                     (!shipped || g_file_test(text_format("%s/" RECORDING_JOB_FILE, operands[0]),
                                              G_FILE_TEST_EXISTS));
    if ((is_replay && !(options->recording = recording_read(operands[0], error))) ||
        !read_choices(typed, options, error))
        return false;
    take_hca_list(options->flags);
    if (is_replay)
        return options_add_replays(options, program, text_of(typed, "grow"), error);
    if (text_of(typed, "grow"))
        return fail(error, EXIT_BAD_INPUT, "--grow is for the replay of a recording");
    if (program->benchmark) {
        g_ptr_array_add(options->sweeps, options->flags);
        return true;
    }
    options->matrix = matrix_load(operands[0], program->benchmarks, error);
    for (guint i = 0; options->matrix && i < options->matrix->sweeps->len; i++) {
        sweep_override_with_flags(options->matrix->sweeps->pdata[i], options->flags);
        g_ptr_array_add(options->sweeps, options->matrix->sweeps->pdata[i]);
    }
    return options->matrix != NULL;
}

Options *options_read(const Program *program, const Axes *typed, char **operands, GError **error)
{
    Options *options =
        LASTING(Options, .only = g_ptr_array_new(), .sweeps = g_ptr_array_new(),
                .matrices = g_ptr_array_new(), .layout = g_string_new(NULL), .cuda = ANY,
                .output = text_of(typed, "output"), .log_dir = text_of(typed, "log-dir"),
                .explain = text_of(typed, "explain"), .status_file = text_of(typed, "status-file"),
                .repeat = 1, .jobs = 1, .timeout_s = DEFAULT_TIMEOUT_S,
                .resume = axes_values(typed, "resume"), .dry_run = axes_values(typed, "dry-run"),
                .timed = axes_values(typed, "timed"), .rows_only = axes_values(typed, "rows-only"),
                .needs_pythons_nccl = axes_values(typed, "needs-pythons-nccl"));
    if (!read_sweeps(program, typed, operands, options, error) || !check_files(options, error) ||
        !read_number(typed, options->matrix, "cuda", 0, &options->cuda, error) ||
        !read_number(typed, options->matrix, "repeat", MAX_REPEAT, &options->repeat, error) ||
        !read_number(typed, options->matrix, "jobs", MAX_JOBS, &options->jobs, error) ||
        !read_number(typed, options->matrix, "timeout", MAX_TIMEOUT_S, &options->timeout_s, error))
        return NULL;
    if (options->explain || axes_values(typed, "one-at-a-time"))
        options->jobs = 1;
    if (options->explain)
        options->repeat = 1;
    /* Causes are found in one process that has it all. */
    for (guint i = 0; options->explain && i < options->sweeps->len; i++)
        ((Sweep *)options->sweeps->pdata[i])->parts = PARTS_OFF;
    return options;
}

/* Collects the flags in `typed`, and sets `*answer` if they or `asked` ask for one. */
static bool parse_flags(const Benchmark *benchmark, const GOptionEntry *more, Questions asked,
                        GStrv *args, Axes *typed, char **answer, GError **error)
{
    g_autoptr(GOptionContext) context = bench_flags_context(benchmark ? NULL : "MATRIX", typed);
    g_option_context_set_summary(
        context, benchmark ? benchmark->summary
                           : "Measures the sweeps of a matrix file, or of a shipped one such as "
                             "`smoke`, or replays a recording.\nFlags override the file.");
    g_option_context_set_description(
        context,
        "Benchmarks are started with mpirun. A LIST has commas, and is swept. Sizes take K, M and "
        "G.\n"
        "Exit codes: 0 done, 1 a leak, 2 bad usage, 3 cannot measure here, 4 a case failed.");
    g_autoptr(GArray) entries = option_entries_new(more);
    bench_flags_add(entries, benchmark);
    bool valid =
        flags_parse(context, &g_array_index(entries, GOptionEntry, 0), args, &asked, error);
    *answer = valid ? flags_answer(context, asked) : NULL;
    return valid;
}

char *options_answer_text(const Benchmark *benchmark, const GOptionEntry *more, Questions asked)
{
    char *answer = NULL;
    parse_flags(benchmark, more, asked, &(GStrv){NULL}, NULL, &answer, NULL);
    return answer;
}

Options *options_parse(const Program *program, char **argv, GError **error)
{
    g_autoptr(Axes) typed = axes_new();
    g_auto(GStrv) args = g_strdupv(argv);
    char *answer = NULL;
    if (!parse_flags(program->benchmark, NULL, (Questions){0}, &args, typed, &answer, error))
        return NULL;
    return answer ? LASTING(Options, .answer = answer)
                  : options_read(program, typed, args + 1, error);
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
