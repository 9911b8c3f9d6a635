/* Reading NCCL's log, in the forms that its releases have. */
#include "fixture.h"

#include "measure/supervisor/nccl_log.h"

#define INFO "node:7:7 [0] NCCL INFO "
#define WARN "\n[2025-01-01 10:00:00] node:7:9 [0] init.cc:12 NCCL WARN "
#define VIA INFO "Channel 00/0 : 0[1b000] -> 1[0] [send] via "

/* Each log, and its usage as channels|transport|net_plugin|hcas|gpudirect. */
static const char *const logs[][2] = {
    {INFO "Using network Socket\n" INFO "NET/Socket : GPU Direct RDMA Disabled for HCA 0 'lo'\n" VIA
          "NET/Socket/0\n" INFO "2 coll channels, 2 p2p channels, 1 p2p channels per peer\n",
     "2|NET/Socket|Socket||"},
    {VIA "P2P/CUMEM/read\n" VIA "P2P/direct pointer\n" VIA "SHM/direct/direct\n" INFO
         "NVLS comm 0x1 headRank 0\n" INFO "24 coll channels, 16 nvls\n" INFO
         "8 coll channels, 0\n",
     "24|NVLS P2P/CUMEM P2P/direct SHM|||"},
    /* NVLS is set up before any collective has picked it. */
    {INFO "24 coll channels, 24 collnet channels, 16 nvls channels, 32 p2p channels\n",
     "24|NVLS|||"},
    {INFO "24 coll channels, 24 collnet channels, 0 nvls channels, 32 p2p channels\n", "24||||"},
    /* Three are on offer, and two carry connections, one of them through another rank. */
    {INFO
     "NET/IB : Using [0]mlx5_1:1/IB [1]mlx5_2:1/RoCE [2]mlx5_10:1/IB [RO]; OOB e:1.2.3.4<0>\n" VIA
     "NET/IB/2/GDRDMA\n" VIA "NET/IB/0(5)/GDRDMA(PCI)/Shared\n",
     "-|NET/IB||mlx5_1:1 mlx5_10:1|on"},
    {INFO "NET/IB : Using [0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB} [1]mlx5_2:1/IB ; OOB lo\n" INFO
          "NET/IB : GPU Direct RDMA Enabled for HCA 0 'mlx5_0+mlx5_1'\n" VIA "NET/IB/0\n",
     "-|NET/IB||mlx5_0:1 mlx5_1:1|off"},
    {INFO "NET/IB : Made virtual device [0] name=mlx4_0 speed=1 ndevs=1\n" INFO
          "NET/IB : Using [0]mlx4_0:1/IB [1]mlx4_0:2/IB ; OOB lo\n" INFO
          "NET/IB : Made virtual device [2] name=mlx4_0+mlx4_0 speed=2 ndevs=2\n" VIA
          "NET/IB/2/GDRDMA\n" VIA "NET/IB/2\n",
     "-|NET/IB||mlx4_0:1 mlx4_0:2|some"},
    {INFO "Using network AWS Libfabric\n" INFO
          "NET/AWS Libfabric : GPU Direct RDMA Enabled for HCA 1 'rdmap16s27'\n" VIA
          "NET/AWS Libfabric/1/GDRDMA\n" VIA "NET/AWS Libfabric/3/GDRDMA\n",
     "-|NET/AWS_Libfabric|AWS_Libfabric|device3 rdmap16s27|on"},
};

static char *describe(const NcclLog *log)
{
    Facts usage;
    nccl_log_usage(log, NULL, &usage);
    g_autofree char *channels =
        usage.channels == UNKNOWN ? g_strdup("-") : g_strdup_printf("%d", (int)usage.channels);
    return g_strjoin("|", channels, usage.transport, usage.net_plugin, usage.hcas, usage.gpudirect,
                     NULL);
}

static void test_usage_however_the_log_is_cut(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (size_t i = 0; i < 20 * G_N_ELEMENTS(logs); i++) {
        const char *const *sample = logs[i % G_N_ELEMENTS(logs)];
        g_autoptr(NcclLog) log = nccl_log_new();
        for (const char *rest = sample[0]; *rest;) {
            int length = g_rand_int_range(random, 0, (int)strlen(rest) + 1);
            nccl_log_feed(log, rest, length);
            rest += length;
        }
        g_autofree char *usage = describe(log);
        g_assert_cmpstr(usage, ==, sample[1]);
    }
}

static void assert_note(NcclLog *log, const char *output, const char *expected, bool out_of_memory)
{
    g_autoptr(GString) note = g_string_new(NULL);
    nccl_log_forget_warnings(log);
    nccl_log_feed(log, output, strlen(output));
    nccl_log_append_warnings(log, note);
    g_assert_cmpstr(note->str, ==, expected);
    g_assert_true(log->out_of_memory == out_of_memory);
}

static void test_warnings(void)
{
    g_autoptr(NcclLog) log = nccl_log_new();
    assert_note(log, WARN "a\n" WARN "a\n" WARN "b\n" WARN "c\n" WARN "d\n",
                "; NCCL warned: a; b; c", false);
    assert_note(log, WARN "a\n" WARN "b\n" WARN "c\n" WARN "Cuda failure 2 'out of memory'\n",
                "; NCCL warned: a; b; c; Cuda failure 2 'out of memory'", true);
    assert_note(log, "first\nAssertion failed\n" INFO "later\n",
                "; its last output was: Assertion failed", false);
    assert_note(log, "NCCL version 2.19.3+cuda12.3\n", "", false);
}

static void test_any_damage_leaves_text(void)
{
    g_autoptr(GRand) random = fixture_random();
    for (size_t i = 0; i < 1000; i++) {
        g_autoptr(GString) text = g_string_new(logs[i % G_N_ELEMENTS(logs)][0]);
        g_autofree char *noise = fixture_noise(random, 6, "[]{}/:+,09 \n");
        g_string_overwrite(text, g_rand_int_range(random, 0, (int)text->len), noise);
        g_autoptr(NcclLog) log = nccl_log_new();
        nccl_log_feed(log, text->str, text->len);
        g_autofree char *usage = describe(log);
        g_assert_true(g_utf8_validate(usage, -1, NULL));
    }
}

static void test_a_runaway_log_still_fits_a_row(void)
{
    g_autoptr(NcclLog) log = nccl_log_new();
    for (int i = 0; i < 1000; i++) {
        g_autofree char *lines = g_strdup_printf(
            INFO "Using network %01000d\n" VIA "NET/IB/%d\n" VIA "NET/N%d/0\n", i, i, i);
        nccl_log_feed(log, lines, strlen(lines));
    }
    g_autofree char *usage = describe(log);
    assert_contains(usage, " device255|");
    assert_lacks(usage, "NET/N300");
    g_assert_cmpuint(strlen(usage), <, 32768);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/nccl-log/usage-however-the-log-is-cut", test_usage_however_the_log_is_cut);
    g_test_add_func("/nccl-log/warnings", test_warnings);
    g_test_add_func("/nccl-log/any-damage-leaves-text", test_any_damage_leaves_text);
    g_test_add_func("/nccl-log/a-runaway-log-still-fits-a-row",
                    test_a_runaway_log_still_fits_a_row);
    return g_test_run();
}
