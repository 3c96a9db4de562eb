/* What AMD's libraries and Triton do on purpose, though it looks like a mistake. */
#include "cases.h"

#define TENSILE_MASK 0xf00000
#define TRITON_MASK 0x7fffffff

/* Word i of LDS becomes 100 + i. v1 is the address of a lane's word, and v2 its value. */
.macro fill_lds
    v_lshlrev_b32 v1, 2, v0
    ADD v2, 100, v0
    ds_write_b32 v1, v2
.endm

/* v3 is v1 in the first four lanes, and `mask` in the rest. */
.macro mask_most_lanes mask
    v_mov_b32 v3, \mask
    v_cmp_gt_u32 VCC, 4, v0
    v_cndmask_b32 v3, v3, v1, VCC
.endm

CASE(a_masked_lane_reads_zeros_from_lds)
    fill_lds
    mask_most_lanes TENSILE_MASK
    v_mov_b32 v4, -1
    v_mov_b32 v5, -1
    ds_read2_b32 v[4:5], v3 offset0:1 offset1:2
    EXPECT_LANE(v4, 3, 104)
    EXPECT_LANE(v5, 3, 105)
    EXPECT_LANE(v4, 4, 0)
    EXPECT_LANE(v5, 4, 0)
    mask_most_lanes TRITON_MASK
    ds_read_u8 v2, v3 offset:4
    EXPECT_LANE(v2, 3, 104)
    EXPECT_LANE(v2, 4, 0)
END

CASE(a_masked_lane_writes_nothing_to_lds)
    fill_lds
    mask_most_lanes TENSILE_MASK
    ds_write_b32 v3, v0
    ds_add_rtn_u32 v2, v3, v0
    EXPECT_LANE(v2, 3, 3)
    EXPECT_LANE(v2, 4, 0)
    ds_read_b32 v2, v1
    EXPECT_LANE(v2, 0, 0)
    EXPECT_LANE(v2, 3, 6)
    EXPECT_LANE(v2, 4, 104)
END

CASE(a_flat_address_masks_lds_too)
    fill_lds
    mask_most_lanes TENSILE_MASK
    s_mov_b64 s[4:5], src_shared_base
    v_mov_b32 v4, v3
    v_mov_b32 v5, s5
    flat_store_dword v[4:5], v0
    flat_load_dword v2, v[4:5]
    EXPECT_LANE(v2, 3, 3)
    EXPECT_LANE(v2, 4, 0)
END

CASE(a_stray_lane_among_masked_ones)
    v_mov_b32 v1, 4096
    mask_most_lanes TENSILE_MASK
    ds_read_b32 v2, v3
    EXPECT(v2, 0)
FAILS(a_stray_lane_among_masked_ones, "offset 4096 of shared memory")

CASE(a_negative_address_is_no_mask)
    v_mov_b32 v1, -4
    ds_read_b32 v2, v1
    EXPECT(v2, 0)
FAILS(a_negative_address_is_no_mask, "of shared memory")

/* ---- An atomic of 16 bits works on a whole word. run.c has 4 bytes at 2 past this one. ---- */

#define SHARED_WORD 4096 + 2048

#ifdef GFX12
#define RETURNING th:TH_ATOMIC_RETURN
#elif defined GFX942 || defined GFX950
#define RETURNING sc0
#else
#define RETURNING glc
#endif

CASE(a_word_may_overhang_its_allocation)
    MASK(s_mov, EXEC, 1)
    v_mov_b32 v1, SHARED_WORD
    v_mov_b32 v2, 0x12340000
    v_mov_b32 v3, 0
    global_atomic_cmpswap v4, v1, v[2:3], s[0:1] RETURNING
    EXPECT(v4, 0)
    v_mov_b32 v2, 0x5678
    global_atomic_or v1, v2, s[0:1] offset:4
    wait
    global_load_dword v4, v1, s[0:1]
    EXPECT(v4, 0x12340000)
    global_load_dword v4, v1, s[0:1] offset:4
    EXPECT(v4, 0x5678)
END

