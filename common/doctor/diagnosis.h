/* What the doctor has found out about one thing, and how a probe sends that through a launcher. */
#pragma once

#include "base/text.h"

typedef enum {
    HEALTH_OK,
    HEALTH_NOTE,   /* it limits or colours what can be measured */
    HEALTH_FAILED, /* it should work, and does not */
} Health;

/* The topics that later checks depend on. */
#define TOPIC_LAUNCHER "launcher"
#define TOPIC_HCAS "HCAs"
#define TOPIC_TRIAL "to try" /* its first line is the item of --nccl that the fabrics get */

/* The column at which a diagnosis has its text, after its health and topic. */
#define DIAGNOSIS_MARGIN 19

/* Adds the lines that a user reads, as one string with no last end. `advice` may be "". */
void found_trouble(GPtrArray *diagnoses, Health health, const char *topic, const char *advice,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

#define found_ok(diagnoses, topic, ...) found_trouble(diagnoses, HEALTH_OK, topic, "", __VA_ARGS__)

/* The text of the first with that health and topic, or NULL. The topic "" is any. */
const char *diagnoses_find(const GPtrArray *diagnoses, Health health, const char *topic);

/* A marked line for each. */
char *diagnoses_encode(const GPtrArray *diagnoses);

/* The different ones in `text`, whatever a launcher has put before or between them. */
GPtrArray *diagnoses_decode(const char *text);
