/* What each owner of a rank's memory held over time, and each of its lines. */
#pragma once

#include "profile/recording/process.h"

/* What is held from one moment on. */
typedef struct {
    guint moment;
    int64_t count, bytes;
} Held;

typedef struct Track Track;
struct Track {
    Share owner;        /* with the most that it held */
    guint peak;         /* the first moment at which it did */
    const Track *whole; /* its owner's, if this is of one line */
    const char *line;   /* from stack_line() */
    int stack;          /* of those of that line, the one that held most at once */
    int64_t stack_bytes;
    GArray *held; /* of Held. The first is all zeros. */
};

/*
 * An array that owns them. Pinned and other host memory have one with no name, for all of it, and
 * beside that one for each name. Tensors with no Python frames have a line of their own, NULL.
 */
GPtrArray *holder_tracks(const Holder *holder);

/* The owner's, or NULL. */
const Track *tracks_find(const GPtrArray *tracks, Owner owner, const char *name);

Held track_at(const Track *track, guint moment);

typedef struct {
    const Track *track;
    Held held;
} HeldLine;

/* In place of a moment: the rank's peak for what adds to its total, and else the owner's own. */
#define AT_PEAKS 0

/* Of HeldLine: those with Python frames that held anything, the largest first. */
GArray *tracks_lines(const GPtrArray *tracks, const Holder *holder, guint moment);

/* Of Share, as shares_merge() gives them: the peak of each owner that is not in the total. */
GArray *tracks_own_peaks(const GPtrArray *tracks);
