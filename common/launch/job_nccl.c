#include "launch/job_nccl.h"

#include "model/nccl_swap.h"
#include "profile/functions.h"
#include "sweep/library/download.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static void add_if_exported(const GElf_Sym *symbol, const char *name, void *names)
{
    if (symbol->st_shndx != SHN_UNDEF && g_str_has_prefix(name, SWAP_FUNCTION_PREFIX))
        g_string_append_printf(names, "%s ", name);
}

/* Only the loader knows which file the system's is. */
static bool describe(const char *path, char **file, GError **error)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library)
        return fail(error, EXIT_CANNOT_MEASURE, "cannot load NCCL: %s", dlerror());
    void *address = dlsym(library, "ncclGetVersion");
    Dl_info found;
    if (!address || !dladdr(address, &found))
        return fail(error, EXIT_CANNOT_MEASURE, "%s is no NCCL: it lacks ncclGetVersion", path);
    int (*get_version)(int *code) = NULL;
    int code = 0;
    memcpy(&get_version, &address, sizeof address);
    get_version(&code);
    g_autofree char *release = version_format(version_from_code(code));
    g_autoptr(GString) functions = g_string_new(" ");
    if (!symbols_visit(found.dli_fname, SHT_DYNSYM, add_if_exported, functions, error))
        return false;
    g_setenv(SWAP_RELEASE, release, TRUE);
    g_setenv(SWAP_FUNCTIONS, functions->str, TRUE);
    *file = g_canonicalize_filename(found.dli_fname, NULL);
    return true;
}

char *job_nccl_find(const char *request, bool may_fetch, GError **error)
{
    Wheels wheels = {&nccl_product, ANY};
    g_autoptr(GPtrArray) found = libraries_new();
    g_autoptr(GString) warnings = g_string_new(NULL);
    char *file = NULL;
    if (library_check_single(request, error) &&
        (!may_fetch || request_fetch(request, wheels, error)) &&
        library_locate(request, wheels, found, warnings, error))
        describe(((const Library *)found->pdata[0])->path, &file, error);
    return file;
}

/*
 * The recorder knows NCCL by its file's name, so one with another name is loaded through a link.
 * Each path has a link of its own, which every task of a launch can make.
 */
static char *path_named_as_nccl(const char *path, const char *folder, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_prefix(name, "libnccl.so"))
        return g_strdup(path);
    g_autofree char *link = g_strdup_printf("%s/libnccl.so.%08x", folder, g_str_hash(path));
    if (symlink(path, link) == 0 || errno == EEXIST)
        return g_steal_pointer(&link);
    error_set(error, EXIT_BAD_INPUT, "cannot make the link %s: %s", link, g_strerror(errno));
    return NULL;
}

bool job_nccl_impose(const char *library, const char *folder, GError **error)
{
    g_autofree char *path = path_named_as_nccl(library, folder, error);
    if (!path)
        return false;
    g_setenv(SWAP_PATH, path, TRUE);
    /* vLLM's own choice may have a name that does not show it to be NCCL. */
    if (g_getenv("VLLM_NCCL_SO_PATH"))
        g_setenv("VLLM_NCCL_SO_PATH", path, TRUE);
    return true;
}
