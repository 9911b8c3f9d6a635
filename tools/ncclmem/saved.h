/* The results, explanations and recordings that a command is given. */
#pragma once

#include "profile/explain/explanation.h"
#include "profile/recording/recording.h"

typedef struct {
    GPtrArray *files; /* of Results */
    Explanations *explanations;
    GPtrArray *recordings;
} Saved;

void saved_clear(Saved *saved);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Saved, saved_clear)

bool saved_is_explanation(const char *path);

/* `saved` must be cleared even after an error. */
bool saved_read(char **paths, Saved *saved, GError **error);
