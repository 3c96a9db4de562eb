/* Null, negative, overflowing, misaligned and overlapping arguments, on every route of a GEMM and
 * in every other call. tests/core checks the messages. */
#include "routes.h"
#include "support/objects.h"

#include <stddef.h>

#define REFUSED(call) EXPECT((call) == SOFTMMA_INVALID, "%s was not refused", #call)

static void expect_refusal(const route *r, const softmma_gemm_desc *desc, const grid *d,
                           const char *what) {
    softmma_status status = softmma_gemm(r->context, desc);
    EXPECT(status == SOFTMMA_INVALID || status == SOFTMMA_UNSUPPORTED, "%s with a bad %s gives %d",
           r->name, what, status);
    grid_expect_untouched(d);
}

typedef struct field {
    const char *name;
    size_t offset, bytes;
} field;

#define FIELD(name) {#name, offsetof(softmma_gemm_desc, name), sizeof((softmma_gemm_desc){0}.name)}

static const field numbers[] = {
    FIELD(size),          FIELD(m),        FIELD(n),         FIELD(k),
    FIELD(batch),         FIELD(a.format), FIELD(d.format),  FIELD(accumulator),
    FIELD(flags),         FIELD(k_order),  FIELD(tile_m),    FIELD(tile_k),
    FIELD(split_k),       FIELD(slice_k),  FIELD(reduction), FIELD(a_index.format),
    FIELD(a_scale.format)};

START_TEST(negative_and_huge_numbers_are_refused) {
    static const int64_t wide[] = {-1, INT64_MIN, INT64_MAX};
    static const int32_t narrow[] = {-1, INT32_MIN, INT32_MAX};
    route r = route_new(_i, 0, 0);
    grid d = route_new_d(&r);
    for (int f = 0; f < COUNT(numbers); f++)
        for (int v = 0; v < COUNT(wide); v++) {
            softmma_gemm_desc desc = r.product.desc;
            desc.d = d.view;
            const void *value = numbers[f].bytes == 8 ? (const void *)&wide[v] : &narrow[v];
            memcpy((char *)&desc + numbers[f].offset, value, numbers[f].bytes);
            expect_refusal(&r, &desc, &d, numbers[f].name);
        }
}
END_TEST

static const field matrices[] = {FIELD(a),       FIELD(b),       FIELD(c),      FIELD(d),
                                 FIELD(a_index), FIELD(a_scale), FIELD(b_scale)};

enum { NO_DATA, HUGE_ROWS, HUGE_COLS, BELOW_ZERO, ON_D, SPOILINGS };

static void spoil(softmma_matrix *x, int how, const grid *d) {
    if (how == NO_DATA) x->data = NULL;
    if (how == HUGE_ROWS) x->row_stride = INT64_MAX;
    if (how == HUGE_COLS) x->col_stride = INT64_MIN;
    if (how == BELOW_ZERO) x->row_stride = -(INT64_C(1) << 52);
    if (how == ON_D && x->data == d->view.data) x->col_stride = 0;
    if (how == ON_D) x->data = grid_address(d, 0, 0, 1);
}

START_TEST(null_wild_and_overlapping_matrices_are_refused) {
    route r = route_new(_i, 0, 0);
    grid d = route_new_d(&r);
    for (int f = 0; f < COUNT(matrices); f++)
        for (int how = 0; how < SPOILINGS; how++) {
            softmma_gemm_desc desc = r.product.desc;
            desc.d = d.view;
            desc.beta = 1;
            softmma_matrix *x = (softmma_matrix *)((char *)&desc + matrices[f].offset);
            bool unread = !x->format || (x == &desc.b && desc.packed_b) ||
                          (!desc.k && x != &desc.c && x != &desc.d);
            if (unread) continue;
            spoil(x, how, &d);
            expect_refusal(&r, &desc, &d, matrices[f].name);
        }
}
END_TEST

START_TEST(matrices_need_no_alignment) {
    route r = route_new(_i, 0, GRID_MISALIGNED);
    grid d = route_new_d(&r);
    OK(route_run(&r, &d));
    grid_expect(&d, &r.expected, r.name);
}
END_TEST

START_TEST(a_trace_checks_strides_before_it_follows_them) {
    product p = product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 4, 4, 16);
    uint64_t bits;
    p.desc.a.row_stride = INT64_MAX / 3;
    REFUSED(softmma_gemm_trace(&p.desc, (softmma_position){0, 3, 0}, &bits, NULL, NULL));
    REFUSED(softmma_gemm_trace(&p.desc, (softmma_position){0, -1, 0}, &bits, NULL, NULL));
}
END_TEST

START_TEST(one_kind_of_flag_is_not_taken_for_another) {
    product p = product_plain("gfx1201", "v_wmma_i32_16x16x16_iu8", 4, 4, 16);
    p.desc.flags = SOFTMMA_STRICT;
    REFUSED(softmma_gemm(NULL, &p.desc));
    p = product_plain("gfx1201", "v_wmma_f16_16x16x16_f16", 4, 4, 16);
    p.desc.flags = SOFTMMA_TOWARD_ZERO;
    REFUSED(softmma_gemm(NULL, &p.desc));
}
END_TEST

