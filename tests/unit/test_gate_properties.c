/* What holds for the gate whatever the figures are. */
#include "fixture.h"

#include "base/sort.h"
#include "base/text.h"
#include "gate/formats.h"

enum { STEPS = 6, RANKS = 4 };

/* Rank r has the costs that rank r + `shift` has in `mib`. */
static char *describe(int mib[STEPS][RANKS], int shift)
{
    static const char *const names[STEPS] = {"init",      "allreduce", "capture#1",
                                             "capture#2", "capture#3", "destroy"};
    GString *steps = g_string_new(NULL);
    for (int step = 0; step < STEPS; step++) {
        g_string_append_printf(steps, "%s%s=", step ? " " : "", names[step]);
        for (int rank = 0; rank < RANKS; rank++)
            g_string_append_printf(steps, "%s%d", rank ? "," : "",
                                   mib[step][(rank + shift) % RANKS]);
    }
    return g_string_free(steps, FALSE);
}

static ExitCode judge_steps(const char *before, const char *now, char **report)
{
    return fixture_judge(RUNS({"2.18.3", before, .ranks = RANKS}),
                         RUNS({"2.19.3", now, .ranks = RANKS}), &(Rules){0}, report);
}

static void test_a_cost_is_traced_to_its_rank(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 200; trial++) {
        int mib[STEPS][RANKS];
        for (int i = 0; i < STEPS * RANKS; i++)
            mib[i / RANKS][i % RANKS] = 2 * g_rand_int_range(random, 0, 20);
        g_autofree char *before = describe(mib, 0);

        /* The same costs on other ranks always pass. */
        g_autofree char *moved = describe(mib, g_rand_int_range(random, 0, RANKS));
        g_autofree char *clean = NULL;
        g_assert_cmpint(judge_steps(before, moved, &clean), ==, EXIT_DONE);

        /* A large cost on any one rank, at any step, always fails and is always traced to the rank.
         */
        int rank = g_rand_int_range(random, 0, RANKS);
        mib[g_rand_int_range(random, 0, STEPS)][rank] += 1000;
        g_autofree char *worse = describe(mib, 0);
        g_autofree char *report = NULL;
        g_assert_cmpint(judge_steps(before, worse, &report), ==, EXIT_REGRESSION);
        g_auto(GStrv) lines = g_strsplit(report, "\n", 4);
        g_autofree char *ending = g_strdup_printf(", rank %d", rank);
        g_assert_true(g_str_has_suffix(lines[2], ending));
    }
}

/* Enough ranks for the other way of sorting, of which any may grow, and by equal amounts. */
static void test_all_ranks_that_grew_are_named(void)
{
    enum { MANY = 100 };
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 20; trial++) {
        g_autoptr(GString) before = g_string_new("init=");
        g_autoptr(GString) now = g_string_new("init=");
        bool grew[MANY];
        for (int rank = 0; rank < MANY; rank++) {
            int mib = g_rand_int_range(random, 0, 5);
            grew[rank] = rank == trial || !g_rand_int_range(random, 0, 10);
            g_string_append_printf(before, "%d,", mib);
            g_string_append_printf(now, "%d,", mib + 100 * grew[rank]);
        }
        g_autofree char *report = NULL;
        g_assert_cmpint(fixture_judge(RUNS({"2.18.3", before->str, .ranks = MANY}),
                                      RUNS({"2.19.3", now->str, .ranks = MANY}), &(Rules){0},
                                      &report),
                        ==, EXIT_REGRESSION);
        const char *ranks = format_ranks(grew, MANY);
        g_autofree char *ending = g_strdup_printf(" MiB, %s\n", ranks);
        assert_contains(report, ending);
    }
}

typedef enum { SKIP_NONE, SKIP_BY_RELEASE, SKIP_AVOIDABLE, SKIP_BOTH, SKIPS } Skip;
typedef enum { LOOP_NONE, LOOP_CLEAN, LOOP_RISING, LOOP_LEAKING, LOOPS } LoopKind;

/* What one run of a case lacks, and how its leak loop goes. */
typedef struct {
    Skip skip;
    LoopKind loop;
    bool omits;
} Work;

/* The name of a step says why it is skipped. */
static void edit_by_step(Row *row)
{
    if (row->status == STATUS_SKIPPED && g_str_equal(row->step, "split"))
        row->note = NOTE_RELEASE_LACKS "ncclCommSplit";
    if (row->status == STATUS_SKIPPED && g_str_equal(row->step, "use"))
        row->note = "its split" NOTE_NEEDS_SKIPPED;
    row->facts.approximated = "Sizes are rounded.";
}

