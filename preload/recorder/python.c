#include "python.h"

#include "map.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* Where the fields are: first a thread's, then a frame's, a code object's and a string's. */
enum {
    FRAME,
    CALLER,
    CODE,
    INSTRUCTION,
    OWNER,
    FILE_NAME,
    FUNCTION_NAME,
    LINE_TABLE,
    FIRST_LINE,
    INSTRUCTIONS,
    ASCII_TEXT,
    FIELDS
};

#define OLDEST_MINOR 10
#define NEWEST_MINOR 14

/* From 3.13 these are positions in _PyRuntime, at which the interpreter publishes the offsets. */
static const uint64_t layouts[][FIELDS] = {
    {24, 24, 32, 96, 0, 104, 112, 120, 40, 0, 48},
    {56, 48, 32, 56, 69, 112, 120, 136, 72, 184, 48},
    {56, 8, 0, 56, 70, 112, 120, 136, 68, 192, 40},
    {184, 232, 240, 248, 264, 280, 288, 304, 312, 344, 560},
    {208, 256, 264, 272, 288, 320, 328, 344, 352, 384, 640},
};

/* The same in every version: offsets in _PyRuntime, in a string or bytes, and in its state. */
enum { IS_FREE_THREADED = 16 };
enum { LENGTH = 16, HASH = 24, STATE = 32, BYTES = 32 };
enum { WIDTH_SHIFT = 2, IS_COMPACT = 0x20, IS_ASCII = 0x40 };

/* From 3.12 each code object has a number of its own, or 0, this far behind its first line. */
#define TO_SERIAL 24

/* From this one on, a frame's owner is the interpreter, and it has no code of the job's. */
#define FIRST_INNER_OWNER 3

static struct {
    atomic_int minor; /* 0 until the rest is set */
    uint64_t at[FIELDS];
    const char *(*this_thread)(void);
    int (*is_finalizing)(void);
} python;

static uint64_t number_at(const char *object, uint64_t offset, size_t size)
{
    uint64_t number = 0;
    memcpy(&number, object + offset, size);
    return number;
}

static const char *pointer_at(const char *object, uint64_t offset)
{
    const char *pointer = NULL;
    memcpy(&pointer, object + offset, sizeof pointer);
    return pointer;
}

/* A miss leaves no error behind for the job to find. */
static void *symbol(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    dlerror();
    return address;
}

bool python_find(void)
{
    void *this_thread = symbol("PyGILState_GetThisThreadState");
    const unsigned long *version = symbol("Py_Version");
    const char *runtime = symbol("_PyRuntime");
    /* 3.10 has no such variable, and is the first to have this function. */
    int minor = version ? (int)(*version >> 16 & 0xff) : symbol("PyGC_IsEnabled") ? 10 : 0;
    void *is_finalizing = symbol(minor < 13 ? "_Py_IsFinalizing" : "Py_IsFinalizing");
    /* A build that traces references, or has no GIL. */
    bool has_longer_objects = minor < 13 ? symbol("_Py_ForgetReference") != NULL
                                         : !runtime || number_at(runtime, IS_FREE_THREADED, 8);
    if (minor < OLDEST_MINOR || minor > NEWEST_MINOR || !is_finalizing || has_longer_objects)
        return !this_thread;
    for (int field = 0; field < FIELDS; field++) {
        uint64_t at = layouts[minor - OLDEST_MINOR][field];
        python.at[field] = minor < 13 ? at : number_at(runtime, at, 8);
    }
    memcpy(&python.this_thread, &this_thread, sizeof this_thread);
    memcpy(&python.is_finalizing, &is_finalizing, sizeof is_finalizing);
    python.minor = this_thread ? minor : 0;
    return true;
}

bool python_is_ending(void)
{
    return python.minor && python.is_finalizing();
}

/*
 * As the interpreter ends, it frees the state of a thread that is still in C, though not its
 * frames. It says so first, so what was read of the state holds if it has not said so afterwards.
 */
static const char *innermost_frame(int minor)
{
    const char *thread = minor && !python.is_finalizing() ? python.this_thread() : NULL;
    const char *frame = thread ? pointer_at(thread, python.at[FRAME]) : NULL;
    atomic_thread_fence(memory_order_acquire);
    if (!frame || python.is_finalizing())
        return NULL;
    if (minor != 11 && minor != 12)
        return frame;
    /* Those two go through a struct, which is in the thread's state until Python runs there. */
    frame = pointer_at(frame, minor == 11 ? 8 : 0);
    atomic_thread_fence(memory_order_acquire);
    return python.is_finalizing() ? NULL : frame;
}

static const char *code_of(const char *frame)
{
    const char *code = pointer_at(frame, python.at[CODE]);
    return code - ((uintptr_t)code & 1); /* 3.14 keeps a flag there */
}

/* An instruction has two bytes. */
static int64_t instruction_of(const char *frame)
{
    if (python.minor == 10)
        return (int32_t)number_at(frame, python.at[INSTRUCTION], 4);
    const char *first = code_of(frame) + python.at[INSTRUCTIONS];
    return (pointer_at(frame, python.at[INSTRUCTION]) - first) / 2;
}

