/* A wave's registers, and the other names that follow a $. */
#include "../../instructions/bits.h"
#include "values.h"

#include <inttypes.h>

/* ---- Numbered registers ---- */

typedef struct span {
    char file; /* s, v or a */
    uint32_t first, last;
} span;

/* Where the two kinds share a file, the metadata counts the a among the v. */
static uint32_t registers_in(const smx_debugger *d, char file) {
    const smx_kernel *kernel = d->launch->kernel;
    bool is_unified = d->thread.wave->family != SMX_GFX908;
    if (file == 's') return MIN(kernel->sgprs, SMX_VCC);
    uint32_t count = file == 'a'
                         ? kernel->agprs
                         : kernel->vgprs - (is_unified ? MIN(kernel->agprs, kernel->vgprs) : 0);
    return MIN(count, SMX_FIRST_AGPR);
}

/* As the disassembly has them: v3, or s[4:5]. */
static bool take_span(const char **text, span *s) {
    const char *rest = *text + 1;
    s->file = **text;
    if (!s->file || !strchr("sva", s->file)) return false;
    bool is_range = smx_take_word(&rest, "[");
    if (!smx_take_number(&rest, &s->first)) return false;
    s->last = s->first;
    if (is_range && !(smx_take_word(&rest, ":") && smx_take_number(&rest, &s->last) &&
                      smx_take_word(&rest, "]") && s->last >= s->first))
        return false;
    *text = rest;
    return true;
}

static void check_span(smx_debugger *d, span s) {
    uint32_t count = s.file == 's' ? SMX_VCC : registers_in(d, s.file);
    if (s.last >= count)
        smx_refuse(d, "the kernel has no %c%u: it has %u of that kind", s.file, s.last, count);
}

static uint32_t word_in(const smx_debugger *d, char file, uint32_t number, int lane) {
    const smx_wave *wave = d->thread.wave;
    if (file == 's') return wave->s[number];
    return smx_row(wave, number + (file == 'a' ? SMX_FIRST_AGPR : 0))[lane];
}

static smx_value value_of_span(smx_debugger *d, span s, smx_data_type *type) {
    smx_value value = {type};
    size_t count = s.last - s.first + 1;
    check_span(d, s);
    if (count > sizeof value.bytes / 4) smx_refuse(d, "that is too many registers for one value");
    *type = count == 1   ? smx_unsigned
            : count == 2 ? smx_unsigned_long
                         : (smx_data_type){SMX_ARRAY, .size = 4 * count, .target = &smx_unsigned,
                                           .count = count};
    for (size_t i = 0; i < count; i++)
        memcpy(value.bytes + 4 * i, &(uint32_t){word_in(d, s.file, s.first + i, d->thread.lane)},
               4);
    return value;
}

/* ---- Named ones ---- */

enum { EXEC, VCC, SCC, M0, MODE, PC, LANE, WAVE, SHARED, DYNAMIC_SHARED, STACK, NAMES };

static const char *const names[NAMES] = {
    "exec", "vcc", "scc", "m0", "mode", "pc", "lane", "wave", "shared", "dynamic_shared", "stack"};

static smx_value value_of_name(const smx_debugger *d, int name) {
    static const smx_data_type bytes = {SMX_POINTER, .size = 8, .target = &smx_byte};
    const smx_wave *wave = d->thread.wave;
    const uint64_t shared = (uint64_t)SMX_SHARED_APERTURE << 32;
    const uint64_t all[NAMES] = {
        [EXEC] = smx_exec(wave),
        [VCC] = smx_vcc(wave),
        [SCC] = wave->scc,
        [M0] = wave->s[SMX_M0],
        [MODE] = wave->mode,
        [PC] = (uintptr_t)d->thread.step->address - (uintptr_t)d->launch->kernel->entry,
        [LANE] = d->thread.lane,
        [WAVE] = wave->number,
        [SHARED] = shared,
        [DYNAMIC_SHARED] = shared + d->launch->kernel->descriptor.lds_bytes,
        [STACK] = (uint64_t)SMX_PRIVATE_APERTURE << 32,
    };
    const smx_data_type *type = name <= VCC    ? &smx_unsigned_long
                                : name <= MODE ? &smx_unsigned
                                : name <= WAVE ? &smx_int
                                               : &bytes;
    return smx_value_of_bits(type, all[name]);
}

