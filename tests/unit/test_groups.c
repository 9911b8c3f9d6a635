/* Who is in which group, against a plain statement of the rules. */
#include "model/plan.h"

#define MOST_RANKS 24

static char *describe(int ranks, Grouping grouping)
{
    g_autoptr(Plan) plan = plan_new(ranks);
    plan_add(plan, (Step){.kind = STEP_INIT, .members = grouping});
    GString *text = g_string_new(NULL);
    for (int rank = 0; rank < ranks; rank++) {
        int leader = plan_membership(plan, plan_step(plan, PLAN_SETUP_STEPS), rank).leader;
        g_string_append_c(text, leader == NO_GROUP ? '-' : (char)('0' + leader));
    }
    return g_string_free(text, FALSE);
}

static void test_examples(void)
{
    const struct {
        Grouping grouping;
        const char *leaders;
    } examples[] = {
        {{.groups = 2}, "00004444"},
        {{.groups = 3}, "00033366"},
        {{.stride = 4}, "01230123"},
        {{.groups = 2, .stride = 2}, "01014545"},
        {{.ranks = {1, {{0, 1}}}, .groups = 2}, "01------"},
        {{.ranks = {2, {{6, 7}, {1, 2}}}, .stride = 2}, "-12---12"},
        {{.ranks = {1, {{5, 7}}}, .alone = true}, "-----567"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *leaders = describe(8, examples[i].grouping);
        g_assert_cmpstr(leaders, ==, examples[i].leaders);
    }
}

/* Gives each rank a colour within its parent's, as ncclCommSplit takes it; -1 for none. */
static void colour(int *colours, int ranks, const Grouping *grouping)
{
    int made[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++) {
        int fellows[MOST_RANKS];
        int count = 0;
        for (int other = 0; other < ranks; other++) {
            if (colours[other] == colours[rank] && rank_set_has(&grouping->ranks, other))
                fellows[count++] = other;
        }
        made[rank] = -1;
        for (int at = 0, place = 0; colours[rank] >= 0 && at < count; at++) {
            int run = at * grouping->groups / count;
            place = at && run == (at - 1) * grouping->groups / count ? place + 1 : 0;
            if (fellows[at] == rank)
                made[rank] = colours[rank] * 100 + run * 10 + place % grouping->stride;
        }
    }
    memcpy(colours, made, ranks * sizeof *made);
}

static void check_rank(const Plan *plan, const Step *step, const int *before, const int *after,
                       int rank)
{
    Membership found = plan_membership(plan, step, rank);
    g_assert_cmpint(found.leader == NO_GROUP, ==, after[rank] < 0);
    int count = 0;
    for (int other = 0, in_parent = 0; after[rank] >= 0 && other < plan->ranks; other++) {
        bool is_fellow = after[other] == after[rank];
        if (is_fellow && !count)
            g_assert_cmpint(found.leader, ==, other);
        if (other == rank)
            g_assert_cmpint(found.rank, ==, count);
        if (step->kind == STEP_SHRINK && before[other] == before[rank])
            g_assert_cmpint(rank_set_has(&found.of_parent, in_parent++), ==, is_fellow);
        count += is_fellow;
    }
    g_assert_true(!count ||
                  (found.ranks == count && plan_smallest_group(plan, step->comm) <= count));
}

static void test_chains(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int trial = 0; trial < 2000; trial++) {
        int ranks = g_rand_int_range(random, 1, MOST_RANKS + 1);
        int colours[MOST_RANKS] = {0};
        g_autoptr(Plan) plan = plan_new(ranks);
        for (int comm = 0; comm < 3; comm++) {
            Step step = {.kind = comm == 2 ? STEP_SHRINK
                                 : comm    ? STEP_SPLIT
                                           : STEP_INIT,
                         .comm = comm,
                         .parent = comm - 1};
            Grouping *members = &step.members;
            members->groups = comm == 2 ? 1 : g_rand_int_range(random, 1, 4);
            members->stride = comm == 2 ? 1 : g_rand_int_range(random, 1, 4);
            members->ranks.count = g_rand_int_range(random, 0, 4);
            for (int i = 0; i < members->ranks.count; i++) {
                members->ranks.ranges[i].first = g_rand_int_range(random, 0, ranks);
                members->ranks.ranges[i].last =
                    g_rand_int_range(random, members->ranks.ranges[i].first, ranks);
            }
            int before[MOST_RANKS];
            memcpy(before, colours, sizeof before);
            colour(colours, ranks, members);
            plan_add(plan, step);
            for (int rank = 0; rank < ranks; rank++)
                check_rank(plan, &step, before, colours, rank);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/groups/examples", test_examples);
    g_test_add_func("/groups/chains", test_chains);
    return g_test_run();
}
