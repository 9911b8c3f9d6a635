/* A recorded call, group or capture, in a workload's words. */
#include "replay/script.h"

#include "model/names.h"
#include "sensors/constants.h"
#include "sensors/types.h"

#define MOST_BYTES (16 * GIB)

typedef struct {
    Script *script;
    const Process *process;
    bool is_captured;
    Phrase *phrase;
} Translator;

static Translator translator_new(Script *script, const Process *process, bool is_captured)
{
    Phrase *phrase = g_new(Phrase, 1);
    *phrase = (Phrase){.comms = g_ptr_array_new()};
    g_ptr_array_add(script->phrases, phrase);
    return (Translator){script, process, is_captured, phrase};
}

static const Member *member_of(const Translator *translator, const RecordedCall *call)
{
    return process_member(translator->process, call->comm);
}

/* NCCL does nothing for a count of 0. */
static bool is_replayed(const Translator *translator, const RecordedCall *call)
{
    return call->count > 0 && script_name_of(translator->script, member_of(translator, call));
}

/* A workload numbers a communicator's members in the order of the job's ranks. -1 if it is missing.
 */
static int position_of(const Communicator *comm, int rank)
{
    int at = (int)comm->members->len - 1;
    if (rank >= 0 && rank <= at && comm_member(comm, rank)->rank == rank)
        return rank;
    while (at >= 0 && comm_member(comm, at)->rank != rank)
        at--;
    return at;
}

static DataType type_of(Script *script, const RecordedCall *call)
{
    for (DataType type = 0; type < TYPES; type++) {
        if (types[type].nccl_code == call->type)
            return type;
    }
    string_set_add(script->left_out,
                   "A data type that this ncclmem does not know is replayed as uint8.");
    return TYPE_UINT8;
}

static const char *size_key(const Translator *translator, int64_t count, int64_t unit_bytes)
{
    Script *script = translator->script;
    int64_t most = MAX(MOST_BYTES / unit_bytes, 1);
    if (count > most)
        string_set_add(script->left_out, "A call of over 16G is replayed as one of 16G.");
    count = MIN(count, most);
    int64_t rounded = translator->is_captured
                          ? count
                          : MIN((int64_t)count_rounded_up(count, script->size_bits), most);
    if (rounded != count)
        string_set_add(script->left_out, "The job has so many sizes that they are rounded up.");
    g_autofree char *size = format_size(rounded * unit_bytes);
    return script_text(script, "size: %s", size);
}

static const char *reduction_key(Script *script, const RecordedCall *call)
{
    if (call->reduction > ABI_NCCL_AVG)
        string_set_add(script->left_out, "A reduction of the job's own is replayed as a sum.");
    return call->reduction > ABI_NCCL_SUM && call->reduction <= ABI_NCCL_AVG
               ? script_text(script, "op: %s", reduction_names[call->reduction])
               : "";
}

/* `place` is its keys for the root, or for both ends. */
static const char *say_call(const Translator *translator, const RecordedCall *call,
                            const char *place)
{
    Script *script = translator->script;
    Phrase *phrase = translator->phrase;
    const Member *member = member_of(translator, call);
    CommName *name = script_name_of(script, member);
    if (!phrase->family) {
        phrase->family = member->whole->family;
        phrase->holder = member->holder;
    }
    if (!g_ptr_array_find(phrase->comms, name, NULL))
        g_ptr_array_add(phrase->comms, name);
    bool is_per_rank = call->kind != COLLECTIVE_ALLREDUCE && call->kind != COLLECTIVE_BROADCAST &&
                       call->kind != COLLECTIVE_REDUCE && call->kind < CALL_SEND;
    bool reduces = op_reduces(&(Op){.collective = MIN(call->kind, COLLECTIVE_SENDRECV)});
    DataType type = type_of(script, call);
    const char *verb = call->kind < CALL_SEND ? collective_names[call->kind]
                       : *place               ? "send"
                                              : "sendrecv";
    return script_statement(
        script, verb, comm_key(script, name), place,
        size_key(translator, call->count,
                 (int64_t)types[type].size * (is_per_rank ? member->ranks : 1)),
        type == TYPE_FLOAT32 ? "" : script_text(script, "type: %s", type_names[type]),
        reduces ? reduction_key(script, call) : "", NULL);
}

static const char *say_collective(const Translator *translator, const RecordedCall *call)
{
    bool has_root = call->kind == COLLECTIVE_BROADCAST || call->kind == COLLECTIVE_REDUCE ||
                    call->kind == COLLECTIVE_GATHER || call->kind == COLLECTIVE_SCATTER;
    int root = has_root ? position_of(member_of(translator, call)->whole, call->peer) : 0;
    return say_call(translator, call,
                    root > 0 ? script_text(translator->script, "root: %d", root) : "");
}

