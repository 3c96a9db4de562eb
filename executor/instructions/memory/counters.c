/* DS instructions that count for a whole wave: in LDS, and at the barrier of a cooperative grid. */
#include "access.h"

/* Every lane gets the old count. */
static void count_lanes(smx_wave *wave, const smx_step *step, int direction) {
    uint64_t exec = smx_exec(wave);
    if (!exec) return;
    int lane = lowest_one(exec);
    smx_access access = {.lanes = exec & -exec, .bytes = 4, .writes = true, .is_atomic = true};
    access.at[lane] = (wave->s[SMX_M0] & 0xffff) + step->instruction.memory.offset;
    smx_reach_lds(wave, &access);

    uint32_t old, row[SMX_MOST_LANES];
    memcpy(&old, smx_host_address(&access, lane), sizeof old);
    uint32_t count = old + direction * __builtin_popcountll(exec);
    memcpy(smx_host_address(&access, lane), &count, sizeof count);
    fill_row(row, old, wave->lanes);
    merge_row(smx_row(wave, step->instruction.dst.index), row, UINT32_MAX, exec, wave->lanes);
}

static void append(smx_wave *wave, const smx_step *step) {
    count_lanes(wave, step, 1);
}

static void consume(smx_wave *wave, const smx_step *step) {
    count_lanes(wave, step, -1);
}

/* Its datum is one less than the number of waves that meet here. Arrivals are counted from the
 * start of the launch, and a wave repeats the instruction until its own round is full. */
static void global_barrier(smx_wave *wave, const smx_step *step) {
    const smx_instruction *instruction = &step->instruction;
    _Atomic uint64_t *arrivals = &wave->worker->dispatch->global_barrier;
    if (!smx_exec(wave)) return;
    if (instruction->memory.offset || field(wave->s[SMX_M0], 16, 6))
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "ds_gws_barrier is modelled for resource 0 alone");

    if (!wave->awaited_global) {
        smx_operand datum =
            instruction->src[instruction->src[SMX_DATA].place ? SMX_DATA : SMX_ADDRESS];
        uint64_t waves = smx_row(wave, datum.index)[lowest_one(smx_exec(wave))] + UINT64_C(1);
        wave->awaited_global = ((*arrivals)++ / waves + 1) * waves;
    }
    if (*arrivals >= wave->awaited_global) {
        wave->awaited_global = 0;
        return;
    }
    wave->next = step;
    wave->group->has_polled = true;
    smx_lose_patience(wave);
}

static const smx_plain_operation operations[] = {
    {"ds_append", append},
    {"ds_consume", consume},
    {"ds_gws_barrier", global_barrier},
};

static const char *bind(smx_step *step, const smx_machine *machine) {
    smx_bind_plain(step, machine);
    if (step->run != global_barrier) return smx_bind_memory(step, SMX_STORES | SMX_UPDATES);
    step->usage.traits = SMX_GRID_BARRIER;
    return NULL;
}

const smx_table smx_counters = SMX_TABLE(operations, bind);
