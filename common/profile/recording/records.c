/* What each kind of line says. A line whose numbers do not fit the lines before it is damage. */
#include "profile/recording/process.h"

#include "base/text.h"
#include "model/names.h"

#include <string.h>

/* Past any real figure, and small enough for their sums. */
#define MOST_BYTES (INT64_C(1) << 44)
#define MOST_US (INT64_C(1) << 56)

typedef struct {
    Process *process;
    const char *kind; /* its first word */
    char *rest;
    int variant; /* from the table, for a function that reads several kinds */
    bool is_valid;
} Record;

static const char *take_word(Record *record)
{
    char *word = record->rest;
    record->rest += strcspn(word, " ");
    record->is_valid &= record->rest != word;
    if (*record->rest)
        *record->rest++ = '\0';
    return word;
}

/* One that is not valid gives 0. */
static int64_t take_number(Record *record, int64_t least, int64_t most)
{
    char *end = NULL;
    int64_t number = g_ascii_strtoll(take_word(record), &end, 10);
    record->is_valid &= !*end && number >= least && number <= most;
    return record->is_valid ? number : 0;
}

static int take_int(Record *record, int least, int most)
{
    return (int)take_number(record, least, most);
}

static int64_t take_time(Record *record)
{
    int64_t time_us = take_number(record, 0, MOST_US);
    record->process->length_us = MAX(record->process->length_us, time_us);
    return time_us;
}

static int take_known(Record *record, const GArray *array, int least)
{
    return take_int(record, least, (int)array->len - 1);
}

static void take_next(Record *record, const GArray *array, int most)
{
    take_int(record, (int)array->len, MIN((int)array->len, most));
}

static int take_choice(Record *record, const char *const *choices)
{
    int choice = 0;
    record->is_valid &= parse_choice(take_word(record), choices, &choice, NULL);
    return choice;
}

static const char *take_text(Record *record)
{
    const char *word = take_word(record);
    g_autofree char *bytes = g_uri_unescape_string(g_str_equal(word, "-") ? "" : word, NULL);
    record->is_valid &= bytes != NULL;
    return text_printable(bytes ? bytes : "");
}

static bool is_done(const Record *record)
{
    return record->is_valid && !*record->rest;
}

static Holder *holder_on(Process *process, int gpu)
{
    if (!process->holders[gpu])
        process->holders[gpu] =
            NEW(Holder, .process = process, .uuid = "", .model = "", .driver = "",
                .marks = g_array_new(FALSE, FALSE, sizeof(Mark)),
                .moments = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Moment)), 1),
                .charges = g_array_new(FALSE, FALSE, sizeof(Charge)));
    return process->holders[gpu];
}

static int take_gpu(Record *record)
{
    return take_int(record, 0, MAX_VISIBLE_GPUS - 1);
}

static void read_process(Record *record)
{
    Process *process = record->process;
    process->start_us = take_number(record, 0, MOST_US);
    process->pid = take_int(record, 0, G_MAXINT);
    int rank = take_int(record, G_MININT, G_MAXINT);
    process->launcher_rank = rank < 0 || rank > G_MAXINT / 2 ? -1 : rank;
    const char *host = take_text(record);
    process->program = take_text(record);
    process->parent_pid = *record->rest ? take_int(record, 0, G_MAXINT) : 0;
    process->host = is_done(record) ? host : NULL;
}

static void read_gpu(Record *record)
{
    int gpu = take_gpu(record);
    const char *uuid = take_text(record);
    int64_t total_bytes = take_number(record, 0, MOST_BYTES);
    bool has_nvml = take_int(record, 0, 1);
    const char *model = *record->rest ? take_text(record) : "";
    const char *driver = *record->rest ? take_text(record) : "";
    if (!is_done(record))
        return;
    Holder *holder = holder_on(record->process, gpu);
    holder->uuid = uuid;
    holder->model = model;
    holder->driver = driver;
    holder->total_bytes = total_bytes;
    holder->has_nvml = has_nvml;
}

static void read_library(Record *record)
{
    take_next(record, record->process->libraries, RECORDING_MAX_LIBRARIES);
    LoadedLibrary library = {.owner = take_choice(record, owner_words)};
    library.build_id = take_text(record);
    library.path = take_text(record);
    if (is_done(record))
        g_array_append_val(record->process->libraries, library);
}

static void read_site(Record *record)
{
    Process *process = record->process;
    take_next(record, process->sites, RECORDING_MAX_ACCOUNTS);
    CallSite site = {.call = take_text(record), .first = process->frames->len};
    site.each_bytes = take_number(record, 0, G_MAXINT64);
    site.stack_bytes = take_number(record, 0, MOST_BYTES);
    for (; record->is_valid && *record->rest; site.depth++) {
        Frame frame = {.library = take_known(record, process->libraries, 1)};
        frame.offset = (uint32_t)take_number(record, 0, G_MAXUINT32);
        record->is_valid &= site.depth < RECORDING_MAX_FRAMES;
        g_array_append_val(process->frames, frame);
    }
    if (record->is_valid)
        g_array_append_val(process->sites, site);
}

