#include "cases.h"

#include "analysis/inputs.h"

#include <math.h>
#include <string.h>

enum { USUAL_MODE = 0xf0, SPECIALS = 2 * 14, DIRECTED_BLOCKS = 13 };
_Static_assert(SPECIALS *SPECIALS <= DIRECTED_BLOCKS * PROBE_BLOCK, "every pair has a case");

/* Every other block of the drawn cases has one of these. */
static const uint32_t other_modes[] = {
    0x00,
    0x50,
    0xa0, /* flush all denormals, results alone, and inputs alone */
    0xf5,
    0xfa,
    0xff,                 /* round up, down, and toward zero */
    1 << 23 | USUAL_MODE, /* FP16_OVFL */
    0x3c,
    0xc3, /* f32 differs from the other formats */
};

/* ---- Elements ---- */

static uint64_t element_at(const uint32_t *words, int bits, int i) {
    uint64_t element = 0;
    memcpy(&element, (const char *)words + i * bits / 8, bits / 8);
    return element;
}

static uint64_t special(softmma_format format, int number) {
    const softmma_format_info *info = softmma_format_describe(format);
    uint64_t least = UINT64_C(1) << info->fraction_bits, one = info->bias * least;
    uint64_t infinity = (2 * info->bias + 1) * least, half = least / 2;
    // clang-format off
    const uint64_t sizes[SPECIALS / 2] = {
        0, 1, least - 1, least,                                        /* round the least normal */
        one - least, one - 1, one, one + 1, one + half, one + least,   /* from 0.5 to 2 */
        infinity - 1, infinity, infinity + 5, infinity + half + 3};    /* and two NaNs */
    // clang-format on
    return sizes[number / 2] | (uint64_t)(number % 2) << (info->bits - 1);
}

static uint64_t drawn(rng *r, softmma_format format, input_class kind) {
    if (format == SOFTMMA_I32) /* an exponent is small */
        return kind == INPUT_WIDE ? (uint32_t)rng_between(r, -300, 300) : (uint32_t)rng_bits(r);
    if (kind == INPUT_SPECIALS && rng_bits(r) & 1)
        return special(format, (int)rng_between(r, 0, SPECIALS - 1));
    return input_draw(r, format, kind);
}

/* ---- Cases ---- */

/* `pick` is the number of the special value that it is to hold, or negative. Bits that hold no
 * element are noise. Returns the end of the operand. */
static uint32_t *fill_operand(uint32_t *words, probe_operand operand, rng *r, input_class kind,
                              int pick) {
    int count = probe_operand_words(operand), bytes = probe_operand_bits(operand) / 8;
    for (int i = 0; i < count; i++)
        words[i] = (uint32_t)rng_bits(r);
    for (int i = 0; i < operand.count; i++) {
        bool is_picked = pick >= 0 && operand.format != SOFTMMA_I32;
        uint64_t element = is_picked ? special(operand.format, (pick + i) % SPECIALS)
                                     : drawn(r, operand.format, kind);
        memcpy((char *)words + i * bytes, &element, bytes);
    }
    return words + count;
}

int probe_directed_count(const probe *p) {
    return (p->sources[1].count ? DIRECTED_BLOCKS : 1) * PROBE_BLOCK;
}

static uint32_t mode_of(const probe *p, int64_t number) {
    int64_t block = (number - probe_directed_count(p)) / PROBE_BLOCK;
    if (number < probe_directed_count(p) || block % 2 == 0) return USUAL_MODE;
    return other_modes[block / 2 % (sizeof other_modes / sizeof *other_modes)];
}

/* Half are of the two classes that sweep a transcendental's segments. */
static input_class class_of(rng *r) {
    int64_t pick = rng_between(r, 0, 2 * INPUT_CLASSES - 1);
    return pick < INPUT_CLASSES ? (input_class)pick : pick % 2 ? INPUT_NORMAL : INPUT_WIDE;
}

static void draw_case(uint32_t *words, const probe *p, int64_t number, uint64_t seed) {
    rng r = {seed};
    r.state = rng_bits(&r) ^ number;
    r.state = rng_bits(&r);
    bool is_directed = number < probe_directed_count(p);
    input_class kind = is_directed ? INPUT_SPECIALS : class_of(&r);
    const int64_t picks[PROBE_SOURCES] = {number % SPECIALS, number / SPECIALS % SPECIALS, -1};

    *words++ = mode_of(p, number);
    for (int i = 0; i < PROBE_SOURCES; i++)
        words = fill_operand(words, p->sources[i], &r, kind, is_directed ? (int)picks[i] : -1);
    fill_operand(words, p->result, &r, kind, -1);
}

void probe_cases_draw(const probe_cases *cases, int64_t first, uint64_t seed) {
    for (int i = 0; i < cases->count; i++)
        draw_case(probe_case(cases, i), cases->probe, first + i, seed);
}

/* ---- Comparing ---- */

/* Neighbouring values have neighbouring ranks. */
static uint64_t rank_of(uint64_t element, int bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return element & sign ? sign - (element ^ sign) : sign + element;
}

uint64_t probe_distance(const probe *p, const uint32_t *result, const uint32_t *other) {
    softmma_format format = p->result.format;
    int bits = probe_operand_bits(p->result);
    uint64_t most = 0;
    for (int i = 0; format != SOFTMMA_I32 && i < p->result.count; i++) {
        uint64_t x = element_at(result, bits, i), y = element_at(other, bits, i);
        if (isnan(softmma_decode(format, x)) || isnan(softmma_decode(format, y))) continue;
        x = rank_of(x, bits), y = rank_of(y, bits);
        uint64_t distance = x > y ? x - y : y - x;
        if (distance > most) most = distance;
    }
    return most;
}

bool probe_agrees(const probe *p, const uint32_t *result, const uint32_t *other) {
    if (memcmp(result, other, probe_operand_words(p->result) * sizeof *result) == 0) return true;
    uint64_t distance = p->basis == FROM_BOUNDS ? probe_distance(p, result, other) : 0;
    return distance > 0 && distance <= PROBE_F64_ERROR;
}
