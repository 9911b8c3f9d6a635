/* What each fuzz target defines. libFuzzer calls it under ci/fuzz, and replay.c in ordinary tests.
 */
#pragma once

#include "fixture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An error names its file and line, and then a cause. */
static inline void assert_located(const GError *error, const char *file)
{
    g_assert_nonnull(error);
    g_assert_true(g_str_has_prefix(error->message, file));
    char *after = NULL;
    g_assert_cmpuint(g_ascii_strtoull(error->message + strlen(file) + strlen(":"), &after, 10), >,
                     0);
    g_assert_true(g_str_has_prefix(after, ": ") && after[strlen(": ")]);
}
