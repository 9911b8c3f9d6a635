/* What holds for the gate whatever the figures are. */
#include "fixture.h"

#include "base/sort.h"
#include "base/text.h"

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
        g_autofree char *ranks = format_ranks(grew, MANY);
        g_autofree char *ending = g_strdup_printf(" MiB, %s\n", ranks);
        assert_contains(report, ending);
    }
}

static int compare_values(const void *left, const void *right)
{
    return ORDER_OF(*(const int64_t *)left, *(const int64_t *)right);
}

static void test_sorting_agrees_with_qsort(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 500; trial++) {
        int64_t ours[200];
        int64_t theirs[G_N_ELEMENTS(ours)];
        size_t count = g_rand_int_range(random, 1, G_N_ELEMENTS(ours));
        int32_t spread = 1 << g_rand_int_range(random, 0, 31);
        int64_t unit = INT64_C(1) << g_rand_int_range(random, 0, 33);
        for (size_t i = 0; i < count; i++)
            ours[i] = theirs[i] = unit * g_rand_int_range(random, -spread, spread);
        sort_values(ours, count);
        qsort(theirs, count, sizeof *theirs, compare_values);
        g_assert_cmpint(memcmp(ours, theirs, count * sizeof *ours), ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gate/a-cost-is-traced-to-its-rank", test_a_cost_is_traced_to_its_rank);
    g_test_add_func("/gate/all-ranks-that-grew-are-named", test_all_ranks_that_grew_are_named);
    g_test_add_func("/gate/sorting-agrees-with-qsort", test_sorting_agrees_with_qsort);
    return g_test_run();
}
