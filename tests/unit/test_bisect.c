/* The search, on histories that are written by hand or generated, and recorded in a file. */
#include "fixture.h"

#include "bisect/bisection.h"

#define MOST_RELEASES 40
#define HISTORIES 150

static void no_steps(const Case *item G_GNUC_UNUSED, Plan *plan G_GNUC_UNUSED)
{
}

static const Benchmark test_benchmark = {
    .name = "test", .params = (const Param[]){{0}}, .plan = no_steps};

typedef struct {
    char *text;     /* the verdict, or the error */
    GArray *ranges; /* of Range, one per boundary */
    bool regressed;
} Answer;

static void answer_clear(Answer *answer)
{
    g_free(answer->text);
    g_array_unref(answer->ranges);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* Searches from the first run's release to the last's. Nothing can be measured. */
static Answer bisect(const Run *runs, Focus focus, bool survey)
{
    g_autofree char *csv = fixture_csv(runs);
    g_autoptr(Scratch) path = scratch_new(".csv");
    g_assert_true(g_file_set_contents(path, csv, -1, NULL));
    const Run *last = runs;
    while (last[1].label)
        last++;
    const CommandRequest *request = LASTING(CommandRequest, {g_strdup("false"), TRUE}, axes_new(),
                                            (char *[]){(char *)"test", NULL}, false);
    g_autoptr(GError) error = NULL;
    Subject *subject =
        subject_new(request, (const Benchmark *const[]){&test_benchmark, NULL}, NULL);
    Ends ends = {runs->label, last->label, NULL, {&nccl_product, ANY}, &(gboolean){TRUE}};
    Rules defaults = {0};
    focus.rules = focus.rules ? focus.rules : &defaults;
    History *history = history_open(subject, &ends, path, &error);
    Bisection *bisection = history ? bisection_run(history, &focus, survey, &error) : NULL;

    GString *text = g_string_new(error ? error->message : "");
    Answer answer = {.ranges = g_array_new(FALSE, FALSE, sizeof(Range))};
    if (bisection) {
        answer_write(bisection, text);
        answer.regressed = bisection_found_regression(bisection);
    }
    for (guint i = 0; bisection && i < bisection->boundaries->len; i++)
        g_array_append_val(answer.ranges, g_array_index(bisection->boundaries, Boundary, i).range);
    answer.text = g_string_free(text, FALSE);
    return answer;
}

static void more_threads_from_3(Row *row)
{
    row->host.threads += row->seq >= 2 && strcmp(row->label, "2.3.0") >= 0 ? 8 : 0;
}

static void inherit_a_setting(Row *row)
{
    row->facts.inherited = "CUDA_VISIBLE_DEVICES=1 NCCL_CUMEM_ENABLE=0";
}

static void drop_a_row(Row *row)
{
    row->schema = row->seq == 2 && row->rank == 1 ? UNKNOWN : row->schema;
}

#define THREE(a, b, c)                                                                             \
    RUNS({"2.1.0", .steps = (a)}, {"2.2.0", .steps = (b)}, {"2.3.0", .steps = (c)})
#define WITH_MIDDLE(edit_)                                                                         \
    RUNS({"2.1.0", .steps = "init=10"}, {"2.2.0", "init=10", .edit = (edit_)},                     \
         {"2.3.0", .steps = "init=90"})

static const struct {
    const Run *runs;
    const char *step;
    const char *says;
    bool regressed;
} scenes[] = {
    {THREE("init=100", "init=900", "init=104"), NULL, "2.1.0 and 2.3.0 do not differ", false},
    {THREE("init=100", "init=102", "init=200"), NULL,
     "2.3.0 is the first known here with the regression, after 2.2.0", true},
    {THREE("init=200", "init=102", "init=100"), NULL, "2.2.0 is the first known here with the fix",
     false},
    /* The larger is followed, unless the smaller is named. */
    {THREE("init=10 use=10", "init=40 use=10", "init=40 use=500"), NULL, "2.3.0 is the first",
     true},
    {THREE("init=10 use=10", "init=40 use=10", "init=40 use=500"), "init", "2.2.0 is the first",
     true},
    {THREE("init=10 use=10", "init=10 use=10", "init=10 use=500"), "init",
     "do not differ in what was asked", false},
    {THREE("init=10", "init=10", "init=90"), "inti", "--step: 'inti' is not one of init", false},
    /* What is worse at the bad end comes before a larger saving. */
    {THREE("init=10 use=900", "init=10 use=5", "init=30 use=5"), NULL,
     "2.3.0 is the first known here with the regression, after 2.2.0: GPU memory at init", true},
    /* Less to free is no regression, but less freed is. */
    {THREE("init=10 use=900 end=-900", "init=10 use=5 end=-5", "init=10 use=5 end=-5"), NULL,
     "2.2.0 is the first known here with the fix, after 2.1.0: GPU memory at use goes from 900 "
     "MiB to 5 "
     "MiB",
     false},
    {THREE("init=10 use=900 end=-900", "init=20 use=900 end=-900", "init=20 use=900 end=0"), NULL,
     "2.3.0 is the first known here with the regression, after 2.2.0: GPU memory held after "
     "end",
     true},
    {THREE("init=10 use=90 end=-90", "init=90 use=90 end=-90", "init=90 use=90 end=-90"), "end",
     "after 2.1.0: GPU memory held after end goes from 10 MiB to 90 MiB", true},
    /* A cost that is only paid later is neither a regression nor a fix, unless its step is
       named. */
    {THREE("init=900 use=10", "init=1200 use=10", "init=200 use=1010"), NULL,
     "2.2.0 is the first known here with the regression, after 2.1.0: GPU memory held after "
     "use",
     true},
    {THREE("init=900 use=10", "init=900 use=10", "init=200 use=710"), NULL, "do not differ", false},
    {THREE("init=900 use=10", "init=900 use=10", "init=200 use=710"), "use", "2.3.0 is the first",
     true},
    {THREE("init=900 use=10", "init=900 use=10", "init=902 use=10"), "init", "do not differ",
     false},
    {THREE("init=10 use=10", "init=10 use=10", "init=10 use=oom"), "init",
     "found no difference, but could not compare", false},
    {RUNS({"2.1.0", .steps = "init=100"}, {"2.2.0", .steps = "init=190"},
          {"2.3.0", .steps = "init=210"}, {"2.4.0", .steps = "init=300"}),
     NULL, "The largest found is by NCCL 2.2.0, where GPU memory at init goes from 100", true},
    {WITH_MIDDLE(inherit_a_setting), NULL, "(inherited NCCL_CUMEM_ENABLE: 0 -> unset)", false},
    /* A rank that is not the fullest. */
    {THREE("init=900,10", "init=900,300", "init=900,300"), NULL,
     "2.2.0 is the first known here with the regression", true},
    {THREE("init=10 use=10", "init=10 use=oom", "init=10 use=oom"), NULL,
     "status at use goes from ok to oom", true},
    {THREE("init=10 use=oom", "init=10 use=oom", "init=10 use=10"), NULL,
     "2.3.0 is the first known here with the fix", false},
    {THREE("init=10 use=10", "init=10 use=10", "init=10 use=skipped"), NULL, "from ok to skipped",
     true},
    /* An end that skips the step has no figure of its own, but is on the side that does not fail.
     */
    {THREE("init=10 use=oom", "init=10 use=10", "init=10 use=skipped"), NULL,
     "2.2.0 is the first known here with the fix", false},
    {THREE("init=10 use=oom", "init=10 use=oom", "init=10 use=skipped"), NULL,
     "2.3.0 is the first known here with the fix", false},
    {THREE("init=10 use=10", "init=crashed", "init=10 use=oom"), NULL,
     "is after NCCL 2.1.0 and by 2.3.0", true},
    {THREE("init=10", "init=crashed", "init=90"), NULL, "-  crashed at init", true},
    {THREE("init=oom", "init=10", "init=oom"), NULL,
     "found no difference, but could not compare:\n  2.1.0 test, 2 ranks, socket: oom at init",
     false},
    {THREE("init=100", "init=103", "init=106"), NULL, "No single NCCL is to blame", true},
    /* Halfway lies between two jumps. */
    {RUNS({"2.1.0", .steps = "init=100"}, {"2.2.0", .steps = "init=119"},
          {"2.3.0", .steps = "init=122"}, {"2.4.0", .steps = "init=142"}),
     NULL, "several steps, which --all lists. The largest found is by NCCL 2.4.0, where", true},
    /* The search has no need of the one that is unlike the rest. */
    {RUNS({"2.1.0", .steps = "init=10"}, {"2.2.0", .steps = "init=10"},
          {"2.3.0", .steps = "init=90"}, {"2.4.0", "init=1", .edit = on_other_gpu},
          {"2.5.0", .steps = "init=90"}),
     NULL, "-  did not run in the same circumstances", true},
    {THREE("init=100", "init=200", "init=290"), NULL, "That is 53% of the difference", true},
    /* Each step is too small to be named, and together they are not. */
    {THREE("a=0 b=0 c=0 d=0 e=0 f=0", "a=0 b=0 c=0 d=0 e=0 f=0", "a=1 b=1 c=1 d=1 e=1 f=1"), NULL,
     "2.3.0 is the first known here with the regression, after 2.2.0: GPU memory held after f",
     true},
    {RUNS({"2.1.0", .steps = "init=10"}, {"2.2.0", .steps = "init=10"},
          {"2.3.0", "init=10", .edit = more_threads_from_3}),
     NULL, "threads at init goes from 0 to 8", true},
    {WITH_MIDDLE(on_other_gpu), NULL,
     "2.2.0 and 2.3.0 did not run in the same circumstances (GPU model: Other GPU -> Test GPU)",
     false},
    {WITH_MIDDLE(drop_a_row), NULL, "this case of 2.2.0 lacks rows", false},
    {WITH_MIDDLE(all_disturbed), NULL, "this case of 2.2.0 has a disturbed reading", false},
    {RUNS({"2.1.0", .steps = "init=10"}, {"2.2.0", "init=10", .ranks = 4},
          {"2.3.0", .steps = "init=90"}),
     NULL, "2.2.0 ran on other ranks or another fabric", false},
    {RUNS({"2.1.0", .steps = "init=10"}, {"2.3.0", "init=10", .edit = on_other_gpu}), NULL,
     "(GPU model: Test GPU -> Other GPU)", false},
};

static void test_scenes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_auto(Answer) answer = bisect(scenes[i].runs, (Focus){NULL, scenes[i].step, ANY}, false);
        assert_contains(answer.text, scenes[i].says);
        g_assert_cmpint(answer.regressed, ==, scenes[i].regressed);
    }
}

