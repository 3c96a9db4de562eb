/* DWARF's variables, and where they are.
 *
 * Upstream LLVM lacks AMD's extensions for address spaces and lanes, so its expressions do not mean
 * what DWARF says. It adds "1 swap xderef" to each, whatever the variable is in: after the frame's
 * base that means the lane's scratch, and after a register, the register itself. Only forms that
 * were checked against running programs are believed. The rest count as optimized out. */
#include "dwarf_reader.h"

#include <string.h>

static smx_operand register_of(uint64_t number) {
    static const struct {
        uint64_t first, count;
        smx_place place;
        int index;
    } files[] = {
        {32, 64, SMX_SCALAR, 0},
        {1088, 42, SMX_SCALAR, 64},
        {1536, 256, SMX_VECTOR, 0}, /* of wave32, as is the next */
        {2048, 256, SMX_VECTOR, SMX_FIRST_AGPR},
        {2560, 256, SMX_VECTOR, 0},
        {3072, 256, SMX_VECTOR, SMX_FIRST_AGPR},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (number - files[i].first < files[i].count)
            return (smx_operand){files[i].place, 1, files[i].index + number - files[i].first};
    return (smx_operand){SMX_ABSENT};
}

smx_operand smx_read_frame_register(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(function, DW_AT_frame_base, &attribute) ||
        dwarf_getlocation(&attribute, &ops, &count) || count != 1 || ops->atom != DW_OP_regx)
        return (smx_operand){SMX_ABSENT};
    return register_of(ops->number);
}

/* ---- Expressions ---- */

typedef struct expression {
    Dwarf_Attribute *attribute;
    const Dwarf_Op *next, *end;
} expression;

static const Dwarf_Op *take(expression *e, unsigned atom) {
    return e->next < e->end && e->next->atom == atom ? e->next++ : NULL;
}

static bool take_space(expression *e, unsigned number) {
    return take(e, number) && take(e, DW_OP_swap) && take(e, DW_OP_xderef);
}

static bool take_flat_space(expression *e) {
    return take_space(e, DW_OP_lit1);
}

static bool read_address(const smx_object *object, expression *e, smx_home *home) {
    const Dwarf_Op *op = take(e, DW_OP_addr);
    Dwarf_Attribute indexed;
    Dwarf_Addr address;
    if (op)
        address = op->number;
    else if (!(op = take(e, DW_OP_addrx)) || dwarf_getlocation_attr(e->attribute, op, &indexed) ||
             dwarf_formaddr(&indexed, &address))
        return false;
    home->kind = SMX_AT_ADDRESS;
    home->number = (uintptr_t)smx_image_at(object, address, 1);
    return address && home->number && (e->next == e->end || take_flat_space(e));
}

static bool read_frame_offset(expression *e, smx_home *home) {
    const Dwarf_Op *op = take(e, DW_OP_fbreg);
    if (!op || !take_flat_space(e)) return false;
    home->number = op->number;
    home->kind = take(e, DW_OP_deref) ? SMX_BEHIND_FRAME : SMX_IN_FRAME;
    if (home->kind == SMX_IN_FRAME && (op = take(e, DW_OP_plus_uconst))) home->number += op->number;
    if (home->kind == SMX_IN_FRAME || e->next == e->end) return true;
    home->kind = SMX_IN_SHARED; /* softmma-hipcc writes this one */
    return take_space(e, DW_OP_lit3);
}

static bool read_register(expression *e, smx_home *home) {
    const Dwarf_Op *op = take(e, DW_OP_bregx);
    if (!op || op->number2 || !take_flat_space(e)) return false;
    home->kind = SMX_IN_REGISTER;
    home->in_register = register_of(op->number);
    return home->in_register.place != SMX_ABSENT;
}

static bool read_constant(expression *e, smx_home *home) {
    const Dwarf_Op *op = e->next++;
    bool is_small = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;
    home->kind = SMX_IS_CONSTANT;
    home->number = is_small ? (uint64_t)op->atom - DW_OP_lit0 : op->number;
    return (is_small || op->atom == DW_OP_consts || op->atom == DW_OP_constu) &&
           take_flat_space(e) && take(e, DW_OP_stack_value);
}

