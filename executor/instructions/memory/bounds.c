/* What keeps a kernel inside its memory.
 *
 * Kernels often read a little past an end and drop what they get, and a card lets them. So such a
 * read is reported and gives zeros, and ends the launch only if its value is used. */
#include "access.h"

#include "../../check/check.h"
#include "../../check/reports.h"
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

static smx_words deed_of(const smx_access *access) {
    smx_words w;
    snprintf(w.text, sizeof w.text, "it %s %u byte%s", access->writes ? "writes" : "reads",
             access->bytes, access->bytes == 1 ? "" : "s");
    return w;
}

static void show(smx_wave *wave, smx_access *access, smx_space space) {
    const smx_observer *observers = wave->worker->dispatch->launch->observer;
    for (const smx_observer *o = observers; o && !wave->is_twin; o = o->next)
        if (o->access) o->access(o->context, wave, access, space);
    if (wave->checks) smx_check_access(wave, access, space);
}

/* Gives a lane what there is of `range` from this offset on, and then zeros. */
static void let_stray(smx_wave *wave, smx_access *access, int lane, smx_range range,
                      uint64_t offset) {
    smx_stray_bytes *bytes = &wave->worker->strays[wave->worker->oldest_stray++ % SMX_MOST_STRAYS];
    size_t present = offset < range.size ? MIN(range.size - offset, access->bytes) : 0;
    *bytes = (smx_stray_bytes){0};
    if (present) memcpy(bytes->data, range.start + offset, present);
    memset(bytes->missing + present, 0xff, sizeof bytes->missing - present);
    access->at[lane] = (uintptr_t)bytes->data;
    access->strays |= UINT64_C(1) << lane;
}

static bool needs_report(const smx_wave *wave) {
    return wave->checks && !smx_is_reported(wave, SMX_STRAY_READ);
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

enum { PAGE = 4096 };

/* The allocation that holds an address, or that ends less than a page before it. */
static bool find_near(smx_worker *worker, uint64_t address, smx_region *region) {
    if (find_region(worker->dispatch, address, region)) return true;
    *region = worker->overrun;
    if (region->range.size && address - (uintptr_t)region->range.start - region->range.size < PAGE)
        return true;
    for (int past = 1; past <= PAGE; past++)
        if (find_region(worker->dispatch, address - past, region)) {
            worker->overrun = *region;
            return true;
        }
    return false;
}

static smx_words position_of(const smx_access *access, uint64_t address, const smx_region *near) {
    uint64_t offset = address - (uintptr_t)near->range.start, size = near->range.size;
    smx_words w = {"which is read-only"};
    if (offset >= size)
        snprintf(w.text, sizeof w.text,
                 "%" PRIu64 " bytes past the end of an allocation of %" PRIu64, offset - size,
                 size);
    else if (access->bytes > size - offset)
        snprintf(w.text, sizeof w.text, "across the end of an allocation of %" PRIu64, size);
    return w;
}

static bool describe_underrun(smx_words *w, const smx_dispatch *dispatch, uint64_t address) {
    smx_region next;
    for (int before = 1; before <= PAGE / 4; before++)
        if (find_region(dispatch, address + before, &next))
            return snprintf(w->text, sizeof w->text,
                            "%d bytes before the start of an allocation of %zu", before,
                            next.range.size);
    return false;
}

#define BAD_ADDRESS "%s at %#" PRIx64 ", %s"

_Noreturn static void refuse(smx_wave *wave, const smx_access *access, int lane) {
    const smx_host *host = &wave->worker->dispatch->launch->host;
    uint64_t address = access->at[MAX(lane, 0)];
    smx_words cause = {"which is in no allocation that the GPU can reach"};
    smx_region near;
    if (find_near(wave->worker, address, &near))
        cause = position_of(access, address, &near);
    else if (!describe_underrun(&cause, wave->worker->dispatch, address) && host->identify)
        host->identify(host->context, address, cause.text, sizeof cause.text);
    smx_fault(wave, lane, SMX_BAD_ACCESS, BAD_ADDRESS, deed_of(access).text, address, cause.text);
}

static bool allows(const smx_region *region, uint64_t address, unsigned bytes, bool writes) {
    return holds(region->range, address, bytes) && !(writes && region->read_only);
}

const smx_region *smx_look_up(smx_worker *worker, uint64_t address, unsigned bytes, bool writes) {
    for (int i = 0; i < SMX_RECENT_REGIONS; i++)
        if (allows(&worker->recent[i], address, bytes, writes)) return &worker->recent[i];

    smx_region found;
    if (!find_region(worker->dispatch, address, &found) || !allows(&found, address, bytes, writes))
        return NULL;
    smx_region *slot = &worker->recent[worker->oldest_region++ % SMX_RECENT_REGIONS];
    *slot = found;
    return slot;
}

uint32_t smx_bits_out_of_reach(smx_wave *wave, uint64_t word, bool writes) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        if (!smx_look_up(wave->worker, word + i, 1, writes)) bits |= 0xffu << 8 * i;
    return bits;
}

