/* The data that a code object exports: its variables, and its kernels' descriptors. */
#include "parts.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

static Elf_Scn *find_table(Elf *elf, GElf_Shdr *header) {
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type == SHT_DYNSYM) break;
    return section;
}

static bool add_symbol(smx_object *object, const GElf_Sym *symbol, const char *name,
                       smx_error *error) {
    size_t length = strlen(name);
    bool is_descriptor = length > 3 && strcmp(name + length - 3, ".kd") == 0;
    if (!is_descriptor && GELF_ST_TYPE(symbol->st_info) != STT_OBJECT) return true;

    smx_range range = {.size = is_descriptor ? sizeof(smx_descriptor) : symbol->st_size};
    if (!(range.start = smx_image_at(object, symbol->st_value, range.size)))
        return smx_fail(error, SMX_MALFORMED, "%s lies outside the code object's segments", name);
    smx_symbols *list = is_descriptor ? &object->descriptors : &object->variables;
    list->items[list->count++] = (smx_symbol){name, range};
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const smx_symbol *)a)->name, ((const smx_symbol *)b)->name);
}

bool smx_read_symbols(smx_object *object, Elf *elf, smx_error *error) {
    GElf_Shdr header;
    Elf_Scn *section = find_table(elf, &header);
    if (!section) return smx_fail(error, SMX_MALFORMED, "the code object has no dynamic symbols");
    Elf_Data *table = elf_getdata(section, NULL);
    Elf_Data *names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
    if (!table || !names || !names->d_buf) return smx_elf_failed(error, "symbols");
    size_t count = table->d_size / sizeof(GElf_Sym);
    if (count > SMX_MOST_SYMBOLS)
        return smx_fail(error, SMX_UNSUPPORTED, "the code object has %zu symbols; the limit is %d",
                        count, SMX_MOST_SYMBOLS);

    object->names = calloc(names->d_size + 1, 1);
    object->variables.items = calloc(count + 1, sizeof(smx_symbol));
    object->descriptors.items = calloc(count + 1, sizeof(smx_symbol));
    if (!object->names || !object->variables.items || !object->descriptors.items)
        return smx_no_memory(error);
    memcpy(object->names, names->d_buf, names->d_size);

    size_t name_bytes = 0; /* names may overlap, so the table's size does not bound this */
    for (size_t i = 0; i < count; i++) {
        GElf_Sym symbol;
        if (!gelf_getsym(table, (int)i, &symbol)) return smx_elf_failed(error, "symbols");
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE) continue;
        if (symbol.st_name >= names->d_size)
            return smx_fail(error, SMX_MALFORMED, "the code object's symbol %zu has no name", i);
        const char *name = object->names + symbol.st_name;
        if ((name_bytes += strlen(name)) > SMX_MOST_NAME_BYTES)
            return smx_fail(error, SMX_UNSUPPORTED,
                            "the code object has more than the limit of %d bytes of names",
                            SMX_MOST_NAME_BYTES);
        if (!add_symbol(object, &symbol, name, error)) return false;
    }
    qsort(object->variables.items, object->variables.count, sizeof(smx_symbol), by_name);
    qsort(object->descriptors.items, object->descriptors.count, sizeof(smx_symbol), by_name);
    return true;
}
