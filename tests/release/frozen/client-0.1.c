/* A program written for softmma 0.1. Never edit it: every later version must compile and run it.
 *
 * It calls every function of 0.1, and gives each descriptor the size that it had then, as a binary
 * of that time does. Results are small whole numbers, so no correction of a model can move them. */
#include <softmma/softmma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == SOFTMMA_OK)

/* The size of a descriptor whose last field is this one. */
#define THROUGH(type, field)                                                                       \
    ((offsetof(type, field) + sizeof(((type *)0)->field) + _Alignof(type) - 1) / _Alignof(type) *  \
     _Alignof(type))

/* No function has these types, so libabigail does not see them. */
_Static_assert(SOFTMMA_CLAMP == 1 && SOFTMMA_FP16_OVFL == 2 && SOFTMMA_OWN_COPY == 4 &&
                   SOFTMMA_ACCUMULATE == 8 && SOFTMMA_STRICT == 16 && SOFTMMA_SATURATE == 1 &&
                   SOFTMMA_TOWARD_ZERO == 32,
               "a flag has changed");
_Static_assert(SOFTMMA_NEG_A == 1 && SOFTMMA_NEG_B == 2 && SOFTMMA_NEG_C == 4 &&
                   SOFTMMA_SIGNED_A == 1 && SOFTMMA_SIGNED_B == 2 && SOFTMMA_SCALE_BLOCK == 32 &&
                   SOFTMMA_SCALE_ONE == 127,
               "a constant has changed");
_Static_assert(SOFTMMA_HAS_CBSZ_ABID == 1 && SOFTMMA_HAS_BLGP == 2 &&
                   SOFTMMA_HAS_BLGP_NEGATION == 4 && SOFTMMA_HAS_FORMATS == 8 &&
                   SOFTMMA_HAS_NEG_AB == 16 && SOFTMMA_HAS_NEG_C == 32 &&
                   SOFTMMA_HAS_SIGNEDNESS == 64 && SOFTMMA_HAS_OPSEL_HALF == 128 &&
                   SOFTMMA_HAS_CLAMP == 256 && SOFTMMA_HAS_FP16_OVFL == 512 &&
                   SOFTMMA_HAS_INDEX == 1024 && SOFTMMA_HAS_SCALES == 2048,
               "a modifier has changed");

enum { N = 16, K = 64 };

/* A is 2:4 sparse. `a16` and `b16` are A and B in f16. */
static float a[N][K], b[K][N], product[N][N];
static uint16_t a16[N][K], b16[K][N];

static void expect(int holds, const char *text, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: not %s; last error: %s\n", line, text, softmma_last_error());
    exit(1);
}

static int is_product_times(float factor, float d[N][N]) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            if (d[i][j] != factor * product[i][j]) return 0;
    return 1;
}

static softmma_matrix rows(const void *data, softmma_format format, int64_t ld) {
    return softmma_matrix_view(data, format, ld, SOFTMMA_ROW_MAJOR);
}

static void formats(void) {
    softmma_format format;
    OK(softmma_format_find("fp8", "mi300x", &format));
    EXPECT(format == SOFTMMA_E4M3_FNUZ && softmma_format_describe(format)->bias == 8);
    EXPECT(softmma_encode(SOFTMMA_E4M3, 1e9, SOFTMMA_SATURATE) == 0x7e);
    EXPECT(softmma_decode(SOFTMMA_BF16, 0xc040) == -3);

    for (int k = 0; k < K; k++)
        for (int i = 0; i < N; i++) {
            a[i][k] = (i + k) % 4 < 2 ? (float)((3 * i + k) % 7) : 0;
            b[k][i] = (float)((i + 2 * k) % 5);
        }
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 0; k < K; k++)
                product[i][j] += a[i][k] * b[k][j];
    int64_t changed = -1;
    OK(softmma_convert(a16, SOFTMMA_F16, a, SOFTMMA_F32, (int64_t)N * K, 0, &changed));
    OK(softmma_convert(b16, SOFTMMA_F16, b, SOFTMMA_F32, (int64_t)N * K, 0, NULL));
    EXPECT(changed == 0);
}

