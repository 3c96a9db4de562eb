/* Lets a launch run, and decides before each instruction whether to stop. */
#include "../../instructions/bits.h"
#include "../../instructions/matrix.h"
#include "../../run/program.h"
#include "session.h"

#include <stdlib.h>

/* ---- Goals ---- */

static void start_from_selected(smx_debugger *d) {
    d->goal.wave = d->thread.wave;
    d->goal.lane = d->thread.lane;
    d->goal.frame = *smx_selected(d);
    d->goal.depth = d->thread.selected + 1;
}

void smx_aim_at(smx_debugger *d, smx_request *request, smx_aim aim, uint64_t count) {
    d->goal = (smx_goal){aim, count};
    if (aim > SMX_START) start_from_selected(d);
    request->resumes = true;
}

static void run_on(smx_debugger *d) {
    d->goal = (smx_goal){SMX_CONTINUE};
    d->deferred[0] = '\0';
}

static const smx_scope *function_of(const smx_frame *frame) {
    return frame->spot.scope ? frame->spot.scope->function : NULL;
}

/* How many frames the first of the user's past `depth` makes, or 0 if there is none. */
static size_t next_users_depth(const smx_thread *thread, size_t depth) {
    while (++depth <= thread->frame_count) {
        const smx_file *file = thread->frames[depth - 1].spot.line.file;
        if (file && file->is_users) return depth;
    }
    return 0;
}

static bool has_left_frame(const smx_debugger *d) {
    if (d->thread.frame_count < d->goal.depth) return true;
    const smx_frame *frame = &d->thread.frames[d->goal.depth - 1];
    return frame->call != d->goal.frame.call || function_of(frame) != function_of(&d->goal.frame);
}

/* For a step, a next or a finish: how many frames to show if it ends here, or else 0. */
static size_t depth_of_arrival(const smx_debugger *d) {
    const smx_goal *goal = &d->goal;
    const smx_thread *thread = &d->thread;
    if (has_left_frame(d))
        return smx_users_depth(thread, MAX(MIN(goal->depth - 1, thread->frame_count), 1));
    if (goal->aim == SMX_FINISH) return 0;
    smx_line line = thread->frames[goal->depth - 1].spot.line, from = goal->frame.spot.line;
    if (line.number && (line.number != from.number || line.file != from.file)) return goal->depth;
    return goal->aim == SMX_STEP ? next_users_depth(thread, goal->depth) : 0;
}

static void say_arrival(smx_debugger *d) {
    bool is_elsewhere = d->thread.selected + 1 != d->goal.depth || has_left_frame(d);
    if (is_elsewhere) smx_say_frame(d, d->thread.selected);
    smx_say_line(d);
    const smx_scope *left = function_of(&d->goal.frame);
    if (d->goal.aim == SMX_FINISH && left && !left->parent) smx_say_result(d, left);
}

static bool reaches_line(smx_debugger *d, smx_track *track, smx_news news) {
    if (!(news.begins_line || news.has_returned) || !(track->lanes >> d->goal.lane & 1))
        return false;
    /* The calls within a call that is being passed over need no frames. */
    if (d->goal.aim != SMX_STEP && track->depth > d->goal.frame.call + 1) return false;
    smx_focus(d, track->wave, d->goal.lane);
    size_t depth = depth_of_arrival(d);
    if (!depth) return false;
    smx_show_frames(&d->thread, depth);
    say_arrival(d);
    return true;
}

static bool reaches_instruction(smx_debugger *d, const smx_wave *wave, smx_news news) {
    if (d->goal.aim == SMX_NEXT_PRODUCT ? !smx_is_product(wave->step) : news.is_second_half)
        return false;
    smx_focus(d, wave, d->goal.lane);
    smx_line line = smx_selected(d)->spot.line, from = d->goal.frame.spot.line;
    if (line.number && (line.number != from.number || line.file != from.file)) smx_say_line(d);
    if (d->goal.aim == SMX_STEP_INSTRUCTION) smx_say_step(d);
    return true;
}

static int first_lane(const smx_track *track) {
    return track->lanes ? lowest_one(track->lanes) : 0;
}

