/* Which settings a case is tried with, and which of them deserve advising. */
#include "fixture.h"

#include "tune/tuning.h"

static const Setting *find(const Settings *settings, const char *name)
{
    for (guint i = 0; i < settings->list->len; i++) {
        if (g_str_equal(g_array_index(settings->list, Setting, i).name, name))
            return &g_array_index(settings->list, Setting, i);
    }
    g_assert_not_reached();
}

static void on_nvls_and_ib(Row *row)
{
    row->facts.transport = "NET/IB NVLS P2P/CUMEM";
}

static void test_relevance(void)
{
    typedef enum { SETTING_IS_FOREIGN, SETTING_LACKS_TRANSPORT, SETTING_APPLIES } Relevance;
    static const struct {
        const char *name, *release, *steps;
        Relevance relevance;
    } cases[] = {
        {"NCCL_CUMEM_ENABLE", "2.18.3", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_CUMEM_ENABLE", "2.19.3", "init=1", SETTING_APPLIES},
        {"NCCL_WORK_FIFO_DEPTH", "2.21.5", "init=1", SETTING_APPLIES},
        {"NCCL_WORK_FIFO_DEPTH", "2.22.3", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_NVLS_ENABLE", "2.22.3", "init=1", SETTING_LACKS_TRANSPORT},
        {"NCCL_COMM_SPLIT_SHARE_RESOURCES", "2.22.3", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_COMM_SPLIT_SHARE_RESOURCES", "2.22.3", "init=1 split=1", SETTING_APPLIES},
        {"NVSHMEM_MAX_TEAMS", "2.22.3", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_NVLS_CHUNKSIZE", "2.20.5", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_NVLS_CHUNKSIZE", "2.21.5", "init=1", SETTING_LACKS_TRANSPORT},
        {"NCCL_WIN_ENABLE", "2.26.5", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_WIN_ENABLE", "2.27.3", "init=1", SETTING_LACKS_TRANSPORT},
        {"NCCL_P2P_MAX_PEERS", "2.29.7", "init=1", SETTING_IS_FOREIGN},
        {"NCCL_P2P_MAX_PEERS", "2.30.7", "init=1", SETTING_LACKS_TRANSPORT},
    };
    Settings *settings = settings_load(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Results) results =
            fixture_results(RUNS({.label = cases[i].release, .steps = cases[i].steps}));
        g_autoptr(Results) wider = fixture_results(
            RUNS({.label = cases[i].release, .steps = cases[i].steps, .edit = on_nvls_and_ib}));
        const Setting *setting = find(settings, cases[i].name);
        g_assert_cmpint(setting_applies(setting, results->cases->pdata[0]), ==,
                        cases[i].relevance == SETTING_APPLIES);
        g_assert_cmpint(setting_applies(setting, wider->cases->pdata[0]), ==,
                        cases[i].relevance != SETTING_IS_FOREIGN);
    }
}

/* Only an all-reduce is timed, which none of these need slow. */
static void test_settings_of_other_calls_are_untimed(void)
{
    static const char *const names[] = {"NCCL_MAX_P2P_NCHANNELS", "NCCL_P2P_MAX_PEERS",
                                        "NCCL_P2P_NET_CHUNKSIZE", "NCCL_PXN_DISABLE",
                                        "NCCL_WIN_ENABLE"};
    Settings *settings = settings_load(NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_cmpuint(value_count(find(settings, names[i])->values), >, 0);
        g_assert_true(find(settings, names[i])->untimed);
    }
    /* It can save nothing, so it is only ever taken away. */
    g_assert_cmpuint(value_count(find(settings, "NCCL_P2P_NVL_CHUNKSIZE")->values), ==, 0);
}

/* Before 2.22.3 a chunk is 15/16 of a slot, which NCCL fills by the warp, 2,048 bytes at a time. */
static void test_ll128_chunks_fit_their_slots(void)
{
    Settings *settings = settings_load(NULL, NULL);
    const Value *values = find(settings, "NCCL_LL128_BUFFSIZE")->values;
    g_assert_cmpuint(value_count(values), >, 0);
    for (guint i = 0; i < value_count(values); i++) {
        int64_t slot = g_ascii_strtoll(value_item(values, i)->text, NULL, 10) / 8;
        int64_t chunk = slot / 16 * 15;
        g_assert_cmpint((chunk + 1919) / 1920 * 2048, <=, slot);
    }
}

/* In MiB and GB/s; a bandwidth of 0 was not timed. */
typedef struct {
    int gpu, host, bandwidth;
} Scene;

static void add_figures(Trial *trial, Scene scene)
{
    Figures figures = {scene.gpu * MIB, scene.host * MIB, UNKNOWN,
                       scene.bandwidth ? scene.bandwidth * GIB : UNKNOWN};
    g_array_append_val(trial->figures, figures);
}

static void test_merit(void)
{
    static const Scene plain = {1000, 400, 100};
    static const struct {
        Scene first, second;
        bool drastic;
        Merit merit;
    } cases[] = {
        {{900, 400, 0}, {1000, 400, 0}, false, MERIT_SAVES},
        {{990, 390, 0}, {1000, 400, 0}, false, MERIT_NONE},
        {{1000, 200, 0}, {1000, 400, 0}, false, MERIT_SAVES},
        {{500, 400, 0}, {1020, 400, 0}, false, MERIT_COSTS},
        {{1020, 400, 0}, {500, 400, 0}, false, MERIT_COSTS},
        {{500, 400, 91}, {500, 400, 100}, false, MERIT_SAVES},
        {{500, 400, 100}, {500, 400, 89}, false, MERIT_TOO_SLOW},
        {{500, 400, 0}, {500, 400, 0}, true, MERIT_UNTIMED},
        {{500, 400, 95}, {500, 400, 95}, true, MERIT_SAVES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) trials = g_ptr_array_new();
        g_autoptr(GPtrArray) two = g_ptr_array_new();
        g_ptr_array_set_size(two, 2);
        Setting setting = {.name = "NCCL_X", .drastic = cases[i].drastic};
        Trial *before = trials_add(trials, words_new(), NULL);
        Trial *trial = trials_add(trials, words_parse("NCCL_X=1"), &setting);
        add_figures(before, plain);
        add_figures(before, plain);
        add_figures(trial, cases[i].first);
        add_figures(trial, cases[i].second);
        Tuning tuning = {
            .aim.most_slowdown = DEFAULT_MOST_SLOWDOWN, .cases = two, .trials = trials};
        g_assert_cmpint(tuning_merit(&tuning, trial), ==, cases[i].merit);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tune/relevance", test_relevance);
    g_test_add_func("/tune/ll128", test_ll128_chunks_fit_their_slots);
    g_test_add_func("/tune/merit", test_merit);
    g_test_add_func("/tune/settings-of-other-calls-are-untimed",
                    test_settings_of_other_calls_are_untimed);
    return g_test_run();
}
