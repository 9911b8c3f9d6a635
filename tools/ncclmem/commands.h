/* The subcommands of ncclmem. Each is one file here, and one row in main.c. */
#pragma once

#include "base/error.h"

/* `args` starts with the program's name. When `error` is set, its exit code is the one that counts.
 */
typedef ExitCode Command(GStrv *args, GError **error);

Command command_bisect;
Command command_compare;
Command command_doctor;
Command command_explain;
Command command_fetch;
Command command_report;
Command command_run;
Command command_tune;
