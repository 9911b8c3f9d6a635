/* Any bytes as a worker's output: they give text, and the same however the pipe cuts them. */
#include "fuzz.h"

#include "measure/supervisor/nccl_log.h"

static char *read_in_pieces(const char *bytes, size_t length, size_t piece)
{
    g_autoptr(NcclLog) log = nccl_log_new();
    for (size_t done = 0; done < length; done += piece)
        nccl_log_feed(log, bytes + done, MIN(piece, length - done));
    Facts usage;
    nccl_log_usage(log, NULL, &usage);
    g_assert_true(usage.channels == UNKNOWN || usage.channels >= 0);
    GString *all = g_string_new(NULL);
    g_string_printf(all, "%s\n%s\n%s\n%s\n", usage.transport, usage.net_plugin, usage.hcas,
                    usage.gpudirect);
    nccl_log_append_warnings(log, all);
    return g_string_free(all, FALSE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *whole = read_in_pieces((const char *)data, size, size);
    g_autofree char *cut = read_in_pieces((const char *)data, size, 7);
    g_assert_true(g_utf8_validate(whole, -1, NULL));
    g_assert_cmpstr(whole, ==, cut);
    return 0;
}
