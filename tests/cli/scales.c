/* MX and NVFP4 block scales. The operands are 32 ones, so a product is a sum of scales. */
#include "shell.h"

static void write_ones(void) {
    float ones[32];
    for (int i = 0; i < COUNT(ones); i++)
        ones[i] = 1;
    write_npy("a.npy", "<f4", "1, 32", ones, sizeof ones);
    write_npy("b.npy", "<f4", "32, 1", ones, sizeof ones);
}

static outcome multiply(const char *options) {
    return shell("softmma gemm --type fp4 --scale-a s.npy %s a.npy b.npy -o d.npy", options);
}

static outcome expect_float(const char *options, float expected) {
    outcome ran = expect_exit(multiply(options), 0, "");
    expect_npy("d.npy", "<f4", "1, 1", &expected, sizeof expected);
    return ran;
}

START_TEST(the_shape_tells_nvfp4_from_mxfp4) {
    write_ones();
    write_npy("s.npy", "<f4", "1, 1", VALUES(float, 4));
    expect_exit(expect_float("--arch b200", 128), 0, "mxf4");
    write_npy("s.npy", "|u1", "1, 1", VALUES(uint8_t, 126));
    expect_exit(expect_float("--arch rtx5090", 16), 0, "mxf4");
    write_npy("s.npy", "<f4", "1, 2", VALUES(float, 0.75F, 13));
    expect_exit(expect_float("--arch b200", 220), 0, "nvf4");
    expect_exit(multiply("--arch b200 --scale-type e8m0"), 2, "must be 1 x 1");
    expect_exit(multiply("--arch gfx950"), 2, "must be 1 x 1");
    write_npy("s.npy", "<f4", "1, 2", VALUES(float, 0.3F, 13));
    expect_exit(multiply("--arch b200"), 2, "e4m3 cannot hold 1");
}
END_TEST

START_TEST(bytes_are_not_guessed) {
    write_ones();
    write_npy("s.npy", _i ? "<V1" : "|u1", "1, 2", VALUES(uint8_t, 0x34, 0x55)); /* 0.75 and 13 */
    expect_exit(multiply("--arch b200"), 2, "give --scale-type e4m3");
    expect_float("--arch b200 --scale-type e4m3", 220);
    expect_float("--arch b200 --instruction tcgen05.k64.f32.nvf4", 220);
    SUCCEEDS("softmma arithmetic --arch b200 --type fp4 --scale-type e4m3 -o nvfp4.txt");
    expect_float("--arithmetic nvfp4.txt", 220);
}
END_TEST

START_TEST(the_analyses_take_them) {
    write_ones();
    write_npy("s.npy", "<f4", "2, 1", VALUES(float, 0.75F, 13));
    expect_words(SUCCEEDS("softmma compare --type fp4 --scale-b s.npy a.npy b.npy | tee report"),
                 "100.0%");
    expect_words(SUCCEEDS("tail -n 1 report | sh"), "exact     220\n");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_test(tests, the_shape_tells_nvfp4_from_mxfp4);
    tcase_add_loop_test(tests, bytes_are_not_guessed, 0, 2);
    tcase_add_test(tests, the_analyses_take_them);
}