/* With no `type` it only reads the name. */
smx_value smx_read_dollar_name(smx_debugger *d, const char **text, smx_data_type *type) {
    const smx_value unread = {&smx_int};
    span s;
    if (take_span(text, &s)) return type ? value_of_span(d, s, type) : unread;
    for (int name = 0; name < NAMES; name++)
        if (smx_take_word(text, names[name])) return type ? value_of_name(d, name) : unread;

    const char *rest = strncmp(*text, "arg", 3) == 0 ? *text + 3 : "";
    uint32_t index;
    if (!smx_take_number(&rest, &index)) smx_refuse(d, "no register begins \"%s\"", *text);
    *text = rest;
    if (!type) return unread;
    if (index >= d->launch->kernel->parameter_count)
        smx_refuse(d, "the kernel has %zu arguments", d->launch->kernel->parameter_count);
    return smx_value_of_argument(d, index, type);
}

/* ---- The command ---- */

static void say_word(smx_debugger *d, uint32_t word, char format) {
    if (format == 'f')
        smx_say(d, " %15s", smx_numeral_of(SOFTMMA_F32, word).text);
    else if (format == 'd' || format == 'u')
        smx_say(d, " %11" PRId64, format == 'd' ? sign_extend(word, 32) : word);
    else
        smx_say(d, " %08x", word);
}

static int words_in_row(char format) {
    return format == 'f' ? 4 : 8;
}

static void say_file(smx_debugger *d, char file, char format) {
    uint32_t count = registers_in(d, file), width = words_in_row(format);
    for (uint32_t i = 0; i < count; i++) {
        if (i % width == 0) smx_say(d, "%c%-4u", file, i);
        say_word(d, word_in(d, file, i, d->thread.lane), format);
        if (i % width == width - 1 || i == count - 1) smx_say(d, "\n");
    }
}

static void say_register(smx_debugger *d, char file, uint32_t number, char format) {
    int lanes = file == 's' ? 1 : d->thread.wave->lanes, width = words_in_row(format);
    for (int lane = 0; lane < lanes; lane++) {
        if (lane % width == 0) smx_say(d, "%c%-4u", file, number);
        if (lane % width == 0 && lanes > 1) smx_say(d, "lane %-2d", lane);
        say_word(d, word_in(d, file, number, lane), format);
        if (lane % width == width - 1 || lanes == 1) smx_say(d, "\n");
    }
}

static void say_name(smx_debugger *d, int name) {
    smx_value value = value_of_name(d, name);
    smx_say(d, "%-5s ", names[name]);
    smx_say_value(d, &value, name == SCC || name >= PC ? 0 : 'x', 1);
    smx_say(d, "\n");
}

static void say_chosen(smx_debugger *d, const char **text, char format) {
    span s;
    smx_take_word(text, "$");
    if (take_span(text, &s)) {
        check_span(d, s);
        for (uint32_t number = s.first; number <= s.last; number++)
            say_register(d, s.file, number, format);
        return;
    }
    int name = 0;
    while (name < NAMES && !smx_take_word(text, names[name]))
        name++;
    if (name == NAMES) smx_refuse(d, "no register begins \"%s\"", *text);
    say_name(d, name);
}

void smx_info_registers(smx_debugger *d, smx_request *request) {
    if (request->format == 't') smx_refuse(d, "/t is for print");
    if (!*request->text) {
        for (int name = 0; name <= LANE; name++)
            say_name(d, name);
        for (const char *file = "sva"; *file; file++)
            say_file(d, *file, request->format);
    }
    while (*request->text)
        say_chosen(d, &request->text, request->format);
}