static void test_survey_shows_drift(void)
{
    g_auto(Answer) answer =
        bisect(THREE("init=100", "init=103", "init=106"), (Focus){.metric = ANY}, true);
    assert_contains(
        answer.text,
        "2.1.0 -> 2.3.0, gradually\n  worse:  GPU memory at init goes from 100 MiB to 106 MiB");
}

static void test_survey_goes_past_failures(void)
{
    const Run *runs = RUNS({"2.1.0", .steps = "init=10"}, {"2.2.0", .steps = "init=oom"},
                           {"2.3.0", .steps = "init=oom"}, {"2.4.0", .steps = "init=10"});
    g_auto(Answer) answer = bisect(runs, (Focus){.metric = METRIC_GPU}, true);
    assert_contains(answer.text, "2.1.0 -> 2.2.0\n  worse:  status at init goes from ok to oom");
    assert_contains(answer.text, "-> 2.4.0\n  better: status at init goes from oom to ok");
    g_auto(Answer) blind = bisect(runs, (Focus){.metric = METRIC_HEAP}, true);
    assert_contains(blind.text, "found no difference, but could not compare");
}

typedef enum { FLAT, ONE_STEP, SEVERAL_STEPS, FIXED_LATER, SHAPES } Shape;

typedef struct {
    int count;
    int level[MOST_RELEASES]; /* in MiB, less the noise */
    int figure[MOST_RELEASES];
    bool broken[MOST_RELEASES];
    int probes[MOST_RELEASES];
} Generated;

