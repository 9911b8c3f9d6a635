/* Whole numbers as spreadsheets and pandas write them: 123.0, 1,234,567, 1 234,00 or 1.234E+03. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_PLAIN_DIGITS 15

typedef enum {
    NUMBER_EXACT,
    NUMBER_INVALID,
    NUMBER_ROUNDED,   /* 1.23E+09 */
    NUMBER_AMBIGUOUS, /* 1.024, whose mark could be for decimals or for thousands */
} NumberFit;

/* A quick way for the forms that nearly every number has, 123 and 123.0. False for any other. */
static inline bool number_read_plain(const char *text, int64_t *number)
{
    const char *first = text + (*text == '-');
    const char *end = first;
    uint64_t value = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        value = 10 * value + (*end - '0');
    if (end == first || end - first > MAX_PLAIN_DIGITS ||
        (*end && (end[0] != '.' || end[1] != '0' || end[2])))
        return false;
    *number = first == text ? (int64_t)value : -(int64_t)value;
    return true;
}

/* `decimal_mark` is the file's, or 0 while that is not known. */
NumberFit number_read(const char *written, char decimal_mark, int64_t *number);

/* The decimal mark that a number shows its file to have, or 0. */
char number_decimal_mark(const char *text);
