/* Which recorded jobs grow. */
#include "fixture.h"
#include "recordings.h"

#include "profile/growth.h"

/* Temporaries come and go over a level that warms up, and then gains `kept_mib` at each pass. */
static GString *training_new(GRand *random, int passes, int kept_mib)
{
    GString *job = fixture_job(0);
    int64_t mib = 0;
    int temporary_mib = g_rand_int_range(random, 0, 1000);
    for (int pass = 0; pass < passes; pass++) {
        mib += pass < passes / 5 ? g_rand_int_range(random, 0, 500) : kept_mib;
        fixture_add_level(job, 2 * pass + 1, mib + temporary_mib);
        fixture_add_level(job, 2 * pass + 2, mib);
    }
    return job;
}

static void test_growth(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int round = 0; round < 200; round++) {
        int kept_mib = round % 2 ? 2 * g_rand_int_range(random, 1, 50) : 0;
        g_autoptr(GString) job = training_new(random, g_rand_int_range(random, 64, 300), kept_mib);
        g_autoptr(Recording) recording = fixture_recording(job->str);
        g_auto(GrowthVerdict) verdict = growth_verdict(recording);
        g_assert_cmpuint(verdict.unjudged, ==, 0);
        g_assert_cmpuint(verdict.growths->len, ==, kept_mib > 0);
        if (!kept_mib)
            continue;
        const Growth *growth = &g_array_index(verdict.growths, Growth, 0);
        g_assert_cmpint(growth->owner, ==, OWNER_ALLOCATOR);
        g_assert_cmpfloat_with_epsilon(growth->bytes_per_s, kept_mib * MIB / 2.0, 1);
        double left = (double)holder_last(growth->holder)->free_bytes / growth->bytes_per_s;
        g_assert_cmpfloat_with_epsilon(growth->seconds_left, left, left / 10);
    }
}

static void test_a_few_new_sizes_are_no_growth(void)
{
    g_autoptr(GString) job = fixture_job(0);
    for (int second = 1; second <= 100; second++)
        fixture_add_level(job, second, INT64_C(100) * (1 + second / 30));
    g_autoptr(Recording) recording = fixture_recording(job->str);
    g_auto(GrowthVerdict) verdict = growth_verdict(recording);
    g_assert_cmpuint(verdict.growths->len, ==, 0);
    g_assert_cmpint(verdict.late_rise.risen_bytes, ==, 300 * MIB);
}

static void test_a_passing_peak_changes_nothing(void)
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
        g_auto(GrowthVerdict) verdict = growth_verdict(recording);
        g_assert_cmpuint(verdict.growths->len, ==, 1);
        const Growth *growth = &g_array_index(verdict.growths, Growth, 0);
        g_assert_cmpfloat_with_epsilon(growth->bytes_per_s, 32.0 * MIB, 1);
        g_assert_cmpfloat_with_epsilon((double)growth->risen_bytes, 96 * 32.0 * MIB, 65.0 * MIB);
    }
}

/* A job with no cache, whose troughs are seen at random depths. */
static void test_noisy_lows_are_no_growth(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) job = fixture_job(0);
        for (int second = 1; second <= 64; second++) {
            fixture_add_level(job, second, 4000);
            fixture_add_level(job, second, g_rand_int_range(random, 0, 4000));
        }
        g_autoptr(Recording) recording = fixture_recording(job->str);
        g_auto(GrowthVerdict) verdict = growth_verdict(recording);
        g_assert_cmpuint(verdict.growths->len, ==, 0);
        g_assert_null(verdict.late_rise.holder);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/growth/steady", test_growth);
    g_test_add_func("/growth/a-few-new-sizes-are-no-growth", test_a_few_new_sizes_are_no_growth);
    g_test_add_func("/growth/a-passing-peak-changes-nothing", test_a_passing_peak_changes_nothing);
    g_test_add_func("/growth/noisy-lows-are-no-growth", test_noisy_lows_are_no_growth);
    return g_test_run();
}
