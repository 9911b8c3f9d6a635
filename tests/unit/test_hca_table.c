/* The conclusions under the HCA table, from rows that only a cluster could produce. */
#include "fixture.h"

#include "benchmarks.h"

#include <stdlib.h>

/* The second node has only two HCAs. Bandwidth all but stops growing at two. */
static void on_two_nodes(Row *row)
{
    static const char *const used[] = {[1] = "a:1", [2] = "a:1 b:1", [4] = "a:1 b:1 c:1 d:1"};
    static const int64_t gb_per_s[] = {[1] = 20, [2] = 39, [4] = 40};
    long hcas = strtol(strrchr(row->params, '=') + 1, NULL, 10);
    row->fabric = "native";
    row->nodes = 2;
    row->facts.host = row->rank ? "second" : "first";
    row->facts.hcas = used[row->rank ? MIN(hcas, 2) : hcas];
    row->facts.channels = 2 * hcas;
    row->facts.gpudirect = "on";
    if (g_str_equal(row->step, "bandwidth"))
        row->bus_bytes_per_s = gb_per_s[hcas] * 1000000000;
}

static void on_one_node(Row *row)
{
    on_two_nodes(row);
    row->fabric = "ib";
    row->nodes = 1;
    row->facts.host = "first";
}

static void stuck_on_one_hca(Row *row)
{
    on_two_nodes(row);
    row->facts.hcas = "a:1";
}

/* Between them the ranks use more HCAs, but each of these one-GPU nodes still uses one. */
static void one_hca_per_rank(Row *row)
{
    on_one_node(row);
    row->facts.hcas = row->rank && row->facts.channels > 2 ? "b:1" : "a:1";
}

static char *table_of(void (*edit)(Row *))
{
#define STEPS(mib)                                                                                 \
    "init#1=500 allreduce#1=0 init#2=10 allreduce#2=0 allreduce_large#2=" mib " bandwidth=0"
    g_autoptr(Results) results = fixture_results(
        RUNS({"2.28.9", STEPS("30,40"), .params = "comms=2 hcas=1", .edit = edit},
             {"2.28.9", STEPS("60,80"), .params = "comms=2 hcas=2", .edit = edit},
             {"2.28.9", STEPS("160,80"), .params = "comms=2 hcas=4", .edit = edit}));
    GString *out = g_string_new(NULL);
    ib_hca_sweep_benchmark.summarise(results->cases, out);
    return g_string_free(out, FALSE);
}

static void test_cluster(void)
{
    g_autofree char *table = table_of(on_two_nodes);
    assert_contains(table,
                    "4  2-4 (fewer)         8         on  500.0    170.0     0.0      0.0  40.0");
    assert_contains(table, "from 1 to 4 HCAs, each costs 40.0 MiB of GPU memory");
    assert_contains(table,
                    "The fewest that reach 95% of the best bandwidth: 2 (39.0 of 40.0 GB/s)");
}

static void test_one_node_gives_no_advice(void)
{
    g_autofree char *table = table_of(on_one_node);
    assert_contains(table, "39.0\n");
    assert_lacks(table, "The fewest");
}

static void test_flat_by_accident(void)
{
    g_autofree char *local = table_of(one_hca_per_rank);
    assert_contains(local, "NCCL used 1 in every case");
    g_autofree char *table = table_of(stuck_on_one_hca);
    assert_contains(table, "no cost per HCA can be given, as NCCL used 1 in every case");
    assert_lacks(table, "The fewest");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hca-table/cluster", test_cluster);
    g_test_add_func("/hca-table/one-node-gives-no-advice", test_one_node_gives_no_advice);
    g_test_add_func("/hca-table/flat-by-accident", test_flat_by_accident);
    return g_test_run();
}