START_TEST(null_is_refused_by_lookups_and_products) {
    product p = product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 4, 4, 16);
    const softmma_matrix *a = &p.desc.a;
    const softmma_instruction *instruction;
    softmma_packed *packed;
    uint64_t bits = 0;
    REFUSED(softmma_arch_find(NULL, &(const softmma_arch *){0}));
    REFUSED(softmma_arch_find("gfx942", NULL));
    REFUSED(softmma_instruction_find(NULL, p.desc.instruction, &instruction));
    REFUSED(softmma_instruction_find("gfx942", NULL, &instruction));
    REFUSED(softmma_instruction_find("gfx942", p.desc.instruction, NULL));
    REFUSED(softmma_format_find(NULL, NULL, &(softmma_format){0}));
    REFUSED(softmma_format_find("f16", NULL, NULL));
    REFUSED(softmma_backend_find(NULL, &(softmma_backend){0}));
    REFUSED(softmma_backend_find("cpu", NULL));
    REFUSED(softmma_context_create(NULL, &(softmma_context_desc){sizeof(softmma_context_desc)}));
    REFUSED(softmma_context_create(&(softmma_context *){0}, NULL));
    REFUSED(softmma_convert(NULL, SOFTMMA_F16, &bits, SOFTMMA_F32, 1, 0, NULL));
    REFUSED(softmma_convert(&bits, SOFTMMA_F16, a->data, SOFTMMA_F32, INT64_MAX, 0, NULL));
    REFUSED(softmma_gemm(NULL, NULL));
    REFUSED(softmma_gemm_instruction(NULL, &instruction));
    REFUSED(softmma_gemm_instruction(&p.desc, NULL));
    REFUSED(softmma_gemm_trace(NULL, (softmma_position){0}, &bits, NULL, NULL));
    REFUSED(softmma_gemm_trace(&p.desc, (softmma_position){0}, NULL, NULL, NULL));
    REFUSED(softmma_packed_create(NULL, NULL, &p.desc));
    REFUSED(softmma_packed_create(&packed, NULL, NULL));
    REFUSED(softmma_sparse_check(NULL, 4, 4, 1, &(int64_t){0}));
    REFUSED(softmma_sparse_check(a, 4, 4, -1, &(int64_t){0}));
    REFUSED(softmma_sparse_prune(NULL, a, 4, 4, 1, SOFTMMA_PRUNE_TILE));
    REFUSED(softmma_sparse_prune(a, NULL, 4, 4, 1, SOFTMMA_PRUNE_TILE));
    REFUSED(softmma_sparse_compress(NULL, NULL, a, 4, 4, 1));
    REFUSED(softmma_sparse_compress(a, a, a, 4, INT64_MAX, 1));
    p.desc.arch = NULL;
    REFUSED(softmma_gemm(NULL, &p.desc));
    softmma_context_destroy(NULL);
    softmma_packed_destroy(NULL);
    ck_assert(!softmma_context_device(NULL) && !softmma_arch_at(SIZE_MAX) &&
              !softmma_cpu_kernel(SIZE_MAX));
}
END_TEST

START_TEST(null_is_refused_by_ops) {
    softmma_op_desc desc = {sizeof desc, test_instruction("gfx942", "v_mfma_f32_16x16x4_f32")};
    const softmma_op *op = new_op(NULL, desc);
    uint64_t values[64] = {0};
    uint32_t image[64];
    softmma_dots dots = {sizeof dots, 1, values, values, values, values};
    softmma_element element = {0};
    softmma_location location;
    REFUSED(softmma_op_create(NULL, NULL, &desc));
    REFUSED(softmma_op_create(&(softmma_op *){0}, NULL, NULL));
    REFUSED(softmma_op_create(&(softmma_op *){0}, NULL, &(softmma_op_desc){sizeof desc}));
    REFUSED(softmma_op_execute(op, &(softmma_images){sizeof(softmma_images), 1}));
    REFUSED(softmma_op_dots(NULL, &dots));
    REFUSED(softmma_op_dots(op, NULL));
    REFUSED(softmma_op_dots(op, &(softmma_dots){sizeof dots, 1}));
    REFUSED(softmma_op_trace(op, &dots, NULL, NULL));
    REFUSED(softmma_op_locate(NULL, SOFTMMA_A, element, 0, &location));
    REFUSED(softmma_op_locate(op, SOFTMMA_A, element, 0, NULL));
    REFUSED(softmma_op_locate(op, -1, element, 0, &location));
    REFUSED(softmma_op_source(NULL, SOFTMMA_A, element, &location));
    REFUSED(softmma_op_source(op, SOFTMMA_A, element, NULL));
    REFUSED(softmma_op_element_at(NULL, SOFTMMA_A, 0, 0, &element));
    REFUSED(softmma_op_element_at(op, SOFTMMA_A, 0, 0, NULL));
    REFUSED(softmma_op_pack(NULL, SOFTMMA_A, image, values));
    REFUSED(softmma_op_pack(op, SOFTMMA_A, NULL, values));
    REFUSED(softmma_op_pack(op, SOFTMMA_A, image, NULL));
    REFUSED(softmma_op_unpack(op, SOFTMMA_A, NULL, image));
    REFUSED(softmma_op_unpack(op, SOFTMMA_A, values, NULL));
    softmma_op_destroy(NULL);
    ck_assert(!softmma_op_layout(NULL, SOFTMMA_A) && !softmma_op_layout(op, INT32_MAX) &&
              !softmma_op_evidence(NULL) && !softmma_op_desc_next(NULL));
}
END_TEST

