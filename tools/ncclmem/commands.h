/* The subcommands of ncclmem. Each is a file here that defines command_NAME(), and a row below. */
#pragma once

#include "base/error.h"

/* `args` starts with the program's name. When `error` is set, its exit code counts. */
typedef ExitCode Command(GStrv *args, GError **error);

/* clang-format off */
#define COMMAND_TABLE(X) \
    X(bisect, "Find the release that made memory grow, or gave it back") \
    X(compare, "Hold results against a baseline, and fail on a regression") \
    X(doctor, "Say what this machine can measure, and how to mend the rest") \
    X(explain, "Show where each step's memory goes, by cause and function") \
    X(fetch, "Download NCCL releases for the benchmarks' --nccl") \
    X(gate, "Measure and compare as a CI job, with its reports") \
    X(record, "Run your job, and record who holds its GPU memory") \
    X(report, "Draw results as one offline HTML page, or as SVG charts") \
    X(run, "Measure a matrix or a benchmark, or replay a recorded job") \
    X(show, "Show a recorded job, or the tables of saved results") \
    X(tune, "Find the settings that give memory back")
/* clang-format on */

#define DECLARE_COMMAND(name, summary) Command command_##name;
COMMAND_TABLE(DECLARE_COMMAND)
