/* Split-K, against chains run one by one and added here, and the trace of a GEMM's output. */
#include "harness.h"

#include <fenv.h>
#include <math.h>

enum { MAX_CHAINS = 64 };

static softmma_matrix random_matrix(rng *r, softmma_format format, int64_t batch, int64_t rows,
                                    int64_t cols) {
    void *data = test_alloc(batch * rows * cols * sizeof(uint64_t) + 1);
    input_fill(r, data, batch * rows * cols, format, INPUT_NORMAL);
    return (softmma_matrix){data, format, cols, 1, rows * cols};
}

static softmma_gemm_desc product(const char *arch, softmma_format input, softmma_format output,
                                 int64_t m, int64_t n, int64_t k) {
    rng r = {(uint64_t)k};
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = arch;
    desc.m = m, desc.n = n, desc.k = k, desc.batch = 2;
    desc.a = random_matrix(&r, input, 2, m, k);
    desc.b = random_matrix(&r, input, 2, k, n);
    desc.c = random_matrix(&r, output, 2, m, n);
    desc.d = random_matrix(&r, output, 2, m, n);
    return desc;
}

static void *address(softmma_matrix x, int64_t batch, int64_t i, int64_t j) {
    int64_t index = batch * x.batch_stride + i * x.row_stride + j * x.col_stride;
    return (char *)x.data + index * softmma_format_describe(x.format)->bytes;
}

static uint64_t bits_at(softmma_matrix x, softmma_position at) {
    uint64_t bits = 0;
    memcpy(&bits, address(x, at.batch, at.row, at.col), softmma_format_describe(x.format)->bytes);
    return bits;
}

/* Carries `sum` over some k with an unsplit product. */
static void carry(const softmma_gemm_desc *desc, softmma_position at, int64_t first, int64_t length,
                  float *sum) {
    softmma_gemm_desc run = SOFTMMA_GEMM_DESC_INIT;
    run.arch = desc->arch;
    run.m = run.n = 1, run.k = length;
    run.a = desc->a, run.a.data = address(desc->a, at.batch, at.row, first);
    run.b = desc->b, run.b.data = address(desc->b, at.batch, first, at.col);
    run.c = run.d = softmma_matrix_view(sum, SOFTMMA_F32, 1, SOFTMMA_ROW_MAJOR);
    run.flags = SOFTMMA_ACCUMULATE;
    OK(softmma_gemm(NULL, &run));
}

static float stored(softmma_format format, float x) {
    return (float)softmma_decode(format, softmma_encode(format, x, 0));
}

static float reduce(const softmma_gemm_desc *desc, float *chains, int count) {
    if (desc->reduction == SOFTMMA_REDUCE_TREE) {
        for (int gap = 1; gap < count; gap *= 2)
            for (int i = 0; i + gap < count; i += 2 * gap)
                chains[i] += chains[i + gap];
        return chains[0];
    }
    float sum = 0;
    for (int i = 0; i < count; i++) {
        bool rounded = desc->reduction == SOFTMMA_REDUCE_ROUNDED;
        sum += rounded ? stored(desc->d.format, chains[i]) : chains[i];
        if (desc->reduction == SOFTMMA_REDUCE_IN_PLACE) sum = stored(desc->d.format, sum);
    }
    return sum;
}

static uint64_t expected(const softmma_gemm_desc *desc, softmma_position at) {
    float chains[MAX_CHAINS] = {0}, c = (float)softmma_decode(desc->c.format, bits_at(desc->c, at));
    if (desc->flags & SOFTMMA_ACCUMULATE) chains[0] = c;
    int slices = 0, most = desc->split_k ? (int)desc->split_k : MAX_CHAINS;
    for (int64_t first = 0; first < desc->k; first += desc->slice_k, slices++) {
        int64_t length = desc->k - first < desc->slice_k ? desc->k - first : desc->slice_k;
        int64_t head = desc->remainder_first ? length % desc->remainder_first : 0;
        carry(desc, at, first, head, &chains[slices % most]);
        carry(desc, at, first + head, length - head, &chains[slices % most]);
    }
    float sum = reduce(desc, chains, slices < most ? slices : most);
    if (desc->beta != 0) sum = fmaf((float)desc->alpha, sum, (float)desc->beta * c);
    return softmma_encode(desc->d.format, sum, 0);
}

static void check_output(const softmma_gemm_desc *desc, softmma_position at) {
    uint64_t traced, wanted = expected(desc, at);
    OK(softmma_gemm_trace(desc, at, &traced, NULL, NULL));
    EXPECT(bits_at(desc->d, at) == wanted && traced == wanted,
           "%s, k %ld in slices of %ld, reduction %d: (%ld, %ld) is %lx, traced %lx, not %lx",
           desc->arch, desc->k, desc->slice_k, desc->reduction, at.row, at.col,
           bits_at(desc->d, at), traced, wanted);
}

