/* DWARF's types. Each is read once, when a variable first has it. */
#include "arguments.h"
#include "dwarf_reader.h"

#include <string.h>

static const smx_data_type nothing = {SMX_OPAQUE, "void"}, unknown = {SMX_OPAQUE};

/* ---- Numbers ---- */

/* Classes that hold a number's bits and nothing else, HIP's and rocWMMA's. */
static const struct {
    const char *name;
    softmma_format format;
    uint64_t size;
} wrapped_reals[] = {
    {"__half", SOFTMMA_F16, 2},
    {"__hip_bfloat16", SOFTMMA_BF16, 2},
    {"hip_bfloat16", SOFTMMA_BF16, 2},
    {"__hip_fp8_e4m3", SOFTMMA_E4M3, 1},
    {"__hip_fp8_e5m2", SOFTMMA_E5M2, 1},
    {"__hip_fp8_e4m3_fnuz", SOFTMMA_E4M3_FNUZ, 1},
    {"__hip_fp8_e5m2_fnuz", SOFTMMA_E5M2_FNUZ, 1},
};

static void find_wrapped_real(smx_data_type *type) {
    for (size_t i = 0; type->name && i < sizeof wrapped_reals / sizeof *wrapped_reals; i++)
        if (strcmp(type->name, wrapped_reals[i].name) == 0 && type->size == wrapped_reals[i].size)
            type->kind = SMX_REAL, type->format = wrapped_reals[i].format;
}

static void read_base(smx_data_type *type, Dwarf_Die *die) {
    uint64_t encoding = smx_die_number(die, DW_AT_encoding), size = type->size;
    if (size != 1 && size != 2 && size != 4 && size != 8) return;
    type->is_character = type->name && strcmp(type->name, "char") == 0;
    if (encoding == DW_ATE_boolean) type->kind = SMX_BOOLEAN;
    if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) type->kind = SMX_SIGNED;
    if (encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF)
        type->kind = SMX_UNSIGNED;
    if (encoding != DW_ATE_float || size == 1) return;
    type->kind = SMX_REAL;
    type->format = size == 8                                  ? SOFTMMA_F64
                   : size == 4                                ? SOFTMMA_F32
                   : type->name && strstr(type->name, "bf16") ? SOFTMMA_BF16
                                                              : SOFTMMA_F16;
}

static void read_enumeration(smx_dwarf_reader *reader, smx_data_type *type, Dwarf_Die *die) {
    const smx_data_type *underlying = smx_read_type_of(reader, die);
    if (underlying->kind < SMX_BOOLEAN || underlying->kind > SMX_UNSIGNED) return;
    type->kind = underlying->kind;
    type->size = underlying->size;
    const smx_member **link = &type->members;
    EACH_CHILD (child, die) {
        smx_member *member = SMX_KEEP(reader, smx_member);
        *member = (smx_member){dwarf_diename(&child), type, .is_constant = true};
        if (!member->name || !smx_die_constant(&child, &member->constant)) continue;
        *link = member;
        link = &member->next;
    }
}

/* ---- Types made of others ---- */

static void read_pointer(smx_dwarf_reader *reader, smx_data_type *type, Dwarf_Die *die) {
    enum { LOCAL = 3, PRIVATE_LANE = 5 }; /* AMDGPU's address classes */
    uint64_t space = smx_die_number(die, DW_AT_address_class);
    type->kind = dwarf_tag(die) == DW_TAG_pointer_type ? SMX_POINTER : SMX_REFERENCE;
    type->aperture = space == LOCAL          ? SMX_SHARED_APERTURE
                     : space == PRIVATE_LANE ? SMX_PRIVATE_APERTURE
                                             : 0;
    type->size = type->aperture ? 4 : 8;
    type->target = smx_read_type_of(reader, die);
}