/* The address of a freed code object or string is used again, so some of their contents count. */
__attribute__((noinline)) static uint64_t hash_contents(const char *frame)
{
    const char *code = code_of(frame);
    const char *file = pointer_at(code, python.at[FILE_NAME]);
    uint64_t length = number_at(file, STATE, 1) & IS_COMPACT ? number_at(file, LENGTH, 8) : 0;
    uint64_t file_end = number_at(file, python.at[ASCII_TEXT] + length - 8, 8);
    uint64_t name = number_at(pointer_at(code, python.at[FUNCTION_NAME]), HASH, 8);
    uint64_t place =
        number_at(code, python.at[FIRST_LINE], 4) << 32 | (uint32_t)instruction_of(frame);
    /* compile() leaves the hash of a line table in it. */
    uint64_t lines = number_at(pointer_at(code, python.at[LINE_TABLE]), HASH, 8);
    return hash_mix((uintptr_t)code + lines, file_end) + hash_mix((uintptr_t)file + name, place);
}

void python_read_stack(PythonStack *stack)
{
    int minor = python.minor;
    uint64_t hash = 0;
    int depth = 0;
    for (const char *frame = innermost_frame(minor);
         frame && depth < RECORDING_MAX_PYTHON_DEPTH / 2;
         frame = pointer_at(frame, python.at[CALLER])) {
        if (minor > 10 && number_at(frame, python.at[OWNER], 1) >= FIRST_INNER_OWNER)
            continue;
        stack->frames[depth++] = frame;
        uint64_t serial =
            minor < 12 ? 0 : number_at(code_of(frame), python.at[FIRST_LINE] + TO_SERIAL, 4);
        hash = hash_mix(hash,
                        serial ? hash_mix(0, serial) ^ number_at(frame, python.at[INSTRUCTION], 8)
                               : hash_contents(frame));
    }
    stack->hash = hash;
    stack->depth = depth;
}

/* libc's conversions go by the job's locale, or load a library. */
static char *add_character(char *to, uint32_t character)
{
    /* This is how Python keeps a byte of a file's name that is not UTF-8. */
    bool is_byte = character < 0x80 || (character >= 0xdc80 && character <= 0xdcff);
    int more = is_byte ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    *to++ = (char)(leads[more] | character >> 6 * more);
    while (more-- > 0)
        *to++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return to;
}

/* A subclass of str keeps its text elsewhere, and gives "". */
static void read_text(const char *string, char *to, size_t size)
{
    uint64_t state = number_at(string, STATE, 1);
    uint64_t length = state & IS_COMPACT ? number_at(string, LENGTH, 8) : 0;
    size_t width = state >> WIDTH_SHIFT & 7;
    uint64_t start = python.at[ASCII_TEXT];
    if (!(state & IS_ASCII))
        start += python.minor < 12 ? 24 : 16;
    const char *end = to + size - 4;
    for (uint64_t i = 0; i < length && to < end; i++)
        to = add_character(to, (uint32_t)number_at(string, start + i * width, width));
    *to = '\0';
}

typedef struct {
    const unsigned char *at, *end;
} Table;

/* Some instructions in a row, and how their line differs from the last that had one. */
typedef struct {
    int instructions, added_lines;
    bool has_line;
} Run;

/* In 3.10, a length in bytes and a signed change. */
static Run take_pair(Table *table)
{
    int change = table->at[1] < 128 ? table->at[1] : table->at[1] - 256;
    Run run = {table->at[0] / 2, change == -128 ? 0 : change, change != -128};
    table->at += 2;
    return run;
}

/* Later, a byte with its top bit set, which has a form and a length, and then some without. */
static Run take_entry(Table *table)
{
    enum { SAME_LINE = 10, NO_COLUMNS = 13, NO_LINE = 15 };
    int form = *table->at >> 3 & 15;
    Run run = {(*table->at++ & 7) + 1, 0, form != NO_LINE};
    if (form >= SAME_LINE && form < NO_COLUMNS)
        run.added_lines = form - SAME_LINE;
    if (form >= NO_COLUMNS && form < NO_LINE) {
        /* Six bits a byte, the lowest first, and of those the lowest is the sign. */
        unsigned number = 0;
        for (unsigned shift = 0, byte = 64; byte & 64 && table->at < table->end && shift < 32;
             shift += 6) {
            byte = *table->at++;
            number |= (byte & 63) << shift;
        }
        run.added_lines = number & 1 ? -(int)(number >> 1) : (int)(number >> 1);
    }
    while (table->at < table->end && *table->at < 128)
        table->at++;
    return run;
}

static int find_line(const char *code, int64_t instruction)
{
    const char *bytes = pointer_at(code, python.at[LINE_TABLE]);
    const unsigned char *start = (const unsigned char *)bytes + BYTES;
    Table table = {start, start + number_at(bytes, LENGTH, 8)};
    int line = (int)number_at(code, python.at[FIRST_LINE], 4);
    for (int64_t passed = 0; table.at < table.end;) {
        Run run = python.minor == 10 ? take_pair(&table) : take_entry(&table);
        line += run.added_lines;
        passed += run.instructions;
        if (passed > instruction)
            return run.has_line && line > 0 ? line : 0;
    }
    return 0;
}

void python_read_place(const char *frame, PythonPlace *place)
{
    const char *code = code_of(frame);
    read_text(pointer_at(code, python.at[FILE_NAME]), place->file, sizeof place->file);
    read_text(pointer_at(code, python.at[FUNCTION_NAME]), place->function, sizeof place->function);
    place->line = find_line(code, instruction_of(frame));
}
