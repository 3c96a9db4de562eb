/* Every kernel against the reference, for arithmetics drawn from the whole accepted range. */
#include "drawn.h"
#include "problem.h"

enum { ROUNDS = 8, DRAWS = 250 };

static bool can_be_sparse(const softmma_arithmetic *x) {
    return !x->scale && x->rule != SOFTMMA_RULE_FMA && x->products > 1;
}

/* Ordinary inputs, a class alone, and classes mixed so that steps of every path interleave. */
static void check_gemms(rng *r, const softmma_arithmetic *x) {
    static const softmma_operand operands[] = {SOFTMMA_A, SOFTMMA_B, SOFTMMA_D};
    for (int layers = 0; layers <= 6; layers += 3) {
        bool sparse = can_be_sparse(x) && rng_between(r, 0, 3) == 0;
        int64_t k = rng_between(r, 1, rng_between(r, 0, 15) ? 2 * x->products + 16 : 600);
        softmma_gemm_desc desc =
            make_problem_of(r, x, sparse, rng_between(r, 1, 4), rng_between(r, 1, 70), k);
        input_class kind = (input_class)rng_between(r, 1, INPUT_CLASSES - 1);
        for (int layer = 0; layer < layers; layer++) {
            if (layers > 3) kind = (input_class)rng_between(r, 1, INPUT_CLASSES - 1);
            sprinkle(r, &desc, operands[layer % 3], kind,
                     layers > 3 ? 1 << rng_between(r, 0, 7) : 1);
        }
        check_kernels(&desc, layers ? input_class_name(kind) : "normal");
    }
}

START_TEST(any_arithmetic) {
    rng r = {test_seed(700 + _i)};
    for (int i = 0; i < DRAWS; i++) {
        softmma_arithmetic x = draw_arithmetic(&r);
        check_gemms(&r, &x);
    }
}

START_TEST(the_neighbours_of_built_in_arithmetics) {
    rng r = {test_seed(720 + _i)};
    for (int i = 0; i < DRAWS; i++) {
        softmma_arithmetic x = draw_neighbour(&r);
        check_gemms(&r, &x);
    }
}

static void draw_patterns(rng *r, uint64_t *patterns, int count, softmma_format format,
                          input_class kind) {
    for (int i = 0; format && i < count; i++)
        patterns[i] = input_draw(r, format, kind);
}

static void run_dots(const softmma_context *context, const softmma_op_desc *desc,
                     const softmma_dots *dots) {
    softmma_op *op;
    OK(softmma_op_create(&op, context, desc));
    OK(softmma_op_dots(op, dots));
    softmma_op_destroy(op);
}

/* A dense instruction with the arithmetic's formats, or NULL. */
static const softmma_instruction *draw_instruction(rng *r, const softmma_arithmetic *x) {
    const softmma_instruction *drawn = NULL;
    const softmma_arch *arch;
    for (size_t i = 0, seen = 0; (arch = softmma_arch_at(i)); i++)
        for (size_t j = 0; j < arch->instruction_count; j++) {
            const softmma_instruction *in = arch->instructions[j];
            if (in->a == x->a && in->b == x->b && in->d == x->d && in->scale == x->scale &&
                in->scale_block == x->scale_block && !(in->modifiers & SOFTMMA_HAS_INDEX) &&
                rng_between(r, 0, (int64_t)seen++) == 0)
                drawn = in;
        }
    return drawn;
}

START_TEST(in_place_of_an_instructions_own) {
    enum { CASES = 4, MOST = CASES * 128 };
    rng r = {test_seed(740)};
    for (int checked = 0; checked < DRAWS;) {
        softmma_arithmetic x = checked % 2 ? draw_arithmetic(&r) : draw_neighbour(&r);
        softmma_op_desc desc = {
            .size = sizeof desc, .instruction = draw_instruction(&r, &x), .arithmetic = &x};
        if (!desc.instruction) continue;
        checked++;

        input_class kind = (input_class)rng_between(&r, 0, INPUT_CLASSES - 1);
        uint64_t a[MOST], b[MOST], scales[2 * MOST], c[CASES], expected[CASES], actual[CASES];
        draw_patterns(&r, a, MOST, x.a, kind);
        draw_patterns(&r, b, MOST, x.b, kind);
        draw_patterns(&r, scales, 2 * MOST, x.scale, kind);
        draw_patterns(&r, c, CASES, x.d, kind);
        softmma_dots dots = {.size = sizeof dots,
                             .count = CASES,
                             .a = a,
                             .b = b,
                             .c = c,
                             .d = expected,
                             .scale_a = scales,
                             .scale_b = scales + MOST};
        run_dots(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), &desc, &dots);
        dots.d = actual;
        const char *kernel;
        for (size_t i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
            run_dots(test_context(SOFTMMA_BACKEND_CPU, kernel, 1), &desc, &dots);
            EXPECT(memcmp(actual, expected, sizeof actual) == 0, "%s on %s, %s: %s",
                   desc.instruction->name, kernel, input_class_name(kind), arithmetic_text(&x));
        }
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_arithmetic, 0, ROUNDS);
    tcase_add_loop_test(tests, the_neighbours_of_built_in_arithmetics, 0, ROUNDS);
    tcase_add_test(tests, in_place_of_an_instructions_own);
}
