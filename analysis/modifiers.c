#include "modifiers.h"

#include "text.h"

#include <stdio.h>
#include <string.h>

#define FIELD(name) offsetof(softmma_op_desc, name)

/* A word either sets one bit of a field, or gives all of it as "name=N". */
static const struct modifier {
    const char *name;
    size_t offset;
    uint32_t bit;
} modifiers[] = {
    {"wave", FIELD(wave)},
    {"signed_a", FIELD(neg), SOFTMMA_SIGNED_A},
    {"signed_b", FIELD(neg), SOFTMMA_SIGNED_B},
    {"clamp", FIELD(flags), SOFTMMA_CLAMP},
    {"fp16_ovfl", FIELD(flags), SOFTMMA_FP16_OVFL},
    {"own_copy", FIELD(flags), SOFTMMA_OWN_COPY},
    {"cbsz", FIELD(cbsz)},
    {"abid", FIELD(abid)},
    {"blgp", FIELD(blgp)},
    {"neg", FIELD(neg)},
    {"neg_hi", FIELD(neg_hi)},
    {"opsel", FIELD(opsel)},
    {"opsel_hi", FIELD(opsel_hi)},
    {0},
};

static uint32_t *field_of(softmma_op_desc *op, const struct modifier *modifier) {
    return (uint32_t *)((char *)op + modifier->offset);
}

bool modifier_parse(softmma_op_desc *op, const char *word) {
    size_t length = strcspn(word, "=");
    for (const struct modifier *m = modifiers; m->name; m++) {
        if (strlen(m->name) != length || strncmp(m->name, word, length) != 0) continue;
        if (m->bit) {
            *field_of(op, m) |= m->bit;
            return !word[length];
        }
        int64_t value;
        if (!word[length] || !parse_integer(word + length + 1, &value)) return false;
        *field_of(op, m) = (uint32_t)value;
        return value >= 0 && value <= INT32_MAX;
    }
    return false;
}

const char *modifiers_format(char text[MODIFIERS_TEXT_BYTES], const softmma_op_desc *op) {
    softmma_op_desc unwritten = *op;
    if (op->wave == op->instruction->arch->wave) unwritten.wave = 0;
    bool has_signedness = op->instruction->modifiers & SOFTMMA_HAS_SIGNEDNESS;

    char *end = text;
    *end = 0;
    for (const struct modifier *m = modifiers; m->name; m++) {
        uint32_t *field = field_of(&unwritten, m);
        uint32_t value = m->bit ? *field & m->bit : *field;
        if (!value || (m->bit && m->offset == FIELD(neg) && !has_signedness)) continue;
        end += sprintf(end, "%s%s", end == text ? "" : " ", m->name);
        if (!m->bit) end += sprintf(end, "=%u", value);
        *field &= ~value;
    }
    return text;
}
