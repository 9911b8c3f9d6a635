#include "results/csv/number.h"

#include <glib.h>
#include <string.h>

#define MAX_DIGITS 40
#define MINUS_SIGN "\u2212"

typedef struct {
    bool is_negative;
    char digits[MAX_DIGITS];
    int count;
    int point; /* how many digits come before it, once the exponent is applied */
} Decimal;

static int take_digits(const char **text, Decimal *decimal)
{
    int before = decimal->count;
    while (g_ascii_isdigit(**text) && decimal->count < MAX_DIGITS)
        decimal->digits[decimal->count++] = *(*text)++;
    return decimal->count - before;
}

static bool take(const char **text, const char *prefix)
{
    bool found = **text == *prefix && g_str_has_prefix(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool take_thousands_mark(const char **text, char decimal_mark)
{
    return take(text, decimal_mark == '.' ? "," : ".") || take(text, " ") || take(text, "\u00A0") ||
           take(text, "\u202F") || take(text, "'") || take(text, "\u2019");
}

static bool take_exponent(const char **text, Decimal *decimal)
{
    int sign = take(text, "-") ? -1 : 1;
    *text += sign > 0 && **text == '+';
    size_t length = strspn(*text, "0123456789");
    if (length < 1 || length > 3)
        return false;
    decimal->point += sign * (int)g_ascii_strtoll(*text, NULL, 10);
    *text += length;
    return true;
}

static bool parse(const char *text, char decimal_mark, Decimal *decimal)
{
    *decimal = (Decimal){.is_negative = take(&text, "-") || take(&text, MINUS_SIGN)};
    text += !decimal->is_negative && *text == '+';
    int leading = take_digits(&text, decimal);
    if (!leading)
        return false;
    while (take_thousands_mark(&text, decimal_mark)) {
        if (leading > 3 || decimal->digits[0] == '0' || take_digits(&text, decimal) != 3)
            return false;
    }
    decimal->point = decimal->count;
    bool is_grouped = decimal->count > leading;
    if (take(&text, (char[]){decimal_mark, '\0'}) && !take_digits(&text, decimal))
        return false;
    if ((take(&text, "e") || take(&text, "E")) && (is_grouped || !take_exponent(&text, decimal)))
        return false;
    return !*text;
}

static NumberFit evaluate(const Decimal *decimal, int64_t *number)
{
    if (decimal->point > MAX_WHOLE_DIGITS)
        return NUMBER_INVALID;
    if (decimal->point > decimal->count)
        return NUMBER_ROUNDED;
    int64_t value = 0;
    for (int i = 0; i < decimal->count; i++) {
        if (i < decimal->point)
            value = 10 * value + (decimal->digits[i] - '0');
        else if (decimal->digits[i] != '0')
            return NUMBER_INVALID;
    }
    *number = decimal->is_negative ? -value : value;
    return NUMBER_EXACT;
}

NumberFit number_read(const char *text, char decimal_mark, int64_t *number)
{
    Decimal with_point;
    Decimal with_comma;
    bool point_fits = parse(text, '.', &with_point);
    bool comma_fits = parse(text, ',', &with_comma);
    if (point_fits && comma_fits && with_point.point != with_comma.point) {
        if (!decimal_mark)
            return NUMBER_AMBIGUOUS;
        point_fits = decimal_mark == '.';
    }
    if (!point_fits && !comma_fits)
        return NUMBER_INVALID;
    return evaluate(point_fits ? &with_point : &with_comma, number);
}

NumberFit number_read_micro(const char *text, int64_t *millionths)
{
    Decimal decimal;
    if (!parse(text, strchr(text, ',') ? ',' : '.', &decimal))
        return NUMBER_INVALID;
    decimal.point += 6;
    while (decimal.count < MIN(decimal.point, MAX_DIGITS))
        decimal.digits[decimal.count++] = '0';
    decimal.count = MIN(decimal.count, decimal.point);
    return evaluate(&decimal, millionths);
}

char number_decimal_mark(const char *text)
{
    Decimal unused;
    bool point_fits = parse(text, '.', &unused);
    if (point_fits == parse(text, ',', &unused))
        return 0;
    return point_fits ? '.' : ',';
}
