/* Which GPU each rank gets, which ranks a case takes, and what `auto` makes of them. */
#include "fixture.h"
#include "sites.h"

#include "model/fabric.h"

static void test_gpus_of_a_case(void)
{
    static const struct {
        const char *job;
        int ranks, gpus;
        const char *taken;
    } cases[] = {
        {"0ABC 0ABC 0ABC", 3, 3, "0A 0B 0C"},            /* mpirun: every rank sees all */
        {"0B 0A 1B 1A", 4, 4, "0B 0A 1B 1A"},            /* a scheduler: each sees its own */
        {"0A 0A 0B 0B", 2, 2, "0A 0B"},                  /* two tasks for each GPU */
        {"0AB 0AB 0AB 0AB 0AB", 5, 2, "0A 0B 0A 0B 0A"}, /* more ranks than GPUs */
        {"0AB 0AB 0AB 1AB 1AB 1AB", 4, 4, "0A 0B 1A 1B"},
        {"0AB 0A", 2, 2, "0B 0A"},
        {"0ABCD 0ABCD", 2, 2, "0A 0B"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Site *site = site_of(cases[i].job, 0);
        g_autoptr(Site) members = site_part(site, 0, cases[i].ranks);
        g_autoptr(GString) taken = g_string_new(NULL);
        for (int rank = 0; rank < members->size; rank++)
            g_string_append_printf(taken, "%s%s", rank ? " " : "", members->seats[rank].gpu.uuid);
        g_assert_cmpstr(taken->str, ==, cases[i].taken);
        g_assert_cmpint(site->gpus, ==, cases[i].gpus);
        site_free(site);
    }
}

static void test_auto_fabric(void)
{
    static const struct {
        const char *job;
        int hcas;
        Fabric plain, for_hcas;
    } cases[] = {
        {"0AB 0AB", 0, FABRIC_NATIVE, FABRIC_EMULATED_IB},
        {"0A 0A", 0, FABRIC_SOCKET, FABRIC_EMULATED_IB},
        {"0AB 0AB", 4, FABRIC_NATIVE, FABRIC_IB},
        {"0A 1A", 4, FABRIC_NATIVE, FABRIC_NATIVE},
        {"0A 0A 1A", 4, FABRIC_SOCKET, FABRIC_IB},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Site *site = site_of(cases[i].job, cases[i].hcas);
        Layout layout = site_layout(site, site->size);
        g_assert_cmpint(layout_fabric(&layout, false), ==, cases[i].plain);
        g_assert_cmpint(layout_fabric(&layout, true), ==, cases[i].for_hcas);
        site_free(site);
    }
}

static void test_any_job(void)
{
    static const char *const views[] = {"0A", "0B", "0AB", "0BC", "0ABC", "1A", "1AB"};
    g_autoptr(GRand) random = fixture_random();
    for (int trial = 0; trial < 300; trial++) {
        g_autoptr(GString) job = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, MOST_RANKS); left > 0; left--)
            g_string_append_printf(job, "%s%s", job->len ? " " : "",
                                   views[g_rand_int_range(random, 0, G_N_ELEMENTS(views))]);
        Site *site = site_of(job->str, 0);
        /* Rank 0 writes the results, so it is in every case. No GPU is shared while one is idle. */
        g_assert_cmpint(site->seats[0].order, ==, 0);
        for (int ranks = 1; ranks <= site->size; ranks++) {
            g_autoptr(Site) members = site_part(site, 0, ranks);
            g_assert_cmpint(members->size, ==, ranks);
            g_assert_true((site_layout(site, ranks).most_on_a_gpu == 1) == (ranks <= site->gpus));
        }
        site_free(site);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/site/gpus-of-a-case", test_gpus_of_a_case);
    g_test_add_func("/site/auto-fabric", test_auto_fabric);
    g_test_add_func("/site/any-job", test_any_job);
    return g_test_run();
}
