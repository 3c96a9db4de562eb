/* A load or a store moves shadows as it moves data: the twin runs it with shadows in its data's
 * registers, and with its addresses turned to those of the shadows. */
#include "../run/blocks.h"
#include "idioms.h"
#include "state.h"

static const char *const to_output = "is stored to global memory";

static size_t scratch_bytes(const smx_wave *wave) {
    return (size_t)wave->worker->dispatch->scratch_stride * wave->lanes;
}

static size_t lds_bytes(const smx_group *group) {
    return group->lds.size + -group->lds.size % 64;
}

bool smx_create_shadow_memory(smx_group *group, int most_waves) {
    smx_shadow_memory *shadow = &group->checks->shadow;
    shadow->size = lds_bytes(group) + most_waves * scratch_bytes(group->waves);
    shadow->bits = smx_borrow(shadow->size + shadow->size / 4 + 1);
    shadow->tags = shadow->bits ? shadow->bits + shadow->size : NULL;
    return shadow->bits;
}

void smx_start_shadow_memory(smx_group *group) {
    smx_shadow_memory *shadow = &group->checks->shadow;
    memset(shadow->bits, 0xff, shadow->size);
    memset(shadow->tags, 0, shadow->size / 4);
    shadow->origins[0] = (smx_origin){0};
    shadow->origin_count = 1;
}

/* The last serves for all that find no room. */
static uint8_t tag_for(const smx_wave *wave, smx_space space, bool is_stray) {
    smx_shadow_memory *shadow = &wave->group->checks->shadow;
    int i = 1;
    while (i < shadow->origin_count &&
           (shadow->origins[i].load != wave->step || shadow->origins[i].is_stray != is_stray))
        i++;
    if (i == shadow->origin_count && i < SMX_MOST_ORIGINS) shadow->origin_count++;
    i = MIN(i, SMX_MOST_ORIGINS - 1);
    shadow->origins[i] = (smx_origin){wave->step, space, is_stray};
    return i;
}

/* ---- The twin's run ---- */

static void copy_row(smx_wave *twin, const smx_wave *wave, unsigned r) {
    if (r < SMX_FIRST_SCALAR) memcpy(smx_row(twin, r), smx_row(wave, r), 4 * wave->lanes);
}

/* Data move to the spare registers, since an address may be in the same ones. */
static unsigned move_to_spares(smx_operand *operand, unsigned spare, smx_wave *twin,
                               const smx_wave *wave) {
    if (operand->place != SMX_VECTOR) return spare;
    for (int i = 0; i < operand->dwords; i++)
        smx_get_shadow(smx_row(twin, spare + i), wave, operand->index + i);
    operand->index = spare;
    return spare + operand->dwords;
}

static void run_twin(smx_wave *wave) {
    smx_twin *state = &wave->worker->checks->twin;
    if (state->has_run) return;
    state->has_run = true;
    state->bytes_used = state->output_lanes = 0;

    smx_wave *twin = smx_make_twin(wave);
    smx_step moved = *state->step;
    smx_instruction *instruction = &moved.instruction;
    unsigned spare = move_to_spares(&instruction->dst, SMX_SPARE, twin, wave);
    spare = move_to_spares(&instruction->src[SMX_DATA], spare, twin, wave);
    move_to_spares(&instruction->src[SMX_DATA1], spare, twin, wave);
    EACH_SPAN (span, moved.usage.reads)
        EACH_REGISTER (r, span)
            copy_row(twin, wave, r);
    twin->has_read_lds = false;
    smx_set_scalar(twin, smx_mask_register(wave->lanes, SMX_EXEC), state->exec);
    moved.run(twin, &moved);
}

/* ---- Where shadows are ---- */

/* Added to the address of LDS or scratch, it gives an index into the workgroup's shadow. */
static uint64_t to_index(const smx_wave *wave, smx_space space) {
    if (space == SMX_IN_LDS) return -(uintptr_t)wave->group->lds.start;
    return lds_bytes(wave->group) + wave->number * scratch_bytes(wave) - (uintptr_t)wave->scratch;
}

/* The host may have written device memory directly, and then it no longer looks fresh. */
static bool find_global_shadow(uint8_t *bits, smx_wave *wave, const smx_access *access, int lane) {
    const uint8_t *data = smx_host_address(access, lane);
    const smx_region *region =
        access->region ? access->region : smx_look_up(wave->worker, access->at[lane], 1, false);
    uint8_t fresh = smx_fresh_byte(wave->worker->dispatch->launch->seed);
    bool has_any = false, looks_fresh = true;
    for (unsigned i = 0; region && region->written && i < access->bytes; i++) {
        uint64_t at = access->at[lane] + i;
        bits[i] = *smx_written_bits(region, at) >> at % SMX_LINE_BYTES & 1 ? 0 : 0xff;
        has_any |= bits[i];
        looks_fresh &= !bits[i] || data[i] == fresh || region->is_written_exact;
    }
    if (!has_any || !looks_fresh) memset(bits, 0, access->bytes);
    return has_any && looks_fresh;
}

