#pragma once

#include <glib.h>

/* "Transports covered: NET/IB (emulated). Not covered: NVLS, P2P, SHM." `cases` are CaseResults. */
char *cases_describe_coverage(const GPtrArray *cases);
