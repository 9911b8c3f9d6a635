/* The nccl.conf files, from which NCCL sets every variable that its environment leaves unset. */
#pragma once

#include "base/words.h"
#include "model/release.h"

/* The files that this release reads, given the worker's environment. The first to set a name wins.
 */
GStrv nccl_conf_paths(Version version, Words *environment);

/* Fills `settings` from the files, and `origins`, unless NULL, with each "file:line". */
void nccl_conf_read(const char *const *paths, Words *settings, Words *origins);
