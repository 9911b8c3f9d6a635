#include "base/document.h"

#include "base/charset.h"
#include "base/file.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    Document *document;
    GPtrArray *open; /* the lists and maps that have not ended yet, outermost first */
    GHashTable *anchors;
    const Value *plain; /* the latest unquoted value in a list */
    size_t plain_end;   /* where that ends in the file */
} Builder;

/* What web pages and word processors leave in text, and an eye does not see. */
static const struct {
    const char *text, *name;
} lookalikes[] = {
    {"\t", "a tab, and YAML is indented with spaces"},
    {"\u00A0", "a no-break space"},
    {"\u200B", "a zero-width space"},
    {"\uFEFF", "a byte order mark"},
    {"\u201C", "a curly quote"},
    {"\u201D", "a curly quote"},
    {"\u201E", "a curly quote"},
    {"\u2018", "a curly quote"},
    {"\u2019", "a curly quote"},
    {"\u2013", "a dash in place of a hyphen"},
};

static void value_free(gpointer data)
{
    Value *value = data;
    g_free(value->text);
    g_ptr_array_unref(value->items);
    g_ptr_array_unref(value->keys);
    g_free(value);
}

static Value *value_new(Builder *builder, ValueKind kind, const yaml_event_t *event,
                        const yaml_char_t *anchor)
{
    Value *value = NEW(Value, .kind = kind, .path = builder->document->path,
                       .line = (int)event->start_mark.line + 1,
                       .text = g_strdup(kind == VALUE_TEXT ? (char *)event->data.scalar.value : ""),
                       .items = g_ptr_array_new(), .keys = g_ptr_array_new(), .weight = 1);
    value->bytes = strlen(value->text);
    g_ptr_array_add(builder->document->values, value);
    if (anchor)
        g_hash_table_insert(builder->anchors, g_strdup((const char *)anchor), value);
    return value;
}

static bool grow(Value *parent, const Value *value, GError **error)
{
    parent->weight += value->weight;
    parent->bytes += value->bytes;
    parent->height = MAX(parent->height, value->height + 1);
    if (parent->weight > DOCUMENT_MAX_VALUES || parent->height > DOCUMENT_MAX_DEPTH)
        return value_fail(parent, error, "with its aliases, this has over %d values or %d levels",
                          DOCUMENT_MAX_VALUES, DOCUMENT_MAX_DEPTH);
    return parent->bytes <= DOCUMENT_MAX_TEXT_BYTES ||
           value_fail(parent, error, "with its aliases, this has over %d MiB of text",
                      DOCUMENT_MAX_TEXT_BYTES >> 20);
}

static bool add_key(Value *map, Value *key, GError **error)
{
    if (key->kind != VALUE_TEXT)
        return value_fail(key, error, "a key must be a name");
    if (value_get(map, key->text))
        return value_fail(key, error, "'%s' is given twice", key->text);
    g_ptr_array_add(map->keys, key);
    return map->keys->len <= DOCUMENT_MAX_KEYS ||
           value_fail(map, error, "this has over %d keys", DOCUMENT_MAX_KEYS);
}

/* Adds a finished value to the list or map that holds it. */
static bool attach(Builder *builder, Value *value, GError **error)
{
    Document *document = builder->document;
    if (!builder->open->len) {
        /* A `---` at the end starts a document with nothing in it. */
        if (document->root && value->kind != VALUE_NULL)
            return value_fail(value, error, "a second document starts here; give one per file");
        document->root = document->root ? document->root : value;
        return true;
    }
    Value *parent = builder->open->pdata[builder->open->len - 1];
    if (!grow(parent, value, error))
        return false;
    if (parent->kind == VALUE_MAP && parent->keys->len == parent->items->len)
        return add_key(parent, value, error);
    g_ptr_array_add(parent->items, value);
    return true;
}

