/* Gives each word of an object's code its line and its innermost scope. */
#include "dwarf_reader.h"

#include <gelf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Memory ---- */

typedef struct smx_kept {
    struct smx_kept *next;
    max_align_t bytes[];
} kept;

void *smx_keep(smx_dwarf_reader *reader, size_t bytes) {
    kept *added = calloc(1, sizeof *added + bytes);
    if (!added) longjmp(reader->escape, 1);
    added->next = reader->kept;
    reader->kept = added;
    return added->bytes;
}

const char *smx_keep_joined(smx_dwarf_reader *reader, const char *first, const char *between,
                            const char *second) {
    size_t room = strlen(first) + strlen(between) + strlen(second) + 1;
    char *text = smx_keep(reader, room);
    snprintf(text, room, "%s%s%s", first, between, second);
    return text;
}

void smx_dwarf_reader_destroy(smx_dwarf_reader *reader) {
    for (kept *k = reader ? reader->kept : NULL, *next; k; k = next) {
        next = k->next;
        free(k);
    }
    free(reader);
}

/* The spots of the code between two of the linker's addresses. NULL unless it is all code. */
static smx_spot *spots_of(const smx_dwarf_reader *reader, uint64_t start, uint64_t end) {
    const char *first = smx_image_at(reader->object, start, 0);
    uint64_t offset = (uintptr_t)first - (uintptr_t)reader->info.code.start;
    if (!first || !smx_within(offset, end - start, reader->info.code.size)) return NULL;
    return (smx_spot *)reader->info.spots + offset / 4;
}

/* ---- Functions, by their symbols. DWARF leaves out some, such as the device libraries'. ---- */

static void read_symbol(smx_dwarf_reader *reader, const GElf_Sym *symbol, const char *name) {
    smx_spot *spots = spots_of(reader, symbol->st_value, symbol->st_value + symbol->st_size);
    if (!spots || !name || GELF_ST_TYPE(symbol->st_info) != STT_FUNC) return;
    smx_title title = smx_title_of(&(smx_kernel){name});
    const char *anonymous = "(anonymous namespace)::";
    char *plain =
        title.text + (strstr(title.text, anonymous) == title.text ? strlen(anonymous) : 0);
    plain[strcspn(plain, "(")] = '\0';

    smx_scope *function = SMX_KEEP(reader, smx_scope);
    const char *entry = smx_image_at(reader->object, symbol->st_value, 0);
    *function = (smx_scope){smx_keep_joined(reader, plain, "", ""), .function = function,
                            .entry = entry, .body = entry, .is_optimized = true};
    for (uint64_t i = 0; i < symbol->st_size / 4; i++)
        spots[i].scope = function;
}

static void read_symbols(smx_dwarf_reader *reader, Elf *elf) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB) continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(table, i, &symbol); i++)
            read_symbol(reader, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
    }
}

/* ---- A unit's files ---- */

typedef struct unit {
    smx_dwarf_reader *reader;
    Dwarf_Die *die;
    const smx_file **files;
    size_t file_count;
    bool has_variables;
} unit;

static const smx_file *file_named(smx_dwarf_reader *reader, const char *folder, const char *path) {
    if (*path != '/' && folder) path = smx_keep_joined(reader, folder, "/", path);
    for (const smx_file *file = reader->info.files; file; file = file->next)
        if (strcmp(file->path, path) == 0) return file;
    const char *slash = strrchr(path, '/');
    smx_file *file = SMX_KEEP(reader, smx_file);
    *file = (smx_file){path, slash ? slash + 1 : path, smx_is_users_file(path), reader->info.files};
    return reader->info.files = file;
}

static void read_files(unit *u) {
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(u->die, DW_AT_comp_dir, &attribute));
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(u->die, &files, &u->file_count)) return;
    u->files = smx_keep(u->reader, u->file_count * sizeof(void *));
    for (size_t i = 0; i < u->file_count; i++) {
        const char *path = dwarf_filesrc(files, i, NULL, NULL);
        if (path) u->files[i] = file_named(u->reader, folder, path);
    }
}

static smx_line line_of(const unit *u, uint64_t file, int number) {
    if (file >= u->file_count || !u->files[file] || number <= 0) return (smx_line){0};
    return (smx_line){u->files[file], number};
}

/* ---- Its scopes ---- */

/* Returns its first instruction, or NULL if it has no code. */
static const char *paint(smx_dwarf_reader *reader, Dwarf_Die *die, const smx_scope *scope) {
    const char *first = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        smx_spot *spots = spots_of(reader, start, end);
        if (spots && !first) first = smx_image_at(reader->object, start, 0);
        for (uint64_t i = 0; spots && i < (end - start) / 4; i++)
            spots[i].scope = scope;
    }
    return first;
}

