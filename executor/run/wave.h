/* What instructions work on: a wave, its workgroup, and the host thread that runs them. */
#ifndef SMX_WAVE_H
#define SMX_WAVE_H

#include "../check/arrays.h"
#include "../executor.h"
#include "../isa/instruction.h"

#include <setjmp.h>
#include <stdatomic.h>

enum { SMX_MOST_LANES = 64 };

/* After the GPU's vector registers come a few of our own, for results on their way elsewhere. */
enum { SMX_SPARE = SMX_VECTOR_REGISTERS, SMX_SPARE_REGISTERS = 32 };

/* The MODE register. Rounding and denormals have a field for f32, and one for f64 and f16. */
enum smx_mode {
    SMX_ROUNDING = 0xf,
    SMX_DENORMALS = 0xf0,
    SMX_DX10_CLAMP = 1 << 8, /* clamping makes a NaN zero */
    SMX_IEEE = 1 << 9,
    SMX_FP16_OVFL = 1 << 23,
    SMX_GPR_INDEXING = 1 << 27, /* CDNA's alone, as is the next */
    SMX_VSKIP = 1 << 28         /* vector instructions, memory ones included, do nothing */
};
enum smx_rounding { SMX_NEAREST, SMX_UPWARD, SMX_DOWNWARD, SMX_TOWARD_ZERO };
enum smx_denormals { SMX_DENORMAL_INPUTS = 1, SMX_DENORMAL_RESULTS = 2 }; /* those that are kept */

static inline unsigned smx_rounding_of(uint32_t mode, bool is_f32) {
    return mode >> (is_f32 ? 0 : 2) & 3;
}

static inline unsigned smx_denormals_of(uint32_t mode, bool is_f32) {
    return mode >> (is_f32 ? 4 : 6) & 3;
}

typedef struct smx_step smx_step;
typedef struct smx_group smx_group;

/* See check/. Pointers to these are NULL in a launch without checks. */
typedef struct smx_launch_checks smx_launch_checks;
typedef struct smx_worker_checks smx_worker_checks;
typedef struct smx_group_checks smx_group_checks;
typedef struct smx_wave_checks smx_wave_checks;

/* A launch in progress. */
typedef struct smx_dispatch {
    const smx_launch *launch;
    smx_family family;
    const smx_step *entry;
    uint32_t groups[3];
    uint64_t group_count;
    uint32_t lds_bytes;      /* of a workgroup */
    uint32_t scratch_bytes;  /* of a lane */
    uint32_t scratch_stride; /* from one lane's to the next */

    /* The dispatch packet, the queue and the arguments, which kernels read as memory. */
    smx_range constants;
    const char *packet, *queue, *arguments;

    atomic_int workers; /* that are at work on it */
    _Atomic uint64_t next_group;
    _Atomic uint64_t extra_groups;   /* that are resident, beyond one for each thread */
    _Atomic uint64_t global_barrier; /* see ds_gws_barrier */
    atomic_bool has_failed;
    smx_error *error; /* belongs to whoever set has_failed */
    smx_launch_checks *checks;
} smx_dispatch;

static inline void smx_block_of(const smx_dispatch *dispatch, uint64_t group, uint32_t id[3]) {
    for (int axis = 0; axis < 3; group /= dispatch->groups[axis++])
        id[axis] = group % dispatch->groups[axis];
}

/* What a lane reaches in place of memory that it has strayed past. */
typedef struct smx_stray_bytes {
    _Alignas(16) uint8_t data[16];
    uint8_t missing[16]; /* 0xff for each that is not there */
} smx_stray_bytes;

enum { SMX_RECENT_REGIONS = 8, SMX_MOST_STRAYS = 4 * SMX_MOST_LANES };

/* One host thread's part in a launch. */
typedef struct smx_worker {
    smx_dispatch *dispatch;
    jmp_buf escape; /* where a fault goes */
    smx_region recent[SMX_RECENT_REGIONS];
    unsigned oldest_region;
    smx_region overrun;   /* the last that a lane has read past */
    const void *admitted; /* the last assumed arithmetic that the host allowed */
    smx_arrays arrays;
    smx_stray_bytes *strays; /* SMX_MOST_STRAYS, used in turn */
    unsigned oldest_stray;
    smx_worker_checks *checks;
} smx_worker;

enum { SMX_KEPT_CALLS = 12 };

