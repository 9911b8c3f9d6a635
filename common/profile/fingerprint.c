#include "profile/fingerprint.h"

#include "model/recording.h"

#include <gelf.h>
#include <inttypes.h>
#include <string.h>

#define FINGERPRINT_DIGITS 12

static Elf_Data *section_data(Elf *elf, const char *name)
{
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

static char *build_id(Elf *elf)
{
    Elf_Data *data = section_data(elf, ".note.gnu.build-id");
    GElf_Nhdr note;
    size_t name_at = 0;
    size_t id_at = 0;
    if (!data || !gelf_getnote(data, 0, &note, &name_at, &id_at))
        return NULL;
    GString *hex = g_string_new(NULL);
    for (size_t i = 0; i < note.n_descsz; i++)
        g_string_append_printf(hex, "%02x", ((const guint8 *)data->d_buf)[id_at + i]);
    return g_string_free(hex, FALSE);
}

/* From the banner that NCCL logs, such as "NCCL version 2.19.3+cuda12.3". */
static char *cuda_flavour(Elf *elf)
{
    static const char marker[] = "+cuda";
    Elf_Data *data = section_data(elf, ".rodata");
    if (!data || !data->d_buf)
        return NULL;
    const char *end = (const char *)data->d_buf + data->d_size;
    for (const char *at = data->d_buf; (at = memmem(at, end - at, marker, strlen(marker)));) {
        at += strlen(marker);
        g_autofree char *rest = g_strndup(at, MIN(end - at, 8));
        int length = (int)strspn(rest, "0123456789.");
        if (length)
            return g_strdup_printf("cuda%.*s", length, rest);
    }
    return NULL;
}

char *fingerprint_build(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;
    char *image = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(image, size);
    g_autofree char *flavour = cuda_flavour(elf);
    g_autofree char *id = build_id(elf);
    elf_end(elf);
    if (!id)
        id = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)image, size);
    return g_strdup_printf("%s %.*s", flavour ? flavour : "unknown", FINGERPRINT_DIGITS, id);
}

char *fingerprint_identity(const char *path)
{
    /* A recording may name anything, and to open a pipe would wait for ever. */
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (!file)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    char *id = build_id(elf);
    const Elf64_Phdr *segments = elf64_getphdr(elf);
    size_t count = 0;
    if (!id && segments && elf_getphdrnum(elf, &count) == 0)
        id = g_strdup_printf("%016" PRIx64,
                             hash_bytes(HASH_START, segments, count * sizeof *segments));
    elf_end(elf);
    return id;
}
