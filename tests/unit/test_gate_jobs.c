/* The gate on two recorded jobs, which are made up here. */
#include "fixture.h"
#include "recordings.h"

#include "gate/formats.h"

#define ROUNDS 200
#define MOST_RANKS 4
#define SECONDS 64

enum { CONTEXT, CODE, GRAPHS, UNATTRIBUTED, NCCL, CUBLAS, CUDNN, OTHER, ALLOCATOR, ACCOUNTS };

static const struct {
    const char *owner, *name, *title;
} accounts[ACCOUNTS] = {
    {"context", "-", "CUDA context and streams"},
    {"code", "-", "kernel code and stack"},
    {"graphs", "-", "CUDA graphs"},
    {"unattributed", "-", "unattributed"},
    {"nccl", "-", "NCCL"},
    {"math", "cuBLAS", "cuBLAS"},
    {"math", "cuDNN", "cuDNN"},
    {"other", "libown.so", "libown.so"},
    {"allocator", "PyTorch", "PyTorch's allocator"},
};

typedef struct {
    int ranks;
    int64_t mib[MOST_RANKS][ACCOUNTS];
    int64_t early_mib[ACCOUNTS]; /* more that is held for a moment, before the allocator has any */
    int64_t mib_per_s[ACCOUNTS];
    int64_t host_mib, host_mib_per_s;
    const char *gpu;  /* the end of its record */
    const char *more; /* records */
    void (*edit)(Recording *recording);
} Job;

static const Job usual = {
    .ranks = 2,
    .mib = {{500, 100, 200, 0, 40, 64, 0, 0, 1000}, {500, 100, 200, 0, 20, 64, 0, 0, 1000}}};