typedef struct smx_wave {
    const smx_step *step;   /* the instruction in hand */
    const smx_step *next;   /* NULL ends the wave's turn */
    const smx_step *resume; /* where its next turn begins; NULL once it has ended */

    uint32_t *v; /* [register][lane], which is the library's register image */
    uint32_t s[SMX_SCALAR_REGISTERS];
    uint32_t mode;
    bool scc;

    int lanes;
    uint64_t all_lanes;
    smx_family family;
    int number;    /* within its workgroup */
    char *scratch; /* of its first lane */

    int depth; /* of its calls, of which the outermost are kept for messages */
    const smx_step *calls[SMX_KEPT_CALLS];

    int patience;            /* loops left before it lets other waves run */
    uint64_t awaited;        /* the last barrier that it signalled, counting from 1 */
    uint64_t awaited_global; /* likewise; 0 unless it is at the global barrier */
    bool is_at_barrier;
    bool has_read_lds; /* since its last load to LDS */
    bool is_twin;      /* a copy that the checks run one instruction on */

    smx_group *group;
    smx_worker *worker;
    smx_wave_checks *checks;
} smx_wave;

struct smx_group {
    uint64_t number;
    uint32_t id[3], size[3];
    smx_range lds;
    int wave_count, living_waves;
    int arrivals; /* at the coming barrier */
    uint64_t barriers_passed;
    bool has_polled; /* it has looked for another workgroup's stores, and may be waiting */
    bool is_out_of_patience;
    uint64_t shuffle; /* the state of its order of turns, or 0 for the plain one */
    smx_group *next;  /* of its worker's */
    smx_group_checks *checks;
    smx_wave waves[];
};

/* ---- Registers ---- */

static inline uint32_t *smx_row(const smx_wave *wave, unsigned vector_register) {
    return wave->v + (size_t)vector_register * wave->lanes;
}

static inline uint64_t smx_scalar_pair(const smx_wave *wave, unsigned first) {
    return wave->s[first] | (uint64_t)wave->s[first + 1] << 32;
}

static inline uint64_t smx_exec(const smx_wave *wave) {
    return smx_scalar_pair(wave, SMX_EXEC) & wave->all_lanes;
}

static inline uint64_t smx_vcc(const smx_wave *wave) {
    return smx_scalar_pair(wave, SMX_VCC) & wave->all_lanes;
}

/* Writes one or two scalar registers, or nothing if the operand is none. */
static inline void smx_set_scalar(smx_wave *wave, smx_operand operand, uint64_t value) {
    if (operand.place != SMX_SCALAR) return;
    wave->s[operand.index] = (uint32_t)value;
    if (operand.dwords > 1) wave->s[operand.index + 1] = value >> 32;
}

/* EXEC or VCC, as wide as the wave. */
static inline smx_operand smx_mask_register(int lanes, unsigned index) {
    return (smx_operand){SMX_SCALAR, lanes / 32, index};
}

/* Visits the set bits of a mask, from the lowest. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane` */
#define EACH_LANE(lane, mask)                                                                      \
    for (uint64_t lane##_rest = (mask), lane;                                                      \
         lane##_rest && (lane = __builtin_ctzll(lane##_rest), true);                               \
         lane##_rest &= lane##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Turns ---- */

enum { SMX_PATIENCE = 256 };

static inline void smx_yield(smx_wave *wave) {
    wave->resume = wave->next;
    wave->next = NULL;
}

/* At a barrier that has yet to open. */
static inline bool smx_has_arrived(const smx_wave *wave) {
    return wave->awaited > wave->group->barriers_passed;
}

static inline bool smx_can_run(const smx_wave *wave) {
    return wave->resume && !(wave->is_at_barrier && smx_has_arrived(wave));
}

/* Lets the other waves run, and the other workgroups too if this one may be waiting for them. */
void smx_lose_patience(smx_wave *wave);

void smx_end_wave(smx_wave *wave);

/* Returns whether it was the first to arrive. */
bool smx_signal_barrier(smx_wave *wave);
void smx_await_barrier(smx_wave *wave);

/* ---- Faults ---- */

enum { SMX_WHOLE_WAVE = -1 };

/* Ends the launch. The message gains the place in the grid and in the source. */
__attribute__((format(printf, 4, 5))) _Noreturn void
smx_fault(const smx_wave *wave, int lane, smx_status status, const char *format, ...);

#endif
