#include "measure/supervisor/nccl_log.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES 4096
#define MAX_WARNINGS 3
/* Far more than a node has. They keep a runaway log from filling memory, or a row of the CSV. */
#define MAX_NAMES 256
#define MAX_LIST_BYTES 16384

/* "[0]mlx5_0:1/IB", or "[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB}" where 2.20 to 2.23 fuse. */
#define PORT_PATTERN "(?:\\[(\\d+)\\](?:=\\{\\[\\d+\\] )?|, \\[\\d+\\] )([^ {}\\[\\]/]+:\\d+)/"

NcclLog *nccl_log_new(void)
{
    NcclLog *log = g_new0(NcclLog, 1);
    log->regexes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref);
    log->line = g_string_new(NULL);
    log->channels = UNKNOWN;
    log->transports = string_set_new();
    log->networks = string_set_new();
    log->devices = words_new();
    log->used = string_set_new();
    log->settings = words_new();
    log->warnings = owning_array_new();
    return log;
}

void nccl_log_free(NcclLog *log)
{
    g_hash_table_unref(log->regexes);
    g_string_free(log->line, TRUE);
    g_tree_unref(log->transports);
    g_tree_unref(log->networks);
    g_tree_unref(log->devices);
    g_tree_unref(log->used);
    g_tree_unref(log->settings);
    g_ptr_array_unref(log->warnings);
    g_free(log->last_other_line);
    g_free(log);
}

/* Lines are made valid UTF-8, and matched as that, so that no match stops inside a character. */
static GRegex *compiled(NcclLog *log, const char *pattern)
{
    if (!g_hash_table_contains(log->regexes, pattern))
        g_hash_table_insert(log->regexes, (char *)pattern, g_regex_new(pattern, 0, 0, NULL));
    return g_hash_table_lookup(log->regexes, pattern);
}

/* Replaces `*groups` by those of the match. */
static bool matches(NcclLog *log, const char *text, const char *pattern, GStrv *groups)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_strfreev(*groups);
    bool found = g_regex_match(compiled(log, pattern), text, 0, &match);
    *groups = found ? g_match_info_fetch_all(match) : NULL;
    return *groups != NULL;
}

static void add_name(StringSet *set, char *name)
{
    if (g_tree_nnodes(set) < MAX_NAMES)
        string_set_add(set, g_strdelimit(name, " ", '_'));
}

static void set_name(Words *words, const char *name, const char *value)
{
    if (g_tree_nnodes(words) < MAX_NAMES || words_has(words, name))
        words_set(words, name, value);
}

/* As many whole words as fit. */
static const char *list_of(StringSet *set)
{
    const char *list = string_set_join(set, " ");
    const char *end = strlen(list) > MAX_LIST_BYTES ? memrchr(list, ' ', MAX_LIST_BYTES) : NULL;
    return end ? text_format("%.*s", (int)(end - list), list) : list;
}

static void read_ports(NcclLog *log, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *device = NULL;
    g_autoptr(GString) ports = g_string_new(NULL);
    g_regex_match(compiled(log, PORT_PATTERN), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_autofree char *port = g_match_info_fetch(match, 2);
        if (*number) {
            g_free(device);
            device = g_steal_pointer(&number);
            g_string_truncate(ports, 0);
        }
        g_string_append_printf(ports, "%s%s", ports->len ? " " : "", port);
        if (device)
            set_name(log->devices, device, ports->str);
    }
}

/* A fused device is named "mlx5_0+mlx5_1", with no ports. Two ports of one HCA repeat its name. */
static void read_fused(NcclLog *log, const char *device, const char *fused_name)
{
    g_autoptr(StringSet) known = string_set_new();
    for (WordsIter other = {0}; words_next(log->devices, &other);)
        string_set_add_words(known, other.value);

    g_autoptr(StringSet) found = string_set_new();
    g_auto(GStrv) names = g_strsplit(fused_name, "+", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *prefix = g_strconcat(*name, ":", NULL);
        GTreeNode *port = g_tree_node_first(known);
        while (port && (!g_str_has_prefix(g_tree_node_key(port), prefix) ||
                        g_tree_lookup_node(found, g_tree_node_key(port))))
            port = g_tree_node_next(port);
        string_set_add(found, port ? g_tree_node_key(port) : *name);
    }
    set_name(log->devices, device, string_set_join(found, " "));
}

static void read_connection(NcclLog *log, char **groups)
{
    add_name(log->transports, groups[1]);
    if (g_str_equal(groups[1], "NET/Socket"))
        return;
    add_name(log->used, groups[2]);
    *(strstr(groups[3], "GDRDMA") ? &log->with_gdr : &log->without_gdr) = true;
}

