/* Tensors by name. write_samples.py made the samples, in which nearly all are [[1, -2], [3, 4]]. */
#include "shell.h"

static void copy_samples(void) {
    SUCCEEDS("cp \"$SAMPLES\"/* . && chmod u+w *");
    write_npy("identity.npy", "<f4", "2, 2", VALUES(float, 1, 0, 0, 1));
}

static outcome read_as(const char *word) {
    return shell("softmma gemm --arch gfx942 --type f32 %s identity.npy -o d.npy", word);
}

static void expect_w(outcome ran) {
    expect_exit(ran, 0, "");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 1, -2, 3, 4));
    SUCCEEDS("rm d.npy");
}

#define ODD_NAME "'model.safetensors:caf\xc3\xa9 \"$(w)\"\\:0/\xf0\x9f\x98\x80'"

static const char *const words[] = {"model.safetensors:bfloat16",
                                    "model.safetensors:float8_e4m3fn",
                                    "model.safetensors:float8_e5m2",
                                    "model.safetensors:float8_e4m3fnuz",
                                    "model.safetensors:float8_e5m2fnuz",
                                    "model.safetensors:float16",
                                    "model.safetensors:float64",
                                    "model.safetensors:int8",
                                    "model.safetensors:int64",
                                    "model.safetensors:fp4",
                                    "--stored-a fp4x2 model.safetensors:pairs",
                                    (ODD_NAME),
                                    "model.safetensors.index.json:w",
                                    "one.safetensors",
                                    "one.npz",
                                    "one.npz:w.npy",
                                    "compressed.npz:w",
                                    "compressed.npz:a/b.c"};

START_TEST(each_gives_the_same_values) {
    copy_samples();
    expect_w(read_as(words[_i]));
}
END_TEST

START_TEST(a_cache_of_models_is_read_through_its_links) {
    copy_samples();
    SUCCEEDS("mkdir blobs snap && mv one.safetensors blobs/9f && mv *.json blobs/3c && "
             "ln -s ../blobs/9f snap/one.safetensors && ln -s ../blobs/3c snap/index.json");
    expect_w(read_as("snap/one.safetensors:w"));
    expect_w(read_as("blobs/9f:w"));
    expect_w(read_as("snap/index.json:w"));
    expect_exit(read_as("snap/index.json:fp4"), 2, "cannot read snap/model.safetensors");
    write_text("loop.json", "{\"weight_map\": {\"w\": \"loop.json\"}}");
    expect_exit(read_as("loop.json:w"), 2, "is named as a shard");
}
END_TEST

START_TEST(a_folder_stands_for_its_model) {
    copy_samples();
    SUCCEEDS("mkdir whole sharded old none && cp one.safetensors whole/model.safetensors && "
             "cp one.safetensors *.json sharded && cp model.pt old/pytorch_model.bin");
    expect_w(read_as("whole:w"));
    expect_w(read_as("sharded/:w"));
    expect_exit(read_as("old/:w"), 2, "old/pytorch_model.bin is a pickle");
    expect_exit(read_as("none:w"), 2, "with no model.safetensors");
}
END_TEST

START_TEST(a_path_may_have_colons) {
    copy_samples();
    SUCCEEDS("mkdir 12:30 && cp one.npz 12:30/a:b && echo other >12:30/a && touch 12");
    expect_w(read_as("12:30/a:b"));
    expect_w(read_as("12:30/a:b:w"));
}
END_TEST

START_TEST(a_pipe_may_be_named_twice) {
    copy_samples();
    const char *file = _i ? "one.safetensors" : "compressed.npz";
    const char *starts[] = {"cat %s | softmma gemm -:w -:w", "softmma gemm <%s -:w -:w",
                            "cat %s | softmma gemm /dev/stdin:w -:w",
                            "mkfifo f; cat %s >f & softmma gemm f:w f:w"};
    for (int i = 0; i < COUNT(starts); i++) {
        char start[128];
        snprintf(start, sizeof start, starts[i], file);
        SUCCEEDS("rm -f d.npy; mkdir -p t; export TMPDIR=t; %s --arch gfx942 -o d.npy && rmdir t",
                 start);
        expect_npy("d.npy", "<f4", "2, 2", VALUES(float, -5, -10, 15, 10));
    }
    expect_exit(shell("cat %s | TMPDIR=absent softmma compare -:w -:w", file), 2,
                "cannot copy a pipe into absent");
}
END_TEST

START_TEST(scales_have_their_type_and_follow_their_operand) {
    copy_samples();
    const char *product = "softmma gemm --arch b200 --type fp4 --transpose-b identity.npy "
                          "model.safetensors:fp4 -o d.npy --scale-b model.safetensors";
    expect_exit(shell("%s:e8m0", product), 0, "mxf4");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 0.5F, 12, -1, 16));
    expect_exit(shell("%s:e4m3", product), 0, "nvf4");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 0.75F, 39, -1.5F, 52));
}
END_TEST

