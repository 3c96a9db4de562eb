/* Compute units, dies, memory, L2, LDS and register files are from ROCm's "AMD GPU specifications"
 * (docs/reference/gpu-specs.rst), which lacks gfx1153. Granules are those of AMD's runtime
 * (rocclr/device/rocm/rocdevice.cpp). Clocks and buses are nominal: near the card's advertised
 * ones, and there because programs divide by them. */
#include "cards.h"

#include <string.h>

// clang-format off
static const smm_card cards[] = {
    /*       processors dies GiB  L2  LDS  VGPRs    clocks     bus */
    {"gfx942",  304,     8,  192,  4,  64,  512,  8, 2100, 1300, 8192}, /* MI300X */
    {"gfx908",  120,     1,   32,  8,  64,  256,  4, 1502, 1200, 4096}, /* MI100 */
    {"gfx90a",  110,     1,   64,  8,  64,  512,  8, 1700, 1600, 4096}, /* half an MI250X */
    {"gfx950",  256,     8,  288,  4, 160,  512,  8, 2400, 2000, 8192}, /* MI355X */
    {"gfx1100",  48,     1,   24,  6,  64, 1536, 24, 2500, 1250,  384}, /* RX 7900 XTX */
    {"gfx1101",  30,     1,   16,  4,  64, 1536, 24, 2430, 1219,  256}, /* RX 7800 XT */
    {"gfx1102",  16,     1,    8,  2,  64, 1024, 16, 2655, 1125,  128}, /* RX 7600 */
    {"gfx1103",   6,     1,    0,  2,  64, 1024, 16, 2700, 1000,  128}, /* 780M */
    {"gfx1150",   8,     1,    0,  2,  64, 1024, 16, 2900, 1000,  128}, /* 890M */
    {"gfx1151",  20,     1,    0,  2,  64, 1536, 24, 2900, 1000,  256}, /* 8060S */
    {"gfx1152",   4,     1,    0,  1,  64, 1024, 16, 3000, 1000,  128}, /* 860M */
    {"gfx1153",   1,     1,    0,  1,  64, 1024, 16, 2800, 1000,  128}, /* 820M, assumed */
    {"gfx1200",  16,     1,   16,  4,  64, 1536, 24, 3130, 1250,  128}, /* RX 9060 XT */
    {"gfx1201",  32,     1,   16,  8,  64, 1536, 24, 2970, 1250,  256}, /* RX 9070 XT */
};
// clang-format on

const smm_card *smm_card_of(const softmma_arch *arch) {
    for (size_t i = 0; i < sizeof cards / sizeof *cards; i++)
        if (strcmp(cards[i].arch, arch->name) == 0) return &cards[i];
    return &cards[0];
}
