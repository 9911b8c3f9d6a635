/* What web pages and word processors leave in text, and an eye does not see. Each names it, or
 * gives NULL. */
#pragma once

/* At either end of a value. */
const char *lookalike_around(const char *value);

/* Anywhere in a line of YAML. */
const char *lookalike_in_line(const char *line);
