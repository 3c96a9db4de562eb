/* The fragment level: one softmma_mma, and a whole loop of loads, products and stores. */
#include "bench.h"

#include <math.h>

enum { SIDE = 16, SIZE = 256, CALLS = SIZE * SIZE * SIZE / (SIDE * SIDE * SIDE) };

typedef struct loop {
    softmma_fragment *a, *b, *sum;
    softmma_gemm_desc desc;
} loop;

static void run_loop(const void *argument) {
    const loop *l = argument;
    const uint16_t *a = l->desc.a.data, *b = l->desc.b.data;
    for (int i = 0; i < SIZE; i += SIDE)
        for (int j = 0; j < SIZE; j += SIDE) {
            must(softmma_fragment_fill(l->sum, 0));
            for (int k = 0; k < SIZE; k += SIDE) {
                must(softmma_fragment_load(l->a, a + i * SIZE + k, SIZE, SOFTMMA_ROW_MAJOR));
                must(softmma_fragment_load(l->b, b + k * SIZE + j, SIZE, SOFTMMA_ROW_MAJOR));
                must(softmma_mma(l->sum, l->a, l->b, l->sum));
            }
            must(softmma_fragment_store((float *)l->desc.d.data + i * SIZE + j, l->sum, SIZE,
                                        SOFTMMA_ROW_MAJOR));
        }
}

static void run_mma(const void *argument) {
    const loop *l = argument;
    for (int i = 0; i < CALLS; i++)
        must(softmma_mma(l->sum, l->a, l->b, l->sum));
}

static void bench_arch(const settings *s, const char *arch, double target) {
    softmma_tile *tile;
    must(softmma_tile_create(&tile, s->context, arch, SIDE, SIDE, SIDE, SOFTMMA_F16, SOFTMMA_F16,
                             SOFTMMA_F32));
    loop l = {.desc = make_workload(&(arithmetic){NULL, arch, SOFTMMA_F16, SOFTMMA_F32},
                                    DATA_NORMAL, 1, SIZE, SIZE, SIZE)};
    must(softmma_fragment_create(&l.a, tile, SOFTMMA_A));
    must(softmma_fragment_create(&l.b, tile, SOFTMMA_B));
    must(softmma_fragment_create(&l.sum, tile, SOFTMMA_D));
    run_loop(&l);
    check_workload(&l.desc);

    softmma_gemm_desc shape = {.batch = 1, .m = s->size, .n = s->size, .k = s->size};
    timed times[] = {{run_mma, &l}, {run_loop, &l}, sgemm_like(&shape)};
    time_in_turn(times, 3, s->repeats, false);
    double unit = times[2].best * pow((double)SIZE / (double)s->size, 3);
    add_row(arch, (double[]){times[0].best / unit, target, times[1].best / unit,
                             times[0].best / CALLS * 1e9});

    softmma_fragment_destroy(l.a);
    softmma_fragment_destroy(l.b);
    softmma_fragment_destroy(l.sum);
    softmma_tile_destroy(tile);
    free_workload(&l.desc);
}

void bench_fragments(const settings *s) {
    static const char *const archs[] = {"gfx942", "gfx90a", "gfx1100", "gfx1201", "sm_90"};
    begin_table("fragments",
                "A 16x16x16 f16 tile, over what a large sgemm spends on 4,096 multiply-adds",
                (const char *const[]){"mma", "target", "loop", "mma_ns", NULL});
    for (size_t i = 0; i < sizeof archs / sizeof *archs; i++)
        if (is_wanted(s, archs[i])) bench_arch(s, archs[i], i == 0 ? 15 : NAN);
    end_table();
}
