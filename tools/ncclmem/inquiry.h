/* The command line of bisect, explain and tune: their own flags, anywhere, and WHAT with its own.
 */
#pragma once

#include "launch/subject.h"

/* usage_parse(), which puts WHAT and its flags in the request. `exit_codes` ends the help. */
bool inquiry_parse(GStrv *args, const GOptionEntry *entries, CommandRequest *request,
                   const char *summary, const char *exit_codes, GError **error);

/* Refuses, before anything is measured, a file that could not be written. `path` may be NULL. */
bool inquiry_check_output(const char *flag, const char *path, GError **error);
