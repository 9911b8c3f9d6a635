/* Causes from call stacks, the sums of an explanation, and its file. */
#include "fixture.h"

#include "assets.h"
#include "base/document.h"
#include "launch/launch.h"
#include "profile/causes.h"
#include "profile/explain/explanation.h"
#include "profile/functions.h"
#include "profile/wording.h"

static void test_plain_names(void)
{
    static const char *const names[][2] = {
        {"_ZL12devCommSetupP8ncclComm", "devCommSetup"},
        {"_Z11initChannelP8ncclCommi.part.3", "initChannel"},
        {"_Z19ncclCudaCallocDebugI12ncclGenkRingE12ncclResult_t", "ncclCudaCallocDebug"},
        {"_ZN4heap8allocateEm", "heap::allocate"},
        {"_ZN12_GLOBAL__N_1L4growEv", "grow"},
        {"_ZZL5outervE5inner", "outer"},
        {"plain.cold", "plain"},
        {"_Z99short", "short"},
        {"_Z", "_Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = function_plain_name(names[i][0]);
        g_assert_cmpstr(name, ==, names[i][1]);
    }
    g_autoptr(GRand) random = fixture_random();
    for (int i = 0; i < 2000; i++) {
        g_autofree char *noise = fixture_noise(random, 12, "NZL0123a.");
        g_autofree char *symbol = g_strconcat("_Z", noise, NULL);
        g_autofree char *name = function_plain_name(symbol);
        g_assert_cmpint(*name, !=, '\0');
    }
}

static void test_causes(void)
{
    static const struct {
        const char *call, *callers;
        Owner owner;
        Cause cause;
        const char *function;
    } cases[] = {
        {"cuMemCreate",
         "ncclCuMemAlloc ncclCudaCallocDebug initChannel setupChannel initTransportsRank",
         OWNER_NCCL, CAUSE_CHANNELS, "initChannel < setupChannel"},
        {"cuMemCreate", "ncclP2pAllocateShareableBuffer p2pRecvProxySetup", OWNER_NCCL,
         CAUSE_TRANSPORT, "p2pRecvProxySetup"},
        {"cuMemAlloc_v2", "libcudart_static_1a cudaMalloc ncclLaunchKernelBefore_NoUncapturedCuda",
         OWNER_NCCL, CAUSE_GRAPH_WORK, "ncclLaunchKernelBefore_NoUncapturedCuda"},
        /* The innermost clue counts. */
        {"cuMemCreate", "initNvlsChannel ncclNvlsSetup", OWNER_NCCL, CAUSE_CHANNELS,
         "initNvlsChannel < ncclNvlsSetup"},
        /* A feature counts wherever it is, and before the windows that it is built on. */
        {"cuMemCreate", "symMemoryObtain ncclCeInit", OWNER_NCCL, CAUSE_COPY_ENGINES,
         "symMemoryObtain < ncclCeInit"},
        {"cuMemCreate", "ncclRmaCeInit", OWNER_NCCL, CAUSE_RMA, "ncclRmaCeInit"},
        {"cuMemCreate", "initChannel ncclGinConnectOnce", OWNER_NCCL, CAUSE_GIN,
         "initChannel < ncclGinConnectOnce"},
        {"cuMemCreate", "ncclDevrCommCreateInternal", OWNER_NCCL, CAUSE_WINDOWS,
         "ncclDevrCommCreateInternal"},
        {"cuMemCreate", "ipcRegisterBuffer", OWNER_NCCL, CAUSE_REGISTRATION, "ipcRegisterBuffer"},
        {"cuMemCreate", "ncclCommMemResume", OWNER_NCCL, CAUSE_SUSPENSION, "ncclCommMemResume"},
        {"cuMemCreate", "pncclMemAlloc somethingNew", OWNER_NCCL, CAUSE_UNATTRIBUTED,
         "pncclMemAlloc < somethingNew"},
        {"cuMemCreate", "somethingNew somethingNew caller", OWNER_NCCL, CAUSE_UNATTRIBUTED,
         "somethingNew < caller"},
        /* These owners give the cause away, whoever calls. */
        {"cuMemCreate", "pncclMemAlloc", OWNER_ALLOCATOR, CAUSE_OWN_BUFFERS, "pncclMemAlloc"},
        {"cuStreamCreate", "commAlloc", OWNER_CONTEXT, CAUSE_STREAMS, "commAlloc"},
        {"cuCtxEnablePeerAccess", "p2pMap", OWNER_CONTEXT, CAUSE_CONTEXT, "p2pMap"},
        {"cuLaunchKernelEx", "ncclLaunchKernel", OWNER_CODE, CAUSE_CODE, "ncclLaunchKernel"},
        {"cuCtxSetLimit", "", OWNER_CODE, CAUSE_STACK, ""},
        {"cuGraphUpload", "", OWNER_GRAPHS, CAUSE_DRIVER_GRAPHS, ""},
        {"cuMemAlloc", "", OWNER_MATH, CAUSE_WORKSPACES, ""},
        {"cuMemHostAlloc", "", OWNER_PINNED, CAUSE_OWN_BUFFERS, ""},
        {"cuMemHostAlloc", "sendProxyConnect", OWNER_PINNED, CAUSE_TRANSPORT, "sendProxyConnect"},
        /* Frames with no names are a stripped library's, and not the workload's. */
        {"cuMemHostAlloc", " ", OWNER_PINNED, CAUSE_UNATTRIBUTED, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) callers = g_strsplit(cases[i].callers, " ", -1);
        Evidence evidence = {cases[i].owner, cases[i].call, (const char *const *)callers,
                             g_str_equal(cases[i].call, "cuCtxSetLimit")};
        const char *function = responsible_function(&evidence);
        g_assert_cmpstr(cause_names[cause_of(&evidence)], ==, cause_names[cases[i].cause]);
        g_assert_cmpstr(function, ==, cases[i].function);
    }
}

static void test_table_of_causes(void)
{
    g_autoptr(Document) document = document_parse(CAUSES_YAML, strlen(CAUSES_YAML), "test", NULL);
    static const char *const tables[] = {"features", "windows", "callers", "meanings"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const Value *table = value_get(document->root, tables[i]);
        const GPtrArray *words = g_str_equal(tables[i], "meanings") ? table->keys : table->items;
        for (guint j = 0; j < words->len; j++)
            g_assert_true(g_strv_contains(cause_names, ((const Value *)words->pdata[j])->text));
    }
}

static Explanations *generate(GRand *random)
{
    Explanations *all = explanations_new();
    for (int count = g_rand_int_range(random, 1, 3); count--;) {
        Explanation *item = explanations_add(all);
        item->key = (CaseKey){"x", "x", "x", "x", 2, count + 1};
        item->label = count ? "é\"%s\\" : "x";
        item->facts = (Facts){.gpu = "x", .driver = "x", .build = "x", .transport = "x"};
        for (int index = 1; index < 6; index++) {
            Branch *step = profile_add(item->steps, g_rand_boolean(random) ? "init" : "use", index);
            step->total = (Amount){g_rand_int_range(random, -50, 50) * MIB,
                                   g_rand_int_range(random, -9, 9) * MIB};
            for (int sources = g_rand_int_range(random, 0, 12); sources--;)
                branch_add(step, (Source){g_rand_int_range(random, 0, CAUSES),
                                          "f",
                                          "cuCall",
                                          1,
                                          g_rand_int_range(random, 0, 9) * KIB,
                                          g_rand_boolean(random),
                                          {g_rand_int_range(random, -9, 9) * MIB, MIB}});
        }
    }
    return all;
}

static int64_t sum_causes(const GPtrArray *steps, int64_t *totals)
{
    int64_t sum = 0;
    *totals = 0;
    for (guint i = 0; i < steps->len; i++) {
        *totals += ((const Branch *)steps->pdata[i])->total.gpu_bytes;
        for (Cause cause = 0; cause < CAUSES; cause++)
            sum += branch_cause(steps->pdata[i], cause).gpu_bytes;
    }
    return sum;
}

static char *words_of(const Explanations *all)
{
    GString *text = g_string_new(NULL);
    explanations_write_text(all, text);
    return g_string_free(text, FALSE);
}

static void test_any_explanation(void)
{
    g_autoptr(GRand) random = fixture_random();
    g_autoptr(Scratch) path = scratch_new(".json");
    for (int i = 0; i < 40; i++) {
        g_autoptr(Explanations) all = generate(random);
        const Explanation *item = all->pdata[0];
        g_autoptr(GPtrArray) folded = explanation_fold(item);
        int64_t total = 0;
        int64_t folded_total = 0;
        int64_t sum = sum_causes(item->steps, &total);
        g_assert_cmpint(sum, ==, total);
        g_assert_cmpint(sum_causes(folded, &folded_total), ==, total);
        g_assert_true(profile_placed(item->steps) >= 0 && profile_placed(item->steps) <= 1);

        g_autoptr(Explanations) read = explanations_new();
        g_assert_true(explanations_write(all, path, NULL) && explanations_read(path, read, NULL));
        g_autofree char *before = words_of(all);
        g_autofree char *after = words_of(read);
        g_assert_cmpstr(before, ==, after);

        /* Any cut is refused, and any damage is refused or read. */
        g_autofree char *text = NULL;
        gsize length = 0;
        g_file_get_contents(path, &text, &length, NULL);
        g_file_set_contents(path, text, g_rand_int_range(random, 0, (int)length - 2), NULL);
        g_assert_false(explanations_read(path, read, NULL));
        text[g_rand_int_range(random, 0, (int)length)] = "9-x\""[i % 4];
        g_file_set_contents(path, text, -1, NULL);
        g_ptr_array_set_size(read, 0);
        if (explanations_read(path, read, NULL))
            g_free(words_of(read));
    }
}

static void test_what_is_not_placed_counts(void)
{
    g_autoptr(Explanations) all = explanations_new();
    Explanation *item = explanations_add(all);
    Branch *step = profile_add(item->steps, "init", 0);
    step->total.gpu_bytes = 100 * MIB;
    Source source = {CAUSE_CODE, "f", "cuCall", 1920, 2 * MIB, false, {75 * MIB, 0}};
    branch_add(step, source);
    g_assert_cmpfloat(profile_placed(item->steps), ==, 0.75);
    /* A gain and a loss that both lack a cause do not cancel. */
    profile_add(item->steps, "end", 0)->total.gpu_bytes = -50 * MIB;
    g_assert_cmpfloat(profile_placed(item->steps), ==, 0.5);
    const char *text = source_describe(&source);
    g_assert_cmpstr(text, ==, "f: 1,920 allocations of 2 MiB (cuCall)");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/explain/plain-names", test_plain_names);
    g_test_add_func("/explain/causes", test_causes);
    g_test_add_func("/explain/table-of-causes", test_table_of_causes);
    g_test_add_func("/explain/any-explanation", test_any_explanation);
    g_test_add_func("/explain/what-is-not-placed-counts", test_what_is_not_placed_counts);
    return g_test_run();
}
