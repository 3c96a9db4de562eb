#include "../instructions/kernels/cases.h"

/* CASE itself runs two scalar loads, a wait and one vector instruction. */

/* Each lane takes its address from the data, and stays out if that is negative. */
.macro access name, instruction:vararg
CASE(\name)
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v1, v1, s[0:1]
    wait
    v_cmp_le_i32 VCC, 0, v1
    MASK(s_mov, EXEC, VCC)
    \instruction
END
.endm

access read_u8,    ds_read_u8 v4, v1
access read_b32,   ds_read_b32 v4, v1
access read_b64,   ds_read_b64 v[4:5], v1
access read_b96,   ds_read_b96 v[4:6], v1
access read_b128,  ds_read_b128 v[4:7], v1
access read2_b32,  ds_read2_b32 v[4:5], v1 offset1:32
access read2_b64,  ds_read2_b64 v[4:7], v1 offset1:16
access write_b32,  ds_write_b32 v1, v0
access write_b64,  ds_write_b64 v1, v[0:1]
access write_b128, ds_write_b128 v1, v[0:3]
access add_u32,    ds_add_u32 v1, v0

CASE(classes)
    s_mov_b32 s4, 3
    v_lshlrev_b32 v1, 2, v0
1:
#ifdef GFX11
    v_wmma_f32_16x16x16_f16 v[8:7 + 256 / LANES], v[16:23], v[16:23], 0
#elif defined GFX12
    v_wmma_f32_16x16x16_f16 v[8:7 + 256 / LANES], v[16:15 + 128 / LANES], v[16:15 + 128 / LANES], 0
#else
    v_mfma_f32_16x16x16f16 a[0:3], v[16:17], v[16:17], a[0:3]
#endif
    ds_write_b32 v1, v0
    s_sub_u32 s4, s4, 1
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc0 1b

    /* Its second half reads what the first writes, which makes three steps of it. */
#if LANES == 32
    v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v2
#else
    v_mov_b32 v2, v0
#endif

    /* After a read of LDS, a load to LDS starts twice. */
    ds_read_b32 v4, v1
    s_mov_b32 m0, 0
#if defined GFX942 || defined GFX950
    global_load_lds_dword v1, s[0:1]
#else
    global_load_dword v5, v1, s[0:1]
#endif
    wait
    barrier
    s_nop 0
END

/* Workgroups contend for a counter, and each tries until it has added one. */
CASE(contention)
    MASK(s_mov, EXEC, 1)
    v_mov_b32 v1, 0
    v_mov_b32 v4, 0
1:  v_mov_b32 v3, v4
    ADD v2, 1, v3
#ifdef GFX12
    global_atomic_cmpswap_b32 v4, v1, v[2:3], s[0:1] th:TH_ATOMIC_RETURN scope:SCOPE_DEV
#elif defined GFX942 || defined GFX950
    global_atomic_cmpswap v4, v1, v[2:3], s[0:1] sc0
#else
    global_atomic_cmpswap v4, v1, v[2:3], s[0:1] glc
#endif
    wait
    v_cmp_ne_u32 VCC, v4, v3
    s_cbranch_vccnz 1b
END

#ifdef GFX90A
/* Two waves meet, and the first must repeat the instruction until the other has come. */
CASE(meeting)
    s_mov_b32 m0, 0
    v_mov_b32 v2, 1
    ds_gws_barrier v2 gds
END
#endif
