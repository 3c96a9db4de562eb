/* The state in which a workgroup begins, as the kernel's descriptor and LLVM's AMDGPU ABI have it.
 */
#include "../check/check.h"
#include "blocks.h"
#include "group.h"

/* The descriptor's `properties`. Each of the first seven adds scalar registers, in this order. */
enum {
    SCRATCH_DESCRIPTOR = 1 << 0,
    PACKET = 1 << 1,
    QUEUE = 1 << 2,
    ARGUMENTS = 1 << 3,
    DISPATCH_ID = 1 << 4,
    FLAT_SCRATCH = 1 << 5,
    SCRATCH_SIZE = 1 << 6
};

/* Its `rsrc2`. */
enum {
    HAS_SCRATCH = 1 << 0,
    GROUP_ID_X = 1 << 7,
    GROUP_ID_Z = 1 << 9,
    GROUP_INFO = 1 << 10,
    EXCEPTIONS = 3 << 13 | 0x7f << 24
};

const char *smx_descriptor_refusal(const smx_descriptor *descriptor, smx_family family) {
    if (descriptor->rsrc2 & EXCEPTIONS) return "traps on exceptions";
    if (family == SMX_GFX11 && field(descriptor->rsrc3, 0, 4)) return "shared vector registers";
    if (family == SMX_GFX12 && field(descriptor->rsrc2, 6, 1)) return "dynamic vector registers";
    return NULL;
}

