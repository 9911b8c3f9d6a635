/* The cases of one side of a comparison, by key and label, and the choice of a baseline among them.
 */
#pragma once

#include "results/results.h"

typedef struct Catalog Catalog;

/* Borrows the CaseResults. With `any_fabric`, it refuses two that differ only in that. */
Catalog *catalog_new(const GPtrArray *cases, bool any_fabric, GError **error);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* The catalog's own copy of the key, which is one for all its labels; or NULL. */
const CaseKey *catalog_key(const Catalog *catalog, const CaseKey *key);

/* NULL when there is no such case. */
const CaseResult *catalog_find(const Catalog *catalog, const CaseKey *key, const char *label);

/* For a case that is not here: a label of it that is the same number, as 2.1 is for 2.10. */
const char *catalog_respelling(const Catalog *catalog, const CaseResult *item);

/*
 * The same case under the same label, if that got past its set-up. Otherwise under the nearest
 * version that could run it and is no newer, else the oldest. NULL when there is none.
 */
const CaseResult *catalog_baseline_for(const Catalog *catalog, const CaseResult *current);