static void read_warning(NcclLog *log, const char *text)
{
    static const char *const signs[] = {"out of memory",         "Cannot allocate memory",
                                        "Failed to CUDA calloc", "Failed to CUDA malloc",
                                        "Failed to malloc",      "No space left on device"};
    bool was_out_of_memory = log->out_of_memory;
    /* The verbs library says this when it may not lock more pages, however many are free. */
    log->cannot_pin |= strstr(text, "ibv_") && strstr(text, "Cannot allocate memory");
    for (size_t i = 0; !log->cannot_pin && i < G_N_ELEMENTS(signs); i++)
        log->out_of_memory |= strstr(text, signs[i]) != NULL;
    if ((log->warnings->len < MAX_WARNINGS || log->out_of_memory != was_out_of_memory) &&
        !g_ptr_array_find_with_equal_func(log->warnings, text, g_str_equal, NULL))
        g_ptr_array_add(log->warnings, g_strdup(text));
}

static void read_info(NcclLog *log, const char *text)
{
    /* Only a notice to NCCL, but the reason why init fails when IB is required. */
    if (g_str_has_prefix(text, "NET/IB : No device found"))
        read_warning(log, text);
    if (g_str_has_prefix(text, "NET/IB : Using"))
        read_ports(log, text);
    g_auto(GStrv) groups = NULL;
    if (matches(log, text, "^([0-9]{1,6}) coll channels", &groups))
        log->channels = MAX(log->channels, strtol(groups[1], NULL, 10));
    if (matches(log, text, "^Using network (.+)", &groups))
        add_name(log->networks, groups[1]);
    if (matches(log, text, " via (P2P/\\w+|SHM)|^(NVLS) comm ", &groups))
        add_name(log->transports, *groups[1] ? groups[1] : groups[2]);
    /* From 2.22 its buffers wait for their first use. Until 2.20 the count is there without it. */
    if (matches(log, text,
                "^[0-9]+ coll channels, [0-9]+ collnet channels, [1-9][0-9]* nvls channels",
                &groups))
        string_set_add(log->transports, "NVLS");
    if (matches(log, text, " via ((?:COLL)?NET/.+?)/(\\d+)(.*)", &groups))
        read_connection(log, groups);
    if (matches(log, text, " for HCA (\\d+) '(.+)'", &groups) &&
        !words_has(log->devices, groups[1]))
        read_fused(log, groups[1], groups[2]);
    if (matches(log, text, "Made virtual device \\[(\\d+)\\] name=(\\S+\\+\\S+)", &groups))
        read_fused(log, groups[1], groups[2]);
    if (matches(log, text, "^(NCCL_[A-Z0-9_]{1,64}) set by environment to (\\S{1,128}?)\\.?$",
                &groups))
        set_name(log->settings, groups[1], groups[2]);
}

static const char *text_after(const char *line, const char *marker)
{
    const char *found = strstr(line, marker);
    return found ? found + strlen(marker) : NULL;
}

static void read_line(NcclLog *log)
{
    g_autofree char *line = g_strstrip(g_utf8_make_valid(log->line->str, (gssize)log->line->len));
    g_string_truncate(log->line, 0);
    const char *warning = text_after(line, "NCCL WARN ");
    const char *info = text_after(line, "NCCL INFO ");
    if (warning) {
        read_warning(log, warning);
    } else if (info) {
        read_info(log, info);
    } else if (*line && !g_str_has_prefix(line, "NCCL version")) {
        g_free(log->last_other_line);
        log->last_other_line = g_steal_pointer(&line);
    }
}

void nccl_log_feed(NcclLog *log, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n')
            read_line(log);
        else if (log->line->len < MAX_LINE_BYTES)
            g_string_append_c(log->line, bytes[i]);
    }
}

void nccl_log_usage(const NcclLog *log, Words *given, Facts *facts)
{
    g_autoptr(StringSet) hcas = string_set_new();
    FOR_EACH_KEY (number, log->used) {
        const char *ports = words_get(log->devices, number);
        string_set_add_words(hcas, ports ? ports : text_format("device%s", number));
    }
    static const char *const gpudirect[2][2] = {{"", "off"}, {"on", "some"}};
    g_autoptr(Words) others = words_copy(log->settings);
    words_remove(others, given);
    facts->channels = log->channels;
    facts->transport = list_of(log->transports);
    facts->net_plugin = list_of(log->networks);
    facts->hcas = list_of(hcas);
    facts->gpudirect = gpudirect[log->with_gdr][log->without_gdr];
    facts->set_inside = words_format(others);
}

void nccl_log_forget_warnings(NcclLog *log)
{
    g_ptr_array_set_size(log->warnings, 0);
    g_free(g_steal_pointer(&log->last_other_line));
    log->out_of_memory = log->cannot_pin = false;
}

void nccl_log_append_warnings(const NcclLog *log, GString *note)
{
    for (guint i = 0; i < log->warnings->len; i++)
        g_string_append_printf(note, "; %s%s",
                               i ? "" : "NCCL warned: ", (const char *)log->warnings->pdata[i]);
    if (!log->warnings->len && log->last_other_line)
        g_string_append_printf(note, "; its last output was: %s", log->last_other_line);
}
