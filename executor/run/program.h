/* An object's code as steps. Code is decoded when control first reaches it by a launch, a call or
 * a computed jump, together with all that it can branch to. */
#ifndef SMX_PROGRAM_H
#define SMX_PROGRAM_H

#include "../instructions/step.h"

const smx_object *smx_program_object(const smx_program *program);

/* The step at any address; where there is no code, one that says so. NULL if memory runs out. */
const smx_step *smx_program_enter(smx_program *program, uint64_t address, int lanes);

/* The step there, if it has been decoded; or NULL. */
const smx_step *smx_program_known_step(const smx_program *program, uint64_t address, int lanes);

struct smx_places *smx_program_places(smx_program *program);

/* As smx_program_enter(), for a running wave. */
const smx_step *smx_step_at(smx_wave *wave, uint64_t address);

#endif
