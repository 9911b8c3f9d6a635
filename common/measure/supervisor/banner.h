/* What is said before a sweep: where it runs, on what, and what would mislead there. */
#pragma once

#include "sweep/site/site.h"

/* It also adds each warning to `warnings`, as a line. */
void banner_say(const Site *site, const GPtrArray *libraries, const GPtrArray *cases, bool is_probe,
                GString *warnings);