static void read_frame(Record *record)
{
    GArray *frames = record->process->python_frames;
    take_next(record, frames, RECORDING_MAX_PYTHON_FRAMES);
    PythonFrame frame = {.caller = take_known(record, frames, 0), .depth = 1};
    frame.depth += g_array_index(frames, PythonFrame, frame.caller).depth;
    frame.line = take_int(record, 1, G_MAXINT);
    frame.file = take_text(record);
    frame.function = take_text(record);
    record->is_valid &= frame.depth <= RECORDING_MAX_PYTHON_DEPTH;
    if (is_done(record))
        g_array_append_val(frames, frame);
}

/* Where a record may end in one. */
static int take_stack(Record *record)
{
    return *record->rest ? take_known(record, record->process->python_frames, 0) : 0;
}

static void read_owner(Record *record)
{
    Process *process = record->process;
    take_next(record, process->accounts, RECORDING_MAX_ACCOUNTS);
    Account account = {.gpu = take_gpu(record)};
    account.owner = take_choice(record, owner_words);
    account.comm = take_known(record, process->members, 0);
    account.name = take_text(record);
    account.site = *record->rest ? take_known(record, process->sites, 0) : 0;
    account.stack = take_stack(record);
    if (!is_done(record))
        return;
    holder_on(process, account.gpu);
    g_array_append_val(process->accounts, account);
}

/* What an account has come to hold. */
typedef struct {
    int account, count;
    int64_t bytes;
} Balance;

static void add_charge(Holder *holder, Balance balance, Moment *moment)
{
    Account *account = process_account(holder->process, balance.account);
    /* Format 1 has readings from just after a communicator's peers freed their buffers. */
    if (account->owner == OWNER_UNATTRIBUTED && holder->process->format == 1 &&
        holder->process->is_tearing_down)
        balance.bytes = MIN(balance.bytes, account->bytes);
    Charge charge = {balance.account, balance.count - account->count,
                     balance.bytes - account->bytes};
    g_array_append_val(holder->charges, charge);
    account->bytes = balance.bytes;
    account->count = balance.count;
    if (!owner_is_on_gpu(account->owner))
        return;
    moment->gpu_bytes += charge.added_bytes;
    process_member(holder->process, account->comm)->bytes += charge.added_bytes;
}

static void add_moment(Holder *holder, Moment moment, const Balance *balances, guint count)
{
    const Process *process = holder->process;
    const Moment *before = holder_last(holder);
    moment.time_us = MAX(moment.time_us, before->time_us);
    moment.work = MAX(moment.work, before->work);
    moment.gpu_bytes = before->gpu_bytes;
    for (guint i = 0; i < count; i++)
        add_charge(holder, balances[i], &moment);
    moment.charges = holder->charges->len;
    for (guint i = 0; i < count; i++) {
        Member *member =
            process_member(process, process_account(process, balances[i].account)->comm);
        member->most_bytes = MAX(member->most_bytes, member->bytes);
    }
    g_array_append_val(holder->moments, moment);
}

/* "ACCOUNT BYTES,COUNT". Format 1 has no count. */
static Balance take_balance(Record *record)
{
    Balance balance = {.account = take_known(record, record->process->accounts, 1)};
    char *comma = record->rest + strcspn(record->rest, " ,");
    bool has_count = *comma == ',';
    if (has_count)
        *comma = ' ';
    balance.bytes = take_number(record, -MOST_BYTES, MOST_BYTES);
    balance.count = has_count ? take_int(record, 0, G_MAXINT) : 0;
    return balance;
}

static void read_levels(Record *record)
{
    Process *process = record->process;
    Moment moment = {.time_us = take_time(record)};
    moment.work = take_number(record, 0, MOST_US);
    int gpu = take_gpu(record);
    moment.free_bytes = take_number(record, -MOST_BYTES, MOST_BYTES);
    moment.pinned_bytes = take_number(record, 0, MOST_BYTES);
    moment.host_bytes = take_number(record, 0, MOST_BYTES);
    Balance balances[RECORDING_MAX_CHANGES];
    guint count = 0;
    for (; record->is_valid && *record->rest && count < G_N_ELEMENTS(balances); count++) {
        balances[count] = take_balance(record);
        record->is_valid &= process_account(process, balances[count].account)->gpu == gpu;
    }
    if (!is_done(record))
        return;
    Holder *holder = holder_on(process, gpu);
    process->is_tearing_down &= moment.work <= holder_last(holder)->work;
    add_moment(holder, moment, balances, count);
}

