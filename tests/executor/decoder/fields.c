/* What the decoder puts in each field. LLVM 22 pairs the words with the text, and the fields are
 * what instruction.h asks for it. */
#include "harness.h"
#include "promises.h"

#define S(first, dwords) {SMX_SCALAR, dwords, first}
#define V(first, dwords) {SMX_VECTOR, dwords, first}
#define A(first, dwords) {SMX_VECTOR, dwords, SMX_FIRST_AGPR + (first)}
#define INLINE(code, dwords) {SMX_INLINE, dwords, code}
#define LITERAL {SMX_LITERAL, 1}
#define NUL {SMX_NULL, 1}

typedef struct example {
    smx_family family;
    int lanes;
    uint32_t words[4];
    const char *text;
    smx_instruction expected[2];
} example;

/* clang-format off */
static const example examples[] = {
    {SMX_GFX942, 64, {0x8001ff7c, 0x12345}, "s_add_u32 s1, m0, 0x12345",
     {{"s_add_u32", SMX_SOP2, 8, .dst = S(1, 1), .src = {S(SMX_M0, 1), LITERAL}, .literal = 0x12345}}},
    {SMX_GFX11, 32, {0x807cfd7d}, "s_add_u32 null, m0, src_scc",
     {{"s_add_u32", SMX_SOP2, 4, .dst = NUL, .src = {S(SMX_M0, 1), {SMX_SPECIAL, 1, SMX_SCC}}}}},
    {SMX_GFX12, 32, {0xa3010302, 0x40490fdb}, "s_fmamk_f32 s1, s2, 0x40490fdb, s3",
     {{"s_fmamk_f32", SMX_SOP2, 8, .dst = S(1, 1), .src = {S(2, 1), LITERAL, S(3, 1)},
       .literal = 0x40490fdb}}},
    {SMX_GFX942, 64, {0xb4078001}, "s_cmpk_eq_u32 s7, 0x8001",
     {{"s_cmpk_eq_u32", SMX_SOPK, 4, .src = {S(7, 1)}, .immediate = 0x8001}}},
    {SMX_GFX942, 64, {0xb7078001}, "s_addk_i32 s7, 0x8001",
     {{"s_addk_i32", SMX_SOPK, 4, .dst = S(7, 1), .immediate = 0x8001}}},
    {SMX_GFX942, 64, {0xba000901, 3}, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3",
     {{"s_setreg_imm32_b32", SMX_SOPK, 8, .src = {LITERAL}, .literal = 3, .immediate = 0x901}}},
    {SMX_GFX942, 64, {0xbeee206a}, "s_and_saveexec_b64 ttmp[2:3], vcc",
     {{"s_and_saveexec_b64", SMX_SOP1, 4, .dst = S(SMX_FIRST_TTMP + 2, 2), .src = {S(SMX_VCC, 2)}}}},
    {SMX_GFX11, 32, {0xbe824d83}, "s_sendmsg_rtn_b64 s[2:3], sendmsg(MSG_RTN_GET_REALTIME)",
     {{"s_sendmsg_rtn_b64", SMX_SOP1, 4, .dst = S(2, 2), .immediate = 131}}},

    {SMX_GFX942, 64, {0x380206d0}, "v_addc_co_u32_e32 v1, vcc, -16, v3, vcc",
     {{"v_addc_co_u32", SMX_VOP2, 4, .dst = V(1, 1), .carry = S(SMX_VCC, 2),
       .src = {INLINE(208, 1), V(3, 1), S(SMX_VCC, 2)}}}},
    {SMX_GFX11, 32, {0x400206f0}, "v_add_co_ci_u32_e32 v1, vcc_lo, 0.5, v3, vcc_lo",
     {{"v_add_co_ci_u32", SMX_VOP2, 4, .dst = V(1, 1), .carry = S(SMX_VCC, 1),
       .src = {INLINE(240, 1), V(3, 1), S(SMX_VCC, 1)}}}},
    {SMX_GFX11, 64, {0x400206f0}, "v_add_co_ci_u32_e32 v1, vcc, 0.5, v3, vcc",
     {{"v_add_co_ci_u32", SMX_VOP2, 4, .dst = V(1, 1), .carry = S(SMX_VCC, 2),
       .src = {INLINE(240, 1), V(3, 1), S(SMX_VCC, 2)}}}},
    {SMX_GFX11, 32, {0x58020702, 0x40490fdb}, "v_fmamk_f32 v1, v2, 0x40490fdb, v3",
     {{"v_fmamk_f32", SMX_VOP2, 8, .dst = V(1, 1), .src = {V(2, 1), LITERAL, V(3, 1)},
       .literal = 0x40490fdb}}},
    {SMX_GFX11, 32, {0x7d220602}, "v_cmpx_lt_f32_e32 s2, v3",
     {{"v_cmpx_lt_f32", SMX_VOPC, 4, .src = {S(2, 1), V(3, 1)}}}},
    {SMX_GFX942, 64, {0x7ce20802}, "v_cmpx_lt_f64_e32 vcc, s[2:3], v[4:5]",
     {{"v_cmpx_lt_f64", SMX_VOPC, 4, .dst = S(SMX_VCC, 2), .src = {S(2, 2), V(4, 2)}}}},
    {SMX_GFX11, 32, {0x65030702}, "v_add_f16_e32 v1.h, v2.l, v3.h",
     {{"v_add_f16", SMX_VOP2, 4, .dst = V(1, 1), .src = {V(2, 1), V(3, 1)}, .alu.op_sel = 8 | 2}}},
    {SMX_GFX11, 32, {0xd53248c8, 0x207c9}, "v_add_f16_e64 v200.h, v201.h, v3.l op_sel:[1,0,1]",
     {{"v_add_f16", SMX_VOP3, 8, .dst = V(200, 1), .src = {V(201, 1), V(3, 1)}, .alu.op_sel = 8 | 1}}},
    {SMX_GFX942, 64, {0xd1cb8601, 0xbc100702}, "v_fma_f32 v1, -v2, |s3|, -|v4| clamp div:2",
     {{"v_fma_f32", SMX_VOP3, 8, .dst = V(1, 1), .src = {V(2, 1), S(3, 1), V(4, 1)},
       .alu = {.neg = 5, .abs = 6, .omod = 3, .clamp = true}}}},
    {SMX_GFX942, 64, {0xd1e80402, 0x4200f06}, "v_mad_u64_u32 v[2:3], s[4:5], v6, s7, v[8:9]",
     {{"v_mad_u64_u32", SMX_VOP3, 8, .dst = V(2, 2), .carry = S(4, 2),
       .src = {V(6, 1), S(7, 1), V(8, 2)}}}},
    {SMX_GFX950, 64, {0xd2340501, 0x8c120702}, "v_bitop3_b32 v1, v2, v3, v4 bitop3:0x6c",
     {{"v_bitop3_b32", SMX_VOP3, 8, .dst = V(1, 1), .src = {V(2, 1), V(3, 1), V(4, 1)},
       .alu = {.omod = 1, .abs = 5, .neg = 4}}}},

    {SMX_GFX942, 64, {0x680206f9, 0x840a0d02},
     "v_add_u32_sdwa v1, sext(v2), s3 dst_sel:WORD_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 "
     "src1_sel:WORD_0",
     {{"v_add_u32", SMX_VOP2, 8, .dst = V(1, 1), .src = {V(2, 1), S(3, 1)},
       .alu = {.extension = SMX_SDWA,
               .sdwa = {{SMX_BYTE_0 + 2, SMX_WORD_0}, SMX_WORD_1, SMX_UNUSED_SEXT, .sext = 1}}}}},
    {SMX_GFX942, 64, {0x7c8206f9, 0x16058402},
     "v_cmp_lt_f32_sdwa s[4:5], v2, -v3 src0_sel:WORD_1 src1_sel:DWORD",
     {{"v_cmp_lt_f32", SMX_VOPC, 8, .dst = S(4, 2), .src = {V(2, 1), V(3, 1)},
       .alu = {.neg = 2, .extension = SMX_SDWA, .sdwa = {{SMX_WORD_1, SMX_DWORD}, SMX_DWORD}}}}},
    {SMX_GFX942, 64, {0x20206fa, 0xa5991302},
     "v_add_f32_dpp v1, -v2, |v3| row_shr:3 row_mask:0xa bank_mask:0x5 bound_ctrl:1",
     {{"v_add_f32", SMX_VOP2, 8, .dst = V(1, 1), .src = {V(2, 1), V(3, 1)},
       .alu = {.neg = 1, .abs = 2, .extension = SMX_DPP16,
               .dpp = {0x113, .row_mask = 10, .bank_mask = 5, .bound_ctrl = true}}}}},
    {SMX_GFX12, 32, {0xd6130001, 0x41006ea, 0x5397702},
     "v_fma_f32_e64_dpp v1, v2, s3, v4 dpp8:[7,6,5,4,3,2,1,0] fi:1",
     {{"v_fma_f32", SMX_VOP3, 12, .dst = V(1, 1), .src = {V(2, 1), S(3, 1), V(4, 1)},
       .alu = {.extension = SMX_DPP8, .dpp = {001234567, .fetch_inactive = true}}}}},

    {SMX_GFX942, 64, {0xd3b04c02, 0x53c80d04},
     "v_pk_fma_f32 v[2:3], v[4:5], s[6:7], 1.0 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_lo:[0,1,0] "
     "neg_hi:[0,0,1]",
     {{"v_pk_fma_f32", SMX_VOP3P, 8, .dst = V(2, 2), .src = {V(4, 2), S(6, 2), INLINE(242, 2)},
       .alu = {.op_sel = 1, .op_sel_hi = 6, .neg = 2, .abs = 4}}}},
    {SMX_GFX908, 64, {0xd3c21a04, 0xb4220501},
     "v_mfma_f32_4x4x1f32 a[4:7], v1, a2, a[8:11] cbsz:2 abid:3 blgp:5",
     {{"v_mfma_f32_4x4x1f32", SMX_VOP3P, 8, .dst = A(4, 4), .src = {V(1, 1), A(2, 1), A(8, 4)},
       .alu = {.cbsz = 2, .abid = 3, .blgp = 5}}}},
    {SMX_GFX942, 64, {0xd3e28804, 0x14161102},
     "v_smfmac_f32_16x16x32_f16 a[4:7], v[2:3], a[8:11], v5 abid:1",
     {{"v_smfmac_f32_16x16x32_f16", SMX_VOP3P, 8, .dst = A(4, 4), .src = {V(2, 2), A(8, 4), V(5, 1)},
       .alu.abid = 1}}},
    {SMX_GFX950, 64, {0xd3ac0800, 0x10023f1e, 0xd3ad0a00, 0x92022108},
     "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[8:13], a[16:19], 0, v30, v31 op_sel:[1,0,0] "
     "op_sel_hi:[0,1,0] cbsz:2 blgp:4",
     {{"v_mfma_scale_f32_16x16x128_f8f6f4", SMX_VOP3P, 16, .dst = V(0, 4),
       .src = {V(8, 6), A(16, 4), INLINE(128, 4), V(30, 1), V(31, 1)},
       .alu = {.op_sel = 1, .op_sel_hi = 2, .cbsz = 2, .blgp = 4}}}},
    {SMX_GFX942, 64, {0xd3d940ff, 0x18000102}, "v_accvgpr_write_b32 a255, v2",
     {{"v_accvgpr_write_b32", SMX_VOP3P, 8, .dst = A(255, 1), .src = {V(2, 1)}, .alu.op_sel_hi = 7}}},
    {SMX_GFX12, 32, {0xcc404000, 0x1c421908},
     "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[16:23]",
     {{"v_wmma_f32_16x16x16_f16", SMX_VOP3P, 8, .dst = V(0, 8), .src = {V(8, 4), V(12, 4), V(16, 8)},
       .alu.op_sel_hi = 7}}},
    {SMX_GFX12, 64, {0xcc404000, 0x1c421908},
     "v_wmma_f32_16x16x16_f16 v[0:3], v[8:9], v[12:13], v[16:19]",
     {{"v_wmma_f32_16x16x16_f16", SMX_VOP3P, 8, .dst = V(0, 4), .src = {V(8, 2), V(12, 2), V(16, 4)},
       .alu.op_sel_hi = 7}}},
    {SMX_GFX11, 32, {0xc8520501, 0x04060b03, 0x40490fdb},
     "v_dual_fmaak_f32 v4, v1, v2, 0x40490fdb :: v_dual_cndmask_b32 v7, v3, v5",
     {{"v_fmaak_f32", SMX_VOPD, 12, .dst = V(4, 1), .src = {V(1, 1), V(2, 1), LITERAL},
       .literal = 0x40490fdb},
      {"v_cndmask_b32", SMX_VOPD, 12, .dst = V(7, 1), .src = {V(3, 1), V(5, 1), S(SMX_VCC, 1)},
       .literal = 0x40490fdb}}},

    {SMX_GFX942, 64, {0xc00b4201, 0x81ffff0}, "s_load_dwordx4 s[8:11], s[2:3], s4 offset:-0x10 glc",
     {{"s_load_dwordx4", SMX_SMEM, 8, .dst = S(8, 4), .src = {[SMX_BASE] = S(2, 2), S(4, 1)},
       .memory = {.offset = -16, .cache = SMX_GLC, .shows_offset = true, .coherent = true}}}},
    {SMX_GFX12, 32, {0xf400a201, 0xf8000020}, "s_load_b96 s[8:10], s[2:3], 0x20",
     {{"s_load_b96", SMX_SMEM, 8, .dst = S(8, 3), .src = {[SMX_BASE] = S(2, 2), NUL},
       .memory = {.offset = 32, .shows_offset = true}}}},
    {SMX_GFX90A, 64, {0xda9cc803, 0x40201}, "ds_write2_b64 v1, a[2:3], a[4:5] offset0:3 offset1:200",
     {{"ds_write2_b64", SMX_DS, 8, .src = {V(1, 1), A(2, 2), A(4, 2)}, .memory.offset = 200 << 8 | 3}}},
    {SMX_GFX11, 32, {0xd880ffff, 0x1000302}, "ds_add_rtn_u32 v1, v2, v3 offset:65535",
     {{"ds_add_rtn_u32", SMX_DS, 8, .dst = V(1, 1), .src = {V(2, 1), V(3, 1)}, .memory.offset = 65535}}},
    {SMX_GFX942, 64, {0xde549000, 0x2860004}, "global_load_dwordx2 a[2:3], v4, s[6:7] offset:-4096 sc1",
     {{"global_load_dwordx2", SMX_GLOBAL, 8, .dst = A(2, 2), .src = {V(4, 1), [SMX_BASE] = S(6, 2)},
       .memory = {.offset = -4096, .cache = SMX_SCC_BIT, .coherent = true}}}},
    {SMX_GFX942, 64, {0xdc518000, 0x17f0004}, "global_load_dword v1, v[4:5], off sc0",
     {{"global_load_dword", SMX_GLOBAL, 8, .dst = V(1, 1), .src = {V(4, 2)}, .memory.cache = SMX_GLC}}},
    {SMX_GFX12, 32, {0xee05007c, 0x80001, 0x80000004},
     "global_load_b32 v1, v[4:5], off offset:-8388608 scope:SCOPE_DEV",
     {{"global_load_b32", SMX_GLOBAL, 12, .dst = V(1, 1), .src = {V(4, 2)},
       .memory = {.offset = -8388608, .cache = 2 << 3, .coherent = true}}}},
    {SMX_GFX12, 32, {0xee0d007c, 0x3100001, 4},
     "global_atomic_cmpswap_b32 v1, v[4:5], v[6:7], off th:TH_ATOMIC_RETURN",
     {{"global_atomic_cmpswap_b32", SMX_GLOBAL, 12, .dst = V(1, 1), .src = {V(4, 2), V(6, 2)},
       .memory.cache = 1}}},
    {SMX_GFX11, 32, {0xdcd40fff, 0x7c0604}, "flat_atomic_add_u32 v[4:5], v6 offset:4095",
     {{"flat_atomic_add_u32", SMX_FLAT, 8, .src = {V(4, 2), V(6, 1)}, .memory.offset = 4095}}},
    {SMX_GFX942, 64, {0xdc704008, 0x7f0100}, "scratch_store_dword off, v1, off offset:8",
     {{"scratch_store_dword", SMX_SCRATCH, 8, .src[SMX_DATA] = V(1, 1), .memory.offset = 8}}},
    {SMX_GFX11, 32, {0xdc510000, 0x1830002}, "scratch_load_b32 v1, v2, s3",
     {{"scratch_load_b32", SMX_SCRATCH, 8, .dst = V(1, 1), .src = {V(2, 1), [SMX_BASE] = S(3, 1)}}}},
    {SMX_GFX90A, 64, {0xdc504000, 0x1030000}, "scratch_load_dword v1, off, s3",
     {{"scratch_load_dword", SMX_SCRATCH, 8, .dst = V(1, 1), .src[SMX_BASE] = S(3, 1)}}},
    {SMX_GFX950, 64, {0xddf48000, 0x7f0002}, "global_load_lds_dwordx4 v[2:3], off",
     {{"global_load_lds_dwordx4", SMX_GLOBAL, 8, .src = {V(2, 2)}, .memory.lds = true}}},
    {SMX_GFX90A, 64, {0xe0511010, 0x80010001}, "buffer_load_dword v1, s[4:7], 0 offen offset:16 lds",
     {{"buffer_load_dword", SMX_MUBUF, 8, .src = {V(1, 1), [SMX_BASE] = S(4, 4), INLINE(128, 1)},
       .memory = {.offset = 16, .offen = true, .lds = true}}}},
    {SMX_GFX11, 32, {0xe0d04000, 0x1c20204},
     "buffer_atomic_cmpswap_b32 v[2:3], v[4:5], s[8:11], s1 idxen offen glc",
     {{"buffer_atomic_cmpswap_b32", SMX_MUBUF, 8, .dst = V(2, 1),
       .src = {V(4, 2), V(2, 2), [SMX_BASE] = S(8, 4), S(1, 1)},
       .memory = {.cache = SMX_GLC, .offen = true, .idxen = true}}}},
    {SMX_GFX12, 32, {0xc445007c, 0x801002, 0}, "buffer_load_b32 v[2:3], off, s[8:11], null tfe",
     {{"buffer_load_b32", SMX_MUBUF, 12, .dst = V(2, 2), .src = {[SMX_BASE] = S(8, 4), NUL},
       .memory.tfe = true}}},
    {SMX_GFX908, 64, {0xeb920000, 0x2010100},
     "tbuffer_store_format_x v1, off, s[4:7], s2 format:[BUF_DATA_FORMAT_16,BUF_NUM_FORMAT_FLOAT]",
     {{"tbuffer_store_format_x", SMX_MTBUF, 8,
       .src = {[SMX_DATA] = V(1, 1), [SMX_BASE] = S(4, 4), S(2, 1)}, .memory.format = 7 << 4 | 2}}},
    {SMX_GFX90A, 64, {0xe0a0c000}, "buffer_wbl2",
     {{"buffer_wbl2", SMX_MUBUF, 8, .memory.cache = SMX_GLC | SMX_SCC_BIT}}},
    {SMX_GFX950, 64, {0xd3ac6000, 0x393cf, 0xd3ad8c68, 0x85a22170},
     "v_mfma_scale_f32_16x16x128_f8f6f4 a[104:107], v[112:115], v[16:19], a[104:107], v207, v201 "
     "op_sel_hi:[0,0,0] cbsz:4 blgp:4",
     {{"v_mfma_scale_f32_16x16x128_f8f6f4", SMX_VOP3P, 16, .dst = A(104, 4),
       .src = {V(112, 4), V(16, 4), A(104, 4), V(207, 1), V(201, 1)}, .alu = {.cbsz = 4, .blgp = 4}}}},
    {SMX_GFX11, 32, {0xf0000f05, 4, 6}, "image_load", {{"image_load", SMX_GRAPHICS, 12}}},
};
/* clang-format on */

