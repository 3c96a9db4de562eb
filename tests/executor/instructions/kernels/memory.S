#include "cases.h"

#ifdef CDNA
#define RAW_BUFFER 0x20000
#define NO_OFFSET 0
#else
#define RAW_BUFFER 0x31004000
#define NO_OFFSET null
#endif

/* Word i of the data becomes 100 + i for each lane, and s[4:7] a buffer of this many bytes on it. */
.macro fill bytes
    v_lshlrev_b32 v1, 2, v0
    ADD v2, 100, v0
    global_store_dword v1, v2, s[0:1]
    wait
    s_mov_b64 s[4:5], s[0:1]
    s_mov_b32 s6, \bytes
    s_mov_b32 s7, RAW_BUFFER
.endm

CASE(narrow_and_unaligned)
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0x8091a2b3
    global_store_dword v1, v2, s[0:1] offset:1
    wait
    global_load_sbyte v3, v1, s[0:1] offset:1
    EXPECT(v3, 0xffffffb3)
    global_load_ushort v3, v1, s[0:1] offset:3
    EXPECT(v3, 0x8091)
    v_mov_b32 v3, 0x1234
    global_load_short_d16_hi v3, v1, s[0:1] offset:1
#ifdef CDNA
    EXPECT(v3, 0xa2b30000)
#else
    EXPECT(v3, 0xa2b31234)
#endif
END

CASE(a_buffer_masks_by_its_range)
    fill 24
    buffer_load_dword v3, v1, s[4:7], NO_OFFSET offen
    EXPECT_LANE(v3, 5, 105)
    EXPECT_LANE(v3, 6, 0)
    s_mov_b32 s8, 8
    buffer_load_dword v3, v1, s[4:7], s8 offen
    EXPECT_LANE(v3, 3, 105)
    EXPECT_LANE(v3, 4, 0)
    buffer_load_dwordx4 v[4:7], v1, s[4:7], NO_OFFSET offen
    EXPECT_LANE(v5, 4, 105)
    EXPECT_LANE(v6, 4, 0)
    buffer_store_dword v0, v1, s[4:7], NO_OFFSET offen
    wait
    global_load_dword v3, v1, s[0:1]
    EXPECT_LANE(v3, 5, 5)
    EXPECT_LANE(v3, 6, 106)
    s_buffer_load_dwordx2 s[8:9], s[4:7], 20
    EXPECT(s8, 5)
    EXPECT(s9, 0)
END

CASE(a_buffer_of_records)
    fill 3
    s_or_b32 s5, s5, 8 << 16
#ifdef RDNA
    s_mov_b32 s7, 0x11004000
#endif
    buffer_load_dword v3, v0, s[4:7], NO_OFFSET idxen offset:4
    EXPECT_LANE(v3, 2, 105)
    EXPECT_LANE(v3, 3, 0)
END

CASE(two_places_in_lds)
    v_lshlrev_b32 v1, 2, v0
    ADD v2, 100, v0
    ds_write2st64_b32 v1, v0, v2 offset0:1 offset1:2
    ds_read2_b32 v[0:1], v1 offset0:64 offset1:129
    EXPECT_LANE(v0, 7, 7)
    EXPECT_LANE(v1, 7, 108)
END

CASE(flat_reaches_each_space)
    s_mov_b64 s[4:5], src_shared_base
    v_lshlrev_b32 v2, 2, v0
    v_mov_b32 v3, s5
    flat_store_dword v[2:3], v0
    wait
    ds_read_b32 v4, v2
    EXPECT(v4, v0)
    s_mov_b64 s[4:5], src_private_base
    v_mov_b32 v2, 60
    v_mov_b32 v3, s5
    flat_store_dword v[2:3], v0
    wait
    scratch_load_dword v4, v2, off
    EXPECT(v4, v0)
END

