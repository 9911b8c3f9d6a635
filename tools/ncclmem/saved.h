/* The results, explanations and recordings that a command is given. */
#pragma once

#include "profile/explain/explanation.h"
#include "profile/recording/recording.h"

typedef struct {
    GPtrArray *files; /* of Results */
    Explanations *explanations;
    GPtrArray *recordings;
} Saved;

bool saved_is_explanation(const char *path);

/* What it reads lasts. */
bool saved_read(char **paths, Saved *saved, GError **error);
