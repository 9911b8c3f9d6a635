/* The machine where the doctor runs, which is also the one that fetches. */
#include "doctor/checks.h"

#include "base/process.h"
#include "config.h"
#include "doctor/bounded.h"
#include "model/cache.h"
#include "sweep/machine/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define LONGEST_INDEX_WAIT_S 20

void check_program(Doctor *doctor)
{
    g_autofree char *folder = beside_program("");
    found_ok(doctor->diagnoses, "ncclmem", NCCLMEM_VERSION ", built " NCCLMEM_BUILD ", in %s",
             folder);

    struct utsname kernel = {0};
    uname(&kernel);
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    found_ok(doctor->diagnoses, "system", "%s, kernel %s, %s, %u CPUs, as %s",
             system ? system : kernel.sysname, kernel.release, kernel.machine,
             g_get_num_processors(), geteuid() == 0 ? "root" : "a user");
}

static void check_cache(Doctor *doctor)
{
    g_autofree char *root = cache_root();
    g_autofree char *trial = g_build_filename(root, ".doctor-XXXXXX", NULL);
    int fd = g_mkdir_with_parents(root, 0777) == 0 ? g_mkstemp(trial) : -1;
    if (fd < 0) {
        found_trouble(doctor->diagnoses, HEALTH_NOTE, "cache",
                      "To fetch releases, set NCCLMEM_CACHE to a folder that you can write.",
                      "cannot write to %s: %s", root, g_strerror(errno));
        return;
    }
    close(fd);
    unlink(trial);
    found_ok(doctor->diagnoses, "cache", "%s can be written", root);
}

static void check_index(Doctor *doctor)
{
    static const char warning[] = "warning: ";
    g_autofree char *self = beside_program("ncclmem");
    const char *argv[] = {self, "fetch", "--list", "--cuda=12", NULL};
    g_auto(Ended) ended = run_bounded(argv, MIN(doctor->timeout_s, LONGEST_INDEX_WAIT_S));
    const char *cause = strstr(ended.output, warning);
    if (ended.code == 0 && !cause) {
        found_ok(doctor->diagnoses, "index", "pip lists NVIDIA's NCCL wheels");
        return;
    }
    cause = cause ? cause + strlen(warning) : ended.timed_out ? "pip gets no answer" : ended.ending;
    found_trouble(doctor->diagnoses, HEALTH_NOTE, "index",
                  "Run `ncclmem fetch` on a machine that is online and shares the cache, and "
                  "measure with --offline.",
                  "%.*s", (int)strcspn(cause, "\n"), cause);
}

void check_fetching(Doctor *doctor)
{
    check_cache(doctor);
    const char *argv[] = {"python3", "-m", "pip", "--version", NULL};
    g_auto(Ended) ended = run_bounded(argv, doctor->timeout_s);
    if (ended.code != 0) {
        g_autofree char *cause = ended_describe(&ended);
        found_trouble(doctor->diagnoses, HEALTH_NOTE, "pip",
                      "To fetch releases, install the package python3-pip.", "%s", cause);
        return;
    }
    found_ok(doctor->diagnoses, "pip", "%s", ended.output);
    if (!doctor->flags.offline)
        check_index(doctor);
}

void check_machines(Doctor *doctor)
{
    g_auto(GStrv) names = machines_shipped();
    g_autoptr(GString) list = g_string_new("for --machine, besides your own files:");
    for (char **name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        const Machine *machine = machine_find(*name, &error);
        g_string_append_printf(list, "\n%-7s %s", *name,
                               machine ? machine->summary : error->message);
    }
    found_ok(doctor->diagnoses, "machines", "%s", list->str);
}
