/* Every kernel against the reference, for every arithmetic and class of input. */
#include "problem.h"

/* With `rarity` 1 the whole input is of the class. Otherwise steps of both paths interleave. */
static void check_class(input_class kind, int rarity) {
    const arithmetic *list;
    rng r = {test_seed((int)kind + rarity * INPUT_CLASSES)};
    for (int i = 0, count = list_arithmetics(&list); i < count; i++) {
        int64_t k = rng_between(&r, 1, list[i].instruction->k + (rarity > 1 ? 48 : 8));
        softmma_gemm_desc desc =
            make_problem(&r, &list[i], rng_between(&r, 1, 9), rng_between(&r, 33, 70), k);
        sprinkle(&r, &desc, SOFTMMA_A, kind, rarity);
        sprinkle(&r, &desc, SOFTMMA_B, kind, rarity * rarity);
        sprinkle(&r, &desc, SOFTMMA_D, rng_between(&r, 0, 2) ? kind : INPUT_ZEROS, rarity);
        check_kernels(&desc, input_class_name(kind));
    }
}

START_TEST(whole_matrices_of_a_class) {
    check_class(_i, 1);
}

START_TEST(a_class_among_normal_values) {
    check_class(_i, 12);
}

/* What one step leaves in c must suit the next, whichever path each takes. */
START_TEST(classes_mixed_over_many_steps) {
    static const softmma_operand operands[] = {SOFTMMA_A, SOFTMMA_B, SOFTMMA_D};
    const arithmetic *list;
    rng r = {test_seed(900 + _i)};
    for (int i = 0, count = list_arithmetics(&list); i < count; i++) {
        softmma_gemm_desc desc = make_problem(&r, &list[i], rng_between(&r, 1, 3),
                                              rng_between(&r, 33, 64), rng_between(&r, 30, 160));
        for (int layer = 0; layer < 6; layer++) {
            input_class kind = (input_class)rng_between(&r, 0, INPUT_CLASSES - 1);
            bool has_specials = kind == INPUT_SPECIALS || kind == INPUT_RANDOM_BITS;
            sprinkle(&r, &desc, operands[layer % 3], kind,
                     1 << rng_between(&r, has_specials ? 4 : 0, 7));
        }
        check_kernels(&desc, "mixed classes");
    }
}

static void fill_image(rng *r, const softmma_op *op, softmma_operand operand, uint32_t *image,
                       input_class kind) {
    const softmma_layout *layout = softmma_op_layout(op, operand);
    if (!layout) return;
    uint64_t values[2048];
    for (int i = 0; i < layout->blocks * layout->rows * layout->cols; i++)
        values[i] = operand != SOFTMMA_INDEX ? input_draw(r, layout->format, kind)
                    : i % 2 ? (uint64_t)rng_between(r, (int64_t)values[i - 1] + 1, 3)
                            : (uint64_t)rng_between(r, 0, 2);
    OK(softmma_op_pack(op, operand, image, values));
}

static void execute(const softmma_context *context, const softmma_op_desc *desc, rng r,
                    input_class kind, uint32_t d[2048]) {
    softmma_op *op;
    OK(softmma_op_create(&op, context, desc));
    static uint32_t in[6][2048];
    for (int operand = SOFTMMA_A; operand <= SOFTMMA_SCALE_B; operand++)
        fill_image(&r, op, operand, in[operand], kind);
    memset(d, 0xa5, sizeof in[0]);
    OK(softmma_op_execute(op, &(softmma_images){sizeof(softmma_images), 1, in[0], in[1], in[2], d,
                                                in[3], in[4], in[5]}));
    softmma_op_destroy(op);
}

static void check_instruction(rng *r, const softmma_instruction *instruction, int wave) {
    softmma_op_desc desc = {sizeof desc, instruction, wave};
    input_class kind = (input_class)rng_between(r, 0, INPUT_CLASSES - 1);
    uint32_t expected[2048], actual[2048];
    execute(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), &desc, *r, kind, expected);
    const char *kernel;
    for (size_t i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
        execute(test_context(SOFTMMA_BACKEND_CPU, kernel, 1), &desc, *r, kind, actual);
        for (int word = 0; word < COUNT(actual); word++)
            EXPECT(actual[word] == expected[word], "%s %s wave%d on %s, %s: word %d is %x, not %x",
                   instruction->arch->name, instruction->name, wave, kernel, input_class_name(kind),
                   word, actual[word], expected[word]);
    }
}

START_TEST(every_instruction_on_register_images) {
    rng r = {test_seed(999)};
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        for (size_t j = 0; j < arch->instruction_count; j++)
            for (int wave = 32; wave <= 64; wave *= 2)
                if (arch->instructions[j]->waves & wave)
                    check_instruction(&r, arch->instructions[j], wave);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, whole_matrices_of_a_class, 0, INPUT_CLASSES);
    tcase_add_loop_test(tests, a_class_among_normal_values, INPUT_WIDE, INPUT_CLASSES);
    tcase_add_loop_test(tests, classes_mixed_over_many_steps, 0, 2);
    tcase_add_test(tests, every_instruction_on_register_images);
}
