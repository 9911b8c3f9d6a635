#include "profile/functions.h"

#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    guint64 start, end;
    const char *symbol;
} Function;

bool symbols_visit(const char *path, GElf_Word table_type, SymbolVisitor *visit, void *data,
                   GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != table_type)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name)
                visit(&symbol, name, data);
        }
    }
    elf_end(elf);
    return true;
}

static void add_function(const GElf_Sym *symbol, const char *name, void *functions)
{
    if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size)
        return;
    Function function = {symbol->st_value, symbol->st_value + symbol->st_size, g_strdup(name)};
    g_array_append_val(functions, function);
}

const Functions *functions_read(const char *path)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Function));
    symbols_visit(path, SHT_SYMTAB, add_function, functions, NULL);
    g_array_sort(functions, compare_int64s);
    return functions->len ? g_steal_pointer(&functions) : NULL;
}

static int compare_address(const void *key, const void *element)
{
    guint64 address = *(const guint64 *)key;
    const Function *function = element;
    return (address >= function->end) - (address < function->start);
}

char *functions_name(const Functions *functions, guint64 address)
{
    const Function *found =
        bsearch(&address, functions->data, functions->len, sizeof(Function), compare_address);
    return found ? function_plain_name(found->symbol) : NULL;
}

char *function_plain_name(const char *symbol)
{
    GString *name = g_string_new(NULL);
    const char *at = symbol;
    bool is_nested = false;
    /* The Itanium ABI: "_Z", some qualifiers, then each part of the name after its length. */
    if (g_str_has_prefix(symbol, "_Z")) {
        size_t qualifiers = strspn(symbol + 2, "ZNKL");
        is_nested = memchr(symbol + 2, 'N', qualifiers) != NULL;
        at += 2 + qualifiers;
    }
    while (at != symbol && g_ascii_isdigit(*at) && (is_nested || !name->len)) {
        char *part = NULL;
        size_t length = strtoul(at, &part, 10);
        length = strnlen(part, length);
        if (!g_str_has_prefix(part, "_GLOBAL__N"))
            g_string_append_printf(name, "%s%.*s", name->len ? "::" : "", (int)length, part);
        at = part + length + (part[length] == 'L');
    }
    if (!name->len)
        g_string_append_len(name, symbol, (gssize)strcspn(symbol, "."));
    return g_string_free(name, FALSE);
}