static bool reaches_start(smx_debugger *d, smx_track *track, smx_news news) {
    if (d->first_line.number ? !news.begins_line : !news.is_first) return false;
    smx_focus(d, track->wave, first_lane(track));
    smx_show_frames(&d->thread, 1);
    smx_say(d, "Started, ");
    smx_say_where(d);
    return true;
}

static bool is_ending(const smx_wave *wave) {
    const char *name = wave->step->instruction.name;
    return wave->step->is_last && name && strcmp(name, "s_endpgm") == 0;
}

/* Whatever a thread was to reach, it will not now. */
static bool reaches_end(smx_debugger *d, const smx_wave *wave) {
    if (!is_ending(wave)) return false;
    smx_focus(d, wave, d->goal.lane);
    smx_say(d, d->goal.aim == SMX_NEXT_PRODUCT ? "The wave ends with no matrix instruction.\n"
                                               : "The thread ends here.\n");
    d->deferred[0] = '\0';
    d->goal.count = 1;
    return true;
}

static bool reaches_goal(smx_debugger *d, smx_track *track, smx_news news) {
    if (d->goal.aim == SMX_START) return reaches_start(d, track, news);
    if (d->goal.wave != track->wave) return false;
    if (d->goal.aim >= SMX_STEP_INSTRUCTION ? !reaches_instruction(d, track->wave, news)
                                            : !reaches_line(d, track, news))
        return reaches_end(d, track->wave);
    if (--d->goal.count == 0) return true;
    start_from_selected(d);
    return reaches_end(d, track->wave);
}

/* ---- Stops ---- */

static void stop(smx_debugger *d) {
    if (*d->deferred && d->goal.aim == SMX_NEXT_PRODUCT && !smx_is_product(d->thread.step)) {
        smx_say(d, "That came before the matrix instruction, so \"%s\" was not done.\n",
                d->deferred);
        d->deferred[0] = '\0';
    }
    d->goal = (smx_goal){SMX_CONTINUE};
    smx_say_displays(d);
    smx_converse(d);
    if (d->goal.wave != d->stopped || !is_ending(d->stopped)) return;
    smx_say(d, "The thread has ended, and the program runs on.\n");
    run_on(d);
}

static smx_track *track_of(smx_debugger *d, const smx_wave *wave) {
    smx_track *track = smx_track_of(&d->tracks, wave);
    if (!track) smx_refuse(d, "there is not enough memory to follow a wave");
    return track;
}

/* It waits for a line, if one is likely to come. */
static bool is_fit_for_interrupt(const smx_debugger *d, const smx_step *step) {
    return smx_spot_at(d->info, step->address).line.number ||
           (step->is_branch && step->target->address <= step->address) ||
           !smx_first_line(d, step->address).number;
}

static void consider(smx_debugger *d, void *news_argument) {
    smx_news news = *(smx_news *)news_argument;
    smx_track *track = d->tracks;
    if (smx_meet_breakpoints(d, track, news)) {
        smx_say_where(d);
    } else if (d->is_interrupted && !news.is_second_half &&
               is_fit_for_interrupt(d, track->wave->step)) {
        smx_focus(d, track->wave, first_lane(track));
        smx_say(d, "\nInterrupted, ");
        smx_say_where(d);
    } else if (!reaches_goal(d, track, news)) {
        return;
    }
    stop(d);
    d->is_interrupted = false;
    smx_pass_breakpoints(d, track);
}

static void give_up(smx_debugger *d, const char *why) {
    smx_say(d, "The debugger gives up: %s.\n", why);
    d->is_detached = true;
}

static void attempt_at(smx_debugger *d, const smx_wave *wave, void (*task)(smx_debugger *, void *),
                       void *argument) {
    d->stopped = wave;
    if (!smx_attempt(d, task, argument)) give_up(d, d->refusal.message);
    d->thread.wave = NULL;
}

static void on_step(void *context, const smx_wave *wave) {
    smx_debugger *d = context;
    if (d->is_detached) return;
    smx_news news;
    smx_track *track = smx_track_of(&d->tracks, wave);
    if (!track || !smx_track_step(track, d->info, &news))
        give_up(d, "there is not enough memory to follow a wave");
    else if (news.begins_line || news.is_first || d->goal.wave == wave || d->is_interrupted ||
             smx_watches_instructions(d))
        attempt_at(d, wave, consider, &news);
}

typedef struct mistake {
    int lane;
    const char *message;
} mistake;

