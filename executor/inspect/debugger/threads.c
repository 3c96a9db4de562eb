/* Which thread the user is looking at, and which of its frames. */
#include "session.h"

#include <stdlib.h>

void smx_thread_index(const smx_wave *wave, int lane, uint32_t index[3]) {
    const uint32_t *size = wave->group->size;
    uint32_t number = wave->number * wave->lanes + lane;
    index[0] = number % size[0];
    index[1] = number / size[0] % size[1];
    index[2] = number / size[0] / size[1];
}

uint64_t smx_lanes_of_thread(const smx_wave *wave, const uint32_t index[3]) {
    const uint32_t *size = wave->group->size;
    if (index[0] >= size[0] || index[1] >= size[1] || index[2] >= size[2]) return 0;
    int number = (int)(index[0] + size[0] * (index[1] + size[1] * index[2]));
    return number / wave->lanes == wave->number ? UINT64_C(1) << number % wave->lanes : 0;
}

static int threads_in(const smx_wave *wave) {
    const uint32_t *size = wave->group->size;
    int rest = (int)(size[0] * size[1] * size[2]) - wave->number * wave->lanes;
    return rest < wave->lanes ? rest : wave->lanes;
}

/* ---- Frames ---- */

/* Counts the frames of one call, and unless `frames` is NULL fills them, from the outermost. */
static size_t unfold(smx_frame *frames, smx_spot spot, const char *address, size_t call) {
    smx_spot caller = spot.scope ? smx_inlined_at(spot) : spot;
    size_t count = caller.scope ? unfold(frames, caller, address, call) : 0;
    if (frames) frames[count] = (smx_frame){spot, address, call};
    return count + 1;
}

static size_t find_frames(smx_frame *frames, const smx_thread *thread, const smx_debug_info *info) {
    const smx_track *track = thread->track;
    size_t count = 0;
    for (size_t i = 0; i < track->depth; i++) {
        const smx_step *step = i + 1 < track->depth ? track->calls[i + 1].from : thread->step;
        count += unfold(frames ? frames + count : NULL, smx_spot_at(info, step->address),
                        step->address, i);
    }
    return count;
}

size_t smx_users_depth(const smx_thread *thread, size_t depth) {
    for (size_t count = depth; count; count--) {
        const smx_file *file = thread->frames[count - 1].spot.line.file;
        if (file && file->is_users) return count;
    }
    return depth;
}

void smx_show_frames(smx_thread *thread, size_t depth) {
    thread->depth = depth;
    thread->selected = depth - 1;
}

void smx_focus(smx_debugger *d, const smx_wave *wave, int lane) {
    smx_thread thread = {wave, lane, smx_track_of(&d->tracks, wave),
                         wave == d->stopped ? wave->step : wave->resume};
    if (thread.track && (wave == d->stopped || smx_track_settle(thread.track, thread.step))) {
        thread.depth = thread.frame_count = find_frames(NULL, &thread, d->info);
        thread.frames = realloc(d->thread.frames, (thread.frame_count + 1) * sizeof(smx_frame));
    }
    if (!thread.frames) smx_refuse(d, "there is not enough memory for the thread's frames");
    find_frames(thread.frames, &thread, d->info);
    thread.selected = smx_users_depth(&thread, thread.depth) - 1;
    d->thread = thread;
}

/* ---- Saying where ---- */

static void say_function(smx_debugger *d, const smx_frame *frame) {
    if (frame->spot.scope)
        smx_say(d, "%s", frame->spot.scope->function->name);
    else
        smx_say(d, "%s", frame->call ? "??" : smx_title_of(d->launch->kernel).text);
}

static void say_place(smx_debugger *d, const smx_frame *frame) {
    smx_line line = frame->spot.line;
    if (line.number)
        smx_say(d, " at %s:%d\n", line.file->name, line.number);
    else if (frame->address)
        smx_say(d, " at *%+td\n", frame->address - d->launch->kernel->entry);
    else
        smx_say(d, ", outside its code\n");
}

void smx_say_where(smx_debugger *d) {
    const uint32_t *block = d->thread.wave->group->id;
    uint32_t index[3];
    smx_thread_index(d->thread.wave, d->thread.lane, index);
    smx_say(d, "block (%u, %u, %u), thread (%u, %u, %u), in ", block[0], block[1], block[2],
            index[0], index[1], index[2]);
    say_function(d, smx_selected(d));
    say_place(d, smx_selected(d));
    smx_say_line(d);
}

