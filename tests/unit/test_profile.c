/* A recording's accounts as a profile, and the difference of two. */
#include "fixture.h"
#include "recordings.h"

#include "profile/difference.h"
#include "profile/lines.h"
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
        bool has_name = (owner == OWNER_OTHER || owner >= OWNER_MANAGED) && g_rand_boolean(random);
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
        "owner 2 0 tensors 0 - 1 1",
        "frame 2 0 7 a.py f",
        "frame 1 1 7 a.py f",
        "frame 1 0 0 a.py f",
        "made_at 1 0",
        "oom 1 8 1 1",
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

/* The frames are outermost first, each as a file and a function, and on the lines 1, 2 and so on.
 */
static const char *line_of(const char *frames)
{
    g_autoptr(GString) job = fixture_job(0);
    g_auto(GStrv) each = g_strsplit(frames, ", ", -1);
    int depth = 0;
    for (; each[depth]; depth++)
        g_string_append_printf(job, "frame %d %d %d %s\n", depth + 1, depth, depth + 1,
                               each[depth]);
    g_autoptr(Recording) recording = fixture_recording(job->str);
    return stack_line(recording->processes->pdata[0], depth);
}

#define SITE "/opt/torch/.venv/lib/python3.12/site-packages/"

static void test_lines(void)
{
    static const char *const cases[][2] = {
        {"/a/train.py <module>, /a/train.py main, " SITE "accelerate/accelerator.py prepare, "
         "/usr/lib/python3.12/contextlib.py inner, " SITE "torch/distributed/c10d.py split",
         "accelerate/accelerator.py:3 in prepare, from train.py:2 in main"},
        {"/a/train.py <module>, /a/util.py zeros", "util.py:2 in zeros, from train.py:1"},
        {"train.py f, " SITE "torch/_dynamo/e.py g, /tmp/torchinductor_me/ab/cd.py call",
         "train.py:1 in f"},
        {"/a/b.py f, /usr/lib/python3/dist-packages/torchvision/r.py g",
         "torchvision/r.py:2 in g, from b.py:1 in f"},
        {"<frozen%20runpy> f, " SITE "vllm/a.py g, " SITE "vllm/b.py h", "vllm/b.py:3 in h"},
        {SITE "torch/a.py f, " SITE "torch/b.py g", "torch/b.py:2 in g"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(line_of(cases[i][0]), ==, cases[i][1]);
}

/* Each helper holds 10 from its second 1 to its end at 3, and its rank 100 from 0 to 9. */
static void test_helpers_add_to_their_rank(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int round = 0; round < 50; round++) {
        g_autoptr(GString) job =
            g_string_new("process 0 7 -1 node python 1\nowner 1 0 context 0 -\n"
                         "at 0 0 0 0 0 500 1 100\nat 9000 50 0 0 0 500\n");
        int helpers = g_rand_int_range(random, 1, 6);
        int running[10] = {0};
        int most = 0;
        for (int i = 0; i < helpers; i++) {
            int start = g_rand_int_range(random, 0, 6);
            g_string_append_printf(job,
                                   "process %d %d -1 node python 7\nowner 1 0 context 0 -\n"
                                   "at 1000 0 0 0 0 1 1 10\nend 2999\n",
                                   1000 * start, 8 + i);
            running[start + 1]++;
            running[start + 2]++;
        }
        for (int second = 0; second < 10; second++)
            most = MAX(most, running[second]);
        g_autoptr(Recording) recording = fixture_recording(job->str);
        const Holder *rank = recording->holders->pdata[0];
        g_assert_cmpuint(recording->holders->len, ==, 1);
        g_assert_cmpint(rank->helpers, ==, helpers);
        g_assert_cmpint(rank->headroom_bytes, ==, 100 + 10 * most);
        g_assert_cmpint(holder_moment(rank, rank->peak)->host_bytes, ==, 500 + most);
        g_assert_cmpint(with_managed_bytes(rank, rank->peak), ==, 100 + 10 * most);
        g_assert_cmpint(holder_last(rank)->gpu_bytes, ==, 100);
    }
}

static void test_a_teardown_of_format_1_is_no_peak(void)
{
    g_autoptr(GString) file = fixture_process_file(
        "process 0 1 0 node python\n"
        "comm 1 1 0 aa init 0 22809\nmember 1 0 1\nowner 1 0 nccl 1 -\nowner 2 0 unattributed 0 -\n"
        "at 2 5 0 0 0 0 1 100\ndestroy 3 1\nat 4 5 0 0 0 0 1 60 2 90\nat 5 6 0 0 0 0 1 0 2 30\n");
    file->str[strlen(RECORDING_HEADER)] = '1';
    g_autoptr(Process) process = process_parse(file->str, file->len, "a.rec", NULL);
    holder_find_peak(process->holders[0]);
    g_assert_cmpint(holder_peak_bytes(process->holders[0]), ==, 100);
    g_assert_cmpint(holder_last(process->holders[0])->gpu_bytes, ==, 30);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profile/figures-add-up", test_figures_add_up);
    g_test_add_func("/profile/bad-lines-are-damage", test_bad_lines_are_damage);
    g_test_add_func("/profile/a-communicator-has-one-peak", test_a_communicator_has_one_peak);
    g_test_add_func("/profile/lines", test_lines);
    g_test_add_func("/profile/helpers-add-to-their-rank", test_helpers_add_to_their_rank);
    g_test_add_func("/profile/a-teardown-of-format-1-is-no-peak",
                    test_a_teardown_of_format_1_is_no_peak);
    return g_test_run();
}