static void catalogue(void) {
    const softmma_arch *arch;
    OK(softmma_arch_find("MI300X", &arch));
    EXPECT(strcmp(arch->name, "gfx942") == 0 && arch->wave == 64);
    EXPECT(arch->instructions[arch->instruction_count - 1]->arch == arch);
    EXPECT(softmma_arch_find("abacus", &arch) == SOFTMMA_INVALID && *softmma_last_error());
    EXPECT(softmma_arch_at(0) && !softmma_arch_at(100000) && !softmma_cpu_kernel(100000));
    EXPECT(strcmp(softmma_evidence_name(SOFTMMA_MEASURED), "measured") == 0);
    EXPECT(strchr(softmma_version(), '.') != NULL);
}

static void count_products(void *count, const softmma_event *event) {
    *(int *)count += event->stage == SOFTMMA_STAGE_PRODUCT;
}

static void instructions(const softmma_context *context) {
    softmma_op_desc desc = {.size = THROUGH(softmma_op_desc, opsel_hi)};
    softmma_op *op;
    OK(softmma_instruction_find("gfx942", "v_mfma_f32_16x16x16_f16", &desc.instruction));
    OK(softmma_op_create(&op, context, &desc));
    EXPECT(softmma_op_evidence(op) == SOFTMMA_MEASURED && softmma_op_desc_next(&desc));
    EXPECT(softmma_op_layout(op, SOFTMMA_D)->registers == 4);

    softmma_element element = {.row = 6, .col = 3};
    softmma_location at, source;
    OK(softmma_op_locate(op, SOFTMMA_D, element, 0, &at));
    OK(softmma_op_source(op, SOFTMMA_D, element, &source));
    EXPECT(at.lane == 19 && at.reg == 2 && source.lane == 19);
    OK(softmma_op_element_at(op, SOFTMMA_D, 20, 1, &element));
    EXPECT(element.row == 5 && element.col == 4);

    uint64_t twos[N * N], d[N * N], one = 0x3f800000;
    uint32_t image[2 * 64], sums[4 * 64] = {0};
    for (int i = 0; i < N * N; i++)
        twos[i] = 0x4000;
    OK(softmma_op_pack(op, SOFTMMA_A, image, twos));
    softmma_images images = {.size = THROUGH(softmma_images, scale_b),
                             .count = 1,
                             .a = image,
                             .b = image,
                             .c = sums,
                             .d = sums};
    OK(softmma_op_execute(op, &images));
    OK(softmma_op_unpack(op, SOFTMMA_D, d, sums));
    EXPECT(softmma_decode(SOFTMMA_F32, d[N * N - 1]) == 64);

    softmma_dots dots = {.size = THROUGH(softmma_dots, refused),
                         .count = 1,
                         .a = twos,
                         .b = twos,
                         .c = &one,
                         .d = d};
    OK(softmma_op_dots(op, &dots));
    EXPECT(softmma_decode(SOFTMMA_F32, d[0]) == 65);
    int products = 0;
    OK(softmma_op_trace(op, &dots, count_products, &products));
    EXPECT(products == 16);
    softmma_op_destroy(op);
}

static softmma_fragment *filled(const softmma_tile *tile, softmma_operand operand, double value) {
    softmma_fragment *fragment;
    OK(softmma_fragment_create(&fragment, tile, operand));
    OK(softmma_fragment_fill(fragment, value));
    return fragment;
}

static double value_at(const softmma_fragment *fragment, int row, int col) {
    uint64_t bits;
    OK(softmma_fragment_get(fragment, row, col, &bits));
    return softmma_decode(SOFTMMA_F32, bits);
}

