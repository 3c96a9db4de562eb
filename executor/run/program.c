#include "program.h"

#include "../check/reports.h"

#include <pthread.h>
#include <softmma/context.h>
#include <stdlib.h>

typedef smx_step *_Atomic slot;

enum { STEPS_IN_CHUNK = 256 };

typedef struct chunk {
    struct chunk *next;
    int used;
    smx_step steps[STEPS_IN_CHUNK];
} chunk;

struct smx_program {
    const smx_object *object;
    smx_range image;
    const char *host;
    slot *_Atomic slots[2]; /* for each word of the image, in wave32 and in wave64 */
    chunk *first, *last;
    bool is_broken; /* memory ran out with steps half made */
    smx_places places;
};

/* Binding has tables of its own to guard, so there is one lock for all programs. */
static pthread_mutex_t decoding = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&decoding);
}

static void unlock(void) {
    pthread_mutex_unlock(&decoding);
}

__attribute__((constructor)) static void hold_across_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

smx_program *smx_program_create(const smx_object *object, smx_error *error) {
    smx_program *program = calloc(1, sizeof *program);
    chunk *first = calloc(1, sizeof *first);
    if (!program || !first) {
        free(program), free(first);
        smx_fail(error, SMX_NO_MEMORY, "there is not enough memory for a program");
        return NULL;
    }
    program->object = object;
    program->image = smx_object_image(object);
    program->host = softmma_cpu_kernel(0);
    program->first = program->last = first;
    return program;
}

void smx_program_destroy(smx_program *program) {
    if (!program) return;
    for (chunk *c = program->first, *next; c; c = next) {
        next = c->next;
        free(c);
    }
    free(program->slots[0]), free(program->slots[1]);
    smx_forget_places(&program->places);
    free(program);
}

void smx_program_use_kernel(smx_program *program, const char *name) {
    program->host = name;
}

const smx_object *smx_program_object(const smx_program *program) {
    return program->object;
}

smx_places *smx_program_places(smx_program *program) {
    return &program->places;
}

/* ---- Steps that end the launch. Code that is never reached may hold anything. ---- */

static void leave_code(smx_wave *wave, const smx_step *step) {
    (void)step;
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_BAD_ACCESS,
              "it jumps to an address that is not in its code");
}

static const smx_step nowhere = {leave_code, .is_last = true};

static void refuse_word(smx_wave *wave, const smx_step *step) {
    const smx_target *target = smx_object_target(wave->worker->dispatch->launch->program->object);
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_MALFORMED, "the word %#010x begins no instruction of %s",
              step->parameter, target->arch->name);
}

static void refuse_instruction(smx_wave *wave, const smx_step *step) {
    smx_instruction decoded[2];
    int count = smx_decode(wave->family, wave->lanes, (const uint32_t *)step->address,
                           (step->end - step->address) / 4, decoded);
    smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED, "`%s` cannot run, because %s is not modelled",
              count ? smx_print(wave->family, decoded, count).text : step->instruction.name,
              (const char *)step->detail);
}

/* ---- One instruction ---- */

static void bind(smx_step *step, const smx_machine *machine) {
    const char *refusal = smx_bind(step, machine);
    if (!refusal) {
        smx_find_usage(step, machine->lanes);
        return;
    }
    step->usage = (smx_usage){0};
    step->run = refuse_instruction;
    step->detail = refusal;
    step->is_last = true;
}

static bool reads_result(const smx_step *reader, const smx_step *writer) {
    for (int i = 0; i < SMX_SOURCES; i++) {
        smx_operand source = reader->instruction.src[i];
        if (source.place == SMX_VECTOR && source.index == writer->instruction.dst.index)
            return true;
    }
    return false;
}

/* Both halves of VOPD read before either writes. So if the second reads the first's result, that
 * waits in a spare register. Returns the number of steps. */
static int separate_halves(smx_step *parts, const smx_machine *machine) {
    if (!reads_result(&parts[1], &parts[0])) return 2;
    smx_operand spare = {SMX_VECTOR, 1, SMX_SPARE};
    parts[2].instruction =
        (smx_instruction){"v_mov_b32", SMX_VOPD, .dst = parts[0].instruction.dst, .src = {spare}};
    parts[0].instruction.dst = spare;
    if (parts[0].run != refuse_instruction) smx_find_usage(&parts[0], machine->lanes);
    bind(&parts[2], machine);
    return 3;
}

