/* A HIP runtime for testing the backend's host code. Its "kernels" are the scalar models, run as
 * device/launch.h describes, and the executor for probes; it counts what is held, and it fails on
 * demand.
 *
 * FAKE_HIP_ARCH names the architecture of its two GPUs; if that is unset, it has none.
 * FAKE_HIP_FAULT gives them a fault: `arithmetic` drops one of the bits that NVIDIA's adder keeps,
 * `lanes` makes them ignore BLGP, and `tiles` spoils one output of the tiled kernel.
 * `transcendentals` changes the last bit of every 100th v_exp_f32, and makes v_rcp_f64 coarse. An
 * instruction's name makes its launches fail.
 *
 * It is built twice: as a HIP 6 that says it is simulated, and as a HIP 5 that does not. */
#ifndef SOFTMMA_FAKE_RUNTIME_H
#define SOFTMMA_FAKE_RUNTIME_H

#include <stdatomic.h>

/* Exported as `fake_hip`. */
typedef struct fake_hip_state {
    atomic_int buffers, modules; /* now held */
    atomic_int launches;
    atomic_int countdown; /* the call that takes this from 1 to 0 fails; freeing never does */
} fake_hip_state;

#endif