static void describe_function(const unit *u, Dwarf_Die *die, smx_scope *function) {
    function->body = function->entry;
    function->result = smx_read_type_of(u->reader, die);
    function->globals = u->reader->globals;
    function->frame_register = smx_read_frame_register(die);
    function->has_variables = u->has_variables;
    /* No attribute says so outright, but LLVM describes only an optimized function's calls. */
    function->is_optimized = !u->has_variables || dwarf_hasattr(die, DW_AT_call_all_calls) ||
                             dwarf_hasattr(die, DW_AT_GNU_all_call_sites);
}

/* NULL if it has no code. */
static smx_scope *read_scope(const unit *u, Dwarf_Die *die, const smx_scope *parent) {
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges)) return NULL;
    smx_scope *scope = SMX_KEEP(u->reader, smx_scope);
    *scope = (smx_scope){.parent = parent, .function = scope};
    if (parent && dwarf_tag(die) == DW_TAG_lexical_block)
        scope->function = parent->function;
    else if (!(scope->name = dwarf_diename(die)))
        scope->name = "??";
    if (!(scope->entry = paint(u->reader, die, scope))) return NULL;
    scope->call =
        line_of(u, smx_die_number(die, DW_AT_call_file), (int)smx_die_number(die, DW_AT_call_line));
    if (!parent) describe_function(u, die, scope);
    scope->variables = smx_read_locals(u->reader, die, smx_outermost(scope)->is_optimized);
    return scope;
}

static void read_scopes(const unit *u, Dwarf_Die *die, const smx_scope *around, int depth) {
    if (depth == SMX_DEEPEST_DIE) return;
    EACH_CHILD (child, die) {
        int tag = dwarf_tag(&child);
        const smx_scope *scope = NULL;
        if (tag == DW_TAG_subprogram)
            scope = read_scope(u, &child, NULL);
        else if (around && (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block))
            scope = read_scope(u, &child, around);
        read_scopes(u, &child, scope, depth + 1);
    }
}

/* ---- Its lines ---- */

static void read_row(const unit *u, Dwarf_Line *row, Dwarf_Line *next) {
    Dwarf_Addr start, end;
    Dwarf_Files *files;
    size_t file;
    int number;
    bool is_last, ends_prologue;
    if (dwarf_lineaddr(row, &start) || dwarf_lineaddr(next, &end) || dwarf_lineno(row, &number) ||
        dwarf_line_file(row, &files, &file) || dwarf_lineendsequence(row, &is_last) || is_last ||
        dwarf_lineprologueend(row, &ends_prologue))
        return;
    smx_spot *spots = spots_of(u->reader, start, end);
    if (!spots) return;
    for (uint64_t i = 0; i < (end - start) / 4; i++)
        spots[i].line = line_of(u, file, number);
    smx_scope *function = (smx_scope *)smx_outermost(spots->scope);
    if (function && ends_prologue && function->body == function->entry)
        function->body = smx_image_at(u->reader->object, start, 0);
}

static void read_lines(const unit *u) {
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(u->die, &rows, &count)) return;
    for (size_t i = 0; i + 1 < count; i++)
        read_row(u, dwarf_onesrcline(rows, i), dwarf_onesrcline(rows, i + 1));
}

/* ---- All of them ---- */

/* A unit that was compiled for its lines alone has no types. */
static bool has_types(Dwarf_Die *die) {
    EACH_CHILD (child, die)
        if (dwarf_tag(&child) == DW_TAG_base_type) return true;
    return false;
}

static void read_units(smx_dwarf_reader *reader, Dwarf *dwarf) {
    static _Atomic uint64_t serials;
    smx_range code = reader->object->code;
    const smx_spot *spots = smx_keep(reader, (code.size / 4 + 1) * sizeof *spots);
    reader->info = (smx_debug_info){++serials, code, spots, .is_twin = reader->object->is_twin};
    read_symbols(reader, dwarf_getelf(dwarf));

    Dwarf_CU *cursor = NULL;
    for (Dwarf_Die die; dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr) continue;
        unit u = {reader, &die, .has_variables = has_types(&die)};
        read_files(&u);
        smx_read_globals(reader, &die);
        read_scopes(&u, &die, NULL, 0);
        read_lines(&u);
    }
}

static bool try_reading(smx_dwarf_reader *reader, Dwarf *dwarf) {
    if (setjmp(reader->escape)) return false;
    read_units(reader, dwarf);
    return true;
}

smx_dwarf_reader *smx_read_debug_info(const smx_object *object, Dwarf *dwarf) {
    smx_dwarf_reader *reader = calloc(1, sizeof *reader);
    if (!reader) return NULL;
    reader->object = object;
    if (try_reading(reader, dwarf)) return reader;
    smx_dwarf_reader_destroy(reader);
    return NULL;
}