static bool read_home(const smx_object *object, expression e, smx_home *home) {
    if (e.next == e.end) return false;
    unsigned first = e.next->atom;
    bool is_known = first == DW_OP_fbreg                          ? read_frame_offset(&e, home)
                    : first == DW_OP_bregx                        ? read_register(&e, home)
                    : first == DW_OP_addr || first == DW_OP_addrx ? read_address(object, &e, home)
                                                                  : read_constant(&e, home);
    return is_known && e.next == e.end;
}

/* ---- What to believe ---- */

static bool is_number(const smx_data_type *type) {
    return type->kind >= SMX_BOOLEAN && type->kind <= SMX_REAL;
}

/* What the code round a variable lets one believe. */
typedef struct setting {
    bool is_optimized;
    bool may_repeat; /* it is in a block or an inlined call, which may be in an unrolled loop */
} setting;

/* A register may hold a variable's value or its address, and the expression is the same. Only a
 * small number is sure to be a value. The optimizer drops and moves stores, so what is in the frame
 * may be stale. Of a variable that took many constants, it may keep any one. */
static bool is_credible(const smx_home *home, const smx_variable *variable, setting s) {
    switch (home->kind) {
    case SMX_AT_ADDRESS: return true;
    case SMX_IS_CONSTANT:
        return is_number(variable->type) &&
               (!s.is_optimized || (variable->is_const && !s.may_repeat));
    case SMX_IN_REGISTER:
        return s.is_optimized && is_number(variable->type) && variable->type->size <= 4;
    default: return !s.is_optimized;
    }
}

/* A function builds the object that it returns in place. The address arrives in v0, and the
 * compiler soon loses track of it. */
static bool is_result(const smx_home *home, const smx_variable *variable) {
    return home->kind == SMX_IN_REGISTER && home->in_register.place == SMX_VECTOR &&
           home->in_register.index == 0 && variable->type->kind == SMX_RECORD &&
           !variable->is_parameter;
}

static smx_home *keep_home(smx_dwarf_reader *reader, smx_home home, const smx_home *next) {
    smx_home *kept = SMX_KEEP(reader, smx_home);
    *kept = home;
    kept->next = next;
    return kept;
}

static const smx_home *read_homes(smx_dwarf_reader *reader, Dwarf_Die *die,
                                  const smx_variable *variable, setting s) {
    const smx_object *object = reader->object;
    const smx_home everywhere = {SMX_IS_CONSTANT, object->code.start,
                                 object->code.start + object->code.size};
    smx_home home = everywhere;
    if (smx_die_constant(die, &home.number))
        return is_credible(&home, variable, s) ? keep_home(reader, home, NULL) : NULL;

    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, DW_AT_location, &attribute)) return NULL;
    const smx_home *homes = NULL;
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;) {
        home = everywhere;
        if (!count || !read_home(object, (expression){&attribute, ops, ops + count}, &home))
            continue;
        if (!s.is_optimized && is_result(&home, variable)) {
            home.kind = SMX_IN_RESULT;
            return keep_home(reader, home, NULL);
        }
        if (end != (Dwarf_Addr)-1) {
            if (!(home.start = smx_image_at(object, start, end - start))) continue;
            home.end = home.start + (end - start);
        }
        if (is_credible(&home, variable, s)) homes = keep_home(reader, home, homes);
    }
    return homes;
}

/* ---- Variables ---- */

static bool is_const(Dwarf_Die *die) {
    Dwarf_Die type, inner;
    if (!smx_die_link(die, DW_AT_type, &type)) return false;
    if (dwarf_tag(&type) == DW_TAG_restrict_type && smx_die_link(&type, DW_AT_type, &inner))
        type = inner;
    return dwarf_tag(&type) == DW_TAG_const_type;
}

/* NULL if the DIE is of something else. */
static smx_variable *read_variable(smx_dwarf_reader *reader, Dwarf_Die *die, setting s) {
    int tag = dwarf_tag(die);
    bool is_parameter = tag == DW_TAG_formal_parameter;
    bool is_templates = tag == DW_TAG_template_value_parameter;
    if (tag != DW_TAG_variable && !is_parameter && !is_templates) return NULL;
    const char *name = dwarf_diename(die);
    if (!name && !is_parameter) return NULL;

    smx_variable *variable = SMX_KEEP(reader, smx_variable);
    *variable = (smx_variable){
        name ? name : "",
        smx_read_type_of(reader, die),
        .line = (int)smx_die_number(die, DW_AT_decl_line),
        .is_parameter = is_parameter,
        .is_const = is_const(die),
        .is_unlisted = !name || is_templates ||
                       (!is_parameter && dwarf_hasattr_integrate(die, DW_AT_artificial)),
    };
    variable->homes = read_homes(reader, die, variable, is_templates ? (setting){false} : s);
    return variable;
}

