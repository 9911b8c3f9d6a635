/* Which recorded jobs grow, over made-up histories of many shapes and sizes. */
#include "fixture.h"
#include "recordings.h"

#include "profile/growth.h"

#include <math.h>

#define ROUNDS 60

/* What one job's history is made from. */
typedef struct {
    GRand *random;
    int steps, period;
    double mib, share; /* a size, and a number from 0 to 1 */
    double state;
} Dice;

/* Gives the MiB that are held after a step. */
typedef double Shape(Dice *dice, int step, double done);

static double chance(Dice *dice)
{
    return g_rand_double(dice->random);
}

static double per_step(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * done;
}

static double at_random_times(Dice *dice, int step G_GNUC_UNUSED, double done G_GNUC_UNUSED)
{
    return dice->state += chance(dice) < 60.0 / dice->steps ? dice->mib / 30 * chance(dice) : 0;
}

/* Each validation pass takes a fifth of its period, and keeps every batch. */
static double in_bursts(Dice *dice, int step, double done G_GNUC_UNUSED)
{
    return dice->state += step % dice->period >= dice->period * 4 / 5 ? dice->mib / 20 : 0;
}

static double ever_faster(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * done * done;
}

static double beside_a_jump(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * done + (done > dice->share ? 5 * dice->mib : 0);
}

static double under_spikes(Dice *dice, int step, double done)
{
    return dice->mib * done + (step % dice->period == dice->period / 2 ? 8 * dice->mib : 0);
}

static double under_noise(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * (done + chance(dice));
}

static double freed_at_the_end(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return done < 0.85 + dice->share / 10 ? dice->mib * done : 0;
}

static double from_half_way(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * MAX(done - 0.4 - dice->share / 3, 0) * 3;
}

static double filled_once(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * MIN(done / (0.1 + dice->share * 0.6), 1);
}

static double cleared_each_epoch(Dice *dice, int step, double done G_GNUC_UNUSED)
{
    int epoch = dice->steps / (2 + (int)(dice->share * 5)) + 1;
    return dice->mib * (step % epoch) / epoch;
}

static double largest_so_far(Dice *dice, int step G_GNUC_UNUSED, double done G_GNUC_UNUSED)
{
    double size = dice->mib * -log(1 - chance(dice)) / 4;
    return dice->state = MAX(dice->state, size);
}

static double logarithmic(Dice *dice, int step, double done G_GNUC_UNUSED)
{
    return dice->mib * log(1 + step) / 8;
}

static double only_noise(Dice *dice, int step G_GNUC_UNUSED, double done G_GNUC_UNUSED)
{
    return dice->mib * chance(dice);
}

static double one_jump(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return done > dice->share ? dice->mib : 0;
}

static double gathered_at_the_end(Dice *dice, int step G_GNUC_UNUSED, double done)
{
    return dice->mib * MAX(done - 0.85 - dice->share / 10, 0) * 6;
}

typedef struct {
    const char *name;
    Shape *shape;
    bool leaks;
} Kind;

static const Kind kinds[] = {
    {"/growth/leak/per-step", per_step, true},
    {"/growth/leak/at-random-times", at_random_times, true},
    {"/growth/leak/in-bursts", in_bursts, true},
    {"/growth/leak/ever-faster", ever_faster, true},
    {"/growth/leak/beside-a-jump", beside_a_jump, true},
    {"/growth/leak/under-spikes", under_spikes, true},
    {"/growth/leak/under-noise", under_noise, true},
    {"/growth/leak/freed-at-the-end", freed_at_the_end, true},
    {"/growth/leak/from-half-way", from_half_way, true},
    {"/growth/healthy/filled-once", filled_once, false},
    {"/growth/healthy/cleared-each-epoch", cleared_each_epoch, false},
    {"/growth/healthy/largest-so-far", largest_so_far, false},
    {"/growth/healthy/logarithmic", logarithmic, false},
    {"/growth/healthy/only-noise", only_noise, false},
    {"/growth/healthy/one-jump", one_jump, false},
    {"/growth/healthy/gathered-at-the-end", gathered_at_the_end, false},
};

