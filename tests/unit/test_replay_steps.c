/* Turning a recording into a workload. */
#include "fixture.h"
#include "recordings.h"

#include "benchmarks.h"

#define SLOTS 12

static Plan *replay(const Recording *recording)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = fixture_replay(recording, &(ReplayRequest){0}, benchmarks, &error);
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
    static const StepKind kinds[] = {STEP_INIT, STEP_INIT, STEP_COLLECTIVE, STEP_DESTROY,
                                     STEP_DESTROY};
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
        const Step *capture = plan_step(plan, PLAN_SETUP_STEPS + 1);
        g_autoptr(GString) replayed = g_string_new(NULL);
        for (int i = 0; i < capture->op_count; i++) {
            const Op *op = &plan_ops(plan, capture)[i];
            for (int call = 0; call < op->calls; call++)
                g_string_append_printf(replayed, " %d", (int)(op->bytes / (int64_t)sizeof(float)));
        }
        g_assert_cmpstr(replayed->str, ==, calls->str);
    }
}

/* A random job. Each action has a number: the count of its call, or its communicator's max_ctas. */
enum { JOB_RANKS = 5, JOB_ACTIONS = 40 };

typedef enum { INIT, ALLREDUCE, SEND, CAPTURE, GRAPH_DESTROY, DESTROY } ActionKind;

typedef struct {
    ActionKind kind;
    int target;     /* the action that made its communicator, or the graph that it destroys */
    unsigned ranks; /* a bit for each that takes part */
    int from, to;
    int end;                    /* the action that ends what this made, or 0 */
    int64_t time_us[JOB_RANKS]; /* when each came to it */
} Action;

static bool is_end(const Action *action)
{
    return action->kind == DESTROY || action->kind == GRAPH_DESTROY;
}

static int random_member(GRand *random, unsigned ranks)
{
    for (;;) {
        int rank = g_rand_int_range(random, 0, JOB_RANKS);
        if (ranks >> rank & 1)
            return rank;
    }
}

static Action random_action(GRand *random, const Action *job, int number)
{
    int target = g_rand_int_range(random, 0, number);
    const Action *made = &job[target];
    Action action = {.kind = g_rand_int_range(random, ALLREDUCE, GRAPH_DESTROY + 1),
                     .target = target,
                     .ranks = made->ranks};
    if (!target || made->end || (made->kind != INIT && made->kind != CAPTURE))
        return (Action){.kind = INIT, .ranks = g_rand_int_range(random, 1, 1 << JOB_RANKS)};
    if (made->kind == CAPTURE) {
        action.kind = GRAPH_DESTROY;
    } else if (action.kind == SEND) {
        action.from = random_member(random, made->ranks);
        action.to = random_member(random, made->ranks);
        action.ranks = 1U << action.from | 1U << action.to;
    } else if (action.kind == GRAPH_DESTROY) {
        action.kind = DESTROY;
        for (int i = 1; i < number; i++) {
            if (job[i].kind == CAPTURE && job[i].target == target && !job[i].end)
                action.kind = ALLREDUCE;
        }
    }
    return action;
}

/* Ranks go at their own pace, and wait for each other only inside an init. */
static void make_random_job(GRand *random, Action *job)
{
    int64_t clocks_us[JOB_RANKS] = {0};
    job[0] = (Action){0};
    for (int number = 1; number < JOB_ACTIONS; number++) {
        Action *action = &job[number];
        do
            *action = random_action(random, job, number);
        while (action->kind == INIT && number > 1 && g_rand_int_range(random, 0, 4));
        if (is_end(action))
            job[action->target].end = number;
        int64_t last_us = 0;
        for (int rank = 0; rank < JOB_RANKS; rank++) {
            clocks_us[rank] += g_rand_int_range(random, 1, 100 << rank);
            action->time_us[rank] = clocks_us[rank];
            last_us = action->ranks >> rank & 1 ? MAX(last_us, clocks_us[rank]) : last_us;
        }
        for (int rank = 0; action->kind == INIT && rank < JOB_RANKS; rank++)
            clocks_us[rank] = action->ranks >> rank & 1 ? last_us : clocks_us[rank];
    }
}

static int place_among(unsigned ranks, int rank)
{
    return __builtin_popcount(ranks & ((1U << rank) - 1));
}

