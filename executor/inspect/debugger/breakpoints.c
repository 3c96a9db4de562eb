/* Breakpoints. One is kept as the user wrote it, and found anew in each code object. */
#include "../../instructions/matrix.h"
#include "session.h"
#include "values.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum target { AT_LINE, AT_FUNCTION, AT_OFFSET, AT_PRODUCT } target;

/* How near it has come to stopping anything. */
typedef enum progress { UNMATCHED, MATCHED, REACHED, REACHED_BY_CHOSEN } progress;

enum { MOST_FILES = 8 }; /* that have one name */

struct smx_breakpoint {
    int number;
    target target;
    int32_t place; /* a line, or an offset from the kernel's entry */
    bool has_block, has_thread, is_temporary, is_disabled;
    uint32_t block[3], thread[3];
    uint64_t hits, to_ignore;

    progress progress;
    uint32_t blocks[3], threads[3]; /* of the last launch that reached it */

    /* In the launch's code. */
    uint64_t serial;
    const smx_file *files[MOST_FILES];
    int line; /* or 0 */

    smx_breakpoint *next;
    const char *condition;                                     /* within the text, or NULL */
    char name[SMX_LONGEST_COMMAND], text[SMX_LONGEST_COMMAND]; /* a file or a function; it all */
};

/* ---- Finding its code ---- */

static bool is_in_file(const smx_breakpoint *b, smx_line line) {
    for (int i = 0; i < MOST_FILES && b->files[i]; i++)
        if (b->files[i] == line.file) return true;
    return false;
}

/* Either may be the longer by namespaces, and the function by its template's and own arguments. */
static bool has_name(const char *function, const char *name) {
    size_t length = strlen(name);
    for (const char *rest = function; rest;
         rest = strstr(rest, "::"), rest = rest ? rest + 2 : rest)
        if (strncmp(rest, name, length) == 0 && strchr("<(", rest[length])) return true;
    const char *inner = strstr(name, "::");
    return inner && has_name(function, inner + 2);
}

static bool names_kernel(const smx_debugger *d, const smx_breakpoint *b) {
    const smx_kernel *kernel = d->launch->kernel;
    return strcmp(kernel->name, b->name) == 0 || has_name(smx_title_of(kernel).text, b->name);
}

/* A line with no code stands for the next that has some, but only within a function. */
static int find_line(const smx_breakpoint *b, const smx_debug_info *info) {
    int best = INT_MAX, next = INT_MAX;
    bool has_earlier = false;
    const smx_scope *function = NULL;
    for (size_t i = 0; i < info->code.size / 4; i++) {
        const smx_scope *outermost = smx_outermost(info->spots[i].scope);
        if (outermost != function) function = outermost, next = INT_MAX, has_earlier = false;
        if (!function) continue;
        bool is_in_body = info->code.start + 4 * i >= function->body;
        for (smx_spot spot = info->spots[i]; spot.scope; spot = smx_inlined_at(spot)) {
            int number = spot.line.number;
            if (!is_in_file(b, spot.line)) continue;
            if (number == b->place && is_in_body) return number;
            if (spot.scope->function != function) continue;
            has_earlier |= number <= b->place;
            if (number > b->place && number < next && is_in_body) next = number;
        }
        if (has_earlier && next < best) best = next;
    }
    return best == INT_MAX ? 0 : best;
}

static bool has_function(const smx_breakpoint *b, const smx_debug_info *info) {
    const smx_scope *last = NULL;
    for (size_t i = 0; i < info->code.size / 4; last = info->spots[i++].scope)
        for (const smx_scope *s = info->spots[i].scope; s && s != last; s = s->parent)
            if (s->name && has_name(s->name, b->name)) return true;
    return false;
}

static void place_line(smx_debugger *d, smx_breakpoint *b) {
    int count = 0;
    for (const smx_file *file = d->info->files; file && count < MOST_FILES; file = file->next)
        if (smx_file_is_named(file, b->name)) b->files[count++] = file;
    b->line = count ? find_line(b, d->info) : 0;
    if (b->line && b->line != b->place && b->progress == UNMATCHED)
        smx_say(d, "No statement begins on line %d, so breakpoint %d is on line %d.\n", b->place,
                b->number, b->line);
}

static void place(smx_debugger *d, smx_breakpoint *b) {
    uint64_t serial = d->info ? d->info->serial : 0;
    bool is_new = serial != b->serial;
    if (is_new) b->serial = serial, b->line = 0, memset((void *)b->files, 0, sizeof b->files);
    if (is_new && d->info && b->target == AT_LINE) place_line(d, b);
    if (b->progress != UNMATCHED) return;
    if (b->target == AT_FUNCTION
            ? names_kernel(d, b) || (is_new && d->info && has_function(b, d->info))
            : b->target != AT_LINE || b->line)
        b->progress = MATCHED;
}

