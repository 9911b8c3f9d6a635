/* The steps that make and end a recorded job's communicators. */
#include "replay/script.h"

#include "base/sort.h"
#include "model/config.h"
#include "model/members.h"

#include <stdlib.h>

CommName *script_name_of(const Script *script, const Member *member)
{
    return member->whole ? g_hash_table_lookup(script->name_of, member->whole->family) : NULL;
}

const char *comm_key(Script *script, const CommName *name)
{
    return g_str_equal(name->name, "world") ? "" : script_text(script, "comm: %s", name->name);
}

/* "" for all of them, and NULL if a step cannot list them. */
static const char *ranks_key(Script *script, const Family *family)
{
    g_autoptr(GArray) ranks = family_ranks(family);
    for (guint i = 0; i < ranks->len; i++) {
        guint at = 0;
        g_array_binary_search(script->ranks, &g_array_index(ranks, int, i), compare_ints, &at);
        g_array_index(ranks, int, i) = (int)at;
    }
    g_autofree char *list =
        format_ranges(&g_array_index(ranks, int, 0), ranks->len, MAX_RANK_RANGES);
    if (g_str_has_suffix(list, "..."))
        return NULL;
    return ranks->len == script->ranks->len ? "" : script_text(script, "ranks: [%s]", list);
}

static bool is_default(const char *field, long value)
{
    return value < 0 || (g_str_equal(field, "blocking") && value == 1) ||
           (g_str_has_suffix(field, "_share") && value == 0);
}

static const char *config_key(Script *script, const Member *member)
{
#define FIELD_NAME(field, since) #field,
    static const char *const known[] = {CONFIG_FIELDS(FIELD_NAME) NULL};
    g_autoptr(Words) config = words_parse(member->config);
    g_autoptr(GString) fields = g_string_new(NULL);
    for (WordsIter field = {0}; words_next(config, &field);) {
        if (!g_strv_contains(known, field.name))
            string_set_add(script->left_out,
                           script_text(script, "This ncclmem has no config field %s.", field.name));
        else if (!is_default(field.name, strtol(field.value, NULL, 10)))
            g_string_append_printf(fields, "%s%s: %s", fields->len ? ", " : "", field.name,
                                   field.value);
    }
    return fields->len ? script_text(script, "config: {%s}", fields->str) : "";
}

static const char *count_key(Script *script, const char *key, int count)
{
    return count > 1 ? script_text(script, "%s: %d", key, count) : "";
}

typedef struct {
    int64_t end_us; /* it ends only if every member did */
    EventKind end;  /* EVENT_CALL if none did */
} Life;

static void collect_ends(const Process *process, GHashTable *lives)
{
    for (guint i = 0; i < process->events->len; i++) {
        const Event *event = &g_array_index(process->events, Event, i);
        const Communicator *comm = event->kind == EVENT_DESTROY || event->kind == EVENT_ABORT
                                       ? process_member(process, event->number)->whole
                                       : NULL;
        Life *life = comm ? g_hash_table_lookup(lives, comm->family) : NULL;
        if (life) {
            life->end_us = MAX(life->end_us, event->replay_us + 1);
            life->end = event->kind;
        }
    }
}

/* From each Family. */
static GHashTable *lives_new(const Recording *recording)
{
    GHashTable *lives = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < recording->families->len; i++) {
        Family *family = recording->families->pdata[i];
        /* A family's communicators are alike in that. */
        bool has_ended = communicator_has_ended(family_first(family));
        Life life = {.end_us = has_ended ? family->start_us + 1 : G_MAXINT64};
        g_hash_table_insert(lives, family, g_memdup2(&life, sizeof life));
    }
    for (guint i = 0; i < recording->processes->len; i++)
        collect_ends(recording->processes->pdata[i], lives);
    return lives;
}

/* One that was made the same way, and has ended, gives its name, so that a loop can be folded. */
static CommName *choose_name(Script *script, const Family *family, const char *creation, Life life)
{
    CommName *name = NULL;
    for (guint i = 0; !name && i < script->names->len; i++) {
        CommName *other = script->names->pdata[i];
        name =
            other->creation == creation && other->free_from_us <= family->start_us ? other : NULL;
    }
    if (!name) {
        name = g_memdup2(&(CommName){.name = family->name, .creation = creation}, sizeof *name);
        g_ptr_array_add(script->names, name);
    }
    name->free_from_us = life.end_us;
    g_hash_table_insert(script->name_of, (Family *)family, name);
    return name;
}

static const char *verb_of(const Family *family)
{
    if (!family->parent)
        return "init";
    const Communicator *comm = family_first(family);
    bool shrinks = comm->first->birth == BORN_BY_SHRINK && family->comms->len == 1 &&
                   family->parent->comms->len == 1 &&
                   comm->members->len < family_first(family->parent)->members->len;
    return shrinks ? "shrink" : "split";
}

static void add_family(Script *script, const Family *family, Life life)
{
    CommName *parent = g_hash_table_lookup(script->name_of, family->parent);
    const char *ranks = ranks_key(script, family);
    if (!ranks || (family->parent && !parent)) {
        string_set_add(script->left_out,
                       script_text(script,
                                   "%s and its calls: a step lists at most %d ranges of ranks.",
                                   family->name, MAX_RANK_RANGES));
        return;
    }
    const char *verb = verb_of(family);
    const char *from =
        parent && *comm_key(script, parent) ? script_text(script, "from: %s", parent->name) : "";
    const char *groups = count_key(script, "groups", family->groups);
    const char *stride = count_key(script, "stride", family->stride);
    const char *config = config_key(script, family_first(family)->first);
    CommName *name = choose_name(
        script, family, script_statement(script, verb, from, ranks, groups, stride, config, NULL),
        life);
    ScriptStep *start = script_step(script, script_text(script, "start of %s", family->name),
                                    EVENT_CALL, family->start_us);
    start->text = script_statement(
        script, verb, parent ? script_text(script, "comm: %s", name->name) : comm_key(script, name),
        from, ranks, groups, stride, config, NULL);
    start->comm = parent;
    if (life.end_us == G_MAXINT64 && life.end != EVENT_CALL)
        string_set_add(script->left_out,
                       script_text(script,
                                   "Only some ranks ended %s, and the replay keeps it on all.",
                                   family->name));
    if (life.end_us == G_MAXINT64)
        return;
    ScriptStep *end =
        script_step(script, script_text(script, "end of %s", family->name), life.end, life.end_us);
    end->text = script_statement(script, life.end == EVENT_ABORT ? "abort" : "destroy",
                                 comm_key(script, name), NULL);
    end->comm = name;
}

void script_add_comms(Script *script)
{
    const GPtrArray *families = script->recording->families;
    g_autoptr(GHashTable) lives = lives_new(script->recording);
    for (guint i = 0; i < families->len; i++)
        add_family(script, families->pdata[i],
                   *(Life *)g_hash_table_lookup(lives, families->pdata[i]));
}
