/* Branches, calls, barriers and the end of a wave. */
#include "../../run/program.h"
#include "../bits.h"
#include "../tables.h"

/* Any loop passes through here, so no wave keeps its turn for ever. */
static void go_to(smx_wave *wave, const smx_step *from, const smx_step *to) {
    wave->next = to;
    if (to->address <= from->address && --wave->patience <= 0) smx_lose_patience(wave);
}

#define BRANCH(name, condition)                                                                    \
    static void name(smx_wave *wave, const smx_step *step) {                                       \
        if (condition) go_to(wave, step, step->target);                                            \
    }

/* clang-format off */
BRANCH(always,        true)
BRANCH(never,         false)
BRANCH(if_scc,        wave->scc)
BRANCH(unless_scc,    !wave->scc)
BRANCH(if_vcc,        smx_vcc(wave))
BRANCH(unless_vcc,    !smx_vcc(wave))
BRANCH(if_exec,       smx_exec(wave))
BRANCH(unless_exec,   !smx_exec(wave))
/* clang-format on */

static void get_pc(smx_wave *wave, const smx_step *step) {
    smx_set_scalar(wave, step->instruction.dst, (uintptr_t)step->end);
}

static void call(smx_wave *wave, const smx_step *step) {
    get_pc(wave, step);
    go_to(wave, step, step->target);
}

/* A jump that keeps a way back is a call. Past those that are kept, any other is taken to return.
 */
static void note_jump(smx_wave *wave, const smx_step *from, const smx_step *to) {
    int depth = wave->depth;
    if (from->instruction.dst.place == SMX_SCALAR) {
        if (depth < SMX_KEPT_CALLS) wave->calls[depth] = from;
        wave->depth = MIN(depth, INT16_MAX) + 1;
    } else if (depth > SMX_KEPT_CALLS || (depth && wave->calls[depth - 1]->end == to->address)) {
        wave->depth--;
    }
}

/* s_setpc has no destination, so it keeps no way back. */
static void swap_pc(smx_wave *wave, const smx_step *step) {
    const smx_step *to = smx_step_at(wave, smx_uniform(wave, step, 0));
    note_jump(wave, step, to);
    get_pc(wave, step);
    go_to(wave, step, to);
}

static void end(smx_wave *wave, const smx_step *step) {
    (void)step;
    smx_end_wave(wave);
}

/* The numbers are those of the AMDHSA trap handler, which ignores a debug trap unless a debugger is
 * attached. */
static void trap(smx_wave *wave, const smx_step *step) {
    enum { ABORT = 2, DEBUG = 3 };
    unsigned number = step->instruction.immediate & 0xff;
    if (number == SMX_DECLARING_TRAP) smx_declare_array(wave);
    if (number == SMX_DECLARING_TRAP || number == DEBUG) return;
    int lane = smx_exec(wave) ? __builtin_ctzll(smx_exec(wave)) : SMX_WHOLE_WAVE;
    if (number == ABORT) smx_fault(wave, lane, SMX_TRAPPED, "it aborted");
    smx_fault(wave, lane, SMX_TRAPPED, "it raised trap %u", number);
}

static void halt(smx_wave *wave, const smx_step *step) {
    if (step->instruction.immediate & 1)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_TRAPPED, "it halted, and nothing can wake it");
}

static void run_off_the_end(smx_wave *wave, const smx_step *step) {
    (void)step;
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_MALFORMED, "it ran past the end of its code");
}

/* ---- Barriers ---- */

static void barrier(smx_wave *wave, const smx_step *step) {
    (void)step;
    smx_signal_barrier(wave);
    smx_await_barrier(wave);
}

static void need_workgroup_barrier(const smx_wave *wave, uint16_t number) {
    if (number != UINT16_MAX)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "barrier %d is not the workgroup's, and no other is modelled", (int16_t)number);
}

static void signal_barrier(smx_wave *wave, const smx_step *step) {
    need_workgroup_barrier(wave, smx_uniform(wave, step, 0));
    smx_signal_barrier(wave);
}

static void signal_first(smx_wave *wave, const smx_step *step) {
    need_workgroup_barrier(wave, smx_uniform(wave, step, 0));
    wave->scc = smx_signal_barrier(wave);
}

static void await_barrier(smx_wave *wave, const smx_step *step) {
    need_workgroup_barrier(wave, step->instruction.immediate);
    smx_await_barrier(wave);
}

static void barrier_state(smx_wave *wave, const smx_step *step) {
    need_workgroup_barrier(wave, smx_uniform(wave, step, 0));
    const smx_group *group = wave->group;
    smx_set_scalar(wave, step->instruction.dst,
                   group->arrivals << 16 | group->living_waves << 4 | 1);
}

/* ---- The table ---- */

enum { RELATIVE = 1, LAST = 2 /* what follows it may be no instruction */ };

typedef struct operation {
    const char *names;
    smx_handler *run;
    unsigned flags;
    unsigned traits; /* smx_trait */
} operation;

/* clang-format off */
static const operation operations[] = {
    {"s_branch",                 always,          RELATIVE | LAST},
    {"s_cbranch_scc1",           if_scc,          RELATIVE, SMX_READS_SCC},
    {"s_cbranch_scc0",           unless_scc,      RELATIVE, SMX_READS_SCC},
    {"s_cbranch_vccnz",          if_vcc,          RELATIVE, SMX_READS_VCC},
    {"s_cbranch_vccz",           unless_vcc,      RELATIVE, SMX_READS_VCC},
    {"s_cbranch_execnz",         if_exec,         RELATIVE},
    {"s_cbranch_execz",          unless_exec,     RELATIVE},
    {"s_cbranch_cdbg*",          never,           RELATIVE}, /* no debugger is attached */
    {"s_call_b64",               call,            RELATIVE},
    {"s_getpc_b64",              get_pc},
    {"s_swappc_b64",             swap_pc},
    {"s_setpc_b64",              swap_pc,         LAST},
    {"s_endpgm",                 end,             LAST,     SMX_WAITS},
    {"s_code_end v_illegal",     run_off_the_end, LAST},
    {"s_trap",                   trap},
    {"s_sethalt",                halt},
    {"s_barrier",                barrier,         0,        SMX_SIGNALS | SMX_AWAITS},
    {"s_barrier_signal",         signal_barrier,  0,        SMX_SIGNALS},
    {"s_barrier_signal_isfirst", signal_first,    0,        SMX_SIGNALS | SMX_WRITES_SCC},
    {"s_barrier_wait",           await_barrier,   0,        SMX_AWAITS},
    {"s_get_barrier_state",      barrier_state},
};
/* clang-format on */

static const char *bind(smx_step *step, const smx_machine *machine) {
    (void)machine;
    const operation *op = step->operation;
    step->run = op->run;
    step->is_last = op->flags & LAST;
    step->is_branch = op->flags & RELATIVE;
    step->usage.kind = op->run == barrier_state || op->run == signal_first ? SMX_SYSTEM : SMX_FLOW;
    step->usage.traits = op->traits;
    step->parameter = SMX_ALL_COUNTERS; /* which a wave awaits as it ends */
    smx_bind_source(step, 0, U32);
    return NULL;
}

const smx_table smx_flow = SMX_TABLE(operations, bind);
