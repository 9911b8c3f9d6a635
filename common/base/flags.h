/* Command-line parsing that never exits, so that under MPI one rank can speak for all. */
#pragma once

#include "base/error.h"

/* The entries of a table of flags. Texts reach us as typed, whatever the locale, and last. */
/* clang-format off */
#define TEXT_FLAG(name, value, text, help) {name, 0, 0, G_OPTION_ARG_FILENAME, text, help, value}
#define LIST_FLAG(name, value, strv, help) {name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, strv, help, value}
#define OUTPUT_FLAG(value, text, help) {"output", 'o', 0, G_OPTION_ARG_FILENAME, text, help, value}
#define SWITCH(name, is_on, help) {name, 0, 0, G_OPTION_ARG_NONE, is_on, help, NULL}
/* clang-format on */

/* The flags that every program answers, in place of its work. */
typedef struct {
    gboolean help, version;
} Questions;

/* Leaves the program's name and its operands in `args`. A text with two values is refused. */
bool flags_parse(GOptionContext *context, const GOptionEntry *entries, GStrv *args,
                 Questions *asked, GError **error);

/* The text to print, or NULL if nothing was asked. */
char *flags_answer(GOptionContext *context, Questions asked);

/* Refuses a flag that was given `count` values, unless they are all the same. */
bool flag_check_once(const char *name, char *const *values, guint count, GError **error);
