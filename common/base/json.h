/* Jansson takes only UTF-8, and a user's text may be any bytes. */
#pragma once

#include "base/each.h"

#include <jansson.h>

static inline json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static inline json_t *json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    FOR_EACH (const char, text, texts)
        json_array_append_new(array, json_text(text));
    return array;
}
