#include "results/csv/closing.h"

#include "results/row.h"

#include <string.h>

/* Where the field after the next `fields` starts, or else the next row. */
static const char *skip_fields(const char *at, gsize fields)
{
    for (bool quoted = false; *at && fields; at++) {
        quoted ^= *at == '"';
        if (!quoted && *at == '\n')
            return at + 1;
        fields -= !quoted && *at == ',';
    }
    return at;
}

static const char *next_row(const char *row)
{
    return skip_fields(row, G_MAXSIZE);
}

/* The last row after `first` that agrees with it up to `rank`, and so on the case and the repeat.
 */
static const char *last_alike(const char *first)
{
    gsize fields = 0;
    while (columns[fields].offset != offsetof(Row, rank))
        fields++;
    gsize shared = skip_fields(first, fields) - first;
    const char *last = NULL;
    for (const char *row = next_row(first); *row; row = next_row(row)) {
        if (strncmp(row, first, shared) == 0)
            last = row;
    }
    return last;
}

char *closing_row_take(GString *rows)
{
    const char *found = NULL;
    for (const char *first = rows->str; *first && !found; first = next_row(first))
        found = last_alike(first);
    if (!found)
        return NULL;
    char *closing = g_strndup(found, next_row(found) - found);
    g_string_erase(rows, found - rows->str, (gssize)strlen(closing));
    return closing;
}