void smx_redirect_to_shadow(smx_wave *twin, smx_access *access, smx_space space) {
    smx_twin *state = &twin->worker->checks->twin;
    smx_shadow_memory *shadow = &twin->group->checks->shadow;
    uint64_t lanes = access->lanes & ~access->strays;
    EACH_LANE (lane, access->strays)
        access->at[lane] += offsetof(smx_stray_bytes, missing);
    if (space == SMX_IN_GLOBAL) {
        EACH_LANE (lane, lanes) {
            uint8_t *bits = state->global[lane] + state->bytes_used;
            if (!access->writes) find_global_shadow(bits, twin, access, lane);
            access->at[lane] = (uintptr_t)bits;
        }
        for (int lane = 0; access->writes && lane < twin->lanes; lane++)
            memset(state->global[lane] + state->bytes_used, 0, access->bytes);
        state->bytes_used += access->bytes;
        if (access->writes && !(access->region && access->region->is_unchecked))
            state->output_lanes |= lanes;
        return;
    }
    EACH_LANE (lane, lanes) {
        uint64_t index = access->at[lane] + to_index(twin, space);
        if (access->writes) memset(shadow->tags + index / 4, state->tag, (access->bytes + 3) / 4);
        access->at[lane] = (uintptr_t)shadow->bits + index;
    }
}

/* ---- Accesses ---- */

static bool is_wholly(const uint8_t *bits, unsigned bytes, uint8_t value) {
    return bits[0] == value && memcmp(bits, bits + 1, bytes - 1) == 0;
}

/* There are no atomics of 8 or 16 bits, so compilers load and swap the word round one. Its other
 * bytes may well be unwritten. */
static bool is_part_of_atomic(const smx_wave *wave, const smx_access *access, const uint8_t *bits) {
    return access->bytes == 4 && !is_wholly(bits, 4, 0xff) &&
           (access->is_atomic || smx_is_guess(wave->step));
}

static void check_atomics_data(const smx_wave *wave, const smx_access *access) {
    EACH_SPAN (span, wave->step->usage.reads) {
        uint8_t tag = 0;
        uint64_t lanes = smx_is_data(span) ? smx_tainted_lanes(wave, span, access->lanes, &tag) : 0;
        if (lanes) smx_report_unwritten(wave, lanes, tag, "is given to an atomic");
    }
}

static void use_unwritten(smx_wave *wave, const smx_access *access, int lane, uint8_t tag) {
    smx_twin *state = &wave->worker->checks->twin;
    if (access->is_atomic) {
        if (!(wave->step->usage.traits & SMX_REPLACES))
            smx_report_unwritten(wave, UINT64_C(1) << lane, tag, "is updated by an atomic");
        return;
    }
    if (!(state->tag & ~SMX_COMPUTED)) state->tag |= tag;
    if (wave->step->instruction.encoding != SMX_SMEM) run_twin(wave);
}

#define SPECIALIZED __attribute__((always_inline)) static inline

SPECIALIZED bool any_shadow(const smx_access *access, uint64_t lanes, uint64_t shift,
                            size_t bytes) {
    uint64_t any = 0;
    EACH_LANE (lane, lanes) {
        uint64_t words[2] = {0};
        memcpy(words, (const char *)smx_host_address(access, lane) + shift, bytes);
        any |= words[0] | words[1];
    }
    return any;
}

SPECIALIZED bool clear_shadows(const smx_access *access, uint64_t lanes, uint64_t shift,
                               size_t bytes) {
    EACH_LANE (lane, lanes)
        memset((char *)smx_host_address(access, lane) + shift, 0, bytes);
    return true;
}

#define BY_SIZE(function, access, ...)                                                             \
    ((access)->bytes == 16  ? function(access, __VA_ARGS__, 16)                                    \
     : (access)->bytes == 8 ? function(access, __VA_ARGS__, 8)                                     \
     : (access)->bytes == 4 ? function(access, __VA_ARGS__, 4)                                     \
     : (access)->bytes == 2 ? function(access, __VA_ARGS__, 2)                                     \
     : (access)->bytes == 1 ? function(access, __VA_ARGS__, 1)                                     \
                            : function(access, __VA_ARGS__, 12))

void smx_shadow_private_access(smx_wave *wave, const smx_access *access, smx_space space) {
    smx_shadow_memory *shadow = &wave->group->checks->shadow;
    uint64_t shift = to_index(wave, space) + (uintptr_t)shadow->bits;
    uint64_t lanes = access->lanes & ~access->strays;
    if (access->is_atomic) check_atomics_data(wave, access);
    if (access->strays) use_unwritten(wave, access, 0, tag_for(wave, space, true));

    if ((!access->writes || access->is_atomic) && BY_SIZE(any_shadow, access, lanes, shift))
        EACH_LANE (lane, lanes) {
            uint64_t index = access->at[lane] + to_index(wave, space);
            const uint8_t *bits = shadow->bits + index;
            if (is_wholly(bits, access->bytes, 0) || is_part_of_atomic(wave, access, bits))
                continue;
            while (!shadow->bits[index])
                index++;
            uint8_t tag = shadow->tags[index / 4];
            use_unwritten(wave, access, lane,
                          tag & ~SMX_COMPUTED ? tag : tag | tag_for(wave, space, false));
            break;
        }
    if (access->writes && !wave->worker->checks->twin.has_run)
        BY_SIZE(clear_shadows, access, lanes, shift);
}

