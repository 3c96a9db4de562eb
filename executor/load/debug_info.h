/* What an object's DWARF says, as plain data: each instruction's line and scope, and each scope's
 * variables. It lasts as long as the object. */
#ifndef SMX_DEBUG_INFO_H
#define SMX_DEBUG_INFO_H

#include "../isa/instruction.h"
#include "object.h"

/* ---- Types. A typedef or a qualified type is the type that it names. ---- */

typedef enum smx_data_kind {
    SMX_OPAQUE, /* void, a function, or one that the DWARF only declares */
    SMX_BOOLEAN,
    SMX_SIGNED,
    SMX_UNSIGNED,
    SMX_REAL,
    SMX_POINTER,
    SMX_REFERENCE,
    SMX_ARRAY,
    SMX_RECORD
} smx_data_kind;

typedef struct smx_data_type smx_data_type;

typedef struct smx_member {
    const char *name; /* NULL for a base class, or an anonymous struct or union */
    const smx_data_type *type;
    uint64_t bit, bits; /* `bits` is 0 unless it is a bit-field */
    bool is_constant;   /* an enumerator, or a static member */
    uint64_t constant;
    const struct smx_member *next;
} smx_member;

struct smx_data_type {
    smx_data_kind kind;
    const char *name; /* may be NULL */
    uint64_t size;
    softmma_format format;       /* of a real */
    const smx_data_type *target; /* of a pointer, a reference or an array */
    uint64_t count;              /* of an array; 0 if it is not known */
    uint32_t aperture;           /* the upper half that a pointer of four bytes leaves out */
    const smx_member *members;   /* of a record, an enumeration, or a class that wraps a real */
    bool is_union, is_character;
};

/* ---- Variables ---- */

typedef enum smx_home_kind {
    SMX_IN_FRAME,     /* `number` bytes into the function's frame in scratch */
    SMX_BEHIND_FRAME, /* in scratch, at the offset that is stored there */
    SMX_IN_SHARED,    /* in LDS, likewise */
    SMX_IN_RESULT,    /* where the caller asked for the function's result */
    SMX_AT_ADDRESS,   /* `number` is a flat address */
    SMX_IN_REGISTER,
    SMX_IS_CONSTANT /* `number` is its bits */
} smx_home_kind;

/* Where a variable is while the instructions from `start` to `end` run. */
typedef struct smx_home {
    smx_home_kind kind;
    const char *start, *end;
    uint64_t number;
    smx_operand in_register;
    const struct smx_home *next;
} smx_home;

typedef struct smx_variable {
    const char *name; /* a global's has its namespaces */
    const smx_data_type *type;
    const smx_home *homes;
    int line; /* of its declaration, or 0 */
    bool is_parameter, is_const;
    bool is_unlisted; /* a template's parameter, or the compiler's own */
    const struct smx_variable *next;
} smx_variable;

/* ---- Code ---- */

typedef struct smx_file {
    const char *path; /* absolute, if the compiler said where it ran */
    const char *name; /* its last part */
    bool is_users;    /* not a system, HIP or compiler header */
    const struct smx_file *next;
} smx_file;

typedef struct smx_line {
    const smx_file *file;
    int number; /* 0 for code of no line */
} smx_line;

/* A function, one inlined call of a function, or a block. */
typedef struct smx_scope {
    const char *name;                 /* NULL for a block */
    const struct smx_scope *parent;   /* NULL for a function that has code of its own */
    const struct smx_scope *function; /* the nearest that is no block; perhaps itself */
    smx_line call;                    /* of an inlined one */
    const smx_variable *variables;    /* in the order of the source */
    const char *entry;

    /* Of a function that has code of its own. */
    const char *body; /* past its prologue */
    const smx_data_type *result;
    const smx_variable *globals; /* of its unit of compilation, with the enumerators */
    smx_operand frame_register;  /* absent if the frame is at 0 */
    bool is_optimized, has_variables;
} smx_scope;

typedef struct smx_spot {
    const smx_scope *scope; /* the innermost, or NULL outside all functions */
    smx_line line;
} smx_spot;

typedef struct smx_debug_info {
    uint64_t serial; /* no other in the process has had it */
    smx_range code;
    const smx_spot *spots; /* one for each word of the code */
    const smx_file *files;
    bool is_twin; /* see smx_object_load_twin() */
} smx_debug_info;

/* Reads it all on the first call. NULL if the object has no lines, or memory ran out. */
const smx_debug_info *smx_object_debug_info(const smx_object *object);

static inline smx_spot smx_spot_at(const smx_debug_info *info, const char *address) {
    uintptr_t offset = info ? (uintptr_t)address - (uintptr_t)info->code.start : 0;
    return info && offset < info->code.size ? info->spots[offset / 4] : (smx_spot){0};
}

/* The function whose code holds a scope. */
static inline const smx_scope *smx_outermost(const smx_scope *scope) {
    while (scope && scope->parent)
        scope = scope->parent;
    return scope;
}

/* From a spot in an inlined function to its call. The scope is NULL if it was not inlined. */
static inline smx_spot smx_inlined_at(smx_spot spot) {
    return (smx_spot){spot.scope->function->parent, spot.scope->function->call};
}

/* The line of `function` that a spot is part of, or 0. */
static inline int smx_line_in(smx_spot spot, const smx_scope *function) {
    while (spot.scope && spot.scope->function != function)
        spot = smx_inlined_at(spot);
    return spot.scope ? spot.line.number : 0;
}

#endif
