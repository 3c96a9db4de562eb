/* Where buffers and transposing loads find each lane's data. */
#include "cases.h"

#ifdef CDNA
#define FORMAT 0x20000
#define SWIZZLED 1 << 31
#define NO_OFFSET 0
#else
#define FORMAT 0x30004000
#define SWIZZLED 1 << 30
#define NO_OFFSET null
#endif
#define ADDS_LANE 1 << 23

/* Each word of the data becomes its own number, and s[4:7] a buffer on it with these fields. */
.macro buffer second, last
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, v0
    .rept 1024 / LANES
    global_store_dword v1, v2, s[0:1]
    ADD v1, 4 * LANES, v1
    ADD v2, LANES, v2
    .endr
    wait
    s_mov_b32 s4, s0
    s_or_b32 s5, s1, \second
    s_mov_b32 s6, 4096
    s_mov_b32 s7, \last
    v_lshlrev_b32 v1, 2, v0
.endm

CASE(swizzling_needs_an_index)
    buffer (SWIZZLED | 32 << 16), FORMAT
    buffer_load_dword v2, v1, s[4:7], NO_OFFSET offen
    EXPECT(v2, v0)
END

/* Eight records of eight words lie together, word by word. */
CASE(swizzling_by_lane)
#ifdef CDNA
    buffer (SWIZZLED | 32 << 16), (ADDS_LANE)
#else
    buffer (SWIZZLED | 32 << 16), (ADDS_LANE | FORMAT)
#endif
    buffer_load_dwordx2 v[2:3], off, s[4:7], NO_OFFSET offset:4
    EXPECT_LANE(v2, 5, 8 + 5)
    EXPECT_LANE(v3, 5, 16 + 5)
    EXPECT_LANE(v2, 10, 64 + 8 + 2)
END

CASE(an_index_replaces_the_lane)
    buffer (8 << 16), (ADDS_LANE | FORMAT)
    v_mov_b32 v1, 3
    buffer_load_dword v2, v1, s[4:7], NO_OFFSET idxen
    EXPECT(v2, 6)
END

CASE(no_format_is_no_buffer)
#ifdef CDNA
    buffer 0, 0
#else
    buffer 0, (ADDS_LANE | 3 << 28)
#endif
    buffer_load_dword v2, v1, s[4:7], NO_OFFSET offen
    EXPECT(v2, 0)
END

#ifdef GFX12
CASE(scaled_stride)
    buffer (8 << 16), (FORMAT | 1 << 18)
    buffer_load_dword v2, v0, s[4:7], null idxen
FAILS(scaled_stride, "scaled stride")

/* Lane i reads words 4i to 4i + 3, whose upper halves are zero. Eight lanes make a tile. */
CASE(transposed_halves)
    buffer 0, 0
    v_lshlrev_b32 v1, 4, v0
#if LANES == 32
    global_load_tr_b128 v[2:5], v1, s[0:1]
    EXPECT_LANE(v5, 10, 61 << 16 | 57)
#else
    global_load_tr_b128 v[2:3], v1, s[0:1]
    EXPECT_LANE(v3, 42, 61 << 16 | 57)
#endif
    EXPECT_LANE(v2, 10, 37 << 16 | 33)
    EXPECT_LANE(v2, 11, 0)
END

/* hipBLASLt's fp8 kernels have lane i read eight bytes of row 4 (i / 8) + i % 4, from the right
 * half if i & 4. They then multiply lane j's as column j % 16, from row 8 (j / 16) on. */
CASE(transposed_bytes)
    buffer 0, 0
    v_lshlrev_b32 v1, 3, v0
#if LANES == 32
    global_load_tr_b64 v[2:3], v1, s[0:1]
    EXPECT_LANE(v3, 12, 0x1f1d1b19)
#else
    global_load_tr_b64 v2, v1, s[0:1]
    EXPECT_LANE(v2, 44, 0x1f1d1b19)
#endif
    EXPECT_LANE(v2, 12, 0x0f0d0b09)
    EXPECT_LANE(v2, 20, 0x27252321)
END
#endif

#ifdef GFX950
/* The first element that a lane reads is its own number, and the rest are zero. In every width, a
 * tile is that of 16 neighbouring lanes, as AMD's rocRoller has it. */
.macro numbered_rows mask
    v_lshlrev_b32 v1, 4, v0
    v_and_b32 v4, \mask, v0
    .irp zero, v5, v6, v7
    v_mov_b32 \zero, 0
    .endr
    ds_write_b128 v1, v[4:7]
.endm

CASE(transposed_in_8_bits)
    numbered_rows 0xff
    ds_read_b64_tr_b8 v[2:3], v1
    EXPECT_LANE(v2, 16, 0x16141210)
    EXPECT_LANE(v3, 24, 0x1f1d1b19)
    EXPECT_LANE(v2, 17, 0)
END

CASE(transposed_in_6_bits)
    numbered_rows 0x3f
    ds_read_b96_tr_b6 v[2:4], v1
    EXPECT_LANE(v2, 0, 1 << 30 | 4 << 24 | 3 << 18 | 2 << 12 | 1 << 6)
    EXPECT_LANE(v4, 16, 31 << 26 | 30 << 20 | 29 << 14 | 28 << 8 | 27 << 2 | 26 >> 4)
    EXPECT_LANE(v2, 17, 0)
END

CASE(transposed_in_4_bits)
    numbered_rows 0xf
    ds_read_b64_tr_b4 v[2:3], v1
    EXPECT_LANE(v2, 16, 0x76543210)
    EXPECT_LANE(v3, 16, 0xfedcba98)
    EXPECT_LANE(v2, 17, 0)
END
#endif
