/* Reading a recording, and turning it into a workload. */
#include "fixture.h"
#include "recordings.h"

#include "benchmarks.h"

#define SLOTS 12

static void test_any_cut_or_damage(void)
{
    g_autoptr(GRand) random = fixture_random();
    g_autoptr(GString) job = fixture_job(0);
    for (int second = 1; second <= 20; second++)
        fixture_add_level(job, second, second);
    g_autoptr(GString) file = fixture_process_file(job->str);
    const int lines_before_levels = 4;
    int lines = 1;
    for (size_t at = strcspn(file->str, "\n") + 1; at < file->len; at++) {
        g_autoptr(Process) cut = process_parse(file->str, at, "p.rec", NULL);
        bool lacks_only_line_end = file->str[at] == '\n';
        g_assert_cmpint(cut->whole_lines, ==, lines + lacks_only_line_end);
        g_assert_false(cut->is_damaged);

        g_autoptr(GString) copy = g_string_new(file->str);
        copy->str[at] = (char)g_rand_int_range(random, 'G', 'O');
        g_autoptr(Process) damaged = process_parse(copy->str, copy->len, "p.rec", NULL);
        g_assert_cmpint(damaged->whole_lines, ==, lines);
        g_assert_true(damaged->is_damaged || damaged->is_cut);
        if (lines > lines_before_levels)
            g_assert_cmpint(holder_peak_bytes(damaged->holders[0]), ==,
                            (lines - lines_before_levels) * MIB);
        lines += lacks_only_line_end;
    }
}

static void test_unknown_record_is_skipped(void)
{
    g_autoptr(GString) job = fixture_job(0);
    fixture_add_level(job, 1, 10);
    g_string_append(job, "of_a_later_release 1 2 three\n");
    fixture_add_level(job, 2, 20);
    g_autoptr(GString) file = fixture_process_file(job->str);
    g_autoptr(Process) process = process_parse(file->str, file->len, "p.rec", NULL);
    g_assert_false(process->is_damaged);
    g_assert_cmpint(holder_peak_bytes(process->holders[0]), ==, 20 * MIB);

    g_string_append(job, "process 0 1 1 node python\n");
    g_autoptr(GString) twice = fixture_process_file(job->str);
    g_autoptr(Process) damaged = process_parse(twice->str, twice->len, "p.rec", NULL);
    g_assert_true(damaged->is_damaged);
}

/* Random pairs of ranks make communicators in turn, all with one id. */
static void test_fixed_ids_are_told_apart(void)
{
    enum { RANKS = 5, TURNS = 30 };
    g_autoptr(GRand) random = fixture_random();
    int pairs[TURNS][2];
    for (int turn = 0; turn < TURNS; turn++) {
        pairs[turn][0] = g_rand_int_range(random, 0, RANKS - 1);
        pairs[turn][1] = g_rand_int_range(random, pairs[turn][0] + 1, RANKS);
    }
    g_autoptr(GString) records = g_string_new(NULL);
    for (int rank = 0; rank < RANKS; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append(job, "settings NCCL_COMM_ID=node:4000\n");
        for (int at = 0, made = 0; at < 2 * TURNS; at++) {
            if (pairs[at / 2][at % 2] != rank)
                continue;
            made++;
            g_string_append_printf(job, "comm %d %d 0 f1 init 0 23007\nmember %d %d 2\n", at, made,
                                   made, at % 2);
        }
        g_string_append(records, job->str);
    }
    g_autoptr(Recording) recording = fixture_recording(records->str);
    g_assert_cmpuint(recording->comms->len, ==, TURNS);
    for (guint i = 0; i < TURNS; i++) {
        const Communicator *comm = recording->comms->pdata[i];
        g_assert_cmpuint(comm->members->len, ==, 2);
        g_assert_cmpint(comm_member(comm, 1)->time_us, ==, comm->first->time_us + 1);
    }
}

static Plan *replay(const Recording *recording)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = fixture_replay(recording, benchmarks, &error);
    g_assert_no_error(error);
    return plan;
}

/* A colour for each rank, or -1. Those of one colour are a communicator. */
static void choose_colours(GRand *random, int ranks, int *colours)
{
    int size = g_rand_int_range(random, 1, ranks + 1);
    int pattern = g_rand_int_range(random, 0, 3);
    for (int rank = 0; rank < ranks; rank++)
        colours[rank] = pattern == 0   ? rank / size
                        : pattern == 1 ? rank % size
                                       : g_rand_int_range(random, -1, 3);
}