void smx_place_breakpoints(smx_debugger *d) {
    for (smx_breakpoint *b = d->breakpoints; b; b = b->next)
        place(d, b);
}

/* ---- Meeting it ---- */

/* The function, of those that hold the wave's step, that the breakpoint is in; or NULL. */
static const smx_scope *function_met(const smx_breakpoint *b, smx_spot spot) {
    const smx_scope *met = NULL;
    for (; spot.scope; spot = smx_inlined_at(spot))
        if (b->target == AT_LINE ? spot.line.number == b->line && is_in_file(b, spot.line)
                                 : has_name(spot.scope->function->name, b->name))
            met = spot.scope->function;
    return met;
}

/* The lanes that were not here already. The optimizer moves pieces of a line out of its loop, so
 * there any loop ends the visit. */
static uint64_t newcomers(const smx_debugger *d, const smx_breakpoint *b, smx_track *track,
                          const smx_scope *function) {
    smx_visit *visit = track->visits;
    while (visit < track->visits + SMX_VISITS &&
           (visit->breakpoint != b->number || visit->function != function ||
            visit->depth != track->depth))
        visit++;
    if (visit == track->visits + SMX_VISITS) {
        bool is_scattered = b->target == AT_LINE && smx_outermost(function)->is_optimized;
        const char *end = d->info->code.start + d->info->code.size;
        visit = &track->visits[track->oldest_visit++ % SMX_VISITS];
        *visit = (smx_visit){b->number, function, track->depth,
                             is_scattered ? end : track->wave->step->address};
    }
    uint64_t lanes = track->lanes & ~visit->lanes;
    visit->lanes |= lanes;
    return lanes;
}

bool smx_watches_instructions(const smx_debugger *d) {
    for (const smx_breakpoint *b = d->breakpoints; b; b = b->next)
        if (b->target > AT_FUNCTION) return true;
    return false;
}

void smx_pass_breakpoints(smx_debugger *d, smx_track *track) {
    smx_spot spot = smx_spot_at(d->info, track->wave->step->address);
    for (smx_breakpoint *b = d->breakpoints; b; b = b->next) {
        const smx_scope *function = b->target <= AT_FUNCTION ? function_met(b, spot) : NULL;
        if (function && track->wave->step->address >= smx_outermost(function)->body)
            newcomers(d, b, track, function);
    }
}

static uint64_t arrivals(const smx_debugger *d, const smx_breakpoint *b, smx_track *track,
                         smx_news news, const smx_scope **function) {
    const smx_step *step = track->wave->step;
    const char *entry = d->launch->kernel->entry;
    if (b->target == AT_PRODUCT) return smx_is_product(step) ? track->lanes : 0;
    if (b->target == AT_OFFSET)
        return step->address && step->address - entry == b->place && !news.is_second_half
                   ? track->lanes
                   : 0;
    if (b->target == AT_FUNCTION && news.is_first && !d->first_line.number)
        return names_kernel(d, b) ? track->lanes : 0;
    if (!news.begins_line) return 0;
    *function = function_met(b, smx_spot_at(d->info, step->address));
    return *function ? newcomers(d, b, track, *function) : 0;
}

static uint64_t chosen_among(smx_breakpoint *b, const smx_wave *wave, uint64_t lanes) {
    if (b->progress <= REACHED) {
        b->progress = REACHED;
        memcpy(b->blocks, wave->worker->dispatch->groups, sizeof b->blocks);
        memcpy(b->threads, wave->worker->dispatch->launch->shape.block, sizeof b->threads);
    }
    if (b->has_block && memcmp(b->block, wave->group->id, sizeof b->block) != 0) return 0;
    if (b->has_thread) lanes &= smx_lanes_of_thread(wave, b->thread);
    if (lanes) b->progress = REACHED_BY_CHOSEN;
    return lanes;
}

static void focus_on(smx_debugger *d, const smx_wave *wave, int lane, const smx_scope *function) {
    smx_focus(d, wave, lane);
    if (!function) return;
    size_t depth = d->thread.frame_count;
    while (d->thread.frames[depth - 1].spot.scope->function != function)
        depth--;
    smx_show_frames(&d->thread, depth);
}

typedef struct trial {
    const char *condition;
    bool holds;
} trial;

static void try_condition(smx_debugger *d, void *argument) {
    trial *t = argument;
    t->holds = smx_holds(d, t->condition);
}