START_TEST(a_split_is_its_chains_added_up) {
    static const char *const archs[] = {"gfx90a", "gfx942", "gfx1100", "sm_90"};
    rng r = {(uint64_t)_i};
    softmma_gemm_desc desc =
        product(archs[_i % 4], SOFTMMA_F16, rng_between(&r, 0, 2) ? SOFTMMA_BF16 : SOFTMMA_F32, 3,
                5, rng_between(&r, 1, 400));
    desc.slice_k = rng_between(&r, 7, 90);
    desc.split_k = rng_between(&r, 0, 1) * rng_between(&r, 1, 7);
    desc.remainder_first = 32 * (int)rng_between(&r, 0, 1);
    desc.reduction = _i / 4 % 4;
    if (_i / 16 == 1) desc.flags = SOFTMMA_ACCUMULATE;
    if (_i / 16 == 2) desc.alpha = 0.3, desc.beta = -1.7;

    fesetround(FE_UPWARD);
    OK(softmma_gemm(NULL, &desc));
    fesetround(FE_TONEAREST);
    for (int i = 0; i < 2 * 3 * 5; i++)
        check_output(&desc, (softmma_position){i / 15, i / 5 % 3, i % 5});
}
END_TEST

START_TEST(a_count_cuts_k_into_whole_instructions_across_blocks) {
    softmma_gemm_desc desc =
        product("gfx942", SOFTMMA_F16, SOFTMMA_F32, _i ? 515 : 2, _i ? 2 : 515, 100);
    desc.split_k = 3;
    OK(softmma_gemm(NULL, &desc));
    desc.slice_k = 48;
    for (int64_t at = 509; at < 515; at++)
        check_output(&desc, (softmma_position){1, _i ? at : 1, _i ? 1 : at});
}
END_TEST

START_TEST(a_lone_chain_is_rounded_before_c_is_added) {
    softmma_gemm_desc desc = product("sm_90", SOFTMMA_F16, SOFTMMA_BF16, 3, 5, 100);
    desc.reduction = SOFTMMA_REDUCE_ROUNDED;
    desc.beta = 1;
    OK(softmma_gemm(NULL, &desc));
    desc.slice_k = desc.k;
    for (int i = 0; i < 3 * 5; i++)
        check_output(&desc, (softmma_position){0, i / 5, i % 5});
}
END_TEST

START_TEST(a_split_changes_no_integer) {
    softmma_gemm_desc desc = product("gfx942", SOFTMMA_I8, SOFTMMA_I32, 3, 4, 333), split = desc;
    split.d = desc.c;
    split.split_k = 5;
    OK(softmma_gemm(NULL, &desc));
    OK(softmma_gemm(NULL, &split));
    ck_assert_mem_eq(desc.d.data, split.d.data, sizeof(int32_t[2][3][4]));
}
END_TEST

static int stop_at_half(void *user, double done) {
    double *last = user;
    EXPECT(done >= *last, "progress fell from %g to %g", *last, done);
    *last = done;
    return done >= 0.5;
}

START_TEST(a_split_reports_progress_and_can_be_stopped) {
    double last = 0;
    softmma_gemm_desc desc = product("sm_90", SOFTMMA_F16, SOFTMMA_F32, 4, 4, 256);
    desc.split_k = 4;
    desc.progress = stop_at_half;
    desc.progress_user = &last;
    ck_assert_int_eq(softmma_gemm(NULL, &desc), SOFTMMA_CANCELLED);
    ck_assert(last >= 0.5 && last < 1);
}
END_TEST

START_TEST(bad_splits_and_positions_are_refused) {
    softmma_gemm_desc good = product("gfx942", SOFTMMA_F16, SOFTMMA_F32, 2, 2, 64), desc = good;
    desc.slice_k = -1;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "slice_k is -1");
    desc = good, desc.split_k = 2, desc.a_index.format = SOFTMMA_U8;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_UNSUPPORTED, "cannot be split");
    desc = good, desc.split_k = 2, desc.arch = "native";
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_UNSUPPORTED, "splits no K");
    uint64_t result;
    FAILS(softmma_gemm_trace(&good, (softmma_position){0, 2, 0}, &result, NULL, NULL),
          SOFTMMA_INVALID, "no row 2");
}
END_TEST

static void count_products(void *user, const softmma_event *event) {
    int *seen = user;
    if (event->stage == SOFTMMA_STAGE_PRODUCT && event->k >= 0) seen[event->k]++;
}

/* gfx11's two half-waves have different orders, so both a row and the next are checked. */
START_TEST(a_trace_names_each_k_once_and_gives_the_gemms_bits) {
    softmma_gemm_desc desc = product("gfx1100", SOFTMMA_F16, SOFTMMA_F32, 2, 8, 150);
    desc.k_order = SOFTMMA_K_ROCWMMA_2;
    desc.tile_k = 32;
    desc.split_k = _i;
    OK(softmma_gemm(NULL, &desc));
    for (int i = 0; i < 16; i++) {
        int seen[150] = {0};
        uint64_t traced;
        softmma_position at = {1, i / 8, i % 8};
        OK(softmma_gemm_trace(&desc, at, &traced, count_products, seen));
        ck_assert_uint_eq(traced, bits_at(desc.d, at));
        for (int k = 0; k < 150; k++)
            EXPECT(seen[k] == 1, "k = %d was multiplied %d times", k, seen[k]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_split_is_its_chains_added_up, 0, 48);
    tcase_add_loop_test(tests, a_count_cuts_k_into_whole_instructions_across_blocks, 0, 2);
    tcase_add_test(tests, a_lone_chain_is_rounded_before_c_is_added);
    tcase_add_test(tests, a_split_changes_no_integer);
    tcase_add_test(tests, a_split_reports_progress_and_can_be_stopped);
    tcase_add_test(tests, bad_splits_and_positions_are_refused);
    tcase_add_loop_test(tests, a_trace_names_each_k_once_and_gives_the_gemms_bits, 1, 3);
}
