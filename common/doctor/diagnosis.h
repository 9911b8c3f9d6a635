/* What the doctor has found out about one thing, and how a probe sends that through a launcher. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    HEALTH_OK,
    HEALTH_NOTE,   /* it limits or colours what can be measured */
    HEALTH_FAILED, /* it should work, and does not */
} Health;

/* The topics that later checks depend on. */
#define TOPIC_LAUNCHER "launcher"
#define TOPIC_NCCL "NCCL"
#define TOPIC_HCAS "HCAs"

/* No string is NULL. */
typedef struct {
    Health health;
    char *topic, *text;
    char *advice; /* the way out */
    char *value;  /* for later checks, and not shown */
} Diagnosis;

/* An array of Diagnosis. */
GPtrArray *diagnoses_new(void);

Diagnosis *found_ok(GPtrArray *diagnoses, const char *topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void found_trouble(GPtrArray *diagnoses, Health health, const char *topic, const char *advice,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
void diagnosis_set_value(Diagnosis *diagnosis, const char *value);

/* The first with that health and topic, or NULL. A NULL topic is any. */
const Diagnosis *diagnoses_find(const GPtrArray *diagnoses, Health health, const char *topic);

/* One line, without its end. */
char *diagnosis_encode(const Diagnosis *diagnosis);

/* Adds the diagnosis in `line`, whatever a launcher has put around it. NULL when there is none. */
Diagnosis *diagnoses_decode(GPtrArray *diagnoses, const char *line);

/* Appends the lines that a user reads. */
void diagnosis_write(const Diagnosis *diagnosis, GString *out);
