/* What keeps a kernel inside its memory. */
#include "access.h"

#include "../../run/observer.h"
#include "../../run/program.h"

#include <inttypes.h>
#include <stdio.h>

static bool holds(smx_range range, uint64_t address, uint64_t bytes) {
    uint64_t offset = address - (uintptr_t)range.start;
    return offset < range.size && bytes <= range.size - offset;
}

/* Whether every lane's address is from `first` to `last`. Both differences are then positive. */
static bool are_within(const smx_access *access, uint64_t first, uint64_t last,
                       const smx_wave *wave) {
    uint64_t differences = last - first;
    if (access->lanes == wave->all_lanes)
        for (int lane = 0; lane < (wave->lanes & 96); lane++)
            differences |= (access->at[lane] - first) | (last - access->at[lane]);
    else
        EACH_LANE (lane, access->lanes)
            differences |= (access->at[lane] - first) | (last - access->at[lane]);
    return !(differences >> 63);
}

typedef struct deed {
    char text[32];
} deed;

static deed deed_of(bool writes, unsigned bytes) {
    deed d;
    snprintf(d.text, sizeof d.text, "%s %u byte%s", writes ? "writes" : "reads", bytes,
             bytes == 1 ? "" : "s");
    return d;
}

/* ---- Global memory ---- */

static bool find_region(const smx_dispatch *dispatch, uint64_t address, smx_region *region) {
    const smx_object *object = smx_program_object(dispatch->launch->program);
    const smx_region own[] = {{dispatch->constants, .read_only = true},
                              {smx_object_writable(object)},
                              {smx_object_image(object), .read_only = true}};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (holds(own[i].range, address, 1)) {
            *region = own[i];
            return true;
        }
    const smx_host *host = &dispatch->launch->host;
    return host->find(host->context, address, region);
}

_Noreturn static void refuse_stray(smx_wave *wave, int lane, uint64_t address, unsigned bytes,
                                   bool writes) {
    smx_region near;
    for (int past = 0; past < 4096; past++)
        if (find_region(wave->worker->dispatch, address - past - 1, &near))
            smx_fault(wave, lane, SMX_BAD_ACCESS,
                      "it %s at %#" PRIx64 ", %d bytes past the end of an allocation of %zu",
                      deed_of(writes, bytes).text, address, past, near.range.size);
    smx_fault(wave, lane, SMX_BAD_ACCESS,
              "it %s at %#" PRIx64 ", which is in no allocation that the GPU can reach",
              deed_of(writes, bytes).text, address);
}

_Noreturn static void refuse(smx_wave *wave, int lane, uint64_t address, unsigned bytes,
                             bool writes) {
    smx_region found;
    if (!find_region(wave->worker->dispatch, address, &found))
        refuse_stray(wave, lane, address, bytes, writes);
    if (!holds(found.range, address, bytes))
        smx_fault(wave, lane, SMX_BAD_ACCESS,
                  "it %s at %#" PRIx64 ", across the end of an allocation of %zu",
                  deed_of(writes, bytes).text, address, found.range.size);
    smx_fault(wave, lane, SMX_BAD_ACCESS, "it writes at %#" PRIx64 ", which is read-only", address);
}

static bool allows(const smx_region *region, uint64_t address, unsigned bytes, bool writes) {
    return holds(region->range, address, bytes) && !(writes && region->read_only);
}

/* NULL if no allocation allows it. */
static const smx_region *look_up(smx_worker *worker, uint64_t address, unsigned bytes,
                                 bool writes) {
    for (int i = 0; i < SMX_RECENT_REGIONS; i++)
        if (allows(&worker->recent[i], address, bytes, writes)) return &worker->recent[i];

    smx_region found;
    if (!find_region(worker->dispatch, address, &found) || !allows(&found, address, bytes, writes))
        return NULL;
    smx_region *slot = &worker->recent[worker->oldest_region++ % SMX_RECENT_REGIONS];
    *slot = found;
    return slot;
}

const smx_region *smx_region_of(smx_wave *wave, int lane, uint64_t address, unsigned bytes,
                                bool writes) {
    const smx_region *region = look_up(wave->worker, address, bytes, writes);
    if (!region) refuse(wave, lane, address, bytes, writes);
    return region;
}

uint32_t smx_bits_out_of_reach(smx_wave *wave, uint64_t word, bool writes) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        if (!look_up(wave->worker, word + i, 1, writes)) bits |= 0xffu << 8 * i;
    return bits;
}

/* There are no atomics of 8 or 16 bits. Compilers load and swap the aligned word round the value,
 * which may overhang its allocation, though never its page. */
static bool may_be_widened(const smx_access *access) {
    return access->bytes == 4 && (!access->writes || access->is_atomic);
}