/* Leaves the focus on the first lane for which it holds. One that cannot be worked out stops. */
static bool has_lane_that_holds(smx_debugger *d, const smx_breakpoint *b, uint64_t lanes) {
    EACH_LANE (lane, lanes) {
        d->thread.lane = (int)lane;
        trial t = {b->condition};
        if (!b->condition) return true;
        if (!smx_attempt(d, try_condition, &t)) {
            smx_say(d, "The condition of breakpoint %d fails: %s.\n", b->number,
                    d->refusal.message);
            return true;
        }
        if (t.holds) return true;
    }
    return false;
}

static void remove_breakpoint(smx_debugger *d, smx_breakpoint *b) {
    smx_breakpoint **link = &d->breakpoints;
    while (*link != b)
        link = &(*link)->next;
    *link = b->next;
    free(b);
}

/* One that has stopped before does not take the user away from a thread that is being stepped, nor
 * go on printing once nobody listens. */
static bool is_resting(const smx_debugger *d, const smx_breakpoint *b, const smx_wave *wave) {
    bool is_elsewhere = d->goal.wave && d->goal.wave != wave;
    return b->is_disabled || (b->hits && (d->is_out_of_commands || is_elsewhere));
}

bool smx_meet_breakpoints(smx_debugger *d, smx_track *track, smx_news news) {
    for (smx_breakpoint *b = d->breakpoints; b; b = b->next) {
        const smx_scope *function = NULL;
        uint64_t lanes = arrivals(d, b, track, news, &function);
        if (!lanes || is_resting(d, b, track->wave)) continue;
        if (!(lanes = chosen_among(b, track->wave, lanes))) continue;

        /* A thread that is being stepped keeps the focus if it can. */
        uint64_t stepped = d->goal.wave == track->wave ? lanes & UINT64_C(1) << d->goal.lane : 0;
        focus_on(d, track->wave, 0, function);
        if (!has_lane_that_holds(d, b, stepped) && !has_lane_that_holds(d, b, lanes & ~stepped))
            continue;
        if (b->to_ignore) {
            b->to_ignore--;
            continue;
        }
        b->hits++;
        smx_say(d, "Breakpoint %d, ", b->number);
        if (b->is_temporary) remove_breakpoint(d, b);
        return true;
    }
    return false;
}

static void explain(smx_debugger *d, const smx_breakpoint *b) {
    smx_say(d, "Breakpoint %d, %s, never stopped: ", b->number, b->text);
    if (b->progress == UNMATCHED)
        smx_say(d, "it matches no code of the kernels that ran.\n");
    else if (b->progress == MATCHED)
        smx_say(d, "no thread came there.\n");
    else if (b->progress == REACHED)
        smx_say(d,
                "other threads came there, but not that one. The grid was %u x %u x %u, in blocks "
                "of %u x %u x %u.\n",
                b->blocks[0], b->blocks[1], b->blocks[2], b->threads[0], b->threads[1],
                b->threads[2]);
    else
        smx_say(d, b->condition && !b->to_ignore ? "its condition never held.\n"
                                                 : "it did not come often enough.\n");
}

void smx_explain_idle_breakpoints(smx_debugger *d) {
    for (const smx_breakpoint *b = d->breakpoints; b; b = b->next)
        if (!b->hits && !b->is_disabled) explain(d, b);
}

/* ---- Making one ---- */

static bool begins_clause(const char *text) {
    size_t length = strcspn(text, " \t(");
    const char *rest = text;
    return !*text || ((smx_take_word(&rest, "if") || smx_take_word(&rest, "block") ||
                       smx_take_word(&rest, "thread")) &&
                      rest >= text + length);
}

/* A file's name may hold spaces, so the place ends where a clause begins. */
static const char *end_of_place(const char *text) {
    for (size_t gap; !begins_clause(text + (gap = strspn(text, " \t")));)
        text += gap + strcspn(text + gap, " \t");
    return text;
}

static void read_place(smx_debugger *d, smx_breakpoint *b) {
    char *colon = strrchr(b->name, ':');
    const char *digits = colon ? colon + 1 : b->name;
    smx_line here = smx_current_line(d);
    uint32_t number = here.number;
    if (*b->name == '*') {
        char *end;
        b->target = AT_OFFSET;
        long offset = strtol(b->name + 1, &end, 0);
        b->place = (int32_t)offset;
        if (*end || end == b->name + 1 || offset != b->place || offset % 4)
            smx_refuse(d, "an offset from the kernel's entry is a multiple of 4, such as *+256");
    } else if (!*b->name || (smx_take_number(&digits, &number) && !*digits)) {
        if (!colon && !here.file) smx_refuse(d, "this kernel has no lines, so name a file");
        if (!number) smx_refuse(d, "lines count from 1");
        b->target = AT_LINE;
        b->place = (int32_t)number;
        if (colon)
            *colon = '\0';
        else
            snprintf(b->name, sizeof b->name, "%s", here.file->path);
    } else {
        if (colon && (colon == b->name || colon[-1] != ':'))
            smx_refuse(d, "\"%s\" is not the number of a line", colon + 1);
        b->target = strcmp(b->name, "matrix") == 0 ? AT_PRODUCT : AT_FUNCTION;
    }
}