START_TEST(fields_are_as_the_header_says) {
    const example *e = &examples[_i];
    smx_instruction decoded[2];
    int filled = smx_decode(e->family, e->lanes, e->words, e->expected->bytes / 4, decoded);
    EXPECT(filled == (e->expected[1].name ? 2 : 1), "%s fills %d", e->text, filled);
    for (int i = 0; i < filled; i++) {
        const char *field = first_difference(&decoded[i], &e->expected[i]);
        EXPECT(!field, "%s has the wrong %s", e->text, field);
    }
    smx_text printed = smx_print(e->family, decoded, filled);
    ck_assert_str_eq(printed.text, e->text);
}
END_TEST

START_TEST(an_instruction_cut_short_is_none) {
    const example *e = &examples[_i];
    smx_instruction decoded[2];
    /* The first half of a scaled MFMA is an instruction of its own. */
    size_t shortest = e->expected->bytes == 16 ? 2 : e->expected->bytes / 4;
    for (size_t count = 0; count < shortest; count++)
        EXPECT(!smx_decode(e->family, e->lanes, e->words, count, decoded), "%zu words of %s", count,
               e->text);
}
END_TEST

/* Each is valid until `added` is added to its first two words. */
static const struct {
    const char *why;
    smx_family family;
    uint32_t words[4];
    uint64_t added;
} refusals[] = {
    {"v[255:256]", SMX_GFX11, {0x7ffc5f02}, 1 << 17},
    {"v[254:257]", SMX_GFX942, {0xd9fe0000, 0xfc000000}, UINT64_C(2) << 56},
    {"a[226:257]", SMX_GFX942, {0xd3c080e0, 0x2020300}, 2},
    {"s[88:103]", SMX_GFX942, {0xc0121500}, 4 << 6},
    {"an odd pair of VGPRs", SMX_GFX942, {0xd1e80402, 0x4200f06}, 1},
    {"an odd pair of SGPRs", SMX_GFX942, {0xbeee206a}, 1 << 16},
    {"neg on an integer", SMX_GFX942, {0xd1340001, 0x20702}, UINT64_C(1) << 61},
    {"op_sel on a dword", SMX_GFX942, {0xd1340001, 0x20702}, 1 << 11},
    {"a literal in CDNA's VOP3", SMX_GFX942, {0xd1340001, 0x20602}, UINT64_C(253) << 32},
    {"no such control of DPP", SMX_GFX942, {0x7e0202fa, 0xff013002}, UINT64_C(1) << 40},
    {"a wave's shift on RDNA", SMX_GFX11, {0x7e0202fa, 0xff012102}, UINT64_C(15) << 40},
    {"no such selection of SDWA", SMX_GFX942, {0x680206f9, 0x840a0d02}, UINT64_C(2) << 40},
    {"gfx1250's scale_offset", SMX_GFX12, {0xee05007c, 0x80001}, UINT64_C(1) << 48},
    {"GDS, which gfx90a lacks", SMX_GFX90A, {0xda9cc803, 0x40201}, 1 << 16},
};

