/* softmma layout. CI also holds --csv against every table of AMD's calculator. */
#include "shell.h"

#include <stdlib.h>

#define WMMA "v_wmma_f32_16x16x16_f16"
#define BLOCKS "--arch gfx942 v_mfma_f32_16x16x4_4b_f16"
#define SPARSE "--arch gfx942 v_smfmac_f32_16x16x32_f16"

static const struct {
    const char *arguments, *out;
} answers[] = {
    {"--arch gfx1201 " WMMA " --operand D --lane 17 --slot 2", "D[10][1]: lane 17, v2, slot 2\n"},
    {"--arch gfx1100 " WMMA " --operand c --lane 17 --slot 2", "D[5][1]: lane 17, v2, slot 2\n"},
    {"--arch gfx1100 " WMMA " --operand D --wave 64 --element 5,1",
     "D[5][1]: lane 17, v1, slot 1\n"},
    {"--arch gfx1100 " WMMA " --operand B --element 3,4",
     "B[3][4]: lane 4, v1.[31:16], slot 3\nB[3][4]: lane 20, v1.[31:16], slot 3\n"},
    {"--arch gfx1100 v_wmma_f16_16x16x16_f16 --operand D --opsel 4 --element 0,0",
     "D[0][0]: lane 0, v0.[31:16], slot 0\n"},
    {"--arch gfx90a v_mfma_f64_16x16x4f64 --operand D --lane 0 --register 3",
     "D[4][0]: lane 0, v[3:2], slot 1\n"},
    {"--arch sm_90 mma.m16n8k16.f32.f16.f16.f32 --operand A --element 9,2",
     "A[9][2]: lane 5, r1.[15:0], slot 2\n"},
    {"--arch gfx950 v_mfma_f32_16x16x128_f8f6f4 --operand A --cbsz 2 --element 0,5",
     "A[0][5]: lane 0, v[1:0].[35:30], slot 5\n"},
    {BLOCKS " --operand A --element 1,0,2", "A[1][0].B2: lane 33, v0.[15:0], slot 0\n"},
    {BLOCKS " --operand A --cbsz 1 --abid 1 --lane 49 --slot 0",
     "A[1][0].B2 A[1][0].B3: lane 49, v0.[15:0], slot 0\n"},
    {BLOCKS " --operand A --cbsz 2 --lane 49", "The instruction reads nothing there.\n"},
    {BLOCKS " --operand B --blgp 1 --element 0,1,2", "B[0][1].B2: lane 1, v0.[15:0], slot 0\n"},
    {SPARSE " --operand A --lane 16 --slot 3", "A[0][12..15]: lane 16, v1, slot 2 or 3\n"},
    {SPARSE " --operand index --abid 1 --element 0,13",
     "K[0][13]: lane 16, v0.[15:12], slot 2 or 3\n"},
    {SPARSE " --operand A --csv | sed -n '1p;$p'",
     "lane,v0,v1\n63,A[15][24] A[15][25] A[15][26] A[15][27],"
     "A[15][28] A[15][29] A[15][30] A[15][31]\n"},
    {"--arch mi300x v_mfma_f32_16x16x4_f32 --operand D | head -n 5",
     "D of v_mfma_f32_16x16x4_f32 on gfx942\n16 x 16 f32 in 4 registers of 64 lanes\n\n"
     "lane  v0         v1         v2         v3\n"
     "   0  D[0][0]    D[1][0]    D[2][0]    D[3][0]\n"},
};

START_TEST(it_answers) {
    expect_output(shell("softmma layout %s", answers[_i].arguments), 0, answers[_i].out);
}
END_TEST

static const struct {
    const char *arguments, *words;
} refusals[] = {
    {WMMA " --operand A", "--arch"},
    {BLOCKS, "--operand"},
    {"--arch gfx942 " WMMA " --operand A", "has no instruction"},
    {BLOCKS " --operand index", "has no operand index"},
    {BLOCKS " --operand A --wave 32", "wave size"},
    {BLOCKS " --operand A --cbsz 3", "CBSZ"},
    {BLOCKS " --operand A --element 0,4", "the last is 15,3,3"},
    {BLOCKS " --operand A --element 1", "ROW,COL"},
    {BLOCKS " --operand A --element -1,0", "ROW,COL"},
    {BLOCKS " --operand A --register 2", "the last register 1"},
    {BLOCKS " --operand A --csv --lane 2", "choose one"},
};

START_TEST(it_refuses) {
    expect_exit(shell("softmma layout %s", refusals[_i].arguments), 2, refusals[_i].words);
}
END_TEST

static const struct {
    const char *arguments;
    int cells;
} pictures[] = {
    {BLOCKS " --operand D", 4 * 16 * 16},
    {SPARSE " --operand index", 16 * 32 / 4},
    {"--arch gfx950 v_mfma_f32_16x16x128_f8f6f4 --operand B", 128 * 16},
};

START_TEST(a_picture_has_a_cell_for_each_item) {
    expect_output(shell("softmma layout %s --svg p.svg", pictures[_i].arguments), 0, "");
    outcome counted = SUCCEEDS("grep -o '<title>[^:]*' p.svg | sort -u | wc -l");
    ck_assert_int_eq(strtol(counted.out, NULL, 10), pictures[_i].cells);
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, it_answers, 0, COUNT(answers));
    tcase_add_loop_test(tests, it_refuses, 0, COUNT(refusals));
    tcase_add_loop_test(tests, a_picture_has_a_cell_for_each_item, 0, COUNT(pictures));
}
