#include "choose.h"

#include "emulator/k_order.h"
#include "op.h"
#include "status.h"

/* Whether an input whose plain format is `plain` can be `wished`, and with what in its
 * format field (f8f6f4) or sign bit (integers). */
static bool takes_input(const softmma_instruction *instruction, softmma_format plain,
                        softmma_format wished, uint32_t *code, uint32_t *is_signed) {
    *code = *is_signed = 0;
    if (instruction->modifiers & SOFTMMA_HAS_FORMATS) {
        while (*code < SMM_F8F6F4_FORMATS && smm_f8f6f4_formats[*code] != wished)
            ++*code;
        return *code < SMM_F8F6F4_FORMATS;
    }
    if (instruction->modifiers & SOFTMMA_HAS_SIGNEDNESS)
        *is_signed = wished == (plain == SOFTMMA_U8 ? SOFTMMA_I8 : SOFTMMA_I4);
    return wished == plain || *is_signed;
}

static bool takes_accumulator(const softmma_instruction *instruction, const smm_wish *wish) {
    if (!wish->accumulator) return wish->instruction || !smm_is_16_bit(instruction->d);
    bool narrowed = smm_row_of(instruction)->scheme == SMM_MFMA &&
                    smm_is_16_bit(wish->accumulator) && wish->accumulator == wish->a;
    return instruction->d == wish->accumulator || narrowed;
}

static bool takes_formats(const softmma_instruction *instruction, const smm_wish *wish,
                          softmma_op_desc *desc) {
    *desc = (softmma_op_desc){sizeof *desc, instruction, wish->wave, wish->flags};
    if (wish->k_order && smm_row_of(instruction)->scheme == SMM_WMMA11)
        desc->flags |= SOFTMMA_OWN_COPY;
    uint32_t signed_a, signed_b;
    if (!takes_input(instruction, instruction->a, wish->a, &desc->cbsz, &signed_a) ||
        !takes_input(instruction, instruction->b, wish->b, &desc->blgp, &signed_b))
        return false;
    desc->neg = signed_a * SOFTMMA_SIGNED_A | signed_b * SOFTMMA_SIGNED_B;
    return takes_accumulator(instruction, wish);
}

static bool divides(const softmma_instruction *instruction, const smm_wish *wish) {
    if (wish->pads)
        return smm_k_order_span(instruction, wish->k_order, wish->k) % instruction->k == 0;
    return wish->m % instruction->m == 0 && wish->n % instruction->n == 0 &&
           wish->k % instruction->k == 0;
}

static bool has_features(const softmma_instruction *instruction, const smm_wish *wish) {
    return wish->sparse == !!(instruction->modifiers & SOFTMMA_HAS_INDEX) &&
           wish->scale == instruction->scale;
}

/* What makes one instruction better than another, the weightiest first. */
enum { USUAL, FITS_TILE, SIXTEEN_ROWS, DEPTH, MERITS };
typedef struct merits {
    int of[MERITS];
} merits;

/* rocWMMA 2.x has no use for 32-row instructions, and 1.x always takes the tile's own rows. */
static bool fits_tile(const softmma_instruction *instruction, const smm_wish *wish) {
    bool own_rows = instruction->m == wish->m && instruction->n == wish->n;
    if (wish->k_order == SOFTMMA_K_RISING) return own_rows && instruction->k == wish->k;
    return own_rows && wish->k_order != SOFTMMA_K_ROCWMMA_2;
}

/* rocWMMA uses no f8f6f4, nor an instruction longer than the tile if it can help it. */
static merits merits_of(const softmma_instruction *instruction, const smm_wish *wish) {
    bool unusual = wish->k_order ? instruction->modifiers & SOFTMMA_HAS_FORMATS
                                 : smm_row_of(instruction)->modifiers & SMM_UNUSUAL;
    bool too_long =
        wish->pads && instruction->k > smm_k_order_padded(instruction, wish->k_order, wish->k);
    return (merits){{[USUAL] = !unusual,
                     [FITS_TILE] = fits_tile(instruction, wish),
                     [SIXTEEN_ROWS] = instruction->m == 16,
                     [DEPTH] = too_long ? -instruction->k : instruction->k}};
}

static bool is_better(merits x, merits y) {
    int first = 0;
    while (first < MERITS - 1 && x.of[first] == y.of[first])
        first++;
    return x.of[first] > y.of[first];
}