static void read_mark(Record *record)
{
    Holder *holder = record->process->holders[take_gpu(record)];
    int64_t shm_bytes = take_number(record, 0, MOST_BYTES);
    record->is_valid &= holder != NULL;
    if (holder && is_done(record))
        g_array_append_vals(holder->marks, &(Mark){holder->moments->len - 1, shm_bytes}, 1);
}

static void read_shortage(Record *record)
{
    Shortage shortage = {.account = take_known(record, record->process->accounts, 1)};
    shortage.bytes = take_number(record, G_MININT64, G_MAXINT64);
    shortage.bytes = shortage.bytes < 0 ? G_MAXINT64 : shortage.bytes;
    shortage.count = take_int(record, 1, G_MAXINT);
    shortage.stack = take_stack(record);
    if (!is_done(record))
        return;
    Holder *holder =
        record->process->holders[process_account(record->process, shortage.account)->gpu];
    shortage.moment = holder->moments->len - 1;
    holder->shortage = shortage;
}

enum { BEFORE_INIT, AFTER_FIRST_INIT };

static void read_settings(Record *record)
{
    Process *process = record->process;
    while (record->is_valid && *record->rest) {
        g_auto(GStrv) parts = g_strsplit(take_text(record), "=", 2);
        if (!parts[0] || !parts[1])
            continue;
        if (process->members->len == 1 || record->variant == AFTER_FIRST_INIT)
            words_set(process->settings, parts[0], parts[1]);
        else if (g_strcmp0(words_get(process->settings, parts[0]), parts[1]) != 0)
            words_set(process->changed, parts[0], parts[1]);
    }
}

static void read_comm(Record *record)
{
    static const char *const origins[] = {"init", "split", "shrink", "grow", NULL};
    Process *process = record->process;
    Member member = {.time_us = take_time(record)};
    take_next(record, process->members, RECORDING_MAX_COMMS);
    int gpu = take_int(record, G_MININT, G_MAXINT);
    member.key = g_ascii_strtoull(take_word(record), NULL, 16);
    member.origin = take_choice(record, origins);
    member.parent = take_known(record, process->members, member.origin != MADE_BY_INIT);
    if (member.origin == MADE_BY_GROW) {
        member.origin = MADE_BY_INIT;
        member.grown_from = member.parent;
        member.parent = 0;
    }
    member.version = take_int(record, 0, G_MAXINT);
    g_autoptr(Words) config = words_new();
    while (record->is_valid && *record->rest) {
        const char *field = take_word(record);
        record->is_valid &= is_identifier(field);
        words_set_number(config, field, take_int(record, G_MININT, G_MAXINT));
    }
    if (!record->is_valid)
        return;
    member.config = words_format(config);
    /* The job may name a device that does not exist, and NCCL then refuses it. */
    member.holder = holder_on(process, CLAMP(gpu, 0, MAX_VISIBLE_GPUS - 1));
    g_array_append_val(process->members, member);
}

static Member *take_member(Record *record)
{
    return process_member(record->process, take_known(record, record->process->members, 1));
}

static void read_member(Record *record)
{
    Member *member = take_member(record);
    int rank = take_int(record, G_MININT, G_MAXINT);
    int ranks = take_int(record, G_MININT, G_MAXINT);
    if (!is_done(record))
        return;
    member->rank = rank;
    member->ranks = ranks;
    member->has_failed |= rank < 0 || rank >= ranks;
}

static void read_maker(Record *record)
{
    Member *member = take_member(record);
    int stack = take_stack(record);
    if (is_done(record))
        member->stack = stack;
}

static void read_newcomers(Record *record)
{
    Member *member = take_member(record);
    uint64_t key = g_ascii_strtoull(take_word(record), NULL, 16);
    if (is_done(record))
        member->newcomers_key = key;
}

static void read_failure(Record *record)
{
    take_time(record);
    Member *member = take_member(record);
    member->has_failed |= is_done(record);
}

static void read_event(Record *record)
{
    Process *process = record->process;
    Event event = {.kind = record->variant, .time_us = take_time(record)};
    event.number =
        take_known(record, event.kind < EVENT_GRAPH ? process->members : process->graphs, 1);
    if (!is_done(record))
        return;
    if (event.kind == EVENT_DESTROY || event.kind == EVENT_ABORT) {
        process_member(process, event.number)->has_ended = true;
        process_member(process, event.number)->end_us = event.time_us;
        process->is_tearing_down = true;
    }
    g_array_append_val(process->events, event);
}