#ifdef CDNA
CASE(loads_to_lds)
    fill 24
    s_mov_b32 m0, 512
    buffer_load_dword v1, s[4:7], 0 offen offset:4 lds
    wait
    ds_read_b32 v3, v1 offset:516
    EXPECT_LANE(v3, 4, 105)
    EXPECT_LANE(v3, 5, 0)
END
#endif

#ifdef GFX950
CASE(transposed_from_lds)
    v_lshlrev_b32 v1, 1, v0
    ds_write_b16 v1, v0
    v_lshlrev_b32 v1, 3, v0
    ds_read_b64_tr_b16 v[2:3], v1
    EXPECT_LANE(v2, 5, 21 << 16 | 5)
    EXPECT_LANE(v3, 5, 53 << 16 | 37)
END
#endif

CASE(atomics_take_turns_in_order)
    v_mov_b32 v1, 0
    v_mov_b32 v2, 3
    ds_add_rtn_u32 v3, v1, v2
    v_mul_u32_u24 v4, 3, v0
    EXPECT(v3, v4)
    v_mov_b32 v2, 4
    ds_inc_rtn_u32 v3, v1, v2 offset:4
    EXPECT_LANE(v3, 4, 4)
    EXPECT_LANE(v3, 5, 0)
    ADD v4, 1, v0
#ifdef CDNA
    ds_cmpst_b32 v1, v0, v4 offset:8
#else
    ds_cmpstore_b32 v1, v4, v0 offset:8
#endif
    ds_read_b32 v3, v1 offset:8
    EXPECT(v3, LANES)
END

CASE(a_barrier_joins_waves)
    v_lshlrev_b32 v1, 2, v0
    ds_write_b32 v1, v0
    wait
    barrier
    v_xor_b32 v1, 4 * 255, v1
    ds_read_b32 v2, v1
    v_xor_b32 v3, 255, v0
    EXPECT(v2, v3)
END

#if defined GFX12
#define COHERENT scope:SCOPE_DEV
#elif defined GFX942 || defined GFX950
#define COHERENT sc1
#else
#define COHERENT glc
#endif

/* More of them than the host has threads, and with no sleep to give them away. */
CASE(a_poll_waits_for_later_groups)
    v_mov_b32 v1, 0
    v_mov_b32 v2, 1
    global_atomic_add v1, v2, s[0:1]
1:  global_load_dword v2, v1, s[0:1] COHERENT
    wait
    v_cmp_gt_u32 VCC, 40 * LANES, v2
    s_cbranch_vccnz 1b
    EXPECT(v2, 40 * LANES)
END

CASE(a_sleeper_waits_for_later_groups)
    v_mov_b32 v1, 0
    v_mov_b32 v2, 1
    global_atomic_add v1, v2, s[0:1]
1:  s_sleep 1
    global_load_dword v2, v1, s[0:1]
    wait
    v_cmp_gt_u32 VCC, 40 * LANES, v2
    s_cbranch_vccnz 1b
    EXPECT(v2, 40 * LANES)
END

CASE(past_an_allocation)
    v_lshlrev_b32 v1, 8, v0
    global_store_dword v1, v0, s[0:1]
FAILS(past_an_allocation, "lane 16, thread (16, 0, 0): it writes 4 bytes")

CASE(past_lds)
    v_mov_b32 v1, 4094
    ds_read_b32 v2, v1
    EXPECT(v2, 0)
FAILS(past_lds, "offset 4094 of shared memory (LDS), which has 4096")

CASE(past_scratch)
    v_mov_b32 v1, 64
    scratch_store_byte v1, v0, off
FAILS(past_scratch, "writes 1 byte at offset 64 of the thread's stack")

CASE(into_its_own_code)
    s_getpc_b64 s[4:5]
    v_mov_b32 v1, 0
    global_store_dword v1, v0, s[4:5]
FAILS(into_its_own_code, "read-only")

CASE(misaligned_atomic)
    v_mov_b32 v1, 2
    global_atomic_add v1, v0, s[0:1]
FAILS(misaligned_atomic, "no multiple of its 4 bytes")
