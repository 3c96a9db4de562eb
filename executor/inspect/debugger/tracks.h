/* What the debugger learns by watching a wave. LLVM writes no tables for unwinding a GPU's stack,
 * so calls are noted as they are made. */
#ifndef SMX_TRACKS_H
#define SMX_TRACKS_H

#include "../../instructions/step.h"
#include "../../load/debug_info.h"

/* The ABI's scalar registers. */
enum { SMX_STACK_POINTER = 32, SMX_FRAME_POINTER = 33 };

typedef struct smx_call {
    const smx_step *from; /* NULL for the kernel itself */
    uint64_t lanes;
    uint32_t stack_pointer, frame_pointer; /* the caller's */
    uint32_t v0[SMX_MOST_LANES];           /* the address for a large result */
    smx_spot spot;                         /* the last that had a line */
} smx_call;

/* A line is in many pieces, and a breakpoint stops a lane once for all of them. */
typedef struct smx_visit {
    int breakpoint; /* its number, or 0 */
    const smx_scope *function;
    size_t depth;
    const char *address; /* a loop that goes back to here or before ends the visit */
    uint64_t lanes;
} smx_visit;

enum { SMX_VISITS = 16 };

typedef struct smx_track {
    const smx_wave *wave;
    uint64_t group;           /* by its number, since the next one takes its memory */
    const smx_step *previous; /* until its effects have been noted */
    smx_call *calls;          /* from the kernel's inward */
    size_t depth, room;
    uint64_t lanes;        /* EXEC, as the source has it */
    bool is_exec_borrowed; /* the compiler has enabled all lanes, to spill registers */
    smx_visit visits[SMX_VISITS];
    unsigned oldest_visit;
    struct smx_track *next;
} smx_track;

/* What is special about the step in hand. */
typedef struct smx_news {
    bool is_first;       /* of the wave */
    bool is_second_half; /* of a VOPD */
    bool begins_line;    /* or another piece of one */
    bool has_returned;
} smx_news;

/* Finds a wave's track or starts one, and moves it to the front of the list. NULL if there is no
 * memory. */
smx_track *smx_track_of(smx_track **list, const smx_wave *wave);
void smx_tracks_destroy(smx_track *list);

/* Call it before each of the wave's steps. False if there is no memory. */
bool smx_track_step(smx_track *track, const smx_debug_info *info, smx_news *news);

/* Brings the track of a wave that awaits its turn up to date. */
bool smx_track_settle(smx_track *track, const smx_step *next);

#endif
