#include "doctor/diagnosis.h"

#include <string.h>

#define MARK "ncclmem-diagnosis\t"
#define HEALTH_WIDTH 6
#define TOPIC_WIDTH (DIAGNOSIS_MARGIN - HEALTH_WIDTH)

static const char *const health_names[] = {"ok", "note", "FAIL"};

void found_trouble(GPtrArray *diagnoses, Health health, const char *topic, const char *advice,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%-*s%-*s%s", HEALTH_WIDTH, health_names[health], TOPIC_WIDTH, topic,
                    g_strchomp(text));
    g_string_replace(out, "\n", text_format("\n%*s", DIAGNOSIS_MARGIN, ""), 0);
    if (*advice)
        g_string_append_printf(out, "\n%*s%s", DIAGNOSIS_MARGIN, "-> ", advice);
    g_ptr_array_add(diagnoses, g_string_free(out, FALSE));
}

const char *diagnoses_find(const GPtrArray *diagnoses, Health health, const char *topic)
{
    g_autofree char *start = g_strdup_printf("%-*s%s", HEALTH_WIDTH, health_names[health], topic);
    FOR_EACH (const char, text, diagnoses) {
        if (g_str_has_prefix(text, start))
            return text + DIAGNOSIS_MARGIN;
    }
    return NULL;
}

char *diagnoses_encode(const GPtrArray *diagnoses)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < diagnoses->len; i++) {
        g_autofree char *escaped = g_strescape(diagnoses->pdata[i], NULL);
        g_string_append_printf(text, MARK "%s\n", escaped);
    }
    return g_string_free(text, FALSE);
}

GPtrArray *diagnoses_decode(const char *text)
{
    GPtrArray *diagnoses = owning_array_new();
    for (const char *at = strstr(text, MARK); at; at = strstr(at, MARK)) {
        at += strlen(MARK);
        g_autofree char *escaped = g_strndup(at, strcspn(at, "\r\n"));
        g_autofree char *diagnosis = g_strcompress(escaped);
        if (strlen(diagnosis) >= DIAGNOSIS_MARGIN &&
            !g_ptr_array_find_with_equal_func(diagnoses, diagnosis, g_str_equal, NULL))
            g_ptr_array_add(diagnoses, g_steal_pointer(&diagnosis));
    }
    return diagnoses;
}
