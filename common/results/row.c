#include "results/row.h"

#include "results/csv/csv.h"
#include "results/csv/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *const status_names[] = {
    [STATUS_OK] = "ok",
    [STATUS_SKIPPED] = "skipped",
    [STATUS_TIMEOUT] = "timeout",
    [STATUS_FAILED] = "failed",
    [STATUS_OOM] = "oom",
    [STATUS_CRASHED] = "crashed",
    NULL,
};

const char *const reading_names[] = {
    [READING_DEVICE] = "device",
    [READING_PROCESS] = "process",
    [READING_DIVIDED] = "divided",
    [READING_DISTURBED] = "disturbed",
    NULL,
};

/* A pebibyte: far more than any machine has, and little enough that sums of figures cannot wrap. */
#define MAX_FIGURE (GIB * MIB)
#define MAX_COUNT 1000000000
#define MAX_EXTENT 1000000 /* ranks, nodes or steps */

#define AT(field) .name = #field, .offset = offsetof(Row, field)
#define FACT(field) .name = #field, .offset = offsetof(Row, facts.field)
#define HOST(field) .name = #field, .offset = offsetof(Row, host.field)
#define COUNT(from) .kind = COLUMN_NUMBER, .min = (from), .max = MAX_COUNT
#define FIGURE .kind = COLUMN_NUMBER, .min = -MAX_FIGURE, .max = MAX_FIGURE
#define EXTENT .kind = COLUMN_NUMBER, .min = 1, .max = MAX_EXTENT
#define ASIDE FIGURE, .is_aside = true
#define CHOICE(names) .kind = COLUMN_CHOICE, .choices = (names)
#define REQUIRED .required = true
#define MANDATORY .required = true, .mandatory = true

const Column columns[] = {
    {AT(schema), COUNT(1), MANDATORY},
    {AT(bench), MANDATORY},
    {AT(params), REQUIRED},
    {AT(env), REQUIRED},
    {AT(label), MANDATORY},
    {AT(nccl), REQUIRED},
    {FACT(gpu), REQUIRED},
    {FACT(driver), REQUIRED},
    {AT(ranks), EXTENT, MANDATORY},
    {AT(nodes), EXTENT, MANDATORY},
    {AT(fabric), MANDATORY},
    {AT(repeat), COUNT(0), MANDATORY},
    {AT(rank), COUNT(0), MANDATORY},
    {AT(seq), COUNT(0), MANDATORY},
    {AT(steps), EXTENT, MANDATORY},
    {AT(step), MANDATORY},
    {AT(index), COUNT(0), MANDATORY},
    {AT(status), CHOICE(status_names), MANDATORY},
    {AT(reading), CHOICE(reading_names), REQUIRED},
    {AT(gpu_delta_bytes), FIGURE, REQUIRED},
    {AT(gpu_held_bytes), FIGURE, REQUIRED},
    {AT(gpu_device_bytes), ASIDE},
    {AT(gpu_process_bytes), ASIDE},
    {AT(gpu_nvml_device_bytes), ASIDE},
    {AT(gpu_total_bytes), ASIDE},
    {HOST(host_rss_bytes), FIGURE},
    {HOST(host_pinned_bytes), FIGURE},
    {HOST(heap_bytes), FIGURE},
    {HOST(fds), COUNT(0)},
    {HOST(threads), COUNT(0)},
    {AT(stack_limit_bytes), ASIDE},
    {FACT(channels), COUNT(0)},
    {FACT(transport)},
    {FACT(net_plugin)},
    {FACT(hcas)},
    {FACT(gpudirect)},
    {.name = "seconds", .offset = offsetof(Row, microseconds), .kind = COLUMN_SECONDS},
    {AT(bus_bytes_per_s), ASIDE},
    {FACT(build)},
    {FACT(workload)},
    {FACT(host)},
    {FACT(inherited)},
    {AT(kind)},
    {AT(comm)},
    {FACT(modelled)},
    {FACT(set_inside)},
    {FACT(omitted)},
    {FACT(approximated)},
    {AT(note)},
    {0},
};
_Static_assert((G_N_ELEMENTS(columns) - 1) * sizeof(int64_t) == sizeof(Row),
               "every field of a Row needs a column");

Row row_blank(void)
{
    Row row = {0};
    for (const Column *column = columns; column->name; column++) {
        if (column->kind == COLUMN_TEXT)
            G_STRUCT_MEMBER(const char *, &row, column->offset) = "";
        else
            G_STRUCT_MEMBER(int64_t, &row, column->offset) = UNKNOWN;
    }
    return row;
}

