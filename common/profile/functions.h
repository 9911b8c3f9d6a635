/* The names of a library's functions, from its symbol table. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

typedef void SymbolVisitor(const GElf_Sym *symbol, const char *name, void *data);

/* Each named symbol in a file's tables of one type. False if the file cannot be read. */
bool symbols_visit(const char *path, GElf_Word table_type, SymbolVisitor *visit, void *data,
                   GError **error);

typedef GArray Functions;

/* They last until the program ends. NULL when the file cannot be read, or has been stripped. */
const Functions *functions_read(const char *path);

/* The plain name of the function that holds an address of the file, or NULL. */
char *functions_name(const Functions *functions, guint64 address);

/* "devCommSetup" for "_ZL12devCommSetupP8ncclComm.part.1": no arguments, and no template's. */
char *function_plain_name(const char *symbol);