static Generated generate(GRand *random, Shape shape, bool with_broken)
{
    Generated history = {.count = g_rand_int_range(random, 3, MOST_RELEASES)};
    int rise = g_rand_int_range(random, 1, history.count - (shape == FIXED_LATER));
    int fall = shape == FIXED_LATER ? g_rand_int_range(random, rise + 1, history.count) : 0;
    for (int i = 0, level = 300; i < history.count; i++) {
        level += shape != FLAT && i == rise ? 200 : 0;
        level -= i && i == fall ? 200 : 0;
        level += shape == SEVERAL_STEPS && i && i != rise && !g_rand_int_range(random, 0, 4)
                     ? g_rand_int_range(random, 50, 400)
                     : 0;
        history.level[i] = level;
        history.figure[i] = level + g_rand_int_range(random, 0, 3);
        history.broken[i] =
            with_broken && i && i < history.count - 1 && !g_rand_int_range(random, 0, 3);
    }
    return history;
}

static Answer bisect_generated(const Generated *history, bool survey)
{
    Run runs[MOST_RELEASES + 1] = {{0}};
    char texts[MOST_RELEASES][2][32];
    for (int i = 0; i < history->count; i++) {
        g_snprintf(texts[i][0], sizeof texts[i][0], "2.%d.0", i + 1);
        g_snprintf(texts[i][1], sizeof texts[i][1], "init=%d", history->figure[i]);
        runs[i] =
            (Run){.label = texts[i][0], .steps = history->broken[i] ? "init=crashed" : texts[i][1]};
    }
    return bisect(runs, (Focus){.metric = ANY}, survey);
}

