#include "recordings.h"

#include "fixture.h"
#include "replay/replay.h"
#include "sweep/cases/expand.h"
#include "sweep/cases/matrix.h"

#include <string.h>

GString *fixture_process_file(const char *records)
{
    GString *file = g_string_new(RECORDING_HEADER G_STRINGIFY(RECORDING_VERSION) "\n");
    g_auto(GStrv) lines = g_strsplit(records, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line)
            g_string_append_printf(file, "%04x %s\n", recording_check(*line, strlen(*line)), *line);
    }
    return file;
}

Recording *fixture_recording(const char *records)
{
    GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    while (*records) {
        const char *next = strstr(records, "\nprocess ");
        g_autofree char *own = next ? g_strndup(records, next + 1 - records) : g_strdup(records);
        g_autoptr(GString) file = fixture_process_file(own);
        g_ptr_array_add(processes, process_parse(file->str, file->len, "test.rec", NULL));
        records += strlen(own);
    }
    return recording_new("test", processes);
}

Plan *fixture_replay(const Recording *recording, const ReplayRequest *request,
                     const Benchmark *const *benchmarks, GError **error)
{
    g_autofree char *text = replay_write(recording, request, error);
    if (!text)
        return NULL;
    Document *document = document_parse(text, strlen(text), "job.yaml", error);
    g_autoptr(Matrix) matrix = document ? matrix_new(document, benchmarks, error) : NULL;
    g_autoptr(GPtrArray) libraries = matrix ? sweeps_placeholders(matrix->sweeps) : NULL;
    g_autoptr(GPtrArray) cases =
        matrix ? sweeps_expand(matrix->sweeps, NULL, libraries, NULL, error) : NULL;
    return cases ? case_plan(cases->pdata[0], error) : NULL;
}

GString *fixture_job(int rank)
{
    GString *job = g_string_new(NULL);
    g_string_printf(job,
                    "process 0 %d %d node python\ngpu 0 gpu%d 85899345920 1\n"
                    "owner 1 0 allocator 0 PyTorch\n",
                    rank, rank, rank);
    return job;
}

void fixture_add_level(GString *job, int seconds, int64_t mib)
{
    g_string_append_printf(job,
                           "at %d000000 %d 0 %" G_GINT64_FORMAT " 0 0 1 %" G_GINT64_FORMAT "\n",
                           seconds, 100 * seconds, 80 * GIB - mib * MIB, mib * MIB);
}
