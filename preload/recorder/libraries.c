#include "libraries.h"

#include "binder.h"
#include "environment.h"
#include "journal.h"
#include "map.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_BUILD_ID 64

/* The first pattern that matches a library's path counts. */
static const struct {
    const char *pattern;
    Owner owner;
    const char *name;
} known[] = {
    {"*/libgpumem-*", OWNERS, ""},
    {"*/libcudart*", OWNERS, ""},
    {"*/libcuda.so*", OWNERS, ""},
    {"*/lib[at]san.so*", OWNERS, ""},
    {"*/libffi*", OWNERS, ""},
    {"*/_ctypes*", OWNERS, ""},
    {"*/libnccl-*", OWNER_NCCL, ""},
    {"*/*nvshmem*.so*", OWNER_NVSHMEM, ""},
    {"*/libcublas*", OWNER_MATH, "cuBLAS"},
    {"*/libcudnn*", OWNER_MATH, "cuDNN"},
    {"*/libc10_cuda*", OWNER_ALLOCATOR, TENSORS_ALLOCATOR},
    {"*/cumem_allocator*", OWNER_ALLOCATOR, "vLLM"},
    {"*/xla_cuda_plugin*", OWNER_ALLOCATOR, "JAX"},
    {"*/libtensorflow*", OWNER_ALLOCATOR, "TensorFlow"},
    {"*/cupy_backends/*", OWNER_ALLOCATOR, "CuPy"},
};

bool path_is_of_nccl(const char *path)
{
    return library_is_nccl(path) || (*path && strcmp(path, environment()->nccl) == 0);
}

static void find_owner(Library *library)
{
    const char *path = library->path;
    library->owner = OWNER_NCCL;
    library->name = "";
    if (path_is_of_nccl(path))
        return;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        library->owner = known[i].owner;
        library->name = known[i].name;
        /* A "*" in the file's name must not match a folder, as in .../nvshmem/lib/libother.so. */
        const char *pattern = known[i].pattern + strlen("*/");
        if (strchr(pattern, '/') ? fnmatch(known[i].pattern, path, 0) == 0
                                 : fnmatch(pattern, basename(path), 0) == 0)
            return;
    }
    library->owner = OWNER_OTHER;
    library->name = *path ? basename(path) : program_invocation_short_name;
}

typedef struct {
    uintptr_t address;
    Library found;
} Search;

static int holds_address(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            search->found = (Library){.path = library->dlpi_name,
                                      .base = library->dlpi_addr,
                                      .segments = library->dlpi_phdr,
                                      .segment_count = library->dlpi_phnum};
    }
    return search->found.path != NULL;
}

/* dladdr() would also search the library's symbols, of which PyTorch's have very many. */
Library library_at(uintptr_t address)
{
    Search search = {.address = address, .found.owner = OWNERS};
    dl_iterate_phdr(holds_address, &search);
    if (search.found.path)
        find_owner(&search.found);
    return search.found;
}

/* Adds the build id to the line, if that segment of notes has it. */
static bool add_build_id(const Library *library, const ElfW(Phdr) * segment)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const unsigned char *notes = (const unsigned char *)(library->base + segment->p_vaddr);
    size_t unit = MAX(segment->p_align, 4);
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= segment->p_memsz;) {
        memcpy(&note, notes + at, sizeof note);
        size_t id_at = roundup(at + sizeof note + note.n_namesz, unit);
        at = roundup(id_at + note.n_descsz, unit);
        if (note.n_type != NT_GNU_BUILD_ID || !note.n_descsz || note.n_descsz > LONGEST_BUILD_ID ||
            id_at + note.n_descsz > segment->p_memsz)
            continue;
        for (size_t i = 0; i < note.n_descsz; i++)
            journal_add("%02x", notes[id_at + i]);
        return true;
    }
    return false;
}

/* A library with no build id, such as conda-forge's NCCL, is known by the sizes of its segments. */
static void add_identity(const Library *library)
{
    for (int i = 0; i < library->segment_count; i++) {
        if (library->segments[i].p_type == PT_NOTE && add_build_id(library, &library->segments[i]))
            return;
    }
    journal_add("%016llx",
                (unsigned long long)hash_bytes(HASH_START, library->segments,
                                               library->segment_count * sizeof *library->segments));
}

/* The reader may be in another folder, so the path is made whole. */
static void add_path(const Library *library)
{
    static char whole[PATH_MAX];
    const char *path = *library->path ? library->path : "/proc/self/exe";
    bool is_whole = *library->path == '/';
    journal_add_text(!is_whole && realpath(path, whole) ? whole : path);
}

int library_number(const Library *library)
{
    static Map numbers;
    uint64_t key = hash_bytes(library->base, library->path, strlen(library->path));
    Numbered *entry = map_add(&numbers, key, sizeof *entry);
    if (entry && !entry->number && numbers.count <= RECORDING_MAX_LIBRARIES) {
        entry->number = (int)numbers.count;
        journal_add("library %d %s ", entry->number, owner_words[library->owner]);
        add_identity(library);
        add_path(library);
        journal_end();
    }
    return entry ? entry->number : 0;
}
