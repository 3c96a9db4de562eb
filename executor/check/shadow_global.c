/* The shadows of global memory, where a byte is tainted wholly or not at all: it is fresh, or has a
 * deferred report's mark. */
#include "state.h"

static const smx_region *region_of(smx_wave *wave, const smx_access *access, int lane) {
    return access->region ? access->region : smx_look_up(wave->worker, access->at[lane], 1, false);
}

static uint8_t *marks_at(const smx_region *region, uint64_t address) {
    uint8_t *marks = smx_marks_of(region->deferrals);
    return marks ? marks + (address - (uintptr_t)region->range.start) : NULL;
}

/* ---- Loads ---- */

/* The host may have written device memory directly, and then it no longer looks fresh. */
static void find_fresh_bytes(uint8_t *bits, const smx_wave *wave, const smx_region *region,
                             const smx_access *access, int lane) {
    const uint8_t *data = smx_host_address(access, lane);
    uint8_t fresh = smx_fresh_byte(wave->worker->dispatch->launch->seed);
    bool looks_fresh = true;
    for (unsigned i = 0; i < access->bytes; i++) {
        uint64_t at = access->at[lane] + i;
        bits[i] = *smx_written_bits(region, at) >> at % SMX_LINE_BYTES & 1 ? 0 : 0xff;
        looks_fresh &= !bits[i] || data[i] == fresh;
    }
    if (!looks_fresh && !region->is_written_exact) memset(bits, 0, access->bytes);
}

uint8_t smx_find_global_shadow(uint8_t *bits, smx_wave *wave, const smx_access *access, int lane) {
    const smx_region *region = region_of(wave, access, lane);
    const uint8_t *marks = region ? marks_at(region, access->at[lane]) : NULL;
    uint8_t mark = 0;
    memset(bits, 0, access->bytes);
    if (region && region->written) find_fresh_bytes(bits, wave, region, access, lane);
    for (unsigned i = 0; marks && i < access->bytes; i++)
        if (marks[i]) bits[i] = 0xff, mark = marks[i];
    return mark;
}

uint64_t smx_doubtful_bytes(const smx_region *region, uint64_t line) {
    const uint8_t *marks = marks_at(region, line);
    uint64_t bytes = region->written ? ~*smx_written_bits(region, line) : 0;
    for (int i = 0; marks && i < SMX_LINE_BYTES; i++)
        bytes |= (uint64_t)(marks[i] != 0) << i;
    return bytes;
}

static void read_shadows(smx_wave *wave, const smx_access *access) {
    uint8_t bits[SMX_LINE_BYTES];
    EACH_LANE (lane, access->lanes & ~access->strays) {
        uint8_t mark = smx_find_global_shadow(bits, wave, access, lane);
        if (!smx_is_tainted_load(wave, access, bits)) continue;
        smx_load_shadow(wave, access, lane,
                        smx_tag_for(wave, (smx_origin){wave->step, SMX_IN_GLOBAL, .mark = mark}));
        return;
    }
}

/* ---- Stores ---- */

/* Padding is whole bytes, or the top of the one in which bit-fields end. */
static bool has_shape_of_padding(const uint8_t *bits, unsigned bytes) {
    for (unsigned i = 0; i < bytes; i++)
        if (bits[i] != (uint8_t)(bits[i] | -bits[i])) return false;
    return memchr(bits, 0, bytes);
}

/* Bits that were only copied, beside a byte that was written, and alike in every lane: that is how
 * a structure's padding looks. */
static bool is_padding(const smx_twin *state, const smx_origin *origin) {
    const uint8_t *first = state->global[lowest_one(state->output_lanes)];
    if (state->tag & SMX_COMPUTED || origin->is_stray || origin->mark ||
        !has_shape_of_padding(first, state->bytes_used))
        return false;
    EACH_LANE (lane, state->output_lanes)
        if (memcmp(state->global[lane], first, state->bytes_used) != 0) return false;
    return true;
}

/* The one with the most tainted bytes, or -1 if there are none. */
static int worst_lane(const smx_wave *wave) {
    const smx_twin *state = &wave->worker->checks->twin;
    int worst = -1, most = 0;
    EACH_LANE (lane, state->output_lanes) {
        int count = 0;
        for (unsigned i = 0; i < state->bytes_used; i++)
            count += state->global[lane][i] != 0;
        if (count > most) worst = lane, most = count;
    }
    return worst;
}

static void store_shadows(smx_wave *wave, const smx_access *access) {
    smx_twin *state = &wave->worker->checks->twin;
    unsigned first = state->bytes_stored;
    int worst = worst_lane(wave);
    state->bytes_stored += access->bytes;
    if (worst < 0) return;
    if (access->region && access->region->is_printed) {
        smx_report_unwritten(wave, UINT64_C(1) << worst, state->tag, "is printed");
        return;
    }
    if (is_padding(state, smx_origin_of(wave, state->tag))) return;
    EACH_LANE (lane, access->lanes) {
        const uint8_t *bits = state->global[lane] + first;
        const smx_region *region = region_of(wave, access, lane);
        if (region->is_unchecked || smx_is_wholly(bits, access->bytes, 0)) continue;
        uint8_t mark = region->deferrals ? smx_defer_unwritten(wave, worst, state->tag) : 0;
        if (!mark || !smx_marks_to_set(region->deferrals)) {
            smx_report_unwritten(wave, UINT64_C(1) << worst, state->tag, SMX_IS_STORED);
            return;
        }
        for (unsigned i = 0; i < access->bytes; i++)
            if (bits[i]) marks_at(region, access->at[lane])[i] = mark;
    }
}

static void write_piece(const smx_region *region, const smx_piece *piece) {
    uint8_t *marks = marks_at(region, piece->line);
    if (region->written) *smx_written_bits(region, piece->line) |= piece->bytes;
    EACH_LANE (i, marks ? piece->bytes : 0)
        marks[i] = 0;
}

/* ---- Both ---- */

void smx_shadow_global_access(smx_wave *wave, const smx_access *access, const smx_pieces *pieces) {
    bool is_plain_store = access->writes && !access->is_atomic, has_read = is_plain_store;
    bool is_clean =
        access->region && !access->region->written && !smx_marks_of(access->region->deferrals);
    for (int i = 0; !is_clean && i < pieces->count; i++) {
        const smx_piece *piece = &pieces->each[i];
        smx_region region = smx_region_of_piece(wave, access, piece);
        if (!is_plain_store && smx_marks_of(region.deferrals) && !region.deferrals->was_read)
            region.deferrals->was_read = true;
        if (!(piece->bytes & smx_doubtful_bytes(&region, piece->line))) continue;
        if (!has_read) read_shadows(wave, access);
        has_read = true;
        if (access->writes) write_piece(&region, piece);
    }
    if (is_plain_store && wave->worker->checks->twin.has_run) store_shadows(wave, access);
}
