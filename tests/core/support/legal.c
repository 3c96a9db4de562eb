#include "legal.h"

#include <stdio.h>

enum { ABID_VALUES = 17, CBSZ_VALUES = 9 };

uint32_t field_values(field f) {
    return f == FIELD_CBSZ_ABID ? CBSZ_VALUES * ABID_VALUES : 17;
}

softmma_op_desc with_field(softmma_op_desc desc, field f, uint32_t value) {
    uint32_t *fields[FIELDS] = {&desc.flags,  &desc.cbsz,  &desc.blgp,    &desc.neg,
                                &desc.neg_hi, &desc.opsel, &desc.opsel_hi};
    if (f == FIELD_CBSZ_ABID) {
        desc.abid = value % ABID_VALUES;
        value /= ABID_VALUES;
    }
    *fields[f] = value;
    return desc;
}

bool is_named(const softmma_instruction *instruction, const char *part) {
    return strstr(instruction->name, part);
}

bool is_on(const softmma_instruction *instruction, const char *start) {
    return strncmp(instruction->arch->name, start, strlen(start)) == 0;
}

bool is_sparse(const softmma_instruction *x) {
    return is_named(x, "smfmac") || is_named(x, "swmmac") || is_named(x, "mma.sp");
}

static int bits_of(softmma_format format) {
    return softmma_format_describe(format)->bits;
}

static bool cdna_allows(const softmma_op_desc *d) {
    const softmma_instruction *x = d->instruction;
    bool early = is_on(x, "gfx90"), scaled = is_named(x, "scale");
    uint32_t flags = early || x->d == SOFTMMA_F64 ? 0 : SOFTMMA_FP16_OVFL;
    if (d->flags & ~flags || d->neg || d->neg_hi || (d->opsel | d->opsel_hi) > (scaled ? 3 : 0))
        return false;
    if (is_named(x, "f8f6f4")) return d->cbsz <= 4 && d->blgp <= 4 && !d->abid;
    if (x->d == SOFTMMA_F64) return !d->cbsz && !d->abid && d->blgp <= (early ? 0 : 7);
    if (is_sparse(x)) {
        uint32_t index_bits = x->m * x->k / 64;
        return !d->blgp && d->cbsz <= 3 && d->abid < 32 / index_bits;
    }
    bool has_blgp = early || x->blocks > 1 || x->a == SOFTMMA_F32;
    return d->blgp <= (has_blgp ? 7 : 0) && 1 << d->cbsz <= x->blocks && d->abid < 1U << d->cbsz;
}

static uint32_t index_keys(const softmma_op_desc *d) {
    const softmma_instruction *x = d->instruction;
    if (x->k == 64) return d->wave == 64 ? 2 : 1;
    return d->wave == 64 && !is_named(x, "iu4") ? 4 : 2;
}

static bool rdna_allows(const softmma_op_desc *d) {
    const softmma_instruction *x = d->instruction;
    bool gfx11_wmma = is_on(x, "gfx11") && is_named(x, "wmma"), integer = x->d == SOFTMMA_I32;
    uint32_t flags = (integer ? SOFTMMA_CLAMP : 0) | (x->d == SOFTMMA_F16 ? SOFTMMA_FP16_OVFL : 0) |
                     (gfx11_wmma ? SOFTMMA_OWN_COPY : 0);
    if (d->flags & ~flags || d->cbsz || d->abid || d->blgp || d->opsel_hi) return false;

    uint32_t negates = bits_of(x->a) != 16 || is_named(x, "dot2") ? 0 : is_sparse(x) ? 3 : 7;
    if (d->neg > (integer ? 3 : negates) || d->neg_hi > negates) return false;
    if (is_sparse(x)) return d->opsel < index_keys(d);
    return d->opsel == 0 || (d->opsel == 4 && gfx11_wmma && bits_of(x->d) == 16);
}

static bool nvidia_allows(const softmma_op_desc *d) {
    const softmma_instruction *x = d->instruction;
    uint32_t flags = x->d == SOFTMMA_I32 ? SOFTMMA_CLAMP : 0;
    uint32_t selectors = is_sparse(x) ? 64 / x->k : 1;
    uint32_t last_format = is_named(x, "f8f6f4") ? 4 : 0;
    return !(d->flags & ~flags) && !d->abid && d->cbsz <= last_format && d->blgp <= last_format &&
           !(d->neg | d->neg_hi | d->opsel_hi) && d->opsel < selectors;
}

bool is_legal(const softmma_op_desc *desc) {
    const softmma_instruction *x = desc->instruction;
    if (is_on(x, "gfx9")) return desc->wave == 64 && cdna_allows(desc);
    if (is_on(x, "sm")) return desc->wave == 32 && nvidia_allows(desc);
    return (desc->wave == 32 || (desc->wave == 64 && !is_named(x, "dot2"))) && rdna_allows(desc);
}

const char *describe_op(const softmma_op_desc *d) {
    static char text[200];
    (void)snprintf(text, sizeof text,
                   "%s %s wave%d flags:%u cbsz:%u abid:%u blgp:%u neg:%u neg_hi:%u opsel:%u "
                   "opsel_hi:%u",
                   d->instruction->arch->name, d->instruction->name, d->wave, d->flags, d->cbsz,
                   d->abid, d->blgp, d->neg, d->neg_hi, d->opsel, d->opsel_hi);
    return text;
}
