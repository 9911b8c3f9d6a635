/* --dry-run: the cases and their plans, with no GPU and no MPI. */
#pragma once

#include "cases/options.h"

char *dry_run_text(const Options *options, GError **error);
