#include "state.h"

enum { HINT_BITS = 7 };

/* Lanes that share a line are often far apart, so `hints` has the last piece for each hash. */
static void add(smx_pieces *pieces, uint8_t *hints, uint64_t line, uint64_t bytes, int lane) {
    uint8_t *hint = &hints[line * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HINT_BITS)];
    if (*hint >= pieces->count || pieces->each[*hint].line != line) {
        *hint = pieces->count++;
        pieces->each[*hint] = (smx_piece){line, .lane = lane};
    }
    pieces->each[*hint].bytes |= bytes;
}

static bool is_one_run(const smx_access *access, int lanes) {
    uint64_t differences = 0;
    for (int lane = 1; lane < lanes; lane++)
        differences |= access->at[lane] - access->at[lane - 1] - access->bytes;
    return !differences;
}

static void cut_run(smx_pieces *pieces, const smx_access *access, int lanes) {
    uint32_t size = access->bytes * lanes;
    for (uint32_t done = 0, length; done < size; done += length) {
        uint64_t at = access->at[0] + done, first = at % SMX_LINE_BYTES;
        length = MIN(size - done, SMX_LINE_BYTES - first);
        pieces->each[pieces->count++] =
            (smx_piece){at - first, ones(length) << first, (int)(done / access->bytes)};
    }
}

static void cut_lanes(smx_pieces *pieces, const smx_access *access, uint64_t lanes) {
    uint64_t bytes = ones(access->bytes);
    uint8_t hints[1 << HINT_BITS] = {0};
    EACH_LANE (lane, lanes) {
        uint64_t first = access->at[lane] % SMX_LINE_BYTES, line = access->at[lane] - first;
        add(pieces, hints, line, bytes << first, lane);
        if (first + access->bytes > SMX_LINE_BYTES)
            add(pieces, hints, line + SMX_LINE_BYTES, bytes >> (SMX_LINE_BYTES - first), lane);
    }
}

static bool is_watched(const smx_region *region) {
    return !region->read_only && !region->is_unchecked;
}

smx_region smx_region_of_piece(smx_wave *wave, const smx_access *access, const smx_piece *piece) {
    if (access->region) return *access->region;
    const smx_region *region = NULL;
    /* A word may overhang its allocation at either end. */
    EACH_LANE (i, piece->bytes)
        if ((region = smx_look_up(wave->worker, piece->line + i, 1, false))) break;
    return region ? *region : (smx_region){.is_unchecked = true};
}

static void drop_unwatched(smx_pieces *pieces, smx_wave *wave, const smx_access *access) {
    int kept = 0;
    for (int i = 0; i < pieces->count; i++) {
        smx_region region = smx_region_of_piece(wave, access, &pieces->each[i]);
        if (is_watched(&region)) pieces->each[kept++] = pieces->each[i];
    }
    pieces->count = kept;
}

void smx_find_pieces(smx_pieces *pieces, smx_wave *wave, const smx_access *access) {
    uint64_t lanes = access->lanes & ~access->strays;
    pieces->count = 0;
    if (access->region && !is_watched(access->region)) return;
    if (!access->writes)
        lanes = smx_unsettled_lanes(wave->worker->dispatch->checks->footprint, access, lanes);
    if (lanes == wave->all_lanes && is_one_run(access, wave->lanes))
        cut_run(pieces, access, wave->lanes);
    else if (lanes)
        cut_lanes(pieces, access, lanes);
    if (!access->region) drop_unwatched(pieces, wave, access);
}
