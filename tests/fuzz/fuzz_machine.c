/* Any bytes as a machine: they are refused with a line, or give a topology that means the same. */
#include "fuzz.h"

#include "sweep/machine/machine.h"

#define FILE_NAME "node.txt"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Machine) machine = machine_parse((const char *)data, size, FILE_NAME, &error);
    if (!machine) {
        assert_located(error, FILE_NAME);
        return 0;
    }
    g_auto(GStrv) bus_ids = g_strsplit(machine->bus_ids, " ", -1);
    g_assert_cmpint(g_strv_length(bus_ids), ==, machine->gpus);
    /* NCCL's parser knows no escapes, tabs or comments. */
    g_assert_null(strpbrk(machine->topology, "&'\t\r!"));

    g_autoptr(Machine) again =
        machine_parse(machine->topology, strlen(machine->topology), FILE_NAME, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(again->bus_ids, ==, machine->bus_ids);
    g_assert_cmpint(again->hcas, ==, machine->hcas);
    g_assert_cmpint(again->all_on_nvlink, ==, machine->all_on_nvlink);
    return 0;
}
