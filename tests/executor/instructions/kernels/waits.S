/* clang-format off */
/* Counters, as the ISA guides and LLVM's memory model have them. */
#include "cases.h"

#ifdef GFX12
#define LOADS(n) s_wait_loadcnt n
#define LDS(n) s_wait_dscnt n
#define SCALARS(n) s_wait_kmcnt n
#else
#define LOADS(n) s_waitcnt vmcnt(n)
#define LDS(n) s_waitcnt lgkmcnt(n)
#define SCALARS(n) s_waitcnt lgkmcnt(n)
#endif

.macro begin
    v_lshlrev_b32 v1, 2, v0
    ds_write_b32 v1, v0
    wait
.endm

CASE(loads_finish_in_order)
    begin
    global_load_dword v2, v1, s[0:1]
    global_load_dword v3, v1, s[0:1]
    LOADS(1)
    v_mov_b32 v4, v2
QUIET(loads_finish_in_order)

CASE(the_last_load_is_not_covered)
    begin
    global_load_dword v2, v1, s[0:1]
    global_load_dwordx2 v[4:5], v1, s[0:1]
    LOADS(1)
    v_mov_b32 v6, v5
REPORTS(the_last_load_is_not_covered, "v_mov_b32 reads v5 while global_load")

CASE(a_late_load_would_undo_a_write)
    begin
    global_load_dword v2, v1, s[0:1]
    v_mov_b32 v2, 0
REPORTS(a_late_load_would_undo_a_write, "overwrites v2")

CASE(a_load_may_follow_its_like)
    begin
    global_load_dword v2, v1, s[0:1]
    global_load_dword v2, v1, s[0:1]
QUIET(a_load_may_follow_its_like)

CASE(but_not_one_of_another_queue)
    begin
    global_load_dword v2, v1, s[0:1]
    ds_read_b32 v2, v1
REPORTS(but_not_one_of_another_queue, "overwrites v2")

CASE(other_lanes_are_free)
    begin
    s_mov_b32 exec_lo, 1
    global_load_dword v2, v1, s[0:1]
    MASK(s_not, EXEC, EXEC)
    v_mov_b32 v2, 0
QUIET(other_lanes_are_free)

CASE(the_wrong_counter)
    begin
    ds_read_b32 v2, v1
    LOADS(0)
    global_store_dword v1, v2, s[0:1]
REPORTS(the_wrong_counter, "reads v2 while ds_")

CASE(an_exchange_of_lanes_is_a_load)
    begin
    ds_bpermute_b32 v2, v1, v0
    v_mov_b32 v3, v2
REPORTS(an_exchange_of_lanes_is_a_load, "reads v2 while ds_bpermute_b32")

CASE(scalar_loads_finish_in_any_order)
    s_load_dword s4, s[0:1], 0
    s_load_dword s5, s[0:1], 4
    SCALARS(1)
    s_mov_b32 s6, s4
REPORTS(scalar_loads_finish_in_any_order, "reads s4")

CASE(a_scalar_load_may_overtake_lds)
    begin
    ds_read_b32 v2, v1
    s_load_dword s4, s[0:1], 0
    LDS(1)
    v_mov_b32 v3, v2
REPORTS(a_scalar_load_may_overtake_lds, "reads v2")

CASE(a_store_counts_among_loads_on_cdna)
    begin
    global_load_dword v2, v1, s[0:1]
    global_store_dword v1, v0, s[0:1] offset:1024
    LOADS(1)
    v_mov_b32 v3, v2
#ifdef CDNA
QUIET(a_store_counts_among_loads_on_cdna)
#else
REPORTS(a_store_counts_among_loads_on_cdna, "reads v2")
#endif

CASE(a_full_counter_stalls)
    begin
    global_load_dword v2, v1, s[0:1]
    .rept 63
    global_load_dword v3, v1, s[0:1]
    .endr
    v_mov_b32 v4, v2
QUIET(a_full_counter_stalls)

CASE(a_flat_load_from_lds_comes_by_lds)
    begin
    s_mov_b64 s[4:5], src_shared_base
    v_mov_b32 v2, v1
    v_mov_b32 v3, s5
    flat_load_dword v4, v[2:3]
    LOADS(0)
    v_mov_b32 v5, v4
REPORTS(a_flat_load_from_lds_comes_by_lds, "reads v4")

CASE(a_register_that_nothing_wrote)
    begin
    v_add_f32 v2, v9, v0
    global_store_dword v1, v2, s[0:1]
REPORTS(a_register_that_nothing_wrote, "is stored to global memory; it comes from a register")

CASE(a_half_that_is_ignored)
    begin
    v_mov_b32 v4, 7
    v_lshlrev_b64 v[2:3], 1, v[4:5]
    global_store_dword v1, v2, s[0:1]
QUIET(a_half_that_is_ignored)

CASE(a_scalar_that_nothing_wrote)
    s_cmp_eq_u32 s40, 12345
    s_cbranch_scc1 0
REPORTS(a_scalar_that_nothing_wrote, "decides a branch")

/* Each wave reads the next one's word. */
.macro pass_on
    v_lshlrev_b32 v1, 2, v0
    ADD v2, 256, v1
    v_and_b32 v2, 1023, v2
.endm

CASE(a_store_may_land_before_a_later_barrier_waves)
    pass_on
    ds_write_b32 v1, v0
    barrier
    LDS(0)
    barrier
    ds_read_b32 v3, v2
QUIET(a_store_may_land_before_a_later_barrier_waves)

CASE(but_not_after_it_waves)
    pass_on
    ds_write_b32 v1, v0
    barrier
    LDS(0)
    ds_read_b32 v3, v2
REPORTS(but_not_after_it_waves, "no wait finishes that store before the barrier")

#ifdef GFX12
CASE(a_signal_is_no_barrier_waves)
    pass_on
    ds_write_b32 v1, v0
    LDS(0)
    s_barrier_signal -1
    ds_read_b32 v3, v2
    s_barrier_wait -1
REPORTS(a_signal_is_no_barrier_waves, "with no barrier between")
#endif

#if defined GFX942 || defined GFX950
.macro load_to_lds
    v_lshlrev_b32 v1, 2, v0
    v_readfirstlane_b32 s4, v1
    s_mov_b32 m0, s4
    global_load_lds_dword v1, s[0:1]
.endm

CASE(a_load_to_lds_needs_its_wait)
    load_to_lds
    LDS(0)
    ds_read_b32 v2, v1
REPORTS(a_load_to_lds_needs_its_wait, "no wait finishes that load to LDS")

CASE(and_then_a_barrier_waves)
    load_to_lds
    pass_on
    barrier
    LOADS(0)
    ds_read_b32 v3, v2
REPORTS(and_then_a_barrier_waves, "no wait finishes that load to LDS")

CASE(and_no_more_waves)
    load_to_lds
    pass_on
    LOADS(0)
    ds_read_b32 v3, v1
    barrier
    ds_read_b32 v3, v2
QUIET(and_no_more_waves)
#endif