static void add_random_rank(GString *all, const Action *job, int rank)
{
    g_autoptr(GString) own = fixture_job(rank);
    int handles[JOB_ACTIONS] = {0};
    int comms = 0;
    int calls = 0;
    int graphs = 0;
    for (int n = 1; n < JOB_ACTIONS; n++) {
        const Action *action = &job[n];
        int time = (int)action->time_us[rank];
        int target = handles[action->target];
        unsigned members = job[action->target].ranks;
        if (!(action->ranks >> rank & 1))
            continue;
        if (action->kind == INIT) {
            handles[n] = ++comms;
            g_string_append_printf(own, "comm %d %d 0 %x init 0 22809 max_ctas %d\n", time, comms,
                                   n, n);
            g_string_append_printf(own, "member %d %d %d\n", comms,
                                   place_among(action->ranks, rank),
                                   __builtin_popcount(action->ranks));
        } else if (is_end(action)) {
            g_string_append_printf(own, "%s %d %d\n",
                                   action->kind == DESTROY ? "destroy" : "graph_destroy", time,
                                   target);
        } else if (action->kind == CAPTURE) {
            handles[n] = ++graphs;
            calls += 2;
            g_string_append_printf(
                own, "call %d %d allreduce %d 7 0 -1\ncapture %d %d\ngraph %d %d %d\n", calls - 1,
                target, n, calls, calls - 1, time, graphs, calls);
        } else {
            bool sends = rank == action->from;
            const char *word = action->kind == ALLREDUCE ? "allreduce" : sends ? "send" : "recv";
            calls++;
            g_string_append_printf(own, "call %d %d %s %d 7 0 %d\nmade %d %d 1\n", calls, target,
                                   word, n, place_among(members, sends ? action->to : action->from),
                                   time, calls);
        }
    }
    g_string_append(all, own->str);
}

/* Where each action stands in the replay. No plan is made if it would use what has ended. */
static void find_positions(const Action *job, guint *positions)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < JOB_RANKS; rank++)
        add_random_rank(all, job, rank);
    g_autoptr(Recording) recording = fixture_recording(all->str);
    g_autoptr(Plan) plan = replay(recording);
    /* The ends of what the job left come after those. */
    const guint steps = PLAN_SETUP_STEPS + JOB_ACTIONS - 1;
    g_assert_cmpuint(plan->steps->len, >=, steps);
    int comms[JOB_ACTIONS] = {0};
    int graphs[JOB_ACTIONS] = {0};
    for (guint seq = PLAN_SETUP_STEPS; seq < steps; seq++) {
        const Step *step = plan_step(plan, seq);
        int number = step->op_count ? (int)plan_ops(plan, step)->bytes / 4 : 0;
        if (step->kind == STEP_INIT)
            number = comms[step->comm] = step->config.max_ctas.value;
        else if (step->kind == STEP_CAPTURE)
            graphs[step->graph] = number;
        else if (step->kind == STEP_DESTROY)
            number = job[comms[step->comm]].end;
        else if (step->kind == STEP_GRAPH_DESTROY)
            number = job[graphs[step->graph]].end;
        positions[number] = seq;
    }
}

static bool comes_before_on_a_rank(const Action *a, const Action *b)
{
    for (int rank = 0; rank < JOB_RANKS; rank++) {
        if ((a->ranks & b->ranks) >> rank & 1 && a->time_us[rank] < b->time_us[rank])
            return true;
    }
    return false;
}

/* Two ends may change places, and so may an init and what is no end. */
static void test_each_rank_keeps_its_order(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 300; trial++) {
        Action job[JOB_ACTIONS];
        guint positions[JOB_ACTIONS] = {0};
        make_random_job(random, job);
        find_positions(job, positions);
        for (int a = 1; a < JOB_ACTIONS; a++) {
            for (int b = a + 1; b < JOB_ACTIONS; b++) {
                int ends = is_end(&job[a]) + is_end(&job[b]);
                bool has_init = job[a].kind == INIT || job[b].kind == INIT;
                if (job[a].ranks & job[b].ranks && (ends == 1 || (!ends && !has_init)))
                    g_assert_cmpuint(positions[a], <, positions[b]);
            }
        }
    }
}