/* `<<: *other`, or a list of such, gives a map the keys that it lacks. */
static bool merge(Value *map, GError **error)
{
    const Value *sources = value_get(map, "<<");
    if (!sources)
        return true;
    guint position = 0;
    while (!g_str_equal(((const Value *)map->keys->pdata[position])->text, "<<"))
        position++;
    g_ptr_array_remove_index(map->keys, position);
    g_ptr_array_remove_index(map->items, position);
    for (guint i = 0; i < value_count(sources); i++) {
        const Value *source = value_item(sources, i);
        if (source->kind != VALUE_MAP)
            return value_fail(source, error, "<< takes `key: value` pairs, or an alias of them");
        for (guint j = 0; j < source->keys->len; j++) {
            Value *key = source->keys->pdata[j];
            if (value_get(map, key->text))
                continue;
            if (!add_key(map, key, error))
                return false;
            g_ptr_array_add(map->items, source->items->pdata[j]);
        }
    }
    return true;
}

static bool open_value(Builder *builder, const yaml_event_t *event, GError **error)
{
    Value *value = event->type == YAML_MAPPING_START_EVENT
                       ? value_new(builder, VALUE_MAP, event, event->data.mapping_start.anchor)
                       : value_new(builder, VALUE_LIST, event, event->data.sequence_start.anchor);
    g_ptr_array_add(builder->open, value);
    return builder->open->len <= DOCUMENT_MAX_DEPTH ||
           value_fail(value, error, "this is nested over %d levels deep", DOCUMENT_MAX_DEPTH);
}

static bool close_value(Builder *builder, GError **error)
{
    Value *value = g_ptr_array_steal_index(builder->open, builder->open->len - 1);
    return merge(value, error) && attach(builder, value, error);
}

static bool take_alias(Builder *builder, const yaml_event_t *event, GError **error)
{
    const char *name = (const char *)event->data.alias.anchor;
    Value *value = g_hash_table_lookup(builder->anchors, name);
    if (value && !g_ptr_array_find(builder->open, value, NULL))
        return attach(builder, value, error);
    return value_fail(value_new(builder, VALUE_NULL, event, NULL), error,
                      "*%s names nothing that ends before it", name);
}

static bool check_neighbour(Builder *builder, const Value *value, const yaml_event_t *event,
                            GError **error)
{
    const Value *parent = builder->open->len ? builder->open->pdata[builder->open->len - 1] : NULL;
    if (!parent || parent->kind != VALUE_LIST)
        return true;
    const Value *before = event->start_mark.index == builder->plain_end + 1 ? builder->plain : NULL;
    builder->plain = value;
    builder->plain_end = event->end_mark.index;
    return !before || check_not_thousands(before->text, value->text, error) ||
           value_blame(value, error);
}

static bool take_scalar(Builder *builder, const yaml_event_t *event, GError **error)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool is_null = is_plain && g_strv_contains(nulls, (const char *)event->data.scalar.value);
    Value *value =
        value_new(builder, is_null ? VALUE_NULL : VALUE_TEXT, event, event->data.scalar.anchor);
    value->is_left_out = value->kind == VALUE_NULL && !event->data.scalar.length;
    if (value->kind == VALUE_TEXT && value->bytes != event->data.scalar.length)
        return value_fail(value, error, "this holds a NUL character");
    if (!is_plain)
        return attach(builder, value, error);
    /* It would go to NCCL as part of a setting, which NCCL would then ignore. */
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        if (g_str_has_prefix(value->text, lookalikes[i].text) ||
            g_str_has_suffix(value->text, lookalikes[i].text))
            return value_fail(value, error,
                              "'%s' has %s; retype it, or put it in quotes to keep it", value->text,
                              lookalikes[i].name);
    }
    return check_neighbour(builder, value, event, error) && attach(builder, value, error);
}

static bool take_event(Builder *builder, const yaml_event_t *event, GError **error)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return take_scalar(builder, event, error);
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return open_value(builder, event, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_value(builder, error);
    case YAML_ALIAS_EVENT:
        return take_alias(builder, event, error);
    default:
        return true;
    }
}

static bool explain(const yaml_parser_t *parser, const char *text, const char *path, GError **error)
{
    /* A control character has a byte offset in place of a line. */
    int line = parser->error == YAML_READER_ERROR ? text_line_at(text, parser->problem_offset)
                                                  : (int)parser->problem_mark.line + 1;
    /* A key that is not followed by a space is taken for a text that runs on to the next line. */
    int start = parser->context ? (int)parser->context_mark.line + 1 : line - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++) {
        const char *found = strstr(text, lookalikes[i].text);
        int found_on = found ? text_line_at(text, found - text) : 0;
        if (found && (found_on == line || found_on == start))
            return fail(error, EXIT_BAD_INPUT, "%s:%d: not valid YAML: %s; the line has %s", path,
                        found_on, parser->problem, lookalikes[i].name);
    }
    return fail(error, EXIT_BAD_INPUT, "%s:%d: not valid YAML: %s%s%s", path, line, parser->problem,
                parser->context ? " " : "", parser->context ? parser->context : "");
}