static void edit_rising(Row *row)
{
    edit_by_step(row);
    row->host.heap_bytes += 8 * KIB * row->index;
}

/* Far less in all than the heap's tolerance. */
static void edit_leaking(Row *row)
{
    edit_by_step(row);
    row->host.heap_bytes += 128 * KIB * row->index;
}

static Results *run_work(Work work)
{
    static void (*const edits[LOOPS])(Row *) = {edit_by_step, edit_by_step, edit_rising,
                                                edit_leaking};
    g_autoptr(GString) steps = g_string_new("init=100");
    for (int cycle = 1; work.loop != LOOP_NONE && cycle <= 12; cycle++)
        g_string_append_printf(steps, " allreduce#%d=0 cycle#%d=0", cycle, cycle);
    bool lacks = work.skip == SKIP_BY_RELEASE || work.skip == SKIP_BOTH;
    g_string_append(steps, lacks ? " split=skipped use=skipped" : " split=0 use=0");
    g_string_append(steps, work.skip >= SKIP_AVOIDABLE ? " other=skipped" : " other=0");
    Results *results = fixture_results(RUNS({"2.19.3", steps->str, .edit = edits[work.loop]}));
    Facts *facts = (Facts *)case_first_facts(results->cases->pdata[0]);
    facts->omitted = work.omits ? "NVSHMEM." : "";
    return results;
}

static Work random_work(GRand *random)
{
    return (Work){g_rand_boolean(random) ? SKIP_NONE : g_rand_int_range(random, 0, SKIPS),
                  g_rand_int_range(random, 0, LOOPS), !g_rand_int_range(random, 0, 3)};
}

/* `before` is NULL where one file is held to a budget. */
static void check_verdict(const Work *before, Work now, const Rules *rules)
{
    g_autoptr(Results) baseline = before ? run_work(*before) : NULL;
    g_autoptr(Results) current = run_work(now);
    g_autoptr(GateReport) gate = gate_compare(baseline, current, rules, NULL);
    const int *counts = gate->counts;
    ExitCode code = gate->exit_code;

    bool is_unmeasured = now.skip != SKIP_NONE || now.loop == LOOP_RISING || now.omits;
    bool needs_allowing = now.skip >= SKIP_AVOIDABLE || now.loop == LOOP_RISING;
    bool is_excused =
        (!needs_allowing || rules->allow_skipped) && (!now.omits || rules->allow_omitted);
    bool fails_on_leak = now.loop == LOOP_LEAKING &&
                         (rules->fail_on_leak || !before || before->loop != LOOP_LEAKING);
    if (is_unmeasured)
        g_assert_cmpint(counts[VERDICT_PASS], ==, 0);
    if (!is_excused)
        g_assert_cmpint(code, !=, EXIT_DONE);
    if (fails_on_leak)
        g_assert_cmpint(code, ==, EXIT_REGRESSION);

    /* And where the two have the same steps, nothing else keeps a case from passing. */
    if (before && (before->skip != now.skip || !before->loop != !now.loop))
        return;
    if (is_excused && !fails_on_leak) {
        g_assert_cmpint(code, ==, EXIT_DONE);
        g_assert_cmpint(counts[is_unmeasured ? VERDICT_SKIPPED : VERDICT_PASS], ==, 1);
    }
}

static void test_unmeasured_work_never_passes(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 1000; trial++) {
        Rules rules = {0};
        bool *const switches[] = {&rules.allow_new, &rules.allow_skipped, &rules.allow_omitted,
                                  &rules.fail_on_leak, &rules.judges_peak};
        for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
            *switches[i] = g_rand_boolean(random);
        g_assert_true(rules_add_flag(&rules, RULE_BUDGET, "max=1G", NULL));
        Work now = random_work(random);
        Work before = g_rand_boolean(random) ? now : random_work(random);
        check_verdict(g_rand_int_range(random, 0, 4) ? &before : NULL, now, &rules);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gate/a-cost-is-traced-to-its-rank", test_a_cost_is_traced_to_its_rank);
    g_test_add_func("/gate/all-ranks-that-grew-are-named", test_all_ranks_that_grew_are_named);
    g_test_add_func("/gate/unmeasured-work-never-passes", test_unmeasured_work_never_passes);
    return g_test_run();
}