static void fragments(const softmma_context *context, const char *arch) {
    softmma_tile *tile;
    OK(softmma_tile_create(&tile, context, arch, N, N, N, SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F32));
    EXPECT(softmma_tile_instruction(tile)->m == N &&
           softmma_tile_layout(tile, SOFTMMA_D)->rows == N);
    softmma_fragment *x = filled(tile, SOFTMMA_A, 0), *y = filled(tile, SOFTMMA_B, 0), *sum;
    size_t size = softmma_fragment_size(tile, SOFTMMA_D);
    void *storage = malloc(size);
    OK(softmma_fragment_init(&sum, tile, SOFTMMA_D, storage, size));

    for (int k = 0; k < K; k += N) {
        OK(softmma_fragment_load(x, &a16[0][k], K, SOFTMMA_ROW_MAJOR));
        OK(softmma_fragment_load_partial(y, b16[k], N, SOFTMMA_ROW_MAJOR, K - k, N));
        OK(softmma_mma(sum, x, y, sum));
    }
    float d[N][N];
    OK(softmma_fragment_store(d, sum, N, SOFTMMA_ROW_MAJOR));
    EXPECT(is_product_times(1, d));
    OK(softmma_fragment_scale(sum, 2));
    OK(softmma_fragment_transpose(sum, sum));
    OK(softmma_fragment_store_partial(d, sum, N, SOFTMMA_COL_MAJOR, N, N));
    EXPECT(is_product_times(2, d));
    for (int wave = 0; wave < 2; wave++) {
        OK(softmma_fragment_load_coop(sum, product, N, SOFTMMA_ROW_MAJOR, wave, 2));
        OK(softmma_fragment_store_coop(d, sum, N, SOFTMMA_ROW_MAJOR, wave, 2));
    }
    EXPECT(is_product_times(1, d));

    uint64_t bits;
    OK(softmma_fragment_set(x, 0, 0, 0x4200));
    OK(softmma_fragment_convert(sum, x, 0));
    OK(softmma_fragment_get_lane(sum, 0, 0, &bits));
    EXPECT(bits == 0x40400000 && softmma_fragment_registers(sum)[0] == bits);
    OK(softmma_fragment_set_lane(sum, 0, 0, 0x40a00000));
    EXPECT(value_at(sum, 0, 0) == 5);

    free(storage);
    softmma_fragment_destroy(x);
    softmma_fragment_destroy(y);
    softmma_tile_destroy(tile);
}

static softmma_tile *named_tile(const char *name, int k, softmma_format format) {
    softmma_tile_desc desc = {.size = THROUGH(softmma_tile_desc, k_order),
                              .arch = "gfx950",
                              .m = N,
                              .n = N,
                              .k = k,
                              .a = format,
                              .b = format,
                              .accumulator = SOFTMMA_F32,
                              .instruction = name};
    softmma_tile *tile;
    OK(softmma_tile_create_from(&tile, NULL, &desc));
    return tile;
}

static void scaled_fragments(void) {
    softmma_tile *tile = named_tile("v_mfma_scale_f32_16x16x128_f8f6f4", 128, SOFTMMA_E4M3);
    softmma_fragment *f[] = {filled(tile, SOFTMMA_D, 1), filled(tile, SOFTMMA_A, 1),
                             filled(tile, SOFTMMA_SCALE_A, 4), filled(tile, SOFTMMA_B, 3),
                             filled(tile, SOFTMMA_SCALE_B, 0.5)};
    OK(softmma_mma_scaled(f[0], f[1], f[2], f[3], f[4], f[0]));
    EXPECT(value_at(f[0], 3, 5) == 128 * 6 + 1);
    for (int i = 0; i < 5; i++)
        softmma_fragment_destroy(f[i]);
    softmma_tile_destroy(tile);
}

static softmma_gemm_desc gemm_into(float d[N][N], const char *arch) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.size = THROUGH(softmma_gemm_desc, remainder_first);
    desc.arch = arch;
    desc.m = desc.n = N;
    desc.k = K;
    desc.a = rows(a16, SOFTMMA_F16, K);
    desc.b = rows(b16, SOFTMMA_F16, N);
    desc.c = desc.d = rows(d, SOFTMMA_F32, N);
    return desc;
}

