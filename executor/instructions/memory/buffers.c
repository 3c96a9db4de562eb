/* How a buffer's descriptor turns an index and an offset into an address. A lane that is out of the
 * buffer's range reads zero and writes nothing. Kernels mask their edges so, and it is no error. */
#include "access.h"

#include "../../check/reports.h"

#include <inttypes.h>

typedef enum range_check { UNCHECKED, NOTHING, BY_BYTE, BY_INDEX, BY_INDEX_AND_OFFSET } range_check;

typedef struct buffer {
    uint64_t base;
    uint32_t scalar_offset, stride, records;
    range_check check;
    bool adds_lane;                       /* to the index */
    uint32_t element_bytes, index_stride; /* both 0 unless it is swizzled */
} buffer;

static range_check rdna_check(const buffer *b, unsigned select) {
    switch (select) {
    case 0: return BY_INDEX_AND_OFFSET;
    case 1: return BY_INDEX;
    case 2: return b->records ? UNCHECKED : NOTHING;
    default: return b->element_bytes && b->stride ? BY_INDEX_AND_OFFSET : BY_BYTE;
    }
}

static range_check cdna_check(const buffer *b, bool is_indexed) {
    if (b->adds_lane && !is_indexed) return UNCHECKED;
    return is_indexed && b->stride ? BY_INDEX : BY_BYTE;
}

static void swizzle(buffer *b, unsigned element_code, uint32_t last_word) {
    b->element_bytes = 2u << element_code;
    b->index_stride = 8u << field(last_word, 21, 2);
}

/* Where these two differ from the ISA guides, they follow what AMD's simulator, rocjitsu, records
 * of gfx950, gfx1100 and gfx1201. In both, a format of 0 leaves the buffer unbound. */
static void read_cdna_fields(buffer *b, const uint32_t *word, bool is_indexed) {
    bool has_lanes = field(word[3], 23, 1), is_swizzled = has_lanes && field(word[1], 31, 1);
    unsigned format = field(word[3], 15, 4);
    b->adds_lane = is_swizzled || (has_lanes && !is_indexed);
    if (is_swizzled) swizzle(b, 1, word[3]);
    b->check = format || has_lanes ? cdna_check(b, is_indexed) : NOTHING;
    if (b->adds_lane) b->stride |= format << 14;
}

static void read_rdna_fields(buffer *b, const uint32_t *word, bool is_indexed) {
    unsigned element_code = field(word[1], 30, 2);
    b->adds_lane = field(word[3], 23, 1) && !is_indexed;
    if (element_code && (is_indexed || b->adds_lane)) swizzle(b, element_code, word[3]);
    b->check = field(word[3], 12, 6) ? rdna_check(b, field(word[3], 28, 2)) : NOTHING;
}

static buffer read_descriptor(const smx_wave *wave, const smx_instruction *instruction) {
    unsigned first = instruction->src[SMX_BASE].index;
    const uint32_t *word = wave->s + first;
    buffer b = {.base = field(smx_scalar_pair(wave, first), 0, 48),
                .scalar_offset = smx_scalar_or_zero(wave, instruction->src[SMX_SOFFSET]),
                .stride = field(word[1], 16, 14),
                .records = word[2]};
    if (wave->family == SMX_GFX12 && b.stride && field(word[3], 18, 2))
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "its buffer has a scaled stride, which is not modelled");
    if (smx_is_rdna(wave->family))
        read_rdna_fields(&b, word, instruction->memory.idxen);
    else
        read_cdna_fields(&b, word, instruction->memory.idxen);
    return b;
}

static bool is_in_range(const buffer *b, uint32_t index, uint64_t end) {
    switch (b->check) {
    case UNCHECKED: return true;
    case BY_BYTE: return end + b->scalar_offset <= b->records;
    case BY_INDEX: return index < b->records;
    case BY_INDEX_AND_OFFSET: return index < b->records && end <= b->stride;
    default: return false;
    }
}

static uint64_t address_in(const buffer *b, uint64_t index, uint64_t offset) {
    uint64_t start = b->base + b->scalar_offset, size = b->element_bytes, across = b->index_stride;
    if (!size) return start + index * b->stride + offset;
    return start + (index / across * b->stride + offset / size * size) * across +
           index % across * size + offset % size;
}

typedef struct positions {
    uint32_t index[SMX_MOST_LANES], offset[SMX_MOST_LANES];
} positions;

