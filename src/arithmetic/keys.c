#include "keys.h"

#include <stdio.h>
#include <string.h>

enum {
    ALIGNED = 1 << SOFTMMA_RULE_ALIGNED,
    FUSED = ALIGNED | 1 << SOFTMMA_RULE_EXACT,
    NARROW = FUSED | 1 << SOFTMMA_RULE_TREE,
    FMA = 1 << SOFTMMA_RULE_FMA,
    EVERY = NARROW | FMA | 1 << SOFTMMA_RULE_INTEGER
};

static const char *const rules[] = {NULL, "aligned", "exact", "tree", "fma", "integer"};
static const char *const answers[] = {"no", "yes"};
static const char *const subnormals[] = {"kept", "zero", "plus-zero"};
static const char *const joinings[] = {"products", "parts", "sum"};
static const char *const exponents[] = {"stored", "f16", "scales"};
static const char *const payloads[] = {"none", "c", "all"};
static const char *const roundings[] = {"toward-zero", "nearest-even", "nearest-away", "floor",
                                        "ones-complement"};

#define NUMBER(from, to) .kind = SMM_KEY_NUMBER, .least = (from), .most = (to)
#define POWER_OF_TWO(from, to) .kind = SMM_KEY_POWER_OF_TWO, .least = (from), .most = (to)
#define CHOICE(words)                                                                              \
    .kind = SMM_KEY_CHOICE, .choices = (words), .most = sizeof(words) / sizeof *(words) - 1
#define ROUNDING .kind = SMM_KEY_CHOICE, .choices = roundings, .most = SOFTMMA_ROUND_FLOOR
#define FORMAT .kind = SMM_KEY_FORMAT
#define REQUIRED .required = true