static void write_rank(const Job *job, int rank, GString *out)
{
    g_string_append_printf(out, "process 0 %d %d node python\ngpu 0 gpu%d %s\n%s", rank, rank, rank,
                           job->gpu ? job->gpu : "85899345920 1 H100 580.1",
                           job->more ? job->more : "");
    for (int i = 0; i < ACCOUNTS; i++)
        g_string_append_printf(out, "owner %d 0 %s 0 %s\n", i + 1, accounts[i].owner,
                               accounts[i].name);
    for (int second = 0; second < SECONDS; second++) {
        int64_t host_bytes = (job->host_mib + second * job->host_mib_per_s) * MIB;
        g_string_append_printf(out, "at %d %d 0 0 %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                               second * G_USEC_PER_SEC, second * 100, host_bytes, host_bytes);
        for (int i = 0; i < (second ? ACCOUNTS : ALLOCATOR); i++) {
            int64_t mib =
                job->mib[rank][i] + (second ? second * job->mib_per_s[i] : job->early_mib[i]);
            g_string_append_printf(out, " %d %" G_GINT64_FORMAT, i + 1, mib * MIB);
        }
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "end %d\n", SECONDS * G_USEC_PER_SEC);
}

static Recording *record(const Job *job, const char *path)
{
    g_autoptr(GString) records = g_string_new(NULL);
    for (int rank = 0; rank < job->ranks; rank++)
        write_rank(job, rank, records);
    Recording *recording = fixture_recording(records->str);
    recording->path = path;
    if (job->edit)
        job->edit(recording);
    return recording;
}

/* The report as text, or the error. `rules` may be NULL. */
static char *judge(const Job *before, const Job *after, const Rules *rules, ExitCode *code)
{
    const Rules none = {0};
    g_autoptr(Recording) first = record(before, "before");
    g_autoptr(Recording) second = record(after, "after");
    g_autoptr(GError) error = NULL;
    JobComparison *comparison = job_comparison_new(first, second, rules ? rules : &none, &error);
    *code = EXIT_BAD_INPUT;
    if (!comparison)
        return g_strdup(error->message);
    g_autoptr(GateReport) report = job_comparison_report(comparison);
    *code = report->exit_code;
    return gate_report_write(report, 0);
}

static void expect(const Job *before, const Job *after, const Rules *rules, ExitCode wanted,
                   const char *part)
{
    ExitCode code = EXIT_DONE;
    g_autofree char *text = judge(before, after, rules, &code);
    if (code != wanted)
        g_error("exit code %d in place of %d:\n%s", code, wanted, text);
    assert_contains(text, part);
}

static void expect_first(const Job *before, const Job *after, int account)
{
    ExitCode code = EXIT_DONE;
    g_autofree char *text = judge(before, after, NULL, &code);
    g_autofree char *start = g_strdup_printf("REGRESSION  %s: ", accounts[account].title);
    if (code != EXIT_REGRESSION || !g_str_has_prefix(text, start))
        g_error("exit code %d, and \"%s\" should be first:\n%s", code, start, text);
}

static void expect_with(const Job *after, RuleKind kind, const char *rule, ExitCode wanted,
                        const char *part)
{
    Rules rules = {0};
    g_assert_true(rules_add_flag(&rules, kind, rule, NULL));
    expect(&usual, after, &rules, wanted, part);
}

static Job random_job(GRand *random)
{
    Job job = {.ranks = g_rand_int_range(random, 1, MOST_RANKS + 1)};
    for (int rank = 0; rank < job.ranks; rank++) {
        for (int i = 0; i < ACCOUNTS; i++)
            job.mib[rank][i] = g_rand_boolean(random) ? g_rand_int_range(random, 0, 3000) : 0;
    }
    return job;
}

/* The same job on another day: its ranks in another order, and another cache and heap. */
static Job run_again(Job job, GRand *random)
{
    for (int rank = 0; rank < job.ranks; rank++) {
        int other = g_rand_int_range(random, 0, rank + 1);
        for (int i = 0; i < ACCOUNTS; i++) {
            int64_t mib = job.mib[rank][i];
            job.mib[rank][i] = job.mib[other][i];
            job.mib[other][i] = mib;
        }
        job.mib[rank][ALLOCATOR] = g_rand_int_range(random, 0, 30000);
    }
    job.host_mib = g_rand_int_range(random, 0, 30000);
    return job;
}

static void test_healthy_jobs_pass(void)
{
    g_autoptr(GRand) random = fixture_random();
    const Rules strict = {.fail_on_stale = true, .fail_on_leak = true};
    for (int round = 0; round < ROUNDS; round++) {
        Job before = random_job(random);
        expect(&before, &before, &strict, EXIT_DONE, "PASS: 0 regressed");
        Job after = run_again(before, random);
        for (int rank = 0; rank < after.ranks; rank++) {
            int from = g_rand_int_range(random, CONTEXT, NCCL);
            int64_t mib = g_rand_int_range(random, 0, (int)after.mib[rank][from] + 1);
            after.mib[rank][from] -= mib;
            after.mib[rank][g_rand_int_range(random, CONTEXT, NCCL)] += mib;
        }
        expect(&before, &after, &strict, EXIT_DONE, "PASS: 0 regressed");
    }
}

/* The largest on any rank that a rise in the account is measured against. */
static int64_t base_mib(const Job *job, int account)
{
    int64_t most = 0;
    for (int rank = 0; rank < job->ranks; rank++) {
        const int64_t *mib = job->mib[rank];
        int64_t measured = mib[CONTEXT] + mib[CODE] + mib[GRAPHS] + mib[UNATTRIBUTED];
        most = MAX(most, account < NCCL ? measured : mib[account]);
    }
    return most;
}

static void test_planted_rises_fail(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (int round = 0; round < ROUNDS; round++) {
        Job before = random_job(random);
        int account = g_rand_int_range(random, 0, ALLOCATOR);
        int64_t past_mib = MAX(4, base_mib(&before, account) / 100) + 1;
        Job briefly = run_again(before, random);
        briefly.early_mib[account] = past_mib;
        expect_first(&before, &briefly, account);

        /* Sorting may spread one rank's rise over all of them. */
        Job on_one = run_again(before, random);
        on_one.mib[g_rand_int_range(random, 0, before.ranks)][account] += past_mib * before.ranks;
        expect_first(&before, &on_one, account);

        Job within = run_again(before, random);
        within.early_mib[account] = 4;
        expect(&before, &within, NULL, EXIT_DONE, "PASS");
    }
}

static void test_order(void)
{
    Job after = usual;
    after.early_mib[CONTEXT] = 152;
    after.early_mib[CODE] = 46;
    after.mib[0][GRAPHS] = after.mib[1][GRAPHS] = 50;
    expect_first(&usual, &after, CODE);
    expect(&usual, &after, NULL, EXIT_REGRESSION,
           "652 MiB, traded with other owners (net +48 MiB)");
    after.mib[1][NCCL] += 100;
    expect_first(&usual, &after, NCCL);
}

static void test_growth(void)
{
    Job leaking = usual;
    leaking.mib_per_s[ALLOCATOR] = 20;
    leaking.mib[0][NCCL] += 10;
    expect_first(&usual, &leaking, ALLOCATOR);
    expect(&usual, &leaking, NULL, EXIT_REGRESSION, "REGRESSION: 2 regressed");
    expect(&usual, &leaking, NULL, EXIT_REGRESSION, "GROWING: rank 0 gained");
    expect(&leaking, &leaking, NULL, EXIT_DONE, "After: GROWING");
    expect(&leaking, &leaking, &(Rules){.fail_on_leak = true}, EXIT_REGRESSION, "GROWING: rank");

    Job on_host = usual;
    on_host.host_mib_per_s = 100;
    Rules rules = {.ignored[METRIC_HOST_RSS] = true};
    expect(&usual, &on_host, &rules, EXIT_REGRESSION, "REGRESSION  pinned host");
    rules.ignored[METRIC_HOST_PINNED] = true;
    expect(&usual, &on_host, &rules, EXIT_DONE, "PASS");

    Job in_cudnn = usual;
    in_cudnn.mib_per_s[CUDNN] = 2;
    in_cudnn.early_mib[CUBLAS] = 500;
    Job in_cublas = usual;
    in_cublas.mib_per_s[CUBLAS] = 2;
    expect_first(&in_cudnn, &in_cublas, CUBLAS);
}

static void test_rules(void)
{
    Job after = usual;
    after.mib[0][CUBLAS] += 30;
    after.mib[0][ALLOCATOR] += 200;
    expect_with(&after, RULE_TOLERANCE, "owner=cuBLAS,absolute=30M", EXIT_DONE,
                "Not judged: PyTorch's allocator: 1000 -> 1200 MiB");
    expect_with(&after, RULE_TOLERANCE, "owner=math,relative=50%", EXIT_DONE, "PASS");
    expect_with(&after, RULE_TOLERANCE, "absolute=30M", EXIT_DONE, "PASS");
    expect_with(&after, RULE_TOLERANCE, "owner=nccl,absolute=1G", EXIT_REGRESSION, "N  cuBLAS");
    expect_with(&after, RULE_TOLERANCE, "owner=allocator,relative=10%", EXIT_REGRESSION,
                "REGRESSION  PyTorch's allocator");
    expect(&usual, &after, &(Rules){.judges_peak = true}, EXIT_REGRESSION,
           "REGRESSION  total on the GPU: 1904 -> 2134 MiB");

    expect_with(&usual, RULE_BUDGET, "owner=nccl,max=40M", EXIT_DONE, "PASS");
    expect_with(&usual, RULE_BUDGET, "owner=nccl,max=39M", EXIT_REGRESSION, "40.0 MiB on rank 0");
    expect_with(&usual, RULE_BUDGET, "owner=PyTorch,max=999M", EXIT_REGRESSION, "over the budget");
    expect_with(&usual, RULE_BUDGET, "max=1904M", EXIT_DONE, "ok  total on the GPU");
    expect_with(&usual, RULE_BUDGET, "max=1903M", EXIT_REGRESSION, "N  total on the GPU");
    after.host_mib = 10;
    expect_with(&after, RULE_BUDGET, "owner=pinned,max=9M", EXIT_REGRESSION, "N  pinned host");

    const char *const unfit[] = {"owner=ncl", "owner=cuDNN", "step=init", "bench=a", "metric=heap"};
    for (size_t i = 0; i < G_N_ELEMENTS(unfit); i++) {
        g_autofree char *budget = g_strconcat(unfit[i], ",max=1G", NULL);
        g_autofree char *tolerance = g_strconcat(unfit[i], ",absolute=1G", NULL);
        expect_with(&usual, RULE_BUDGET, budget, EXIT_BAD_INPUT, "fits no owner");
        expect_with(&usual, RULE_TOLERANCE, tolerance, EXIT_BAD_INPUT,
                    "cuBLAS, graphs, math, nccl");
    }
}

static void on_twin(Recording *recording)
{
    recording->machine = "h100x8";
}

static void still_running(Recording *recording)
{
    ((Process *)recording->processes->pdata[0])->is_running = true;
}

static void cut_short(Recording *recording)
{
    ((Process *)recording->processes->pdata[0])->is_cut = true;
}

static void run_out_at(Recording *recording, guint moment)
{
    Holder *holder = recording->holders->pdata[0];
    holder->shortage = (Shortage){.account = ALLOCATOR + 1, .count = 1, .moment = moment};
}

static void out_of_memory(Recording *recording)
{
    run_out_at(recording, ((Holder *)recording->holders->pdata[0])->moments->len - 1);
}

static void recovered(Recording *recording)
{
    run_out_at(recording, SECONDS / 2);
}

static void rename_library(Recording *recording)
{
    for (guint i = 0; i < recording->processes->len; i++)
        ((Account *)process_account(recording->processes->pdata[i], OTHER + 1))->name =
            "libown.so.2";
}

static void test_harmless_differences(void)
{
    Job before = usual;
    before.mib[0][OTHER] = 64;
    Job after = before;
    after.edit = recovered;
    expect(&before, &after, NULL, EXIT_DONE, "and the job went on");
    after.edit = rename_library;
    expect(&before, &after, &(Rules){.fail_on_stale = true}, EXIT_DONE, "traded");
    after.mib[0][OTHER] += 5;
    expect(&before, &after, NULL, EXIT_REGRESSION, "REGRESSION  libown.so.2");
}

static void test_improvement(void)
{
    const Rules rules = {.fail_on_stale = true};
    Job after = usual;
    after.mib[1][NCCL] = 10;
    expect(&usual, &after, NULL, EXIT_DONE, "ok  NCCL: 20 -> 10 MiB (an improvement)");
    expect(&usual, &after, &rules, EXIT_REGRESSION, "STALE  NCCL");
    after.edit = cut_short;
    expect(&usual, &after, &rules, EXIT_BAD_INPUT, "is not whole");
}

static void test_cannot_judge(void)
{
    static const struct {
        Job unlike;
        const char *reason;
        ExitCode with_a_rise;
    } cases[] = {
        {{.ranks = 1}, "the number of ranks differs", EXIT_BAD_INPUT},
        {{2, .gpu = "85899345920 1 A100 580.1"}, "the GPU differs", EXIT_BAD_INPUT},
        {{2, .gpu = "42949672960 1"}, "40 GiB", EXIT_BAD_INPUT},
        {{2, .gpu = "85899345920 0 H100 580.1"}, "NVML's figure differs", EXIT_BAD_INPUT},
        {{2, .edit = on_twin}, "the twin differs", EXIT_BAD_INPUT},
        {{2, .edit = still_running}, "is still running", EXIT_REGRESSION},
        {{2, .edit = cut_short}, "is not whole", EXIT_REGRESSION},
        {{2, .edit = out_of_memory}, "stopped when it ran out of memory", EXIT_REGRESSION},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Job other = cases[i].unlike;
        memcpy(other.mib, usual.mib, sizeof usual.mib);
        expect(&usual, &other, NULL, EXIT_BAD_INPUT, cases[i].reason);
        expect_with(&other, RULE_BUDGET, "owner=nccl,max=1M", EXIT_REGRESSION, cases[i].reason);
        other.mib[0][NCCL] += 100;
        expect(&usual, &other, NULL, cases[i].with_a_rise, cases[i].reason);
        other.mib[0][NCCL] = 0;
        expect(&other, &usual, NULL, EXIT_BAD_INPUT, cases[i].reason);
    }
}

static void test_waivers(void)
{
    Job other = usual;
    other.gpu = "85899345920 1";
    expect(&usual, &other, NULL, EXIT_DONE, "PASS");
    other.gpu = "85899345920 1 A100 580.1";
    other.edit = on_twin;
    expect(&usual, &other, &(Rules){.waived[FACT_GPU] = true, .any_fabric = true}, EXIT_DONE,
           "PASS");
}

static void test_total_needs_nvml(void)
{
    Job blind = usual;
    blind.gpu = "85899345920 0";
    expect(&blind, &blind, NULL, EXIT_DONE, "NVML gave no figure");
    Rules rules = {0};
    g_assert_true(rules_add_flag(&rules, RULE_BUDGET, "max=70G", NULL));
    expect(&blind, &blind, &rules, EXIT_BAD_INPUT, "needs NVML's figure for the total");
    expect(&blind, &blind, &(Rules){.judges_peak = true}, EXIT_BAD_INPUT, "needs NVML's figure");
}

static void test_what_else_changed(void)
{
    Job before = usual;
    before.more = "library 1 other aa11 /a/libown.so\nlibrary 2 other cc33 /a/libsame.so\n"
                  "settings NCCL_HOSTID=one CUDA_VISIBLE_DEVICES=0\n";
    Job after = usual;
    after.gpu = "85899345920 1 H100 590.2";
    after.more = "library 1 other cc33 /b/libsame.so\nlibrary 2 other bb22 /b/libown.so\n"
                 "settings NCCL_HOSTID=two CUDA_VISIBLE_DEVICES=1 NCCL_ALGO=Ring\n";
    expect(&before, &after, NULL, EXIT_DONE,
           "MiB\nChanged: driver: 580.1 -> 590.2\nChanged: inherited NCCL_ALGO: unset -> Ring\n"
           "Changed: libown.so: build aa11 -> bb22\nBefore: ");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gate-jobs/healthy-jobs-pass", test_healthy_jobs_pass);
    g_test_add_func("/gate-jobs/planted-rises-fail", test_planted_rises_fail);
    g_test_add_func("/gate-jobs/order", test_order);
    g_test_add_func("/gate-jobs/growth", test_growth);
    g_test_add_func("/gate-jobs/rules", test_rules);
    g_test_add_func("/gate-jobs/harmless-differences", test_harmless_differences);
    g_test_add_func("/gate-jobs/improvement", test_improvement);
    g_test_add_func("/gate-jobs/cannot-judge", test_cannot_judge);
    g_test_add_func("/gate-jobs/waivers", test_waivers);
    g_test_add_func("/gate-jobs/total-needs-nvml", test_total_needs_nvml);
    g_test_add_func("/gate-jobs/what-else-changed", test_what_else_changed);
    return g_test_run();
}