/* Returns the condition's place in the text, or 0. */
static size_t read_breakpoint(smx_debugger *d, smx_breakpoint *b) {
    const char *rest = end_of_place(b->text);
    snprintf(b->name, sizeof b->name, "%.*s", (int)(rest - b->text), b->text);
    read_place(d, b);
    for (rest += strspn(rest, " \t"); *rest;) {
        if (smx_take_word(&rest, "if")) {
            smx_check_syntax(d, rest);
            return rest - b->text;
        }
        bool is_block = smx_take_word(&rest, "block");
        if (!is_block && !smx_take_word(&rest, "thread")) smx_expect_end(d, rest);
        if (!smx_take_triple(&rest, is_block ? b->block : b->thread))
            smx_refuse(d, "a block or a thread is X, X,Y or X,Y,Z");
        *(is_block ? &b->has_block : &b->has_thread) = true;
    }
    return 0;
}

static void add(smx_debugger *d, const char *text, bool is_temporary) {
    smx_breakpoint made = {d->breakpoints_made + 1, .is_temporary = is_temporary};
    snprintf(made.text, sizeof made.text, "%s", text);
    size_t condition = read_breakpoint(d, &made);

    smx_breakpoint *b = malloc(sizeof *b), **link = &d->breakpoints;
    if (!b) smx_refuse(d, "there is not enough memory for a breakpoint");
    *b = made;
    b->condition = condition ? b->text + condition : NULL;
    while (*link)
        link = &(*link)->next;
    *link = b;
    d->breakpoints_made++;
    if (d->console.is_attended(d->console.context))
        smx_say(d, "Breakpoint %d is set.\n", b->number);
    place(d, b);
    if (b->progress == UNMATCHED)
        smx_say(d, "Breakpoint %d matches no code so far%s; it waits for later kernels.\n",
                b->number, d->info ? "" : ", since this kernel has no lines");
}

void smx_break(smx_debugger *d, smx_request *request) {
    add(d, request->text, false);
}

void smx_tbreak(smx_debugger *d, smx_request *request) {
    add(d, request->text, true);
}

/* ---- Changing them ---- */

static smx_breakpoint *take_breakpoint(smx_debugger *d, const char **text) {
    uint32_t number;
    if (!smx_take_number(text, &number)) smx_refuse(d, "a breakpoint's number is wanted");
    for (smx_breakpoint *b = d->breakpoints; b; b = b->next)
        if (b->number == (int)number) return b;
    smx_refuse(d, "there is no breakpoint %u", number);
}

/* Those that the text names, or all. */
static void change(smx_debugger *d, const char *text,
                   void (*how)(smx_debugger *, smx_breakpoint *)) {
    for (smx_breakpoint *b = *text ? NULL : d->breakpoints, *next; b; b = next) {
        next = b->next;
        how(d, b);
    }
    while (*text)
        how(d, take_breakpoint(d, &text));
}

static void disable(smx_debugger *d, smx_breakpoint *b) {
    (void)d;
    b->is_disabled = true;
}

static void enable(smx_debugger *d, smx_breakpoint *b) {
    (void)d;
    b->is_disabled = false;
}

void smx_delete(smx_debugger *d, smx_request *request) {
    change(d, request->text, remove_breakpoint);
}

void smx_disable(smx_debugger *d, smx_request *request) {
    change(d, request->text, disable);
}

void smx_enable(smx_debugger *d, smx_request *request) {
    change(d, request->text, enable);
}

void smx_ignore(smx_debugger *d, smx_request *request) {
    smx_breakpoint *b = take_breakpoint(d, &request->text);
    uint32_t count;
    if (!smx_take_number(&request->text, &count)) smx_refuse(d, "ignore needs a count too");
    smx_expect_end(d, request->text);
    b->to_ignore = count;
}

void smx_info_breakpoints(smx_debugger *d, smx_request *request) {
    smx_expect_end(d, request->text);
    if (!d->breakpoints) smx_say(d, "No breakpoints.\n");
    for (const smx_breakpoint *b = d->breakpoints; b; b = b->next)
        smx_say(d, "%-3d %s; stops so far: %ju%s%s\n", b->number, b->text, (uintmax_t)b->hits,
                b->is_disabled ? "; disabled" : "",
                b->progress == UNMATCHED ? "; matches no code so far" : "");
}