// clang-format off
const smm_key smm_keys[SMM_KEYS] = {
    {"rule", SMM_FIELD(rule), EVERY, CHOICE(rules), .least = 1, REQUIRED,
     .meaning = "how a step adds"},
    {"a", SMM_FIELD(a), EVERY, FORMAT, REQUIRED, .meaning = "the formats that A may have"},
    {"b", SMM_FIELD(b), EVERY, FORMAT, REQUIRED, .meaning = "and B"},
    {"d", SMM_FIELD(d), EVERY, FORMAT, REQUIRED, .meaning = "the format of c and of the result"},
    {"scale", SMM_FIELD(scale), FUSED, FORMAT, .zero = "none",
     .meaning = "the format of block scales"},
    {"scale-block", SMM_FIELD(scale_block), FUSED, POWER_OF_TWO(SMM_LEAST_SCALE_BLOCK, SOFTMMA_SCALE_BLOCK),
     .meaning = "products that share a scale"},

    {"group", SMM_FIELD(group), EVERY, POWER_OF_TWO(1, SMM_MAX_GROUP),
     .meaning = "products in a step"},
    {"products", SMM_FIELD(products), EVERY, POWER_OF_TWO(1, SMM_MAX_K), .zero = "same",
     .meaning = "products in an instruction, to which k is padded"},
    {"deal", SMM_FIELD(deal), NARROW, POWER_OF_TWO(1, SMM_MAX_GROUP), .zero = "none",
     .meaning = "steps take the products in turn, so many at a time"},
    {"c-last", SMM_FIELD(c_last), ALIGNED, CHOICE(answers),
     .meaning = "steps start from +0, and c is added at the end"},
    {"subnormal-inputs", SMM_FIELD(subnormal_inputs), NARROW, CHOICE(subnormals),
     .meaning = "how a subnormal a or b is read"},
    {"subnormal-c", SMM_FIELD(subnormal_c), NARROW, CHOICE(subnormals),
     .meaning = "and a c that enters the instruction"},

    {"c-joins", SMM_FIELD(c_joins), ALIGNED, CHOICE(joinings),
     .meaning = "what shares a grid with c"},
    {"parts", SMM_FIELD(parts), ALIGNED, POWER_OF_TWO(1, SMM_MAX_PARTS),
     .meaning = "parts of a step, each summed on its own grid"},
    {"interleaved", SMM_FIELD(interleaved), ALIGNED, CHOICE(answers),
     .meaning = "products go to the parts in turn"},
    {"exponents", SMM_FIELD(exponents), ALIGNED, CHOICE(exponents),
     .meaning = "whose exponents a product is aligned by"},
    {"product-bits", SMM_FIELD(product_bits), ALIGNED, NUMBER(4, 40), REQUIRED,
     .meaning = "bits kept below the largest exponent of a part"},
    {"product-rounding", SMM_FIELD(product_rounding), ALIGNED, CHOICE(roundings),
     .meaning = "how a product loses the rest"},
    {"part-bits", SMM_FIELD(part_bits), ALIGNED, NUMBER(4, 40), .zero = "same",
     .meaning = "bits kept below the largest exponent of all parts"},
    {"part-rounding", SMM_FIELD(part_rounding), ALIGNED, ROUNDING,
     .meaning = "how a sum of products loses the rest"},
    {"c-bits", SMM_FIELD(c_bits), ALIGNED, NUMBER(4, 48), .zero = "same",
     .meaning = "bits kept below c's exponent, if that grid is coarser"},
    {"c-rounding", SMM_FIELD(c_rounding), ALIGNED, ROUNDING,
     .meaning = "how c loses the rest"},
    {"least-unit", SMM_FIELD(least_unit), ALIGNED, NUMBER(SMM_LEAST_UNIT, -1), .zero = "none",
     .meaning = "the shared grid is no finer than 2 to this power"},
    {"c-dropped", SMM_FIELD(c_dropped), ALIGNED, NUMBER(1, 64), .zero = "never",
     .meaning = "a c so many binades below the grid counts as zero"},
    {"products-overflow", SMM_FIELD(products_overflow), ALIGNED, CHOICE(answers),
     .meaning = "a product of 2^128 or more is infinite"},
    {"sum-bits", SMM_FIELD(sum_bits), ALIGNED, NUMBER(4, 48), .zero = "all",
     .meaning = "fraction bits that the total keeps"},
    {"sum-rounding", SMM_FIELD(sum_rounding), ALIGNED, ROUNDING,
     .meaning = "how it loses the rest"},

    {"rounding", SMM_FIELD(rounding), NARROW, ROUNDING, REQUIRED,
     .meaning = "the last rounding, to the format d"},
    {"saturate", SMM_FIELD(saturate), EVERY, CHOICE(answers),
     .meaning = "what overflows is the largest value"},
    {"flush-results", SMM_FIELD(flush_results), NARROW, CHOICE(answers),
     .meaning = "a subnormal result is zero"},
    {"unsigned-zero", SMM_FIELD(unsigned_zero), NARROW, CHOICE(answers),
     .meaning = "a negative sum that becomes zero is +0"},
    {"payloads", SMM_FIELD(payloads), FUSED | FMA, CHOICE(payloads),
     .meaning = "whose NaN is passed on"},
    {"nan", SMM_FIELD(nan), NARROW | FMA, .kind = SMM_KEY_BITS,
     .meaning = "the bits of any other NaN"},
    {"factor-nan", SMM_FIELD(factor_nan), FUSED, .kind = SMM_KEY_BITS, .zero = "same",
     .meaning = "those where a or b is a NaN"},
};
// clang-format on

const smm_key *smm_key_at(size_t offset) {
    const smm_key *key = smm_keys;
    while (key->offset != offset)
        key++;
    return key;
}

int64_t smm_key_get(const smm_key *key, const softmma_arithmetic *x) {
    const void *field = (const char *)x + key->offset;
    return key->kind == SMM_KEY_BITS ? *(const int64_t *)field : *(const int32_t *)field;
}

void smm_key_set(const smm_key *key, softmma_arithmetic *x, int64_t value) {
    memcpy((char *)x + key->offset, &value, key->kind == SMM_KEY_BITS ? 8 : 4);
}

const char *smm_key_choices(char text[SMM_CHOICES_BYTES], const smm_key *key) {
    for (int i = key->least, used = 0; i <= key->most; i++) {
        const char *before = i == key->least ? "" : i == key->most ? " or " : ", ";
        used += snprintf(text + used, SMM_CHOICES_BYTES - used, "%s%s", before, key->choices[i]);
    }
    return text;
}