static void load_scalars(smx_wave *wave, const smx_access *access) {
    smx_twin *state = &wave->worker->checks->twin;
    memset(smx_row(smx_make_twin(wave), SMX_SPARE), 0, 64);
    state->has_run =
        find_global_shadow((uint8_t *)smx_row(&state->wave, SMX_SPARE), wave, access, 0);
}

static void read_fresh_memory(smx_wave *wave, const smx_access *access) {
    uint8_t bits[64];
    EACH_LANE (lane, access->lanes & ~access->strays) {
        if (!find_global_shadow(bits, wave, access, lane) || is_part_of_atomic(wave, access, bits))
            continue;
        use_unwritten(wave, access, lane, tag_for(wave, SMX_IN_GLOBAL, false));
        if (wave->step->instruction.encoding == SMX_SMEM && !access->is_atomic)
            load_scalars(wave, access);
        return;
    }
}

void smx_shadow_global_access(smx_wave *wave, const smx_access *access, const smx_pieces *pieces) {
    bool has_read = access->writes && !access->is_atomic;
    if (access->is_atomic) check_atomics_data(wave, access);
    if (access->strays) use_unwritten(wave, access, 0, tag_for(wave, SMX_IN_GLOBAL, true));
    if (access->region && !access->region->written) return;
    for (const smx_piece *piece = pieces->each; piece < pieces->each + pieces->count; piece++) {
        smx_region region = smx_region_of_piece(wave, access, piece);
        _Atomic uint64_t *written = smx_written_bits(&region, piece->line);
        if (!written || !(piece->bytes & ~*written)) continue;
        if (!has_read) read_fresh_memory(wave, access);
        has_read = true;
        if (access->writes) *written |= piece->bytes;
    }
}

/* ---- A step ---- */

/* Whole bytes that were only copied, beside some that were written, and alike in every lane: that
 * is how a structure's padding looks. */
static bool is_padding(const smx_twin *state, const smx_origin *origin) {
    const uint8_t *first = state->global[lowest_one(state->output_lanes)];
    if (state->tag & SMX_COMPUTED || origin->is_stray || is_wholly(first, state->bytes_used, 0xff))
        return false;
    for (unsigned i = 0; i < state->bytes_used; i++)
        if (first[i] != 0 && first[i] != 0xff) return false;
    EACH_LANE (lane, state->output_lanes)
        if (memcmp(state->global[lane], first, state->bytes_used) != 0) return false;
    return true;
}

static void check_output(smx_wave *wave) {
    const smx_twin *state = &wave->worker->checks->twin;
    const smx_origin *origin = &wave->group->checks->shadow.origins[state->tag & ~SMX_COMPUTED];
    if (!state->output_lanes || is_padding(state, origin)) return;
    int worst = 0, most = 0;
    EACH_LANE (lane, state->output_lanes) {
        int count = 0;
        for (unsigned i = 0; i < state->bytes_used; i++)
            count += state->global[lane][i] != 0;
        if (count > most) worst = lane, most = count;
    }
    if (most) smx_report_unwritten(wave, UINT64_C(1) << worst, state->tag, to_output);
}

static void check_sources(smx_wave *wave, const smx_step *step) {
    smx_twin *state = &wave->worker->checks->twin;
    bool is_moved = false;
    EACH_SPAN (span, step->usage.reads)
        if (!smx_is_data(span))
            smx_need_written(wave, span, "is used as an address");
        else if (step->usage.traits & SMX_UPDATES)
            continue; /* until it is known which lanes reach memory */
        else if (step->instruction.encoding == SMX_SMEM)
            smx_need_written(wave, span, to_output);
        else
            is_moved |= smx_tainted_lanes(wave, span, smx_exec(wave), &state->tag) != 0;

    uint8_t kept_tag = 0;
    smx_span dst = *step->usage.writes;
    dst.bits = UINT32_MAX;
    if (is_moved || (step->usage.traits & SMX_MERGES &&
                     smx_tainted_lanes(wave, &dst, smx_exec(wave), &kept_tag)))
        run_twin(wave);
    if (is_moved) check_output(wave);
}

void smx_run_with_shadow_memory(smx_wave *wave, const smx_step *step) {
    smx_twin *state = &wave->worker->checks->twin;
    const smx_span *dst = step->usage.writes;
    state->step = step, state->exec = smx_exec(wave);
    state->has_run = false, state->tag = 0;
    if (smx_sets_meet(&step->usage.touched, &wave->checks->shadow.tainted))
        check_sources(wave, step);
    step->run(wave, step);
    if (!state->has_run) {
        smx_clear_shadow(wave, dst, smx_lanes_used(wave, step, dst));
        return;
    }
    int width = dst->first < SMX_FIRST_SCALAR ? wave->lanes : 1;
    EACH_REGISTER (r, dst)
        smx_set_shadow(wave, r, smx_row(&state->wave, SMX_SPARE) + (r - dst->first) * width,
                       state->tag);
}
