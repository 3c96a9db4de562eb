#include "tracks.h"

#include <stdlib.h>
#include <string.h>

static bool push_call(smx_track *track, const smx_step *from) {
    if (track->depth == track->room) {
        smx_call *calls = realloc(track->calls, (2 * track->room + 1) * sizeof *calls);
        if (!calls) return false;
        track->calls = calls;
        track->room = 2 * track->room + 1;
    }
    const smx_wave *wave = track->wave;
    smx_call *call = &track->calls[track->depth++];
    *call = (smx_call){from, from ? track->lanes : wave->all_lanes, wave->s[SMX_STACK_POINTER],
                       wave->s[SMX_FRAME_POINTER]};
    memcpy(call->v0, smx_row(wave, 0), wave->lanes * sizeof *call->v0);
    return true;
}

smx_track *smx_track_of(smx_track **list, const smx_wave *wave) {
    smx_track **link = list;
    while (*link && (*link)->wave != wave)
        link = &(*link)->next;
    smx_track *track = *link ? *link : calloc(1, sizeof *track);
    if (!track) return NULL;
    *link = track->next;
    track->next = *list;
    *list = track;
    if (track->depth && track->group == wave->group->number) return track;

    *track = (smx_track){wave,
                         wave->group->number,
                         .calls = track->calls,
                         .room = track->room,
                         .lanes = smx_exec(wave),
                         .next = track->next};
    return push_call(track, NULL) ? track : NULL;
}

void smx_tracks_destroy(smx_track *list) {
    for (smx_track *next; list; list = next) {
        next = list->next;
        free(list->calls);
        free(list);
    }
}

/* ---- EXEC ---- */

static bool is_exec(smx_operand operand) {
    return operand.place == SMX_SCALAR && operand.index == SMX_EXEC;
}

static bool borrows_exec(const smx_instruction *instruction) {
    enum { MINUS_ONE = 193 };
    return instruction->encoding == SMX_SOP1 && instruction->src[0].place == SMX_INLINE &&
           instruction->src[0].index == MINUS_ONE && strstr(instruction->name, "or_saveexec");
}

/* Lanes that a branch left behind come back by an s_or, which may lie a little way into the line
 * that they come back for. Until then that line has not begun. */
static bool precedes_join(const smx_step *step, const smx_debug_info *info, int line) {
    enum { FARTHEST = 32 };
    bool is_borrowed = false;
    for (int i = 0; i < FARTHEST && !step->is_branch && !step->is_last; i++, step = step->next) {
        const smx_instruction *instruction = &step->instruction;
        if (smx_spot_at(info, step->address).line.number != line) return false;
        if (is_exec(instruction->dst) && !is_borrowed)
            return strncmp(instruction->name, "s_or_b", 6) == 0;
        is_borrowed = borrows_exec(instruction) || (is_borrowed && !is_exec(instruction->dst));
        if (is_borrowed || strstr(instruction->name, "lane_b32")) continue;
        if (instruction->encoding >= SMX_VOP1 || strstr(instruction->name, "saveexec")) break;
    }
    return false;
}

/* ---- Jumps ---- */

static bool is_call(const smx_instruction *instruction) {
    return strcmp(instruction->name, "s_swappc_b64") == 0 ||
           strcmp(instruction->name, "s_call_b64") == 0;
}

static void end_visits(smx_track *track, const char *from_address) {
    for (smx_visit *visit = track->visits; visit < track->visits + SMX_VISITS; visit++)
        if (visit->depth == track->depth && visit->address >= from_address) *visit = (smx_visit){0};
}

static bool note_jump(smx_track *track, const smx_step *from, const smx_step *to) {
    smx_call *call = &track->calls[track->depth - 1];
    if (is_call(&from->instruction)) return push_call(track, from);
    if (call->from && to->address == call->from->end) {
        end_visits(track, NULL);
        track->depth--;
    } else if (to->address <= from->address) {
        end_visits(track, to->address);
        call->spot = (smx_spot){0};
    }
    return true;
}

bool smx_track_settle(smx_track *track, const smx_step *next) {
    const smx_step *previous = track->previous;
    if (!previous) return true;
    track->previous = NULL;
    if (is_exec(previous->instruction.dst)) track->is_exec_borrowed = false;
    if (borrows_exec(&previous->instruction)) track->is_exec_borrowed = true;
    if (!track->is_exec_borrowed) track->lanes = smx_exec(track->wave);
    return next == previous->next || note_jump(track, previous, next);
}

/* ---- Lines ---- */

/* Unoptimized code reaches variables by flat addresses. Scratch and buffers are for its spills. */
static bool does_work(const smx_step *step) {
    const smx_instruction *instruction = &step->instruction;
    smx_encoding encoding = instruction->encoding;
    return step->is_branch || step->is_last || is_call(instruction) ||
           (encoding >= SMX_DS && encoding <= SMX_GLOBAL);
}

/* Even unoptimized, a constant that two lines share is made at the first, and may be labelled as
 * the second. Such a piece does no work, and its line comes again. */
static bool is_stray(const smx_step *step, const smx_debug_info *info, smx_spot spot) {
    bool has_left = false;
    for (; !step->is_last; step = step->next) {
        int line = smx_line_in(smx_spot_at(info, step->address), spot.scope->function);
        if (has_left && line == spot.line.number) return true;
        has_left |= line != spot.line.number;
        if (has_left ? step->is_branch : does_work(step)) break;
    }
    return false;
}

static bool begins_line(smx_track *track, const smx_debug_info *info, const smx_step *step) {
    smx_spot spot = smx_spot_at(info, step->address), *last = &track->calls[track->depth - 1].spot;
    if (!spot.scope || !spot.line.number) return false;
    if (spot.line.number == last->line.number && spot.line.file == last->line.file &&
        spot.scope->function == last->scope->function)
        return false;
    const smx_scope *function = smx_outermost(spot.scope);
    if (step->address < function->body || (!function->is_optimized && is_stray(step, info, spot)) ||
        (!track->is_exec_borrowed && precedes_join(step, info, spot.line.number)))
        return false;
    *last = spot;
    return true;
}

bool smx_track_step(smx_track *track, const smx_debug_info *info, smx_news *news) {
    const smx_step *step = track->wave->step, *previous = track->previous;
    size_t depth = track->depth;
    if (!smx_track_settle(track, step)) return false;
    track->previous = step;
    *news = (smx_news){
        .is_first = !previous && step == track->wave->worker->dispatch->entry,
        .is_second_half = previous && previous->next == step && previous->address == step->address,
        .begins_line = begins_line(track, info, step),
        .has_returned = track->depth < depth,
    };
    return true;
}
