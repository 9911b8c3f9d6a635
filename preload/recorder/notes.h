/* What the recording lacks. Each note is written once. */
#pragma once

void note_lack(const char *kind, const char *name);
void note_lack_locked(const char *kind, const char *name);
