/* softmma demo: one f16 product on every architecture. */
#include "analysis/inputs.h"
#include "commands.h"
#include "support/array.h"
#include "support/options.h"
#include "support/progress.h"

#include <inttypes.h>
#include <math.h>
#include <softmma/gemm.h>
#include <stdio.h>

enum { M = 128, N = 128, K = 512, SEED = 1 };

typedef struct matrices {
    uint16_t a[M][K], b[N][K]; /* B is column major */
    double in_f64[M][N];
    uint32_t d[M][N];
} matrices;

static void draw_inputs(matrices *x) {
    rng random = {SEED};
    input_fill(&random, x->a, M * K, SOFTMMA_F16, INPUT_NORMAL);
    input_fill(&random, x->b, N * K, SOFTMMA_F16, INPUT_NORMAL);
    for (int k = 0; k < K; k++) {
        double b_row[N];
        for (int j = 0; j < N; j++)
            b_row[j] = softmma_decode(SOFTMMA_F16, x->b[j][k]);
        for (int i = 0; i < M; i++) {
            double a = softmma_decode(SOFTMMA_F16, x->a[i][k]);
            for (int j = 0; j < N; j++)
                x->in_f64[i][j] += a * b_row[j];
        }
    }
}

static void print_errors(const matrices *x) {
    double squares = 0, largest = 0;
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            double error = softmma_decode(SOFTMMA_F32, x->d[i][j]) - x->in_f64[i][j];
            squares += error * error;
            largest = fmax(largest, fabs(error));
        }
    printf("%9.2e %9.2e", sqrt(squares / (M * N)), largest);
}

static exit_status show_arch(const softmma_context *context, const softmma_arch *arch,
                             matrices *x) {
    softmma_gemm_report report = {.size = sizeof report};
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = arch->name;
    desc.m = M;
    desc.n = N;
    desc.k = K;
    desc.a = softmma_matrix_view(x->a, SOFTMMA_F16, K, SOFTMMA_ROW_MAJOR);
    desc.b = softmma_matrix_view(x->b, SOFTMMA_F16, K, SOFTMMA_COL_MAJOR);
    desc.d = softmma_matrix_view(x->d, SOFTMMA_F32, N, SOFTMMA_ROW_MAJOR);
    desc.report = &report;

    double started = clock_seconds();
    TRY(checked(softmma_gemm(context, &desc)));
    double seconds = clock_seconds() - started;

    printf("%-8s %-10s %-9s  %08" PRIx32 " %08" PRIx32 "  ", arch->name, arch->family,
           softmma_evidence_name(report.evidence), x->d[0][0], x->d[0][1]);
    print_errors(x);
    printf(" %8.2f ms\n", 1e3 * seconds);
    return EXIT_OK;
}

static exit_status show_all(const softmma_context *context) {
    static matrices x;
    draw_inputs(&x);
    printf("One product of f16 matrices drawn from N(0,1), %d x %d x %d, summed in f32.\n"
           "Errors are against float64, and times are of one thread.\n\n",
           M, N, K);
    printf("%-8s %-10s %-9s  %-8s %-8s  %9s %9s %11s\n", "arch", "family", "evidence", "D[0][0]",
           "D[0][1]", "rms error", "max error", "time");
    const softmma_arch *arch;
    for (size_t i = 0; (arch = softmma_arch_at(i)); i++)
        TRY(show_arch(context, arch, &x));
    printf("%-29s  %08" PRIx64 " %08" PRIx64 "\n", "float64, rounded to f32",
           softmma_encode(SOFTMMA_F32, x.in_f64[0][0], 0),
           softmma_encode(SOFTMMA_F32, x.in_f64[0][1], 0));
    puts("\nWhere the evidence is `assumed`, the low bits are a guess.\n"
         "For your own matrices: gemm --arch mi300x A.npy B.npy -o D.npy; for more, --help.");
    return EXIT_OK;
}

exit_status demo_command(int argc, char **argv) {
    const cli_option options[] = {{0}};
    const command_syntax syntax = {
        "",
        "Shows one f16 product on every architecture: its bits, its error against\n"
        "float64 and its time.",
        options};
    arguments rest;
    TRY(parse_arguments(&syntax, argc, argv, &rest));

    softmma_context *context;
    TRY(context_open(&context, &(context_options){.threads = 1}));
    exit_status status = show_all(context);
    softmma_context_destroy(context);
    return status;
}