/* There are no atomics of 8 or 16 bits. Compilers load and swap the aligned word round the value,
 * which may overhang its allocation, though never its page. */
static bool may_be_widened(const smx_access *access) {
    return access->bytes == 4 && (!access->writes || access->is_atomic);
}

static void reach_lane(smx_wave *wave, smx_access *access, int lane) {
    uint64_t address = access->at[lane];
    if (smx_look_up(wave->worker, address, access->bytes, access->writes)) return;
    if (may_be_widened(access) && address % 4 == 0 &&
        smx_bits_out_of_reach(wave, address, access->writes) != UINT32_MAX) {
        access->overhanging |= UINT64_C(1) << lane;
        return;
    }
    smx_region near;
    if (access->writes || !find_near(wave->worker, address, &near)) refuse(wave, access, lane);
    if (needs_report(wave))
        smx_report(wave, lane, SMX_STRAY_READ, NULL, BAD_ADDRESS, deed_of(access).text, address,
                   position_of(access, address, &near).text);
    let_stray(wave, access, lane, near.range, address - (uintptr_t)near.range.start);
}

void smx_reach_global(smx_wave *wave, smx_access *access) {
    const smx_region *region =
        access->lanes ? smx_look_up(wave->worker, access->at[lowest_one(access->lanes)],
                                    access->bytes, access->writes)
                      : NULL;
    uint64_t start = region ? (uintptr_t)region->range.start : 0;
    if (region && are_within(access, start, start + region->range.size - access->bytes, wave))
        access->region = region;
    else
        EACH_LANE (lane, access->lanes)
            reach_lane(wave, access, lane);
    show(wave, access, SMX_IN_GLOBAL);
}

unsigned smx_reach_scalar(smx_wave *wave, smx_access *access) {
    uint64_t address = access->at[0];
    access->region =
        smx_look_up(wave->worker, address, access->writes ? access->bytes : 1, access->writes);
    if (!access->region) refuse(wave, access, SMX_WHOLE_WAVE);
    smx_range range = access->region->range;
    access->bytes = MIN(access->bytes, (uintptr_t)range.start + range.size - address);
    show(wave, access, SMX_IN_GLOBAL);
    return access->bytes;
}

/* ---- LDS and scratch, whose addresses count from 0 ---- */

static bool are_below(const smx_access *access, uint64_t size, const smx_wave *wave) {
    return are_within(access, 0, size - access->bytes, wave);
}

/* Turns offsets into addresses, where some may be past `size`. Each lane's memory begins `stride`
 * after the last's. Without checks, a store past the end is dropped, as on a card. */
static void place_with_care(smx_wave *wave, smx_access *access, smx_range range, size_t stride,
                            size_t overhang, const char *space) {
#define BAD_OFFSET "%s at offset %" PRIu64 " of %s, which has %zu"
    EACH_LANE (lane, access->lanes) {
        smx_range own = {range.start + lane * stride, range.size};
        uint64_t offset = access->at[lane];
        access->at[lane] += (uintptr_t)own.start;
        if (offset + access->bytes <= own.size + overhang) continue;
        if (access->writes && wave->checks)
            smx_fault(wave, lane, SMX_BAD_ACCESS, BAD_OFFSET, deed_of(access).text, offset, space,
                      own.size);
        if (needs_report(wave))
            smx_report(wave, lane, SMX_STRAY_READ, NULL, BAD_OFFSET, deed_of(access).text, offset,
                       space, own.size);
        let_stray(wave, access, lane, own, offset);
    }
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
    if (are_below(access, lds.size, wave)) {
        EVERY_LANE (lane, wave->lanes)
            access->at[lane] += (uintptr_t)lds.start;
    } else {
        EACH_LANE (lane, access->lanes)
            access->lanes ^= (uint64_t)smx_is_lds_mask(access->at[lane]) << lane;
        size_t overhang = may_be_widened(access) ? -lds.size % 4 : 0;
        place_with_care(wave, access, lds, 0, overhang, "shared memory (LDS)");
    }
    show(wave, access, SMX_IN_LDS);
}

void smx_reach_scratch(smx_wave *wave, smx_access *access) {
    const smx_dispatch *dispatch = wave->worker->dispatch;
    if (are_below(access, dispatch->scratch_bytes, wave)) {
        uint64_t own = (uintptr_t)wave->scratch;
        for (int lane = 0; lane < wave->lanes; lane++, own += dispatch->scratch_stride)
            access->at[lane] += own;
    } else {
        place_with_care(wave, access, (smx_range){wave->scratch, dispatch->scratch_bytes},
                        dispatch->scratch_stride, 0, "the thread's stack (scratch)");
    }
    show(wave, access, SMX_IN_SCRATCH);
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
    if (access->lanes) smx_reach_global(wave, access);
    access->lanes |= reaching;
}
