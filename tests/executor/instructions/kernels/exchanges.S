#include "cases.h"

#define PERMUTED(mask) v_xor_b32 v3, mask, v0

CASE(dpp_within_rows)
    v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2]
    PERMUTED(1)
    EXPECT(v1, v3)
    v_mov_b32_dpp v1, v0 row_mirror
    PERMUTED(15)
    EXPECT(v1, v3)
    v_mov_b32_dpp v1, v0 row_half_mirror
    PERMUTED(7)
    EXPECT(v1, v3)
    v_mov_b32_dpp v1, v0 row_ror:3
    EXPECT_LANE(v1, 17, 30)
    v_mov_b32 v1, 99
    v_mov_b32_dpp v1, v0 row_shl:2
    EXPECT_LANE(v1, 13, 15)
    EXPECT_LANE(v1, 14, 99)
    v_or_b32_dpp v1, v0, v1 row_shr:1 bound_ctrl:1
    EXPECT_LANE(v1, 16, 18)
END

CASE(dpp_masks_and_inactive_lanes)
    v_mov_b32 v1, 99
    v_mov_b32_dpp v1, v0 quad_perm:[0,0,0,0] row_mask:0x2 bank_mask:0x4
    EXPECT_LANE(v1, 9, 99)
    EXPECT_LANE(v1, 25, 24)
    EXPECT_LANE(v1, 29, 99)
    v_mov_b32 v2, 99
    MASK(s_mov, EXEC, 1)
    v_mov_b32_dpp v1, v0 row_shl:1
    v_mov_b32_dpp v2, v0 row_shl:1 bound_ctrl:1
    EXPECT(v1, 99)
    EXPECT(v2, 0)
#ifdef RDNA
    v_mov_b32_dpp v1, v0 row_shl:1 fi:1
    EXPECT(v1, 1)
#endif
END

#ifdef CDNA
CASE(dpp_across_rows)
    v_mov_b32 v1, 99
    v_mov_b32_dpp v1, v0 row_bcast:15 row_mask:0xa
    EXPECT_LANE(v1, 20, 15)
    EXPECT_LANE(v1, 40, 99)
    v_mov_b32_dpp v1, v0 row_bcast:31 row_mask:0xc
    EXPECT_LANE(v1, 63, 31)
    v_mov_b32_dpp v1, v0 wave_shr:1
    EXPECT_LANE(v1, 0, 99)
    EXPECT_LANE(v1, 32, 31)
    v_mov_b32_dpp v1, v0 wave_rol:1
    EXPECT_LANE(v1, 63, 0)
END
#else
CASE(rdna_permutations)
    v_mov_b32_dpp v1, v0 dpp8:[7,6,5,4,3,2,1,0]
    PERMUTED(7)
    EXPECT(v1, v3)
    v_mov_b32_dpp v1, v0 row_xmask:9
    PERMUTED(9)
    EXPECT(v1, v3)
    v_mov_b32_dpp v1, v0 row_share:5
    EXPECT_LANE(v1, 30, 21)
    s_mov_b32 s4, 0x76543210
    v_permlanex16_b32 v1, v0, s4, 0xfedcba98
    PERMUTED(16)
    EXPECT(v1, v3)
#if LANES == 64
    v_permlane64_b32 v1, v0
    PERMUTED(32)
    EXPECT(v1, v3)
#endif
END
#endif

#ifdef GFX950
CASE(swaps_of_rows)
    v_mov_b32 v1, v0
    ADD v2, 100, v0
    v_permlane32_swap_b32 v1, v2
    EXPECT_LANE(v1, 1, 1)
    EXPECT_LANE(v1, 33, 101)
    EXPECT_LANE(v2, 1, 33)
    EXPECT_LANE(v2, 33, 133)
END
#endif

CASE(through_lds)
    ds_swizzle_b32 v1, v0 offset:swizzle(SWAP, 16)
    PERMUTED(16)
    EXPECT(v1, v3)
    ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM, 3, 2, 1, 0)
    PERMUTED(3)
    EXPECT(v1, v3)
    v_lshlrev_b32 v2, 2, v0
    ds_bpermute_b32 v1, v2, v0 offset:8
    EXPECT_LANE(v1, 5, 7)
#if LANES == 32 || defined GFX11
    EXPECT_LANE(v1, 31, 1)
#else
    EXPECT_LANE(v1, 31, 33)
#endif
    ds_permute_b32 v1, v2, v0 offset:8
    EXPECT_LANE(v1, 5, 3)
    MASK(s_mov, EXEC, 7)
    ds_bpermute_b32 v1, v2, v0 offset:8
    EXPECT_LANE(v1, 0, 2)
    EXPECT_LANE(v1, 1, 0)
END

CASE(single_lanes)
    v_mbcnt_lo_u32_b32 v1, -1, 0
    v_mbcnt_hi_u32_b32 v1, -1, v1
    EXPECT(v1, v0)
    MASK(s_mov, EXEC, 24)
    v_readfirstlane_b32 s4, v0
    v_writelane_b32 v1, s4, 9
    EXPECT_LANE(v1, 9, 3)
END
