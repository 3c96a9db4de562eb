/* Values, their parts, and the memory that holds them. */
#include "values.h"

#include "../../check/check.h"
#include "../../instructions/bits.h"
#include "../../run/program.h"

#include <inttypes.h>

/* ---- Types ---- */

const smx_data_type smx_bool = {SMX_BOOLEAN, "bool", 1}, smx_int = {SMX_SIGNED, "int", 4},
                    smx_unsigned = {SMX_UNSIGNED, "unsigned int", 4},
                    smx_long = {SMX_SIGNED, "long", 8},
                    smx_unsigned_long = {SMX_UNSIGNED, "unsigned long", 8},
                    smx_float = {SMX_REAL, "float", 4, SOFTMMA_F32},
                    smx_double = {SMX_REAL, "double", 8, SOFTMMA_F64},
                    smx_byte = {SMX_UNSIGNED, "unsigned char", 1};

static const smx_data_type character = {SMX_SIGNED, "char", 1, .is_character = true},
                           signed_byte = {SMX_SIGNED, "signed char", 1},
                           signed_short = {SMX_SIGNED, "short", 2},
                           unsigned_short = {SMX_UNSIGNED, "unsigned short", 2},
                           half = {SMX_REAL, "_Float16", 2, SOFTMMA_F16},
                           bfloat = {SMX_REAL, "__bf16", 2, SOFTMMA_BF16},
                           nothing = {SMX_OPAQUE, "void"};

/* A name comes before those that it begins with. */
static const struct {
    const char *name;
    const smx_data_type *type;
} spellings[] = {
    {"unsigned long long", &smx_unsigned_long},
    {"unsigned long", &smx_unsigned_long},
    {"unsigned short", &unsigned_short},
    {"unsigned char", &smx_byte},
    {"unsigned int", &smx_unsigned},
    {"unsigned", &smx_unsigned},
    {"long long", &smx_long},
    {"long", &smx_long},
    {"int", &smx_int},
    {"short", &signed_short},
    {"signed char", &signed_byte},
    {"char", &character},
    {"bool", &smx_bool},
    {"int8_t", &signed_byte},
    {"uint8_t", &smx_byte},
    {"int16_t", &signed_short},
    {"uint16_t", &unsigned_short},
    {"int32_t", &smx_int},
    {"uint32_t", &smx_unsigned},
    {"int64_t", &smx_long},
    {"uint64_t", &smx_unsigned_long},
    {"size_t", &smx_unsigned_long},
    {"float", &smx_float},
    {"double", &smx_double},
    {"_Float16", &half},
    {"__half", &half},
    {"half", &half},
    {"float16_t", &half},
    {"__bf16", &bfloat},
    {"bfloat16_t", &bfloat},
    {"void", &nothing},
};

const smx_data_type *smx_take_type(const char **text) {
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (smx_take_word(text, spellings[i].name)) return spellings[i].type;
    return NULL;
}

/* ---- Memory ---- */

static const char *within(smx_range range, uint64_t offset, size_t count) {
    return offset < range.size && count <= range.size - offset ? range.start + offset : NULL;
}

static const char *global_at(const smx_dispatch *dispatch, uint64_t address, size_t count) {
    const smx_launch *launch = dispatch->launch;
    smx_region found = {0};
    if (!launch->host.find(launch->host.context, address, &found)) found = (smx_region){0};
    const smx_range ranges[] = {found.range, dispatch->constants,
                                smx_object_image(smx_program_object(launch->program))};
    const char *bytes = NULL;
    for (size_t i = 0; !bytes && i < sizeof ranges / sizeof *ranges; i++)
        bytes = within(ranges[i], address - (uintptr_t)ranges[i].start, count);
    return bytes;
}

static const char *bytes_at(const smx_thread *thread, uint64_t address, size_t count) {
    const smx_wave *wave = thread->wave;
    const smx_dispatch *dispatch = wave->worker->dispatch;
    smx_range stack = {wave->scratch + (size_t)thread->lane * dispatch->scratch_stride,
                       dispatch->scratch_bytes};
    uint32_t aperture = address >> 32, offset = (uint32_t)address;
    if (aperture == SMX_PRIVATE_APERTURE) return within(stack, offset, count);
    if (aperture == SMX_SHARED_APERTURE)
        return within(wave->group->lds, smx_offset_in_lds(wave, offset), count);
    return global_at(dispatch, address, count);
}

bool smx_peek(const smx_debugger *d, uint64_t address, void *bytes, size_t count) {
    const char *found = bytes_at(&d->thread, address, count);
    if (found) memcpy(bytes, found, count);
    return found;
}

/* The checks' shadow is of LDS, in whole lines, and then of each wave's scratch. */
bool smx_is_unwritten(const smx_debugger *d, const smx_value *value) {
    const smx_wave *wave = d->thread.wave;
    uint32_t aperture = value->is_in_memory ? value->address >> 32 : 0;
    const char *bytes = bytes_at(&d->thread, value->address, value->type->size);
    if (!wave->group->checks || !bytes ||
        (aperture != SMX_SHARED_APERTURE && aperture != SMX_PRIVATE_APERTURE))
        return false;
    smx_space space = aperture == SMX_SHARED_APERTURE ? SMX_IN_LDS : SMX_IN_SCRATCH;
    return smx_was_never_written(wave, space, bytes, value->type->size);
}

