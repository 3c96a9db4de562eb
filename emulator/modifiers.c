/* Checks an instruction's modifiers, and works out what they do to formats, layouts and signs. */
#include "wave.h"

const softmma_format smm_f8f6f4_formats[SMM_F8F6F4_FORMATS] = {
    SOFTMMA_E4M3, SOFTMMA_E5M2, SOFTMMA_E2M3, SOFTMMA_E3M2, SOFTMMA_E2M1};

enum { A_AND_B = SOFTMMA_NEG_A | SOFTMMA_NEG_B, UPPER_HALF = 4 };

static bool has(const smm_wave *w, uint32_t modifiers) {
    return w->desc.instruction->modifiers & modifiers;
}

static smm_scheme scheme_of(const smm_wave *w) {
    return smm_row_of(w->desc.instruction)->scheme;
}

/* `bits` if the instruction has any of `modifiers`. */
static uint32_t if_has(const smm_wave *w, uint32_t modifiers, uint32_t bits) {
    return has(w, modifiers) ? bits : 0;
}

/* Checks each field against the bits that the instruction gives a meaning. */
static const char *check_fields(const smm_wave *w) {
    const softmma_op_desc *d = &w->desc;
    uint32_t neg_hi =
        if_has(w, SOFTMMA_HAS_NEG_AB, A_AND_B) | if_has(w, SOFTMMA_HAS_NEG_C, SOFTMMA_NEG_C);
    uint32_t opsel_hi = scheme_of(w) == SMM_MFMA ? if_has(w, SOFTMMA_HAS_SCALES, A_AND_B) : 0;
    uint32_t opsel = opsel_hi | if_has(w, SOFTMMA_HAS_OPSEL_HALF, UPPER_HALF) |
                     (w->sparse && scheme_of(w) != SMM_MFMA ? 3 : 0);
    uint32_t blgp =
        if_has(w, SOFTMMA_HAS_BLGP | SOFTMMA_HAS_BLGP_NEGATION | SOFTMMA_HAS_FORMATS, 7);

    if ((d->wave != 32 && d->wave != 64) || !(d->instruction->waves & d->wave))
        return "it does not run at that wave size";
    if (d->flags & ~(SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL | SOFTMMA_OWN_COPY))
        return "a flag is not one of an instruction's";
    if (d->flags & SOFTMMA_CLAMP && !has(w, SOFTMMA_HAS_CLAMP)) return "it takes no CLAMP";
    if (d->flags & SOFTMMA_FP16_OVFL && !has(w, SOFTMMA_HAS_FP16_OVFL))
        return "FP16_OVFL does not apply to it";
    if (d->flags & SOFTMMA_OWN_COPY && scheme_of(w) != SMM_WMMA11)
        return "its lanes hold no copies for OWN_COPY to choose from";
    if (d->cbsz && !has(w, SOFTMMA_HAS_CBSZ_ABID | SOFTMMA_HAS_FORMATS)) return "it takes no CBSZ";
    if (d->abid && !has(w, SOFTMMA_HAS_CBSZ_ABID)) return "it takes no ABID";
    if (d->blgp & ~blgp) return blgp ? "BLGP is at most 7" : "it takes no BLGP";
    if (d->neg & ~(neg_hi | if_has(w, SOFTMMA_HAS_SIGNEDNESS, A_AND_B)))
        return "it does not take those bits of NEG";
    if (d->neg_hi & ~neg_hi) return "it does not take those bits of NEG_HI";
    if (d->opsel & ~opsel) return "it does not take those bits of OPSEL";
    if (d->opsel_hi & ~opsel_hi) return "it does not take those bits of OPSEL_HI";
    if (has(w, SOFTMMA_HAS_FORMATS) &&
        (d->cbsz >= SMM_F8F6F4_FORMATS || d->blgp >= SMM_F8F6F4_FORMATS))
        return "CBSZ and BLGP name formats here, from 0 to 4";
    return NULL;
}

static softmma_format input_format(const smm_wave *w, softmma_format plain, uint32_t format_code,
                                   uint32_t signed_bit) {
    if (has(w, SOFTMMA_HAS_FORMATS)) return smm_f8f6f4_formats[format_code];
    if (has(w, SOFTMMA_HAS_SIGNEDNESS) && w->desc.neg & signed_bit)
        return plain == SOFTMMA_U8 ? SOFTMMA_I8 : SOFTMMA_I4;
    return plain;
}

static void set_arithmetic(smm_wave *w) {
    const softmma_instruction *instruction = w->desc.instruction;
    softmma_arithmetic *x = &w->arithmetic;
    *x = smm_row_of(instruction)->arithmetic->constants;
    x->a = input_format(w, instruction->a, w->desc.cbsz, SOFTMMA_SIGNED_A);
    x->b = input_format(w, instruction->b, w->desc.blgp, SOFTMMA_SIGNED_B);
    x->d = instruction->d;
    x->scale = instruction->scale;
    x->scale_block = instruction->scale_block;
    x->saturate = (w->desc.flags & (SOFTMMA_CLAMP | SOFTMMA_FP16_OVFL)) != 0;
    smm_arithmetic_complete(x);
    smm_arithmetic_set_products(x, w->sparse ? instruction->k / 2 : instruction->k);
}