static void check_range(const Generated *history, Range range)
{
    g_assert_cmpint(range.last_old, <, range.first_new);
    for (int i = range.last_old; i <= range.first_new; i++)
        g_assert_cmpint(history->broken[i], ==, i != range.last_old && i != range.first_new);
    /* Noise is never the culprit. */
    g_assert_cmpint(history->level[range.last_old], !=, history->level[range.first_new]);
}

/* Between releases that can be used, with none such between them. */
static int largest_rise(const Generated *history)
{
    int largest = 0;
    for (int i = 1, previous = 0; i < history->count; i++) {
        if (history->broken[i])
            continue;
        largest = MAX(largest, history->figure[i] - history->figure[previous]);
        previous = i;
    }
    return largest;
}

static void test_any_history(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < HISTORIES; i++) {
        Shape shape = i % SHAPES;
        Generated history = generate(random, shape, g_rand_boolean(random));
        g_auto(Answer) answer = bisect_generated(&history, false);
        bool ends_differ = shape == ONE_STEP || shape == SEVERAL_STEPS;
        g_assert_cmpint(answer.regressed, ==, ends_differ);
        g_assert_cmpint(answer.ranges->len, ==, ends_differ);
        if (ends_differ && shape == ONE_STEP)
            check_range(&history, g_array_index(answer.ranges, Range, 0));
        if (ends_differ) {
            Range range = g_array_index(answer.ranges, Range, 0);
            int rise = history.figure[range.first_new] - history.figure[range.last_old];
            int whole = history.figure[history.count - 1] - history.figure[0];
            g_assert_true(2 * rise >= whole || rise == largest_rise(&history));
        }
    }
}

static void test_any_survey(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < HISTORIES / 3; i++) {
        Generated history = generate(random, i % SHAPES, false);
        g_auto(Answer) answer = bisect_generated(&history, true);
        guint changes = 0;
        for (int release = 1; release < history.count; release++)
            changes += history.level[release] != history.level[release - 1];
        g_assert_cmpint(answer.ranges->len, ==, changes);
        for (guint j = 0; j < changes; j++)
            check_range(&history, g_array_index(answer.ranges, Range, j));
    }
}

/* Probes what is chosen, in a history with one step. What was probed before counts as settled. */
static Range count_probes(Generated *history)
{
    g_autofree Candidate *all = g_new0(Candidate, history->count);
    bool unusable[MOST_RELEASES] = {0};
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (int i = 0; i < history->count; i++) {
        all[i].is_settled = history->probes[i];
        g_ptr_array_add(candidates, &all[i]);
    }
    Range range = {0, history->count - 1};
    for (int position = 0; (position = candidates_choose(candidates, range, unusable)) >= 0;) {
        history->probes[position]++;
        if (history->broken[position])
            unusable[position] = true;
        else if (history->level[position] == history->level[0])
            range.last_old = position;
        else
            range.first_new = position;
    }
    return range;
}

static void test_probes_are_few(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 10 * HISTORIES; i++) {
        bool with_broken = i % 2;
        Generated history = generate(random, ONE_STEP, with_broken);
        check_range(&history, count_probes(&history));
        Generated again = history;
        count_probes(&again);
        guint probes = 0;
        for (int position = 0; position < history.count; position++) {
            g_assert_cmpint(history.probes[position], <=, 1);
            g_assert_true(history.probes[position] || !again.probes[position]);
            probes += history.probes[position];
        }
        g_assert_true(with_broken || probes <= g_bit_storage(history.count - 2));
    }
}

static void test_commands_are_quoted(void)
{
    g_auto(GStrv) words = g_strsplit("run|a b|$(x)|it's||A=1,2", "|", -1);
    const char *line = launch_quote(words);
    g_assert_cmpstr(line, ==, "run 'a b' '$(x)' 'it'\\''s' '' A=1,2");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("NCCLMEM_CACHE", "/nonexistent", TRUE);
    g_test_add_func("/bisect/scenes", test_scenes);
    g_test_add_func("/bisect/survey-shows-drift", test_survey_shows_drift);
    g_test_add_func("/bisect/survey-goes-past-failures", test_survey_goes_past_failures);
    g_test_add_func("/bisect/any-history", test_any_history);
    g_test_add_func("/bisect/any-survey", test_any_survey);
    g_test_add_func("/bisect/probes-are-few", test_probes_are_few);
    g_test_add_func("/bisect/commands-are-quoted", test_commands_are_quoted);
    return g_test_run();
}
