/* Matrix builtins become ops of the public API, which each worker makes once and keeps. */
#include "../../evidence.h"
#include "worker.h"

#include <stdlib.h>
#include <string.h>

struct smm_cached_op {
    smm_cached_op *next;
    const softmma_instruction *instruction;
    int wave;
    softmma_hip_modifiers modifiers;
    softmma_op *op;
};

static bool serves(const smm_cached_op *cached, const softmma_arch *arch, const char *name,
                   int wave, softmma_hip_modifiers modifiers) {
    return cached->instruction->arch == arch && cached->wave == wave &&
           memcmp(&cached->modifiers, &modifiers, sizeof modifiers) == 0 &&
           strcmp(cached->instruction->name, name) == 0;
}

static softmma_status find_op(smm_worker *worker, const char *name, int wave,
                              softmma_hip_modifiers m, const softmma_op **op) {
    if (worker->wave_lanes[softmma_hip_lane].fp16_ovfl) m.flags |= SOFTMMA_FP16_OVFL;
    const softmma_arch *arch = worker->launch->arch;
    smm_cached_op *cached = worker->ops;
    while (cached && !serves(cached, arch, name, wave, m))
        cached = cached->next;

    if (!cached) {
        smm_cached_op made = {worker->ops, .wave = wave, .modifiers = m};
        softmma_status status = softmma_instruction_find(arch->name, name, &made.instruction);
        if (status != SOFTMMA_OK) return status;
        softmma_op_desc desc = {
            sizeof desc, made.instruction, wave,  m.flags,          m.cbsz,
            m.abid,      m.blgp,           m.neg, .opsel = m.opsel, .opsel_hi = m.opsel_hi};
        if (!(made.instruction->modifiers & SOFTMMA_HAS_FP16_OVFL))
            desc.flags &= ~SOFTMMA_FP16_OVFL;
        status = softmma_op_create(&made.op, NULL, &desc);
        if (status != SOFTMMA_OK) return status;
        if (!smm_compat_admits("HIP", made.instruction, softmma_op_evidence(made.op)))
            softmma_hip_fault("%s is refused", name);
        cached = worker->ops = malloc(sizeof *cached);
        if (!cached) softmma_hip_fault("there is no memory left for %s", name);
        *cached = made;
    }
    *op = cached->op;
    return SOFTMMA_OK;
}

void smm_execute_matrix(smm_worker *worker) {
    const smm_lane *lane = worker->wave_lanes;
    softmma_hip_wave *w = &worker->wave;
    softmma_images images = {sizeof images, 1,        w->a,       w->b,      w->c,
                             w->c,          w->index, w->scale_a, w->scale_b};
    const softmma_op *op;
    if (find_op(worker, lane->place.instruction, worker->launch->kernel.wave, lane->modifiers,
                &op) != SOFTMMA_OK ||
        softmma_op_execute(op, &images) != SOFTMMA_OK)
        smm_fault_at(worker, lane, "the matrix instruction at %s:%d is invalid: %s",
                     lane->place.file, lane->place.line, softmma_last_error());
}

uint32_t softmma_hip_dot2(const char *instruction, uint32_t a, uint32_t b, uint32_t c) {
    uint64_t a_values[] = {a & UINT16_MAX, a >> 16}, b_values[] = {b & UINT16_MAX, b >> 16};
    uint64_t sum = c, result;
    softmma_dots dots = {sizeof dots, 1, a_values, b_values, &sum, &result};
    const softmma_op *op;
    if (find_op(smm_this_worker, instruction, 0, (softmma_hip_modifiers){0}, &op) != SOFTMMA_OK ||
        softmma_op_dots(op, &dots) != SOFTMMA_OK)
        softmma_hip_fault("%s", softmma_last_error());
    return (uint32_t)result;
}

void smm_free_ops(smm_worker *worker) {
    while (worker->ops) {
        smm_cached_op *cached = worker->ops;
        worker->ops = cached->next;
        softmma_op_destroy(cached->op);
        free(cached);
    }
}