static char *say_member(int rank, int leader, int place, int size)
{
    return g_strdup_printf("%d: %d/%d of %d;", rank, place, size, leader);
}

/* Has the rank make its part of a round's communicator, and returns its place in words. */
static char *add_member(GString *job, int *made, int round, const int *colours, int ranks, int rank,
                        bool splits)
{
    int leader = -1;
    int place = 0;
    int size = 0;
    for (int other = ranks - 1; other >= 0; other--) {
        leader = colours[other] == colours[rank] ? other : leader;
        place += colours[other] == colours[rank] && other < rank;
        size += colours[other] == colours[rank];
    }
    int time = 10 * round;
    ++*made;
    g_string_append_printf(job,
                           "comm %d %d 0 %x %s %d 22809\nmember %d %d %d\n"
                           "call %d %d allreduce 64 7 0 -1\nmade %d %d 1\n",
                           time, *made, 100 * round + leader + 1, splits ? "split" : "init", splits,
                           *made, place, size, *made, *made, time + 1, *made);
    return say_member(rank, leader, place, size);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *sorted_and_joined(GPtrArray *texts)
{
    g_ptr_array_sort(texts, compare_strings);
    g_ptr_array_add(texts, NULL);
    return g_strjoinv("\n", (char **)texts->pdata);
}

static char *members_in(const Plan *plan)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    for (guint seq = 0; seq < plan->steps->len; seq++) {
        const Step *step = plan_step(plan, seq);
        for (int rank = 0;
             (step->kind == STEP_INIT || step->kind == STEP_SPLIT) && rank < plan->ranks; rank++) {
            Membership own = plan_membership(plan, step, rank);
            if (own.leader != NO_GROUP)
                g_ptr_array_add(members, say_member(rank, own.leader, own.rank, own.ranks));
        }
    }
    return sorted_and_joined(members);
}

static void test_replay_has_the_jobs_communicators(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 300; trial++) {
        int ranks = g_rand_int_range(random, 1, SLOTS + 1);
        GString *jobs[SLOTS];
        int made[SLOTS] = {0};
        int colours[SLOTS] = {0};
        g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
        for (int rank = 0; rank < ranks; rank++)
            jobs[rank] = fixture_job(rank);
        for (int round = 0; round < 5; round++) {
            bool splits = round && g_rand_boolean(random);
            for (int rank = 0; rank < ranks; rank++) {
                if (colours[rank] >= 0)
                    g_ptr_array_add(members, add_member(jobs[rank], &made[rank], round, colours,
                                                        ranks, rank, splits));
            }
            choose_colours(random, ranks, colours);
        }
        g_autoptr(GString) all = g_string_new(NULL);
        for (int rank = 0; rank < ranks; rank++) {
            g_string_append(all, jobs[rank]->str);
            g_string_free(jobs[rank], TRUE);
        }
        g_autoptr(Recording) recording = fixture_recording(all->str);
        g_autoptr(Plan) plan = replay(recording);
        g_autofree char *expected = sorted_and_joined(members);
        g_autofree char *replayed = members_in(plan);
        g_assert_cmpstr(replayed, ==, expected);
    }
}

/* In each round, a pair makes a communicator and a graph, and destroys both. */
static void add_rounds(GString *all, GRand *random, int rank, int rounds)
{
    g_autoptr(GString) job = fixture_job(rank);
    int time = g_rand_int_range(random, 0, 1000);
    for (int n = 1; n <= rounds; n++, time += g_rand_int_range(random, 10, 300))
        g_string_append_printf(
            job,
            "comm %d %d 0 %x init 0 22809\nmember %d %d 2\ncall %d %d allreduce 64 7 0 -1\n"
            "capture %d %d\ngraph %d %d %d\ngraph_destroy %d %d\ndestroy %d %d\n",
            time, n, 10 * n + rank / 2, n, rank % 2, 2 * n - 1, n, 2 * n, 2 * n - 1, time + 1, n,
            2 * n, time + 2, n, time + 3, n);
    g_string_append(all, job->str);
}

