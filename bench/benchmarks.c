#include "benchmarks.h"

#include "base/lists.h"
#include "results/results.h"
#include "tables/summary.h"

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
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = lists_new(g_str_hash, g_str_equal, g_free);
    FOR_EACH (CaseResult, item, cases)
        lists_add(by_name, g_strdup_printf("%d %s", !benchmark_of(item), item->key.bench), item,
                  tables);
    FOR_EACH (const GPtrArray, table, tables) {
        const Benchmark *benchmark = benchmark_of(table->pdata[0]);
        g_string_append_c(out, '\n');
        if (benchmark)
            benchmark->summarise(table, out);
        else
            step_table_write(table, out);
    }
}
