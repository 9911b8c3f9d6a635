/* Versions that a spreadsheet has turned into dates or numbers, and that cannot be turned back. */
#pragma once

#include "results/row.h"

/* Refuses a row whose `nccl`, `driver` or `label` is one. The error does not name the line. */
bool check_versions(const Row *row, GError **error);