static size_t aligned(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

static uint32_t threads_in(const uint32_t size[3]) {
    return size[0] * size[1] * size[2];
}

smx_group *smx_group_create(smx_worker *worker) {
    const smx_dispatch *dispatch = worker->dispatch;
    int lanes = dispatch->launch->kernel->lanes;
    size_t waves = (threads_in(dispatch->launch->shape.block) + lanes - 1) / lanes;
    size_t head = aligned(sizeof(smx_group) + waves * sizeof(smx_wave)),
           lds = aligned(dispatch->lds_bytes);
    size_t registers = sizeof(uint32_t) * (SMX_SPARE + SMX_SPARE_REGISTERS) * lanes;
    size_t own = aligned(registers + (size_t)dispatch->scratch_stride * lanes);
    char *memory = smx_borrow(head + lds + waves * own);
    if (!memory) return NULL;

    smx_group *group = (smx_group *)memory;
    *group = (smx_group){.lds = {memory + head, dispatch->lds_bytes}};
    for (size_t i = 0; i < waves; i++) {
        char *start = memory + head + lds + i * own;
        group->waves[i] = (smx_wave){.v = (uint32_t *)start,
                                     .scratch = start + registers,
                                     .lanes = lanes,
                                     .all_lanes = ones(lanes),
                                     .family = dispatch->family,
                                     .number = i,
                                     .group = group,
                                     .worker = worker};
    }
    if (!dispatch->checks || smx_begin_group_checks(group, waves)) return group;
    smx_group_destroy(group);
    return NULL;
}

void smx_group_destroy(smx_group *group) {
    smx_end_group_checks(group);
    smx_give_back(group);
}

static uint32_t *put_pair(uint32_t *s, uint64_t value) {
    *s++ = (uint32_t)value;
    *s++ = value >> 32;
    return s;
}

static void set_user_registers(smx_wave *wave, const smx_dispatch *dispatch) {
    enum { SWIZZLED = 1, STRIDE_OF_64 = 3 << 21, ADDS_LANE = 1 << 23 };
    const smx_descriptor *descriptor = &dispatch->launch->kernel->descriptor;
    unsigned wanted = descriptor->properties;
    uint32_t *s = wave->s;
    if (wanted & SCRATCH_DESCRIPTOR) {
        s = put_pair(s, (uint64_t)SWIZZLED << 63);
        s = put_pair(s, (uint64_t)(STRIDE_OF_64 | ADDS_LANE) << 32 | UINT32_MAX);
    }
    if (wanted & PACKET) s = put_pair(s, (uintptr_t)dispatch->packet);
    if (wanted & QUEUE) s = put_pair(s, (uintptr_t)dispatch->queue);
    if (wanted & ARGUMENTS) s = put_pair(s, (uintptr_t)dispatch->arguments);
    if (wanted & DISPATCH_ID) s = put_pair(s, 0);
    if (wanted & FLAT_SCRATCH) s = put_pair(s, 0);
    if (wanted & SCRATCH_SIZE) *s++ = dispatch->scratch_bytes;

    size_t preloaded = MIN(field(descriptor->preload, 0, 7), 32), first = descriptor->preload >> 7;
    if (preloaded) memcpy(s, dispatch->arguments + 4 * first, 4 * preloaded);
}

static unsigned system_registers(uint32_t rsrc2, smx_family family) {
    return __builtin_popcount(field(rsrc2, 7, 4)) + (rsrc2 & HAS_SCRATCH && family < SMX_GFX942);
}

/* Scratch has addresses of its own here, so a wave's offset into it is 0. */
static void set_system_registers(smx_wave *wave, const smx_descriptor *descriptor) {
    const smx_group *group = wave->group;
    uint32_t *s = wave->s + field(descriptor->rsrc2, 1, 5), *trap = wave->s + SMX_FIRST_TTMP;
    for (int axis = 0; axis < 3; axis++)
        if (descriptor->rsrc2 & GROUP_ID_X << axis) *s++ = group->id[axis];
    if (descriptor->rsrc2 & GROUP_INFO)
        *s++ = (uint32_t)!wave->number << 31 |
               wave->number << (smx_is_rdna(wave->family) ? 20 : 6) | group->wave_count;
    if (descriptor->rsrc2 & HAS_SCRATCH && wave->family < SMX_GFX942) *s = 0;

    if (wave->family == SMX_GFX12) {
        /* A kernel that does not ask for z takes the whole register as y. */
        trap[7] = group->id[1] | (descriptor->rsrc2 & GROUP_ID_Z ? group->id[2] << 16 : 0);
        trap[8] = wave->number << 25;
        trap[9] = group->id[0];
    } else if (wave->family == SMX_GFX942 || wave->family == SMX_GFX950) {
        memcpy(trap + 8, group->id, sizeof group->id);
        trap[11] = wave->number;
    }
}

static unsigned axes_of(uint32_t rsrc2) {
    return MIN(field(rsrc2, 11, 2) + 1, 3);
}

/* gfx908 has a register for each axis. The others pack them into v0, leaving out those that the
 * descriptor does not ask for: a kernel that wants only x does not mask it. */
static void set_thread_ids(smx_wave *wave, const smx_descriptor *descriptor) {
    const uint32_t *size = wave->group->size;
    unsigned first = wave->number * wave->lanes, axes = axes_of(descriptor->rsrc2);
    uint32_t x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
    uint32_t *ids = wave->v;
    for (unsigned lane = 0, lanes = wave->lanes; lane < lanes; x = 0) {
        uint32_t id = field(x | y << 10 | z << 20, 0, 10 * axes);
        for (unsigned end = MIN(lane + size[0] - x, lanes); lane < end; lane++)
            ids[lane] = id++;
        if (++y == size[1]) y = 0, z++;
    }
    for (int axis = (int)axes - 1; wave->family == SMX_GFX908 && axis >= 0; axis--)
        for (int lane = 0; lane < wave->lanes; lane++)
            smx_row(wave, axis)[lane] = field(ids[lane], 10 * axis, 10);
    smx_set_scalar(wave, smx_mask_register(SMX_MOST_LANES, SMX_EXEC),
                   ones(MIN(threads_in(size) - first, (unsigned)wave->lanes)));
}

static uint32_t first_mode(const smx_descriptor *descriptor, smx_family family) {
    uint32_t rsrc1 = descriptor->rsrc1;
    uint32_t mode = field(rsrc1, 12, 8) | (field(rsrc1, 26, 1) ? SMX_FP16_OVFL : 0);
    if (family == SMX_GFX12) return mode;
    return mode | (field(rsrc1, 21, 1) ? SMX_DX10_CLAMP : 0) | (field(rsrc1, 23, 1) ? SMX_IEEE : 0);
}

/* What was never written must not depend on which workgroup had the memory before. */
static void clear_registers(smx_wave *wave, const smx_descriptor *descriptor, int fill) {
    bool is_unified = wave->family != SMX_GFX908 && !smx_is_rdna(wave->family);
    unsigned granule = is_unified || wave->lanes == 32 ? 8 : 4;
    unsigned all = (field(descriptor->rsrc1, 0, 6) + 1) * granule;
    unsigned vgprs = is_unified ? 4 * (field(descriptor->rsrc3, 0, 6) + 1) : all;
    unsigned agprs = wave->family == SMX_GFX908 ? all : all - MIN(vgprs, all);
    memset(wave->v, fill, sizeof(uint32_t) * vgprs * wave->lanes);
    memset(smx_row(wave, SMX_FIRST_AGPR), fill, sizeof(uint32_t) * MIN(agprs, 256) * wave->lanes);
    memset(wave->s, 0, sizeof wave->s);
}

static void start_wave(smx_wave *wave, const smx_dispatch *dispatch, int fill) {
    const smx_descriptor *descriptor = &dispatch->launch->kernel->descriptor;
    clear_registers(wave, descriptor, fill);
    memset(wave->scratch, fill, (size_t)dispatch->scratch_stride * wave->lanes);
    set_user_registers(wave, dispatch);
    set_system_registers(wave, descriptor);
    set_thread_ids(wave, descriptor);
    wave->mode = first_mode(descriptor, wave->family);
    wave->resume = dispatch->entry;
    wave->patience = SMX_PATIENCE;
    wave->scc = wave->is_at_barrier = false;
    wave->depth = 0;
    wave->awaited = wave->awaited_global = 0;
}

void smx_group_start(smx_group *group, uint64_t number) {
    const smx_dispatch *dispatch = group->waves->worker->dispatch;
    const smx_launch *launch = dispatch->launch;
    int lanes = launch->kernel->lanes, fill = launch->seed ? 0xff : 0;

    *group = (smx_group){number, .lds = group->lds, .checks = group->checks};
    smx_block_of(dispatch, number, group->id);
    for (int axis = 0; axis < 3; axis++) {
        uint32_t block = launch->shape.block[axis];
        group->size[axis] = MIN(block, launch->shape.grid[axis] - group->id[axis] * block);
    }
    group->living_waves = group->wave_count = (threads_in(group->size) + lanes - 1) / lanes;
    group->shuffle = launch->seed ? (launch->seed + group->number) * 0x9e3779b97f4a7c15 | 1 : 0;
    memset(group->lds.start, fill, group->lds.size);
    for (int i = 0; i < group->wave_count; i++)
        start_wave(&group->waves[i], dispatch, fill);
    if (!group->checks) return;
    uint32_t rsrc2 = launch->kernel->descriptor.rsrc2;
    smx_check_start(group, field(rsrc2, 1, 5) + system_registers(rsrc2, dispatch->family),
                    dispatch->family == SMX_GFX908 ? axes_of(rsrc2) : 1);
}
