/* Loads and stores, for every space. */
#include "access.h"

/* ---- Whole registers. A lane's are adjacent in memory, and a row apart in the wave. ---- */

typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t two __attribute__((vector_size(16)));

SPECIALIZED void transpose(four x[4]) {
    two low01 = (two)(four){x[0][0], x[1][0], x[0][1], x[1][1]};
    two low23 = (two)(four){x[2][0], x[3][0], x[2][1], x[3][1]};
    two high01 = (two)(four){x[0][2], x[1][2], x[0][3], x[1][3]};
    two high23 = (two)(four){x[2][2], x[3][2], x[2][3], x[3][3]};
    x[0] = (four)(two){low01[0], low23[0]}, x[1] = (four)(two){low01[1], low23[1]};
    x[2] = (four)(two){high01[0], high23[0]}, x[3] = (four)(two){high01[1], high23[1]};
}

SPECIALIZED four read_words(const void *from, int dwords) {
    uint64_t pairs[2] = {0};
    four words;
    memcpy(dwords == 4 ? (void *)&words : pairs, from, 4 * dwords);
    return dwords == 4 ? words : (four)(two){pairs[0], pairs[1]};
}

SPECIALIZED void gather(uint32_t *rows, const smx_access *access, int dwords, int lanes) {
    for (int first = 0; first < lanes; first += 4) {
        four x[4];
        UNROLLED (i, 4)
            x[i] = read_words(smx_host_address(access, first + i), dwords);
        transpose(x);
        UNROLLED (i, dwords)
            *(four *)(rows + i * lanes + first) = x[i];
    }
}

SPECIALIZED void scatter(const smx_access *access, const uint32_t *rows, int dwords, int lanes) {
    for (int first = 0; first < lanes; first += 4) {
        unsigned active = access->lanes >> first & 15;
        four x[4] = {0};
        UNROLLED (i, dwords)
            x[i] = *(const four *)(rows + i * lanes + first);
        transpose(x);
        UNROLLED (i, 4)
            if (active >> i & 1) memcpy(smx_host_address(access, first + i), &x[i], 4 * dwords);
    }
}

/* Stores up to four bytes of each lane's word, from bit `shift` on. */
SPECIALIZED void put_lanes(const smx_access *access, const uint32_t *row, int bytes, unsigned shift,
                           int lanes) {
    uint64_t active = access->lanes;
    for (int first = 0; first < lanes; first += 8, active >>= 8)
        UNROLLED (i, 8)
            if (active >> i & 1)
                memcpy(smx_host_address(access, first + i), &(uint32_t){row[first + i] >> shift},
                       bytes);
}

void smx_point_rest_at_zeros(smx_access *access, int lanes) {
    static const uint32_t zeros[4];
    EACH_LANE (lane, ones(lanes) & ~access->lanes)
        access->at[lane] = (uintptr_t)zeros;
}

void smx_load_rows(uint32_t *rows, smx_access *access, uint64_t exec, int lanes) {
    _Alignas(64) uint32_t space[4 * SMX_MOST_LANES];
    uint32_t *loaded = exec == ones(lanes) ? rows : space;
    int dwords = access->bytes / 4;
    smx_point_rest_at_zeros(access, lanes);
    switch (dwords) {
    case 1:
        for (int first = 0; first < lanes; first += 8)
            UNROLLED (i, 8)
                memcpy(&loaded[first + i], smx_host_address(access, first + i), sizeof *loaded);
        break;
    case 2: gather(loaded, access, 2, lanes); break;
    case 3: gather(loaded, access, 3, lanes); break;
    default: gather(loaded, access, 4, lanes); break;
    }
    for (int i = 0; loaded == space && i < dwords; i++)
        merge_row(rows + i * lanes, space + i * lanes, UINT32_MAX, exec, lanes);
}

void smx_store_rows(const smx_access *access, const uint32_t *rows, int lanes) {
    switch (access->bytes / 4) {
    case 1: put_lanes(access, rows, 4, 0, lanes); break;
    case 2: scatter(access, rows, 2, lanes); break;
    case 3: scatter(access, rows, 3, lanes); break;
    default: scatter(access, rows, 4, lanes); break;
    }
}