START_TEST(the_printed_commands_keep_names_as_text) {
    copy_samples();
    const char *inputs = "--transpose-b --bias model.safetensors:bias identity.npy " ODD_NAME;
    expect_words(SUCCEEDS("softmma compare --arch gfx942 %s | tail -n 1 | sh", inputs),
                 "exact     11\n");
    SUCCEEDS("softmma gemm --arch gfx942 %s -o d.npy", inputs);
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 11, 23, 8, 24));
    SUCCEEDS("softmma identify --arch gfx942 %s d.npy | grep -m 1 'softmma gemm' | sh && cmp d.npy "
             "again.npy",
             inputs);
}
END_TEST

START_TEST(an_fp8_checkpoint_is_converted_only_if_asked) {
    copy_samples();
    const char *product = "softmma gemm --arch mi300x -o d.npy model.safetensors:float8_e4m3fn "
                          "model.safetensors:float8_e4m3fn";
    expect_exit(shell("%s", product), 3, "--type fp8 or bf8 converts");
    SUCCEEDS("%s --type fp8", product);
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, -5, -10, 15, 10));
}
END_TEST

static const struct {
    const char *word, *words;
} refusals[] = {
    {"model.safetensors", "holds 19 tensors; name one"},
    {"model.safetensors:flaot64", "nearest first:\n  float64\n"},
    {"model.safetensors:FNUZ", "nearest first:\n  float8_e"},
    {"model.safetensors:__metadata__", "no tensor named"},
    {"model.safetensors:complex", "dtype 'C64'"},
    {"model.safetensors.index.json:x", "nearest first:\n  w\n  fp4\n"},
    {"compressed.npz:a/b", "nearest first:\n  a/b.c\n"},
    {"compressed.npz:objects", "pickle of Python objects"},
    {"identity.npy:w", "leave out ':w'"},
    {"absent.npz:w", "cannot read absent.npz:w: No such file"},
    {"--stored-a fp6x2 model.safetensors:pairs", "unknown format 'fp6x2'"},
    {"--stored-a fp4 model.safetensors:pairs", "--stored fp4x2"},
};

START_TEST(slips_are_named) {
    copy_samples();
    expect_exit(read_as(refusals[_i].word), 2, refusals[_i].words);
}
END_TEST

static void write_safetensors(const char *header, const void *data, size_t bytes) {
    FILE *file = open_file("made", "wb");
    fwrite(&(uint64_t){strlen(header)}, 8, 1, file);
    fputs(header, file);
    fwrite(data, 1, bytes, file);
    fclose(file);
}

#define ENTRY(dtype, shape, offsets)                                                               \
    "{\"w\": {\"dtype\": \"" dtype "\", \"shape\": [" shape "], \"data_offsets\": [" offsets "]}}"

static const struct {
    const char *header, *words;
} bad_headers[] = {
    {ENTRY("I8", "2, 2", "0, 3"), "its 3 bytes are not 2 x 2 of I8"},
    {ENTRY("I8", "2, 2", "0, 4"), "truncated: its tensors take 4 bytes, and it has 3"},
    {ENTRY("I8", "1, 2", "0, 2"), "damaged: its tensors take 2 bytes"},
    {ENTRY("I8", "-1, -3", "0, 3"), "damaged header"},
    {ENTRY("I8", "1.5, 2", "0, 3"), "damaged header"},
    {ENTRY("I8", "1, 2", "-1, 3"), "damaged header"},
    {ENTRY("I8", "1, 2", "3"), "damaged header"},
    {ENTRY("I8", "99999999999999999999, 2", "0, 3"), "beyond the limits"},
    {ENTRY("F4", "1, 5", "0, 3"), "its 3 bytes are not"},
    {ENTRY("\\u001b[2J", "1, 3", "0, 3"), "dtype '?[2J'"},
    {ENTRY("F6_E2M3", "2, 2", "0, 3"), "read it as made:e2m3:2,2:76"},
    {"{\"w\": null}", "damaged header"},
    {"{\"w\": ", "damaged JSON"},
};

START_TEST(bad_headers_are_refused) {
    copy_samples();
    write_safetensors(bad_headers[_i].header, "abc", 3);
    expect_exit(read_as("made:w"), 2, bad_headers[_i].words);
}
END_TEST

START_TEST(a_list_of_names_is_short_and_only_text) {
    copy_samples();
    char header[4096] =
        "{\"caf\\u00e9\\u001b\": {\"dtype\": \"I8\", \"shape\": [2, 2], \"data_offsets\": [0, 4]}";
    for (int i = 0; i < 30; i++)
        sprintf(header + strlen(header),
                ", \"x%d\": {\"dtype\": \"I8\", \"shape\": [0], \"data_offsets\": [4, 4]}%s", i,
                i == 29 ? "}" : "");
    write_safetensors(header, VALUES(int8_t, 1, -2, 3, 4));
    expect_w(read_as("'made:caf\xc3\xa9\033'"));
    expect_exit(expect_exit(read_as("made"), 2, "\n  caf\xc3\xa9?\n  x0\n"), 2,
                "  x18\n  and 11 more");
    expect_exit(read_as("made:29"), 2, "first:\n  x29\n");
}
END_TEST

