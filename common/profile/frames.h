/* The names of a recording's frames. They come from the libraries, where those are at hand. */
#pragma once

#include "profile/recording/process.h"

/* Whether that very build is at its recorded path or in ncclmem's cache, with a symbol table. */
bool library_has_names(const LoadedLibrary *library);

/* The name of its function, interned, or NULL. */
const char *frame_name(const Process *process, const Frame *frame);
