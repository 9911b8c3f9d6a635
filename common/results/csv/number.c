#include "results/csv/number.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define MINUS_SIGN "\u2212"
#define LEAD "[1-9]\\d{0,2}"
#define AMBIGUOUS LEAD "[.,]\\d{3}"
#define GROUPED LEAD "(?<mark>[.,' ]|\u00A0|\u202F|\u2019)\\d{3}(\\k<mark>\\d{3})*"
#define WHOLE "(?<whole>\\d+|" GROUPED ")"
#define DECIMALS "((?!\\k<mark>)[.,](?<decimals>\\d+))?"
#define EXPONENT "([eE](?<exponent>[-+]?\\d{1,3}))?"
#define NOTATION "^([-+]|" MINUS_SIGN ")?(" AMBIGUOUS "|" WHOLE DECIMALS EXPONENT ")$"

static gpointer compile(gpointer pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

/* NULL if it is no number. */
static GMatchInfo *match_notation(const char *text)
{
    static GOnce notation = G_ONCE_INIT;
    g_autoptr(GMatchInfo) match = NULL;
    bool matches = g_regex_match(g_once(&notation, compile, (char *)NOTATION), text, 0, &match);
    return matches ? g_steal_pointer(&match) : NULL;
}

char number_decimal_mark(const char *text)
{
    g_autoptr(GMatchInfo) match = strpbrk(text, ".,") ? match_notation(text) : NULL;
    int start = -1;
    if (match && g_match_info_fetch_named_pos(match, "decimals", &start, NULL) && start > 0)
        return text[start - 1];
    if (match && g_match_info_fetch_named_pos(match, "mark", &start, NULL) && start > 0)
        return text[start] == '.' ? ',' : '.';
    return 0;
}

/* 1.024 becomes 1.0240 or 1 024, which can each mean only one thing. */
static char *make_plain(const char *text, char decimal_mark)
{
    const char *mark = strpbrk(text, ".,");
    if (!decimal_mark || !mark || strspn(mark + 1, "0123456789") != 3 || mark[4])
        return g_strdup(text);
    return *mark == decimal_mark ? g_strconcat(text, "0", NULL)
                                 : g_strdelimit(g_strdup(text), ".,", ' ');
}

NumberFit number_read(const char *written, char decimal_mark, int64_t *number)
{
    g_autofree char *text = make_plain(written, decimal_mark);
    g_autoptr(GMatchInfo) match = match_notation(text);
    if (!match)
        return NUMBER_INVALID;
    /* A part that the number lacks is NULL or empty. */
    g_autofree char *whole = g_match_info_fetch_named(match, "whole");
    g_autofree char *decimals = g_match_info_fetch_named(match, "decimals");
    g_autofree char *exponent = g_match_info_fetch_named(match, "exponent");
    if (!whole || !*whole)
        return NUMBER_AMBIGUOUS;
    int64_t shift = exponent ? g_ascii_strtoll(exponent, NULL, 10) : 0;
    if (shift > (decimals ? (int64_t)strlen(decimals) : 0))
        return NUMBER_ROUNDED;

    g_autoptr(GString) plain =
        g_string_new(*text == '-' || g_str_has_prefix(text, MINUS_SIGN) ? "-" : "");
    for (const char *c = whole; *c; c++) {
        if (g_ascii_isdigit(*c))
            g_string_append_c(plain, *c);
    }
    g_string_append_printf(plain, ".%se%d", decimals ? decimals : "", (int)shift);
    double value = g_ascii_strtod(plain->str, NULL);
    if (value != floor(value) || fabs(value) >= 0x1p53) /* up to there, a double is exact */
        return NUMBER_INVALID;
    *number = (int64_t)value;
    return NUMBER_EXACT;
}