static void test_drifting_ranks_keep_their_order(void)
{
    static const StepKind round[] = {STEP_INIT, STEP_CAPTURE, STEP_GRAPH_DESTROY, STEP_DESTROY};
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 100; trial++) {
        int rounds = g_rand_int_range(random, 2, 9);
        g_autoptr(GString) all = g_string_new(NULL);
        for (int rank = 0; rank < 4; rank++)
            add_rounds(all, random, rank, rounds);
        g_autoptr(Recording) recording = fixture_recording(all->str);
        g_autoptr(Plan) plan = replay(recording);
        g_assert_cmpuint(plan->steps->len, ==, PLAN_SETUP_STEPS + rounds * G_N_ELEMENTS(round));
        for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++)
            g_assert_cmpint(plan_step(plan, seq)->kind, ==,
                            round[(seq - PLAN_SETUP_STEPS) % G_N_ELEMENTS(round)]);
    }
}

/* Ranks 0 and 1 use their pair and a second communicator in one group, long before 2 and 3 have a
 * pair. */
static void test_a_slow_sibling_moves_nothing(void)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < 4; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append_printf(
            job, "comm %d 1 0 %d init 0 22809\nmember 1 %d 2\ncall 1 1 allreduce 64 7 0 -1\n",
            rank < 2 ? 10 : 1000, 1 + rank / 2, rank % 2);
        if (rank < 2)
            g_string_append_printf(
                job,
                "comm 20 2 0 3 init 0 22809\nmember 2 %d 2\ncall 2 2 allreduce 64 7 0 -1\n"
                "group 3 1 2\nmade 30 3 1\ndestroy 40 2\n",
                rank);
        g_string_append(all, job->str);
    }
    g_autoptr(Recording) recording = fixture_recording(all->str);
    g_autoptr(Plan) plan = replay(recording);
    static const StepKind kinds[] = {STEP_INIT, STEP_INIT, STEP_COLLECTIVE, STEP_DESTROY};
    g_assert_cmpuint(plan->steps->len, ==, PLAN_SETUP_STEPS + G_N_ELEMENTS(kinds));
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_assert_cmpint(plan_step(plan, PLAN_SETUP_STEPS + i)->kind, ==, kinds[i]);
    g_assert_cmpint(plan_step(plan, PLAN_SETUP_STEPS)->members.groups, ==, 2);
}

/* Runs of runs of a few calls, each of which is told by its count. */
static void add_loops(GRand *random, GString *calls)
{
    for (int part = g_rand_int_range(random, 1, 6); part--;) {
        gsize start = g_rand_boolean(random) ? calls->len : 0;
        for (int length = g_rand_int_range(random, 1, 4); length--;)
            g_string_append_printf(calls, " %d", g_rand_int_range(random, 1, 4));
        g_autofree char *round = g_strdup(calls->str + start);
        for (int times = g_rand_int_range(random, 0, 3); times--;)
            g_string_append(calls, round);
    }
}

static void test_folding_keeps_the_order(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 200; trial++) {
        g_autoptr(GString) calls = g_string_new(NULL);
        add_loops(random, calls);
        g_autoptr(GString) job = fixture_job(0);
        g_string_append(job, "comm 1 1 0 a init 0 22809\nmember 1 0 1\n");
        for (int call = 1; call <= 3; call++)
            g_string_append_printf(job, "call %d 1 allreduce %d 7 0 -1\n", call, call);
        g_string_append_printf(job, "capture 4%s\ngraph 2 1 4\n", calls->str);
        g_autoptr(Recording) recording = fixture_recording(job->str);
        g_autoptr(Plan) plan = replay(recording);
        const Step *capture = plan_step(plan, plan->steps->len - 1);
        g_autoptr(GString) replayed = g_string_new(NULL);
        for (int i = 0; i < capture->op_count; i++) {
            const Op *op = &plan_ops(plan, capture)[i];
            for (int call = 0; call < op->calls; call++)
                g_string_append_printf(replayed, " %d", (int)(op->bytes / (int64_t)sizeof(float)));
        }
        g_assert_cmpstr(replayed->str, ==, calls->str);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/recording/any-cut-or-damage", test_any_cut_or_damage);
    g_test_add_func("/recording/unknown-record-is-skipped", test_unknown_record_is_skipped);
    g_test_add_func("/recording/fixed-ids-are-told-apart", test_fixed_ids_are_told_apart);
    g_test_add_func("/recording/drifting-ranks-keep-their-order",
                    test_drifting_ranks_keep_their_order);
    g_test_add_func("/recording/replay-has-the-jobs-communicators",
                    test_replay_has_the_jobs_communicators);
    g_test_add_func("/recording/a-slow-sibling-moves-nothing", test_a_slow_sibling_moves_nothing);
    g_test_add_func("/recording/folding-keeps-the-order", test_folding_keeps_the_order);
    return g_test_run();
}
