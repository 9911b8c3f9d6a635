/* The machine where the doctor runs. */
#include "doctor/checks.h"

#include "base/process.h"
#include "config.h"
#include "sweep/machine/machine.h"

#include <sys/utsname.h>
#include <unistd.h>

void check_host(Doctor *doctor)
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

    g_autofree char *shipped = shipped_names("machines");
    g_auto(GStrv) names = g_strsplit(shipped, ", ", -1);
    g_autoptr(GString) list = g_string_new("for --machine, besides your own files:");
    for (char **name = names; *name; name++) {
        g_autoptr(GError) error = NULL;
        const Machine *machine = machine_find(*name, &error);
        g_string_append_printf(list, "\n%-7s %s", *name,
                               machine ? machine->summary : error->message);
    }
    found_ok(doctor->diagnoses, "machines", "%s", list->str);
}
