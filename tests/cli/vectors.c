/* What is written as a vector file reads back the same, and headers carry over as documented. */
#include "support/vectors.h"
#include "analysis/modifiers.h"
#include "shell.h"

enum { MOST_CASES = 2048 };

typedef struct collection {
    int count;
    vector_header headers[MOST_CASES];
    vector_case cases[MOST_CASES];
} collection;

static exit_status collect(void *user, const vector_header *header, bool new_header,
                           const vector_case *one, int64_t line) {
    (void)new_header, (void)line;
    collection *all = user;
    EXPECT(all->count < MOST_CASES, "too many cases");
    all->headers[all->count] = *header;
    all->cases[all->count++] = *one;
    return EXIT_OK;
}

static collection *read_all(const char *path) {
    collection *all = test_alloc(sizeof *all);
    ck_assert_int_eq(vectors_read(path, collect, all), EXIT_OK);
    return all;
}

/* Tries random modifiers in turn, and keeps each that the instruction takes. */
static vector_header draw_header(rng *r, const softmma_instruction *instruction) {
    softmma_op_desc op = {sizeof op, instruction};
    uint32_t *fields[] = {&op.flags, &op.cbsz,   &op.abid,  &op.blgp,
                          &op.neg,   &op.neg_hi, &op.opsel, &op.opsel_hi};
    if (instruction->waves & 64 && instruction->arch->wave == 32) op.wave = 64;
    vector_header header;
    for (int i = 0; i < COUNT(fields); i++) {
        *fields[i] = rng_between(r, 0, 7);
        if (vector_header_init(&header, &op, ORIGIN_MODEL) != SOFTMMA_OK) *fields[i] = 0;
    }
    OK(vector_header_init(&header, &op, (vector_origin)rng_between(r, 1, 2)));
    return header;
}

static vector_case draw_case(rng *r, const vector_header *header) {
    const softmma_instruction *instruction = header->op.instruction;
    vector_case one = {.c = input_draw(r, header->d, INPUT_RANDOM_BITS),
                       .d = input_draw(r, header->d, INPUT_RANDOM_BITS),
                       .has_index = instruction->modifiers & SOFTMMA_HAS_INDEX};
    for (int k = 0; k < instruction->k; k++) {
        one.a[k] = input_draw(r, header->a, INPUT_RANDOM_BITS);
        one.b[k] = input_draw(r, header->b, INPUT_RANDOM_BITS);
        if (one.has_index) one.index[k / 2] = rng_between(r, 0, 3);
    }
    for (int s = 0; s < scales_of(instruction); s++) {
        one.scale_a[s] = rng_between(r, 0, 255);
        one.scale_b[s] = rng_between(r, 0, 255);
    }
    return one;
}

static bool same_values(const uint64_t *x, const uint64_t *y, int count) {
    return memcmp(x, y, count * sizeof *x) == 0;
}

static bool same_case(const vector_case *x, const vector_case *y, const softmma_instruction *of) {
    int k = of->k;
    return same_values(x->a, y->a, k) && same_values(x->b, y->b, k) && x->c == y->c &&
           x->d == y->d && x->has_index == y->has_index &&
           same_values(x->index, y->index, x->has_index ? k / 2 : 0) &&
           same_values(x->scale_a, y->scale_a, scales_of(of)) &&
           same_values(x->scale_b, y->scale_b, scales_of(of));
}

static bool same_op(const softmma_op_desc *x, const softmma_op_desc *y) {
    return x->instruction == y->instruction && x->wave == y->wave && x->flags == y->flags &&
           x->cbsz == y->cbsz && x->abid == y->abid && x->blgp == y->blgp && x->neg == y->neg &&
           x->neg_hi == y->neg_hi && x->opsel == y->opsel && x->opsel_hi == y->opsel_hi;
}

START_TEST(every_instruction_reads_back) {
    rng r = {1};
    collection *written = test_alloc(sizeof *written);
    FILE *file = open_file("v.txt", "w");
    vector_write_comment(file, "A device's name\narch may hold | anything");
    const softmma_arch *arch;
    for (size_t a = 0; (arch = softmma_arch_at(a)); a++)
        for (size_t i = 0; i < arch->instruction_count; i++) {
            vector_header header = draw_header(&r, arch->instructions[i]);
            vector_case one = draw_case(&r, &header);
            vector_write_header(file, &header);
            vector_write_case(file, &header, &one);
            collect(written, &header, true, &one, 0);
        }
    fclose(file);

    const collection *read = read_all("v.txt");
    ck_assert_int_eq(read->count, written->count);
    for (int i = 0; i < read->count; i++) {
        const vector_header *header = &written->headers[i];
        EXPECT(same_op(&read->headers[i].op, &header->op) &&
                   read->headers[i].origin == header->origin &&
                   same_case(&read->cases[i], &written->cases[i], header->op.instruction),
               "%s reads back otherwise", header->op.instruction->name);
    }
}
END_TEST

#define INSTRUCTION "instruction v_mfma_f32_32x32x1f32\n"
#define CASE "0 | 0 | 0 | 0\n"

/* The modifiers that the last case has. */
static const struct {
    const char *text, *modifiers;
} headers[] = {
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" CASE CASE, "blgp=1"},
    {"modifiers blgp=1\n" INSTRUCTION "arch gfx908\n" CASE, "blgp=1"},
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" CASE "arch gfx90a\n" CASE, "blgp=1"},
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" CASE "modifiers cbsz=1\n" CASE, "cbsz=1"},
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" CASE "modifiers\n" CASE, ""},
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" CASE INSTRUCTION CASE, ""},
    {"arch gfx908\n" INSTRUCTION "modifiers blgp=1\n" INSTRUCTION CASE, ""},
    {"arch gfx908\n" INSTRUCTION CASE "modifiers blgp=2\n" INSTRUCTION CASE, "blgp=2"},
};

START_TEST(modifiers_belong_to_one_instruction) {
    write_text("v.txt", headers[_i].text);
    const collection *all = read_all("v.txt");
    char text[MODIFIERS_TEXT_BYTES];
    ck_assert_str_eq(modifiers_format(text, &all->headers[all->count - 1].op),
                     headers[_i].modifiers);
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, every_instruction_reads_back);
    tcase_add_loop_test(tests, modifiers_belong_to_one_instruction, 0, COUNT(headers));
}
