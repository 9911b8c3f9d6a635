/* Discovery and choice of HCAs, and the CPUs next to a GPU, on the machines in tests/machines. */
#include "fixture.h"

#include "sweep/site/hca.h"

#define GPU(bus) "0000:" #bus "a:00.0"

static const char *const eight_gpus[] = {GPU(1), GPU(2), GPU(3), GPU(4), GPU(5),
                                         GPU(6), GPU(7), GPU(8), NULL};
static const char *const two_gpus[] = {GPU(1), GPU(2), NULL};

static hwloc_topology_t load(const char *machine)
{
    g_autofree char *xml = g_test_build_filename(G_TEST_BUILT, machine, "topology.xml", NULL);
    g_setenv("HWLOC_XMLFILE", xml, TRUE);
    hwloc_topology_t topology = topology_load(NULL);
    g_assert_cmpint(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PACKAGE), ==, 2);
    return topology;
}

static GArray *discover(const char *machine)
{
    g_autofree char *root = g_test_build_filename(G_TEST_BUILT, machine, NULL);
    g_setenv("HWLOC_FSROOT", root, TRUE);
    GArray *hcas = hcas_discover_here();
    g_unsetenv("HWLOC_FSROOT");
    return hcas;
}

static void assert_choice(const char *machine, const char *const *gpus, int count,
                          const char *expected)
{
    hwloc_topology_t topology = load(machine);
    g_autoptr(GArray) hcas = discover(machine);
    hcas_keep_usable(hcas, NULL);
    hcas_rank(hcas, topology, gpus);
    g_autofree char *selector = hcas_selector(hcas, count);
    g_assert_cmpstr(selector, ==, expected);
    hwloc_topology_destroy(topology);
}

static void test_spread_over_both_packages(void)
{
    assert_choice("eight-gpus", eight_gpus, 1, "=mlx5_0:1");
    assert_choice("eight-gpus", eight_gpus, 2, "=mlx5_0:1,mlx5_6:1");
    assert_choice("eight-gpus", eight_gpus, 4, "=mlx5_0:1,mlx5_6:1,mlx5_3:1,mlx5_9:1");
}

static void test_storage_comes_last(void)
{
    assert_choice("eight-gpus", eight_gpus, 32,
                  "=mlx5_0:1,mlx5_6:1,mlx5_3:1,mlx5_9:1,mlx5_4:1,mlx5_10:1,mlx5_5:1,mlx5_11:1,"
                  "mlx5_1:1");
}

static void test_the_sites_list_is_kept_to(void)
{
    static const char *const cases[][2] = {
        {"mlx5_1", "=mlx5_1:1,mlx5_10:1,mlx5_11:1"},
        {"=mlx5_1,,mlx5_3:1,mlx5_4:2", "=mlx5_1:1,mlx5_3:1"},
        {"^mlx5_1,mlx5_3:1:0,mlx5_4,mlx5_5,mlx5_6", "=mlx5_0:1,mlx5_9:1"},
        {"^=mlx5_0,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_9,mlx5_1", "=mlx5_10:1,mlx5_11:1"},
        {"mlx5_7,mlx5_9", "=mlx5_9:1"},
        {"mlx5_7", "=mlx5_7:1"},
        {"^", "="},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) hcas = discover("eight-gpus");
        hcas_keep_usable(hcas, cases[i][0]);
        g_autofree char *selector = hcas_selector(hcas, 32);
        g_assert_cmpstr(selector, ==, cases[i][1]);
    }
}

static void test_nearest_to_the_gpus_in_use(void)
{
    assert_choice("eight-gpus", (const char *const[]){GPU(7), GPU(8), NULL}, 3,
                  "=mlx5_10:1,mlx5_11:1,mlx5_6:1");
}

static void test_names_are_exact(void)
{
    assert_choice("prefix-clash", two_gpus, 1, "=mlx5_1:1");
    assert_choice("prefix-clash", two_gpus, 4, "=mlx5_1:1,mlx5_2:1,mlx5_0:1,mlx5_6:1");
    g_autoptr(GArray) hcas = discover("prefix-clash");
    g_assert_cmpuint(hcas->len, ==, 12);
    g_assert_cmpstr(g_array_index(hcas, Hca, 10).name, ==, "mlx5_10");
}

static void test_only_active_ports(void)
{
    assert_choice("port-down", two_gpus, 8, "=ib_b:1");
}

static void test_none(void)
{
    assert_choice("no-hcas", two_gpus, 2, "=");
}

static void test_gpu_that_hwloc_does_not_know(void)
{
    assert_choice("port-down", (const char *const[]){"0009:00:00.0", NULL}, 1, "=ib_b:1");
}

static void test_local_cpus(void)
{
    static const struct {
        const char *gpu;
        unsigned long job, worker;
    } cases[] = {{GPU(1), 3, 1}, {GPU(2), 3, 2}, {GPU(2), 1, 1}, {"0009:00:00.0", 3, 3}};
    hwloc_topology_t topology = load("no-hcas");
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        hwloc_bitmap_from_ulong(cpus, cases[i].job);
        topology_keep_local_cpus(topology, cases[i].gpu, cpus);
        g_assert_cmpuint(hwloc_bitmap_to_ulong(cpus), ==, cases[i].worker);
    }
    hwloc_bitmap_free(cpus);
    hwloc_topology_destroy(topology);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hca/spread-over-both-packages", test_spread_over_both_packages);
    g_test_add_func("/hca/storage-comes-last", test_storage_comes_last);
    g_test_add_func("/hca/nearest-to-the-gpus-in-use", test_nearest_to_the_gpus_in_use);
    g_test_add_func("/hca/names-are-exact", test_names_are_exact);
    g_test_add_func("/hca/only-active-ports", test_only_active_ports);
    g_test_add_func("/hca/none", test_none);
    g_test_add_func("/hca/gpu-that-hwloc-does-not-know", test_gpu_that_hwloc_does_not_know);
    g_test_add_func("/hca/local-cpus", test_local_cpus);
    g_test_add_func("/hca/the-sites-list-is-kept-to", test_the_sites_list_is_kept_to);
    return g_test_run();
}