static void read_positions(positions *p, const smx_wave *wave, const smx_instruction *instruction,
                           const buffer *b) {
    static const uint32_t zeros[SMX_MOST_LANES];
    const smx_memory_modifiers *memory = &instruction->memory;
    unsigned first = instruction->src[SMX_ADDRESS].index;
    const uint32_t *index = memory->idxen ? smx_row(wave, first) : zeros;
    const uint32_t *offset = memory->offen ? smx_row(wave, first + memory->idxen) : zeros;
    uint32_t immediate = memory->offset, lane_bits_added = b->adds_lane ? UINT32_MAX : 0;
    EVERY_LANE (lane, wave->lanes) {
        p->index[lane] = index[lane] + (lane & lane_bits_added);
        p->offset[lane] = offset[lane] + immediate;
    }
}

/* gfx908 and gfx90a reach scratch through the descriptor that start.c gives them. Its scalar
 * offsets count the bytes of a whole wave. */
static bool is_scratch(const buffer *b) {
    return b->adds_lane && b->element_bytes && b->base <= UINT32_MAX;
}

static void locate_in_scratch(smx_access *access, smx_wave *wave, const buffer *b,
                              const positions *p) {
    uint32_t frame = (uint32_t)(b->base + b->scalar_offset) / wave->lanes;
    EVERY_LANE (lane, wave->lanes)
        access->at[lane] = (uint32_t)(frame + p->offset[lane]);
    smx_reach_scratch(wave, access);
}

/* A plain array of bytes, with no lane across its end: the usual case, and one piece. */
static bool locate_plainly(smx_access *access, const smx_wave *wave, const buffer *b,
                           const positions *p) {
    if (b->check != BY_BYTE || b->element_bytes || b->adds_lane) return false;
    uint32_t room = b->records - MIN(b->scalar_offset, b->records), bytes = access->bytes;
    uint32_t starts = room - MIN(room, bytes - 1), any_across = 0, is_inside[SMX_MOST_LANES];
    uint64_t start = b->base + b->scalar_offset;
    for (int lane = 0; lane < (wave->lanes & 96); lane++) {
        is_inside[lane] = p->offset[lane] < starts;
        any_across |= (p->offset[lane] < room) ^ is_inside[lane];
        access->at[lane] = start + (uint64_t)p->index[lane] * b->stride + p->offset[lane];
    }
    if (!any_across) access->lanes &= mask_of_row(is_inside, wave->lanes);
    return !any_across;
}

/* Triton masks a lane with an offset of 2^31, and passes on whatever the source computes for the
 * others. One that is negative is out of range too, so the card hides the mistake. */
static void report_negative_offsets(const smx_access *access, const smx_wave *wave, const buffer *b,
                                    const positions *p) {
    uint32_t is_negative[SMX_MOST_LANES];
    for (int lane = 0; lane < (wave->lanes & 96); lane++)
        is_negative[lane] = p->offset[lane] >> 30 == 3;
    uint64_t lanes = access->lanes & mask_of_row(is_negative, wave->lanes);
    if (!lanes || smx_is_reported(wave, SMX_STRAY_READ)) return;
    int lane = lowest_one(lanes);
    smx_report(wave, lane, SMX_STRAY_READ, NULL,
               "it %s at %#" PRIx64 ", but a buffer instruction takes no negative offset, and %s",
               access->writes ? "writes" : "reads", address_in(b, 0, 0) + (int32_t)p->offset[lane],
               access->writes ? "drops the write" : "gives zero");
}

int smx_locate_in_buffer(smx_access *pieces, smx_wave *wave, const smx_step *step) {
    buffer b = read_descriptor(wave, &step->instruction);
    positions p;
    read_positions(&p, wave, &step->instruction, &b);
    if (is_scratch(&b)) {
        locate_in_scratch(pieces, wave, &b, &p);
        return 1;
    }
    if (wave->checks && wave->worker->dispatch->launch->is_tritons)
        report_negative_offsets(pieces, wave, &b, &p);
    if (locate_plainly(pieces, wave, &b, &p)) {
        smx_reach_global(wave, pieces);
        return 1;
    }

    /* Each register's worth is checked and swizzled apart. */
    uint64_t exec = pieces->lanes;
    unsigned bytes = pieces->is_atomic ? pieces->bytes : MIN(pieces->bytes, 4),
             count = pieces->bytes / bytes;
    for (unsigned i = 0; i < count; i++) {
        smx_access *piece = &pieces[i];
        smx_begin_access(piece, 0, bytes, pieces->writes, pieces->is_atomic);
        EACH_LANE (lane, exec) {
            uint64_t offset = (uint64_t)p.offset[lane] + i * bytes;
            piece->lanes |= (uint64_t)is_in_range(&b, p.index[lane], offset + bytes) << lane;
            piece->at[lane] = address_in(&b, p.index[lane], offset);
        }
        smx_reach_global(wave, piece);
    }
    return count;
}
