#include "profile/lines.h"

#include <string.h>

#define PACKAGES "-packages/"

typedef enum { OF_PLUMBING, OF_A_PACKAGE, OF_THE_USER } Author;

/* The first of these that is in the file's path counts. */
static Author author_of(const char *file)
{
    static const struct {
        const char *part;
        Author author;
    } known[] = {
        {PACKAGES "torch/", OF_PLUMBING},  {"/pytorch/torch/", OF_PLUMBING},
        {PACKAGES "triton/", OF_PLUMBING}, {"/torchinductor_", OF_PLUMBING},
        {"<frozen ", OF_PLUMBING},         {"<eval_with_key>", OF_PLUMBING},
        {PACKAGES, OF_A_PACKAGE},          {"/lib/python3.", OF_PLUMBING},
        {"/lib64/python3.", OF_PLUMBING},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (strstr(file, known[i].part))
            return known[i].author;
    }
    return OF_THE_USER;
}

static const PythonFrame *frame_of(const Process *process, int number)
{
    return &g_array_index(process->python_frames, PythonFrame, number);
}

/* From that frame outwards, or 0. */
static int first_by(const Process *process, int number, Author least)
{
    while (number && author_of(frame_of(process, number)->file) < least)
        number = frame_of(process, number)->caller;
    return number;
}

/* A package's file is named from the package on, and any other by its own name. */
static void add_frame(GString *text, const PythonFrame *frame)
{
    const char *packages = g_strrstr(frame->file, PACKAGES);
    g_string_append_printf(
        text, "%s:%d", packages ? packages + strlen(PACKAGES) : basename(frame->file), frame->line);
    if (!g_str_equal(frame->function, "<module>"))
        g_string_append_printf(text, " in %s", frame->function);
}

const char *stack_line(const Process *process, int stack)
{
    if (!stack)
        return NULL;
    int inner = first_by(process, stack, OF_A_PACKAGE);
    const PythonFrame *frame = frame_of(process, inner ? inner : stack);
    int outer = first_by(process, frame->caller, OF_THE_USER);
    g_autoptr(GString) text = g_string_new(NULL);
    add_frame(text, frame);
    if (outer)
        add_frame(g_string_append(text, ", from "), frame_of(process, outer));
    return g_intern_string(text->str);
}

GPtrArray *stack_frames(const Process *process, int stack)
{
    GPtrArray *lines = owning_array_new();
    for (; stack; stack = frame_of(process, stack)->caller) {
        const PythonFrame *frame = frame_of(process, stack);
        g_ptr_array_insert(
            lines, 0, g_strdup_printf("%s:%d in %s", frame->file, frame->line, frame->function));
    }
    return lines;
}