static bool build(Document *document, yaml_parser_t *parser, const char *text, GError **error)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Builder builder = {.document = document, .open = open, .anchors = anchors};
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return explain(parser, text, document->path, error);
        bool taken = take_event(&builder, &event, error);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
        if (!taken)
            return false;
    }
    return document->root || fail(error, EXIT_BAD_INPUT, "%s:1: the file is empty", document->path);
}

Document *document_parse(const char *bytes, size_t length, const char *path, GError **error)
{
    g_autofree char *text = text_decode(bytes, length, path, error);
    if (!text)
        return NULL;
    g_autoptr(Document) document =
        NEW(Document, .path = g_strdup(path), .values = g_ptr_array_new_with_free_func(value_free));
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool built = build(document, &parser, text, error);
    yaml_parser_delete(&parser);
    return built ? g_steal_pointer(&document) : NULL;
}

Document *document_load(const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *text = file_read(path, &length, error);
    return text ? document_parse(text, length, path, error) : NULL;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->values);
    g_free(document->path);
    g_free(document);
}

void value_locate(const Value *value, GError **error)
{
    g_prefix_error(error, "%s:%d: ", value->path, value->line);
}

bool value_check_keys(const Value *map, const char *const *known, GError **error)
{
    if (map->kind != VALUE_MAP) {
        g_autofree char *names = g_strjoinv(", ", (char **)known);
        return value_fail(map, error, "expected `key: value` pairs here, of %s", names);
    }
    FOR_EACH (const Value, key, map->keys) {
        int choice = 0;
        if (!parse_choice(key->text, known, &choice, error))
            return value_blame(key, error);
    }
    return true;
}

const Value *value_get(const Value *map, const char *key)
{
    for (guint i = 0; map && map->kind == VALUE_MAP && i < map->items->len; i++) {
        if (g_str_equal(((const Value *)map->keys->pdata[i])->text, key))
            return map->items->pdata[i];
    }
    return NULL;
}

guint value_count(const Value *list)
{
    return list && list->kind == VALUE_LIST ? list->items->len : list != NULL;
}

const Value *value_item(const Value *list, guint index)
{
    return list->kind == VALUE_LIST ? list->items->pdata[index] : list;
}

bool value_check_text(const Value *value, GError **error)
{
    return value->kind == VALUE_TEXT ||
           value_fail(value, error, "expected a single value here%s",
                      value->kind == VALUE_NULL ? ", but it is empty" : "");
}

const char *field_text(Fields fields, const char *key, const char *fallback)
{
    const Value *value = value_get(fields.map, key);
    if (!value)
        return fallback;
    bool is_param =
        *value->text == '$' && fields.params && words_has(fields.params, value->text + 1);
    return is_param ? words_get(fields.params, value->text + 1) : value->text;
}

static bool field_blame(Fields fields, const char *key)
{
    return value_blame_key(value_get(fields.map, key), key, fields.error);
}

bool field_count(Fields fields, const char *key, int min, int max, int *count)
{
    const char *text = field_text(fields, key, NULL);
    int64_t number = *count;
    if (text && !parse_count(text, min, max, &number, fields.error))
        return field_blame(fields, key);
    *count = (int)number;
    return true;
}

bool field_size(Fields fields, const char *key, int64_t min, int64_t max, int64_t *bytes)
{
    const char *text = field_text(fields, key, NULL);
    return !text || parse_size(text, min, max, bytes, fields.error) || field_blame(fields, key);
}

bool field_choice(Fields fields, const char *key, const char *const *choices, int *choice)
{
    const char *text = field_text(fields, key, NULL);
    return !text || parse_choice(text, choices, choice, fields.error) || field_blame(fields, key);
}

bool field_flag(Fields fields, const char *key, bool *truth)
{
    const char *text = field_text(fields, key, NULL);
    return !text || parse_boolean(text, truth, fields.error) || field_blame(fields, key);
}
