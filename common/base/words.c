#include "base/words.h"

#include "base/text.h"

#include <string.h>

Words *words_new(void)
{
    return g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, g_free);
}

Words *words_copy(Words *words)
{
    Words *copy = words_new();
    words_merge(copy, words);
    return copy;
}

void words_set(Words *words, const char *name, const char *value)
{
    g_tree_insert(words, g_strdup(name), g_strdup(value));
}

void words_merge(Words *words, Words *from)
{
    for (WordsIter word = {0}; words_next(from, &word);)
        words_set(words, word.name, word.value);
}

void words_remove(Words *words, Words *names)
{
    for (WordsIter word = {0}; names && words_next(names, &word);)
        g_tree_remove(words, word.name);
}

void words_intersect(Words *words, Words *other)
{
    g_autoptr(Words) before = words_copy(words);
    for (WordsIter word = {0}; words_next(before, &word);) {
        if (g_strcmp0(word.value, words_get(other, word.name)) != 0)
            g_tree_remove(words, word.name);
    }
}

const char *words_get(Words *words, const char *name)
{
    return g_tree_lookup(words, name);
}

bool words_has(Words *words, const char *name)
{
    return g_tree_lookup_node(words, name) != NULL;
}

bool words_next(Words *words, WordsIter *word)
{
    word->node = word->node ? g_tree_node_next(word->node) : g_tree_node_first(words);
    if (!word->node)
        return false;
    word->name = g_tree_node_key(word->node);
    word->value = g_tree_node_value(word->node);
    return true;
}

const char *words_format(Words *words)
{
    static const char punctuation[] = "!\"#$&'()*+,/:;<=>?@[\\]^`{|}";
    g_autoptr(GString) text = g_string_new(NULL);
    for (WordsIter word = {0}; words_next(words, &word);) {
        if (!word.value)
            continue;
        if (text->len)
            g_string_append_c(text, ' ');
        g_string_append_uri_escaped(text, word.name, NULL, TRUE);
        g_string_append_c(text, '=');
        g_string_append_uri_escaped(text, word.value, punctuation, TRUE);
    }
    return text_keep(text->str);
}

static char *unescape(const char *text)
{
    char *plain = g_uri_unescape_string(text, NULL);
    return plain ? plain : g_strdup(text);
}

Words *words_parse(const char *text)
{
    Words *words = words_new();
    g_auto(GStrv) each = g_strsplit(text, " ", -1);
    for (char **word = each; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        if (parts[0])
            g_tree_insert(words, unescape(parts[0]), unescape(parts[1] ? parts[1] : ""));
    }
    return words;
}

void words_set_number(Words *words, const char *name, gint64 number)
{
    words_set(words, name, text_format("%" G_GINT64_FORMAT, number));
}

bool words_set_once(Words *words, const char *name, const char *value, GError **error)
{
    const char *earlier = words_get(words, name);
    if (words_has(words, name) && g_strcmp0(earlier, value) != 0)
        return fail(error, EXIT_BAD_INPUT, "%s is given twice, as '%s' and as '%s'", name,
                    earlier ? earlier : "unset", value ? value : "unset");
    words_set(words, name, value);
    return true;
}
