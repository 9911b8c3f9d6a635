/* Every rule of the gate, as a baseline, a current run and the verdict on them. */
#include "fixture.h"

#define OLD(...)                                                                                   \
    {                                                                                              \
        "2.18.3", .steps = __VA_ARGS__                                                             \
    }
#define NEWER(...)                                                                                 \
    {                                                                                              \
        "2.19.3", .steps = __VA_ARGS__                                                             \
    }

typedef struct {
    const char *name;
    ExitCode code;
    const char *says;
    Run baseline[4], current[4];
    Rules rules;
    const char *never_says;
    const char *tolerance, *second_tolerance, *budget;
} Scene;

static void in_other_circumstances(Row *row)
{
    row->facts.driver = "2.0";
    row->facts.transport = "NET/IB";
    row->facts.inherited = "CUDA_VISIBLE_DEVICES=3 NCCL_BUFFSIZE=1";
}

static void on_other_fabric(Row *row)
{
    row->fabric = "native";
}

static void as_own_build_of_2_20(Row *row)
{
    row->nccl = "2.20.5";
}

static void for_cuda_13(Row *row)
{
    row->nccl = "2.20.5";
    row->facts.build = "cuda13.0 abc";
}

static void disturbed(Row *row)
{
    row->reading = row->seq == 2 && row->rank == 1 ? READING_DISTURBED : row->reading;
}

static void without_heap(Row *row)
{
    row->host.heap_bytes = UNKNOWN;
}

static void without_gpu_figure(Row *row)
{
    row->gpu_held_bytes = UNKNOWN;
}

static void with_costly_setup(Row *row)
{
    row->gpu_delta_bytes += row->seq < 2 ? GIB : 0;
    row->host.host_rss_bytes += GIB;
}

static void with_more_heap_and_a_gap(Row *row)
{
    row->host.heap_bytes =
        row->seq == 2 && row->rank == 0 ? UNKNOWN : (row->seq < 2 ? 100 : 600) * MIB;
}

static void with_no_heap(Row *row)
{
    row->host.heap_bytes = UNKNOWN;
}

static void on_a_cluster(Row *row)
{
    row->facts.transport = "NET/IB NVLS P2P/IPC";
    row->facts.gpudirect = "on";
}

static void with_cumem_and_no_nvls(Row *row)
{
    row->facts.transport = "NET/IB P2P/CUMEM";
    row->facts.gpudirect = "on";
}

static void with_nvls_and_no_p2p(Row *row)
{
    on_a_cluster(row);
    row->facts.transport = "NET/IB NVLS";
}

static void with_shm_for_p2p(Row *row)
{
    on_a_cluster(row);
    row->facts.transport = "NET/IB NVLS SHM";
}

static void with_nothing_connected(Row *row)
{
    row->facts.transport = "";
}

static void as_captures(Row *row)
{
    row->kind = row->seq < 2 ? "" : "capture";
}

#define GROWS(field, amount)                                                                       \
    static void with_more_##field(Row *row)                                                        \
    {                                                                                              \
        row->host.field += row->seq >= 2 ? (amount) : 0;                                           \
    }
GROWS(host_rss_bytes, 40 * MIB)
GROWS(host_pinned_bytes, 6 * MIB)
GROWS(heap_bytes, 20 * MIB)
GROWS(fds, 9)
GROWS(threads, 3)

