/* Matrix files and their workloads: the cases that they give, and the mistakes that are refused. */
#include "fixture.h"

#include "benchmarks.h"
#include "sweep/cases/expand.h"
#include "sweep/cases/matrix.h"
#include "sweep/workload/workload.h"

static Matrix *load(const char *text, GError **error)
{
    Document *document = document_parse(text, strlen(text), "dir/m.yaml", error);
    return document ? matrix_new(document, benchmarks, error) : NULL;
}

/* Each case's title, a line each, and then its steps if `with_steps`. */
static char *describe(const char *text, const char *only, bool with_steps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Matrix) matrix = load(text, &error);
    g_assert_no_error(error);
    g_autoptr(GPtrArray) libraries = sweeps_placeholders(matrix->sweeps);
    g_autoptr(GPtrArray) filters =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    if (only)
        g_ptr_array_add(filters, filter_parse(only, NULL));
    g_autoptr(GPtrArray) cases = sweeps_expand(matrix->sweeps, filters, libraries, NULL, NULL);
    GString *out = g_string_new(NULL);
    for (guint i = 0; cases && i < cases->len; i++) {
        const char *title = case_title(cases->pdata[i]);
        g_autoptr(Plan) plan = case_plan(cases->pdata[i], NULL);
        g_string_append(out, title);
        for (guint seq = PLAN_SETUP_STEPS; with_steps && seq < plan->steps->len; seq++)
            g_string_append_printf(out, " %s#%d", plan_step(plan, seq)->name,
                                   plan_step(plan, seq)->index);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

static const char sample[] =
    "nccl: [2.20, 2.19.3]\n"
    "env: {A: 1}\n"
    "sweeps:\n"
    "  - bench: graph_sweep\n"
    "    params: {graphs: [1, 2], size: 8K}\n"
    "    env:\n"
    "      B: [null, 010]\n"
    "    exclude:\n"
    "      - {nccl: 2.18..2.19, env: {B: 010}}\n"
    "      - {nccl: 2.20, params: {graphs: 2}}\n"
    "    include:\n"
    "      - {nccl: own=lib, params: {graphs: 9}, env: {A: null, B: 'null'}}\n"
    "  - &twice {bench: comm_sweep, nccl: system, ranks: 4, fabric: socket}\n"
    "  - *twice\n";

static void test_axes(void)
{
    g_autofree char *cases = describe(sample, NULL, false);
    g_assert_cmpstr(cases, ==,
                    "2.20 graph_sweep compute=on graphs=1 ops=64 size=8192 A=1\n"
                    "2.19.3 graph_sweep compute=on graphs=1 ops=64 size=8192 A=1\n"
                    "2.20 graph_sweep compute=on graphs=1 ops=64 size=8192 A=1 B=010\n"
                    "2.19.3 graph_sweep compute=on graphs=2 ops=64 size=8192 A=1\n"
                    "own graph_sweep compute=on graphs=9 ops=64 size=8192 B=null\n"
                    "system comm_sweep comms=8 create=init traffic=mixed A=1, 4 ranks, socket\n");
}

static void test_only(void)
{
    static const struct {
        const char *filter;
        guint cases;
    } filters[] = {{"comm_sweep", 1},
                   {"graph*,nccl=2.19", 2},
                   {"size=8K,graphs=1,graphs=9", 4},
                   {"comm_sweep,ranks=4,fabric=socket", 1},
                   {"ranks=2", 5}, /* those whose launch will tell */
                   {"nccl=own", 1},
                   {"B=010", 1},
                   {"typo=1", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autofree char *cases = describe(sample, filters[i].filter, false);
        guint lines = 0;
        for (const char *c = cases; *c; c++)
            lines += *c == '\n';
        g_assert_cmpuint(lines, ==, filters[i].cases);
    }
}

static void test_relative_paths(void)
{
    g_autoptr(Matrix) matrix = load(sample, NULL);
    g_autoptr(GPtrArray) requests = sweep_requests(matrix->sweeps->pdata[1], &nccl_product);
    g_assert_cmpstr(requests->pdata[0], ==, "own=dir/lib");
}

static const char nested[] = "sweeps:\n"
                             "  - workload: w\n"
                             "    params: {n: [1, 2], size: 1K}\n"
                             "    steps:\n"
                             "      - init\n"
                             "      - repeat:\n"
                             "          times: 2\n"
                             "          steps:\n"
                             "            - capture: {steps: [allreduce: {size: $size}]}\n"
                             "            - repeat: {times: $n, steps: [launch: {name: go}]}\n"
                             "      - graph_destroy\n"
                             "      - graph_destroy\n"
                             "      - destroy\n";

static void test_nested_repeats(void)
{
    g_autofree char *cases = describe(nested, NULL, true);
    g_assert_cmpstr(cases, ==,
                    "system w n=1 size=1024 init#0 capture#1 go#1 capture#2 go#2 graph_destroy#1 "
                    "graph_destroy#2 destroy#0\n"
                    "system w n=2 size=1024 init#0 capture#1 go#1 go#2 capture#2 go#3 go#4 "
                    "graph_destroy#1 graph_destroy#2 destroy#0\n");
}

/* The steps start on line 4. */
#define STEPS "sweeps:\n- workload: w\n  steps:\n"

static const char *const mistakes[][2] = {
    {"", "m.yaml:1: the file is empty"},
    {"a: b\n\tc: d\n", "m.yaml:2: not valid YAML"},
    {"a: b\nc: \xE9\n", "m.yaml:2: this is not text in UTF-8"},
    {"a: b\nc: \x01\n", "m.yaml:2: not valid YAML: control characters"},
    {"a: b\rc: d\re: \xE9\r", "m.yaml:3: this is not text in UTF-8"},
    {"a:\n\t- b\n",
     "m.yaml:2: not valid YAML: found character that cannot start any token; the line has a tab"},
    {"a: b\nc:\u00A0d\ne: f\n",
     "m.yaml:2: not valid YAML: could not find expected ':'; the line has a no-break"},
    {"c:\u00A0d\ne: f\n", "m.yaml:1: not valid YAML: mapping values are not allowed in this "
                          "context; the line has a no-break"},
    {"```yaml\na: b\n```\n", "m.yaml:1: not valid YAML: found character that cannot start"},
    {"env:\n  A: \u201C1\u201D\n", "m.yaml:2: '\u201C1\u201D' has a curly quote"},
    {"a: \u00E9\nops: [8, 1,024]\n", "m.yaml:2: '1,024' would be two values"},
    {"env: {NCCL_BUFFSIZE: [1,048,576]}\n", "m.yaml:1: '1,048' would be two values"},
    {"- [1, 024, 1,500, 008,016, 1,'024', '1',024]\n", "m.yaml:1: expected `key: value` pairs"},
    {"env:\n  A: 1\u00A0\n", "has a no-break space"},
    {"env:\n  A: \"1\\0 2\"\n", "m.yaml:2: this holds a NUL"},
    {"\xFF\xFE"
     "a",
     "m.yaml:1: this is not text in UTF-8 or UTF-16"},
    {"a: b\n<<: c\n", "m.yaml:2: << takes `key: value` pairs"},
    {"- a\n", "m.yaml:1: expected `key: value` pairs"},
    {"ranks: 2\n", "m.yaml:1: a matrix needs `sweeps`"},
    {"ranks: 2\nranks: 4\n", "m.yaml:2: 'ranks' is given twice"},
    {"a: 1\n---\nb: 2\n", "m.yaml:3: a second document"},
    {"a: &a [*a]\n", "m.yaml:1: *a names nothing"},
    {"\nncll: 2.20\n",
     "m.yaml:2: 'ncll' is not one of sweeps, nccl, nvshmem, ranks, fabric, machine, nodes, env, "
     "cuda, repeat, timeout"},
    {"sweeps:\n- bench: graphsweep\n", "m.yaml:2: 'graphsweep' is not one of"},
    {"sweeps:\n- bench: leak\n  params: {cycels: 9}\n", "m.yaml:3: 'cycels' is not one of"},
    {"sweeps:\n- bench: leak\n  params:\n    cycles: [9,\n      x]\n",
     "m.yaml:5: cycles: 'x' is not"},
    {"sweeps:\n- bench: leak\n  nccl: []\n", "m.yaml:3: an empty list"},
    {"sweeps:\n- bench: leak\n  nccl: 2.x\n", "m.yaml:3: nccl: '2.x' is not a version"},
    {"sweeps:\n- bench: leak\n  ranks: {a: b}\n", "m.yaml:3: expected a single value"},
    {"sweeps:\n- bench: leak\n  env: [A]\n", "m.yaml:3: env: expected"},
    {"sweeps:\n- bench: leak\n  env: {A B: 1}\n", "'A B' is not the name of a variable"},
    {"sweeps:\n- bench: leak\n  exclude: [env: {A: 1}]\n",
     "m.yaml:3: exclude: this sweep's env has no A"},
    {"sweeps:\n- bench: leak\n  exclude: [{}]\n", "an empty entry"},
    {"sweeps:\n- bench: leak\n  steps: [init]\n", "m.yaml:2: a sweep has either"},
    {"sweeps:\n- bench: ib_hca_sweep\n  fabric: socket\n",
     "m.yaml:2: the socket fabric has no HCAs"},
    {"sweeps:\n- {workload: w, steps: [init]}\n- {workload: w, steps: [init]}\n",
     "the name 'w' is taken"},
    {"sweeps:\n- {bench: leak, omitted: x}\n", "m.yaml:2: only a workload has `omitted`"},
    {"sweeps:\n- {workload: w, steps: [init], omitted: [[x]]}\n", "m.yaml:2: expected"},
    {"sweeps:\n- {workload: w, steps: [init], params: {nccl: 1}}\n",
     "cannot be the name of a parameter"},

    {STEPS "  - allreduce\n", "m.yaml:4: allreduce: no earlier step makes a communicator 'world'"},
    {STEPS "  - init\n  - abort\n  - broadcast\n",
     "m.yaml:6: broadcast: the communicator 'world' was ended on line 5"},
    {STEPS "  - init\n  - repeat: {times: 2, steps: [destroy]}\n", "was ended on line 5"},
    {STEPS "  - init\n  - capture: {steps: [allreduce]}\n  - destroy\n",
     "m.yaml:6: destroy: the graph 'graph' captured 'world'"},
    {STEPS "  - init\n  - capture: {steps: [reduce]}\n  - graph_destroy\n  - launch\n",
     "the graph 'graph' was ended"},
    {STEPS "  - init\n  - suspend\n  - allreduce\n", "is suspended; resume it first"},
    {STEPS "  - init\n  - capture: {steps: [reduce]}\n  - suspend\n  - launch\n", "is suspended"},
    {STEPS "  - init\n  - resume\n", "is not suspended"},
    {STEPS "  - init\n  - alloc\n  - register\n  - free\n",
     "m.yaml:7: free: the buffer 'buffer' is still registered"},
    {STEPS "  - init\n  - alloc\n  - register\n  - destroy\n", "is still registered"},
    {STEPS "  - init\n  - alloc\n  - register\n  - register\n", "is registered already"},
    {STEPS "  - init\n  - alloc\n  - register\n  - window_deregister\n",
     "no window_register of the buffer"},
    {STEPS "  - init\n  - alloc: {ranks: 0}\n  - window_register\n", "on every rank"},
    {STEPS "  - init\n  - alloc: {ranks: 0}\n  - reduce: {buffer: buffer}\n",
     "is not on every rank"},
    {STEPS "  - init\n  - alloc: {size: 1M}\n  - reduce: {buffer: buffer}\n", "twice the size"},
    {STEPS "  - init\n  - alloc\n  - group: {steps: [reduce: {buffer: buffer}, allreduce: {buffer: "
           "buffer}]}\n",
     "another call"},
    {STEPS "  - init\n  - allreduce: {ranks: 0}\n", "m.yaml:5: 'ranks' is not one of comm, size"},
    {STEPS
     "  - init\n  - split: {comm: a, ranks: [0, 2]}\n  - split: {comm: b, from: a, ranks: 0-2}\n",
     "m.yaml:6: split: rank 1 is not a member of 'a'"},

    {STEPS "  - init\n  - group: {steps: [reduce: {name: a}]}\n",
     "only the whole group takes a name"},
    {STEPS "  - init\n  params: {sise: 1M}\n", "m.yaml:5: no step uses $sise"},
    {STEPS "  - init\n  - split\n", "split needs `comm`"},
    {STEPS "  - init\n  - alreduce\n", "'alreduce' is not one of"},
    {STEPS "  - init\n  - allreduce: {type: half}\n", "type: 'half' is not one of"},
    {STEPS "  - init\n  - allreduce: {size: $big}\n",
     "m.yaml:5: $big is not in this workload's params"},
    {STEPS "  - init\n  - group: {steps: [init]}\n", "'init' is not one of allreduce"},
    {STEPS "  - init\n  - capture\n", "capture needs `steps`"},
    {STEPS "  - init:\n    comm: a\n", "m.yaml:4: a step is a name"},
    {STEPS "  - alloc: {name: buffers}\n", "name: 'buffers' must be"},
    {STEPS "  - init: {config: {maxCTAs: 1}}\n", "'maxCTAs' is not one of blocking, "},
    {STEPS "  - init: {config: {min_ctas: 1}}\n", "min_ctas without max_ctas"},
    {STEPS "  - managed: {size: 1G}\n", "from 1 to 256M"},
    {STEPS "  - alloc: {ranks: 3-1}\n", "'3-1' is not a rank"},
    {"ranks: 4\n" STEPS "  - alloc: {ranks: [4]}\n",
     "m.yaml:5: ranks: '4' is not among the case's ranks, 0-3"},
    {STEPS "  - init\n  - split: {comm: dp, ranks: [0, 2]}\n  - split: {comm: dp, ranks: [1, 3]}\n "
           " - allreduce: {comm: dp}\n",
     "m.yaml:7: allreduce: the communicators of lines 5 and 6 are both 'dp'"},
    {STEPS "  - init: {alone: true, groups: 2}\n", "takes no `groups`"},
    {STEPS "  - init\n  - shrink: {comm: a}\n", "shrink needs `ranks`"},
    {"ranks: 4\n" STEPS "  - init\n  - shrink: {comm: a, ranks: 0-3}\n", "at least one to leave"},
    {"ranks: 4\n" STEPS "  - init: {groups: 2}\n  - reduce: {root: 2}\n",
     "m.yaml:6: root: '2' is not"},
    {"ranks: 4\n" STEPS "  - init\n  - send: {from: 0, to: 4}\n", "to: '4' is not"},
    {STEPS "  - init\n  - send: {to: 1}\n", "send needs `from` and `to`"},
    {STEPS "  - init\n  - allgather: {op: max}\n", "'op' is not one of"},
    {STEPS "  - init\n  - allreduce: {root: 1}\n", "'root' is not one of"},
    {STEPS "  - init\n  - allreduce: {op: mean}\n", "op: 'mean' is not one of sum"},
    {STEPS "  - init\n  - group: {steps: [compute]}\n", "'compute' is not one of"},
    {STEPS "  - capture: {steps: [alloc, free, free]}\n", "has allocated no buffer 'buffer'"},
    {STEPS "  - init\n  - capture: {steps: [alloc, allreduce: {buffer: buffer}]}\n",
     "exists only while the graph runs"},
    {STEPS "  - capture: {steps: [repeat: {times: 8, check_leaks: true, steps: [compute]}]}\n",
     "only one repeat"},
    {STEPS "  - repeat: {times: 101, steps: [capture: {steps: [repeat: {times: 10000, steps: "
           "[compute]}]}]}\n",
     "over 1000000 entries"},
    {STEPS "  - graph_update\n", "no earlier step makes a graph"},
    {STEPS "  - init\n  - capture: {steps: [reduce]}\n  - abort: {force: true}\n  - launch\n",
     "captured 'world', which was ended on line 6"},
    {STEPS "  - alloc: {size: 1M, leave_free: 1G}\n", "not both"},
    {STEPS "  - nvshmem_malloc\n", "needs nvshmem_init first"},
    {STEPS "  - nvshmem_init\n  - nvshmem_init\n", "NVSHMEM runs since line 4"},
    {STEPS "  - nvshmem_init\n  - nvshmem_malloc\n  - free\n",
     "came from nvshmem_malloc; use nvshmem_free"},
    {STEPS "  - nvshmem_init\n  - nvshmem_malloc\n  - nvshmem_malloc\n  - nvshmem_finalize\n  - "
           "nvshmem_init\n  - nvshmem_free\n",
     "was ended on line 7"},
    {STEPS "  - repeat: {times: 2}\n", "repeat needs `times` and `steps`"},
    {STEPS "  - repeat: {times: 7, check_leaks: true, steps: [alloc]}\n", "from 8 to"},
    {STEPS
     "  - repeat: {times: 2, steps: [repeat: {times: 8, check_leaks: true, steps: [alloc]}]}\n",
     "only one repeat"},
    {STEPS "  - repeat: {times: 50000, steps: [repeat: {times: 50000, steps: [alloc]}]}\n",
     "over 50000 steps"},
};

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(load(text, &error));
    assert_contains(error->message, message);
    g_assert_true(g_regex_match_simple("^dir/m.yaml:\\d+: ", error->message, G_REGEX_RAW, 0));
}

static void test_mistakes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_refused(mistakes[i][0], mistakes[i][1]);
}