void smx_say_frame(smx_debugger *d, size_t index) {
    smx_say(d, "#%-2zu ", d->thread.depth - 1 - index);
    say_function(d, &d->thread.frames[index]);
    smx_say_parameters(d, index);
    say_place(d, &d->thread.frames[index]);
}

/* ---- Commands ---- */

void smx_backtrace(smx_debugger *d, smx_request *request) {
    size_t depth = d->thread.depth, most = *request->text ? smx_count_in(d, request->text) : depth;
    for (size_t i = 0; i < depth && i < most; i++)
        smx_say_frame(d, depth - 1 - i);
}

static void select_frame(smx_debugger *d, size_t index) {
    d->thread.selected = index;
    smx_say_frame(d, index);
    smx_say_line(d);
}

void smx_frame_command(smx_debugger *d, smx_request *request) {
    size_t outermost = d->thread.depth - 1;
    uint32_t number = outermost - d->thread.selected;
    smx_take_number(&request->text, &number);
    smx_expect_end(d, request->text);
    if (number > outermost) smx_refuse(d, "the outermost frame is #%zu", outermost);
    select_frame(d, outermost - number);
}

void smx_up(smx_debugger *d, smx_request *request) {
    size_t count = smx_count_in(d, request->text), selected = d->thread.selected;
    if (!selected) smx_refuse(d, "this is the outermost frame");
    select_frame(d, count < selected ? selected - count : 0);
}

void smx_down(smx_debugger *d, smx_request *request) {
    size_t wanted = d->thread.selected + smx_count_in(d, request->text), last = d->thread.depth - 1;
    if (d->thread.selected == last) smx_refuse(d, "this is the innermost frame");
    select_frame(d, wanted < last ? wanted : last);
}

static bool has_ended(const smx_debugger *d, const smx_wave *wave) {
    return wave != d->stopped && !wave->resume;
}

static void switch_to(smx_debugger *d, const uint32_t index[3]) {
    const smx_group *group = d->thread.wave->group;
    for (const smx_wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        uint64_t lanes = smx_lanes_of_thread(wave, index);
        if (!lanes) continue;
        if (has_ended(d, wave)) smx_refuse(d, "that thread has ended, with all its wave");
        if (wave == d->thread.wave)
            d->thread.lane = __builtin_ctzll(lanes);
        else
            smx_focus(d, wave, __builtin_ctzll(lanes));
        return;
    }
    smx_refuse(d, "the block has no such thread: it is %u x %u x %u", group->size[0],
               group->size[1], group->size[2]);
}

void smx_thread_command(smx_debugger *d, smx_request *request) {
    uint32_t index[3];
    bool switches = smx_take_triple(&request->text, index);
    smx_expect_end(d, request->text);
    if (switches) switch_to(d, index);
    smx_say(d, "Wave %d, lane %d: ", d->thread.wave->number, d->thread.lane);
    smx_say_where(d);
    if (!smx_is_active(&d->thread))
        smx_say(d, "The thread is not active: its wave is on a path that it did not take.\n");
}

static void say_wave(smx_debugger *d, const smx_wave *wave) {
    uint32_t first[3], last[3];
    smx_thread_index(wave, 0, first);
    smx_thread_index(wave, threads_in(wave) - 1, last);
    smx_say(d, "wave %d, threads (%u, %u, %u) to (%u, %u, %u), ", wave->number, first[0], first[1],
            first[2], last[0], last[1], last[2]);
    if (has_ended(d, wave)) {
        smx_say(d, "ended\n");
        return;
    }
    smx_focus(d, wave, 0);
    if (wave != d->stopped && wave->resume == wave->worker->dispatch->entry) {
        smx_say(d, "not started\n");
        return;
    }
    smx_say(d, "%d active%s", __builtin_popcountll(d->thread.track->lanes),
            wave->is_at_barrier ? ", at a barrier" : "");
    smx_say(d, ", in ");
    say_function(d, smx_selected(d));
    say_place(d, smx_selected(d));
}

void smx_info_threads(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    smx_thread before = d->thread;
    const smx_group *group = before.wave->group;
    for (const smx_wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        smx_say(d, "%c ", wave == before.wave ? '*' : ' ');
        say_wave(d, wave);
    }
    smx_focus(d, before.wave, before.lane);
    d->thread.depth = before.depth;
    d->thread.selected = before.selected;
}
