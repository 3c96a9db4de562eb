/* D = A B in 16 x 16 tiles, as a GPU kernel takes it. Usage: tiled_gemm [ARCHITECTURE] */
#include <softmma/softmma.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 48, N = 32, K = 64, TILE = 16 };

static void must(softmma_status status) {
    if (status == SOFTMMA_OK) return;
    fprintf(stderr, "%s\n", softmma_last_error());
    exit(1);
}

int main(int argc, char **argv) {
    static uint16_t A[M][K], B[K][N]; /* f16 bit patterns */
    static float D[M][N];
    for (int k = 0; k < K; k++) {
        for (int i = 0; i < M; i++)
            A[i][k] = softmma_encode(SOFTMMA_F16, i + k, 0);
        for (int j = 0; j < N; j++)
            B[k][j] = softmma_encode(SOFTMMA_F16, j + 1, 0);
    }

    softmma_tile *tile;
    softmma_fragment *a, *b, *acc;
    must(softmma_tile_create(&tile, NULL, argc > 1 ? argv[1] : "gfx942", TILE, TILE, TILE,
                             SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F32));
    must(softmma_fragment_create(&a, tile, SOFTMMA_A));
    must(softmma_fragment_create(&b, tile, SOFTMMA_B));
    must(softmma_fragment_create(&acc, tile, SOFTMMA_D));

    for (int i = 0; i < M; i += TILE)
        for (int j = 0; j < N; j += TILE) {
            must(softmma_fragment_fill(acc, 0));
            for (int k = 0; k < K; k += TILE) {
                must(softmma_fragment_load(a, &A[i][k], K, SOFTMMA_ROW_MAJOR));
                must(softmma_fragment_load(b, &B[k][j], N, SOFTMMA_ROW_MAJOR));
                must(softmma_mma(acc, a, b, acc));
            }
            must(softmma_fragment_store(&D[i][j], acc, N, SOFTMMA_ROW_MAJOR));
        }
    printf("%s: D[47][31] = %.9g\n", softmma_tile_instruction(tile)->name, D[47][31]);

    softmma_fragment_destroy(a);
    softmma_fragment_destroy(b);
    softmma_fragment_destroy(acc);
    softmma_tile_destroy(tile);
    return 0;
}
