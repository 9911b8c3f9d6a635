/* Telling a one-time cost from a plateau from growth. */
#include "fixture.h"

#include "tables/leaks.h"

enum { CYCLES = 48, RESOLUTION = 100 };

/* A level is the sum of these parts. Cycles count from 1. */
typedef struct {
    int once;              /* in the first cycle */
    int rate, from, until; /* per cycle; `until` is 0 for no end */
    int granule;           /* the rise shows only in multiples of this */
    int tooth, period;     /* rises per cycle, and is freed every period */
    int jump, jump_at;
} Shape;

static Trend judge(Shape shape, int cycles)
{
    g_autofree int64_t *levels = g_new(int64_t, cycles);
    for (int cycle = 1; cycle <= cycles; cycle++) {
        int64_t rise = (int64_t)shape.rate *
                       MAX(MIN(cycle, shape.until ? shape.until : cycles) - shape.from, 0);
        levels[cycle - 1] = shape.once + rise - rise % MAX(shape.granule, 1) +
                            shape.tooth * (cycle % MAX(shape.period, 1)) +
                            (cycle >= shape.jump_at ? shape.jump : 0);
    }
    return trend_of(levels, cycles, RESOLUTION);
}

static void test_shapes(void)
{
    static const struct {
        Shape shape;
        Trend trend;
    } cases[] = {
        {{.once = 99}, {.kind = TREND_FLAT}},
        {{.once = 40000}, {TREND_ONE_TIME, 40000, 1, 0}},
        {{.rate = 500, .until = 10}, {TREND_PLATEAU, 5000, 10, 0}},
        {{.rate = 500, .until = 30}, {TREND_PLATEAU, 15000, 30, 0}},
        {{.jump = 9000, .jump_at = 45}, {TREND_PLATEAU, 9000, 45, 0}},
        {{.tooth = 800, .period = 11}, {TREND_PLATEAU, 8000, 10, 0}},
        {{.once = 40000, .rate = 600}, {.kind = TREND_GROWTH, .per_cycle = 600}},
        {{.rate = 25, .granule = 100}, {.kind = TREND_GROWTH, .per_cycle = 25}},
        {{.rate = 400, .granule = 6400}, {.kind = TREND_GROWTH, .per_cycle = 400}},
        {{.rate = 4}, {.kind = TREND_RISING, .per_cycle = 4}},
        {{.once = 40000, .rate = 4}, {.kind = TREND_RISING, .per_cycle = 4}},
        {{.rate = 4, .until = 30}, {TREND_PLATEAU, 120, 6, 0}},
        {{.rate = 2}, {.kind = TREND_FLAT}},
        {{.rate = 200, .from = 36}, {.kind = TREND_GROWTH, .per_cycle = 200}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Trend trend = judge(cases[i].shape, CYCLES);
        g_assert_cmpint(trend.kind, ==, cases[i].trend.kind);
        g_assert_cmpfloat(trend.per_cycle, ==, cases[i].trend.per_cycle);
        if (trend.kind == TREND_ONE_TIME || trend.kind == TREND_PLATEAU) {
            g_assert_cmpint(trend.settled, ==, cases[i].trend.settled);
            g_assert_cmpint(trend.settled_at, ==, cases[i].trend.settled_at);
        }
    }
}

/* A clean verdict promises this. */
static void test_any_leak_at_the_stated_rate_shows(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 3000; trial++) {
        int cycles = g_rand_int_range(random, 8, 200);
        Shape shape = {.once = g_rand_int_range(random, 0, 50000),
                       .rate = (int)trend_sensitivity(cycles, RESOLUTION) +
                               g_rand_int_range(random, 1, 30),
                       .granule = g_rand_boolean(random) ? RESOLUTION : 1};
        Trend trend = judge(shape, cycles);
        g_assert_cmpint(trend.kind, ==, TREND_GROWTH);
        g_assert_cmpfloat_with_epsilon(trend.per_cycle, shape.rate,
                                       trend_sensitivity(cycles, RESOLUTION));
    }
}

static void test_the_advised_cycles_settle_a_rise(void)
{
    for (int rate = 13; rate < 21; rate++) {
        Trend trend = judge((Shape){.rate = rate}, 12);
        g_assert_cmpint(trend.kind, ==, TREND_RISING);
        int cycles = trend_cycles_needed(trend.per_cycle, RESOLUTION);
        g_assert_cmpint(judge((Shape){.rate = rate}, cycles).kind, ==, TREND_GROWTH);
    }
}

static void test_nothing_bounded_is_a_leak(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 3000; trial++) {
        int cycles = g_rand_int_range(random, 8, 200);
        Shape shape = {.once = g_rand_int_range(random, 0, 50000),
                       .rate = g_rand_int_range(random, 0, 5000),
                       .until = g_rand_int_range(random, 1, cycles / 2),
                       .tooth = g_rand_int_range(random, 0, 5000),
                       .period = g_rand_int_range(random, 1, cycles / 4 + 1)};
        g_assert_cmpint(judge(shape, cycles).kind, <, TREND_RISING);
    }
}

static void test_leak_on_another_rank_in_each_repeat(void)
{
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func(g_free);
    Run runs[4] = {{0}};
    for (int repeat = 0; repeat < 3; repeat++) {
        GString *steps = g_string_new("init=1");
        for (int cycle = 1; cycle <= 8; cycle++)
            g_string_append_printf(steps, " alloc#%d=%d,%d,%d cycle#%d=0", cycle, 8 * (repeat == 0),
                                   8 * (repeat == 1), 8 * (repeat == 2), cycle);
        g_ptr_array_add(plans, g_string_free(steps, FALSE));
        runs[repeat] =
            (Run){.label = "2.19.3", .steps = plans->pdata[repeat], .ranks = 3, .repeat = repeat};
    }
    g_autoptr(Results) results = fixture_results(runs);
    g_assert_true(leaks_found(results->cases));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trend/shapes", test_shapes);
    g_test_add_func("/trend/any-leak-at-the-stated-rate-shows",
                    test_any_leak_at_the_stated_rate_shows);
    g_test_add_func("/trend/the-advised-cycles-settle-a-rise",
                    test_the_advised_cycles_settle_a_rise);
    g_test_add_func("/trend/nothing-bounded-is-a-leak", test_nothing_bounded_is_a_leak);
    g_test_add_func("/trend/leak-on-another-rank-in-each-repeat",
                    test_leak_on_another_rank_in_each_repeat);
    return g_test_run();
}
