/* A thread's values: finding them, working with them, and printing them. All of these may refuse.
 */
#ifndef SMX_VALUES_H
#define SMX_VALUES_H

#include "session.h"

typedef struct smx_value {
    const smx_data_type *type;
    bool is_in_memory;
    uint64_t address;   /* a flat one */
    uint8_t bytes[128]; /* if it is not in memory */

    /* Why it is not known, as in "optimized out"; or NULL. */
    const char *absence;
    const smx_variable *variable; /* that it is all of, or NULL */
} smx_value;

/* ---- values.c ---- */

extern const smx_data_type smx_bool, smx_int, smx_unsigned, smx_long, smx_unsigned_long, smx_float,
    smx_double, smx_byte;

/* One of C's or HIP's names for a number. Returns NULL, and takes nothing, if there is none. */
const smx_data_type *smx_take_type(const char **text);

smx_value smx_value_of_bits(const smx_data_type *type, uint64_t bits);
smx_value smx_value_of_real(const smx_data_type *type, double real);
smx_value smx_value_at(const smx_data_type *type, uint64_t address);

static inline bool smx_is_integer(const smx_data_type *type) {
    return type->kind >= SMX_BOOLEAN && type->kind <= SMX_UNSIGNED;
}

/* False if the kernel itself could not read those bytes. */
bool smx_peek(const smx_debugger *d, uint64_t address, void *bytes, size_t count);

/* Whether the checks know that a number in LDS or scratch was never written. */
bool smx_is_unwritten(const smx_debugger *d, const smx_value *value);

/* Refuses a value that is absent. */
void smx_need(smx_debugger *d, const smx_value *value);

/* Those of a number or a pointer. An integer's are extended, and a pointer's are flat. */
uint64_t smx_bits_of(smx_debugger *d, const smx_value *value);
double smx_real_of(smx_debugger *d, const smx_value *value);

smx_value smx_element_of(smx_debugger *d, const smx_value *array, int64_t index);
smx_value smx_member_of(smx_debugger *d, const smx_value *record, const smx_member *member);

/* Looks in base classes and anonymous members too. */
bool smx_find_member(smx_debugger *d, const smx_value *record, const char *name, smx_value *found);

/* What a reference refers to; any other value is itself. */
smx_value smx_referent_of(smx_debugger *d, smx_value value);

/* ---- names.c ---- */

smx_value smx_value_of_variable(smx_debugger *d, const smx_frame *frame,
                                const smx_variable *variable);

/* What the launch gave for a parameter of the kernel's. False if it is none. */
bool smx_value_at_entry(const smx_debugger *d, const smx_variable *variable, smx_value *value);

/* The kernel's argument by its number, as an integer or as bytes. `type` may be used for it. */
smx_value smx_value_of_argument(const smx_debugger *d, size_t index, smx_data_type *type);

bool smx_is_declared(const smx_debugger *d, const smx_frame *frame, const smx_variable *variable);

/* What a name means in the selected frame. */
smx_value smx_value_named(smx_debugger *d, const char *name);

/* What the user should know if variables are missing from the selected frame, or NULL. */
const char *smx_advice(const smx_debugger *d);

/* ---- registers.c ---- */

/* Takes a name that followed a $. `type` may be used for the value. */
smx_value smx_read_dollar_name(smx_debugger *d, const char **text, smx_data_type *type);

/* ---- expressions.c ---- */

/* The types that an expression makes, such as that of &x. */
typedef struct smx_made_types {
    smx_data_type items[64];
    size_t count;
} smx_made_types;

smx_value smx_evaluate(smx_debugger *d, const char *text, smx_made_types *types);
bool smx_holds(smx_debugger *d, const char *condition);
void smx_check_syntax(smx_debugger *d, const char *text);

/* ---- operators.c ---- */

/* `sign` is C's for a binary operator, other than && and ||. Neither operand is an array. */
smx_value smx_combine(smx_debugger *d, const char *sign, const smx_value *a, const smx_value *b);
smx_value smx_apply(smx_debugger *d, char sign, const smx_value *value); /* + - ~ ! */
smx_value smx_convert(smx_debugger *d, const smx_value *value, const smx_data_type *type);
bool smx_is_true(smx_debugger *d, const smx_value *value);

/* ---- printing.c ---- */

typedef struct smx_numeral {
    char text[72];
} smx_numeral;

/* With enough digits to tell it from its neighbours. */
smx_numeral smx_numeral_of(softmma_format format, uint64_t bits);

/* Prints no more than `most` numbers of it. This one never refuses. */
void smx_say_value(smx_debugger *d, const smx_value *value, char format, int most);
void smx_say_type(smx_debugger *d, const smx_data_type *type);

#endif
