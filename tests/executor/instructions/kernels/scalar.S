#include "cases.h"

CASE(carries_and_overflow)
    s_add_u32 s4, -1, 2
    EXPECT_SCC(1)
    s_addc_u32 s5, 3, 4
    EXPECT(s4, 1)
    EXPECT(s5, 8)
    EXPECT_SCC(0)
    s_sub_u32 s4, 1, 2
    s_subb_u32 s5, 0, 0
    EXPECT(s5, -1)
    EXPECT_SCC(1)
    s_add_i32 s4, 0x7fffffff, 1
    EXPECT_SCC(1)
    s_add_i32 s4, -1, 1
    EXPECT_SCC(0)
    s_movk_i32 s4, 0x8000
    s_addk_i32 s4, 0xffff
    EXPECT(s4, 0xffff7fff)
    s_mulk_i32 s4, 0xfffe
    EXPECT(s4, 0x10002)
    s_lshl4_add_u32 s4, 0x10000001, 2
    EXPECT(s4, 18)
    EXPECT_SCC(1)
    s_mul_hi_i32 s4, -2, 3
    EXPECT(s4, -1)
    s_mul_hi_u32 s4, -2, 3
    EXPECT(s4, 2)
END

CASE(least_and_greatest)
    s_min_i32 s4, -1, 1
    EXPECT(s4, -1)
    EXPECT_SCC(1)
    s_min_u32 s4, -1, 1
    EXPECT(s4, 1)
    EXPECT_SCC(0)
    s_absdiff_i32 s4, 0x80000000, 1
    EXPECT(s4, 0x7fffffff)
    s_cmp_lt_i32 -1, 0
    EXPECT_SCC(1)
    s_cmp_lt_u32 -1, 0
    EXPECT_SCC(0)
END

CASE(fields_of_bits)
    s_mov_b32 s6, 0xf0f01234
    s_bfe_i32 s4, s6, 0x8001c
    EXPECT(s4, -1)
    s_bfe_u32 s4, s6, 0x80004
    EXPECT(s4, 0x23)
    s_bfe_u32 s4, s6, 4
    EXPECT_SCC(0)
    s_bfm_b64 s[4:5], 8, 28
    EXPECT(s4, 0xf0000000)
    EXPECT(s5, 0xf)
    s_brev_b64 s[4:5], s[4:5]
    EXPECT(s4, 0xf0000000)
    s_bitset1_b64 s[4:5], 63
    EXPECT(s5, 0x8000000f)
    s_flbit_i32_b64 s6, 1
    EXPECT(s6, 63)
    s_flbit_i32 s6, -2
    EXPECT(s6, 31)
    s_ff1_i32_b32 s6, 0
    EXPECT(s6, -1)
    s_wqm_b32 s4, 0x0120
    EXPECT(s4, 0x0ff0)
    s_quadmask_b32 s4, 0x0120
    EXPECT(s4, 6)
    s_bitreplicate_b64_b32 s[4:5], 0x10005
    EXPECT(s4, 0x33)
    EXPECT(s5, 3)
END

CASE(wide_constants)
    s_mov_b64 s[4:5], 0x80000000
    EXPECT(s5, 0)
    s_mov_b64 s[4:5], -16
    EXPECT(s5, -1)
    s_mov_b64 s[4:5], 2.0
    EXPECT(s5, 0x40000000)
    s_ashr_i64 s[4:5], s[4:5], 60
    EXPECT(s4, 4)
END

CASE(saving_exec)
    MASK(s_and_saveexec, SAVED, 12)
    s_mov_b32 s4, s92
    v_mov_b32 v1, 7
    MASK(s_mov, EXEC, -1)
    EXPECT(s4, -1)
    EXPECT_LANE(v1, 1, 0)
    EXPECT_LANE(v1, 2, 7)
END

CASE(calls_and_computed_jumps)
    s_mov_b32 s4, 0
    s_call_b64 s[6:7], 2f
    s_getpc_b64 s[8:9]
1:  s_add_u32 s8, s8, 2f - 1b
    s_addc_u32 s9, s9, 0
    s_swappc_b64 s[6:7], s[8:9]
    EXPECT(s4, 2)
END
2:  s_add_u32 s4, s4, 1
    s_setpc_b64 s[6:7]

CASE(relative_moves)
    s_mov_b32 s12, 77
    s_mov_b32 m0, 2
    s_movrels_b32 s4, s10
    s_movreld_b32 s20, s4
    EXPECT(s22, 77)
    v_mov_b32 v12, v0
#ifdef CDNA
    s_set_gpr_idx_on 2, gpr_idx(SRC0, DST)
    v_mov_b32 v20, v10
    s_set_gpr_idx_off
#else
    v_movrelsd_b32 v20, v10
#endif
    EXPECT(v22, v0)
END

#ifdef CDNA
CASE(skipping_vectors)
    v_mov_b32 v1, 1
    s_setvskip 4, 2
    v_mov_b32 v1, 2
    ds_read_b32 v1, v1 offset:65000
    s_mov_b32 s4, 3
    s_setvskip 4, 1
    EXPECT(v1, 1)
    EXPECT(s4, 3)
END
#endif

CASE(what_is_never_reached_may_be_anything)
    s_cmp_eq_u32 0, 0
    s_cbranch_scc1 1f
    .long 0xffffffff
1:  EXPECT_SCC(1)
END

CASE(no_instruction)
    .long 0xffffffff
FAILS(no_instruction, "0xffffffff begins no instruction of gfx")

CASE(wild_jump)
    s_setpc_b64 s[0:1]
FAILS(wild_jump, "not in its code")

CASE(unknown_register)
    s_getreg_b32 s4, hwreg(63)
FAILS(unknown_register, "hardware register 63, which is not modelled")

CASE(abort)
    s_trap 2
FAILS(abort, "kernel abort, block (0, 0, 0), wave 0, lane 0, thread (0, 0, 0): it aborted")
