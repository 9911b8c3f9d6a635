#include "results/csv/closing.h"

#include "results/row.h"

#include <string.h>

/* Where the field after the next `fields` starts, or else the next row. */
static gsize skip_fields(const char *rows, gsize length, gsize at, gsize fields)
{
    for (bool quoted = false; at < length && fields; at++) {
        quoted ^= rows[at] == '"';
        if (!quoted && rows[at] == '\n')
            return at + 1;
        fields -= !quoted && rows[at] == ',';
    }
    return at;
}

static Span row_at(const char *rows, gsize length, gsize start)
{
    return (Span){start, skip_fields(rows, length, start, G_MAXSIZE)};
}

/* The last row after `first` that agrees with it up to `rank`, and so on the case and the repeat.
 */
static Span last_alike(const char *rows, gsize length, Span first)
{
    gsize fields = 0;
    while (columns[fields].offset != offsetof(Row, rank))
        fields++;
    gsize shared = skip_fields(rows, length, first.start, fields) - first.start;
    Span last = {0};
    for (Span row = first; row.end < length;) {
        row = row_at(rows, length, row.end);
        if (row.end - row.start > shared &&
            memcmp(rows + row.start, rows + first.start, shared) == 0)
            last = row;
    }
    return last;
}

Span closing_row(const char *rows, gsize length)
{
    Span closing = {0};
    for (Span first = {0}; !closing.end && first.end < length;) {
        first = row_at(rows, length, first.end);
        closing = last_alike(rows, length, first);
    }
    return closing;
}