/* ---- Values ---- */

smx_value smx_value_of_bits(const smx_data_type *type, uint64_t bits) {
    smx_value value = {type};
    memcpy(value.bytes, &bits, sizeof bits);
    return value;
}

smx_value smx_value_of_real(const smx_data_type *type, double real) {
    return smx_value_of_bits(type, softmma_encode(type->format, real, 0));
}

smx_value smx_value_at(const smx_data_type *type, uint64_t address) {
    return (smx_value){type, .is_in_memory = true, .address = address};
}

void smx_need(smx_debugger *d, const smx_value *value) {
    if (!value->absence) return;
    const char *name = value->variable ? value->variable->name : "a value", *advice = smx_advice(d);
    smx_value given;
    if (smx_value_at_entry(d, value->variable, &given))
        smx_refuse(d, "%s is %s, but %s@entry is what the launch gave it", name, value->absence,
                   name);
    smx_refuse(d, "%s is %s%s%s", name, value->absence, advice ? ". " : "", advice ? advice : "");
}

static void read_bytes(smx_debugger *d, const smx_value *value, uint64_t offset, void *bytes,
                       size_t count) {
    smx_need(d, value);
    if (value->is_in_memory && !smx_peek(d, value->address + offset, bytes, count))
        smx_refuse(d, "the kernel has no memory at %#" PRIx64, value->address + offset);
    if (value->is_in_memory) return;
    if (offset > MIN(value->type->size, sizeof value->bytes) ||
        count > MIN(value->type->size, sizeof value->bytes) - offset)
        smx_refuse(d, "that is outside the value");
    memcpy(bytes, value->bytes + offset, count);
}

uint64_t smx_bits_of(smx_debugger *d, const smx_value *value) {
    const smx_data_type *type = value->type;
    uint64_t bits = 0;
    smx_need(d, value);
    if (type->kind == SMX_OPAQUE || type->kind >= SMX_ARRAY || type->size > sizeof bits)
        smx_refuse(d, "a number is wanted");
    read_bytes(d, value, 0, &bits, type->size);
    if (type->kind == SMX_SIGNED) return sign_extend(bits, 8 * type->size);
    if (type->kind == SMX_BOOLEAN && !value->is_in_memory) return bits & 1;
    /* In LDS and scratch, null is all ones. */
    if (type->aperture) return bits == UINT32_MAX ? 0 : (uint64_t)type->aperture << 32 | bits;
    return bits;
}

double smx_real_of(smx_debugger *d, const smx_value *value) {
    uint64_t bits = smx_bits_of(d, value);
    if (value->type->kind == SMX_REAL) return softmma_decode(value->type->format, bits);
    return value->type->kind == SMX_SIGNED ? (double)(int64_t)bits : (double)bits;
}

static smx_value part_of(smx_debugger *d, const smx_value *whole, const smx_data_type *type,
                         uint64_t offset) {
    smx_need(d, whole);
    if (whole->is_in_memory) return smx_value_at(type, whole->address + offset);
    smx_value part = {type};
    read_bytes(d, whole, offset, part.bytes, type->size);
    return part;
}

smx_value smx_element_of(smx_debugger *d, const smx_value *array, int64_t index) {
    const smx_data_type *element = array->type->target;
    return part_of(d, array, element, (uint64_t)index * element->size);
}

smx_value smx_member_of(smx_debugger *d, const smx_value *record, const smx_member *member) {
    if (member->is_constant) return smx_value_of_bits(member->type, member->constant);
    if (!member->bits) return part_of(d, record, member->type, member->bit / 8);

    uint8_t bytes[9] = {0};
    uint64_t bits = 0, first = member->bit % 8;
    read_bytes(d, record, member->bit / 8, bytes, (first + member->bits + 7) / 8);
    for (uint64_t i = 0; i < member->bits; i++)
        bits |= field(bytes[(first + i) / 8], (first + i) % 8, 1) << i;
    if (member->type->kind == SMX_SIGNED) bits = sign_extend(bits, member->bits);
    return smx_value_of_bits(member->type, bits);
}

static bool find_member(smx_debugger *d, const smx_value *record, const char *name,
                        smx_value *found, int depth) {
    enum { DEEPEST = 64 };
    for (const smx_member *m = record->type->members; m; m = m->next) {
        if (!m->name || strcmp(m->name, name) != 0) continue;
        *found = smx_member_of(d, record, m);
        return true;
    }
    for (const smx_member *m = record->type->members; m && depth < DEEPEST; m = m->next) {
        if (m->name) continue;
        smx_value inner = smx_member_of(d, record, m);
        if (find_member(d, &inner, name, found, depth + 1)) return true;
    }
    return false;
}

bool smx_find_member(smx_debugger *d, const smx_value *record, const char *name, smx_value *found) {
    return find_member(d, record, name, found, 0);
}

smx_value smx_referent_of(smx_debugger *d, smx_value value) {
    if (value.type->kind != SMX_REFERENCE) return value;
    if (!value.absence) return smx_value_at(value.type->target, smx_bits_of(d, &value));
    value.type = value.type->target;
    return value;
}