/* An array's size needs its element's, which is known before that one's members are read. */
static void read_array(smx_dwarf_reader *reader, smx_data_type *type, Dwarf_Die *die) {
    enum { MOST_DIMENSIONS = 32 };
    uint64_t counts[MOST_DIMENSIONS], stated_size = type->size;
    int dimensions = 0;
    EACH_CHILD (child, die) {
        if (dimensions == MOST_DIMENSIONS) return;
        counts[dimensions++] = smx_die_number(&child, DW_AT_count);
    }
    const smx_data_type *element = smx_read_type_of(reader, die);
    while (dimensions--) {
        smx_data_type *array = dimensions ? SMX_KEEP(reader, smx_data_type) : type;
        *array = (smx_data_type){SMX_ARRAY, .size = counts[dimensions] * element->size,
                                 .target = element, .count = counts[dimensions]};
        element = array;
    }
    /* A vector of three is padded, and one of bools is packed. */
    if (stated_size && stated_size < type->size) type->kind = SMX_OPAQUE;
    if (stated_size) type->size = stated_size;
}

static bool place_member(smx_member *member, Dwarf_Die *die) {
    if (dwarf_hasattr(die, DW_AT_declaration))
        return member->is_constant = smx_die_constant(die, &member->constant);
    if (dwarf_hasattr(die, DW_AT_virtuality)) return false;
    member->bit = 8 * smx_die_number(die, DW_AT_data_member_location) +
                  smx_die_number(die, DW_AT_data_bit_offset);
    member->bits = smx_die_number(die, DW_AT_bit_size);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) /* the older form counts from the highest bit */
        member->bit += 8 * smx_die_number(die, DW_AT_byte_size) - member->bits -
                       smx_die_number(die, DW_AT_bit_offset);
    return member->bits <= 64;
}

static void read_record(smx_dwarf_reader *reader, smx_data_type *type, Dwarf_Die *die) {
    if (dwarf_hasattr(die, DW_AT_declaration)) return;
    type->kind = SMX_RECORD;
    type->is_union = dwarf_tag(die) == DW_TAG_union_type;
    find_wrapped_real(type);
    const smx_member **link = &type->members;
    EACH_CHILD (child, die) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_member && tag != DW_TAG_inheritance && tag != DW_TAG_variable) continue;
        smx_member *member = SMX_KEEP(reader, smx_member);
        if (!place_member(member, &child)) continue;
        member->name = dwarf_diename(&child);
        member->type = smx_read_type_of(reader, &child);
        *link = member;
        link = &member->next;
    }
}

static void fill(smx_dwarf_reader *reader, smx_data_type *type, Dwarf_Die *die) {
    type->name = dwarf_diename(die);
    type->size = smx_die_number(die, DW_AT_byte_size);
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type: read_base(type, die); break;
    case DW_TAG_enumeration_type: read_enumeration(reader, type, die); break;
    case DW_TAG_array_type: read_array(reader, type, die); break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: read_pointer(reader, type, die); break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: read_record(reader, type, die); break;
    default: break;
    }
}

/* ---- Each once ---- */

enum { BUCKETS = 1 << 16 };

typedef struct smx_known_type {
    const void *die;
    smx_data_type type;
    struct smx_known_type *next;
} known_type;

const smx_data_type *smx_read_type(smx_dwarf_reader *reader, Dwarf_Die *type) {
    Dwarf_Die die;
    int peeled = dwarf_peel_type(type, &die);
    if (peeled) return peeled == 1 ? &nothing : &unknown;

    if (!reader->known_types) reader->known_types = smx_keep(reader, BUCKETS * sizeof(void *));
    known_type **bucket = &reader->known_types[dwarf_dieoffset(&die) % BUCKETS];
    for (known_type *known = *bucket; known; known = known->next)
        if (known->die == die.addr) return &known->type;
    if (reader->type_depth == SMX_DEEPEST_DIE) return &unknown;

    /* It is known before it is filled, since a member may point to it. */
    known_type *added = SMX_KEEP(reader, known_type);
    *added = (known_type){die.addr, .next = *bucket};
    *bucket = added;
    reader->type_depth++;
    fill(reader, &added->type, &die);
    reader->type_depth--;
    return &added->type;
}

const smx_data_type *smx_read_type_of(smx_dwarf_reader *reader, Dwarf_Die *die) {
    Dwarf_Die type;
    return smx_die_link(die, DW_AT_type, &type) ? smx_read_type(reader, &type) : &nothing;
}