START_TEST(what_has_no_meaning_is_refused) {
    const uint32_t *valid = refusals[_i].words;
    uint64_t added = refusals[_i].added;
    uint32_t invalid[4] = {valid[0] + (uint32_t)added, valid[1] + (uint32_t)(added >> 32)};
    smx_instruction decoded[2];
    EXPECT(smx_decode(refusals[_i].family, 64, valid, 4, decoded) == 1, "before %s",
           refusals[_i].why);
    EXPECT(smx_decode(refusals[_i].family, 64, invalid, 4, decoded) == 0, "%s", refusals[_i].why);
}
END_TEST

START_TEST(wave64_has_no_vopd) {
    const uint32_t words[] = {0xc8520501, 0x04060b03, 0x40490fdb};
    smx_instruction decoded[2];
    ck_assert_int_eq(smx_decode(SMX_GFX11, 64, words, 3, decoded), 0);
}
END_TEST

/* v_add_u32_e64 v1, v2, v3 and v_cmpx_lt_f32_e64 v1, v2, as other assemblers write them. */
START_TEST(unused_fields_may_hold_either_filler) {
    smx_instruction decoded[2];
    ck_assert(smx_decode(SMX_GFX942, 64, (uint32_t[]){0xd1340001, 0x2020702}, 2, decoded));
    ck_assert_int_eq(decoded->src[2].place, SMX_ABSENT);
    ck_assert(smx_decode(SMX_GFX11, 32, (uint32_t[]){0xd4910000, 0x20501}, 2, decoded));
    ck_assert_int_eq(decoded->dst.place, SMX_ABSENT);
}
END_TEST

