/* What LLVM's code takes for granted, in forms that few programs lead it to. */
#include "cases.h"

CASE(x_comes_alone_in_a_box)
    v_mbcnt_lo_u32_b32 v1, -1, 0
    v_mbcnt_hi_u32_b32 v1, -1, v1
    v_and_b32 v1, 3, v1
    EXPECT(v0, v1)
END

#ifdef GFX12
/* The groups share a log, so one that is wrong must end the launch. */
CASE(y_comes_alone_in_box_groups)
    s_cmp_eq_u32 ttmp7, 0
    s_cbranch_scc1 1f
    s_trap 2
1:  EXPECT(ttmp9, 0)
END
#endif

CASE(a_pair_of_halves_is_clamped)
    v_mov_b32 v1, 4.0
    v_cvt_pkrtz_f16_f32_e64 v2, v1, 0.5 clamp
    EXPECT(v2, 0x38003c00)
    v_cvt_pkrtz_f16_f32_e64 v2, -v1, v1 clamp
    EXPECT(v2, 0x3c000000)
#ifdef GFX950
    v_cvt_pk_f16_f32 v2, v1, -v1 clamp
    EXPECT(v2, 0x00003c00)
#endif
END

#if defined GFX908 || defined GFX90A
CASE(an_integer_dot_chooses_halves)
    v_mov_b32 v1, 0xfffe0003
    v_mov_b32 v2, 0x0064000a
    v_dot2_i32_i16 v3, v1, v2, 0
    EXPECT(v3, 3 * 10 - 2 * 100)
    v_dot2_i32_i16 v3, v1, v2, 0 op_sel:[1,0,0] op_sel_hi:[0,1,1]
    EXPECT(v3, -2 * 10 + 3 * 100)
    v_dot2_u32_u16 v3, v2, 2, 1 op_sel_hi:[1,0,1] clamp
    EXPECT(v3, 221)
    v_dot2c_i32_i16 v3, v1, v2
    EXPECT(v3, 221 - 170)
END
#endif

CASE(an_inline_factor_of_pk_fmac)
    v_mov_b32 v1, 0x3c003c00
    v_mov_b32 v2, 0
#ifdef RDNA
    v_pk_fmac_f16 v2, 0x40004000, v1 /* which is how LLVM spells the inline 2.0 there */
    EXPECT(v2, 0x40004000)
#else
    v_pk_fmac_f16 v2, 2.0, v1
    EXPECT(v2, 0x00004000)
#endif
END

#if defined CDNA && !defined GFX908
CASE(an_inline_factor_of_two_f32)
    v_mov_b32 v2, 1.0
    v_mov_b32 v3, 2.0
    v_pk_mul_f32 v[4:5], v[2:3], 2.0 op_sel_hi:[1,0]
    EXPECT(v5, 4.0)
    v_pk_mul_f32 v[4:5], v[2:3], 2.0 /* as AMD's simulator, rocjitsu, has it */
    EXPECT(v4, 2.0)
    EXPECT(v5, 4.0)
END
#endif

#ifndef GFX12
/* As the compilers of ROCm 5 find them. */
CASE(apertures_in_a_hardware_register)
    s_mov_b64 s[4:5], src_shared_base
    s_getreg_b32 s6, hwreg(15, 16, 16)
    s_lshl_b32 s6, s6, 16
    EXPECT(s6, s5)
    s_mov_b64 s[4:5], src_private_base
    s_getreg_b32 s6, hwreg(15, 0, 16)
    s_lshl_b32 s6, s6, 16
    EXPECT(s6, s5)
END
#endif

#ifdef GFX950
/* Lane 17 swaps with lane 1, which is inactive. MLIR's amdgpu.permlane_swap gives the rules. */
.macro swap_with_inactive modifiers:vararg
    v_mov_b32 v1, v0
    ADD v2, 100, v0
    s_mov_b64 exec, ~2
    v_permlane16_swap_b32_e64 v1, v2 \modifiers
    s_mov_b64 exec, -1
.endm

CASE(a_swap_heeds_inactive_lanes)
    swap_with_inactive
    EXPECT_LANE(v1, 17, 17)
    EXPECT_LANE(v1, 18, 102)
    swap_with_inactive bound_ctrl:1
    EXPECT_LANE(v1, 17, 0)
    swap_with_inactive fi:1
    EXPECT_LANE(v1, 17, 101)
    EXPECT_LANE(v2, 1, 101)
END
#endif

CASE(its_address_survives_sign_extension)
    s_getpc_b64 s[4:5]
    s_sext_i32_i16 s6, s5
    EXPECT(s6, s5)
END
