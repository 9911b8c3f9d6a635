/* From a recording's accounts to a profile. */
#pragma once

#include "profile/profile.h"
#include "profile/recording/recording.h"

/* What an account's change amounts to, with the cause and function of its call site. */
Source charge_source(const Process *process, Charge charge);

/* Adds a branch for all that the rank held under one owner's name at one of its moments. */
Branch *profile_add_owner(Profile *profile, const Holder *holder, guint at, Share owner);

/* With a branch for each of holder_shares(), less the host's other memory. */
Profile *holder_profile(const Holder *holder, guint at);

/* Whether it has call sites. One of format 1 has none, and so its branches have only totals. */
bool holder_has_sites(const Holder *holder);

/* The rank's NCCL or NVSHMEM whose frames cannot be named here, or NULL. */
const LoadedLibrary *holder_unnamed_library(const Holder *holder);

/* Says so, and what would help. NULL if there is no such library. */
const char *holder_note_on_names(const Holder *holder);

/* frames.c. The names of frames come from the libraries, where those are at hand. */

/* Whether that very build is at its recorded path or in ncclmem's cache, with a symbol table. */
bool library_has_names(const LoadedLibrary *library);

/* The name of its function, interned, or NULL. */
const char *frame_name(const Process *process, const Frame *frame);
