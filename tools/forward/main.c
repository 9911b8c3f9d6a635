/* A wheel's bin/ can hold no link, and a script would change a job's signals or environment. */
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc __attribute__((unused)), char **argv)
{
    char self[PATH_MAX] = "";
    char pattern[2 * PATH_MAX];
    glob_t found = {0};
    const char *bin = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? dirname(self) : ".";
    for (char *special = self; (special = strpbrk(special, "*[\\"));)
        *special = '?';
    snprintf(pattern, sizeof pattern, "%s/../lib*/python3*/*-packages/%s", bin, PROGRAM);
    if (glob(pattern, 0, NULL, &found) == 0)
        execv(found.gl_pathv[0], argv);
    perror(pattern);
    return 3; /* EXIT_CANNOT_MEASURE */
}
