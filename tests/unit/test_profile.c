/* A recording's accounts as a profile, and the difference of two. */
#include "fixture.h"
#include "recordings.h"

#include "profile/difference.h"
#include "profile/sources.h"

#include <inttypes.h>

#define ACCOUNTS 12
#define SEVEN_FRAMES " 1 1 1 1 1 1 1 1 1 1 1 1 1 1"

static Recording *generate(GRand *random)
{
    static const char *const calls[] = {"cuMemCreate", "cuStreamCreate", "cuLaunchKernel"};
    g_autoptr(GString) job = g_string_new("process 0 1 0 node python\n"
                                          "gpu 0 gpu0 85899345920 1 H200 580.1\n"
                                          "library 1 nccl 00ff /nonesuch/libnccl.so.2\n"
                                          "library 2 other 00fe /nonesuch/libother.so\n");
    for (int i = 1; i <= ACCOUNTS; i++) {
        g_string_append_printf(job, "site %d %s %d %d %d 4096\n", i, calls[i % 3],
                               g_rand_int_range(random, 0, 3), g_rand_int_range(random, 0, 2),
                               g_rand_int_range(random, 1, 3));
        Owner owner = g_rand_int_range(random, 0, OWNER_HOST);
        bool has_name = owner >= OWNER_OTHER && !owner_is_measured(owner) && g_rand_boolean(random);
        g_string_append_printf(job, "owner %d 0 %s 0 %s %d\n", i, owner_words[owner],
                               has_name ? "name" : "-", g_rand_int_range(random, 0, i + 1));
    }
    for (int moment = 1; moment <= 20; moment++) {
        g_string_append_printf(job, "at %d %d 0 0 %d 0", moment, moment, moment);
        for (int changes = g_rand_int_range(random, 0, 5); changes--;)
            g_string_append_printf(
                job, " %d %" PRId64 ",%d", g_rand_int_range(random, 1, ACCOUNTS + 1),
                g_rand_int_range(random, 0, 50) * MIB, g_rand_int_range(random, 0, 9));
        g_string_append_c(job, '\n');
    }
    return fixture_recording(job->str);
}

/* Managed memory is beside NVML's figure. */
static int64_t with_managed_bytes(const Holder *holder, guint at)
{
    int64_t bytes[OWNERS] = {0};
    for (guint moment = 1; moment <= at; moment++)
        holder_advance(holder, moment, bytes);
    return holder_moment(holder, at)->gpu_bytes + bytes[OWNER_MANAGED];
}

static Amount sum_causes(const Profile *profile)
{
    Amount sum = {0};
    for (guint i = 0; i < profile->len; i++) {
        for (Cause cause = 0; cause < CAUSES; cause++)
            sum = amount_plus(sum, branch_cause(profile->pdata[i], cause));
    }
    return sum;
}

static void test_figures_add_up(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 300; i++) {
        g_autoptr(Recording) recording = generate(random);
        const Holder *holder = recording->holders->pdata[0];
        g_assert_false(holder->process->is_damaged);
        guint first = g_rand_int_range(random, 0, 21);
        guint second = g_rand_int_range(random, 0, 21);
        g_autoptr(Profile) before = holder_profile(holder, first);
        g_autoptr(Profile) after = holder_profile(holder, second);
        g_assert_cmpint(sum_causes(before).gpu_bytes, ==, with_managed_bytes(holder, first));
        g_assert_cmpint(sum_causes(before).pinned_bytes, ==, first);

        g_autoptr(GArray) changes = profile_difference(before, after);
        int64_t changed_bytes = 0;
        for (guint j = 0; j < changes->len; j++)
            changed_bytes += change_amount(&g_array_index(changes, CauseChange, j)).gpu_bytes;
        g_assert_cmpint(changed_bytes, ==,
                        with_managed_bytes(holder, second) - with_managed_bytes(holder, first));
        g_assert_true(first != second || changes->len == 0);
    }
}

static void test_bad_lines_are_damage(void)
{
    static const char too_deep[] = "site 2 c 0 0" SEVEN_FRAMES SEVEN_FRAMES SEVEN_FRAMES;
    static const char *const lines[] = {
        "library 3 nccl 00 /a",
        "library 2 nobody 00 /a",
        "site 2 cuMemAlloc 0 0 2 16",
        "site 2 cuMemAlloc -1 0",
        "site 2 cuMemAlloc 0 0 1",
        "site 2 cuMemAlloc 0 0 1 4294967296",
        too_deep,
        "owner 2 0 nccl 0 - 2",
        "owner 2 0 host 0 - 1",
        "at 1 0 0 0 0 0 1 8,",
        "at 1 0 0 0 0 0 1 8,-1",
        "mark 1 0",
    };
    for (size_t i = 0; i <= G_N_ELEMENTS(lines); i++) {
        g_autofree char *job = g_strconcat("process 0 1 0 node python\n"
                                           "library 1 nccl 00 /a\n"
                                           "site 1 cuMemAlloc 8 0 1 16\n"
                                           "owner 1 0 nccl 0 - 1\n",
                                           i < G_N_ELEMENTS(lines) ? lines[i] : "mark 0 0", NULL);
        g_autoptr(Recording) recording = fixture_recording(job);
        const Process *process = recording->processes->pdata[0];
        g_assert_cmpint(process->is_damaged, ==, i < G_N_ELEMENTS(lines));
    }
}

/* Its sites' own highs came at different times. */
static void test_a_communicator_has_one_peak(void)
{
    g_autoptr(Recording) recording = fixture_recording("process 0 1 0 node python\n"
                                                       "comm 1 1 0 aa init 0 22809\n"
                                                       "member 1 0 1\n"
                                                       "site 1 cuMemAlloc 0 0\n"
                                                       "owner 1 0 nccl 1 - 0\n"
                                                       "owner 2 0 nccl 1 - 1\n"
                                                       "at 2 0 0 0 0 0 1 100,1\n"
                                                       "at 3 0 0 0 0 0 2 70,1 1 0,0\n");
    g_assert_cmpint(process_member(recording->processes->pdata[0], 1)->most_bytes, ==, 100);
}

/* It is not in the total, which may stand still while it rises. */
static void test_managed_memory_settles_a_tie(void)
{
    g_autoptr(Recording) recording = fixture_recording("process 0 1 0 node python\n"
                                                       "owner 1 0 context 0 -\n"
                                                       "owner 2 0 managed 0 PyTorch\n"
                                                       "at 1 0 0 0 0 0 1 300 2 2\n"
                                                       "at 2 0 0 0 0 0 2 102\n"
                                                       "at 3 0 0 0 0 0 2 50\n"
                                                       "at 4 0 0 0 0 0 1 200 2 500\n");
    g_assert_cmpint(recording_fullest(recording)->peak, ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profile/figures-add-up", test_figures_add_up);
    g_test_add_func("/profile/bad-lines-are-damage", test_bad_lines_are_damage);
    g_test_add_func("/profile/a-communicator-has-one-peak", test_a_communicator_has_one_peak);
    g_test_add_func("/profile/managed-memory-settles-a-tie", test_managed_memory_settles_a_tie);
    return g_test_run();
}
