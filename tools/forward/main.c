/*
 * What a wheel has in bin/, as it cannot hold a link. A script would not do: Python leaves signals
 * ignored in a recorded job, and a shell changes its environment.
 */
#include "config.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FROM_BIN "../lib*/python3*/*-packages/" WHEEL_FOLDER "/" PROGRAM
#define EXIT_CANNOT_MEASURE 3

int main(int argc __attribute__((unused)), char **argv)
{
    char self[PATH_MAX] = "";
    char pattern[2 * sizeof self + sizeof FROM_BIN] = "";
    char *end = pattern;
    const char *name =
        readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? strrchr(self, '/') + 1 : self;
    for (const char *c = self; c < name; c++) {
        if (strchr("*?[\\", *c))
            *end++ = '\\';
        *end++ = *c;
    }
    memcpy(end, FROM_BIN, sizeof FROM_BIN);

    glob_t found = {0};
    if (glob(pattern, GLOB_NOCHECK, NULL, &found) == 0)
        execv(found.gl_pathv[0], argv);
    fprintf(stderr, PROGRAM ": cannot start %s; install the wheel again, in a virtualenv\n",
            pattern);
    return EXIT_CANNOT_MEASURE;
}
