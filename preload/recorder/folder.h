/* The marks in a recording's folder that tell a job with no GPU from one that was lost. */
#pragma once

/* Says on stderr and in the folder that this process has no recording. */
void folder_mark_lost(const char *why);