/* Each rank puts off its destroys as it likes, so no one order suits them all. */
static void test_nothing_ends_before_a_ranks_earlier_calls(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 300; trial++) {
        Action job[JOB_ACTIONS];
        guint positions[JOB_ACTIONS] = {0};
        make_random_job(random, job);
        for (int n = 1; n < JOB_ACTIONS; n++) {
            for (int rank = 0; job[n].kind == DESTROY && rank < JOB_RANKS; rank++)
                job[n].time_us[rank] += g_rand_int_range(random, 0, 10000);
        }
        find_positions(job, positions);
        for (int a = 1; a < JOB_ACTIONS; a++) {
            for (int b = 1; b < JOB_ACTIONS; b++) {
                if (!is_end(&job[a]) && is_end(&job[b]) && comes_before_on_a_rank(&job[a], &job[b]))
                    g_assert_cmpuint(positions[a], <, positions[b]);
            }
        }
    }
}

static Plan *replay_records(const char *records)
{
    g_autoptr(Recording) recording = fixture_recording(records);
    return replay(recording);
}

/* The steps after the setup, by name. */
static void assert_steps(const char *records, const char *expected)
{
    g_autoptr(Plan) plan = replay_records(records);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint seq = PLAN_SETUP_STEPS; seq < plan->steps->len; seq++)
        g_string_append_printf(names, " %s", plan_step(plan, seq)->name);
    g_assert_cmpstr(names->str + 1, ==, expected);
}

/* Ranks 0 and 1 wait long inside the world's init. Only 2 and 3 have the pair. */
static void test_a_destroy_overtakes_no_call_of_other_ranks(void)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < 4; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append_printf(job, "comm %d 1 0 a init 0 22809\nmember 1 %d 4\n",
                               rank < 2 ? 10 : 1000, rank);
        if (rank < 2)
            g_string_append_printf(job, "call 1 1 %s 64 7 -1 %d\nmade 1100 1 1\n",
                                   rank ? "recv" : "send", 1 - rank);
        else
            g_string_append_printf(
                job, "comm 1050 2 0 b init 0 22809\nmember 2 %d 2\ndestroy 1200 2\n", rank - 2);
        g_string_append(all, job->str);
    }
    assert_steps(all->str, "init init send destroy destroy");
}

static void test_a_graph_that_a_rank_keeps_stays(void)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append_printf(
            all,
            "%scomm 1 1 0 a init 0 22809\nmember 1 %d 2\n"
            "call 1 1 allreduce 64 7 0 -1\ncapture 2 1\ngraph 2 1 2\n%smade 4 1 1\n",
            job->str, rank, rank ? "" : "graph_destroy 3 1\n");
    }
    assert_steps(all->str, "init capture allreduce graph_destroy destroy");
}

/* The first graph went with its communicator, and the job lets go of it only later. */
static void test_a_late_graph_destroy_ends_no_other_graph(void)
{
    g_autoptr(GString) job = fixture_job(0);
    g_string_append(job, "comm 1 1 0 a init 0 22809\nmember 1 0 1\ncall 1 1 allreduce 64 7 0 -1\n"
                         "capture 2 1\ngraph 2 1 2\nabort 3 1\n"
                         "comm 4 2 0 b init 0 22809\nmember 2 0 1\ncall 3 2 allreduce 64 7 0 -1\n"
                         "capture 4 3\ngraph 5 2 4\ngraph_destroy 6 1\nmade 7 3 1\n");
    assert_steps(job->str,
                 "init capture graph_destroy abort init capture allreduce graph_destroy destroy");
}

static void test_a_send_of_nothing_still_connects(void)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_autoptr(GString) job = fixture_job(rank);
        g_string_append_printf(all,
                               "%scomm 1 1 0 a init 0 22809\nmember 1 %d 2\n"
                               "call 1 1 %s 0 7 -1 %d\nmade 2 1 1\n",
                               job->str, rank, rank ? "recv" : "send", 1 - rank);
    }
    assert_steps(all->str, "init send destroy");
}

/* It makes an all-reduce, a ring of sends and a captured all-reduce, each as one NCCL group. */
static void test_one_process_makes_one_call_a_gpu(void)
{
    g_autoptr(GString) job = g_string_new("process 0 1 -1 node python\n");
    for (int gpu = 0; gpu < 4; gpu++)
        g_string_append_printf(job, "comm 1 %d %d a init 0 22809\nmember %d %d 4\n", gpu + 1, gpu,
                               gpu + 1, gpu);
    for (int gpu = 0; gpu < 4; gpu++) {
        g_string_append_printf(job, "call %d %d allreduce 64 7 0 -1\n", 3 * gpu + 1, gpu + 1);
        g_string_append_printf(job, "call %d %d send 64 7 -1 %d\n", 3 * gpu + 2, gpu + 1,
                               (gpu + 1) % 4);
        g_string_append_printf(job, "call %d %d recv 64 7 -1 %d\n", 3 * gpu + 3, gpu + 1,
                               (gpu + 3) % 4);
    }
    g_string_append(job, "group 13 1 4 7 10\nmade 2 13 1\ngroup 14 2 3 5 6 8 9 11 12\nmade 3 14 1\n"
                         "capture 15 13\ngraph 4 1 15\n");
    assert_steps(job->str, "init allreduce send send send send capture graph_destroy destroy");
    g_autoptr(Plan) plan = replay_records(job->str);
    for (guint seq = PLAN_SETUP_STEPS + 1; seq < plan->steps->len - 2; seq++) {
        g_assert_cmpint(plan_step(plan, seq)->op_count, ==, 1);
        g_assert_cmpint(plan_ops(plan, plan_step(plan, seq))->calls, ==, 1);
    }
}

