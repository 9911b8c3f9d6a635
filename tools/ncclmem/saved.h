/* The result and explanation files that a command is given. */
#pragma once

#include "results/explanation.h"

typedef struct {
    GPtrArray *files; /* of Results */
    Explanations *explanations;
} Saved;

void saved_clear(Saved *saved);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Saved, saved_clear)

bool saved_is_explanation(const char *path);

/* `saved` must be cleared even after an error. */
bool saved_read(char **paths, Saved *saved, GError **error);
