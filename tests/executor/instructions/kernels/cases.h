/* clang-format off */
/* Macros for tests in assembly. CASE begins a kernel, which starts with v0 as the thread's number,
 * s[0:1] as the address of 4096 bytes of zeros, and 4096 bytes of LDS. EXPECT and its kin log what
 * a register holds beside what it should, for run.c to compare. They keep to s[88:95] and v[120:127].
 */

#if defined GFX11 || defined GFX12
#define RDNA
#define ADD v_add_nc_u32
#else
#define CDNA
#define ADD v_add_u32
#endif

#if LANES == 64
#define MASK(name, first, second) name##_b64 first, second
#define EXEC exec
#define VCC vcc
#define SAVED s[92:93]
#else
#define MASK(name, first, second) name##_b32 first, second
#define EXEC exec_lo
#define VCC vcc_lo
#define SAVED s92
#endif

.macro wait
#ifdef GFX12
    s_wait_idle
#else
    s_waitcnt 0
#endif
.endm

.macro barrier
#ifdef GFX12
    s_barrier_signal -1
    s_barrier_wait -1
#else
    s_barrier
#endif
.endm

.macro begin_case name, denormals
    .rodata
    .p2align 6
    .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_group_segment_fixed_size 4096
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_next_free_vgpr 160
    .amdhsa_next_free_sgpr 96
    .amdhsa_float_denorm_mode_32 \denormals
    .amdhsa_float_denorm_mode_16_64 \denormals
#if defined GFX90A || defined GFX942 || defined GFX950
    .amdhsa_accum_offset 128
#endif
#ifdef RDNA
    .amdhsa_wavefront_size32 (LANES == 32) & 1
#endif
    .end_amdhsa_kernel
    .text
    .globl \name
    .protected \name
    .type \name, @function
    .p2align 8
\name:
    s_load_dwordx2 s[90:91], s[0:1], 8
    s_load_dwordx2 s[0:1], s[0:1], 0
    wait
    v_lshlrev_b32 v124, 4, v0
.endm

/* An entry of the log has four words for each of 256 threads: found, wanted, line, and whether it counts. */
.macro log found, wanted, line
    wait
    v_mov_b32 v120, \found
    v_mov_b32 v121, \wanted
    v_mov_b32 v122, \line
    v_mov_b32 v123, 1
    global_store_dwordx4 v124, v[120:123], s[90:91]
    MASK(s_mov, SAVED, EXEC)
    MASK(s_mov, EXEC, -1)
    ADD v124, 4096, v124
    MASK(s_mov, EXEC, SAVED)
.endm

.macro log_lane found, lane, wanted, line
    wait
    v_readlane_b32 s94, \found, \lane
    log s94, \wanted, \line
.endm

#define CASE(name) begin_case name, 3
#define CASE_THAT_FLUSHES(name) begin_case name, 0
#define END s_endpgm

/* In every active lane. `wanted` is a constant or a register. */
#define EXPECT(found, wanted) log found, wanted, __LINE__
#define EXPECT_LANE(found, lane, wanted) log_lane found, lane, wanted, __LINE__
#define EXPECT_SCC(wanted) log src_scc, wanted, __LINE__

/* Each of these stands in place of END. The checks must say these words, and for FAILS the launch
 * must fail. After QUIET or REPORTS they must say nothing else. */
.macro ends name, kind, words
    s_endpgm
    .data
    .globl \name\().\kind
    .protected \name\().\kind
    .type \name\().\kind, @object
\name\().\kind:
    .asciz "\words"
    .size \name\().\kind, . - \name\().\kind
    .text
.endm
#define FAILS(name, words) ends name, failure, words
#define REPORTS(name, words) ends name, report, words
#define QUIET(name) ends name, report, ""