/* Parameters come first, as they were found, and the others by their lines. A shared variable comes
 * twice, once with its place. */
static void insert(const smx_variable **link, smx_variable *added) {
    for (smx_variable *v = (smx_variable *)*link; v; v = (smx_variable *)v->next) {
        if (v->is_parameter || v->line != added->line || strcmp(v->name, added->name) != 0)
            continue;
        if (!v->homes) v->homes = added->homes;
        if (!added->homes || v->homes == added->homes) return;
    }
    while (*link &&
           ((*link)->is_parameter || (!added->is_parameter && (*link)->line <= added->line)))
        link = &((smx_variable *)*link)->next;
    added->next = *link;
    *link = added;
}

static bool has_copy_of(Dwarf_Die *scope, Dwarf_Die *abstract) {
    Dwarf_Die origin;
    EACH_CHILD (child, scope)
        if (smx_die_link(&child, DW_AT_abstract_origin, &origin) && origin.addr == abstract->addr)
            return true;
    return false;
}

/* An inlined call leaves out the variables that were optimized away, and the static ones. */
const smx_variable *smx_read_locals(smx_dwarf_reader *reader, Dwarf_Die *scope, bool is_optimized) {
    setting s = {is_optimized, dwarf_tag(scope) != DW_TAG_subprogram};
    const smx_variable *first = NULL;
    smx_variable *variable;
    EACH_CHILD (child, scope)
        if ((variable = read_variable(reader, &child, s))) insert(&first, variable);
    Dwarf_Die origin;
    if (!smx_die_link(scope, DW_AT_abstract_origin, &origin)) return first;
    EACH_CHILD (child, &origin)
        if (!has_copy_of(scope, &child) && (variable = read_variable(reader, &child, s)))
            insert(&first, variable);
    return first;
}

static void add_global(smx_dwarf_reader *reader, smx_variable *variable, const char *prefix) {
    if (prefix) variable->name = smx_keep_joined(reader, prefix, "::", variable->name);
    variable->next = reader->globals;
    reader->globals = variable;
}

static const char *prefix_within(smx_dwarf_reader *reader, Dwarf_Die *die, const char *prefix) {
    const char *name = dwarf_diename(die);
    return !name ? prefix : !prefix ? name : smx_keep_joined(reader, prefix, "::", name);
}

static void read_enumerators(smx_dwarf_reader *reader, Dwarf_Die *die, const char *prefix) {
    const smx_data_type *type = smx_read_type(reader, die);
    smx_range code = reader->object->code;
    prefix = prefix_within(reader, die, prefix);
    for (const smx_member *member = type->members; member; member = member->next) {
        smx_home home = {SMX_IS_CONSTANT, code.start, code.start + code.size, member->constant};
        smx_variable *variable = SMX_KEEP(reader, smx_variable);
        *variable = (smx_variable){member->name, type, keep_home(reader, home, NULL)};
        add_global(reader, variable, prefix);
    }
}

static void read_namespace(smx_dwarf_reader *reader, Dwarf_Die *die, const char *prefix,
                           int depth) {
    if (depth == SMX_DEEPEST_DIE) return;
    EACH_CHILD (child, die) {
        int tag = dwarf_tag(&child);
        smx_variable *variable = read_variable(reader, &child, (setting){false});
        if (variable) add_global(reader, variable, prefix);
        if (tag == DW_TAG_enumeration_type) read_enumerators(reader, &child, prefix);
        if (tag == DW_TAG_namespace)
            read_namespace(reader, &child, prefix_within(reader, &child, prefix), depth + 1);
    }
}

void smx_read_globals(smx_dwarf_reader *reader, Dwarf_Die *unit) {
    reader->globals = NULL;
    read_namespace(reader, unit, NULL, 0);
}
