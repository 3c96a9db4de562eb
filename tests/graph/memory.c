/* Each allocation of each graph call fails in turn: a status comes back, nothing leaks, and the
 * outputs are untouched. */
#include "../faults/allocator.h"
#include "harness.h"

/* Enough rows for several blocks in each relation. */
enum { NODES = 600, WIDTH = 70, RELATIONS = 2, UNTOUCHED = -77 };

static int32_t order[NODES], relation_ids[NODES];
static float ones[NODES * WIDTH], out[NODES * WIDTH];
static softmma_graph *loops;
static const char *arch;

static softmma_graph_desc describe_loops(void) {
    return (softmma_graph_desc){
        sizeof(softmma_graph_desc), NODES, NODES, NODES, 32, .source_ids = order, .edge_ids = order,
        .destination_ids = order};
}

static softmma_features features_of(float *data) {
    static const int64_t shape[] = {NODES, WIDTH};
    return (softmma_features){data, SOFTMMA_F32, 2, shape};
}

static softmma_status create(void) {
    softmma_graph_desc desc = describe_loops();
    softmma_graph *made = NULL;
    softmma_status status = softmma_graph_create(&made, &desc);
    EXPECT((status == SOFTMMA_OK) == (made != NULL), "status %d with the graph %p", status,
           (void *)made);
    softmma_graph_destroy(made);
    return status;
}

static softmma_status gspmm(void) {
    softmma_gspmm_desc desc = {sizeof desc,
                               loops,
                               SOFTMMA_GRAPH_ADD,
                               .lhs = features_of(ones),
                               .rhs = features_of(ones),
                               .out = features_of(out)};
    return softmma_gspmm(NULL, &desc);
}

static softmma_status gsddmm(void) {
    softmma_gsddmm_desc desc = {sizeof desc,
                                loops,
                                SOFTMMA_GRAPH_ADD,
                                .lhs = features_of(ones),
                                .rhs = features_of(ones),
                                .out = features_of(out)};
    return softmma_gsddmm(NULL, &desc);
}

static softmma_status edge_softmax(void) {
    softmma_edge_softmax_desc desc = {sizeof desc, loops, features_of(ones), features_of(out)};
    return softmma_edge_softmax(NULL, &desc);
}

/* A's strides suit no BLAS, so that "native" needs working space too. */
static softmma_relation_mm_desc describe_product(void) {
    static const int32_t lengths[RELATIONS] = {250, NODES - 250};
    return (softmma_relation_mm_desc){sizeof(softmma_relation_mm_desc),
                                      arch,
                                      NODES,
                                      WIDTH,
                                      WIDTH,
                                      RELATIONS,
                                      .a = {ones, SOFTMMA_F32, 1, 2},
                                      .b = {ones, SOFTMMA_F32, 2, 3},
                                      .d = {out, SOFTMMA_F32, WIDTH, 1},
                                      .id_bits = 32,
                                      .lengths = lengths,
                                      .relation_ids = relation_ids};
}

static softmma_status segment_mm(void) {
    softmma_relation_mm_desc desc = describe_product();
    return softmma_segment_mm(NULL, &desc);
}

static softmma_status gather_mm(void) {
    softmma_relation_mm_desc desc = describe_product();
    return softmma_gather_mm(NULL, &desc);
}

static const struct {
    softmma_status (*call)(void);
    float result; /* in every element of `out`; 0 if it is not written */
    const char *arch;
} calls[] = {
    {create},
    {gspmm, 2},
    {gsddmm, 2},
    {edge_softmax, 1},
    {segment_mm, WIDTH, "gfx90a"},
    {segment_mm, WIDTH, "native"},
    {gather_mm, WIDTH, "gfx90a"},
    {gather_mm, WIDTH, "native"},
};

static void fill(float *x, float value) {
    for (int i = 0; i < NODES * WIDTH; i++)
        x[i] = value;
}

static void prepare(void) {
    for (int i = 0; i < NODES; i++) {
        order[i] = i;
        relation_ids[i] = i % RELATIONS;
    }
    fill(ones, 1);
    softmma_graph_desc desc = describe_loops();
    OK(softmma_graph_create(&loops, &desc));
}

START_TEST(a_call_survives_each_allocation) {
    prepare();
    arch = calls[_i].arch;
    OK(calls[_i].call()); /* Generated kernels are kept for good, and would count as leaks. */
    for (int i = 0; calls[_i].result && i < COUNT(out); i++)
        EXPECT(out[i] == calls[_i].result, "out[%d] is %g", i, out[i]);

    for (int doomed = 0;; doomed++) {
        fill(out, UNTOUCHED);
        allocator_arm(doomed);
        softmma_status status = calls[_i].call();
        allocations made = allocator_disarm();
        EXPECT(!made.held, "it leaks without allocation %d", doomed);
        if (!made.refused) break;
        FAILS(status, SOFTMMA_NO_MEMORY, "out of memory");
        for (int i = 0; i < COUNT(out); i++)
            EXPECT(out[i] == UNTOUCHED, "it writes without allocation %d", doomed);
    }
    softmma_graph_destroy(loops);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_call_survives_each_allocation, 0, COUNT(calls));
}
