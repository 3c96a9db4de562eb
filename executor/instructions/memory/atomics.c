/* Atomics, for every space. Each is a function from the old value to the new, which a compare and
 * swap of the host's applies. The lanes take their turns in order. */
#include "../halves.h"
#include "access.h"

#include <math.h>

typedef struct operands {
    uint64_t old, data, other; /* `other` is what is compared, or else DS's second datum */
    int bits;
    unsigned denormals; /* the smx_denormals that are kept */
    bool is_gfx12;
} operands;

/* ---- Floats, of whichever width ---- */

static uint64_t sign_of(int bits) {
    return UINT64_C(1) << (bits - 1);
}

static int fraction_bits(int bits) {
    return bits == 16 ? 10 : bits == 32 ? 23 : 52;
}

static uint64_t flushed(uint64_t x, int bits, bool keeps) {
    return keeps || (x & ~sign_of(bits)) >> fraction_bits(bits) ? x : x & sign_of(bits);
}

static double value_of(uint64_t x, int bits) {
    return bits == 16 ? f32_of_f16(x) : bits == 32 ? f32_of_bits(x) : f64_of_bits(x);
}

static uint64_t quiet_bit(int bits) {
    return UINT64_C(1) << (fraction_bits(bits) - 1);
}

/* Two narrower floats' sum rounds the same through f64 as it does directly. */
static uint64_t sum_of(uint64_t a, uint64_t b, int bits, unsigned denormals) {
    bool keeps = denormals & SMX_DENORMAL_INPUTS;
    double x = value_of(flushed(a, bits, keeps), bits), y = value_of(flushed(b, bits, keeps), bits);
    double sum = x + y;
    if (isnan(sum))
        return (isnan(x) ? a : isnan(y) ? b : ones(bits) & -quiet_bit(bits)) | quiet_bit(bits);
    uint64_t rounded = bits == 16   ? f16_of_f32((float)sum, SMX_NEAREST)
                       : bits == 32 ? bits_of_f32((float)sum)
                                    : bits_of_f64(sum);
    return flushed(rounded, bits, denormals & SMX_DENORMAL_RESULTS);
}

static uint64_t sum_of_halves(operands o, bool is_bf16) {
    uint64_t result = 0;
    for (int first = 0; first < 32; first += 16) {
        uint32_t a = field(o.old, first, 16), b = field(o.data, first, 16);
        uint64_t half = is_bf16 ? bf16_of_f32(f32_of_bits(sum_of(a << 16, b << 16, 32, 3)))
                                : sum_of(a, b, 16, 3);
        result |= half << first;
    }
    return result;
}

/* A number beats a NaN, though before gfx12 a signalling NaN beats both. -0 is less than +0. */
static uint64_t extreme(operands o, bool is_least) {
    double old = value_of(o.old, o.bits), data = value_of(o.data, o.bits);
    uint64_t quiet = quiet_bit(o.bits);
    if (!o.is_gfx12 && isnan(old) && !(o.old & quiet)) return o.old | quiet;
    if (!o.is_gfx12 && isnan(data) && !(o.data & quiet)) return o.data | quiet;
    if (isnan(old) || isnan(data)) return !isnan(old) ? o.old : o.data | (isnan(data) ? quiet : 0);
    if (old == data) return is_least ? o.old | o.data : o.old & o.data;
    return (data < old) == is_least ? o.data : o.old;
}

/* Each half is stored if its top bit says so. */
static uint64_t exchange_flagged(operands o) {
    uint64_t tops = o.data & 0x8000000080000000, taken = tops | (tops - (tops >> 31));
    return (o.old & ~taken) | (o.data & taken & ~tops);
}

#define ATOMIC(name, expression)                                                                   \
    static uint64_t name(operands o) {                                                             \
        return expression;                                                                         \
    }
#define SIGNED(x) sign_extend(x, o.bits)

/* clang-format off */
ATOMIC(exchange,       o.data)
ATOMIC(add,            o.old + o.data)
ATOMIC(subtract,       o.old - o.data)
ATOMIC(subtract_from,  o.data - o.old)
ATOMIC(subtract_or_0,  o.old - MIN(o.old, o.data))
ATOMIC(subtract_if,    o.old >= o.data ? o.old - o.data : o.old)
ATOMIC(wrap,           o.old >= o.data ? o.old - o.data : o.old + o.other)
ATOMIC(increment,      o.old >= o.data ? 0 : o.old + 1)
ATOMIC(decrement,      o.old == 0 || o.old > o.data ? o.data : o.old - 1)
ATOMIC(min_unsigned,   MIN(o.old, o.data))
ATOMIC(max_unsigned,   MAX(o.old, o.data))
ATOMIC(min_signed,     MIN(SIGNED(o.old), SIGNED(o.data)))
ATOMIC(max_signed,     MAX(SIGNED(o.old), SIGNED(o.data)))
ATOMIC(both,           o.old & o.data)
ATOMIC(either,         o.old | o.data)
ATOMIC(differ,         o.old ^ o.data)
ATOMIC(mask_or,        (o.old & ~o.data) | o.other)
ATOMIC(swap_if,        o.old == o.other ? o.data : o.old)
ATOMIC(swap_float_if,  value_of(o.old, o.bits) == value_of(o.other, o.bits) ? o.data : o.old)
ATOMIC(add_float,      sum_of(o.old, o.data, o.bits, o.denormals))
ATOMIC(add_f16_pair,   sum_of_halves(o, false))
ATOMIC(add_bf16_pair,  sum_of_halves(o, true))
ATOMIC(min_float,      extreme(o, true))
ATOMIC(max_float,      extreme(o, false))
/* clang-format on */

