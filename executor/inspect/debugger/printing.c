/* Values and types as text, much as gdb has them. */
#include "../../instructions/bits.h"
#include "values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { DEEPEST = 64, LONGEST_STRING = 200 };

smx_numeral smx_numeral_of(softmma_format format, uint64_t bits) {
    const softmma_format_info *info = softmma_format_describe(format);
    int digits = format == SOFTMMA_F64 ? 17 : info->bits > 16 ? 9 : 5;
    if (info->kind != SOFTMMA_FLOATING) digits = 10;
    smx_numeral numeral;
    snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, softmma_decode(format, bits));
    return numeral;
}

typedef struct printer {
    smx_debugger *d;
    char format;
    int left, depth;
    smx_value value; /* the one in hand */
} printer;

static void say_part(printer *p, const smx_value *whole, const smx_member *member, int64_t index);

/* ---- Numbers ---- */

static void say_formatted(smx_debugger *d, const smx_data_type *type, uint64_t bits, char format) {
    unsigned width = type->aperture ? 64 : 8 * type->size;
    bits &= ones(width);
    if (format == 'x') smx_say(d, "0x%" PRIx64, bits);
    if (format == 'u') smx_say(d, "%" PRIu64, bits);
    if (format == 'd') smx_say(d, "%" PRId64, sign_extend(bits, width));
    if (format == 'f') {
        softmma_format real = width == 64 ? SOFTMMA_F64 : width == 32 ? SOFTMMA_F32 : SOFTMMA_F16;
        smx_say(d, "%s", smx_numeral_of(real, bits).text);
    }
    while (format == 't' && width--)
        smx_say(d, "%d", (int)field(bits, width, 1));
}

static void say_string(smx_debugger *d, uint64_t address) {
    char text[LONGEST_STRING + 1];
    size_t length = 0;
    for (; length < LONGEST_STRING && smx_peek(d, address + length, text + length, 1); length++) {
        if (!text[length]) smx_say(d, " \"%s\"", text);
        if (!isprint((unsigned char)text[length])) return;
    }
}

static void say_pointer(smx_debugger *d, const smx_data_type *type, uint64_t address) {
    uint32_t aperture = address >> 32, offset = (uint32_t)address;
    if (aperture == SMX_SHARED_APERTURE)
        smx_say(d, "$shared + %" PRIu64, smx_offset_in_lds(d->thread.wave, offset));
    else if (aperture == SMX_PRIVATE_APERTURE)
        smx_say(d, "$stack + %" PRIu32, offset);
    else
        smx_say(d, "0x%" PRIx64, address);
    if (type->target->is_character) say_string(d, address);
}

static void say_integer(smx_debugger *d, const smx_data_type *type, uint64_t bits) {
    for (const smx_member *m = type->members; m; m = m->next) {
        if ((m->constant ^ bits) & ones(8 * type->size)) continue;
        smx_say(d, "%s", m->name);
        return;
    }
    if (type->kind == SMX_BOOLEAN && bits < 2)
        smx_say(d, bits ? "true" : "false");
    else
        say_formatted(d, type, bits, type->kind == SMX_SIGNED ? 'd' : 'u');
    if (type->is_character && bits < 128 && isprint((int)bits)) smx_say(d, " '%c'", (int)bits);
}

static void say_number(printer *p, const smx_value *value) {
    const smx_data_type *type = value->type;
    uint64_t bits = smx_bits_of(p->d, value);
    if (!p->format && smx_is_unwritten(p->d, value))
        smx_say(p->d, "<unwritten>");
    else if (type->kind == SMX_REAL && (!p->format || p->format == 'f'))
        smx_say(p->d, "%s", smx_numeral_of(type->format, bits).text);
    else if (p->format && (p->format != 'f' || type->size > 1))
        say_formatted(p->d, type, bits, p->format);
    else if (type->kind == SMX_POINTER)
        say_pointer(p->d, type, bits);
    else
        say_integer(p->d, type, bits);
}

/* ---- Arrays and records ---- */

/* Returns false if there is no room for another part. */
static bool begin_part(printer *p, bool *is_first) {
    smx_say(p->d, "%s%s", *is_first ? "" : ", ", p->left > 0 ? "" : "...");
    *is_first = false;
    return p->left > 0;
}

