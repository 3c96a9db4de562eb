/* Raw bytes, and the files that every build refuses by name. */
#include "shell.h"

static outcome read_as(const char *start, const char *word) {
    write_npy("identity.npy", "<f4", "2, 2", VALUES(float, 1, 0, 0, 1));
    return shell("%s softmma gemm --arch gfx942 --type f32 %s identity.npy -o d.npy", start, word);
}

/* Each holds [[1, -2], [3, 4]]. */
static const struct {
    const char *word;
    const void *data;
    size_t bytes;
} spellings[] = {
    {"a:f32:2x2", VALUES(float, 1, -2, 3, 4)},
    {"a:tf32:2x2", VALUES(float, 1, -2, 3, 4)},
    {"a:float64:2,2", VALUES(double, 1, -2, 3, 4)},
    {"a:bf16:2x2", VALUES(uint16_t, 0x3f80, 0xc000, 0x4040, 0x4080)},
    {"a:e4m3_fnuz:2x2", VALUES(uint8_t, 0x40, 0xc8, 0x4c, 0x50)},
    {"a:float8_e4m3fnuz:2x2", VALUES(uint8_t, 0x40, 0xc8, 0x4c, 0x50)},
    {"a:torch.float8_e4m3fn:2x2", VALUES(uint8_t, 0x38, 0xc0, 0x44, 0x48)},
    {"a:torch.float4_e2m1fn_x2:2x1", VALUES(uint8_t, 0xc2, 0x65)},
    {"a:fp6:2x2", VALUES(uint8_t, 0x08, 0x4c, 0x61)}, /* 08, 30, 14 and 18 */
    {"a:fp4:2x2", VALUES(uint8_t, 0xc2, 0x65)},
    {"a:i4:2x2", VALUES(uint8_t, 0xe1, 0x43)},
    {"--stored-a i4x2 a:u8:2x1", VALUES(uint8_t, 0xe1, 0x43)},
    {"--transpose-a a:i8:2x2", VALUES(int8_t, 1, 3, -2, 4)},
    {"a:i8:2x2:4", VALUES(int8_t, 'P', 'K', 3, 4, 1, -2, 3, 4, 9)},
    {"-:i8:2x2:0x1 <a", VALUES(int8_t, 9, 1, -2, 3, 4)},
};

START_TEST(spellings_give_the_same_values) {
    write_bytes("a", spellings[_i].data, spellings[_i].bytes);
    expect_exit(read_as("", spellings[_i].word), 0, "");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 1, -2, 3, 4));
}
END_TEST

static const struct {
    const char *start, *word, *words;
} slips[] = {
    {"", "a", "give their type and shape, as in a:bf16:64x128"},
    {"", "a:f16", "give their type and shape"},
    {"", "a:f16:2x2", "a has 4 bytes, but 2 x 2 of f16 take 8"},
    {"", "a:i8:1x2", "add an offset"},
    {"", "a:fp4:2x2", "read them as u8"},
    {"", "a:fp4:3x3", "does not fill whole bytes"},
    {"", "a:i8:2x2:1", "a has 4 bytes, too few for 4 at offset 1"},
    {"", "a:i8:2x2:9223372036854775807", "too few"},
    {"", "a:i8:2x2:-1", "must end with a shape"},
    {"", "a:i8:2x", "must end with a shape"},
    {"", "a:i8:", "must end with a shape"},
    {"", "a:i8:99999999999999999999x2", "beyond the limits"},
    {"", "a:f17:2x2", "unknown format 'f17'"},
    {"", "a:fp8:2x2", "e4m3_fnuz"},
    {"", "identity.npy:f32:2x2", "is a .npy file, not raw bytes"},
    {"", "\"$SAMPLES\"/one.safetensors:f32:2x2", "is a .safetensors file, not raw bytes"},
    {"", "\"$SAMPLES\"/model.pt:f32:2x2", "weights_only=True"},
    {"cat a |", "-:i8:1x2", "more bytes than the 2"},
    {"cat a |", "-:i8:3x2", "truncated"},
    {"cat a |", "-:i8:2x2:0", "an offset needs a file"},
    {"echo version https://git-lfs.github.com/spec/v1 >m.safetensors;", "m.safetensors:w",
     "git lfs pull"},
};

START_TEST(slips_are_named) {
    write_bytes("a", VALUES(int8_t, 1, -2, 3, 4));
    expect_exit(read_as(slips[_i].start, slips[_i].word), 2, slips[_i].words);
}
END_TEST

START_TEST(arrays_may_follow_each_other_in_a_pipe) {
    write_npy("a.npy", "<f4", "1, 1", VALUES(float, 3));
    write_bytes("b", VALUES(float, 5));
    SUCCEEDS("cat a.npy a.npy b | softmma gemm --arch gfx942 - - -:f32:1 -o d.npy");
    expect_npy("d.npy", "<f4", "1, 1", VALUES(float, 14));
}
END_TEST

START_TEST(a_build_without_the_libraries_names_what_it_lacks) {
    const char *files[] = {"one.npz", "one.safetensors:w", "model.safetensors.index.json:w"};
    for (int i = 0; i < COUNT(files); i++)
        expect_exit(shell("softmma-bare compare \"$SAMPLES\"/%s b", files[i]), 3, "libzip-dev");
}
END_TEST

START_TEST(a_pickle_is_never_read) {
    const char *program = _i ? "softmma-bare" : "softmma";
    SUCCEEDS("cp \"$SAMPLES\"/model.pt \"it's.npz\"");
    expect_exit(shell("%s compare \"it's.npz:w\" b", program), 2, "' 'it'\\''s.npz'\n");
    expect_exit(shell("%s compare \"$SAMPLES\"/legacy.bin b", program), 2, "weights_only=True");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, spellings_give_the_same_values, 0, COUNT(spellings));
    tcase_add_loop_test(tests, slips_are_named, 0, COUNT(slips));
    tcase_add_test(tests, arrays_may_follow_each_other_in_a_pipe);
    tcase_add_test(tests, a_build_without_the_libraries_names_what_it_lacks);
    tcase_add_loop_test(tests, a_pickle_is_never_read, 0, 2);
}