START_TEST(null_is_refused_by_fragments) {
    softmma_tile_desc desc = {sizeof desc, "gfx942", 16, 16, 16, SOFTMMA_F16, SOFTMMA_F16};
    const softmma_tile *tile = new_tile(NULL, desc);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D), *made;
    uint64_t bits[256] = {0};
    const softmma_order rows = SOFTMMA_ROW_MAJOR;
    REFUSED(softmma_tile_create_from(NULL, NULL, &desc));
    REFUSED(softmma_tile_create_from(&(softmma_tile *){0}, NULL, NULL));
    REFUSED(softmma_tile_create(&(softmma_tile *){0}, NULL, NULL, 16, 16, 16, desc.a, desc.b, 0));
    REFUSED(softmma_fragment_create(NULL, tile, SOFTMMA_A));
    REFUSED(softmma_fragment_create(&made, NULL, SOFTMMA_A));
    REFUSED(softmma_fragment_init(NULL, tile, SOFTMMA_A, bits, sizeof bits));
    REFUSED(softmma_fragment_init(&made, tile, SOFTMMA_A, NULL, sizeof bits));
    REFUSED(softmma_fragment_fill(NULL, 0));
    REFUSED(softmma_fragment_scale(NULL, 0));
    REFUSED(softmma_fragment_load(NULL, bits, 16, rows));
    REFUSED(softmma_fragment_load(d, NULL, 16, rows));
    REFUSED(softmma_fragment_load(d, bits, INT64_MAX, rows));
    REFUSED(softmma_fragment_store(NULL, d, 16, rows));
    REFUSED(softmma_fragment_store(bits, NULL, 16, rows));
    REFUSED(softmma_fragment_load_partial(d, NULL, 16, rows, 1, 1));
    REFUSED(softmma_fragment_store_partial(bits, d, 16, rows, INT64_MIN, 1));
    REFUSED(softmma_fragment_load_coop(d, bits, 16, rows, 0, 0));
    REFUSED(softmma_fragment_store_coop(bits, d, 16, rows, INT32_MAX, INT32_MAX));
    REFUSED(softmma_fragment_get(NULL, 0, 0, bits));
    REFUSED(softmma_fragment_get(d, 0, 0, NULL));
    REFUSED(softmma_fragment_set(NULL, 0, 0, 0));
    REFUSED(softmma_fragment_get_lane(NULL, 0, 0, bits));
    REFUSED(softmma_fragment_get_lane(d, 0, 0, NULL));
    REFUSED(softmma_fragment_set_lane(NULL, 0, 0, 0));
    REFUSED(softmma_fragment_convert(NULL, d, 0));
    REFUSED(softmma_fragment_transpose(d, NULL));
    REFUSED(softmma_mma(NULL, d, d, d));
    REFUSED(softmma_mma(d, NULL, NULL, d));
    REFUSED(softmma_mma_sparse(d, NULL, NULL, NULL, NULL));
    REFUSED(softmma_mma_scaled(d, NULL, NULL, NULL, NULL, NULL));
    softmma_fragment_destroy(NULL);
    softmma_tile_destroy(NULL);
    ck_assert(!softmma_tile_instruction(NULL) && !softmma_tile_layout(NULL, SOFTMMA_A) &&
              !softmma_fragment_size(NULL, SOFTMMA_A) && !softmma_fragment_registers(NULL));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, negative_and_huge_numbers_are_refused, 0, ROUTES);
    tcase_add_loop_test(tests, null_wild_and_overlapping_matrices_are_refused, 0, ROUTES);
    tcase_add_loop_test(tests, matrices_need_no_alignment, 0, ROUTES);
    tcase_add_test(tests, a_trace_checks_strides_before_it_follows_them);
    tcase_add_test(tests, one_kind_of_flag_is_not_taken_for_another);
    tcase_add_test(tests, null_is_refused_by_lookups_and_products);
    tcase_add_test(tests, null_is_refused_by_ops);
    tcase_add_test(tests, null_is_refused_by_fragments);
}