enum {
    IN_ONE = 1 << 8,  /* `other` follows `data` in the same operand */
    REVERSED = 1 << 9 /* `other` is the first datum */
};

typedef struct atomic {
    const char *names;
    uint64_t (*function)(operands o);
    unsigned flags; /* these, and smx_addressing */
} atomic;

/* The special cases come before the patterns that would match them. */
/* clang-format off */
static const atomic atomics[] = {
    {"*_atomic_add_f?? ds_add_f?? ds_add_rtn_f??",                     add_float},
    {"*_atomic_pk_add_f16 ds_pk_add_f16 ds_pk_add_rtn_f16",            add_f16_pair},
    {"*_atomic_pk_add_bf16 ds_pk_add_bf16 ds_pk_add_rtn_bf16",         add_bf16_pair},
    {"*_atomic_min_*f?? ds_min_f?? ds_min_rtn_f?? ds_min_num_*",       min_float},
    {"*_atomic_max_*f?? ds_max_f?? ds_max_rtn_f?? ds_max_num_*",       max_float},
    {"*_atomic_cmpswap_f32",                                           swap_float_if, IN_ONE},
    {"ds_cmpstore_*f??",                                               swap_float_if},
    {"ds_cmpst_*f??",                                                  swap_float_if, REVERSED},
    {"*_atomic_cmpswap*",                                              swap_if,       IN_ONE},
    {"ds_cmpstore_*",                                                  swap_if},
    {"ds_cmpst_*",                                                     swap_if,       REVERSED},
    {"*_atomic_swap* ds_wrxchg_rtn_* ds_storexchg_rtn_*",              exchange},
    {"ds_wrxchg2_* ds_storexchg_2addr_rtn_*",                          exchange,      TWO_PLACES},
    {"ds_wrxchg2st64_* ds_storexchg_2addr_stride64_*",                 exchange,      TWO_PLACES | STRIDE_64},
    {"ds_condxchg32_rtn_b64",                                          exchange_flagged},
    {"*_atomic_csub_u32 *_sub_clamp_*",                                subtract_or_0},
    {"*_cond_sub_*",                                                   subtract_if},
    {"ds_wrap_rtn_b32",                                                wrap},
    {"*_atomic_add* ds_add_u?? ds_add_rtn_u??",                        add},
    {"*_atomic_sub* ds_sub_u?? ds_sub_rtn_u??",                        subtract},
    {"ds_rsub_u?? ds_rsub_rtn_u??",                                    subtract_from},
    {"*_atomic_inc* ds_inc_u?? ds_inc_rtn_u??",                        increment},
    {"*_atomic_dec* ds_dec_u?? ds_dec_rtn_u??",                        decrement},
    {"*_atomic_umin* *_atomic_min_u?? ds_min_u?? ds_min_rtn_u??",      min_unsigned},
    {"*_atomic_umax* *_atomic_max_u?? ds_max_u?? ds_max_rtn_u??",      max_unsigned},
    {"*_atomic_smin* *_atomic_min_i?? ds_min_i?? ds_min_rtn_i??",      min_signed},
    {"*_atomic_smax* *_atomic_max_i?? ds_max_i?? ds_max_rtn_i??",      max_signed},
    {"*_atomic_and* ds_and_b?? ds_and_rtn_b??",                        both},
    {"*_atomic_or *_atomic_or_* ds_or_b?? ds_or_rtn_b??",              either},
    {"*_atomic_xor* ds_xor_b?? ds_xor_rtn_b??",                        differ},
    {"ds_mskor_*",                                                     mask_or},
};
/* clang-format on */

/* Returns the old value. */
static uint64_t apply(const smx_wave *wave, int lane, const atomic *op, operands o, void *at) {
    if ((uintptr_t)at % (o.bits / 8))
        smx_fault(wave, lane, SMX_BAD_ACCESS, "an atomic's address is no multiple of its %d bytes",
                  o.bits / 8);
    if (o.bits == 64) {
        _Atomic uint64_t *wide = at;
        o.old = *wide;
        while (!atomic_compare_exchange_weak(wide, &o.old, op->function(o))) {
        }
        return o.old;
    }
    _Atomic uint32_t *narrow = at;
    uint32_t old = *narrow;
    do
        o.old = old;
    while (!atomic_compare_exchange_weak(narrow, &old, (uint32_t)op->function(o)));
    return old;
}

