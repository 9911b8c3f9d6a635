/*
 * Linked into the MPI programs of a sanitized build. Open MPI leaks as it starts and ends. To know
 * those leaks by their stacks would take the slow unwinder, which makes a launch five times dearer.
 */
#include <dlfcn.h>

#ifdef __SANITIZE_ADDRESS__
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init(int *argc, char ***argv)
{
    __lsan_disable();
    int result = PMPI_Init(argc, argv);
    __lsan_enable();
    return result;
}

int MPI_Finalize(void)
{
    __lsan_disable();
    int result = PMPI_Finalize();
    __lsan_enable();
    return result;
}

/* A plugin that stays loaded keeps what it points to reachable, and has a name for lsan.supp. */
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
#endif
