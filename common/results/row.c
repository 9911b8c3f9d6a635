#include "results/row.h"

#include "base/text.h"
#include "results/csv.h"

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

#define AT(field) .name = #field, .offset = offsetof(Row, field)
#define FACT(field) .name = #field, .offset = offsetof(Row, facts.field)
#define COUNT(from) .kind = COLUMN_NUMBER, .min = (from), .max = MAX_COUNT
#define FIGURE .kind = COLUMN_NUMBER, .min = -MAX_FIGURE, .max = MAX_FIGURE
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
    {AT(ranks), COUNT(1), MANDATORY},
    {AT(nodes), COUNT(1), MANDATORY},
    {AT(fabric), MANDATORY},
    {AT(repeat), COUNT(0), MANDATORY},
    {AT(rank), COUNT(0), MANDATORY},
    {AT(seq), COUNT(0), MANDATORY},
    {AT(steps), COUNT(1), MANDATORY},
    {AT(step), MANDATORY},
    {AT(index), COUNT(0), MANDATORY},
    {AT(status), CHOICE(status_names), MANDATORY},
    {AT(reading), CHOICE(reading_names), REQUIRED},
    {AT(gpu_delta_bytes), FIGURE, REQUIRED},
    {AT(gpu_held_bytes), FIGURE, REQUIRED},
    {AT(gpu_device_bytes), FIGURE},
    {AT(gpu_process_bytes), FIGURE},
    {AT(gpu_nvml_device_bytes), FIGURE},
    {AT(gpu_total_bytes), FIGURE},
    {AT(host_rss_bytes), FIGURE},
    {AT(host_pinned_bytes), FIGURE},
    {AT(heap_bytes), FIGURE},
    {AT(fds), COUNT(0)},
    {AT(threads), COUNT(0)},
    {AT(stack_limit_bytes), FIGURE},
    {FACT(channels), COUNT(0)},
    {FACT(transport)},
    {FACT(net_plugin)},
    {FACT(hcas)},
    {FACT(gpudirect)},
    {.name = "seconds", .offset = offsetof(Row, microseconds), .kind = COLUMN_SECONDS},
    {AT(bus_bytes_per_s), FIGURE},
    {FACT(build)},
    {FACT(workload)},
    {FACT(host)},
    {FACT(inherited)},
    {AT(note)},
    {0},
};

static const char **text_of(const Row *row, const Column *column)
{
    return (const char **)((char *)row + column->offset);
}

static int64_t *number_of(const Row *row, const Column *column)
{
    return (int64_t *)((char *)row + column->offset);
}

Row row_blank(void)
{
    Row row = {0};
    for (const Column *column = columns; column->name; column++) {
        if (column->kind == COLUMN_TEXT)
            *text_of(&row, column) = "";
        else
            *number_of(&row, column) = UNKNOWN;
    }
    return row;
}

static bool parse_seconds(const char *text, int64_t *microseconds, GError **error)
{
    char *end = NULL;
    double seconds = g_ascii_strtod(text, &end);
    if (*end || !(seconds >= 0 && seconds < MAX_COUNT))
        return fail(error, EXIT_BAD_INPUT, "'%s' is not a number of seconds", text);
    *microseconds = llround(seconds * G_USEC_PER_SEC);
    return true;
}

/* pandas writes a column of whole numbers as "123.0" as soon as one of them is empty. */
static bool parse_number(const Column *column, const char *text, int64_t *number, GError **error)
{
    if (!g_str_has_suffix(text, ".0"))
        return parse_count(text, column->min, column->max, number, error);
    g_autofree char *whole = g_strndup(text, strlen(text) - strlen(".0"));
    return parse_count(whole, column->min, column->max, number, error);
}

bool row_parse_field(Row *row, const Column *column, const char *text, GError **error)
{
    if (!*text)
        return !column->mandatory || fail(error, EXIT_BAD_INPUT, "it is empty");
    int choice = 0;
    switch (column->kind) {
    case COLUMN_NUMBER:
        return parse_number(column, text, number_of(row, column), error);
    case COLUMN_SECONDS:
        return parse_seconds(text, number_of(row, column), error);
    case COLUMN_CHOICE:
        if (!parse_choice(text, column->choices, &choice, error))
            return false;
        *number_of(row, column) = choice;
        break;
    case COLUMN_TEXT:
        *text_of(row, column) = text;
        break;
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
            csv_write_field(*text_of(row, column), out);
        else
            write_number(column, *number_of(row, column), out);
        g_string_append(out, column[1].name ? "," : CSV_NEWLINE);
    }
}