static void say_array(printer *p, const smx_value *array) {
    bool is_first = true;
    smx_say(p->d, "{");
    for (uint64_t i = 0; i < array->type->count && begin_part(p, &is_first); i++)
        say_part(p, array, NULL, (int64_t)i);
    smx_say(p->d, "}");
}

/* HIP's vectors are unions of an array and an anonymous struct, and the struct says it all. */
static const smx_member *spokesman_of(const smx_data_type *type) {
    for (const smx_member *m = type->members; m && type->is_union && !type->name; m = m->next)
        if (!m->name && m->type->kind == SMX_RECORD) return m;
    return NULL;
}

/* Those of base classes and of anonymous members stand among the others. */
static bool say_members(printer *p, const smx_value *record, bool *is_first, int depth) {
    const smx_member *spokesman = spokesman_of(record->type);
    for (const smx_member *m = record->type->members; m; m = m->next) {
        if (m->is_constant || (spokesman && m != spokesman)) continue;
        if (!m->name) {
            smx_value inner = smx_member_of(p->d, record, m);
            if (depth < DEEPEST && !say_members(p, &inner, is_first, depth + 1)) return false;
            continue;
        }
        if (!begin_part(p, is_first)) return false;
        smx_say(p->d, "%s = ", m->name);
        say_part(p, record, m, 0);
    }
    return true;
}

static void say_value(printer *p, smx_value value) {
    smx_debugger *d = p->d;
    value = smx_referent_of(d, value);
    const smx_data_type *type = value.type;
    bool is_whole = type->kind == SMX_RECORD || (type->kind == SMX_ARRAY && type->count);
    p->left -= !is_whole || !type->size || value.absence;
    if (value.absence) {
        smx_say(d, "<%s>", value.absence);
    } else if (type->kind == SMX_OPAQUE) {
        smx_say(d, "<a value of type %s>", type->name ? type->name : "unknown");
    } else if (type->kind == SMX_ARRAY && !type->count) {
        say_pointer(d, type, value.address);
    } else if (type->kind == SMX_ARRAY) {
        say_array(p, &value);
    } else if (type->kind == SMX_RECORD) {
        smx_say(d, "{");
        say_members(p, &value, &(bool){true}, 0);
        smx_say(d, "}");
    } else {
        say_number(p, &value);
    }
}

static void try_saying(smx_debugger *d, void *printing) {
    (void)d;
    printer *p = printing;
    say_value(p, p->value);
}

/* Memory that cannot be read ends the whole, after what could be. */
static void say_safely(printer *p, smx_value value) {
    p->value = value;
    if (p->depth++ == DEEPEST) {
        smx_say(p->d, "...");
        p->left = 0;
    } else if (!smx_attempt(p->d, try_saying, p)) {
        smx_say(p->d, "<%s>", p->d->refusal.message);
        p->left = 0;
    }
    p->depth--;
}

static void say_part(printer *p, const smx_value *whole, const smx_member *member, int64_t index) {
    int before = p->left;
    say_safely(p, member ? smx_member_of(p->d, whole, member) : smx_element_of(p->d, whole, index));
    if (p->left == before) p->left--; /* or an array of empty records would have no end */
}

void smx_say_value(smx_debugger *d, const smx_value *value, char format, int most) {
    say_safely(&(printer){d, format, most}, *value);
}

/* ---- Types ---- */

static void say_type(smx_debugger *d, const smx_data_type *type, int depth) {
    const smx_data_type *element = type;
    for (; element->kind == SMX_ARRAY && depth < DEEPEST; depth++)
        element = element->target;
    if (element->target && depth < DEEPEST) {
        say_type(d, element->target, depth + 1);
        smx_say(d, element->kind == SMX_POINTER ? " *" : " &");
    } else {
        smx_say(d, "%s", element->name ? element->name : "{...}");
    }
    for (; type != element; type = type->target)
        smx_say(d, "[%.0" PRIu64 "]", type->count);
}

void smx_say_type(smx_debugger *d, const smx_data_type *type) {
    say_type(d, type, 0);
}