/* ---- The operations ---- */

enum {
    STORE = 1 << 8,
    SIGNED = 1 << 9,
    LOW_HALF = 1 << 10, /* of the register */
    HIGH_HALF = 1 << 11,
    BLOCK = 1 << 12
};

typedef struct transfer {
    const char *names;
    unsigned bytes; /* of a lane, in one place */
    unsigned flags; /* these, and smx_addressing */
} transfer;

static int locate(smx_access *pieces, smx_wave *wave, const smx_step *step) {
    const transfer *t = step->operation;
    return smx_locate(pieces, wave, step, t->bytes, t->flags & STORE, t->flags);
}

static void load_pieces(uint32_t *rows, smx_wave *wave, const smx_step *step) {
    smx_access pieces[SMX_MOST_PIECES];
    int count = locate(pieces, wave, step);
    for (int i = 0; i < count; i++)
        smx_load_rows(rows + i * pieces->bytes / 4 * wave->lanes, &pieces[i], smx_exec(wave),
                      wave->lanes);
}

static void load(smx_wave *wave, const smx_step *step) {
    load_pieces(smx_row(wave, step->instruction.dst.index), wave, step);
}

static void store(smx_wave *wave, const smx_step *step) {
    const smx_operand *data = &step->instruction.src[SMX_DATA];
    smx_access pieces[SMX_MOST_PIECES];
    int count = locate(pieces, wave, step);
    for (int i = 0; i < count; i++) {
        unsigned first = data[1].place == SMX_VECTOR ? data[i].index : data->index + i;
        smx_store_rows(&pieces[i], smx_row(wave, first), wave->lanes);
    }
}

static void load_extended(uint32_t *row, smx_wave *wave, const smx_step *step) {
    const transfer *t = step->operation;
    smx_access access;
    locate(&access, wave, step);
    smx_point_rest_at_zeros(&access, wave->lanes);
    for (int lane = 0; t->bytes == 1 && lane < wave->lanes; lane++)
        row[lane] = *(const uint8_t *)smx_host_address(&access, lane);
    for (int lane = 0; t->bytes == 2 && lane < wave->lanes; lane++) {
        uint16_t value;
        memcpy(&value, smx_host_address(&access, lane), sizeof value);
        row[lane] = value;
    }
    uint32_t sign = t->flags & SIGNED ? 1u << (8 * t->bytes - 1) : 0;
    EVERY_LANE (lane, wave->lanes)
        row[lane] = (row[lane] ^ sign) - sign;
}

/* With SRAM ECC, which CDNA has, a load of half a register clears the other half. */
static void load_narrow(smx_wave *wave, const smx_step *step) {
    const transfer *t = step->operation;
    uint32_t row[SMX_MOST_LANES];
    uint32_t own = t->flags & HIGH_HALF ? 0xffff0000 : t->flags & LOW_HALF ? 0xffff : UINT32_MAX;
    unsigned shift = t->flags & HIGH_HALF ? 16 : 0;
    load_extended(row, wave, step);
    EVERY_LANE (lane, wave->lanes)
        row[lane] = row[lane] << shift & own;
    merge_row(smx_row(wave, step->instruction.dst.index), row,
              smx_is_rdna(wave->family) ? own : UINT32_MAX, smx_exec(wave), wave->lanes);
}

static void store_narrow(smx_wave *wave, const smx_step *step) {
    const transfer *t = step->operation;
    const uint32_t *row = smx_row(wave, step->instruction.src[SMX_DATA].index);
    unsigned shift = t->flags & HIGH_HALF ? 16 : 0;
    smx_access access;
    locate(&access, wave, step);
    if (t->bytes == 1)
        put_lanes(&access, row, 1, shift, wave->lanes);
    else
        put_lanes(&access, row, 2, shift, wave->lanes);
}

/* A load to LDS lands long after it starts, and AITER's attention counts on that: it refills a tile
 * that other waves are still reading, with no barrier between. So they get their turn first. */
