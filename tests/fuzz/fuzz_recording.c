/* Any bytes as a file, and as records whose checks are right. What is read can be shown and
 * replayed. */
#include "fuzz.h"
#include "recordings.h"

#include "benchmarks.h"
#include "profile/show/overview.h"

#include <jansson.h>

static void check_json(const Overview *overview, void (*write)(const Overview *, GString *))
{
    g_autoptr(GString) text = g_string_new(NULL);
    write(overview, text);
    json_t *value = json_loads(text->str, 0, NULL);
    g_assert_nonnull(value);
    json_decref(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Process) process = process_parse((const char *)data, size, "p.rec", &error);
    if (!process)
        assert_located(error, "p.rec");

    g_autofree char *records = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(Recording) recording = fixture_recording(records);
    if (!recording)
        return 0;
    g_auto(Overview) overview = overview_of(recording, 0);
    overview.has_stacks = true;
    g_autoptr(GString) text = g_string_new(NULL);
    overview_write_text(&overview, text);
    overview_write_folded(&overview, text);
    g_assert_true(g_utf8_validate(text->str, -1, NULL));
    g_assert_null(strpbrk(text->str, "\033\r\b"));
    check_json(&overview, overview_write_json);
    check_json(&overview, overview_write_trace);
    /* Calls that no job could have made, as on a communicator that has ended, are refused. */
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Plan) plan = fixture_replay(recording, &(ReplayRequest){0}, benchmarks, &refusal);
    g_assert_true(plan || refusal);
    return 0;
}