/* LDS obeys MODE. Before gfx942, the caches' f32 adders flush. */
static operands prepare(const smx_wave *wave, const smx_step *step) {
    int bits = 32 * step->parameter;
    unsigned kept = step->instruction.encoding == SMX_DS ? smx_denormals_of(wave->mode, bits == 32)
                    : wave->family < SMX_GFX942 && bits == 32
                        ? 0
                        : SMX_DENORMAL_INPUTS | SMX_DENORMAL_RESULTS;
    return (operands){.bits = bits, .denormals = kept, .is_gfx12 = wave->family == SMX_GFX12};
}

/* The word's other bytes are someone else's, and stay as they are. Pairs are forgiven for trying:
 * that is how one half is added, with a zero that may change its neighbour's sign or NaN. */
static uint32_t apply_to_part(smx_wave *wave, int lane, const atomic *op, operands o,
                              _Atomic uint32_t *word) {
    uint32_t others = smx_bits_out_of_reach(wave, (uintptr_t)word, true), old = *word, change;
    bool is_pair = op->function == add_f16_pair || op->function == add_bf16_pair;
    do {
        o.old = old;
        change = old ^ (uint32_t)op->function(o);
        if (change & others && !is_pair)
            smx_fault(wave, lane, SMX_BAD_ACCESS,
                      "an atomic changes 4 bytes at %p, across the end of an allocation",
                      (void *)word);
    } while (!atomic_compare_exchange_weak(word, &old, old ^ (change & ~others)));
    return old;
}

static uint64_t apply_in_lane(smx_wave *wave, int lane, const atomic *op, operands o,
                              const smx_access *access) {
    if (!(access->lanes >> lane & 1)) return 0;
    void *at = smx_host_address(access, lane);
    return access->overhanging >> lane & 1 ? apply_to_part(wave, lane, op, o, at)
                                           : apply(wave, lane, op, o, at);
}

static uint64_t datum(const smx_wave *wave, smx_operand operand, int lane) {
    if (operand.place != SMX_VECTOR) return smx_scalar_or_zero(wave, operand);
    const uint32_t *low = smx_row(wave, operand.index) + lane;
    return *low | (operand.dwords > 1 ? (uint64_t)low[wave->lanes] << 32 : 0);
}

static void run_lanes(smx_wave *wave, const smx_step *step) {
    const atomic *op = step->operation;
    const smx_instruction *instruction = &step->instruction;
    operands o = prepare(wave, step);
    smx_access pieces[2];
    int count = smx_locate(pieces, wave, step, o.bits / 8, true, op->flags | ATOMIC);
    wave->group->has_polled |=
        instruction->encoding != SMX_DS && instruction->dst.place == SMX_VECTOR;

    EACH_LANE (lane, smx_exec(wave)) {
        uint64_t data[] = {datum(wave, instruction->src[SMX_DATA], lane),
                           datum(wave, instruction->src[SMX_DATA1], lane)};
        for (int i = 0; i < count; i++) {
            o.data = data[i], o.other = data[1];
            uint64_t old = apply_in_lane(wave, lane, op, o, &pieces[i]);
            for (int half = 0; instruction->dst.place == SMX_VECTOR && half < o.bits / 32; half++)
                smx_row(wave, instruction->dst.index + i * o.bits / 32 + half)[lane] =
                    old >> 32 * half;
        }
    }
}

static void run_scalar(smx_wave *wave, const smx_step *step) {
    const smx_instruction *instruction = &step->instruction;
    operands o = prepare(wave, step);
    uint64_t allowed, address = smx_scalar_address(wave, step, &allowed), old = 0;
    o.data = datum(wave, instruction->src[SMX_DATA], 0);
    o.other = datum(wave, instruction->src[SMX_DATA1], 0);
    if (allowed >= o.bits / 8u) {
        smx_access access = {{address}, 1, o.bits / 8, .writes = true, .is_atomic = true};
        smx_reach_scalar(wave, &access);
        old = apply(wave, SMX_WHOLE_WAVE, step->operation, o, smx_host_address(&access, 0));
    }
    smx_set_scalar(wave, instruction->dst, old);
    wave->group->has_polled = true;
}

/* Puts what is compared in the second datum. */
static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    const atomic *op = step->operation;
    smx_instruction *instruction = &step->instruction;
    smx_operand *data = &instruction->src[SMX_DATA], first = *data;
    if (op->flags & IN_ONE) {
        data[0].dwords /= 2;
        data[1] = (smx_operand){first.place, data[0].dwords, first.index + data[0].dwords};
        instruction->dst.dwords = MIN(instruction->dst.dwords, data[0].dwords);
    }
    if (op->flags & REVERSED) data[0] = data[1], data[1] = first;
    if (data->dwords != 1 && data->dwords != 2) return "its data";

    step->parameter = data->dwords;
    step->run = instruction->encoding == SMX_SMEM ? run_scalar : run_lanes;
    bool replaces = op->function == exchange,
         compares = op->function == swap_if || op->function == swap_float_if;
    unsigned traits = SMX_STORES | SMX_UPDATES | (replaces ? SMX_REPLACES : 0) |
                      (replaces || compares ? SMX_CONTENDS : 0);
    return instruction->memory.lds ? "its lds" : smx_bind_memory(step, traits);
}

const smx_table smx_atomics = SMX_TABLE(atomics, bind);
