/* What compiled kernels call in the wave runtime. Programs use HIP's names, never these.
 *
 * A lane runs alone until it reaches a call that needs other lanes, and waits in it. `file` and
 * `line` tell one such place from another, and go into messages. */
#ifndef SOFTMMA_HIP_WAVE_H
#define SOFTMMA_HIP_WAVE_H

#include <hip/softmma/api_types.h>

/* ---- Launching ---- */

typedef struct softmma_hip_kernel {
    const char *name;
    const char *arch; /* what it was compiled for; NULL suits any device */
    int wave;
    void (*run)(const void *closure); /* called once for each lane */
    const void *closure;
} softmma_hip_kernel;

SOFTMMA_HIP_API hipError_t softmma_hip_launch(const softmma_hip_kernel *kernel, dim3 grid,
                                              dim3 block, size_t shared_bytes, int cooperative);

/* What softmma-hipcc --genco exports for a kernel, as "softmma_hip_kernel_" and its name. */
typedef struct softmma_hip_export {
    softmma_hip_kernel kernel; /* its closure is to be an array of pointers to the arguments */
    size_t count;              /* of arguments */
    const size_t *sizes, *alignments;
} softmma_hip_export;

/* ---- The running lane ---- */

enum { SOFTMMA_HIP_MAX_LANES = 64 };

/* Where the lanes of the running wave leave operands and find results. */
typedef struct softmma_hip_wave {
    /* Register images, as softmma_op_execute takes them. */
    uint32_t a[8 * SOFTMMA_HIP_MAX_LANES], b[8 * SOFTMMA_HIP_MAX_LANES];
    uint32_t c[32 * SOFTMMA_HIP_MAX_LANES]; /* D replaces it */
    uint32_t index[SOFTMMA_HIP_MAX_LANES];
    uint32_t scale_a[SOFTMMA_HIP_MAX_LANES], scale_b[SOFTMMA_HIP_MAX_LANES];

    /* The latest exchange: who took part, who gave other than 0, and what each gave. */
    uint64_t active, nonzero;
    uint64_t values[SOFTMMA_HIP_MAX_LANES];

    size_t shared_bytes; /* that the workgroup has so far, static and dynamic */
    const char *fault;   /* for the lane that resumes to report */
} softmma_hip_wave;

typedef struct softmma_hip_index {
    uint32_t x, y, z;
#ifdef __cplusplus
    operator dim3() const { return {x, y, z}; }
#endif
} softmma_hip_index;

/* The runtime changes these as it changes lanes, so to each lane they are constant. */
#ifndef SOFTMMA_HIP_LANE_VARIABLE
#define SOFTMMA_HIP_LANE_VARIABLE __thread const __attribute__((tls_model("initial-exec")))
#endif
typedef softmma_hip_wave *softmma_hip_wave_pointer;
SOFTMMA_HIP_API SOFTMMA_HIP_LANE_VARIABLE softmma_hip_index threadIdx, blockIdx, blockDim, gridDim;
SOFTMMA_HIP_API SOFTMMA_HIP_LANE_VARIABLE uint32_t softmma_hip_lane;
SOFTMMA_HIP_API SOFTMMA_HIP_LANE_VARIABLE softmma_hip_wave_pointer softmma_hip_this_wave;

/* ---- Meeting other lanes ---- */

/* The fields of softmma_op_desc that builtins can set. */
typedef struct softmma_hip_modifiers {
    uint8_t flags, cbsz, abid, blgp, neg, opsel, opsel_hi, unused;
} softmma_hip_modifiers;

/* Waits for the whole wave, and runs the instruction on softmma_hip_this_wave's images. The
 * caller checks for a fault, so that the switch of lanes can be a tail call. */
SOFTMMA_HIP_API void softmma_hip_matrix(const char *file, int line, const char *instruction,
                                        softmma_hip_modifiers modifiers);

/* MODE.FP16_OVFL, for the rest of the wave's life. */
SOFTMMA_HIP_API void softmma_hip_set_fp16_ovfl(int on);

/* One lane's v_dot2 instruction, which waits for nobody. */
SOFTMMA_HIP_API uint32_t softmma_hip_dot2(const char *instruction, uint32_t a, uint32_t b,
                                          uint32_t c);

/* Waits for the lanes that a GPU would run here together, and shares `value` among them. */
SOFTMMA_HIP_API void softmma_hip_exchange(const char *file, int line, uint64_t value);

/* Waits for the workgroup, and returns how many of its lanes passed a true `predicate`. With no
 * `file` it is the hardware's barrier, at which waves may meet from different places. */
SOFTMMA_HIP_API int softmma_hip_barrier(const char *file, int line, int predicate);

/* Waits until a lane of every block of a cooperative launch has called it. */
SOFTMMA_HIP_API void softmma_hip_grid_barrier(void);

/* Lets the other lanes of the wave catch up, and with `to_waves` the other waves too. */
SOFTMMA_HIP_API void softmma_hip_yield(int to_waves);

/* softmma-hipcc puts these around each branch, loop and function in which lanes meet. Leaving
 * waits for the lanes still inside, which is how a GPU brings diverged lanes together again. */
SOFTMMA_HIP_API void softmma_hip_enter(void);
SOFTMMA_HIP_API void softmma_hip_leave(void);

/* It puts this before a kernel's closing brace, to tell a skipped barrier from a `return`. */
SOFTMMA_HIP_API void softmma_hip_reach_end(void);

/* Whether the block is within __launch_bounds__. If not, the launch fails. */
SOFTMMA_HIP_API int softmma_hip_within_bounds(unsigned threads);

/* Prints the message with the kernel, block and lane, and aborts. */
SOFTMMA_HIP_API __attribute__((noreturn, format(printf, 1, 2))) void
softmma_hip_fault(const char *format, ...);

/* ---- Shared memory ---- */

/* These addresses last as long as the thread, which runs one workgroup at a time. */
SOFTMMA_HIP_API void *softmma_hip_dynamic_shared(void);
SOFTMMA_HIP_API void *softmma_hip_static_shared(size_t bytes, size_t alignment);

/* Counts a static variable toward the workgroup's limit, once however often it is called. */
SOFTMMA_HIP_API int softmma_hip_use_shared(const volatile void *variable);

#endif