/* Returns the number of steps. */
static int decode(smx_step parts[3], const smx_program *program, const char *address,
                  const smx_machine *machine) {
    const uint32_t *words = (const uint32_t *)address;
    size_t left = (program->image.start + program->image.size - address) / 4;
    smx_instruction decoded[2];
    int count = smx_decode(machine->family, machine->lanes, words, left, decoded);
    for (int i = 0; i < 3; i++)
        parts[i] = (smx_step){.address = address, .end = address + (count ? decoded->bytes : 4)};
    if (!count) {
        parts->run = refuse_word;
        parts->parameter = *words;
        parts->is_last = true;
        return 1;
    }
    parts[0].instruction = decoded[0];
    bind(&parts[0], machine);
    if (count == 1) return 1;
    parts[1].instruction = decoded[1];
    bind(&parts[1], machine);
    return separate_halves(parts, machine);
}

/* ---- All that an address leads to ---- */

static smx_step *keep(smx_program *program, const smx_step *step) {
    if (program->last->used == STEPS_IN_CHUNK) {
        chunk *added = calloc(1, sizeof *added);
        program->is_broken |= !added;
        if (!added) return NULL;
        program->last = program->last->next = added;
    }
    smx_step *kept = &program->last->steps[program->last->used++];
    *kept = *step;
    return kept;
}

/* NULL if no instruction can be there. */
static slot *slot_of(const smx_program *program, uint64_t address, int lanes) {
    uint64_t offset = address - (uintptr_t)program->image.start;
    slot *slots = program->slots[lanes / 64];
    return slots && offset % 4 == 0 && offset / 4 < program->image.size / 4 ? &slots[offset / 4]
                                                                            : NULL;
}

/* Decodes straight on, to an instruction that has no next or to one that is known. */
static const smx_step *decode_run(smx_program *program, uint64_t address,
                                  const smx_machine *machine) {
    const smx_step *first = NULL, **link = &first;
    for (;;) {
        slot *place = slot_of(program, address, machine->lanes);
        *link = place ? *place : &nowhere;
        if (*link) return first;

        smx_step parts[3], *kept = NULL;
        const char *code = program->image.start + (address - (uintptr_t)program->image.start);
        int count = decode(parts, program, code, machine);
        for (int i = 0; i < count; i++) {
            if (!(*link = kept = keep(program, &parts[i]))) return NULL;
            if (i == 0) *place = kept;
            link = &kept->next;
        }
        if (!kept || kept->is_last) return first;
        address = (uintptr_t)parts->end;
    }
}

/* Steps are kept in order, so those after the first new one are the list of work. */
static const smx_step *decode_all(smx_program *program, uint64_t address, int lanes) {
    const smx_target *target = smx_object_target(program->object);
    smx_machine machine = {target->arch, target->family, lanes, program->host};
    chunk *c = program->last;
    int i = c->used;
    const smx_step *entry = decode_run(program, address, &machine);
    for (; c && !program->is_broken; c = c->next, i = 0)
        for (; i < c->used; i++) {
            smx_step *step = &c->steps[i];
            int64_t distance = 4 * (int16_t)step->instruction.immediate;
            if (step->is_branch)
                step->target = decode_run(program, (uintptr_t)step->end + distance, &machine);
        }
    return program->is_broken ? NULL : entry;
}

const smx_step *smx_program_known_step(const smx_program *program, uint64_t address, int lanes) {
    slot *place = slot_of(program, address, lanes);
    return place ? *place : NULL;
}

const smx_step *smx_program_enter(smx_program *program, uint64_t address, int lanes) {
    slot *place = slot_of(program, address, lanes);
    smx_step *known = place ? *place : NULL;
    if (known && known->is_entry) return known;

    lock();
    slot *_Atomic *slots = &program->slots[lanes / 64];
    if (!*slots) *slots = calloc(program->image.size / 4 + 1, sizeof(slot));
    const smx_step *entry =
        *slots && !program->is_broken ? decode_all(program, address, lanes) : NULL;
    if (entry && entry != &nowhere) (*slot_of(program, address, lanes))->is_entry = true;
    unlock();
    return entry;
}

const smx_step *smx_step_at(smx_wave *wave, uint64_t address) {
    const smx_step *step =
        smx_program_enter(wave->worker->dispatch->launch->program, address, wave->lanes);
    if (step == &nowhere) leave_code(wave, step);
    if (!step)
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_NO_MEMORY, "there is not enough memory to decode it");
    return step;
}
