/*
 * Numbers, names and lists as users type and read them.
 *
 * A name or a phrase that a function makes is returned as `const char *`. It is kept, so no
 * caller frees it. A whole output, or a text for each row of a file, is a `char *` to be freed.
 */
#pragma once

#include "base/each.h"
#include "base/error.h"
#include "base/new.h"
#include "base/quantity.h"

/* A copy that lasts as long as the program. Equal texts share one. */
const char *text_keep(const char *text);

/* The same, from a format. */
const char *text_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A whole number within [min, max]. */
bool parse_count(const char *text, int64_t min, int64_t max, int64_t *count, GError **error);

/* A size within [min, max] bytes: digits, then optionally K, M or G (powers of 1024). */
bool parse_size(const char *text, int64_t min, int64_t max, int64_t *bytes, GError **error);

/* The position of `text` in the NULL-terminated `choices`. The error lists them. */
bool parse_choice(const char *text, const char *const *choices, int *choice, GError **error);

/* true or false, and yes, no, on or off. */
bool parse_boolean(const char *text, bool *truth, GError **error);

/* Whether a regular expression is found in any bytes. */
bool text_has(const char *text, const char *pattern);

/* Letters, digits and underscores, not starting with a digit. */
bool is_identifier(const char *text);

/* Refuses two items of a list, with only a comma between them, that are one number: "1,024". */
bool check_not_thousands(const char *before, const char *after, GError **error);

/* Splits every element of `lists` (which may be NULL) at commas. An empty item is an error. */
GStrv split_lists(const char *const *lists, GError **error);

/* "4M" for 4194304: the shortest exact form that parse_size() reads. */
const char *format_size(int64_t bytes);

/* "3,848", "0.7" or "0.004": never "0" for what is not. `has_sign` writes "+" too. */
const char *format_number(double number, bool has_sign);

/* "all ranks", "rank 3" or "ranks 0-2, 5", for one flag per rank. With no flags, a mean. */
const char *format_ranks(const bool *chosen, int ranks);

/* "0-2, 5", for sorted numbers. After `most` ranges it ends in "...". */
const char *format_ranges(const int *numbers, guint count, guint most);

/* Any bytes as UTF-8 that is safe on one line of a terminal. */
const char *text_printable(const char *bytes);

/* "" for one of a thing and "s" otherwise. */
const char *plural(int64_t count);

static inline double in_mib(int64_t bytes)
{
    return (double)bytes / (double)MIB;
}

/* For "%.1f": what rounds to nothing is 0, and so never reads "-0.0". */
static inline double shown_mib(int64_t bytes)
{
    return ABS(bytes) <= MIB / 20 ? 0 : in_mib(bytes);
}

/* Adds a line to an array that owns its strings. */
#define lines_add(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))

/* A sorted set of strings, which it owns. */
typedef GTree StringSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringSet, g_tree_unref)

StringSet *string_set_new(void);

/* Adds each space-separated word of `words`. */
void string_set_add_words(StringSet *set, const char *words);

/* Adds `text` whole, unless it is empty. */
void string_set_add(StringSet *set, const char *text);

bool string_set_has_prefix(StringSet *set, const char *prefix);

const char *string_set_join(StringSet *set, const char *separator);

/* Appends each string as a line. */
void string_set_write_lines(StringSet *set, GString *out);

/* Adds a copy of each to an array that owns its strings. */
void string_set_copy_to(StringSet *set, GPtrArray *lines);

/*
 * GLib makes its C locale at the first number that it reads. A thread that has waited for that is
 * left with an errno, and takes it for a bad number. So call this before starting any that read.
 */
void numbers_prepare_for_threads(void);
