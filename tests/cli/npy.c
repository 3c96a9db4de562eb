/* Reading .npy files. Each is multiplied by the identity, which gives back its values. */
#include "shell.h"

#define DICTIONARY(descr, fortran, shape)                                                          \
    "{'descr': '" descr "', 'fortran_order': " fortran ", 'shape': (" shape "), }"

static outcome read_as(const char *options) {
    write_npy("identity.npy", "<f8", "2, 2", VALUES(double, 1, 0, 0, 1));
    return shell("softmma gemm --arch gfx942 %s a.npy identity.npy -o d.npy", options);
}

/* Each holds [[1, -2], [3, 4]]. */
static const struct {
    int version;
    const char *dictionary;
    const void *data;
    size_t bytes;
} spellings[] = {
    {1, DICTIONARY("<f8", "False", "2, 2"), VALUES(double, 1, -2, 3, 4)},
    {2, DICTIONARY("<f4", "False", "2, 2"), VALUES(float, 1, -2, 3, 4)},
    {3, DICTIONARY("<f4", "True", "2, 2"), VALUES(float, 1, 3, -2, 4)},
    {1, DICTIONARY("<f2", "False", "2, 2"), VALUES(uint16_t, 0x3c00, 0xc000, 0x4200, 0x4400)},
    {1, DICTIONARY(">f2", "False", "2, 2"), VALUES(uint16_t, 0x3c, 0xc0, 0x42, 0x44)},
    {1, DICTIONARY(">f4", "True", "2, 2"), VALUES(uint32_t, 0x803f, 0x4040, 0xc0, 0x8040)},
    {1, DICTIONARY("<V2", "False", "2, 2"), VALUES(uint16_t, 0x3f80, 0xc000, 0x4040, 0x4080)},
    {1, DICTIONARY("<f1", "False", "2, 2"), VALUES(uint8_t, 0x3c, 0xc0, 0x42, 0x44)},
    {1, DICTIONARY("|i1", "False", "2, 2"), VALUES(int8_t, 1, -2, 3, 4)},
    {1, DICTIONARY("<i2", "False", "2, 2"), VALUES(int16_t, 1, -2, 3, 4)},
    {1, DICTIONARY("<i4", "False", "2, 2"), VALUES(int32_t, 1, -2, 3, 4)},
    {1, DICTIONARY("<i8", "False", "2L, 2L"), VALUES(int64_t, 1, -2, 3, 4)},
    {1, "{\"shape\":(2,2),\"fortran_order\":False,\"descr\":\"f4\"}", VALUES(float, 1, -2, 3, 4)},
};

START_TEST(spellings_give_the_same_values) {
    write_npy_header("a.npy", spellings[_i].version, spellings[_i].dictionary, spellings[_i].data,
                     spellings[_i].bytes);
    ck_assert_str_eq(expect_exit(read_as("--type f16 --quiet"), 0, "").err, "");
    expect_npy("d.npy", "<f4", "2, 2", VALUES(float, 1, -2, 3, 4));
}
END_TEST

START_TEST(a_fortran_batch_varies_fastest_by_batch) {
    write_npy_header("a.npy", 1, DICTIONARY("<f8", "True", "2, 2, 2"),
                     VALUES(double, 1, 5, 3, 7, 2, 6, 4, 8));
    expect_exit(read_as(""), 0, "");
    expect_npy("d.npy", "<f8", "2, 2, 2", VALUES(double, 1, 2, 3, 4, 5, 6, 7, 8));
}
END_TEST

static const struct {
    const char *dictionary, *words;
} bad_headers[] = {
    {DICTIONARY("<f8", "False", "5, 2"), "needs 80 bytes of data, and it has 32"},
    {DICTIONARY("<f8", "False", "1000000000000, 2"), "truncated"},
    {DICTIONARY("<f8", "False", "4294967296, 4294967296"), "beyond the limits"},
    {DICTIONARY("<f8", "False", "99999999999999999999, 0"), "beyond the limits"},
    {DICTIONARY("<f8", "False", "0, 1099511627776, 1099511627776"), "beyond the limits"},
    {DICTIONARY("<f8", "False", "-2, 2"), "damaged header"},
    {DICTIONARY("<f8", "Maybe", "2, 2"), "damaged header"},
    {DICTIONARY("<f8", "False", ""), "has 0 dimensions"},
    {DICTIONARY("<f8", "False", "4,"), "a.npy is 1 x 4 and identity.npy is 2 x 2"},
    {DICTIONARY("<f8", "False", "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2,2"), "has 17 dimensions"},
    {DICTIONARY("<c8", "False", "2, 2"), "dtype '<c8'"},
    {DICTIONARY("<f16", "False", "1, 2"), "dtype '<f16'"},
    {DICTIONARY("|O", "False", "2, 2"), "dtype '|O'"},
    {DICTIONARY("", "False", "2, 2"), "dtype ''"},
    {DICTIONARY("<i8", "False", "2, 2"), "holds int64; say"},
    {DICTIONARY("<V1", "False", "2, 2"), "raw bytes"},
    {"{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (2, 2), }", "structured"},
    {"{'descr': '<f8', 'shape': (2, 2)}", "damaged header"},
    {"{'descr': '<f8", "damaged header"},
};

START_TEST(bad_headers_are_refused) {
    write_npy_header("a.npy", 1, bad_headers[_i].dictionary, VALUES(double, 1, 2, 3, 4));
    expect_exit(read_as(""), 2, bad_headers[_i].words);
}
END_TEST

START_TEST(every_truncation_is_refused) {
    size_t size;
    write_npy("whole.npy", "<f8", "1, 2", VALUES(double, 1, 2));
    const char *whole = read_file("whole.npy", &size);
    for (size_t length = 1; length < size; length++) {
        write_bytes("a.npy", whole, length);
        expect_exit(read_as(""), 2, "a.npy is truncated");
    }
    expect_exit(shell("cat a.npy | softmma gemm --arch gfx942 - identity.npy -o d.npy"), 2,
                "truncated");
}
END_TEST

START_TEST(other_files_are_named) {
    expect_exit(read_as(""), 2, "cannot read a.npy: No such file");
    write_text("a.npy", "");
    expect_exit(read_as(""), 2, "a.npy is empty");
    write_text("a.npy", "1,2\n3,4\n");
    expect_exit(read_as(""), 2, "a.npy is not a .npy file");
    write_text("a.npy", "PK\3\4");
    expect_exit(read_as(""), 2, ".npz");
    write_npy_header("a.npy", 4, DICTIONARY("<f8", "False", "1, 2"), VALUES(double, 1, 2));
    expect_exit(read_as(""), 2, "version 4.0");
    write_bytes("a.npy", "\x93NUMPY\2\0\xff\xff\xff\xff", 12);
    expect_exit(read_as(""), 2, "limit of 65535 bytes");
    write_npy("a.npy", "<i8", "1, 2", VALUES(int64_t, 1, INT64_MIN));
    expect_exit(read_as("--type f64"), 2, "2^53");
    SUCCEEDS("rm a.npy && mkdir a.npy");
    expect_exit(read_as(""), 2, "Is a directory");
}
END_TEST

void add_tests(TCase *tests) {
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, spellings_give_the_same_values, 0, COUNT(spellings));
    tcase_add_test(tests, a_fortran_batch_varies_fastest_by_batch);
    tcase_add_loop_test(tests, bad_headers_are_refused, 0, COUNT(bad_headers));
    tcase_add_test(tests, every_truncation_is_refused);
    tcase_add_test(tests, other_files_are_named);
}