START_TEST(a_name_may_begin_with_a_type) {
    copy_samples();
    write_safetensors(
        "{\"i8:w\": {\"dtype\": \"I8\", \"shape\": [2, 2], \"data_offsets\": [0, 4]}}",
        VALUES(int8_t, 1, -2, 3, 4));
    expect_w(read_as("made:i8:w"));
}
END_TEST

START_TEST(a_name_without_its_middle_is_nearest_to_the_whole) {
    copy_samples();
    write_text("index",
               "{\"weight_map\": {\"layers.0.mlp.up_proj\": \"\", "
               "\"layers.10.self_attn.k_proj\": \"\", \"layers.0.self_attn.k_proj\": \"\"}}");
    expect_exit(read_as("index:layers.0.k_proj"), 2, "first:\n  layers.0.self_attn.k_proj\n");
}
END_TEST

START_TEST(truncations_are_refused) {
    copy_samples();
    size_t size;
    const char *whole = read_file(_i ? "one.safetensors" : "one.npz", &size);
    for (size_t cut = 1; cut + 9 <= size; cut += 7) {
        write_bytes("made", whole, size - cut);
        expect_exit(read_as("made:w"), 2, "made is truncated");
    }
}
END_TEST

/* A checksum covers the member, and what it does not cover does not matter. */
START_TEST(a_damaged_npz_never_gives_other_values) {
    copy_samples();
    size_t size;
    char *bytes = read_file(_i ? "compressed.npz" : "one.npz", &size);
    for (size_t at = 0; at < 200; at += 3) {
        bytes[at] ^= 0x10;
        write_bytes("made", bytes, size);
        bytes[at] ^= 0x10;
        outcome ran = read_as("made:w");
        if (ran.status != 2) expect_w(ran);
    }
}
END_TEST

START_TEST(no_output_takes_their_place_or_their_suffix) {
    copy_samples();
    SUCCEEDS("ln -s one.safetensors shard && ln one.npz hard && cp model.safetensors blob");
    const char *product = "softmma gemm --arch gfx942 one.npz:w model.safetensors.index.json:w -o";
    const char *names[] = {"d.npz", "D.SafeTensors", "d.npz:d", "one.npz:w", "d.pt"};
    for (int i = 0; i < COUNT(names); i++)
        expect_exit(shell("%s %s", product, names[i]), 2, "the output is a .npy file");
    expect_exit(shell("softmma compare one.npz one.npz --html d.npz"), 2, "is an HTML page");
    expect_exit(shell("%s shard", product), 2, "same file");
    expect_exit(shell("%s hard", product), 2, "same file");
    expect_exit(shell("%s model.safetensors.index.json", product), 2, "same file");
    expect_exit(shell("%s blob", product), 2, "blob is a .safetensors file");
    expect_exit(shell("%s legacy.bin", product), 2, "legacy.bin is a pickle");
    expect_exit(shell("%s d.bin", product), 0, "d.bin will be a .npy file");
    SUCCEEDS("for f in \"$SAMPLES\"/*; do cmp \"$f\" \"${f##*/}\" || exit; done");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, each_gives_the_same_values, 0, COUNT(words));
    tcase_add_test(tests, a_cache_of_models_is_read_through_its_links);
    tcase_add_test(tests, a_folder_stands_for_its_model);
    tcase_add_test(tests, a_path_may_have_colons);
    tcase_add_loop_test(tests, a_pipe_may_be_named_twice, 0, 2);
    tcase_add_test(tests, scales_have_their_type_and_follow_their_operand);
    tcase_add_test(tests, the_printed_commands_keep_names_as_text);
    tcase_add_test(tests, an_fp8_checkpoint_is_converted_only_if_asked);
    tcase_add_loop_test(tests, slips_are_named, 0, COUNT(refusals));
    tcase_add_loop_test(tests, bad_headers_are_refused, 0, COUNT(bad_headers));
    tcase_add_test(tests, a_list_of_names_is_short_and_only_text);
    tcase_add_test(tests, a_name_may_begin_with_a_type);
    tcase_add_test(tests, a_name_without_its_middle_is_nearest_to_the_whole);
    tcase_add_loop_test(tests, truncations_are_refused, 0, 2);
    tcase_add_loop_test(tests, a_damaged_npz_never_gives_other_values, 0, 2);
    tcase_add_test(tests, no_output_takes_their_place_or_their_suffix);
}
