/* The graph operators as a C caller meets them. tests/python compares their values more widely. */
#include "harness.h"

#include <math.h>

enum { UNTOUCHED = -77 };

static softmma_features features_of(void *data, softmma_format format, const int64_t shape[2]) {
    return (softmma_features){data, format, 2, shape};
}

/* 0 -> 2 and 1 -> 2. */
static softmma_graph_desc two_edges(void) {
    static const int32_t offsets[] = {0, 0, 0, 2}, sources[] = {0, 1};
    return (softmma_graph_desc){sizeof(softmma_graph_desc), 3, 3, 2, 32, offsets, sources};
}

static softmma_graph *create(softmma_graph_desc desc) {
    softmma_graph *graph = NULL;
    OK(softmma_graph_create(&graph, &desc));
    return graph;
}

START_TEST(bf16_ones_sum_to_900) {
    enum { ONES = 900 };
    int64_t offsets[] = {0, ONES}, sources[ONES];
    uint16_t ones[ONES], sum;
    for (int i = 0; i < ONES; i++) {
        sources[i] = i;
        ones[i] = softmma_encode(SOFTMMA_BF16, 1, 0);
    }
    softmma_graph *graph = create(
        (softmma_graph_desc){sizeof(softmma_graph_desc), ONES, 1, ONES, 64, offsets, sources});
    softmma_gspmm_desc desc = {sizeof desc, graph,
                               .lhs = features_of(ones, SOFTMMA_BF16, (int64_t[]){ONES, 1}),
                               .out = features_of(&sum, SOFTMMA_BF16, (int64_t[]){1, 1})};
    OK(softmma_gspmm(NULL, &desc));
    ck_assert_double_eq(softmma_decode(SOFTMMA_BF16, sum), 900);
    softmma_graph_destroy(graph);
}
END_TEST

START_TEST(max_of_3_and_7_comes_from_source_1) {
    softmma_graph *graph = create(two_edges());
    const int64_t shape[] = {3, 1};
    float x[] = {3, 7, 0}, out[3];
    int32_t winners[4] = {[3] = UNTOUCHED};
    softmma_gspmm_desc desc = {sizeof desc,
                               graph,
                               .reducer = SOFTMMA_GRAPH_MAX,
                               .lhs = features_of(x, SOFTMMA_F32, shape),
                               .out = features_of(out, SOFTMMA_F32, shape),
                               .arg_source = winners};
    OK(softmma_gspmm(NULL, &desc));
    ck_assert(out[0] == -INFINITY && winners[0] == 0);
    ck_assert(out[2] == 7 && winners[2] == 1 && winners[3] == UNTOUCHED);
    softmma_graph_destroy(graph);
}
END_TEST

START_TEST(mean_without_edges_is_zero) {
    softmma_graph *graph = create((softmma_graph_desc){sizeof(softmma_graph_desc), 2, 2, 0, 32});
    const int64_t shape[] = {2, 1};
    double x[] = {1, 2}, out[] = {UNTOUCHED, UNTOUCHED};
    softmma_gspmm_desc desc = {sizeof desc, graph, .reducer = SOFTMMA_GRAPH_MEAN,
                               .lhs = features_of(x, SOFTMMA_F64, shape),
                               .out = features_of(out, SOFTMMA_F64, shape)};
    OK(softmma_gspmm(NULL, &desc));
    ck_assert(out[0] == 0 && out[1] == 0);
    softmma_graph_destroy(graph);
}
END_TEST