static Recording *recording_of(Shape *shape, GRand *random)
{
    Dice dice = {.random = random, .steps = g_rand_int_range(random, 100, 400)};
    dice.period = dice.steps / g_rand_int_range(random, 4, 16);
    dice.mib = g_rand_double_range(random, 200, 3000);
    dice.share = g_rand_double(random);
    g_autoptr(GString) job = fixture_job(0);
    for (int step = 0; step < dice.steps; step++) {
        double mib = shape(&dice, step, (double)step / dice.steps);
        fixture_add_level(job, step + 1, 1000 + 2 * (int64_t)(mib / 2));
    }
    return fixture_recording(job->str);
}

/* No leak is passed over in silence, and at most a tenth of any kind is judged wrongly. */
static void test_kind(gconstpointer data)
{
    const Kind *kind = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(kind->name));
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Recording) recording = recording_of(kind->shape, random);
        g_auto(GrowthVerdict) verdict = growth_verdict(recording, 0);
        wrong += verdict_is_growth(&verdict) != kind->leaks;
        g_assert_true(!kind->leaks || verdict_is_growth(&verdict) ||
                      verdict.found[GROWTH_ROSE]->len);
    }
    g_test_message("%d of %d wrong", wrong, ROUNDS);
    g_assert_cmpint(wrong, <=, ROUNDS / 10);
}

static void test_figures(void)
{
    for (int peak_at = 1; peak_at < 128; peak_at += 9) {
        g_autoptr(GString) job = fixture_job(0);
        for (int64_t second = 1; second <= 128; second++) {
            if (second == peak_at)
                fixture_add_level(job, (int)second, 8000);
            fixture_add_level(job, (int)second, 32 * second);
        }
        fixture_add_level(job, 128, 0); /* it cleans up */
        g_autoptr(Recording) recording = fixture_recording(job->str);
        g_auto(GrowthVerdict) verdict = growth_verdict(recording, 0);
        g_assert_cmpuint(verdict.found[GROWTH_GOES_ON]->len, ==, 1);
        const Growth *growth = &g_array_index(verdict.found[GROWTH_GOES_ON], Growth, 0);
        g_assert_cmpint(growth->owner.owner, ==, OWNER_ALLOCATOR);
        g_assert_cmpint(growth->owner.bytes, ==, 4096 * MIB);
        g_assert_cmpint(growth->risen_bytes, ==, 3072 * MIB);
        g_assert_cmpint(growth->each_bytes, ==, 32 * MIB);
        g_assert_cmpfloat_with_epsilon(growth->bytes_per_s, 32.0 * MIB, 1);
        g_assert_cmpfloat_with_epsilon(growth->seconds_left, (80 * 1024 - 4096) / 32.0, 1);
        g_auto(GrowthVerdict) waived = growth_verdict(recording, 1U << OWNER_ALLOCATOR);
        g_assert_false(verdict_is_growth(&waived));
    }
}

static void test_a_short_rise_counts_if_it_would_fill_the_gpu(void)
{
    for (int64_t mib = 10; mib <= 1000; mib *= 100) {
        g_autoptr(GString) job = fixture_job(0);
        for (int second = 1; second <= 200; second++)
            fixture_add_level(job, second, 100 + mib * MAX(second - 190, 0));
        g_autoptr(Recording) recording = fixture_recording(job->str);
        g_auto(GrowthVerdict) verdict = growth_verdict(recording, 0);
        g_assert_cmpuint(verdict.found[mib == 10 ? GROWTH_ROSE : GROWTH_GOES_ON]->len, ==, 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_test_add_data_func(kinds[i].name, &kinds[i], test_kind);
    g_test_add_func("/growth/figures", test_figures);
    g_test_add_func("/growth/a-short-rise-counts-if-it-would-fill-the-gpu",
                    test_a_short_rise_counts_if_it_would_fill_the_gpu);
    return g_test_run();
}
