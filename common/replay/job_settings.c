/* Which of a job's settings its replay gets: those that tune NCCL, and say nothing of the site. */
#include "replay/parts.h"

#include "model/circumstances.h"

/* It is about one machine's devices, files or logs, or a fabric sets it. */
static bool is_of_site(const char *name)
{
    return text_has(name, "^NCCL_(HOSTID|DEBUG|RAS_|MNNVL_|MULTI_RANK_|IB_HCA|SOCKET_IFNAME)");
}

static bool matters_to_nccl(const char *name)
{
    return g_str_has_prefix(name, "NCCL_") && !setting_is_idle(name);
}

static bool is_replayed(const char *name, const char *value)
{
    static const char *const worded[] = {"NCCL_ALGO",
                                         "NCCL_PROTO",
                                         "NCCL_CTA_POLICY",
                                         "NCCL_THREAD_THRESHOLDS",
                                         "NCCL_P2P_LEVEL",
                                         "NCCL_NET_GDR_LEVEL",
                                         "NCCL_NET_MERGE_LEVEL",
                                         "NCCL_LAUNCH_MODE",
                                         "CUDA_MODULE_LOADING",
                                         "CUDA_DEVICE_MAX_CONNECTIONS",
                                         NULL};
    if (g_strv_contains(worded, name))
        return text_has(value, "^[A-Za-z0-9_,:;^| -]+$");
    return matters_to_nccl(name) && is_identifier(name) && !is_of_site(name) &&
           text_has(value, "^-?(0x[0-9a-fA-F]+|[0-9]+)$");
}

static void add_names(StringSet *left_out, const char *before, StringSet *names)
{
    const char *list = string_set_join(names, ", ");
    if (*list)
        omission_add(left_out, "%s%s.", before, list);
}

static void collect_differences(Words *settings, Words *first, StringSet *names)
{
    for (WordsIter word = {0}; words_next(settings, &word);) {
        if (is_replayed(word.name, word.value) &&
            g_strcmp0(word.value, words_get(first, word.name)) != 0)
            string_set_add(names, word.name);
    }
}

void replay_add_settings(Replay *replay, const Recording *recording)
{
    Words *first =
        ((const Communicator *)recording->comms->pdata[0])->first->holder->process->settings;
    g_autoptr(StringSet) dropped = string_set_new();
    g_autoptr(StringSet) differing = string_set_new();
    for (WordsIter word = {0}; words_next(first, &word);) {
        if (is_replayed(word.name, word.value))
            words_set(replay->env, word.name, word.value);
        else if (matters_to_nccl(word.name))
            string_set_add(dropped, word.name);
    }
    FOR_EACH (const Process, process, recording->processes) {
        collect_differences(process->settings, first, differing);
        collect_differences(process->changed, first, differing);
        if (process->members->len > 1)
            collect_differences(first, process->settings, differing);
    }
    add_names(replay->left_out, "Settings of the site: ", dropped);
    add_names(replay->left_out,
              "These differed between ranks or inits, and are as at the first: ", differing);
}