/* Two graphs take turns, but for a while five are alive, and one graph has another call. */
static Plan *replay_graph_cycles(int cycles)
{
    g_autoptr(GString) job = fixture_job(0);
    g_string_append(job, "comm 1 1 0 a init 0 22809\nmember 1 0 1\ncall 1 1 allreduce 64 7 0 -1\n"
                         "call 2 1 allgather 64 7 0 -1\ncapture 3 1\ncapture 4 1 1\ncapture 5 2\n");
    g_autoptr(GRand) random = fixture_random();
    for (int made = 1, ended = 0, time = 2; made <= cycles; made++) {
        int capture = made == cycles - 10 ? 5 : g_rand_int_range(random, 3, 5);
        g_string_append_printf(job, "graph %d %d %d\nlaunch %d %d\n", time, made, capture, time,
                               made);
        for (time++; ended < made && (made < cycles / 2 || made >= cycles / 2 + 4); time++)
            g_string_append_printf(job, "graph_destroy %d %d\n", time, ++ended);
    }
    return replay_records(job->str);
}

static void test_graph_cycles_are_cut_only_to_run(void)
{
    g_autoptr(Plan) whole = replay_graph_cycles(1000);
    g_assert_cmpuint(whole->steps->len, ==, PLAN_SETUP_STEPS + 2 + 3 * 1000);

    g_autoptr(Plan) cut = replay_graph_cycles(30000);
    int live = 0;
    int most = 0;
    bool has_allgather = false;
    for (guint seq = 0; seq < cut->steps->len; seq++) {
        const Step *step = plan_step(cut, seq);
        live += (step->kind == STEP_CAPTURE) - (step->kind == STEP_GRAPH_DESTROY);
        most = MAX(most, live);
        has_allgather |= step->op_count && plan_ops(cut, step)->collective == COLLECTIVE_ALLGATHER;
    }
    g_assert_cmpuint(cut->steps->len, <, 100);
    g_assert_cmpint(most, ==, 5);
    g_assert_cmpint(live, ==, 0);
    g_assert_true(has_allgather);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replay/drifting-ranks-keep-their-order",
                    test_drifting_ranks_keep_their_order);
    g_test_add_func("/replay/replay-has-the-jobs-communicators",
                    test_replay_has_the_jobs_communicators);
    g_test_add_func("/replay/a-slow-sibling-moves-nothing", test_a_slow_sibling_moves_nothing);
    g_test_add_func("/replay/folding-keeps-the-order", test_folding_keeps_the_order);
    g_test_add_func("/replay/each-rank-keeps-its-order", test_each_rank_keeps_its_order);
    g_test_add_func("/replay/nothing-ends-before-a-ranks-earlier-calls",
                    test_nothing_ends_before_a_ranks_earlier_calls);
    g_test_add_func("/replay/a-destroy-overtakes-no-call-of-other-ranks",
                    test_a_destroy_overtakes_no_call_of_other_ranks);
    g_test_add_func("/replay/a-graph-that-a-rank-keeps-stays",
                    test_a_graph_that_a_rank_keeps_stays);
    g_test_add_func("/replay/a-late-graph-destroy-ends-no-other-graph",
                    test_a_late_graph_destroy_ends_no_other_graph);
    g_test_add_func("/replay/a-send-of-nothing-still-connects",
                    test_a_send_of_nothing_still_connects);
    g_test_add_func("/replay/graph-cycles-are-cut-only-to-run",
                    test_graph_cycles_are_cut_only_to_run);
    g_test_add_func("/replay/one-process-makes-one-call-a-gpu",
                    test_one_process_makes_one_call_a_gpu);
    return g_test_run();
}