static void reach_lane(smx_wave *wave, smx_access *access, int lane) {
    uint64_t address = access->at[lane];
    if (look_up(wave->worker, address, access->bytes, access->writes)) return;
    if (!may_be_widened(access) || address % 4 ||
        smx_bits_out_of_reach(wave, address, access->writes) == UINT32_MAX)
        refuse(wave, lane, address, access->bytes, access->writes);
    access->overhanging |= UINT64_C(1) << lane;
}

void smx_reach_global(smx_wave *wave, smx_access *access) {
    if (!access->lanes) return;
    const smx_region *region =
        look_up(wave->worker, access->at[lowest_one(access->lanes)], access->bytes, access->writes);
    uint64_t start = region ? (uintptr_t)region->range.start : 0;
    if (region && are_within(access, start, start + region->range.size - access->bytes, wave))
        return;
    EACH_LANE (lane, access->lanes)
        reach_lane(wave, access, lane);
}

/* ---- LDS and scratch, whose addresses count from 0 ---- */

static bool are_below(const smx_access *access, uint64_t size, const smx_wave *wave) {
    return are_within(access, 0, size - access->bytes, wave);
}

static void check_offsets(const smx_wave *wave, const smx_access *access, uint64_t size,
                          const char *space) {
    EACH_LANE (lane, access->lanes)
        if (access->at[lane] + access->bytes > size)
            smx_fault(wave, lane, SMX_BAD_ACCESS,
                      "it %s at offset %" PRIu64 " of %s, which has %" PRIu64,
                      deed_of(access->writes, access->bytes).text, access->at[lane], space, size);
}

/* Past the end of LDS a card reads zeros and drops writes. That is usually a mistake, but two
 * addresses are known to be meant: Tensile's 0xf00000, and Triton's 0x7fffffff. Offsets are added
 * to both. */
bool smx_is_lds_mask(uint64_t address) {
    const uint64_t offsets = 1 << 20;
    return address - 0xf00000 < offsets || address - INT32_MAX < offsets;
}

void smx_reach_lds(smx_wave *wave, smx_access *access) {
    if (wave->worker->arrays.count) smx_reach_arrays(wave, access);
    smx_range lds = wave->group->lds;
    if (!are_below(access, lds.size, wave)) {
        EACH_LANE (lane, access->lanes)
            access->lanes ^= (uint64_t)smx_is_lds_mask(access->at[lane]) << lane;
        size_t overhang = may_be_widened(access) ? -lds.size % 4 : 0;
        check_offsets(wave, access, lds.size + overhang, "shared memory (LDS)");
    }
    EVERY_LANE (lane, wave->lanes)
        access->at[lane] += (uintptr_t)lds.start;
    for (const smx_observer *o = wave->worker->dispatch->launch->observer; o; o = o->next)
        if (o->access) o->access(o->context, wave, access, SMX_IN_LDS);
}

void smx_reach_scratch(smx_wave *wave, smx_access *access) {
    const smx_dispatch *dispatch = wave->worker->dispatch;
    if (!are_below(access, dispatch->scratch_bytes, wave))
        check_offsets(wave, access, dispatch->scratch_bytes, "the thread's stack (scratch)");
    uint64_t own = (uintptr_t)wave->scratch;
    for (int lane = 0; lane < wave->lanes; lane++, own += dispatch->scratch_stride)
        access->at[lane] += own;
}

/* ---- Flat addresses, which may be in any of the three ---- */

/* Returns the lanes that reach memory. */
static uint64_t reach_aperture(smx_wave *wave, smx_access *access, uint64_t lanes,
                               void (*reach)(smx_wave *, smx_access *)) {
    if (!lanes) return 0;
    smx_access part = {.lanes = lanes,
                       .bytes = access->bytes,
                       .writes = access->writes,
                       .is_atomic = access->is_atomic};
    EACH_LANE (lane, lanes)
        part.at[lane] = (uint32_t)access->at[lane];
    reach(wave, &part);
    EACH_LANE (lane, lanes)
        access->at[lane] = part.at[lane];
    return part.lanes;
}

void smx_reach_flat(smx_wave *wave, smx_access *access) {
    uint64_t all = access->lanes, shared = 0, private = 0;
    EACH_LANE (lane, all) {
        shared |= (uint64_t)(access->at[lane] >> 32 == SMX_SHARED_APERTURE) << lane;
        private |= (uint64_t)(access->at[lane] >> 32 == SMX_PRIVATE_APERTURE) << lane;
    }
    uint64_t reaching = reach_aperture(wave, access, shared, smx_reach_lds) |
                        reach_aperture(wave, access, private, smx_reach_scratch);
    access->lanes = all & ~(shared | private);
    smx_reach_global(wave, access);
    access->lanes |= reaching;
}