static bool lets_readers_catch_up(smx_wave *wave, const smx_step *step) {
    if (!wave->has_read_lds) return false;
    wave->has_read_lds = false;
    wave->next = step;
    smx_yield(wave);
    return true;
}

static uint32_t lds_address_in_m0(const smx_wave *wave) {
    uint32_t m0 = wave->s[SMX_M0];
    if (smx_is_lds_mask(m0) || wave->worker->arrays.count) return m0;
    return field(m0, 0, wave->family == SMX_GFX950 ? 18 : 16);
}

/* The lanes' data go one after another, from M0. The instruction's offset counts there too. */
static void load_to_lds(smx_wave *wave, const smx_step *step) {
    if (lets_readers_catch_up(wave, step)) return;
    _Alignas(64) uint32_t rows[4 * SMX_MOST_LANES] = {0};
    unsigned bytes = ((const transfer *)step->operation)->bytes, stride = bytes > 4 ? 16 : 4;
    if (bytes < 4)
        load_extended(rows, wave, step);
    else
        load_pieces(rows, wave, step);

    uint32_t start = lds_address_in_m0(wave) + step->instruction.memory.offset;
    smx_access access = {.lanes = smx_exec(wave), .bytes = MAX(bytes, 4), .writes = true};
    EVERY_LANE (lane, wave->lanes)
        access.at[lane] = start + stride * lane;
    smx_reach_lds(wave, &access);
    smx_store_rows(&access, rows, wave->lanes);
}

/* gfx12 saves and restores up to 32 registers at once. M0 says which. */
static void move_block(smx_wave *wave, const smx_step *step) {
    const transfer *t = step->operation;
    smx_step one = *step;
    smx_access accesses[32];
    uint32_t chosen = wave->s[SMX_M0];
    EACH_LANE (i, chosen) {
        one.instruction.memory.offset = step->instruction.memory.offset + 4 * i;
        locate(&accesses[i], wave, &one);
    }
    EACH_LANE (i, chosen)
        if (t->flags & STORE)
            smx_store_rows(&accesses[i], smx_row(wave, step->instruction.src[SMX_DATA].index + i),
                           wave->lanes);
        else
            smx_load_rows(smx_row(wave, step->instruction.dst.index + i), &accesses[i],
                          smx_exec(wave), wave->lanes);
}

