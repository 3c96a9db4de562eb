#include "cases.h"

CASE(signs_and_clamp)
    v_mov_b32 v1, -2.0
    v_add_f32_e64 v2, |v1|, -v1
    EXPECT(v2, 4.0)
    v_mul_f32_e64 v2, v1, v1 clamp
    EXPECT(v2, 1.0)
    v_mov_b32 v3, 0x7fc00000
    v_add_f32_e64 v2, v3, v1 clamp
    EXPECT(v2, 0)
    v_add_f64 v[2:3], -4.0, 1.0
    v_add_f64 v[2:3], -v[2:3], |v[2:3]|
    EXPECT(v3, 0x40180000)
    v_mov_b32 v4, -3
    ADD v2, v4, 5 clamp
    EXPECT(v2, -1)
END

CASE(omod_needs_its_mode)
    v_add_f32_e64 v1, 1.0, 1.0 mul:2
#ifdef GFX12
    EXPECT(v1, 4.0)
#else
    EXPECT(v1, 2.0)
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0
    v_add_f32_e64 v1, 1.0, 1.0 div:2
    EXPECT(v1, 1.0)
#endif
END

CASE(rounding_modes)
    v_mov_b32 v1, 0x33000000 /* 2^-25 */
    v_add_f32 v2, 1.0, v1
    EXPECT(v2, 1.0)
    s_setreg_imm32_b32 hwreg(1, 0, 2), 1
    v_add_f32 v2, 1.0, v1
    EXPECT(v2, 0x3f800001)
    v_rndne_f32 v2, 0.5
    EXPECT(v2, 0)
    s_setreg_imm32_b32 hwreg(1, 0, 4), 0xe /* down in f32, inward in the others */
    v_sub_f32 v2, 1.0, v1
    EXPECT(v2, 0x3f7fffff)
    v_mov_b32 v2, 0
    v_cvt_f16_f32 v2, 0x7f000000
    EXPECT(v2, 0x7bff)
    s_setreg_imm32_b32 hwreg(1, 0, 4), 0
    v_add_f32 v2, 1.0, v1
    EXPECT(v2, 1.0)
END

CASE_THAT_FLUSHES(denormal_modes)
    v_mov_b32 v1, 0x80000003
    v_mul_f32 v2, 2.0, v1
    EXPECT(v2, 0x80000000)
    v_cmp_eq_f32 VCC, 0, v1
    EXPECT(vcc_lo, -1)
    v_mov_b32 v2, v1
    EXPECT(v2, 0x80000003)
    s_setreg_imm32_b32 hwreg(1, 4, 2), 3
    v_mul_f32 v2, 2.0, v1
    EXPECT(v2, 0x80000006)
    v_mov_b32 v2, 0
    v_add_f16 v2, 1, v2
    EXPECT(v2, 0)
END

CASE(overflow_of_f16)
    v_mov_b32 v2, 0
    s_setreg_imm32_b32 hwreg(1, 23, 1), 1
    v_cvt_f16_f32 v2, 0x7f000000
    EXPECT(v2, 0x7bff)
    v_cvt_f16_f32 v2, 0x7f800000
    EXPECT(v2, 0x7c00)
END

CASE(nans_are_the_same_on_any_host)
    v_mov_b32 v1, 0x7f800000
    v_sub_f32 v2, v1, v1
    EXPECT(v2, 0xffc00000)
    v_mov_b32 v3, 0x7f800001
    v_mov_b32 v4, 0xffc00002
    v_add_f32 v2, v3, v4
    EXPECT(v2, 0x7fc00001)
    v_mul_f32 v2, v4, v3
    EXPECT(v2, 0xffc00002)
END

CASE(the_other_half)
    v_mov_b32 v1, 0x3c00
    v_mov_b32 v2, 0xaaaabbbb
    v_add_f16 v2, v1, v1
#ifdef CDNA
    EXPECT(v2, 0x4000)