static void add_operand(smm_wave *w, softmma_operand operand, softmma_format format) {
    smm_layout_init(&w->layouts[operand], smm_row_of(w->desc.instruction), w->desc.wave, operand,
                    format);
}

/* A register has room for several sets of indices, and a modifier picks one. */
static const char *add_index(smm_wave *w) {
    add_operand(w, SOFTMMA_INDEX, w->arithmetic.a);
    smm_layout *index = &w->layouts[SOFTMMA_INDEX];
    const softmma_op_desc *d = &w->desc;

    if (scheme_of(w) == SMM_MMA_SYNC) {
        uint32_t lanes = index->shape.rows * index->shape.cols / index->shape.slots / 8;
        if (d->opsel * lanes >= 4) return "OPSEL is past its last sparsity selector";
        index->first_lane = (int)(d->opsel * lanes);
        return NULL;
    }
    uint32_t set_bits = 2 * index->shape.slots, sets = 32 / set_bits;
    if (d->opsel >= sets) return "OPSEL is past its last index key";
    if (d->abid >= sets) return "ABID is past its last set of indices";
    if (d->cbsz > 3) return "CBSZ is at most 3 on a sparse instruction";
    index->first_bit = (int)(set_bits * (d->cbsz ? 0 : d->abid + d->opsel));
    return NULL;
}

static void add_scale(smm_wave *w, softmma_operand operand, uint32_t bit) {
    add_operand(w, operand, w->arithmetic.scale);
    w->layouts[operand].first_bit =
        (w->desc.opsel_hi & bit ? 16 : 0) + (w->desc.opsel & bit ? 8 : 0);
}

static const char *set_broadcasts(smm_wave *w) {
    const softmma_op_desc *d = &w->desc;
    w->b_lane_pattern = (int)if_has(w, SOFTMMA_HAS_BLGP, d->blgp);
    if (!has(w, SOFTMMA_HAS_CBSZ_ABID)) return NULL;
    if (d->cbsz > 4 || 1 << d->cbsz > d->instruction->blocks)
        return "2^CBSZ is more than its number of blocks";
    if (d->abid >> d->cbsz) return "ABID must be less than 2^CBSZ";
    w->a_block_mask = (1 << d->cbsz) - 1;
    w->a_block = (int)d->abid;
    return NULL;
}

static void set_signs(smm_wave *w) {
    const softmma_op_desc *d = &w->desc;
    if (!smm_is_floating(w->arithmetic.d)) return;
    uint32_t blgp = if_has(w, SOFTMMA_HAS_BLGP_NEGATION, d->blgp);
    uint32_t by_parity[2] = {d->neg | blgp, d->neg_hi | blgp};
    for (int odd = 0; odd < 2; odd++)
        if (__builtin_parity(by_parity[odd] & A_AND_B))
            w->a_flip[odd] = smm_sign_bit(w->arithmetic.a);
    if (d->neg_hi & SOFTMMA_NEG_C) w->c_clear = smm_sign_bit(w->arithmetic.d);
    if (by_parity[0] & SOFTMMA_NEG_C) w->c_flip = smm_sign_bit(w->arithmetic.d);
}

const char *smm_wave_init(smm_wave *w, const softmma_op_desc *desc) {
    const softmma_instruction *instruction = desc->instruction;
    *w = (smm_wave){.desc = *desc};
    if (!desc->wave) w->desc.wave = instruction->arch->wave;
    w->sparse = has(w, SOFTMMA_HAS_INDEX);
    w->scaled = has(w, SOFTMMA_HAS_SCALES);
    bool assumed = desc->flags & SOFTMMA_OWN_COPY ||
                   (desc->flags & SOFTMMA_FP16_OVFL && scheme_of(w) == SMM_MFMA);
    w->evidence = assumed ? SOFTMMA_ASSUMED : instruction->evidence;
    const char *fault = check_fields(w);
    if (fault) return fault;

    set_arithmetic(w);
    add_operand(w, SOFTMMA_A, w->arithmetic.a);
    add_operand(w, SOFTMMA_B, w->arithmetic.b);
    add_operand(w, SOFTMMA_D, w->arithmetic.d);
    if (has(w, SOFTMMA_HAS_OPSEL_HALF) && desc->opsel) w->layouts[SOFTMMA_D].first_bit = 16;
    if (w->scaled) {
        add_scale(w, SOFTMMA_SCALE_A, SOFTMMA_NEG_A);
        add_scale(w, SOFTMMA_SCALE_B, SOFTMMA_NEG_B);
    }
    set_signs(w);
    return w->sparse ? add_index(w) : set_broadcasts(w);
}

/* An odometer. Zero is legal in any field, so long as ABID turns faster than CBSZ. */
bool smm_next_modifiers(softmma_op_desc *desc) {
    enum { FIELD_VALUES = 16 };
    uint32_t *fields[] = {&desc->abid,   &desc->cbsz,  &desc->blgp,     &desc->neg,
                          &desc->neg_hi, &desc->opsel, &desc->opsel_hi, &desc->flags};
    smm_wave wave;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        while (++*fields[i] < FIELD_VALUES)
            if (!smm_wave_init(&wave, desc)) return true;
        *fields[i] = 0;
    }
    return false;
}
