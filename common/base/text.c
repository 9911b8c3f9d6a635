#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char size_suffixes[] = "KMG";

/* Not g_intern_string(), whose table leaves a copy of itself behind at every 2,048th string. */
const char *text_keep(const char *text)
{
    static GMutex mutex;
    static GStringChunk *kept;
    g_mutex_lock(&mutex);
    kept = kept ? kept : g_string_chunk_new(4 * KIB);
    const char *copy = g_string_chunk_insert_const(kept, text);
    g_mutex_unlock(&mutex);
    return copy;
}

const char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_keep(text);
}

bool parse_count(const char *text, int64_t min, int64_t max, int64_t *count, GError **error)
{
    gint64 value = 0;
    if (!g_ascii_string_to_signed(text, 10, min, max, &value, NULL))
        return fail(error, EXIT_BAD_INPUT,
                    "'%s' is not a whole number from %" PRId64 " to %" PRId64, text, min, max);
    *count = value;
    return true;
}

/* The multiplier of "", "B", "K", "KB", "KiB" and so on, or 0. */
static int64_t size_unit(const char *suffix)
{
    if (!*suffix || g_ascii_strcasecmp(suffix, "B") == 0)
        return 1;
    const char *letter = strchr(size_suffixes, g_ascii_toupper(*suffix));
    const char *rest = suffix + 1;
    if (!letter ||
        (*rest && g_ascii_strcasecmp(rest, "B") != 0 && g_ascii_strcasecmp(rest, "iB") != 0))
        return 0;
    return KIB << (10 * (letter - size_suffixes));
}

bool parse_size(const char *text, int64_t min, int64_t max, int64_t *bytes, GError **error)
{
    size_t length = strspn(text, "0123456789");
    g_autofree char *digits = g_strndup(text, length);
    int64_t unit = size_unit(text + length);
    int64_t count = 0;
    if (unit && parse_count(digits, 0, max / unit, &count, NULL) && count * unit >= min) {
        *bytes = count * unit;
        return true;
    }
    return fail(error, EXIT_BAD_INPUT,
                "'%s' is not a size from %s to %s (a whole number of bytes, K, M or G)", text,
                format_size(min), format_size(max));
}

bool parse_choice(const char *text, const char *const *choices, int *choice, GError **error)
{
    for (int i = 0; choices[i]; i++) {
        if (g_str_equal(text, choices[i])) {
            *choice = i;
            return true;
        }
    }
    g_autofree char *valid = g_strjoinv(", ", (char **)choices);
    return fail(error, EXIT_BAD_INPUT, "'%s' is not one of %s", text, valid);
}

bool parse_boolean(const char *text, bool *truth, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    int choice = 0;
    if (!parse_choice(lower, words, &choice, NULL))
        return fail(error, EXIT_BAD_INPUT, "'%s' is neither true nor false", text);
    *truth = choice % 2;
    return true;
}

bool text_has(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

bool is_identifier(const char *text)
{
    return text_has(text, "^[A-Za-z_][A-Za-z0-9_]*$");
}

bool check_not_thousands(const char *before, const char *after, GError **error)
{
    /* Only the leading zero tells, since 1,500 is as likely to be a list. */
    size_t lead = strspn(before, G_CSET_DIGITS);
    if (!lead || lead > 3 || before[lead] || *before == '0' || *after != '0' ||
        strspn(after, G_CSET_DIGITS) != 3)
        return true;
    return fail(error, EXIT_BAD_INPUT,
                "'%s,%s' would be two values; leave out the comma, or put a space after it", before,
                after);
}

GStrv split_lists(const char *const *lists, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; lists && *lists; lists++) {
        g_auto(GStrv) items = g_strsplit(*lists, ",", -1);
        bool empty = !items[0];
        for (char **item = items; *item; item++) {
            if (item[1] && !check_not_thousands(g_strchug(*item), item[1], error))
                return NULL;
            empty |= !*g_strstrip(*item);
            g_strv_builder_add(builder, *item);
        }
        if (empty)
            return fail_null(error, EXIT_BAD_INPUT, "'%s' has an empty item", *lists);
    }
    return g_strv_builder_end(builder);
}

const char *format_size(int64_t bytes)
{
    int steps = 0;
    for (; size_suffixes[steps] && bytes && bytes % KIB == 0; steps++)
        bytes /= KIB;
    return text_format("%" PRId64 "%.1s", bytes, steps ? &size_suffixes[steps - 1] : "");
}

const char *format_number(double number, bool has_sign)
{
    double size = fabs(number);
    int decimals = size == floor(size) ? 0 : 1;
    if (decimals && size < 0.1)
        decimals = (int)ceil(-log10(size));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%.*f", decimals, size);
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    if (number < 0 || (number > 0 && has_sign))
        g_string_prepend_c(text, number < 0 ? '-' : '+');
    return text_keep(text->str);
}

const char *format_ranges(const int *numbers, guint count, guint most)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
            last++;
        if (!most--)
            return text_format("%s, ...", list->str);
        g_string_append_printf(list, "%s%d", first ? ", " : "", numbers[first]);
        if (last > first)
            g_string_append_printf(list, "-%d", numbers[last]);
    }
    return text_keep(list->str);
}

const char *format_ranks(const bool *chosen, int ranks)
{
    if (!chosen)
        return "mean over a GPU's ranks";
    g_autofree int *numbers = g_new(int, ranks);
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (chosen[rank])
            numbers[count++] = rank;
    }
    const char *list = format_ranges(numbers, count, G_MAXUINT);
    return count == ranks ? "all ranks" : text_format("rank%s %s", plural(count), list);
}

const char *text_printable(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(
            text, c == ' ' || (g_unichar_isgraph(c) && !g_unichar_isspace(c)) ? c : '?');
    }
    return text_keep(text->str);
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

StringSet *string_set_new(void)
{
    return g_tree_new_full((GCompareDataFunc)(void (*)(void))strverscmp, NULL, g_free, NULL);
}

void string_set_add(StringSet *set, const char *text)
{
    if (*text)
        g_tree_insert(set, g_strdup(text), NULL);
}

void string_set_add_words(StringSet *set, const char *words)
{
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    for (char **word = each; *word; word++)
        string_set_add(set, *word);
}

bool string_set_has_prefix(StringSet *set, const char *prefix)
{
    GTreeNode *first = g_tree_lower_bound(set, prefix);
    return first && g_str_has_prefix(g_tree_node_key(first), prefix);
}

const char *string_set_join(StringSet *set, const char *separator)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    FOR_EACH_KEY (text, set)
        g_string_append_printf(joined, "%s%s", joined->len ? separator : "", text);
    return text_keep(joined->str);
}

void string_set_write_lines(StringSet *set, GString *out)
{
    FOR_EACH_KEY (text, set)
        g_string_append_printf(out, "%s\n", text);
}

void string_set_copy_to(StringSet *set, GPtrArray *lines)
{
    FOR_EACH_KEY (text, set)
        g_ptr_array_add(lines, g_strdup(text));
}

void numbers_prepare_for_threads(void)
{
    g_ascii_strtoull("0", NULL, 10);
}
