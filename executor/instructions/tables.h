/* Operations are rows of tables, found by name. Each table has rows of its own kind, and a binder,
 * which checks an instruction's operands and modifiers against its row and chooses the handler. */
#ifndef SMX_TABLES_H
#define SMX_TABLES_H

#include "step.h"

#include <softmma/op.h>

/* Sets step->run. Returns as smx_bind() does. */
typedef const char *smx_binder(smx_step *step, const smx_machine *machine);

/* Each row begins with its mnemonics in all families, separated by spaces; * and ? are wildcards.
 */
typedef struct smx_table {
    const void *rows;
    size_t count, row_bytes;
    smx_binder *bind;
} smx_table;

#define SMX_TABLE(rows, bind) {rows, sizeof(rows) / sizeof *(rows), sizeof *(rows), bind}

/* Binds an instruction as if it had another name. */
const char *smx_bind_as(smx_step *step, const char *name, const smx_machine *machine);

/* A row whose handler does everything. Its sources are 32-bit integers. */
typedef struct smx_plain_operation {
    const char *names;
    smx_handler *run;
} smx_plain_operation;
smx_binder smx_bind_plain;

/* Faults unless the launch's host admits the evidence of this op of the library's. */
void smx_ask_host(smx_wave *wave, const softmma_instruction *instruction, const softmma_op *op);

extern const smx_table smx_scalar_arithmetic, smx_flow, smx_system, smx_waits_for_counters,
    smx_indexing_modes, smx_relative_moves, smx_matrix_operations, smx_scalar_memory, smx_atomics,
    smx_transposes, smx_counters, smx_exchanges;

/* What loops over lanes is compiled once for each of the host's instruction sets, under names that
 * end in SMX_ISA. The rest calls the portable copy. */
#ifndef SMX_ISA
#define SMX_ISA portable
#endif
#define SMX_JOIN(name, isa) name##_##isa
#define SMX_EXPAND(name, isa) SMX_JOIN(name, isa)
#define FOR_THIS_ISA(name) SMX_EXPAND(name, SMX_ISA)

extern const smx_table *const smx_vector_tables_portable[], *const smx_vector_tables_avx2[],
                                                                *const smx_vector_tables_avx512[];

#endif
