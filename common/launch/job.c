#include "launch/job.h"

#include "base/file.h"
#include "base/process.h"
#include "model/emulation.h"
#include "model/nccl_swap.h"
#include "profile/functions.h"
#include "profile/recording/recording.h"
#include "sweep/library/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static void append_to(const char *variable, const char *entry)
{
    const char *old = g_getenv(variable);
    g_autofree char *value = old && *old ? g_strconcat(old, ":", entry, NULL) : g_strdup(entry);
    g_setenv(variable, value, TRUE);
}

static bool load_library(const char *name, GError **error)
{
    const char *path = beside_program(name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, EXIT_CANNOT_MEASURE, "%s is missing; run the program where it was built",
                    path);
    /* LD_PRELOAD cannot hold a space. Other paths go whole, as jobs reset LD_LIBRARY_PATH. */
    const char *entry = strchr(path, ' ') ? strrchr(path, '/') + 1 : path;
    g_autofree char *folder = g_path_get_dirname(path);
    if (entry != path)
        append_to("LD_LIBRARY_PATH", folder);
    append_to("LD_PRELOAD", entry);
    append_to("LD_AUDIT", entry);
    return true;
}

static bool show_twin(const Machine *machine, const char *path, GError **error)
{
    g_autoptr(Words) settings = machine_twin_settings(machine);
    /* The job's kernels must really run, which they cannot on pretend multicast memory. */
    words_set(settings, TWIN_IMPOSES "NCCL_NVLS_ENABLE", "0");
    words_set(settings, TWIN_IMPOSES "NCCL_TOPO_FILE", path);
    words_set(settings, TWIN_IMPOSES "NCCL_HOSTID", "ncclmem-node-0");
    words_set(settings, TWIN_IMPOSES "NCCL_MNNVL_ENABLE", "0");
    words_set(settings, TWIN_IMPOSES "NCCL_MULTI_RANK_GPU_ENABLE", "1");
    words_set(settings, TWIN_IMPOSES "NCCL_NET", "Socket");
    words_set(settings, TWIN_IMPOSES "NCCL_NET_PLUGIN", "none");
    words_set(settings, TWIN_IMPOSES "NCCL_SOCKET_IFNAME", "lo");
    for (WordsIter word = {0}; words_next(settings, &word);)
        g_setenv(word.name, word.value, TRUE);
    for (WordsIter word = {0}; words_next(machine->env, &word);)
        g_setenv(word.name, word.value, FALSE);
    say("%s: NCCL is shown a twin of one %s, with NVLS off. Every rank must use device 0.",
        g_get_prgname(), machine->request);
    return file_write(path, machine->topology, strlen(machine->topology), error) &&
           load_library(TWIN_DIR "/" TWIN_LIBRARY, error);
}

static void add_if_exported(const GElf_Sym *symbol, const char *name, void *names)
{
    if (symbol->st_shndx != SHN_UNDEF && g_str_has_prefix(name, SWAP_FUNCTION_PREFIX))
        g_string_append_printf(names, "%s ", name);
}

/* Only the loader knows which file the system's is. */
static bool describe_nccl(const char *path, char **file, GError **error)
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
    g_autoptr(GString) functions = g_string_new(" ");
    if (!symbols_visit(found.dli_fname, SHT_DYNSYM, add_if_exported, functions, error))
        return false;
    g_setenv(SWAP_RELEASE, version_format(version_from_code(code)), TRUE);
    g_setenv(SWAP_FUNCTIONS, functions->str, TRUE);
    *file = g_canonicalize_filename(found.dli_fname, NULL);
    return true;
}

char *job_nccl_find(const char *request, bool may_fetch, GError **error)
{
    Wheels wheels = {&nccl_product, ANY};
    g_autoptr(GPtrArray) found = owning_array_new();
    g_autoptr(GString) warnings = g_string_new(NULL);
    char *file = NULL;
    if (library_check_single(request, error) &&
        (!may_fetch || request_fetch(request, wheels, error)) &&
        library_locate(request, wheels, found, warnings, error))
        describe_nccl(((const Library *)found->pdata[0])->path, &file, error);
    return file;
}

/*
 * The recorder knows NCCL by its file's name, so one with another name is loaded through a link.
 * Each path has a link of its own, which every task of a launch can make.
 */
static bool impose_nccl(const char *library, const char *folder, GError **error)
{
    g_autofree char *name = g_path_get_basename(library);
    g_autofree char *link = g_strdup_printf("%s/libnccl.so.%08x", folder, g_str_hash(library));
    const char *path = g_str_has_prefix(name, "libnccl.so") ? library : link;
    if (path == link && symlink(library, link) != 0 && errno != EEXIST)
        return fail(error, EXIT_BAD_INPUT, "cannot make the link %s: %s", link, g_strerror(errno));
    g_setenv(SWAP_PATH, path, TRUE);
    /* vLLM's own choice may have a name that does not show it to be NCCL. */
    if (g_getenv("VLLM_NCCL_SO_PATH"))
        g_setenv("VLLM_NCCL_SO_PATH", path, TRUE);
    return true;
}

bool job_prepare(const Job *job, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(job->folder, NULL);
    g_autofree char *path = g_build_filename(job->folder, RECORDING_JOB_FILE, NULL);
    g_autofree char *topology = g_build_filename(folder, RECORDING_TOPOLOGY_FILE, NULL);
    if (g_getenv(RECORDER_FOLDER))
        return fail(error, EXIT_BAD_INPUT, "this process is being recorded already, into %s",
                    g_getenv(RECORDER_FOLDER));
    if (!load_library(RECORDER_DIR "/" RECORDER_LIBRARY, error))
        return false;
    int fd = g_mkdir_with_parents(job->folder, 0777) == 0
                 ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                 : -1;
    if (fd < 0)
        return fail(error, EXIT_BAD_INPUT, "cannot write in %s: %s", job->folder,
                    g_strerror(errno));
    flock(fd, LOCK_EX);
    bool is_taken = job_take_folder(job, fd, path, error) &&
                    (!job->machine || show_twin(job->machine, topology, error)) &&
                    (!job->nccl || impose_nccl(job->nccl, folder, error));
    close(fd);
    g_setenv(RECORDER_FOLDER, folder, TRUE);
    if (!job->machine && !g_getenv("WORLD_SIZE") && !g_getenv("OMPI_COMM_WORLD_SIZE"))
        g_setenv(RECORDER_TOPOLOGY, topology, TRUE);
    append_to("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=" G_STRINGIFY(RECORDER_TLS_BYTES));
    /* AddressSanitizer would otherwise stop a job that has any preload. */
    append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
    return is_taken;
}
