/* Makes a chosen call go wrong on a chosen rank. */
#include "standin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *standin_fault(const char *function)
{
    static char kind[16];
    static int calls;
    char target[64] = "";
    char rank[16] = "";
    char nth[16] = "1";
    sscanf(standin_text("STANDIN_FAULT", ""), "%15[^:]:%63[^:]:%15[^:]:%15s", kind, target, rank,
           nth);
    bool is_our_rank =
        strcmp(rank, "all") == 0 || strcmp(rank, standin_text("STANDIN_RANK", "0")) == 0;
    if (strcmp(target, function) != 0 || !is_our_rank || ++calls < strtol(nth, NULL, 10))
        return "";

    if (strcmp(kind, "crash") == 0) {
        fputs("stand-in: about to crash\n", stderr);
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (strcmp(kind, "exit") == 0)
        _exit(7);
    if (strcmp(kind, "hang") == 0) {
        standin_map("hanging", 1);
        for (;;)
            pause();
    }
    return kind;
}
