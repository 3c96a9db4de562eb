/* Showing code: lines of source, and instructions. */
#include "../../run/program.h"
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static size_t say_instruction(smx_debugger *d, const char *address, bool is_current);

/* ---- Files ---- */

bool smx_file_is_named(const smx_file *file, const char *name) {
    size_t length = strlen(name), whole = strlen(file->path);
    if (length <= whole && strcmp(file->path + whole - length, name) == 0 &&
        (length == whole || file->path[whole - length - 1] == '/'))
        return true;
    struct stat named, compiled;
    return stat(name, &named) == 0 && stat(file->path, &compiled) == 0 &&
           named.st_dev == compiled.st_dev && named.st_ino == compiled.st_ino;
}

/* A project that has moved since it was built is looked for in the working directory. */
static FILE *open_source(const smx_file *file) {
    const char *path = file->path;
    struct stat status;
    for (; stat(path, &status) != 0 || !S_ISREG(status.st_mode); path++)
        if (!(path = strchr(path, '/'))) return NULL;
    return fopen(path, "re");
}

/* Returns the number of the last line that it printed, or 0. */
static int say_lines(smx_debugger *d, const smx_file *file, int64_t first, int64_t last) {
    FILE *source = open_source(file);
    if (!source) return 0;
    char *text = NULL;
    size_t capacity = 0;
    int said = 0;
    for (int number = 1; number <= last && getline(&text, &capacity, source) > 0; number++)
        if (number >= first)
            smx_say(d, "%-5d %.*s\n", said = number, (int)strcspn(text, "\r\n"), text);
    free(text);
    fclose(source);
    return said;
}

smx_line smx_first_line(const smx_debugger *d, const char *address) {
    const smx_scope *function = smx_outermost(smx_spot_at(d->info, address).scope);
    for (address = function ? function->entry : NULL; function; address += 4) {
        smx_spot spot = smx_spot_at(d->info, address);
        if (smx_outermost(spot.scope) != function) break;
        while (smx_inlined_at(spot).scope)
            spot = smx_inlined_at(spot);
        if (spot.line.number) return spot.line;
    }
    return (smx_line){0};
}

smx_line smx_current_line(const smx_debugger *d) {
    bool has_line = d->thread.wave && smx_selected(d)->spot.line.number;
    return has_line ? smx_selected(d)->spot.line : d->first_line;
}

void smx_say_line(smx_debugger *d) {
    smx_line line = smx_selected(d)->spot.line;
    d->listed = (smx_line){0};
    if (!line.number)
        say_instruction(d, smx_selected(d)->address, true);
    else if (!say_lines(d, line.file, line.number, line.number))
        smx_say(d, "%-5d in %s\n", line.number, line.file->path);
}

static const smx_file *take_file(smx_debugger *d, const char **text) {
    const char *colon = strrchr(*text, ':');
    if (!colon) return NULL;
    char name[SMX_LONGEST_COMMAND];
    snprintf(name, sizeof name, "%.*s", (int)(colon - *text), *text);
    *text = colon + 1;
    for (const smx_file *file = d->info->files; file; file = file->next)
        if (smx_file_is_named(file, name)) return file;
    smx_refuse(d, "this kernel's code object has nothing from %s", name);
}

void smx_list(smx_debugger *d, smx_request *request) {
    enum { LINES = 10 };
    smx_line here = smx_current_line(d);
    if (!here.number) smx_refuse(d, "this kernel has no lines; try disassemble");
    const char *text = request->text;
    const smx_file *file = take_file(d, &text);
    uint32_t given[3] = {here.number};
    int count = smx_take_triple(&text, given);
    smx_expect_end(d, text);

    int64_t first = count == 2 ? given[0] : given[0] > LINES / 2 ? given[0] - LINES / 2 : 1;
    if (!*request->text && d->listed.file) file = d->listed.file, first = d->listed.number;
    if (!file) file = here.file;
    int last = say_lines(d, file, first, count == 2 ? given[1] : first + LINES - 1);
    if (!last) smx_refuse(d, "line %jd of %s cannot be read", (intmax_t)first, file->path);
    d->listed = (smx_line){file, last + 1};
}

/* ---- Instructions ---- */

/* Returns its size, or 0 if it is outside the image. */
static size_t decode(const smx_debugger *d, const char *address, smx_text *text) {
    const smx_object *object = smx_program_object(d->launch->program);
    smx_range image = smx_object_image(object);
    size_t offset = (uintptr_t)address - (uintptr_t)image.start;
    if (offset >= image.size) return 0;
    smx_family family = smx_object_target(object)->family;
    smx_instruction decoded[2];
    int count = smx_decode(family, d->launch->kernel->lanes, (const uint32_t *)address,
                           (image.size - offset) / 4, decoded);
    *text = count ? smx_print(family, decoded, count) : (smx_text){"(no instruction)"};
    return count ? decoded->bytes : 4;
}

static size_t say_instruction(smx_debugger *d, const char *address, bool is_current) {
    smx_text text;
    size_t bytes = decode(d, address, &text);
    if (bytes)
        smx_say(d, "%s *%-+8td %s\n", is_current ? "=>" : "  ", address - d->launch->kernel->entry,
                text.text);
    return bytes;
}

void smx_say_step(smx_debugger *d) {
    say_instruction(d, d->thread.step->address, true);
}

/* Instructions differ in size, so they can only be told apart from a function's entry on. */
static const char *back_up(const smx_debugger *d, const char *address, int count) {
    const smx_scope *function = smx_outermost(smx_spot_at(d->info, address).scope);
    const char *ahead = function ? function->entry : d->launch->kernel->entry, *behind = ahead;
    smx_text text;
    for (size_t bytes; ahead < address && (bytes = decode(d, ahead, &text)); ahead += bytes)
        if (count-- <= 0) behind += decode(d, behind, &text);
    return ahead == address ? behind : address;
}

void smx_disassemble(smx_debugger *d, smx_request *request) {
    enum { BEFORE = 4, AFTER = 12 };
    const char *here = smx_selected(d)->address;
    if (!here) smx_refuse(d, "the wave has left its code");
    uint32_t left = *request->text ? smx_count_in(d, request->text) : AFTER;
    const char *address = *request->text ? here : back_up(d, here, BEFORE);
    const smx_scope *function = smx_outermost(smx_spot_at(d->info, here).scope);
    smx_line said = {0};
    for (size_t bytes = 1; bytes && left; left -= address >= here, address += bytes) {
        smx_spot spot = smx_spot_at(d->info, address);
        if (smx_outermost(spot.scope) != function) break;
        if (spot.line.number && (spot.line.number != said.number || spot.line.file != said.file))
            smx_say(d, "%s:%d\n", (said = spot.line).file->name, spot.line.number);
        bytes = say_instruction(d, address, address == here);
    }
}