static void gemms(const softmma_context *context, const char *arch) {
    float d[N][N];
    softmma_gemm_report report = {.size = THROUGH(softmma_gemm_report, evidence)};
    softmma_gemm_desc desc = gemm_into(d, arch);
    const softmma_instruction *instruction;
    desc.report = &report;
    OK(softmma_gemm(context, &desc));
    OK(softmma_gemm_instruction(&desc, &instruction));
    EXPECT(is_product_times(1, d) && report.instruction == instruction && *report.kernel);

    uint64_t bits;
    OK(softmma_gemm_trace(&desc, (softmma_position){.row = 2, .col = 7}, &bits, NULL, NULL));
    EXPECT(softmma_decode(SOFTMMA_F32, bits) == product[2][7]);

    desc.flags = SOFTMMA_ACCUMULATE;
    OK(softmma_gemm(context, &desc));
    EXPECT(is_product_times(2, d));

    desc = gemm_into(d, arch);
    desc.alpha = 3;
    desc.beta = 2;
    desc.split_k = 2;
    desc.reduction = SOFTMMA_REDUCE_TREE;
    OK(softmma_gemm(context, &desc));
    EXPECT(is_product_times(7, d));
}

static void packed_gemm(void) {
    float d[N][N];
    softmma_gemm_desc desc = gemm_into(d, "gfx942");
    softmma_packed *packed;
    softmma_status status = softmma_packed_create(&packed, NULL, &desc);
    if (status == SOFTMMA_UNSUPPORTED && !softmma_cpu_kernel(0)) return;
    OK(status);
    desc.b = (softmma_matrix){0};
    desc.packed_b = packed;
    OK(softmma_gemm(NULL, &desc));
    EXPECT(is_product_times(1, d));
    softmma_packed_destroy(packed);
}

static void sparsity(void) {
    uint16_t pruned[N][K], values[N][K / 2];
    uint8_t index[N][K / 2];
    float d[N][N];
    softmma_gemm_desc desc = gemm_into(d, "gfx942");
    softmma_matrix whole = rows(pruned, SOFTMMA_F16, K);
    int64_t violations = -1;
    OK(softmma_sparse_prune(&whole, &desc.a, N, K, 1, SOFTMMA_PRUNE_STRIP));
    OK(softmma_sparse_check(&whole, N, K, 1, &violations));
    desc.a = rows(values, SOFTMMA_F16, K / 2);
    desc.a_index = rows(index, SOFTMMA_U8, K / 2);
    OK(softmma_sparse_compress(&desc.a, &desc.a_index, &whole, N, K, 1));
    OK(softmma_gemm(NULL, &desc));
    EXPECT(violations == 0 && is_product_times(1, d));

    softmma_tile *tile = named_tile("v_smfmac_f32_16x16x64_f16", K, SOFTMMA_F16);
    softmma_fragment *f[] = {filled(tile, SOFTMMA_D, 0), filled(tile, SOFTMMA_A, 0),
                             filled(tile, SOFTMMA_INDEX, 0), filled(tile, SOFTMMA_B, 0)};
    OK(softmma_fragment_load(f[1], values, K / 2, SOFTMMA_ROW_MAJOR));
    OK(softmma_fragment_load(f[2], index, K / 2, SOFTMMA_ROW_MAJOR));
    OK(softmma_fragment_load(f[3], b16, N, SOFTMMA_ROW_MAJOR));
    OK(softmma_mma_sparse(f[0], f[1], f[2], f[3], f[0]));
    EXPECT(value_at(f[0], 3, 5) == product[3][5]);
    for (int i = 0; i < 4; i++)
        softmma_fragment_destroy(f[i]);
    softmma_tile_destroy(tile);
}

