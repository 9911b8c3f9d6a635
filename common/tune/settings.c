#include "tune/settings.h"

#include "assets.h"
#include "results/levels.h"

#include <string.h>

static bool read_list(const Value *entry, const char *key, const Value **list, GError **error)
{
    *list = value_get(entry, key);
    for (guint i = 0; i < value_count(*list); i++) {
        if (!value_check_text(value_item(*list, i), error))
            return false;
    }
    return true;
}

static bool read_setting(const Value *entry, Setting *setting, GError **error)
{
    static const char *const keys[] = {"name",  "try",     "risk",    "releases",    "transports",
                                       "steps", "drastic", "untimed", "with_others", NULL};
    if (!value_check_keys(entry, keys, error))
        return false;
    const Value *name = value_get(entry, "name");
    const Value *risk = value_get(entry, "risk");
    const Value *releases = value_get(entry, "releases");
    Fields fields = {entry, .error = error};
    if (!name || !is_identifier(name->text))
        return value_fail(entry, error, "a setting needs the `name` of a variable");
    if (value_get(entry, "try") && (!risk || !*risk->text))
        return value_fail(entry, error, "a setting that is tried needs its `risk`");
    *setting = (Setting){.name = name->text, .risk = risk ? risk->text : ""};
    if (!release_query_parse(releases ? releases->text : "..latest", &setting->releases, error))
        return value_blame(releases ? releases : entry, error);
    return read_list(entry, "try", &setting->values, error) &&
           read_list(entry, "transports", &setting->transports, error) &&
           read_list(entry, "steps", &setting->steps, error) &&
           field_flag(fields, "drastic", &setting->drastic) &&
           field_flag(fields, "untimed", &setting->untimed) &&
           field_flag(fields, "with_others", &setting->with_others);
}

Settings *settings_load(const char *path, GError **error)
{
    Settings *settings = LASTING(Settings, .list = g_array_new(FALSE, FALSE, sizeof(Setting)));
    settings->document =
        path ? document_load(path, error)
             : document_parse(SETTINGS_YAML, strlen(SETTINGS_YAML), "settings.yaml", error);
    if (!settings->document)
        return NULL;
    for (guint i = 0; i < value_count(settings->document->root); i++) {
        Setting setting;
        if (!read_setting(value_item(settings->document->root, i), &setting, error))
            return NULL;
        g_array_append_val(settings->list, setting);
    }
    return settings;
}

static bool case_used_transport(const CaseResult *item, const char *kind)
{
    return circumstances_used(item->facts, kind);
}

static bool has_any(const CaseResult *item, bool (*has)(const CaseResult *, const char *),
                    const Value *list)
{
    bool found = !value_count(list);
    for (guint i = 0; i < value_count(list); i++)
        found |= has(item, value_item(list, i)->text);
    return found;
}

bool setting_applies(const Setting *setting, const CaseResult *item)
{
    Version version;
    bool is_understood = g_str_has_prefix(setting->name, "NVSHMEM_")
                             ? item->of_nvshmem
                             : version_parse(item->nccl, &version) &&
                                   release_query_holds(&setting->releases, version);
    return is_understood && has_any(item, case_has_step, setting->steps) &&
           has_any(item, case_used_transport, setting->transports);
}
