/* One side's cases, by key and label, and the choice of a baseline among them. */
#pragma once

#include "results/results.h"

/* Maps each key to a tree, which maps each of its labels to a case. */
typedef GHashTable Catalog;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, g_hash_table_unref)

/* Borrows the CaseResults. With `any_fabric`, it refuses two that differ only in that. */
Catalog *catalog_new(const GPtrArray *cases, bool any_fabric, GError **error);

/* The catalog's own copy of the key, which is one for all its labels; or NULL. */
const CaseKey *catalog_key(Catalog *catalog, const CaseKey *key);

/* NULL when there is no such case. */
const CaseResult *catalog_find(Catalog *catalog, const CaseKey *key, const char *label);

/* For a case that is not here: a label of it that is the same number, as 2.1 is for 2.10. */
const char *catalog_respelling(Catalog *catalog, const CaseResult *item);

/*
 * The same case under the same label, if that got past its set-up. Otherwise under the nearest
 * version that could run it and is no newer, else the oldest. NULL when there is none.
 */
const CaseResult *catalog_baseline_for(Catalog *catalog, const CaseResult *current);