/* As tinygrad's tests give them to real cards. */
static const struct {
    uint32_t words[3];
    const char *text;
} untidy[] = {
    {{0xd8000000, 0x0200010a}, "ds_add_u32 v10, v1"},
    {{0xdc520100, 0x03020300}, "global_load_b32 v3, v0, s[2:3] offset:256"},
    {{0xf4800000, 0xf8000000}, "s_gl1_inv"},
    {{0xca2004ff, 0x02000300, 100}, "v_dual_mov_b32 v2, 0x64 :: v_dual_add_nc_u32 v1, v0, v1"},
};

START_TEST(an_unused_register_is_ignored) {
    smx_instruction decoded[2];
    int filled = smx_decode(SMX_GFX11, 32, untidy[_i].words, 3, decoded);
    EXPECT(filled, "%s is refused", untidy[_i].text);
    smx_text printed = smx_print(SMX_GFX11, decoded, filled);
    ck_assert_str_eq(printed.text, untidy[_i].text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, fields_are_as_the_header_says, 0, COUNT(examples));
    tcase_add_loop_test(tests, an_instruction_cut_short_is_none, 0, COUNT(examples));
    tcase_add_loop_test(tests, what_has_no_meaning_is_refused, 0, COUNT(refusals));
    tcase_add_test(tests, wave64_has_no_vopd);
    tcase_add_test(tests, unused_fields_may_hold_either_filler);
    tcase_add_loop_test(tests, an_unused_register_is_ignored, 0, COUNT(untidy));
}