static void test_limits(void)
{
    g_autoptr(GString) bomb = g_string_new("a0: &a0 [x, x, x, x, x, x, x, x]\n");
    for (int i = 1; i < 30; i++)
        g_string_append_printf(bomb, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_refused(bomb->str, "over 200000 values");
    g_autofree char *deep = g_strnfill(100000, '[');
    assert_refused(deep, "nested over 64 levels");

    g_autoptr(GString) wide = g_string_new(STEPS "  - init\n  - group: {steps: [");
    for (int i = 0; i <= MAX_STEP_ENTRIES; i++)
        g_string_append(wide, "reduce,");
    assert_refused(g_string_append(wide, "]}\n")->str, "at most 10000 entries");
}

/* `start`, then `each` so many times with any # as its number, then `end`. */
static char *spell_out(const char *start, const char *each, int times, const char *end)
{
    GString *text = g_string_new(start);
    for (int i = 1; i <= times; i++) {
        g_autofree char *number = g_strdup_printf("%d", i);
        g_autoptr(GString) piece = g_string_new(each);
        g_string_replace(piece, "#", number, 0);
        g_string_append(text, piece->str);
    }
    return g_string_free(g_string_append(text, end), FALSE);
}

#define TEN "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
#define THOUSAND_CASES "env: {A: " TEN ", B: " TEN ", C: " TEN "}\n"

/* Each would take minutes or gigabytes, were it expanded before it is refused. */
static void test_demands(void)
{
    g_autofree char *long_text = spell_out("env: {A: &a ", "0123456789", 10000, ", B: [");
    const struct {
        const char *start, *each;
        int times;
        const char *end, *message;
    } files[] = {
        {long_text, "*a,", 100000, "]}\n", "over 16 MiB of text"},
        {"env: {", "A#: 1,", 80000, "}\n", "m.yaml:1: this has over 1000 keys"},
        {"sweeps: [bench: leak]\nenv: {", "A#: [0, 1],", 1000, "}\n", "more than 100000 cases"},
        {THOUSAND_CASES "sweeps:\n", "- bench: leak\n", 20000, "",
         "m.yaml:103: the matrix has more than 100000 cases"},
        {"sweeps: [bench: leak]\nenv: {A: ", "0123456789", 14000, "}\n",
         "over 128 KiB in one case"},
        {THOUSAND_CASES "sweeps:\n- bench: leak\n  env: {D: ", "0123456789", 10000, "}\n",
         "64 MiB in all"},
        {THOUSAND_CASES STEPS
         "  - repeat: {times: 100, steps: [repeat: {times: $n, steps: [alloc]}]}\n  params: {n: [",
         "#,", 20, "]}\n", "m.yaml:3: the matrix's workloads have more than 10000000 steps"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text =
            spell_out(files[i].start, files[i].each, files[i].times, files[i].end);
        assert_refused(text, files[i].message);
    }
}

static void test_as_people_save_it(void)
{
    static const char *const charsets[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"};
    g_autoptr(GString) text = g_string_new("\xEF\xBB\xBF---\n");
    g_string_append_printf(text, "%s---\n", sample);
    g_string_replace(text, "\n", "\r\n", 0);
    g_autofree char *clean = describe(sample, NULL, true);
    g_autofree char *saved = describe(text->str, NULL, true);
    g_assert_cmpstr(saved, ==, clean);
    for (size_t i = 0; i < G_N_ELEMENTS(charsets); i++) {
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text->str, -1, charsets[i], "UTF-8", NULL, &length, NULL);
        g_autoptr(Document) document = document_parse(bytes, length, "m.yaml", NULL);
        g_assert_cmpstr(value_item(value_get(document->root, "nccl"), 0)->text, ==, "2.20");
    }
}

static void test_merge_keys(void)
{
    g_autofree char *cases = describe("sweeps:\n"
                                      "- &a {bench: comm_sweep, ranks: 2, env: {A: '\u201C'}}\n"
                                      "- {ranks: 4, <<: [{env: {B: 1}}, *a]}\n",
                                      NULL, false);
    g_assert_cmpstr(cases, ==,
                    "system comm_sweep comms=8 create=init traffic=mixed A=\u201C, 2 ranks\n"
                    "system comm_sweep comms=8 create=init traffic=mixed B=1, 4 ranks\n");
}

static void test_exclude_by_label_in_a_folder(void)
{
    g_autofree char *cases =
        describe("nccl: [2.20, torch=.venv]\nsweeps: {bench: comm_sweep, exclude: {nccl: torch}}\n",
                 NULL, false);
    g_assert_cmpstr(cases, ==, "2.20 comm_sweep comms=8 create=init traffic=mixed\n");
}

static void test_any_damage_is_loaded_or_located(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 4000; i++) {
        g_autoptr(GString) text = g_string_new(i % 2 ? sample : nested);
        g_autofree char *noise = fixture_noise(random, 3, " \n:-[]{},$~01a*&");
        g_string_overwrite(text, g_rand_int_range(random, 0, (int)text->len), noise);
        g_autoptr(GError) error = NULL;
        g_autoptr(Matrix) matrix = load(text->str, &error);
        g_assert_true(matrix ||
                      g_regex_match_simple("^dir/m.yaml:\\d+: ", error->message, G_REGEX_RAW, 0));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/matrix/axes", test_axes);
    g_test_add_func("/matrix/only", test_only);
    g_test_add_func("/matrix/relative-paths", test_relative_paths);
    g_test_add_func("/matrix/nested-repeats", test_nested_repeats);
    g_test_add_func("/matrix/mistakes", test_mistakes);
    g_test_add_func("/matrix/limits", test_limits);
    g_test_add_func("/matrix/demands", test_demands);
    g_test_add_func("/matrix/as-people-save-it", test_as_people_save_it);
    g_test_add_func("/matrix/merge-keys", test_merge_keys);
    g_test_add_func("/matrix/exclude-by-label-in-a-folder", test_exclude_by_label_in_a_folder);
    g_test_add_func("/matrix/any-damage-is-loaded-or-located",
                    test_any_damage_is_loaded_or_located);
    return g_test_run();
}
