#include "promises.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define PARTS(X) X(dst) X(carry) X(src[0]) X(src[1]) X(src[2]) X(src[3]) X(src[4]) X(alu.sdwa)
#define NUMBERS(X) \
    X(encoding) X(bytes) X(literal) X(immediate) \
    X(alu.neg) X(alu.abs) X(alu.op_sel) X(alu.op_sel_hi) X(alu.omod) X(alu.clamp) \
    X(alu.cbsz) X(alu.abid) X(alu.blgp) X(alu.extension) \
    X(alu.dpp.control) X(alu.dpp.row_mask) X(alu.dpp.bank_mask) X(alu.dpp.bound_ctrl) \
    X(alu.dpp.fetch_inactive) \
    X(memory.offset) X(memory.cache) X(memory.format) X(memory.offen) X(memory.idxen) \
    X(memory.tfe) X(memory.gds) X(memory.shows_offset) X(memory.lds) X(memory.coherent)
/* clang-format on */

const char *first_difference(const smx_instruction *a, const smx_instruction *b) {
#define COMPARE(field)                                                                             \
    if (memcmp(&a->field, &b->field, sizeof a->field) != 0) return #field;
    PARTS(COMPARE)
    NUMBERS(COMPARE)
    return strcmp(a->name, b->name) != 0 ? "name" : NULL;
}

static bool is_within_its_file(smx_operand operand) {
    unsigned first = operand.index, end = first + operand.dwords;
    switch (operand.place) {
    case SMX_ABSENT: return !end;
    case SMX_SCALAR: return end > first && end <= SMX_SCALAR_REGISTERS;
    case SMX_VECTOR:
        return end > first &&
               end <= (first < SMX_FIRST_AGPR ? SMX_FIRST_AGPR : SMX_VECTOR_REGISTERS);
    case SMX_INLINE: return (first >= 128 && first <= 208) || (first >= 240 && first <= 248);
    default: return operand.place <= SMX_SPECIAL && operand.dwords;
    }
}

static bool is_writable(smx_operand operand) {
    return operand.place <= SMX_VECTOR && is_within_its_file(operand);
}

static const char *check_decoded(smx_family family, int lanes, const uint32_t *words,
                                 size_t count) {
    smx_instruction decoded[2], alone[2];
    int filled = smx_decode(family, lanes, words, count, decoded);
    if (!filled) return NULL;
    size_t length = decoded->bytes / 4;
    if (!length || length > count) return "it is longer than the code";
    if (smx_decode(family, lanes, words, length, alone) != filled) return "it needs what follows";

    for (int i = 0; i < filled; i++) {
        if (first_difference(&decoded[i], &alone[i])) return "it depends on what follows";
        if (!is_writable(decoded[i].dst) || !is_writable(decoded[i].carry)) return "a bad result";
        for (int source = 0; source < SMX_SOURCES; source++)
            if (!is_within_its_file(decoded[i].src[source])) return "a bad source";
    }
    smx_text printed = smx_print(family, decoded, filled);
    size_t characters = strlen(printed.text);
    return characters && characters < sizeof printed.text - 1 ? NULL : "its text does not fit";
}

const char *broken_promise(smx_family family, int lanes, const void *words, size_t count) {
    uint32_t *copy = malloc(count * sizeof *copy);
    if (!copy) return NULL;
    memcpy(copy, words, count * sizeof *copy);
    const char *broken = check_decoded(family, lanes, copy, count);
    free(copy);
    return broken;
}
