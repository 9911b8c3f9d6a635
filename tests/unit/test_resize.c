/* A replay at another size is the replay of the same job, recorded at that size. */
#include "fixture.h"
#include "recordings.h"

#include "benchmarks.h"
#include "replay/replay.h"

typedef enum { NO_SENDS, RING, BACKWARD_RING, CHAIN, SCATTER, GATHER, PATTERNS } Pattern;

typedef struct {
    int tp, dp, pp;
    Pattern along_dp; /* on its own communicator, or else on the world */
    bool uses_world;
} Grid;

static bool sends_along(const Grid *grid, int from, int to)
{
    const bool sends[PATTERNS] = {[RING] = to == (from + 1) % grid->dp,
                                  [BACKWARD_RING] = from == (to + 1) % grid->dp,
                                  [CHAIN] = to == from + 1,
                                  [SCATTER] = from == 0 && to != 0,
                                  [GATHER] = from != 0 && to == 0};
    return sends[grid->along_dp];
}

static void add_call(GString *job, int *calls, int comm, const char *op, int peer)
{
    ++*calls;
    g_string_append_printf(job, "call %d %d %s 64 7 0 %d\nmade %d %d 1\n", *calls, comm, op, peer,
                           100 + *calls, *calls);
}

/* Its communicators are the world, tp, dp and pp, and its stages send to each other on the world.
 */
static char *rank_of(const Grid *grid, int rank)
{
    int stage = grid->tp * grid->dp;
    int along = rank / grid->tp % grid->dp;
    const int comms[][3] = {{0, rank, stage * grid->pp},
                            {1000 + rank / grid->tp, rank % grid->tp, grid->tp},
                            {2000 + rank - along * grid->tp, along, grid->dp},
                            {3000 + rank % stage, rank / stage, grid->pp}};
    GString *job = fixture_job(rank);
    int calls = 0;
    for (int i = 0; i < 4; i++)
        g_string_append_printf(job, "comm %d %d 0 %d init 0 22809\nmember %d %d %d\n", 10 * (i + 1),
                               i + 1, comms[i][0] + 1, i + 1, comms[i][1], comms[i][2]);
    for (int other = 0; other < grid->dp; other++) {
        int comm = grid->uses_world ? 1 : 3;
        int peer = grid->uses_world ? rank + (other - along) * grid->tp : other;
        if (sends_along(grid, along, other))
            add_call(job, &calls, comm, "send", peer);
        if (sends_along(grid, other, along))
            add_call(job, &calls, comm, "recv", peer);
    }
    if (rank / stage + 1 < grid->pp)
        add_call(job, &calls, 1, "send", rank + stage);
    if (rank >= stage)
        add_call(job, &calls, 1, "recv", rank - stage);
    return g_string_free(job, FALSE);
}

/* Each rank's group in each communicator, and every send. */
static const char *replay_of(Grid grid, int ranks)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (int rank = 0; rank < grid.tp * grid.dp * grid.pp; rank++) {
        g_autofree char *job = rank_of(&grid, rank);
        g_string_append(all, job);
    }
    g_autoptr(Recording) recording = fixture_recording(all->str);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) layout = g_string_new(NULL);
    const ReplayRequest request = {ranks, "group2", layout, NULL};
    g_autoptr(Plan) plan = fixture_replay(recording, &request, benchmarks, &error);
    g_assert_no_error(error);
    g_autoptr(StringSet) facts = string_set_new();
    for (guint comm = 0; comm < plan->groups->len; comm++) {
        for (int rank = 0; rank < ranks; rank++)
            string_set_add(facts, text_format("%u:%d/%d", comm, rank,
                                              groups_leader(plan->groups->pdata[comm], rank)));
    }
    for (guint i = 0; i < plan->ops->len; i++) {
        const Op *op = &g_array_index(plan->ops, Op, i);
        string_set_add(facts, text_format("%d:%d>%d", op->comm, op->root, op->to));
    }
    return string_set_join(facts, " ");
}

static void test_any_grid(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 80; i++) {
        Grid recorded = {g_rand_int_range(random, 1, 4), g_rand_int_range(random, 3, 6),
                         g_rand_int_range(random, 1, 4), g_rand_int_range(random, 0, PATTERNS),
                         g_rand_boolean(random)};
        Grid wanted = recorded;
        wanted.dp = g_rand_int_range(random, 3, 10);
        int ranks = wanted.tp * wanted.dp * wanted.pp;
        g_assert_cmpstr(replay_of(recorded, ranks), ==, replay_of(wanted, ranks));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/resize/any-grid", test_any_grid);
    return g_test_run();
}
