/* A YAML file as a tree that remembers its lines. Scalars stay text, so 2.20 is never 2.2. */
#pragma once

#include "base/error.h"
#include "base/words.h"

#define DOCUMENT_MAX_DEPTH 64
#define DOCUMENT_MAX_KEYS 1000 /* in one map */
/* With every alias counted in full. */
#define DOCUMENT_MAX_VALUES 200000
#define DOCUMENT_MAX_TEXT_BYTES (16 << 20)

typedef enum { VALUE_NULL, VALUE_TEXT, VALUE_LIST, VALUE_MAP } ValueKind;

typedef struct Value {
    ValueKind kind;
    bool is_left_out; /* it is null because nothing was written */
    const char *path;
    int line;
    char *text;           /* "" unless it is text */
    GPtrArray *items;     /* of a list; or a map's values */
    GPtrArray *keys;      /* of a map: Values that are text */
    guint weight, height; /* how many values it holds, and how deep */
    gsize bytes;          /* of all the text that it holds */
} Value;

typedef struct {
    char *path;
    const Value *root;
    GPtrArray *values;
} Document;

Document *document_load(const char *path, GError **error);
Document *document_parse(const char *bytes, size_t length, const char *path, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Puts "file:line: " before an error that is set already. */
void value_locate(const Value *value, GError **error);

/* Each yields false, for `return`. */
#define value_blame(value, error) (value_locate(value, error), false)
#define value_blame_key(value, key, error)                                                         \
    (g_prefix_error(error, "%s: ", key), value_blame(value, error))
#define value_fail(value, error, ...)                                                              \
    (error_set(error, EXIT_BAD_INPUT, __VA_ARGS__), value_blame(value, error))

/* Refuses anything but a map whose keys are among `known`, and lists those. */
bool value_check_keys(const Value *map, const char *const *known, GError **error);

/* The map's value for a key, or NULL. Anything else has no keys. */
const Value *value_get(const Value *map, const char *key);

/* A list has its items, NULL has none, and anything else stands for a list of itself. */
guint value_count(const Value *list);
const Value *value_item(const Value *list, guint index);

/* Refuses anything but text. */
bool value_check_text(const Value *value, GError **error);

/* A map, or NULL, whose values are read by key. With `params`, "$name" stands for one of those. */
typedef struct {
    const Value *map;
    Words *params;
    GError **error;
} Fields;

const char *field_text(Fields fields, const char *key, const char *fallback);

/* Each leaves its result as it was when the key is absent. Errors name the key and its line. */
bool field_count(Fields fields, const char *key, int min, int max, int *count);
bool field_size(Fields fields, const char *key, int64_t min, int64_t max, int64_t *bytes);
bool field_choice(Fields fields, const char *key, const char *const *choices, int *choice);
bool field_flag(Fields fields, const char *key, bool *truth);
