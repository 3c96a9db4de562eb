/* The decoder on words that no assembler wrote. */
#include "executor/isa/catalogue.h"
#include "harness.h"
#include "promises.h"

#include <pthread.h>

typedef struct target {
    smx_family family;
    int lanes;
    rng random;
} target;

static const target targets[] = {{SMX_GFX908, 64}, {SMX_GFX90A, 64}, {SMX_GFX942, 64},
                                 {SMX_GFX950, 64}, {SMX_GFX11, 32},  {SMX_GFX11, 64},
                                 {SMX_GFX12, 32},  {SMX_GFX12, 64}};

static void expect_promises_kept(const target *t, const uint32_t words[4], size_t count) {
    const char *broken = broken_promise(t->family, t->lanes, words, count);
    EXPECT(!broken, "family %d, wave%d, %zu of %08x %08x %08x %08x: %s", t->family, t->lanes, count,
           words[0], words[1], words[2], words[3], broken);
}

static void damage_sample(void *user, const smx_sample *sample) {
    target *t = user;
    for (int trial = 0; trial < 40; trial++) {
        uint32_t words[4];
        memcpy(words, sample->words, sizeof words);
        for (int64_t changes = rng_between(&t->random, 1, 3); changes > 0; changes--) {
            int64_t bit = rng_between(&t->random, 0, 8 * sample->decoded.bytes - 1);
            words[bit / 32] ^= (uint32_t)rng_between(&t->random, 0, 255) << bit % 32;
        }
        expect_promises_kept(t, words, trial < 4 ? trial : 4);
    }
}

START_TEST(damaged_instructions_keep_every_promise) {
    target t = targets[_i];
    ck_assert_int_gt(smx_each_opcode(t.family, t.lanes, damage_sample, &t), 1400);
}
END_TEST

START_TEST(random_words_keep_every_promise) {
    target t = targets[_i];
    for (int trial = 0; trial < 50000; trial++) {
        uint64_t bits[2] = {rng_bits(&t.random), rng_bits(&t.random)};
        uint32_t words[4] = {bits[0], bits[0] >> 32, bits[1], bits[1] >> 32};
        expect_promises_kept(&t, words, 4);
    }
}
END_TEST

/* Whether the bit is in the field, from `low`, of a VGPR that the instruction lacks. */
static bool is_unused(smx_operand operand, int low, int bit) {
    return !operand.place && bit >= low && bit < low + 8;
}

/* The bits that mean nothing, and that some assembler sets. */
static bool is_spare(smx_family family, const smx_instruction *instruction, int bit) {
    bool is_gfx12 = family == SMX_GFX12;
    const smx_operand *src = instruction->src;
    switch (instruction->encoding) {
    case SMX_GRAPHICS: return true;
    case SMX_DS:
        return is_unused(src[SMX_DATA], 40, bit) || is_unused(src[SMX_DATA1], 48, bit) ||
               is_unused(instruction->dst, 56, bit);
    case SMX_FLAT:
    case SMX_GLOBAL:
    case SMX_SCRATCH:
        return is_unused(src[SMX_DATA], is_gfx12 ? 55 : 40, bit) ||
               is_unused(instruction->dst, is_gfx12 ? 32 : 56, bit);
    case SMX_VOPD: return is_unused(src[1], 9, bit) || is_unused(instruction[1].src[1], 41, bit);
    case SMX_MUBUF: return is_gfx12 && bit == 55;
    case SMX_VOP3P:
        if (instruction->bytes == 16) return bit == 13 || bit == 14 || (bit >= 50 && bit <= 58);
        if (family == SMX_GFX908 && bit == 15) return strstr(instruction->name, "mfma");
        /* fall through */
    case SMX_VOP3:
        return bit >= 39 && (bit - 39) % 9 == 0 && !instruction->src[(bit - 39) / 9].place;
    default: return false;
    }
}

static void flip_each_bit(void *user, const smx_sample *sample) {
    const target *t = user;
    smx_instruction before[2], after[2];
    int filled = smx_decode(t->family, t->lanes, sample->words, 4, before);
    for (int bit = 0; bit < 8 * sample->decoded.bytes; bit++) {
        smx_sample changed = *sample;
        changed.words[bit / 32] ^= 1u << bit % 32;
        bool same = smx_decode(t->family, t->lanes, changed.words, 4, after) == filled;
        for (int i = 0; same && i < filled; i++)
            same = !first_difference(&before[i], &after[i]);
        EXPECT(!same || is_spare(t->family, before, bit), "family %d drops bit %d of %s", t->family,
               bit, before->name);
    }
}

START_TEST(no_bit_is_dropped) {
    target t = targets[_i];
    smx_each_opcode(t.family, t.lanes, flip_each_bit, &t);
}
END_TEST

static void *decode_endpgm(void *decoded) {
    smx_decode(SMX_GFX12, 64, &(uint32_t){0xbfb00000}, 1, decoded);
    return NULL;
}

START_TEST(threads_may_all_be_first) {
    pthread_t threads[8];
    smx_instruction decoded[COUNT(threads)][2] = {0};
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, decode_endpgm, decoded[i]), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_pstr_eq(decoded[i]->name, "s_endpgm");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, threads_may_all_be_first);
    tcase_add_loop_test(tests, damaged_instructions_keep_every_promise, 0, COUNT(targets));
    tcase_add_loop_test(tests, random_words_keep_every_promise, 0, COUNT(targets));
    tcase_add_loop_test(tests, no_bit_is_dropped, 0, COUNT(targets));
}