#if defined GFX90A || defined GFX942 || defined GFX950 || defined GFX12
CASE(a_pair_leaves_the_overhang_alone)
    MASK(s_mov, EXEC, 1)
    v_mov_b32 v1, SHARED_WORD + 4
    v_mov_b32 v2, 0x3c003c00
    global_atomic_pk_add_f16 v1, v2, s[0:1]
    wait
    global_load_dword v4, v1, s[0:1]
    EXPECT(v4, 0x3c00)
END
#endif

CASE(a_word_may_overhang_odd_lds)
    MASK(s_mov, EXEC, 1)
    v_mov_b32 v1, 4096
    v_mov_b32 v2, 20
    ds_write_b16 v1, v2
    ds_add_u32 v1, v2
    ds_read_b32 v2, v1
    wait
    v_and_b32 v2, 0xffff, v2
    EXPECT(v2, 40)
END

CASE(a_store_overhangs_odd_lds)
    v_mov_b32 v1, 4096
    ds_write_b32 v1, v0
FAILS(a_store_overhangs_odd_lds, "which has 4098")

CASE(an_atomic_changes_the_overhang)
    v_mov_b32 v1, SHARED_WORD + 4
    v_mov_b32 v2, 0x10000
    global_atomic_add v1, v2, s[0:1]
FAILS(an_atomic_changes_the_overhang, "across the end")

CASE(a_store_overhangs)
    v_mov_b32 v1, SHARED_WORD + 4
    global_store_dword v1, v0, s[0:1]
FAILS(a_store_overhangs, "across the end")

CASE(a_fault_names_the_nearest_allocation)
    v_mov_b32 v1, 0
    global_load_dword v2, v1, s[0:1]
    v_mov_b32 v1, SHARED_WORD + 8
    global_load_dword v2, v1, s[0:1]
    EXPECT(v2, 0)
FAILS(a_fault_names_the_nearest_allocation, ", 2 bytes past the end of an allocation of 4")

CASE(an_unaligned_load_overhangs)
    v_mov_b32 v1, SHARED_WORD + 3
    global_load_dword v2, v1, s[0:1]
    EXPECT(v2, 0)
FAILS(an_unaligned_load_overhangs, "across the end")

#ifdef CDNA
/* The data are zeros. */
.macro load_to_lds
    s_mov_b64 s[4:5], s[0:1]
    s_mov_b32 s6, 4096
    s_mov_b32 s7, 0x20000
    buffer_load_dword v1, s[4:7], 0 offen lds
.endm

CASE(m0_masks_a_load_to_lds)
    fill_lds
    s_mov_b32 m0, TRITON_MASK
    load_to_lds
    wait
    ds_read_b32 v3, v1
    EXPECT(v3, v2)
END

/* Each wave reads another's words, and at once starts to replace its own. */
CASE(a_load_to_lds_lands_after_the_reads_of_other_waves)
    fill_lds
    v_readfirstlane_b32 s8, v1
    s_mov_b32 m0, s8
    v_xor_b32 v3, 64, v0
    v_lshlrev_b32 v4, 2, v3
    ADD v3, 100, v3
    wait
    barrier
    ds_read_b32 v5, v4
    load_to_lds
    EXPECT(v5, v3)
    barrier
    ds_read_b32 v5, v4
    EXPECT(v5, 0)
END
#endif

#ifdef GFX950
CASE(a_masked_transpose_reads_zeros)
    v_mov_b32 v1, TENSILE_MASK
    v_mov_b32 v2, -1
    ds_read_b64_tr_b16 v[2:3], v1
    EXPECT(v2, 0)
END
#endif

#ifdef GFX11
/* Each output is 5 + 16 * -1 * 2. */
CASE(an_integer_c_may_be_marked_as_signed)
    .irp r, 1, 2, 3, 4
    v_mov_b32 v\r, -1
    v_mov_b32 v1\r, 0x02020202
    .endr
    .irp r, 0, 1, 2, 3, 4, 5, 6, 7
    v_mov_b32 v2\r, 5
    .endr
    v_wmma_i32_16x16x16_iu8 v[20:19 + 256 / LANES], v[1:4], v[11:14], v[20:19 + 256 / LANES] neg_lo:[1,1,1]
    EXPECT(v20, -27)
END
#endif