static softmma_status fail_for_formats(const char *who, const smm_wish *wish) {
    const char *scaled = !wish->scale                  ? ""
                         : wish->scale == SOFTMMA_E8M0 ? "scaled "
                                                       : "e4m3-scaled ";
    return SMM_UNSUPPORTED("%s has no %s%sproduct of %s and %s%s%s", who,
                           wish->sparse ? "sparse " : "", scaled, smm_format_name(wish->a),
                           smm_format_name(wish->b), wish->accumulator ? " into " : "",
                           wish->accumulator ? smm_format_name(wish->accumulator) : "");
}

static softmma_status take_named(softmma_op_desc *desc, const smm_wish *wish) {
    const softmma_instruction *named;
    SMM_TRY(softmma_instruction_find(wish->arch, wish->instruction, &named));
    if (wish->needs_layout) SMM_TRY(smm_check_has_layout(named));
    if (!takes_formats(named, wish, desc))
        return SMM_INVALID("%s multiplies %s and %s into %s, not %s and %s into %s", named->name,
                           smm_format_name(named->a), smm_format_name(named->b),
                           smm_format_name(named->d), smm_format_name(wish->a),
                           smm_format_name(wish->b),
                           smm_format_name(wish->accumulator ? wish->accumulator : named->d));
    if (wish->sparse && !(named->modifiers & SOFTMMA_HAS_INDEX))
        return SMM_INVALID("%s is not sparse", named->name);
    if (wish->scale && !(named->modifiers & SOFTMMA_HAS_SCALES))
        return SMM_INVALID("%s takes no scales", named->name);
    if (!divides(named, wish))
        return SMM_INVALID("the tile is not a whole number of %s", named->name);
    return SOFTMMA_OK;
}

static softmma_status take_best(softmma_op_desc *desc, const smm_wish *wish) {
    const softmma_arch *arch;
    SMM_TRY(softmma_arch_find(wish->arch, &arch));
    const softmma_instruction *misfit = NULL, *opaque = NULL;
    merits best = {0};
    bool found = false;
    for (size_t i = 0; i < arch->instruction_count; i++) {
        const softmma_instruction *instruction = arch->instructions[i];
        softmma_op_desc candidate;
        if (instruction->blocks > 1 || !has_features(instruction, wish) ||
            !takes_formats(instruction, wish, &candidate))
            continue;
        if (wish->needs_layout && !instruction->has_layout) {
            opaque = instruction;
        } else if (!divides(instruction, wish)) {
            if (!misfit || instruction->m < misfit->m) misfit = instruction;
        } else if (!found || is_better(merits_of(instruction, wish), best)) {
            found = true;
            best = merits_of(instruction, wish);
            *desc = candidate;
        }
    }
    if (found) return SOFTMMA_OK;
    if (!misfit) return opaque ? smm_check_has_layout(opaque) : fail_for_formats(arch->name, wish);
    return SMM_UNSUPPORTED("no instruction of %s for these formats divides the tile; a multiple "
                           "of %d x %d x %d would do",
                           arch->name, misfit->m, misfit->n, misfit->k);
}

softmma_status smm_choose(softmma_op_desc *desc, const smm_wish *wish) {
    if (!smm_format_exists(wish->a) || !smm_format_exists(wish->b))
        return SMM_INVALID("%s has no known format", smm_format_exists(wish->a) ? "B" : "A");
    if (wish->accumulator && !smm_format_exists(wish->accumulator))
        return SMM_INVALID("the accumulator has no known format");
    if ((unsigned)wish->k_order > SOFTMMA_K_ROCWMMA_1_6)
        return SMM_INVALID("there is no k order %d", wish->k_order);
    SMM_TRY(wish->instruction ? take_named(desc, wish) : take_best(desc, wish));

    /* The conversion around each instruction would overflow, whatever the instruction did. */
    bool narrowed = wish->accumulator && wish->accumulator != desc->instruction->d;
    if (narrowed && wish->flags & SOFTMMA_FP16_OVFL)
        return SMM_UNSUPPORTED("FP16_OVFL is not modelled for a 16-bit accumulator on CDNA");
    return SOFTMMA_OK;
}

softmma_status smm_check_k_order(const smm_wave *wave, softmma_k_order order) {
    if (smm_k_order_applies(wave, order)) return SOFTMMA_OK;
    return SMM_UNSUPPORTED("rocWMMA does not use %s at wave size %d, so it has no k order for it",
                           wave->desc.instruction->name, wave->desc.wave);
}