static void graphs(void) {
    const int32_t from[] = {0, 1, 1}, to[] = {1, 1, 0};
    softmma_graph_desc desc = {.size = THROUGH(softmma_graph_desc, destination_ids),
                               .sources = 2,
                               .destinations = 2,
                               .edges = 3,
                               .id_bits = 32,
                               .source_ids = from,
                               .destination_ids = to};
    softmma_graph *graph;
    int32_t ends[2][3];
    OK(softmma_graph_create(&graph, &desc));
    OK(softmma_graph_edges(graph, ends[0], ends[1]));
    EXPECT(memcmp(ends[0], from, sizeof from) == 0 && memcmp(ends[1], to, sizeof to) == 0);

    float x[2] = {2, 5}, sums[2], y[3], zeros[3] = {0};
    const int64_t nodes[] = {2, 1}, edges[] = {3, 1};
    softmma_gspmm_desc gspmm = {.size = THROUGH(softmma_gspmm_desc, progress_user),
                                .graph = graph,
                                .op = SOFTMMA_GRAPH_COPY_LHS,
                                .reducer = SOFTMMA_GRAPH_SUM,
                                .lhs = {x, SOFTMMA_F32, 2, nodes},
                                .out = {sums, SOFTMMA_F32, 2, nodes}};
    OK(softmma_gspmm(NULL, &gspmm));
    EXPECT(sums[0] == 5 && sums[1] == 7);

    softmma_gsddmm_desc gsddmm = {.size = THROUGH(softmma_gsddmm_desc, progress_user),
                                  .graph = graph,
                                  .op = SOFTMMA_GRAPH_SUB,
                                  .rhs_target = SOFTMMA_GRAPH_DESTINATION,
                                  .lhs = gspmm.lhs,
                                  .rhs = gspmm.lhs,
                                  .out = {y, SOFTMMA_F32, 2, edges}};
    OK(softmma_gsddmm(NULL, &gsddmm));
    EXPECT(y[0] == -3 && y[1] == 0 && y[2] == 3);

    softmma_edge_softmax_desc softmax = {.size = THROUGH(softmma_edge_softmax_desc, progress_user),
                                         .graph = graph,
                                         .logits = {zeros, SOFTMMA_F32, 2, edges},
                                         .out = gsddmm.out};
    OK(softmma_edge_softmax(NULL, &softmax));
    EXPECT(y[0] == 0.5f && y[1] == 0.5f && y[2] == 1);
    softmma_graph_destroy(graph);
}

static void relations(void) {
    float segments[N][N], gathered[N][N];
    const int64_t lengths[] = {5, N - 5}, ids[N] = {1, 0, 1};
    softmma_gemm_desc gemm = gemm_into(segments, "gfx90a");
    softmma_relation_mm_desc desc = {.size = THROUGH(softmma_relation_mm_desc, progress_user),
                                     .arch = gemm.arch,
                                     .m = N,
                                     .n = N,
                                     .k = K,
                                     .relations = 2,
                                     .a = gemm.a,
                                     .b = gemm.b,
                                     .d = gemm.d,
                                     .id_bits = 64,
                                     .lengths = lengths};
    OK(softmma_segment_mm(NULL, &desc));
    desc.lengths = NULL;
    desc.relation_ids = ids;
    desc.d.data = gathered;
    OK(softmma_gather_mm(NULL, &desc));
    EXPECT(is_product_times(1, segments) && is_product_times(1, gathered));
}

int main(void) {
    const char *backends[] = {"cpu", "reference"};
    const char *archs[] = {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "sm_90"};
    formats();
    catalogue();
    for (int i = 0; i < 2; i++) {
        softmma_context_desc desc = {.size = THROUGH(softmma_context_desc, kernel), .threads = 2};
        softmma_context *context;
        OK(softmma_backend_find(backends[i], &desc.backend));
        OK(softmma_context_create(&context, &desc));
        EXPECT(!softmma_context_device(context));
        instructions(context);
        for (size_t j = 0; j < sizeof archs / sizeof *archs; j++) {
            fragments(context, archs[j]);
            gemms(context, archs[j]);
        }
        softmma_context_destroy(context);
    }
    scaled_fragments();
    packed_gemm();
    sparsity();
    graphs();
    relations();
    return 0;
}
