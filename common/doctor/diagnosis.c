#include "doctor/diagnosis.h"

#include "base/text.h"

#include <string.h>

#define MARK "ncclmem-diagnosis\t"
#define TOPIC_WIDTH 13
#define MARGIN (6 + TOPIC_WIDTH)

static const char *const health_names[] = {"ok", "note", "FAIL", NULL};

static void diagnosis_free(gpointer data)
{
    Diagnosis *diagnosis = data;
    g_free(diagnosis->topic);
    g_free(diagnosis->text);
    g_free(diagnosis->advice);
    g_free(diagnosis->value);
    g_free(diagnosis);
}

GPtrArray *diagnoses_new(void)
{
    return g_ptr_array_new_with_free_func(diagnosis_free);
}

/* Takes `text`. */
static Diagnosis *add(GPtrArray *diagnoses, Health health, const char *topic, const char *advice,
                      char *text)
{
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis =
        (Diagnosis){health, g_strdup(topic), g_strchomp(text), g_strdup(advice), g_strdup("")};
    g_ptr_array_add(diagnoses, diagnosis);
    return diagnosis;
}

Diagnosis *found_ok(GPtrArray *diagnoses, const char *topic, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Diagnosis *diagnosis = add(diagnoses, HEALTH_OK, topic, "", g_strdup_vprintf(format, args));
    va_end(args);
    return diagnosis;
}

void found_trouble(GPtrArray *diagnoses, Health health, const char *topic, const char *advice,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add(diagnoses, health, topic, advice, g_strdup_vprintf(format, args));
    va_end(args);
}

void diagnosis_set_value(Diagnosis *diagnosis, const char *value)
{
    g_free(diagnosis->value);
    diagnosis->value = g_strdup(value);
}

const Diagnosis *diagnoses_find(const GPtrArray *diagnoses, Health health, const char *topic)
{
    for (guint i = 0; i < diagnoses->len; i++) {
        const Diagnosis *diagnosis = diagnoses->pdata[i];
        if (diagnosis->health == health && (!topic || g_str_equal(diagnosis->topic, topic)))
            return diagnosis;
    }
    return NULL;
}

enum { FIELD_HEALTH, FIELD_TOPIC, FIELD_TEXT, FIELD_ADVICE, FIELD_VALUE, FIELDS };

char *diagnosis_encode(const Diagnosis *diagnosis)
{
    const char *fields[FIELDS] = {health_names[diagnosis->health], diagnosis->topic,
                                  diagnosis->text, diagnosis->advice, diagnosis->value};
    GString *line = g_string_new(MARK);
    for (int i = 0; i < FIELDS; i++) {
        g_autofree char *escaped = g_strescape(fields[i], NULL);
        g_string_append_printf(line, "%s\t", escaped);
    }
    return g_string_free(line, FALSE);
}

Diagnosis *diagnoses_decode(GPtrArray *diagnoses, const char *line)
{
    const char *start = strstr(line, MARK);
    g_auto(GStrv) fields = g_strsplit(start ? start + strlen(MARK) : "", "\t", FIELDS + 1);
    int health = 0;
    if (g_strv_length(fields) <= FIELDS ||
        !parse_choice(fields[FIELD_HEALTH], health_names, &health, NULL))
        return NULL;
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis =
        (Diagnosis){health, g_strcompress(fields[FIELD_TOPIC]), g_strcompress(fields[FIELD_TEXT]),
                    g_strcompress(fields[FIELD_ADVICE]), g_strcompress(fields[FIELD_VALUE])};
    g_ptr_array_add(diagnoses, diagnosis);
    return diagnosis;
}

void diagnosis_write(const Diagnosis *diagnosis, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(diagnosis->text, "\n", -1);
    g_autofree char *line_break = g_strdup_printf("\n%*s", MARGIN, "");
    g_autofree char *text = g_strjoinv(line_break, lines);
    g_string_append_printf(out, "%-*s%-*s%s\n", MARGIN - TOPIC_WIDTH,
                           health_names[diagnosis->health], TOPIC_WIDTH, diagnosis->topic, text);
    if (*diagnosis->advice)
        g_string_append_printf(out, "%*s%s\n", MARGIN, "-> ", diagnosis->advice);
}