START_TEST(features_need_no_alignment) {
    enum { WIDTH = 40 };
    softmma_graph *graph = create(two_edges());
    char *x = (char *)test_alloc(3 * WIDTH * sizeof(float) + 1) + 1, out[1 + 2 * sizeof(float)];
    for (int i = 0; i < 3 * WIDTH; i++)
        memcpy(x + i * sizeof(float), (float[]){1, 2, 3} + i / WIDTH, sizeof(float));
    softmma_features nodes = features_of(x, SOFTMMA_F32, (int64_t[]){3, WIDTH});
    softmma_gsddmm_desc desc = {sizeof desc,
                                graph,
                                SOFTMMA_GRAPH_DOT,
                                .rhs_target = SOFTMMA_GRAPH_DESTINATION,
                                .lhs = nodes,
                                .rhs = nodes,
                                .out = features_of(out + 1, SOFTMMA_F32, (int64_t[]){2, 1})};
    OK(softmma_gsddmm(NULL, &desc));
    ck_assert_mem_eq(out + 1, ((float[]){3 * WIDTH, 6 * WIDTH}), 2 * sizeof(float));
    softmma_graph_destroy(graph);
}
END_TEST

static const struct {
    int32_t offsets[4], sources[2], edges[2];
    const char *words;
} malformed[] = {
    {{1, 1, 1, 2}, {0, 1}, {0, 1}, "from 1 to 2"},
    {{0, 0, 0, 3}, {0, 1}, {0, 1}, "from 0 to 3"},
    {{0, 9, 0, 2}, {0, 1}, {0, 1}, "offsets[2]"},
    {{0, -1, 0, 2}, {0, 1}, {0, 1}, "offsets[1]"},
    {{0, 0, 0, 2}, {0, 3}, {0, 1}, "source_ids[1] is 3"},
    {{0, 0, 0, 2}, {-1, 1}, {0, 1}, "source_ids[0] is -1"},
    {{0, 0, 0, 2}, {0, 1}, {0, 2}, "edge_ids[1] is 2"},
    {{0, 0, 0, 2}, {0, 1}, {1, 1}, "1 twice"},
};

START_TEST(a_malformed_csr_is_refused) {
    softmma_graph_desc desc = two_edges();
    desc.offsets = malformed[_i].offsets;
    desc.source_ids = malformed[_i].sources;
    desc.edge_ids = malformed[_i].edges;
    softmma_graph *graph = NULL;
    FAILS(softmma_graph_create(&graph, &desc), SOFTMMA_INVALID, malformed[_i].words);
    ck_assert_ptr_null(graph);
}
END_TEST

/* Changes one field of a copy of the valid descriptor `good`, and makes the call with it. */
#define REFUSES(call, first, change, words)                                                        \
    do {                                                                                           \
        __typeof__(good) desc = good;                                                              \
        change;                                                                                    \
        FAILS(call(first, &desc), SOFTMMA_INVALID, words);                                         \
    } while (0)

START_TEST(a_bad_graph_descriptor_is_refused) {
    softmma_graph_desc good = two_edges();
    softmma_graph *graph;
    REFUSES(softmma_graph_create, &graph, desc.id_bits = 16, "id_bits");
    REFUSES(softmma_graph_create, &graph, desc.edges = -1, "edges");
    REFUSES(softmma_graph_create, &graph, desc.sources = INT32_MAX + 1LL, "32-bit");
    REFUSES(softmma_graph_create, &graph, desc.offsets = NULL, "needs offsets");
    REFUSES(softmma_graph_create, &graph, desc.source_ids = NULL, "source_ids is NULL");
    REFUSES(softmma_graph_create, &graph, desc.destination_ids = desc.source_ids, "not both");
}
END_TEST

static int cancel(void *user, double done) {
    (void)user;
    return done >= 0;
}

