#include "opcodes.h"

#include <pthread.h>
#include <stdatomic.h>

/* The words of the tables. */
#define NO (-1)
#define NONE {0}
#define S(dwords) {SMX_SGPRS, dwords}
#define V(dwords) {SMX_VGPRS, dwords}
#define A(dwords) {SMX_AGPRS, dwords}
#define HALF {SMX_VGPRS, 1, .half = true}
#define UNALIGNED(dwords) {SMX_VGPRS, dwords, .unaligned = true}
#define MASK {SMX_LANE_MASK}
#define CONSTANT {SMX_ONLY_LITERAL, 1}
#define SCALAR(notation, dwords) {SMX_SGPRS | SMX_CONSTANTS, dwords, SMX_AS_##notation}
#define VECTOR(notation, dwords) {SMX_VGPRS | SMX_CONSTANTS, dwords, SMX_AS_##notation}
#define ANY(notation, dwords) {SMX_SGPRS | SMX_VGPRS | SMX_CONSTANTS, dwords, SMX_AS_##notation}
#define ANY_HALF(notation) {SMX_SGPRS | SMX_VGPRS | SMX_CONSTANTS, 1, SMX_AS_##notation, true}
#define OPCODES(...)                                                                               \
    .opcodes = (const smx_opcode[]) {                                                              \
        __VA_ARGS__{0}                                                                             \
    }

static const smx_form forms[] = {
#include "opcodes/graphics.inc"
#include "opcodes/memory.inc"
#include "opcodes/scalar.inc"
#include "opcodes/vector.inc"
};

typedef struct position {
    uint16_t form;   /* plus one, so that zero is no opcode */
    uint16_t opcode; /* among the form's */
} position;

/* By family, size of wave, encoding and number. Most of its pages are never touched. */
static position positions[SMX_FAMILY_COUNT][2][SMX_GRAPHICS + 1][SMX_OPCODE_LIMIT];
static atomic_bool is_indexed[SMX_FAMILY_COUNT];

static int as_vop3(smx_family family, const smx_form *form, int number) {
    switch (form->encoding) {
    case SMX_VOP1: return number + (smx_is_rdna(family) ? 0x180 : 0x140);
    case SMX_VOP2: return number + 0x100;
    case SMX_VOPC: return number;
    default: return -1;
    }
}

static void enter(smx_family family, position where) {
    const smx_form *form = &forms[where.form - 1];
    int number = form->opcodes[where.opcode].number[family];
    if (number < 0) return;
    int long_number = form->traits & SMX_LONG ? as_vop3(family, form, number) : -1;
    for (int wave64 = 0; wave64 < 2; wave64++) {
        if (form->traits & (wave64 ? SMX_WAVE32 : SMX_WAVE64)) continue;
        positions[family][wave64][form->encoding][number] = where;
        if (long_number >= 0) positions[family][wave64][SMX_VOP3][long_number] = where;
    }
}

/* A process seldom meets more than one family. */
static void index_forms(smx_family family) {
    static pthread_mutex_t indexing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&indexing);
    for (size_t form = 0; !is_indexed[family] && form < sizeof forms / sizeof *forms; form++)
        for (int opcode = 0; forms[form].opcodes[opcode].name; opcode++)
            enter(family, (position){form + 1, opcode});
    is_indexed[family] = true;
    pthread_mutex_unlock(&indexing);
}

smx_entry smx_find_opcode(smx_family family, int lanes, smx_encoding encoding, unsigned number) {
    if (!is_indexed[family]) index_forms(family);
    if (number >= SMX_OPCODE_LIMIT) return (smx_entry){0};
    position found = positions[family][lanes == 64][encoding][number];
    if (!found.form) return (smx_entry){0};
    const smx_form *form = &forms[found.form - 1];
    return (smx_entry){form->opcodes[found.opcode].name, form};
}
