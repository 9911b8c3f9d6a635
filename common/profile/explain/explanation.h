/* Where one rank's memory went in one case: by step, by cause, and by function. */
#pragma once

#include "base/error.h"
#include "model/circumstances.h"
#include "model/key.h"
#include "profile/profile.h"

typedef struct {
    /* Interned. Of the facts it has the GPU, driver, build, transport and `modelled`. */
    CaseKey key;
    const char *label;
    Facts facts;
    int rank;         /* the one that held most, which all figures are of */
    bool stopped;     /* the case failed, so its later steps are missing */
    GPtrArray *notes; /* what could not be done, and why */
    Profile *steps;   /* without the set-up */
} Explanation;

/* An array of Explanation. */
typedef GPtrArray Explanations;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanations, g_ptr_array_unref)

Explanations *explanations_new(void);

/* Appends an empty one, which the array owns. */
Explanation *explanations_add(Explanations *all);

/*
 * New steps, with those of one name as one, and sources largest first. The first of a loop stays
 * apart when it pays for kernel code or stack, which the others do not.
 */
Profile *explanation_fold(const Explanation *explanation);

/*
 * The same with one step of each name, to be compared with `other`. If that stopped, the steps that
 * it did not reach are left out.
 */
Profile *explanation_fold_beside(const Explanation *explanation, const Explanation *other);

/* The JSON file, which docs/formats.md describes. Reading appends to `all`. */
bool explanations_read(const char *path, Explanations *all, GError **error);
bool explanations_write(const Explanations *all, const char *path, GError **error);

/* text.c */

/* Appends how much of an explanation is placed, and its notes. */
void explanation_write_notes(const Explanation *item, GString *out);

/* Appends what changed from one explanation to another. */
void explanation_write_difference(const Explanation *before, const Explanation *after,
                                  GString *out);

/* Appends every explanation, then the differences between those of one case. */
void explanations_write_text(const Explanations *all, GString *out);
