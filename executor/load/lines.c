/* From an instruction to its line of source. The DWARF is first read when a line is wanted. */
#include "dwarf_reader.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct smx_lines {
    pthread_mutex_t lock; /* libdw fills caches as it reads */
    Elf *elf;
    Dwarf *dwarf;
    smx_dwarf_reader *reader; /* once a debugger has asked */
    size_t size;
    _Alignas(16) char file[];
};

bool smx_read_lines(smx_object *object, Elf *elf, smx_bytes file, smx_error *error) {
    GElf_Ehdr top;
    size_t names;
    if (!gelf_getehdr(elf, &top) || elf_getshdrstrndx(elf, &names))
        return smx_elf_failed(error, "sections");

    /* `file` may go on far past the object, so measure that. */
    size_t size = top.e_shoff + top.e_shnum * sizeof(GElf_Shdr);
    bool has_lines = false;
    GElf_Shdr twin = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
        if (!smx_within(header.sh_offset, header.sh_size, file.size))
            return smx_fail(error, SMX_MALFORMED, "the code object is cut short");
        if (header.sh_offset + header.sh_size > size) size = header.sh_offset + header.sh_size;
        const char *name = elf_strptr(elf, names, header.sh_name);
        has_lines |= name && strcmp(name, ".debug_line") == 0;
        if (name && strcmp(name, ".softmma.twin") == 0) twin = header;
    }
    if (!has_lines) return true;

    smx_lines *lines = object->lines = calloc(1, sizeof *lines + size + 1);
    if (!lines) return smx_no_memory(error);
    pthread_mutex_init(&lines->lock, NULL);
    lines->size = size;
    memcpy(lines->file, file.start, size);
    object->twin = (smx_bytes){lines->file + twin.sh_offset, twin.sh_size};
    return true;
}

void smx_lines_destroy(smx_lines *lines) {
    if (!lines) return;
    smx_dwarf_reader_destroy(lines->reader);
    dwarf_end(lines->dwarf);
    elf_end(lines->elf);
    pthread_mutex_destroy(&lines->lock);
    free(lines);
}

/* DWARF does not mark system headers, so they are known by their paths. */
bool smx_is_users_file(const char *path) {
    static const char *const libraries[] = {
        "/usr/include/", "/include/c++/",     "/lib/clang/",
        "/include/hip/", "/include/rocwmma/", "/triton/language/",
    };
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        if (strstr(path, libraries[i])) return false;
    return !(strstr(path, "/opt/rocm") && strstr(path, "/include/"));
}

static bool is_users(smx_source_line place) {
    return place.file && place.line > 0 && smx_is_users_file(place.file);
}

static smx_source_line call_site(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
        line > INT_MAX || dwarf_getsrcfiles(unit, &files, NULL))
        return (smx_source_line){0};
    return (smx_source_line){dwarf_filesrc(files, file, NULL, NULL), (int)line};
}

/* Descends through the scopes that hold `address`, and leaves the last of the user's calls in
 * `place`. Returns whether a child of `scope` holds it. */
static bool find_call(Dwarf_Die *unit, Dwarf_Die *scope, Dwarf_Addr address, int depth,
                      smx_source_line *place) {
    enum { DEEPEST = 256 };
    Dwarf_Die child;
    if (depth == DEEPEST || dwarf_child(scope, &child)) return false;
    do {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_namespace && find_call(unit, &child, address, depth + 1, place))
            return true;
        if (dwarf_haspc(&child, address) != 1) continue;
        if (tag == DW_TAG_inlined_subroutine) {
            smx_source_line call = call_site(unit, &child);
            if (is_users(call)) *place = call;
        }
        find_call(unit, &child, address, depth + 1, place);
        return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static smx_source_line find_line(Dwarf *dwarf, Dwarf_Addr address) {
    /* dwarf_addrdie would want .debug_aranges, which clang leaves out. */
    Dwarf_CU *cursor = NULL;
    for (Dwarf_Die unit; dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, &unit, NULL) == 0;) {
        if (!unit.addr || dwarf_haspc(&unit, address) != 1) continue;
        Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
        smx_source_line place = {0};
        if (row && dwarf_lineno(row, &place.line) == 0) place.file = dwarf_linesrc(row, NULL, NULL);
        if (!is_users(place)) find_call(&unit, &unit, address, 0, &place);
        place.is_in_header = !is_users(place);
        if (place.file && place.line > 0) return place;
    }
    return (smx_source_line){0};
}

static Dwarf *dwarf_of(smx_lines *lines) {
    if (!lines->elf && (lines->elf = elf_memory(lines->file, lines->size)))
        lines->dwarf = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL);
    return lines->dwarf;
}

smx_source_line smx_object_source(const smx_object *object, const char *address) {
    smx_source_line place = {0};
    smx_lines *lines = object->lines;
    uint64_t offset = (uintptr_t)address - (uintptr_t)object->image.start;
    if (!lines || offset >= object->image.size) return place;

    pthread_mutex_lock(&lines->lock);
    if (dwarf_of(lines)) place = find_line(lines->dwarf, object->origin + offset);
    pthread_mutex_unlock(&lines->lock);
    return place;
}

bool smx_file_source(const char *path, uint64_t address, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    Dwarf *dwarf = dwarf_begin(file, DWARF_C_READ);
    smx_source_line place = dwarf ? find_line(dwarf, address) : (smx_source_line){0};
    if (place.file) snprintf(text, room, "%s:%d", place.file, place.line);
    dwarf_end(dwarf);
    close(file);
    return place.file;
}

const smx_debug_info *smx_object_debug_info(const smx_object *object) {
    smx_lines *lines = object->lines;
    if (!lines) return NULL;
    pthread_mutex_lock(&lines->lock);
    if (!lines->reader && dwarf_of(lines))
        lines->reader = smx_read_debug_info(object, lines->dwarf);
    const smx_debug_info *info = lines->reader ? &lines->reader->info : NULL;
    pthread_mutex_unlock(&lines->lock);
    return info;
}