static void stop_at_mistake(smx_debugger *d, void *argument) {
    const mistake *m = argument;
    int lane = m->lane == SMX_WHOLE_WAVE ? first_lane(track_of(d, d->stopped)) : m->lane;
    smx_focus(d, d->stopped, lane);
    smx_say(d, "%s\nStopped at that mistake, ", m->message);
    smx_say_where(d);
    stop(d);
}

static void on_mistake(void *context, const smx_wave *wave, int lane, const char *message) {
    smx_debugger *d = context;
    if (!d->is_detached) attempt_at(d, wave, stop_at_mistake, &(mistake){lane, message});
}

/* ---- The debugger's own life ---- */

smx_debugger *smx_debugger_create(const smx_console *console) {
    smx_debugger *d = calloc(1, sizeof *d);
    if (d) d->console = *console;
    return d;
}

void smx_debugger_attend(smx_debugger *d, smx_launch *launch) {
    if (d->is_detached) return;
    d->observer = (smx_observer){d, launch->observer, .step = on_step, .mistake = on_mistake};
    launch->observer = &d->observer;
    launch->has_one_thread = true;

    d->launch = launch;
    d->info = smx_object_debug_info(smx_program_object(launch->program));
    d->first_line = smx_first_line(d, launch->kernel->entry);
    d->listed = (smx_line){0};
    smx_tracks_destroy(d->tracks);
    d->tracks = NULL;
    if (d->goal.wave) run_on(d); /* its launch has failed */
    smx_place_breakpoints(d);
    if (d->info && d->info->is_twin && !d->has_met_twin) {
        d->has_met_twin = true;
        smx_say(d, "Kernels that were built with -g alone run unoptimized here, to keep their "
                   "variables.\n");
    }
    if (d->launches++) return;
    if (d->console.is_attended(d->console.context))
        smx_say(d,
                "The first kernel is about to run: %s.\nSet breakpoints, then type run; or help.\n",
                smx_title_of(launch->kernel).text);
    smx_converse(d);
}

bool smx_debugger_interrupt(smx_debugger *d) {
    d->is_interrupted = true;
    return !d->is_detached;
}

void smx_debugger_conclude(smx_debugger *d) {
    if (!d->launches) smx_say(d, "The program launched no kernel, so nothing could stop.\n");
    if (!d->is_detached) smx_explain_idle_breakpoints(d);
}

/* ---- Commands ---- */

void smx_continue(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    smx_aim_at(d, request, SMX_CONTINUE, 1);
}

void smx_start(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    if (d->thread.wave) smx_refuse(d, "the program has started");
    smx_aim_at(d, request, SMX_START, 1);
}

static void need_lines(smx_debugger *d) {
    if (!smx_current_line(d).number) smx_refuse(d, "this kernel has no lines; use stepi");
}

void smx_next(smx_debugger *d, smx_request *request) {
    need_lines(d);
    smx_aim_at(d, request, SMX_NEXT, smx_count_in(d, request->text));
}

/* A call that is inlined at this very instruction is entered without running anything. */
void smx_step_command(smx_debugger *d, smx_request *request) {
    need_lines(d);
    uint32_t count = smx_count_in(d, request->text);
    for (size_t depth; count && (depth = next_users_depth(&d->thread, d->thread.depth)); count--) {
        smx_show_frames(&d->thread, depth);
        smx_say_frame(d, d->thread.selected);
        smx_say_line(d);
    }
    d->thread.selected = MAX(d->thread.selected, smx_users_depth(&d->thread, d->thread.depth) - 1);
    if (count) smx_aim_at(d, request, SMX_STEP, count);
}

void smx_finish(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    if (!d->thread.selected) smx_refuse(d, "the kernel has no caller to return to");
    smx_aim_at(d, request, SMX_FINISH, 1);
}

void smx_stepi(smx_debugger *d, smx_request *request) {
    /* Another wave than the stopped one is first seen at the step that it already stands at. */
    uint64_t count = smx_count_in(d, request->text);
    smx_aim_at(d, request, SMX_STEP_INSTRUCTION, count + (d->thread.wave != d->stopped));
}

void smx_detach(smx_debugger *d, smx_request *request) {
    smx_continue(d, request);
    d->is_detached = true;
}
