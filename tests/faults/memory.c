/* Each allocation of each call fails in turn: a status comes back, nothing leaks, and the outputs
 * are untouched. A call may also do without the memory, and must then be right. */
#include "allocator.h"
#include "routes.h"
#include "support/objects.h"

static void expect_no_memory(softmma_status status, const char *what, int doomed) {
    EXPECT(status == SOFTMMA_NO_MEMORY && strstr(softmma_last_error(), "out of memory"),
           "%s without allocation %d gives status %d: %s", what, doomed, status,
           softmma_last_error());
}

static allocations run_without(const route *r, int doomed) {
    grid d = route_new_d(r);
    allocator_arm(doomed);
    softmma_status status = route_run(r, &d);
    allocations made = allocator_disarm();
    if (status == SOFTMMA_OK) {
        grid_expect(&d, &r->expected, r->name);
    } else {
        expect_no_memory(status, r->name, doomed);
        grid_expect_untouched(&d);
    }
    return made;
}

/* Once while a kernel is being generated, if the route has one, and once after that. */
START_TEST(a_product_survives_each_allocation) {
    route r = route_new(_i, 0, 0);
    for (int doomed = 0; r.caches && run_without(&r, doomed).refused; doomed++)
        r = route_new(_i, doomed + 1, 0);
    allocations made = {.refused = true};
    for (int doomed = 0; made.refused; doomed++) {
        made = run_without(&r, doomed);
        EXPECT(!made.held, "%s leaks without allocation %d", r.name, doomed);
    }
}
END_TEST

/* What the calls below work on, and where they put what they make. */
typedef struct bench {
    product product;
    const softmma_tile *tile;
    const softmma_op *op;
    union {
        softmma_context *context;
        softmma_op *op;
        softmma_tile *tile;
        softmma_fragment *fragment;
        softmma_packed *packed;
        uint64_t bits;
    } out;
} bench;

static const uint64_t UNTOUCHED = 0x5a5a5a5a5a5a5a5a;

static softmma_status make_context(bench *b) {
    softmma_context_desc desc = {sizeof desc};
    softmma_status status = softmma_context_create(&b->out.context, &desc);
    if (status == SOFTMMA_OK) softmma_context_destroy(b->out.context);
    return status;
}

static softmma_status make_op(bench *b) {
    softmma_op_desc desc = {sizeof desc, b->product.op.instruction};
    softmma_status status = softmma_op_create(&b->out.op, NULL, &desc);
    if (status == SOFTMMA_OK) softmma_op_destroy(b->out.op);
    return status;
}

static softmma_status make_tile(bench *b) {
    softmma_tile_desc desc = {sizeof desc, "gfx950",     32,           32,
                              128,         SOFTMMA_E4M3, SOFTMMA_E2M1, SOFTMMA_F32};
    desc.instruction = "v_mfma_scale_f32_16x16x128_f8f6f4";
    softmma_status status = softmma_tile_create_from(&b->out.tile, NULL, &desc);
    if (status == SOFTMMA_OK) softmma_tile_destroy(b->out.tile);
    return status;
}

static softmma_status make_fragment(bench *b) {
    softmma_status status = softmma_fragment_create(&b->out.fragment, b->tile, SOFTMMA_D);
    if (status == SOFTMMA_OK) softmma_fragment_destroy(b->out.fragment);
    return status;
}

static softmma_status make_packed(bench *b) {
    softmma_status status = softmma_packed_create(&b->out.packed, NULL, &b->product.desc);
    if (status == SOFTMMA_OK) softmma_packed_destroy(b->out.packed);
    return status;
}

static softmma_status compute_dot(bench *b) {
    static const uint64_t zeros[16];
    softmma_dots dots = {sizeof dots, 1, zeros, zeros, zeros, &b->out.bits};
    return softmma_op_dots(b->op, &dots);
}

static softmma_status trace_split_product(bench *b) {
    softmma_gemm_desc desc = b->product.desc;
    desc.split_k = 2;
    return softmma_gemm_trace(&desc, (softmma_position){0, 1, 2}, &b->out.bits, NULL, NULL);
}

static const struct {
    const char *name;
    softmma_status (*run)(bench *b);
} calls[] = {{"a context", make_context},     {"an op", make_op},
             {"a tile", make_tile},           {"a fragment", make_fragment},
             {"a packed B", make_packed},     {"single outputs", compute_dot},
             {"a trace", trace_split_product}};

static const softmma_tile_desc TILE = {0,  "gfx942",    32,          32,
                                       32, SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F16};

START_TEST(a_call_survives_each_allocation) {
    bench b = {product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 4, 8, 40), new_tile(NULL, TILE)};
    b.op = new_op(NULL, b.product.op);
    for (int doomed = 0;; doomed++) {
        b.out.bits = UNTOUCHED;
        allocator_arm(doomed);
        softmma_status status = calls[_i].run(&b);
        allocations made = allocator_disarm();
        EXPECT(!made.held, "%s leaks without allocation %d", calls[_i].name, doomed);
        if (!made.refused) {
            EXPECT(doomed > 0 && status == SOFTMMA_OK, "%s was not tested", calls[_i].name);
            return;
        }
        expect_no_memory(status, calls[_i].name, doomed);
        ck_assert_uint_eq(b.out.bits, UNTOUCHED);
    }
}
END_TEST

START_TEST(a_fragment_loop_allocates_nothing) {
    const softmma_tile *tile = new_tile(test_context(_i, NULL, 2), TILE);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D);
    uint16_t matrix[32 * 32] = {0};
    allocator_arm(0);
    bool failed =
        softmma_fragment_fill(d, 1) || softmma_fragment_load(a, matrix, 32, SOFTMMA_ROW_MAJOR) ||
        softmma_fragment_transpose(b, a) || softmma_mma(d, a, b, d) ||
        softmma_fragment_scale(d, 2) || softmma_fragment_store(matrix, d, 32, SOFTMMA_COL_MAJOR);
    ck_assert(!allocator_disarm().refused && !failed);
    ck_assert_uint_eq(matrix[5], 0x4000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_product_survives_each_allocation, 0, ROUTES);
    tcase_add_loop_test(tests, a_call_survives_each_allocation, 0, COUNT(calls));
    tcase_add_loop_test(tests, a_fragment_loop_allocates_nothing, SOFTMMA_BACKEND_CPU,
                        SOFTMMA_BACKEND_REFERENCE + 1);
}
