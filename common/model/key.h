/* Which case this is. Runs that have the same key are of one case, whatever their library. */
#pragma once

#include "base/words.h"

/* It borrows its strings. Before a case has a machine, `ranks` and `nodes` may be 0. */
typedef struct {
    const char *bench, *params, *env, *fabric;
    int ranks, nodes;
} CaseKey;

/* For hash tables, too. */
guint case_key_hash(gconstpointer key);
gboolean case_key_equal(gconstpointer left, gconstpointer right);

/* In natural order, so that hcas=2 is before hcas=16. */
int case_key_compare(const CaseKey *a, const CaseKey *b);

/* "2.19.3 graph_sweep graphs=30 ops=64, 2 ranks, socket". The label may be NULL. */
const char *case_key_title(const CaseKey *key, const char *label);

/* All of it but the benchmark, as words: what can tell one row of a table from another. */
Words *case_key_settings(const CaseKey *key);

/* With no fabric, and a twin's nodes counted as real ones. Its `params` are interned. */
CaseKey case_key_on_any_fabric(const CaseKey *key);

/* The value of a count among its parameters, or `fallback`. */
int case_key_count(const CaseKey *key, const char *param, int fallback);
