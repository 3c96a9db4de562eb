/* Instructions whose register layout is not modelled, against exact mathematics. Their inputs are
 * small whole numbers, so nothing is rounded. */
#include "support/objects.h"

enum { OPERANDS = SOFTMMA_SCALE_B + 1, MOST = 2048 };

typedef struct operand {
    double values[MOST];
    uint32_t image[MOST];
} operand;

static void draw_operand(rng *r, const softmma_op *op, softmma_operand which, operand *x) {
    const softmma_layout *layout = softmma_op_layout(op, which);
    uint64_t bits[MOST];
    for (int i = 0; layout && i < layout->rows * layout->cols; i++) {
        x->values[i] =
            (double)(which >= SOFTMMA_SCALE_A ? rng_between(r, 1, 2) : rng_between(r, -3, 3));
        bits[i] = softmma_encode(layout->format, x->values[i], 0);
    }
    if (layout) OK(softmma_op_pack(op, which, x->image, bits));
}

static double exact_output(const softmma_instruction *x, const operand *in, int i, int j) {
    double sum = in[SOFTMMA_D].values[i * x->n + j];
    for (int k = 0; k < x->k; k++) {
        double product = in[SOFTMMA_A].values[i * x->k + k] * in[SOFTMMA_B].values[k * x->n + j];
        if (x->scale)
            product *= in[SOFTMMA_SCALE_A].values[(i * x->k + k) / x->scale_block] *
                       in[SOFTMMA_SCALE_B].values[k / x->scale_block * x->n + j];
        sum += product;
    }
    return sum;
}

static void check(rng *r, softmma_op_desc desc, softmma_backend backend) {
    static operand in[OPERANDS];
    const softmma_instruction *x = desc.instruction;
    const softmma_op *op = new_op(test_context(backend, NULL, 1), desc);
    for (softmma_operand which = SOFTMMA_A; which <= SOFTMMA_SCALE_B; which++)
        draw_operand(r, op, which, &in[which]);

    uint32_t image[MOST];
    uint64_t d[MOST];
    OK(softmma_op_execute(op, &(softmma_images){.size = sizeof(softmma_images),
                                                .count = 1,
                                                .a = in[SOFTMMA_A].image,
                                                .b = in[SOFTMMA_B].image,
                                                .c = in[SOFTMMA_D].image,
                                                .d = image,
                                                .scale_a = in[SOFTMMA_SCALE_A].image,
                                                .scale_b = in[SOFTMMA_SCALE_B].image}));
    OK(softmma_op_unpack(op, SOFTMMA_D, d, image));
    for (int i = 0; i < x->m * x->n; i++)
        EXPECT(softmma_decode(x->d, d[i]) == exact_output(x, in, i / x->n, i % x->n),
               "%s with formats %u and %u: output %d is wrong", x->name, desc.cbsz, desc.blgp, i);
}

START_TEST(every_pair_of_formats_gives_the_exact_product) {
    rng r = {1};
    int checked = 0;
    const softmma_instruction *x;
    for (size_t i = 0; (x = instruction_at(i)); i++) {
        if (x->has_layout) continue;
        softmma_op_desc desc = {sizeof desc, x};
        do {
            check(&r, desc, SOFTMMA_BACKEND_REFERENCE);
            check(&r, desc, SOFTMMA_BACKEND_CPU);
            checked++;
        } while (softmma_op_desc_next(&desc));
    }
    ck_assert_int_gt(checked, 150);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_pair_of_formats_gives_the_exact_product);
}