START_TEST(a_bad_gspmm_writes_nothing) {
    softmma_graph *graph = create(two_edges());
    const int64_t shape[] = {3, 1}, wider[] = {3, 2}, huge[] = {3, 1LL << 62}, minus[] = {3, -1};
    float x[3] = {0}, out[] = {UNTOUCHED, UNTOUCHED, UNTOUCHED};
    softmma_gspmm_desc good = {sizeof good, graph, .reducer = SOFTMMA_GRAPH_MIN,
                               .lhs = features_of(x, SOFTMMA_F32, shape),
                               .out = features_of(out, SOFTMMA_F32, shape)};
    REFUSES(softmma_gspmm, NULL, desc.graph = NULL, "graph is NULL");
    REFUSES(softmma_gspmm, NULL, desc.op = SOFTMMA_GRAPH_DOT, "no op");
    REFUSES(softmma_gspmm, NULL, desc.op = SOFTMMA_GRAPH_ADD, "rhs needs a shape");
    REFUSES(softmma_gspmm, NULL, desc.reducer = 4, "no reducer");
    REFUSES(softmma_gspmm, NULL, desc.lhs.data = NULL, "lhs's data is NULL");
    REFUSES(softmma_gspmm, NULL, desc.lhs.data = out + 2, "out overlaps lhs");
    REFUSES(softmma_gspmm, NULL, desc.arg_edge = out, "out overlaps arg_edge");
    REFUSES(softmma_gspmm, NULL, desc.lhs.shape = wider, "of out has length 1");
    REFUSES(softmma_gspmm, NULL, desc.lhs.shape = huge, "2^30");
    REFUSES(softmma_gspmm, NULL, desc.lhs.shape = minus, "negative");
    good.progress = cancel;
    FAILS(softmma_gspmm(NULL, &good), SOFTMMA_CANCELLED, "cancelled");
    ck_assert(out[0] == UNTOUCHED && out[1] == UNTOUCHED && out[2] == UNTOUCHED);
    softmma_graph_destroy(graph);
}
END_TEST

START_TEST(products_by_relation_check_every_id_first) {
    float a[] = {1, 2, 3}, b[] = {10, 100}, d[] = {UNTOUCHED, UNTOUCHED, UNTOUCHED};
    const int64_t late_fault[] = {0, 1, 2}, too_long[] = {3, 3};
    softmma_relation_mm_desc good = {sizeof good,
                                     "gfx942",
                                     .m = 3,
                                     .n = 1,
                                     .k = 1,
                                     .relations = 2,
                                     .a = {a, SOFTMMA_F32, .row_stride = 1},
                                     .b = {b, SOFTMMA_F32, .batch_stride = 1},
                                     .d = {d, SOFTMMA_F32, .row_stride = 1},
                                     .id_bits = 64,
                                     .lengths = (int64_t[]){2, 1},
                                     .relation_ids = (int64_t[]){1, 0, 1}};
    REFUSES(softmma_gather_mm, NULL, desc.relation_ids = late_fault, "relation_ids[2] is 2");
    REFUSES(softmma_gather_mm, NULL, desc.relation_ids = NULL, "relation_ids is NULL");
    REFUSES(softmma_gather_mm, NULL, desc.arch = "gfx1", "gfx1");
    REFUSES(softmma_segment_mm, NULL, desc.lengths = too_long, "more than the 3 rows");
    REFUSES(softmma_segment_mm, NULL, desc.a.data = d, "D overlaps A");
    ck_assert(d[0] == UNTOUCHED && d[1] == UNTOUCHED && d[2] == UNTOUCHED);

    OK(softmma_gather_mm(NULL, &good));
    ck_assert(d[0] == 100 && d[1] == 20 && d[2] == 300);
    OK(softmma_segment_mm(NULL, &good));
    ck_assert(d[0] == 10 && d[1] == 20 && d[2] == 300);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, bf16_ones_sum_to_900);
    tcase_add_test(tests, max_of_3_and_7_comes_from_source_1);
    tcase_add_test(tests, mean_without_edges_is_zero);
    tcase_add_test(tests, features_need_no_alignment);
    tcase_add_loop_test(tests, a_malformed_csr_is_refused, 0, COUNT(malformed));
    tcase_add_test(tests, a_bad_graph_descriptor_is_refused);
    tcase_add_test(tests, a_bad_gspmm_writes_nothing);
    tcase_add_test(tests, products_by_relation_check_every_id_first);
}