#else
    EXPECT(v2, 0xaaaa4000)
#endif
    v_mov_b32 v2, 0xaaaabbbb
    v_fma_f16 v2, v1, v1, v1
    EXPECT(v2, 0xaaaa4000)
    v_fma_f16 v2, v2, v2, v1 op_sel:[0,0,0,1]
    EXPECT(v2, 0x45004000)
END

CASE(packed_halves)
    v_mov_b32 v1, 0x40003c00 /* 2, 1 */
    v_mov_b32 v2, 0x48004400 /* 8, 4 */
    v_pk_add_f16 v3, v1, v2
    EXPECT(v3, 0x49004500)
    v_pk_add_f16 v3, v1, v2 op_sel:[1,0] op_sel_hi:[0,0] neg_lo:[0,1] neg_hi:[1,0]
    EXPECT(v3, 0x4200c000)
    v_pk_mul_f16 v3, v1, 2.0 op_sel_hi:[1,0]
    EXPECT(v3, 0x44004000)
    v_mov_b32 v4, 0x7ff08001
    v_pk_add_i16 v3, v4, v4 clamp
    EXPECT(v3, 0x7fff8000)
    v_fma_mix_f32 v3, v1, 4.0, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]
    EXPECT(v3, 4.0)
    v_fma_mixhi_f16 v1, v3, v3, 0
    EXPECT(v1, 0x4c003c00)
#if defined CDNA && !defined GFX908
    v_mov_b32 v4, 1.0
    v_mov_b32 v5, 2.0
    v_pk_mul_f32 v[4:5], v[4:5], v[4:5] op_sel:[1,1] op_sel_hi:[0,1] neg_hi:[1,0]
    EXPECT(v4, 4.0)
    EXPECT(v5, -2.0)
    v_pk_mov_b32 v[4:5], v[4:5], v[4:5] op_sel:[1,0]
    EXPECT(v4, -2.0)
    EXPECT(v5, 4.0)
#endif
END

#ifdef CDNA
CASE(sdwa)
    v_mov_b32 v1, 0x11f23344
    v_mov_b32 v2, -1
    v_mov_b32_sdwa v2, sext(v1) src0_sel:BYTE_2
    EXPECT(v2, -14)
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
    EXPECT(v2, 0xffff11f2)
    v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2
    EXPECT(v2, 0xfffff200)
    v_add_u32_sdwa v2, v1, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:BYTE_0
    EXPECT(v2, 0x33880000)
    v_mov_b32 v3, 0xc0000000
    v_cvt_f32_f16_sdwa v2, |v3| src0_sel:WORD_1
    EXPECT(v2, 2.0)
END
#else
CASE(dual_halves_read_before_they_write)
#if LANES == 32
    v_mov_b32 v2, 1.0
    v_mov_b32 v3, 2.0
    v_dual_fmac_f32 v2, v3, v3 :: v_dual_add_f32 v3, v2, v2
    EXPECT(v2, 0x40a00000)
    EXPECT(v3, 2.0)
    v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
    EXPECT(v3, 0x40a00000)
#endif
    EXPECT_LANE(v0, 3, 3)
END
#endif

CASE(carries_and_masks)
    v_mov_b32 v1, -2
    MASK(s_mov, EXEC, 15)
    v_add_co_u32 v2, VCC, v0, v1
    MASK(s_mov, EXEC, -1)
    EXPECT(vcc_lo, 12)
#ifdef CDNA
    v_addc_co_u32 v2, VCC, 0, v0, VCC
    v_cmpx_gt_u32 VCC, 5, v0
#else
    v_add_co_ci_u32 v2, VCC, 0, v0, VCC
    v_cmpx_gt_u32 5, v0
#endif
    EXPECT(exec_lo, 31)
    EXPECT_LANE(v2, 1, 1)
    EXPECT_LANE(v2, 3, 4)
END