static void read_call(Record *record)
{
    Process *process = record->process;
    take_next(record, process->calls, RECORDING_MAX_CALLS);
    RecordedCall call = {.comm = take_known(record, process->members, 1)};
    const char *word = take_word(record);
    if (g_str_equal(word, "send") || g_str_equal(word, "recv"))
        call.kind = *word == 's' ? CALL_SEND : CALL_RECV;
    else
        record->is_valid &=
            parse_choice(word, collective_names, &call.kind, NULL) && call.kind < CALL_SEND;
    call.count = take_number(record, G_MININT64, G_MAXINT64);
    call.type = take_int(record, G_MININT, G_MAXINT);
    call.reduction = take_int(record, G_MININT, G_MAXINT);
    call.peer = take_int(record, G_MININT, G_MAXINT);
    if (!is_done(record))
        return;
    process_member(process, call.comm)->is_used = true;
    g_array_append_val(process->calls, call);
}

/* A group holds calls, and a capture groups and kernels too. */
static void read_list(Record *record)
{
    Process *process = record->process;
    take_next(record, process->calls, RECORDING_MAX_CALLS);
    RecordedCall list = {.kind = record->variant, .first = process->entries->len};
    for (; record->is_valid && *record->rest; list.length++) {
        uint16_t entry = (uint16_t)take_known(record, process->calls, list.kind == CALL_GROUP);
        record->is_valid &=
            list.length < RECORDING_MAX_ENTRIES &&
            (entry == RECORDING_COMPUTE || process_call(process, entry)->kind < list.kind);
        g_array_append_val(process->entries, entry);
    }
    if (record->is_valid)
        g_array_append_val(process->calls, list);
}

static void read_count(Record *record)
{
    Process *process = record->process;
    Event event = {.kind = EVENT_CALL, .time_us = take_time(record)};
    event.number = take_known(record, process->calls, 1);
    RecordedCall *call = process_call(process, event.number);
    int64_t made = take_number(record, 1, MOST_US);
    record->is_valid &= call->kind < CALL_CAPTURE;
    if (!is_done(record))
        return;
    if (!call->made)
        g_array_append_val(process->events, event);
    call->made = made;
}

static void read_graph(Record *record)
{
    Process *process = record->process;
    Event event = {
        .kind = EVENT_GRAPH, .time_us = take_time(record), .number = (int)process->graphs->len};
    take_next(record, process->graphs, G_MAXINT);
    int capture = take_known(record, process->calls, 1);
    record->is_valid &= process_call(process, capture)->kind == CALL_CAPTURE;
    if (!is_done(record))
        return;
    g_array_append_val(process->graphs, capture);
    g_array_append_val(process->events, event);
}

static void read_gap(Record *record)
{
    g_autofree char *gap = g_strconcat(record->kind, " ", take_text(record), NULL);
    if (is_done(record))
        words_set(record->process->gaps, gap, "");
}

static void read_end(Record *record)
{
    take_time(record);
    record->process->has_ended = is_done(record);
}

bool process_read_record(Process *process, char *line)
{
    static const struct {
        const char *word;
        void (*read)(Record *);
        int variant;
    } kinds[] = {
        {"at", read_levels, 0},
        {"made", read_count, 0},
        {"process", read_process, 0},
        {"gpu", read_gpu, 0},
        {"library", read_library, 0},
        {"site", read_site, 0},
        {"frame", read_frame, 0},
        {"owner", read_owner, 0},
        {"mark", read_mark, 0},
        {"oom", read_shortage, 0},
        {"settings", read_settings, BEFORE_INIT},
        {"settings_after_init", read_settings, AFTER_FIRST_INIT},
        {"comm", read_comm, 0},
        {"member", read_member, 0},
        {"made_at", read_maker, 0},
        {"newcomers", read_newcomers, 0},
        {"failed", read_failure, 0},
        {"destroy", read_event, EVENT_DESTROY},
        {"abort", read_event, EVENT_ABORT},
        {"suspend", read_event, EVENT_SUSPEND},
        {"resume", read_event, EVENT_RESUME},
        {"call", read_call, 0},
        {"group", read_list, CALL_GROUP},
        {"capture", read_list, CALL_CAPTURE},
        {"graph", read_graph, 0},
        {"launch", read_event, EVENT_LAUNCH},
        {"graph_destroy", read_event, EVENT_GRAPH_DESTROY},
        {"unwrapped", read_gap, 0},
        {"unseen", read_gap, 0},
        {"limit", read_gap, 0},
        {"bypassed", read_gap, 0},
        {"reset", read_gap, 0},
        {"configured", read_gap, 0},
        {"python", read_gap, 0},
        {"end", read_end, 0},
    };
    Record record = {.process = process, .is_valid = true};
    record.rest = line;
    record.kind = take_word(&record);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!g_str_equal(record.kind, kinds[i].word))
            continue;
        /* The first record says whose file it is, and no other does. */
        if ((kinds[i].read == read_process) != !process->host)
            return false;
        record.variant = kinds[i].variant;
        kinds[i].read(&record);
        return is_done(&record);
    }
    return is_identifier(record.kind);
}