/* Whether these go to and come from every other rank of one communicator. */
static bool is_all_to_all(const Translator *translator, const GPtrArray *transfers)
{
    const RecordedCall *first = transfers->pdata[0];
    const Member *member = member_of(translator, first);
    g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
    bool has_own = false;
    for (guint i = 0; i < transfers->len; i++) {
        const RecordedCall *call = transfers->pdata[i];
        has_own |= call->peer == member->rank;
        if (call->comm != first->comm)
            return false;
        if (call->peer != member->rank)
            g_hash_table_add(ends,
                             GUINT_TO_POINTER(2 * (guint)call->peer + (call->kind == CALL_SEND)));
    }
    return g_hash_table_size(ends) == 2 * ((guint)member->ranks - 1) &&
           (has_own || member->ranks > 2);
}

static RecordedCall largest_of(const GPtrArray *calls)
{
    const RecordedCall *largest = calls->pdata[0];
    for (guint i = 0; i < calls->len; i++)
        largest = ((const RecordedCall *)calls->pdata[i])->count > largest->count ? calls->pdata[i]
                                                                                  : largest;
    return *largest;
}

/* What every rank does alike, or NULL. The sends and receives that are not such stay in
 * `transfers`. */
static const char *say_group(const Translator *translator, const RecordedCall *group,
                             GPtrArray *transfers)
{
    Script *script = translator->script;
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (guint i = 0; i < (group->kind == CALL_GROUP ? group->length : 1); i++) {
        const RecordedCall *call =
            group->kind == CALL_GROUP ? call_entry(translator->process, group, i) : group;
        if (is_replayed(translator, call) && call->kind < CALL_SEND)
            g_ptr_array_add(texts, (char *)say_collective(translator, call));
        else if (is_replayed(translator, call))
            g_ptr_array_add(transfers, (RecordedCall *)call);
    }
    bool is_whole = transfers->len && is_all_to_all(translator, transfers);
    if (is_whole || (transfers->len && translator->is_captured)) {
        RecordedCall all = largest_of(transfers);
        all.kind = is_whole ? COLLECTIVE_ALLTOALL : all.kind;
        if (!is_whole)
            string_set_add(
                script->left_out,
                "A send or receive in a graph is replayed as one to the next rank, by every rank.");
        g_ptr_array_add(texts, (char *)say_call(translator, &all, ""));
        g_ptr_array_set_size(transfers, 0);
    }
    translator->phrase->takes_calls = texts->len == 1;
    if (texts->len <= 1)
        return texts->len ? texts->pdata[0] : NULL;
    script_fold(script, texts, false);
    return script_text(script, "group: {steps: %s}",
                       script_list(script, (char **)texts->pdata, texts->len, NULL));
}

/* A transfer is taken from its sender's record. */
void phrases_of_call(Script *script, const Process *process, const RecordedCall *call,
                     GPtrArray *phrases)
{
    g_autoptr(GPtrArray) transfers = g_ptr_array_new();
    Translator translator = translator_new(script, process, false);
    translator.phrase->text = say_group(&translator, call, transfers);
    if (translator.phrase->text)
        g_ptr_array_add(phrases, translator.phrase);
    for (guint i = 0; i < transfers->len; i++) {
        const RecordedCall *send = transfers->pdata[i];
        const Member *member = member_of(&translator, send);
        int to = send->kind == CALL_SEND ? position_of(member->whole, send->peer) : -1;
        if (to < 0)
            continue;
        translator = translator_new(script, process, false);
        translator.phrase->takes_calls = true;
        translator.phrase->text = say_call(
            &translator, send,
            script_text(script, "from: %d, to: %d", position_of(member->whole, member->rank), to));
        g_ptr_array_add(phrases, translator.phrase);
    }
}

const Phrase *phrase_of_capture(Script *script, const Process *process, const RecordedCall *capture)
{
    Translator translator = translator_new(script, process, true);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GPtrArray) transfers = g_ptr_array_new();
    g_autoptr(GHashTable) said = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < capture->length; i++) {
        const RecordedCall *call = call_entry(process, capture, i);
        const char *text = g_hash_table_lookup(said, call);
        if (!text)
            text = call->kind == CALL_COMPUTE ? script_text(script, "compute")
                                              : say_group(&translator, call, transfers);
        g_hash_table_insert(said, (RecordedCall *)call, (char *)text);
        if (text)
            g_ptr_array_add(texts, (char *)text);
    }
    script_fold(script, texts, false);
    if (translator.phrase->family)
        translator.phrase->text = script_list(script, (char **)texts->pdata, texts->len, NULL);
    return translator.phrase;
}
