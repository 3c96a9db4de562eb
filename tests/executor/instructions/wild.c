/* A kernel cannot harm its host. Every opcode runs with random bits changed and with random
 * registers, beside memory that it must not touch. A sanitizer's build sees the rest.
 * Nor may it change a register that the checks do not know it to write. */
#include "executor/isa/catalogue.h"
#include "executor/run/observer.h"
#include "harness.h"
#include "objects.h"

#include <stdlib.h>

enum { GUARD = 0x5a, BYTES = 4096, INSTRUCTION_WORDS = 4 };

static struct {
    char before[BYTES];
    _Alignas(64) uint32_t data[BYTES / 4];
    char after[BYTES];
} memory;

typedef struct trial {
    smx_object *object;
    const smx_kernel *kernel;
    uint32_t *code, nop;
    uint64_t random;
    int ended, failed;
} trial;

static uint32_t draw(trial *t) {
    t->random = t->random * 6364136223846793005 + 1442695040888963407;
    return t->random >> 32;
}

static bool find(void *context, uint64_t address, smx_region *region) {
    (void)context;
    *region = (smx_region){{(char *)memory.data, BYTES}};
    return address - (uintptr_t)memory.data < BYTES;
}

static void ignore(void *context, const char *message) {
    (void)context, (void)message;
}

static uint32_t *register_of(smx_wave *wave, unsigned r) {
    return r < SMX_FIRST_SCALAR ? smx_row(wave, r) : &wave->s[r - SMX_FIRST_SCALAR];
}

/* Keeps the wave as it was before the instruction on trial, and compares it at the next. */
static void watch_registers(void *context, const smx_wave *wave) {
    static uint32_t rows[(SMX_SPARE + SMX_SPARE_REGISTERS) * SMX_MOST_LANES];
    static smx_wave before;
    const char *code = (const char *)((const trial *)context)->code;
    size_t bytes = sizeof *rows * SMX_VECTOR_REGISTERS * wave->lanes;
    if (before.step && wave->step->address > code && !(before.step->usage.traits & SMX_RELATIVE)) {
        EACH_SPAN (span, before.step->usage.writes)
            EACH_REGISTER (r, span) {
                memcpy(register_of(&before, r), register_of((smx_wave *)wave, r),
                       r < SMX_FIRST_SCALAR ? 4 * wave->lanes : 4);
                if (r == SMX_SCC_REGISTER) before.scc = wave->scc;
            }
        EXPECT(memcmp(rows, wave->v, bytes) == 0 &&
                   memcmp(before.s, wave->s, sizeof wave->s) == 0 && before.scc == wave->scc,
               "%s writes more than its usage says", before.step->instruction.name);
    }
    before.step = NULL;
    if (wave->step->address != code) return;
    before = *wave;
    before.v = memcpy(rows, wave->v, bytes);
}

/* Pairs of words: an address near the data, small numbers, or any bits. */
static void fill_data(trial *t) {
    unsigned kind = draw(t) % 4;
    for (int i = 0; i < BYTES / 4; i += 2) {
        unsigned own = kind < 3 ? kind : draw(t) % 3;
        uint64_t pair = own == 0   ? (uintptr_t)memory.data + draw(t) % (BYTES + 128) / 4 * 4 - 64
                        : own == 1 ? draw(t) % 80
                                   : (uint64_t)draw(t) << 32 | draw(t);
        memcpy(&memory.data[i], &pair, sizeof pair);
    }
}

/* A branch could loop for ever, and so could a wait for other waves. */
static bool may_never_end(const smx_instruction *instruction) {
    return strstr(instruction->name, "branch") || strstr(instruction->name, "call") ||
           strstr(instruction->name, "gws");
}

static void try_sample(void *user, const smx_sample *sample) {
    trial *t = user;
    const char *rounds = getenv("ROUNDS");
    for (long round = rounds ? strtol(rounds, NULL, 10) : 2; round > 0; round--) {
        uint32_t words[INSTRUCTION_WORDS];
        memcpy(words, sample->words, sizeof words);
        for (unsigned flips = draw(t) % 6; flips; flips--)
            words[draw(t) % (sample->decoded.bytes / 4)] ^= 1u << draw(t) % 32;
        smx_instruction decoded[2];
        if (!smx_decode(smx_object_target(t->object)->family, t->kernel->lanes, words,
                        INSTRUCTION_WORDS, decoded) ||
            may_never_end(decoded))
            continue;
        for (int i = 0; i < INSTRUCTION_WORDS; i++)
            t->code[i] = i < decoded->bytes / 4 ? words[i] : t->nop;
        fill_data(t);

        smx_error error;
        void *parameters[] = {memory.data, NULL};
        smx_launch launch = {smx_program_create(t->object, &error),
                             t->kernel,
                             {{t->kernel->lanes, 1, 1}, {t->kernel->lanes, 1, 1}},
                             {.packed = parameters, .packed_bytes = sizeof parameters},
                             .host = {.find = find, .report = round % 2 ? ignore : NULL},
                             .observer = &(smx_observer){t, .step = watch_registers}};
        *(smx_run(&launch, &error) ? &t->ended : &t->failed) += 1;
        smx_program_destroy(launch.program);
        for (int i = 0; i < BYTES; i++)
            EXPECT(memory.before[i] == GUARD && memory.after[i] == GUARD,
                   "%s wrote outside its memory", decoded->name);
    }
}

static glob_t objects;

START_TEST(no_instruction_harms_the_host) {
    trial t = {test_object(objects.gl_pathv[_i]), .random = _i};
    t.kernel = smx_object_kernel(t.object, "wild");
    t.code = (uint32_t *)smx_object_variable(t.object, "place").start;
    EXPECT(t.kernel && t.code, "the object lacks its symbols");
    t.nop = *t.code;
    memset(&memory, GUARD, sizeof memory);
    smx_each_opcode(smx_object_target(t.object)->family, t.kernel->lanes, try_sample, &t);
    EXPECT(t.ended > 500 && t.failed > 50, "%d ended and %d failed", t.ended, t.failed);
    smx_object_destroy(t.object);
}
END_TEST

void add_tests(TCase *tests) {
    objects = test_objects("*.wild");
    tcase_add_loop_test(tests, no_instruction_harms_the_host, 0, (int)objects.gl_pathc);
}
