/* Sorted name=value lists: a case's parameters and settings, as the CSV holds them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Maps names to values and owns both. A NULL value means "unset". */
typedef GTree Words;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Words, g_tree_unref)

typedef struct {
    GTreeNode *node;
    const char *name;
    const char *value;
} WordsIter;

Words *words_new(void);
Words *words_copy(Words *words);
void words_set(Words *words, const char *name, const char *value);
void words_set_number(Words *words, const char *name, gint64 number);

/* Refuses a name that has another value already. */
bool words_set_once(Words *words, const char *name, const char *value, GError **error);

/* Sets every word of `from` in `words`. */
void words_merge(Words *words, Words *from);

/* Removes every name that `names` has. That may be NULL. */
void words_remove(Words *words, Words *names);

/* Removes every word that `other` lacks, or has with another value. */
void words_intersect(Words *words, Words *other);

/* NULL when the name is absent or unset. */
const char *words_get(Words *words, const char *name);

/* True for a name that is unset, too. */
bool words_has(Words *words, const char *name);

/* for (WordsIter word = {0}; words_next(words, &word);) visits the words in order. */
bool words_next(Words *words, WordsIter *word);

/* "a=1 b=two%20words": unset names are left out, and what would break a word is percent-encoded. */
const char *words_format(Words *words);

/* The inverse of words_format(). */
Words *words_parse(const char *text);