/* With a decimal comma, a spreadsheet makes 1.234.567 of 1.234567. That stays unknown. */
static bool parse_seconds(const char *text, int64_t *microseconds, GError **error)
{
    char *end = NULL;
    double seconds = g_ascii_strtod(text, &end);
    g_autofree char *with_point = *end == ',' ? g_strdelimit(g_strdup(text), ",", '.') : NULL;
    if (with_point)
        seconds = g_ascii_strtod(with_point, &end);
    if (!*end && seconds <= MAX_COUNT && seconds >= 0)
        *microseconds = llround(seconds * G_USEC_PER_SEC);
    return (g_ascii_isdigit(*text) && !text[strspn(text, "0123456789.,eE+-")]) ||
           fail(error, EXIT_BAD_INPUT, "'%s' is not a number of seconds", text);
}

static bool parse_number(const Column *column, const char *text, char decimal_mark, int64_t *number,
                         GError **error)
{
    NumberFit fit =
        number_read_plain(text, number) ? NUMBER_EXACT : number_read(text, decimal_mark, number);
    if (fit == NUMBER_ROUNDED)
        return column->is_aside ||
               fail(error, EXIT_BAD_INPUT,
                    "'%s' has lost digits; save the column as whole numbers, from the original",
                    text);
    if (fit == NUMBER_AMBIGUOUS)
        return fail(error, EXIT_BAD_INPUT,
                    "'%s' could have decimals or thousands; save the column as plain whole numbers",
                    text);
    return (fit == NUMBER_EXACT && *number >= column->min && *number <= column->max) ||
           fail(error, EXIT_BAD_INPUT, "'%s' is not a whole number from %" PRId64 " to %" PRId64,
                text, column->min, column->max);
}

static bool parse_word(const Column *column, const char *text, int64_t *number, GError **error)
{
    int choice = 0;
    while (column->choices[choice] && strcasecmp(column->choices[choice], text) != 0)
        choice++;
    *number = choice;
    return column->choices[choice] || parse_choice(text, column->choices, &choice, error);
}

static bool parse_field(Row *row, const Column *column, const char *text, char decimal_mark,
                        GError **error)
{
    if (!*text)
        return !column->mandatory || fail(error, EXIT_BAD_INPUT, "it is empty");
    bool is_plain = csv_is_plain(text);
    if (!is_plain && !column->mandatory && csv_is_missing(text))
        return true;
    void *field = G_STRUCT_MEMBER_P(row, column->offset);
    switch (column->kind) {
    case COLUMN_NUMBER:
        return parse_number(column, text, decimal_mark, field, error);
    case COLUMN_SECONDS:
        return parse_seconds(text, field, error);
    case COLUMN_CHOICE:
        return parse_word(column, text, field, error);
    case COLUMN_TEXT:
        *(const char **)field = is_plain ? text : csv_unguard(text);
        break;
    }
    return true;
}

bool row_parse(Row *row, const Column *const *layout, char *const *fields, guint count,
               char decimal_mark, GError **error)
{
    for (guint i = 0; i < count; i++) {
        if (layout[i] && !parse_field(row, layout[i], fields[i], decimal_mark, error))
            return fail_in(error, "column %s: ", layout[i]->name);
    }
    return true;
}

void row_write_header(GString *out)
{
    for (const Column *column = columns; column->name; column++)
        g_string_append_printf(out, "%s%s", column->name, column[1].name ? "," : CSV_NEWLINE);
}

static void write_number(const Column *column, int64_t value, GString *out)
{
    if (value == UNKNOWN)
        return;
    if (column->kind == COLUMN_CHOICE)
        g_string_append(out, column->choices[value]);
    else if (column->kind == COLUMN_SECONDS)
        g_string_append_printf(out, "%" PRId64 ".%06" PRId64, value / G_USEC_PER_SEC,
                               value % G_USEC_PER_SEC);
    else
        g_string_append_printf(out, "%" PRId64, value);
}

void row_write(const Row *row, GString *out)
{
    for (const Column *column = columns; column->name; column++) {
        if (column->kind == COLUMN_TEXT)
            csv_write_field(G_STRUCT_MEMBER(const char *, row, column->offset), out);
        else
            write_number(column, G_STRUCT_MEMBER(int64_t, row, column->offset), out);
        g_string_append(out, column[1].name ? "," : CSV_NEWLINE);
    }
}