/* clang-format off */
static const transfer transfers[] = {
    {"*_load_dword *_load_lds_dword *_load_b32 *_load_lds_b32 ds_read_b32",            4},
    {"*_load_dwordx2 *_load_b64 ds_read_b64",                                          8},
    {"*_load_dwordx3 *_load_lds_dwordx3 *_load_b96 ds_read_b96",                       12},
    {"*_load_dwordx4 *_load_lds_dwordx4 *_load_b128 ds_read_b128",                     16},
    {"*_load_ubyte *_load_lds_ubyte *_load_u8 *_load_lds_u8 ds_read_u8",               1},
    {"*_load_sbyte *_load_lds_sbyte *_load_i8 *_load_lds_i8 ds_read_i8",               1,  SIGNED},
    {"*_load_ushort *_load_lds_ushort *_load_u16 *_load_lds_u16 ds_read_u16",          2},
    {"*_load_sshort *_load_lds_sshort *_load_i16 *_load_lds_i16 ds_read_i16",          2,  SIGNED},
    {"*_load_ubyte_d16 *_load_d16_u8 ds_*_u8_d16",                                     1,  LOW_HALF},
    {"*_load_sbyte_d16 *_load_d16_i8 ds_*_i8_d16",                                     1,  LOW_HALF | SIGNED},
    {"*_load_short_d16 *_load_d16_b16 ds_*_u16_d16",                                   2,  LOW_HALF},
    {"*_load_ubyte_d16_hi *_load_d16_hi_u8 ds_*_u8_d16_hi",                            1,  HIGH_HALF},
    {"*_load_sbyte_d16_hi *_load_d16_hi_i8 ds_*_i8_d16_hi",                            1,  HIGH_HALF | SIGNED},
    {"*_load_short_d16_hi *_load_d16_hi_b16 ds_*_u16_d16_hi",                          2,  HIGH_HALF},
    {"*_load_addtid_b32 *_load_lds_addtid_b32 ds_read_addtid_b32",                     4,  BY_LANE},
    {"ds_read2_b32 ds_load_2addr_b32",                                                 4,  TWO_PLACES},
    {"ds_read2_b64 ds_load_2addr_b64",                                                 8,  TWO_PLACES},
    {"ds_read2st64_b32 ds_load_2addr_stride64_b32",                                    4,  TWO_PLACES | STRIDE_64},
    {"ds_read2st64_b64 ds_load_2addr_stride64_b64",                                    8,  TWO_PLACES | STRIDE_64},
    {"*_load_block",                                                                   4,  BLOCK},

    {"*_store_dword *_store_b32 ds_write_b32",                                         4,  STORE},
    {"*_store_dwordx2 *_store_b64 ds_write_b64",                                       8,  STORE},
    {"*_store_dwordx3 *_store_b96 ds_write_b96",                                       12, STORE},
    {"*_store_dwordx4 *_store_b128 ds_write_b128",                                     16, STORE},
    {"*_store_byte *_store_b8 ds_write_b8",                                            1,  STORE},
    {"*_store_short *_store_b16 ds_write_b16",                                         2,  STORE},
    {"*_store_byte_d16_hi *_store_d16_hi_b8 ds_*_b8_d16_hi",                           1,  STORE | HIGH_HALF},
    {"*_store_short_d16_hi *_store_d16_hi_b16 ds_*_b16_d16_hi",                        2,  STORE | HIGH_HALF},
    {"*_store_addtid_b32 ds_write_addtid_b32",                                         4,  STORE | BY_LANE},
    {"ds_write2_b32 ds_store_2addr_b32",                                               4,  STORE | TWO_PLACES},
    {"ds_write2_b64 ds_store_2addr_b64",                                               8,  STORE | TWO_PLACES},
    {"ds_write2st64_b32 ds_store_2addr_stride64_b32",                                  4,  STORE | TWO_PLACES | STRIDE_64},
    {"ds_write2st64_b64 ds_store_2addr_stride64_b64",                                  8,  STORE | TWO_PLACES | STRIDE_64},
    {"*_store_block",                                                                  4,  STORE | BLOCK},
};
/* clang-format on */

static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    const transfer *t = step->operation;
    const smx_instruction *instruction = &step->instruction;
    if (instruction->encoding == SMX_SMEM) return "this instruction";
    bool is_store = t->flags & STORE;
    smx_operand data = is_store ? instruction->src[SMX_DATA] : instruction->dst;
    unsigned places = t->flags & BLOCK ? 32 : t->flags & TWO_PLACES && !is_store ? 2 : 1;

    if (instruction->memory.lds) {
        if (t->flags & (STORE | LOW_HALF | HIGH_HALF | BLOCK) || t->bytes == 8) return "its lds";
        step->run = load_to_lds;
    } else if (data.place != SMX_VECTOR || data.dwords != places * ((t->bytes + 3) / 4)) {
        return "its data";
    } else if (t->flags & BLOCK) {
        step->run = move_block;
    } else {
        step->run = t->bytes < 4 ? (is_store ? store_narrow : load_narrow)
                    : is_store   ? store
                                 : load;
    }
    if (t->bytes < 4 && (is_store || t->flags & (LOW_HALF | HIGH_HALF)))
        step->usage.data_bits = ones(is_store ? 8 * t->bytes : 16)
                                << (t->flags & HIGH_HALF ? 16 : 0);
    bool merges = !is_store && t->flags & (LOW_HALF | HIGH_HALF | BLOCK);
    return smx_bind_memory(step, (is_store ? SMX_STORES : 0) | (merges ? SMX_MERGES : 0));
}

const smx_table FOR_THIS_ISA(smx_transfers) = SMX_TABLE(transfers, bind);
