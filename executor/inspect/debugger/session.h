/* The debugger's state, and what its files ask of each other. */
#ifndef SMX_SESSION_H
#define SMX_SESSION_H

#include "../../run/observer.h"
#include "../debugger.h"
#include "tracks.h"

enum { SMX_LONGEST_COMMAND = 4096 };

/* One call of a function, inlined or not. */
typedef struct smx_frame {
    smx_spot spot;       /* its scope is NULL in code that has no debug information */
    const char *address; /* of the instruction in hand, or of the call */
    size_t call;         /* which of the track's calls holds it */
} smx_frame;

typedef struct smx_thread {
    const smx_wave *wave; /* NULL until the first stop, and while the kernel runs */
    int lane;
    smx_track *track;
    const smx_step *step; /* the wave's next */

    /* From the kernel's inward. At the start of a line, the calls that are inlined there have not
     * begun for the user, and lie past `depth`. */
    smx_frame *frames;
    size_t frame_count, depth, selected;
} smx_thread;

typedef enum smx_aim {
    SMX_CONTINUE,
    SMX_START,
    SMX_STEP,
    SMX_NEXT,
    SMX_FINISH,
    SMX_STEP_INSTRUCTION,
    SMX_NEXT_PRODUCT
} smx_aim;

/* What the kernel is running for, and where it started from. */
typedef struct smx_goal {
    smx_aim aim;
    uint64_t count; /* of steps still to take */
    const smx_wave *wave;
    int lane;
    smx_frame frame;
    size_t depth; /* of that frame, from 1 */
} smx_goal;

typedef struct smx_breakpoint smx_breakpoint;
typedef struct smx_display smx_display;

struct smx_debugger {
    smx_console console;
    smx_observer observer;
    atomic_bool is_interrupted, is_detached;
    bool is_out_of_commands, has_met_twin, has_advised;
    uint64_t launches, commands;

    smx_breakpoint *breakpoints;
    int breakpoints_made;
    smx_display *displays;

    /* Of the launch in hand. */
    const smx_launch *launch;
    const smx_debug_info *info; /* may be NULL */
    smx_line first_line;        /* of the kernel */
    smx_track *tracks;
    smx_goal goal;
    const smx_wave *stopped;
    smx_thread thread;
    smx_line listed; /* where a bare `list` goes on */

    /* A command that must wait for a stop; and the last, which an empty line repeats. */
    char deferred[SMX_LONGEST_COMMAND], repeated[SMX_LONGEST_COMMAND];

    jmp_buf *escape;
    smx_error refusal;
};

/* ---- commands.c ---- */

__attribute__((format(printf, 2, 3))) void smx_say(smx_debugger *d, const char *format, ...);

/* Gives up the innermost attempt, with a sentence for the user. */
__attribute__((format(printf, 2, 3))) _Noreturn void smx_refuse(smx_debugger *d, const char *format,
                                                                ...);

/* Returns false, with d->refusal, if the task was refused. */
bool smx_attempt(smx_debugger *d, void (*task)(smx_debugger *d, void *argument), void *argument);

/* Takes commands until one lets the kernel go on. */
void smx_converse(smx_debugger *d);

typedef struct smx_request {
    const char *text; /* what follows the command's name */
    char format;      /* the letter after a slash, or 0 */
    bool resumes;     /* set by the command, as is the next */
    bool is_deferred; /* it will come again at the next stop */
} smx_request;

typedef void smx_command(smx_debugger *d, smx_request *request);

/* ---- words.c: each takes something from the front of a text, and the spaces after it ---- */

bool smx_take_word(const char **text, const char *word);
bool smx_take_number(const char **text, uint32_t *number);

/* X, X,Y or X,Y,Z, perhaps in parentheses. Those left out are 0. Returns how many there were. */
int smx_take_triple(const char **text, uint32_t triple[3]);

/* Takes nothing, but refuses a text that is not empty. */
void smx_expect_end(smx_debugger *d, const char *text);

/* A text that is a count, or empty for 1. */
uint32_t smx_count_in(smx_debugger *d, const char *text);

/* ---- threads.c ---- */

/* Makes d->thread this lane, with all its frames, and selects the innermost of the user's. */
void smx_focus(smx_debugger *d, const smx_wave *wave, int lane);

/* Hides the frames past this many, and selects the last that is left. */
void smx_show_frames(smx_thread *thread, size_t depth);

/* How many frames there are up to the last of the user's among the first `depth`; else `depth`. */
size_t smx_users_depth(const smx_thread *thread, size_t depth);

void smx_thread_index(const smx_wave *wave, int lane, uint32_t index[3]);

/* The lanes of the wave that are this thread: one or none. */
uint64_t smx_lanes_of_thread(const smx_wave *wave, const uint32_t index[3]);

static inline const smx_frame *smx_selected(const smx_debugger *d) {
    return &d->thread.frames[d->thread.selected];
}

static inline bool smx_is_active(const smx_thread *thread) {
    return thread->track->lanes >> thread->lane & 1;
}

/* Prints the block, the thread, the selected frame and its line. */
void smx_say_where(smx_debugger *d);
void smx_say_frame(smx_debugger *d, size_t index);

smx_command smx_thread_command, smx_info_threads, smx_backtrace, smx_frame_command, smx_up,
    smx_down;

/* ---- source.c ---- */

/* Prints the selected frame's line, or its instruction if it has none. */
void smx_say_line(smx_debugger *d);

/* Prints the instruction that the wave will run next. */
void smx_say_step(smx_debugger *d);

/* Of the function that holds this instruction, if it has any. */
smx_line smx_first_line(const smx_debugger *d, const char *address);

/* The selected frame's line, or else the kernel's first. */
smx_line smx_current_line(const smx_debugger *d);

/* Whether a user who wrote this name means this file. */
bool smx_file_is_named(const smx_file *file, const char *name);

smx_command smx_list, smx_disassemble;

/* ---- breakpoints.c ---- */

/* Finds the breakpoints' lines in a launch's code. */
void smx_place_breakpoints(smx_debugger *d);

/* If a breakpoint stops the track's wave here, focuses on its thread and names it. */
bool smx_meet_breakpoints(smx_debugger *d, smx_track *track, smx_news news);

/* Whether one can be met elsewhere than at the start of a line or of the kernel. */
bool smx_watches_instructions(const smx_debugger *d);

/* So that a breakpoint that was set on the line in hand waits for the next time. */
void smx_pass_breakpoints(smx_debugger *d, smx_track *track);

void smx_explain_idle_breakpoints(smx_debugger *d);

smx_command smx_break, smx_tbreak, smx_delete, smx_disable, smx_enable, smx_ignore,
    smx_info_breakpoints;

/* ---- running.c ---- */

/* Lets the kernel go on, from the selected frame. */
void smx_aim_at(smx_debugger *d, smx_request *request, smx_aim aim, uint64_t count);

smx_command smx_continue, smx_start, smx_step_command, smx_next, smx_finish, smx_stepi, smx_detach;

/* ---- data.c, registers.c and matrices.c ---- */

smx_command smx_print_command, smx_whatis, smx_display_command, smx_undisplay, smx_info_locals,
    smx_info_args;
smx_command smx_info_registers;
smx_command smx_matrix, smx_save;

/* Prints those of the expressions given to `display` that mean something here. */
void smx_say_displays(smx_debugger *d);

/* Prints the parameters of a frame, as in "(n=3, p=...)". */
void smx_say_parameters(smx_debugger *d, size_t frame);

/* Prints what a function has just returned, if the ABI makes that certain. */
void smx_say_result(smx_debugger *d, const smx_scope *function);

#endif
