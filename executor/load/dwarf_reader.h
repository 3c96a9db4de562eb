/* What the readers of scopes, variables and types share. Private to load/. */
#ifndef SMX_DWARF_READER_H
#define SMX_DWARF_READER_H

#include "debug_info.h"
#include "parts.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <setjmp.h>

enum { SMX_DEEPEST_DIE = 256 };

typedef struct smx_dwarf_reader {
    const smx_object *object;
    smx_debug_info info;
    struct smx_kept *kept; /* all that the result points to */
    jmp_buf escape;        /* for when memory runs out */

    struct smx_known_type **known_types; /* a hash table */
    int type_depth;
    const smx_variable *globals; /* of the unit in hand */
} smx_dwarf_reader;

/* Zeros that last as long as the result. */
void *smx_keep(smx_dwarf_reader *reader, size_t bytes);
#define SMX_KEEP(reader, type) ((type *)smx_keep(reader, sizeof(type)))

/* The two texts, with a third between them. */
const char *smx_keep_joined(smx_dwarf_reader *reader, const char *first, const char *between,
                            const char *second);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `child` */
#define EACH_CHILD(child, parent)                                                                  \
    for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child;             \
         child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)
/* NOLINTEND(bugprone-macro-parentheses) */

/* These look in the DIE's declaration and abstract origin too. A missing number is 0. */
static inline uint64_t smx_die_number(Dwarf_Die *die, int name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

static inline Dwarf_Die *smx_die_link(Dwarf_Die *die, int name, Dwarf_Die *linked) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), linked);
}

/* The bits of its DW_AT_const_value, if it has one that is a number. */
static inline bool smx_die_constant(Dwarf_Die *die, uint64_t *bits) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(die, DW_AT_const_value, &attribute), bits) == 0;
}

/* types.c: the type of a variable, a member or a function's result. Never NULL. */
const smx_data_type *smx_read_type_of(smx_dwarf_reader *reader, Dwarf_Die *die);
const smx_data_type *smx_read_type(smx_dwarf_reader *reader, Dwarf_Die *type);

/* variables.c */
const smx_variable *smx_read_locals(smx_dwarf_reader *reader, Dwarf_Die *scope, bool is_optimized);
void smx_read_globals(smx_dwarf_reader *reader, Dwarf_Die *unit);
smx_operand smx_read_frame_register(Dwarf_Die *function);

/* scopes.c */
smx_dwarf_reader *smx_read_debug_info(const smx_object *object, Dwarf *dwarf);
void smx_dwarf_reader_destroy(smx_dwarf_reader *reader);

/* lines.c */
bool smx_is_users_file(const char *path);

#endif