static const Scene scenes[] = {
    {"same",
     0,
     "PASS: 0 regressed, 0 could not be judged, 1 passed. Transports covered: NET/Socket",
     .baseline = {OLD("init=100")},
     {NEWER("init=100")}},
    {"at-4-mib", 0, "PASS", .baseline = {OLD("init=100")}, {NEWER("init=104")}},
    {"over-4-mib",
     1,
     "init: +6.0 MiB, all ranks",
     .baseline = {OLD("init=100")},
     {NEWER("init=106")}},
    {"at-1-percent", 0, "PASS", .baseline = {OLD("init=1000")}, {NEWER("init=1010")}},
    {"over-1-percent",
     1,
     "held after init: 1000 -> 1012 MiB (allowed: +10 MiB)",
     .baseline = {OLD("init=1000")},
     {NEWER("init=1012")}},
    {"small-steps-add-up",
     1,
     "b: +2.0 MiB",
     .baseline = {OLD("a=0 b=0 c=0")},
     {NEWER("a=2 b=2 c=2")}},
    {"a-peak-that-is-freed",
     1,
     "init: +50.0 MiB",
     .baseline = {OLD("init=100 destroy=-100")},
     {NEWER("init=150 destroy=-150")},
     .never_says = "improvement"},
    {"a-saving-is-named-once",
     1,
     "init: -90.0 MiB",
     .baseline = {OLD("init=100 capture=0 destroy=0")},
     {NEWER("init=10 capture=500 destroy=-500")},
     .never_says = "destroy"},
    {"less-freed",
     1,
     "destroy: +20.0 MiB",
     .baseline = {OLD("init=100 destroy=-100")},
     {NEWER("init=100 destroy=-80")}},
    {"loop-under-a-lower-level",
     1,
     "gained from capture 1 to 3: 0 -> 20 MiB",
     .baseline = {OLD("init=200 capture#1=0 capture#2=0 capture#3=0")},
     {NEWER("init=100 capture#1=10 capture#2=10 capture#3=10")},
     .never_says = "held after"},
    {"a-loop-with-less-to-free",
     0,
     "PASS",
     .baseline = {OLD("init#1=90 init#2=90 destroy#1=-90 destroy#2=-90")},
     {NEWER("init#1=50 init#2=50 destroy#1=-50 destroy#2=-50")}},
    {"largest-first",
     1,
     "socket: worse in GPU memory\n  peak 100 -> 396 MiB, taken after init 0 -> 256 MiB\n  "
     "capture: +128.0 "
     "MiB per graph, 256 "
     "MiB over 2, all ranks\n  init: +40.0 MiB",
     .baseline = {OLD("init=100 capture#1=0 capture#2=0")},
     {NEWER("init=140 capture#1=128 capture#2=128")}},
    {"one-time-cost-in-a-loop",
     1,
     "init: +90.0 MiB at the first, then +0.0 MiB per communicator",
     .baseline = {OLD("init#1=100 init#2=10 init#3=10")},
     {NEWER("init#1=190 init#2=10 init#3=10")}},
    {"cost-moves-later",
     0,
     "taken after init 0 -> 80 MiB",
     .baseline = {OLD("init=100 allreduce=0")},
     {NEWER("init=20 allreduce=80")}},
    {"cost-moves-earlier",
     1,
     "held after init",
     .baseline = {OLD("init=20 allreduce=80")},
     {NEWER("init=100 allreduce=0")}},
    {"improvement",
     0,
     "init: -50.0 MiB, all ranks (an improvement)",
     .baseline = {OLD("init=100 destroy=-100")},
     {NEWER("init=50 destroy=-50")},
     .never_says = "destroy"},
    {"set-up-is-not-gated",
     0,
     "PASS",
     .baseline = {OLD("init=100")},
     {NEWER("init=100", .edit = with_costly_setup)}},

    {"role-moves-to-another-rank",
     0,
     "PASS",
     .baseline = {OLD("init=100,300")},
     {NEWER("init=300,100")}},
    {"not-the-worst-rank",
     1,
     "init: +50.0 MiB, rank 0",
     .baseline = {OLD("init=100,300")},
     {NEWER("init=150,300")}},
    {"two-ranks-of-eight",
     1,
     "ranks 2, 5",
     .baseline = {OLD("init=100,200,100", 8)},
     {NEWER("init=100,200,200,100,100,200,100", 8)}},
    {"divided-names-no-rank",
     1,
     "mean over a GPU's ranks",
     .baseline = {OLD("init=100")},
     {NEWER("init=100,200", .edit = all_divided)},
     .never_says = "rank 1"},
    {"median-drops-an-outlier",
     0,
     "PASS",
     .baseline = {OLD("init=100")},
     {NEWER("init=900"), NEWER("init=100", .repeat = 1), NEWER("init=100", .repeat = 2)}},
    {"median-keeps-a-moving-role",
     1,
     "+100.0 MiB",
     .baseline = {OLD("init=100", 3)},
     {NEWER("init=200,100", 3), NEWER("init=100,200,100", 3, 1), NEWER("init=100,100,200", 3, 2)}},

    {"host-memory",
     1,
     "init: +40.0 MiB of host memory",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_host_rss_bytes)}},
    {"pinned",
     1,
     "init: +6.0 MiB of pinned host memory",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_host_pinned_bytes)}},
    {"heap",
     1,
     "init: +20.0 MiB of heap",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_heap_bytes)}},
    {"descriptors",
     1,
     "init: +9 descriptors",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_fds)}},
    {"threads",
     1,
     "init: +3 threads",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_threads)}},
    {"ignored-metric",
     0,
     "PASS",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = with_more_threads)},
     {.ignored[METRIC_THREADS] = true}},

    {"same-label-first",
     1,
     "REGRESSION  2.19.3  test",
     .baseline = {OLD("init=900"), NEWER("init=100")},
     {NEWER("init=200")}},
    {"nearest-older",
     1,
     "2.19.3 -> 2.20.5",
     .baseline = {OLD("init=900"), {"2.21.5", .steps = "init=900"}, NEWER("init=100")},
     {{"2.20.5", .steps = "init=200"}}},
    {"else-the-oldest",
     1,
     "2.18.3 -> 2.9.9",
     .baseline = {NEWER("init=900"), OLD("init=100")},
     {{"2.9.9", .steps = "init=200"}}},
    {"named-build-by-its-version",
     1,
     "possible cause: NCCL: 2.19.3 -> 2.20.5",
     .baseline = {OLD("init=900"), NEWER("init=100")},
     {{"mine", .steps = "init=200", .edit = as_own_build_of_2_20}}},
    {"known-label-borrows-case-by-case",
     1,
     "REGRESSION  2.18.3 -> 2.19.3  test a=1",
     .baseline = {OLD("init=1", .params = "a=1"), NEWER("init=1")},
     {NEWER("init=900", .params = "a=1"), NEWER("init=1")},
     {.allow_new = true}},
    {"label-that-could-not-run-borrows",
     1,
     "REGRESSION  2.18.3 -> 2.19.3",
     .baseline = {OLD("init=1"), NEWER("init=skipped")},
     {NEWER("init=900")},
     {.allow_new = true}},
    {"tolerance-credits-own-growth-only",
     1,
     "held after use 2: 4 -> 10 MiB",
     .baseline = {OLD("init#1=1 use#1=1 init#2=1 use#2=1")},
     {NEWER("init#1=1 use#1=4 init#2=1 use#2=4")},
     .tolerance = "step=init,absolute=64M"},
    {"empty-cell-hides-no-regression",
     1,
     "heap held after",
     .baseline = {OLD("init=1 use=1")},
     {NEWER("init=1 use=1", .edit = with_more_heap_and_a_gap)},
     .never_says = "--ignore"},
    {"empty-cell-hides-no-broken-budget",
     1,
     "over the budget",
     .baseline = {OLD("init=1 use=1")},
     {NEWER("init=1 use=1", .edit = with_more_heap_and_a_gap)},
     {.ignored[METRIC_HEAP] = true},
     .budget = "metric=heap,max=1M"},
    {"metric-that-the-baseline-lacks",
     0,
     "step init: the baseline run has no figure for heap, so that was not judged",
     .baseline = {OLD("init=1", .edit = with_no_heap)},
     {NEWER("init=1")}},
    {"fallback-to-sockets",
     2,
     "the baseline used GPUDirect, NET/IB, P2P and this run did not",
     .baseline = {OLD("init=900", .edit = on_a_cluster)},
     {NEWER("init=1")}},
    {"fallback-ignored",
     0,
     "an improvement",
     .baseline = {OLD("init=900", .edit = on_a_cluster)},
     {NEWER("init=1")},
     {.waived[FACT_TRANSPORT] = true}},
    {"lazy-release-needs-no-p2p",
     0,
     "PASS",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {{"2.22.3", "init=1", .edit = with_nvls_and_no_p2p}}},
    {"lazy-release-connects-nothing",
     0,
     "PASS",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {{"2.22.3", "init=1", .edit = with_nothing_connected}}},
    {"lazy-release-falls-back-to-shm",
     2,
     "the baseline used P2P and",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {{"2.22.3", "init=1", .edit = with_shm_for_p2p}}},
    {"lazy-release-falls-back-to-sockets",
     2,
     "the baseline used GPUDirect, NET/IB, P2P and",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {{"2.22.3", .steps = "init=1"}}},
    {"one-release-connects-less",
     2,
     "the baseline used P2P and",
     .baseline = {{"2.22.3", "init=1", .edit = on_a_cluster}},
     {{"2.22.3", "init=1", .edit = with_nvls_and_no_p2p}}},
    {"another-way-to-do-p2p",
     0,
     "PASS",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {NEWER("init=1", .edit = with_cumem_and_no_nvls)}},
    {"nvls-lost-by-one-library",
     2,
     "the baseline used NVLS and",
     .baseline = {OLD("init=1", .edit = on_a_cluster)},
     {OLD("init=1", .edit = with_cumem_and_no_nvls)}},
    {"label-lost",
     2,
     "baseline's 2.19.3, and no release is new",
     .baseline = {OLD("init=1"), NEWER("init=1")},
     {OLD("init=1")},
     {.keep_labels = true}},
    {"label-replaced",
     0,
     "PASS",
     .baseline = {OLD("init=1"), {"2.17.1", .steps = "init=1"}},
     {NEWER("init=1")},
     {.keep_labels = true}},
    {"kind-column-names-the-item",
     1,
     "decode: +8.0 MiB per graph",
     .baseline = {OLD("decode#1=1 decode#2=1")},
     {NEWER("decode#1=9 decode#2=9", .edit = as_captures)}},
    {"skipped-release-is-no-baseline",
     1,
     "2.21.5 -> 2.19.3",
     .baseline = {OLD("init=skipped"), {"2.21.5", .steps = "init=1"}},
     {NEWER("init=900")},
     {.allow_new = true}},
    {"same-flavour-of-one-version",
     1,
     "a (2.20.5) -> 2.20.5",
     .baseline = {{"a", "init=1", .edit = for_cuda_13},
                  {"b", "init=900", .edit = as_own_build_of_2_20},
                  {"0", "init=900", .edit = as_own_build_of_2_20}},
     {{"2.20.5", "init=100", .edit = for_cuda_13}}},
    {"coarser-reading-is-named",
     0,
     "changed: GPU readings: per rank -> divided",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = all_divided)}},
    {"from-and-to",
     1,
     "2.18.3 -> 2.19.3",
     .baseline = {OLD("init=100"), NEWER("init=200")},
     {OLD("init=100"), NEWER("init=200")},
     {.from = "2.18.3", .to = "2.19.3"}},

    {"case-missing",
     1,
     "in the baseline, but missing now",
     .baseline = {OLD("init=1"), OLD("init=1", .params = "a=1")},
     {NEWER("init=1")}},
    {"case-missing-for-one-label",
     1,
     "missing now for 2.19.3",
     .baseline = {OLD("init=1"), OLD("init=1", .params = "a=1")},
     {OLD("init=1"), OLD("init=1", .params = "a=1"), NEWER("init=1")}},
    {"other-fabric-is-another-case",
     1,
     "missing now",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = on_other_fabric)},
     {.allow_new = true}},
    {"step-missing",
     1,
     "step split: in the baseline, but missing now",
     .baseline = {OLD("init=1 split=1")},
     {NEWER("init=1")}},
    {"now-skipped",
     1,
     "ok in the baseline, but skipped now: the reason",
     .baseline = {OLD("init=1 split=1")},
     {NEWER("init=1 split=skipped")}},
    {"now-out-of-memory",
     1,
     "current run: oom at split on rank 0: the reason",
     .baseline = {OLD("init=1 split=1 destroy=0")},
     {NEWER("init=1 split=oom destroy=0")}},
    {"one-repeat-crashed",
     1,
     "crashed at init",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=crashed", .repeat = 1), NEWER("init=1", .repeat = 2)}},
    {"skipped-in-both",
     2,
     "step split: skipped in both runs: the reason; --allow-skipped accepts that",
     .baseline = {OLD("init=1 split=skipped")},
     {NEWER("init=1 split=skipped")}},
    {"skipped-in-both-allowed",
     0,
     "0 passed, 1 skipped",
     .baseline = {OLD("init=1 split=skipped")},
     {NEWER("init=1 split=skipped")},
     {.allow_skipped = true},
     .never_says = "--allow-skipped"},

    {"no-rows", 2, "nothing to compare", .baseline = {OLD("init=1")}},
    {"no-baseline-rows",
     2,
     "nothing to compare",
     .current = {NEWER("init=1")},
     {.allow_new = true}},
    {"all-skipped",
     2,
     "nothing to compare",
     .baseline = {OLD("init=skipped")},
     {NEWER("init=skipped")},
     {.allow_skipped = true}},
    {"current-row-missing",
     2,
     "current run: rows are missing (no row for seq 2 of 3, rank 1",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = without_last_row)}},
    {"baseline-row-missing",
     2,
     "baseline run: rows are missing",
     .baseline = {OLD("init=1", .edit = without_last_row)},
     {NEWER("init=1")}},
    {"repeat-missing",
     2,
     "rank 0, repeat 1",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=1", .repeat = 2)}},
    {"current-disturbed",
     2,
     "current run: a reading was disturbed",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = disturbed)}},
    {"baseline-disturbed",
     2,
     "baseline run: a reading was disturbed",
     .baseline = {OLD("init=1", .edit = disturbed)},
     {NEWER("init=1")}},
    {"baseline-failed",
     2,
     "baseline run: timeout at init",
     .baseline = {OLD("init=timeout")},
     {NEWER("init=1")}},
    {"metric-lost",
     2,
     "step init: the current run has no figure for heap",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = without_heap)}},
    {"metric-gained",
     0,
     "PASS",
     .baseline = {OLD("init=1", .edit = without_heap)},
     {NEWER("init=1")}},
    {"no-gpu-figures-at-all",
     2,
     "the baseline run has no figure for GPU memory",
     .baseline = {OLD("init=1", .edit = without_gpu_figure)},
     {NEWER("init=1", .edit = without_gpu_figure)}},
    {"new-case",
     2,
     "this case has no baseline",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=1", .params = "a=1")}},
    {"new-case-allowed",
     0,
     "  new\n",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=1", .params = "a=1")},
     {.allow_new = true}},
    {"new-case-allowed-but-failed",
     2,
     "failed at init",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=failed", .params = "a=1")},
     {.allow_new = true}},
    {"new-step",
     2,
     "step split: not measured in the baseline",
     .baseline = {OLD("init=1 split=skipped")},
     {NEWER("init=1 split=1")}},
    {"other-gpu",
     2,
     "from 'Test GPU' and this run from 'Other GPU'",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .edit = on_other_gpu)}},
    {"other-gpu-ignored",
     1,
     "possible cause: GPU model",
     .baseline = {OLD("init=1")},
     {NEWER("init=9", .edit = on_other_gpu)},
     {.waived[FACT_GPU] = true}},
    {"regression-outranks-doubt",
     1,
     "1 regressed, 1 could not be judged",
     .baseline = {OLD("init=1")},
     {NEWER("init=1", .params = "a=1"), NEWER("init=9")}},

    {"tolerance-for-a-step",
     0,
     "PASS",
     .baseline = {OLD("init=10 allreduce=10 destroy=0")},
     {NEWER("init=50 allreduce=10 destroy=0")},
     .tolerance = "step=init,absolute=50M"},
    {"tolerance-for-a-step-exceeded",
     1,
     "held after",
     .baseline = {OLD("init=10 allreduce=10")},
     {NEWER("init=62 allreduce=10")},
     .tolerance = "step=init,absolute=50M"},
    {"tolerance-is-not-for-later-steps",
     1,
     "held after allreduce",
     .baseline = {OLD("init=10 allreduce=10")},
     {NEWER("init=20 allreduce=20")},
     .tolerance = "step=init,absolute=50M"},
    {"tolerance-is-for-a-whole-loop",
     1,
     "held after capture 3",
     .baseline = {OLD("capture#1=0 capture#2=0 capture#3=0")},
     {NEWER("capture#1=20 capture#2=20 capture#3=20")},
     .tolerance = "step=capture,absolute=50M"},
    {"tolerance-in-an-interleaved-loop",
     0,
     "PASS",
     .baseline = {OLD("init#1=0 allreduce#1=0 init#2=0 allreduce#2=0")},
     {NEWER("init#1=20 allreduce#1=0 init#2=20 allreduce#2=0")},
     .tolerance = "step=init,absolute=50M"},
    {"two-tolerances-in-one-loop",
     0,
     "PASS",
     .baseline = {OLD("init#1=0 allreduce#1=0 init#2=0 allreduce#2=0")},
     {NEWER("init#1=20 allreduce#1=0 init#2=20 allreduce#2=6")},
     .tolerance = "step=init,absolute=50M",
     .second_tolerance = "step=allreduce,absolute=8M"},
    {"freed-allowance-is-gone",
     1,
     "held after capture",
     .baseline = {OLD("init=0 destroy=0 capture=0")},
     {NEWER("init=40 destroy=-40 capture=30")},
     .tolerance = "step=init,absolute=50M"},
    {"budget-of-a-skipped-step",
     2,
     "no step of this run matches",
     .baseline = {OLD("init=1 split=skipped")},
     {NEWER("init=1 split=skipped")},
     {.allow_skipped = true},
     .budget = "step=split,max=5M"},
    {"tighter-tolerance",
     1,
     "held after init",
     .baseline = {OLD("init=10")},
     {NEWER("init=12")},
     .tolerance = "absolute=0,relative=0%"},
    {"tolerance-for-another-benchmark",
     1,
     "no step of this run matches",
     .baseline = {OLD("init=10")},
     {NEWER("init=50")},
     .tolerance = "bench=other,absolute=1G"},
    {"tolerance-for-another-metric",
     1,
     "init: +40.0 MiB",
     .baseline = {OLD("init=10")},
     {NEWER("init=50")},
     .tolerance = "metric=heap,absolute=1G"},
    {"within-budget",
     0,
     "PASS",
     .baseline = {OLD("init=10 allreduce=90")},
     {NEWER("init=10 allreduce=90")},
     .budget = "step=init,max=10M"},
    {"over-budget-as-the-baseline-is",
     1,
     "held after allreduce: 100 MiB",
     .baseline = {OLD("init=10 allreduce=0,90 destroy=-10")},
     {NEWER("init=10 allreduce=0,90 destroy=-10")},
     .budget = "max=99M"},
    {"budget-of-a-new-case",
     1,
     "over the budget",
     .baseline = {OLD("init=1")},
     {NEWER("init=1"), NEWER("init=9", .params = "a=1")},
     {.allow_new = true},
     .budget = "max=5M"},
    {"budget-that-matches-nothing",
     2,
     "no step of this run matches",
     .baseline = {OLD("init=1")},
     {NEWER("init=1")},
     .budget = "step=inti,max=5M"},
    {"stale",
     1,
     "STALE: 0 regressed, 1 stale",
     .baseline = {OLD("init=100")},
     {NEWER("init=94")},
     {.fail_on_stale = true}},
    {"not-stale",
     0,
     "PASS",
     .baseline = {OLD("init=100")},
     {NEWER("init=96")},
     {.fail_on_stale = true}},

    {"causes",
     1,
     "  possible cause: driver: 1.0 -> 2.0\n  possible cause: transport: NET/Socket -> NET/IB\n"
     "  possible cause: inherited NCCL_BUFFSIZE: unset -> 1\n",
     .baseline = {OLD("init=1")},
     {NEWER("init=9", .edit = in_other_circumstances)},
     .never_says = "CUDA_VISIBLE_DEVICES"},
};

static void test_scene(gconstpointer data)
{
    const Scene *scene = data;
    g_autofree char *report = NULL;
    Rules rules = scene->rules;
    g_assert_true(!scene->tolerance ||
                  rules_add_flag(&rules, RULE_TOLERANCE, scene->tolerance, NULL));
    g_assert_true(!scene->second_tolerance ||
                  rules_add_flag(&rules, RULE_TOLERANCE, scene->second_tolerance, NULL));
    g_assert_true(!scene->budget || rules_add_flag(&rules, RULE_BUDGET, scene->budget, NULL));
    ExitCode code = fixture_judge(scene->baseline, scene->current, &rules, &report);
    assert_contains(report, scene->says);
    if (scene->never_says)
        assert_lacks(report, scene->never_says);
    g_assert_cmpint(code, ==, scene->code);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autofree char *path = g_strconcat("/gate/", scenes[i].name, NULL);
        g_test_add_data_func(path, &scenes[i], test_scene);
    }
    return g_test_run();
}
