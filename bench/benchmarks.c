#include "benchmarks.h"

#include "results/results.h"
#include "tables/step_table.h"

#define ADDRESS_OF(name) &name##_benchmark,
const Benchmark *const benchmarks[] = {BENCHMARK_TABLE(ADDRESS_OF) NULL};

/* NULL for a workload, which may have a benchmark's name. */
static const Benchmark *benchmark_of(const CaseResult *item)
{
    const Benchmark *const *benchmark = benchmarks;
    while (*benchmark && !g_str_equal((*benchmark)->name, item->key.bench))
        benchmark++;
    return *case_first_facts(item)->workload ? NULL : *benchmark;
}

void benchmarks_write_tables(const GPtrArray *cases, GString *out)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cases->len; i++) {
        CaseResult *item = cases->pdata[i];
        g_autofree char *name = g_strconcat(benchmark_of(item) ? "+" : "-", item->key.bench, NULL);
        GPtrArray *table = g_hash_table_lookup(by_name, name);
        if (!table) {
            table = g_ptr_array_new();
            g_ptr_array_add(tables, table);
            g_hash_table_insert(by_name, g_steal_pointer(&name), table);
        }
        g_ptr_array_add(table, item);
    }
    for (guint i = 0; i < tables->len; i++) {
        const GPtrArray *table = tables->pdata[i];
        const Benchmark *benchmark = benchmark_of(table->pdata[0]);
        g_string_append_c(out, '\n');
        (benchmark ? benchmark->summarise : step_table_write)(table, out);
    }
}
