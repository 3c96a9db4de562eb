"""`assert_matches` passes what real GPUs gave and any order of summation, and fails bugs."""

import json
import runpy
import traceback

import ml_dtypes
import numpy as np
import pytest
import torch
from support import ROOT, normal, run_python, whole

import softmma
from softmma.testing import assert_matches

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::softmma.AssumedWarning")


@pytest.fixture
def ab(rng):
    return normal(rng, 24, 200), normal(rng, 200, 20)


@pytest.fixture
def no_search(monkeypatch):
    """What passes with this fixture passes quickly."""
    monkeypatch.setattr("softmma.testing._verdict.diagnose", None)


def backwards(a, b, arch="gfx942", **options):
    """An order that nothing searches."""
    return softmma.matmul(a[..., ::-1], b[..., ::-1, :], arch, **options)


def fails(pattern, *arguments, **options):
    with pytest.raises(AssertionError, match=f"(?s){pattern}"):
        assert_matches(*arguments, **options)


# ---- What passes ----


def test_passes_what_cublas_gave_on_an_h200():
    case_of = runpy.run_path(ROOT / "scripts/cublas-survey.py")["Case"]
    saved = np.load(ROOT / "tests/vectors/cublas/survey.npz")
    for i, fields in enumerate(json.loads(str(saved["about"]))["cases"]):
        case = case_of(*fields)
        options = {"type": case.inputs, "output_type": case.output}
        if case.shape == [115, 19, 14831]:  # Its 64 sums are in f16, which takes seconds to find.
            options |= {"split_k": 64, "reduction": "rounded"}
        assert_matches(saved[f"arr_{i}"], *case.operands(), "h200", **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("triton_bf16_0", {"type": "bf16"}),
        ("triton_tf32_0", {"type": "tf32"}),
        ("tf32_33x45x67", {"type": "tf32"}),
        ("scaled_mm_1024_default", {"type": "e4m3"}),
        ("scaled_mm_1024_fast", {"type": "e4m3"}),
        ("scaled_by_tensor", {"type": "e4m3", "output_type": "bf16"}),
        ("scaled_by_rows", {"type": "e4m3", "output_type": "bf16"}),
    ],
)
def test_has_every_bit_of_what_libraries_gave_on_an_h100(no_search, name, options):
    with np.load(ROOT / "tests/vectors/cublas/h100_libraries.npz") as file:
        x = {key.partition("/")[2]: file[key] for key in file if key.startswith(f"{name}/")}
    assert_matches(x.pop("d"), c=x.pop("bias", None), arch="h100", exact=True, **x, **options)


def test_tells_a_triton_kernel_from_one_that_drops_a_k(simulated_gpu):
    from triton_kernels import matmul

    a, b, d = torch.randn(32, 96).half(), torch.randn(96, 32).half(), torch.empty(32, 32)
    matmul[(1, 1)](a, b, d, 32, 32, 96, 32, 32, kpack=2, matrix_instr_nonkdim=16)
    assert_matches(d, a, b, "gfx942")
    matmul[(1, 1)](
        a[:, :80].contiguous(), b, d, 32, 32, 80, 32, 32, kpack=2, matrix_instr_nonkdim=16
    )
    fails("the last 16 of 96 are left out", d, a, b, "gfx942")


@pytest.mark.parametrize("arch", ["gfx90a", "gfx942", "gfx1100", "h100"])
@pytest.mark.parametrize("stored", ["f32", "f16", "bf16", "e5m2"])
def test_passes_any_order_without_a_search(rng, no_search, arch, stored):
    for m, n, k in (1, 1, 300), (3, 40, 1), (17, 9, 1000):
        for a in normal(rng, m, k), abs(normal(rng, m, k)):
            b, order = abs(normal(rng, k, n)), rng.permutation(k)
            for d in (
                softmma.matmul(a, b, arch, split_k=3, reduction="tree"),
                softmma.matmul(a[:, order], b[order], arch),
                a.astype(np.float32) @ b.astype(np.float32),
                a.astype(np.float64) @ b.astype(np.float64),
            ):
                assert_matches(softmma.convert(d, stored), a, b, arch)


def test_passes_c_wherever_it_joins(rng, ab, no_search):
    c = normal(rng, 20)
    sums = backwards(*ab)
    assert_matches(sums + c, *ab, "gfx942", c=c)
    assert_matches(0.3 * sums - 2 * c, *ab, "gfx942", c=c, alpha=0.3, beta=-2)
    assert_matches(sums, *ab, "gfx942", c=c * np.nan, beta=0)
    assert_matches(softmma.matmul(*ab, "gfx942", output_type="f16") + c, *ab, "gfx942", c=c)
    late = np.float16(sums * 0.3) + c
    assert_matches(late, *ab, "gfx942", c=c, scale_a=0.3)


def test_c_that_joins_late_excuses_no_more_than_its_rounding(rng, ab):
    c = normal(rng, 20)
    late = np.float16(backwards(*ab) * 0.3) + c
    late.view(np.uint16).flat[abs(late).argmax()] += 1
    fails("beyond its rounding", late, *ab, "gfx942", c=c, scale_a=0.3)


def test_passes_a_split_whose_sums_are_stored_as_in_cublas(rng):
    a, b = normal(rng, 16, 512), normal(rng, 512, 16)
    for reduction in "rounded", "in-place":
        d = softmma.matmul(a, b, "h100", split_k=2, reduction=reduction, output_type="f16")
        assert_matches(d, a, b, "h100")


@pytest.mark.parametrize("rounding", ["even", "cut", "away"])
def test_takes_any_rounding_to_tf32_unless_one_is_given(rng, rounding):
    a, b = normal(rng, 16, 64, dtype=np.float32), normal(rng, 64, 16, dtype=np.float32)
    a[0, 0] = 1 + 2**-11  # a tie
    d = softmma.matmul(a, b, "h100", type="tf32", input_rounding=rounding)
    assert_matches(d, a, b, "h100", type="tf32", exact=True)
    other = "even" if rounding != "even" else "away"
    fails("beyond its rounding", d, a, b, "h100", type="tf32", input_rounding=other)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_gpu_without_an_instruction_uses_multiply_adds(rng, no_search, dtype):
    a, b = normal(rng, 9, 70, dtype=dtype), normal(rng, 70, 9, dtype=dtype)
    assert_matches(a @ b, a, b, "gfx1100")


def test_takes_tensors_that_need_gradients_or_live_elsewhere(ab):
    class Remote:
        def __init__(self, tensor):
            self.cpu, self.detach = lambda: tensor.detach(), lambda: self

    a, b = (torch.from_numpy(x).bfloat16().requires_grad_() for x in ab)
    d = (a.float() @ b.float() * 2).bfloat16()
    assert_matches(d, a, Remote(b), "mi300x", alpha=torch.tensor(2.0))
    fails("", Remote(d), a, b, "mi300x")


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "place"),
    [
        ((2, 1, 5, 64), (3, 64, 6), "1, 2, 4, 5"),
        ((64,), (2, 64, 6), "1, 5"),
        ((5, 64), (64,), "4"),
    ],
)
def test_broadcasts_and_names_the_wrong_output(rng, a_shape, b_shape, place):
    a, b = normal(rng, *a_shape), normal(rng, *b_shape)
    d = a.astype(np.float32) @ b.astype(np.float32)
    c = normal(rng, *d.shape[-1:])
    d += c
    assert_matches(d, a, b, "gfx942", c=c)
    d.flat[-1] += 0.01
    fails(rf"1 of \d+ outputs .* result\[{place}\] is", d, a, b, "gfx942", c=c)


def test_takes_products_that_are_empty_or_scalar():
    ones = np.ones((3, 3), np.float16)
    assert_matches(ones[:0], ones[:0], ones, "gfx942")
    assert_matches(0 * ones, ones[:, :0], ones[:0], "gfx942")
    fails("9 of 9", ones, ones[:, :0], ones[:0], "gfx942")
    assert_matches(3.0, ones[0], ones[0], "gfx942")
    fails("result is 4", 4.0, ones[0], ones[0], "gfx942")


@pytest.mark.parametrize("arch", ["gfx942", "h100"])
def test_takes_scales_for_tensors_rows_and_columns(rng, ab, arch):
    a, b = (softmma.convert(x, "fp8", arch=arch) for x in ab)
    rows, columns, bias = (rng.random(size, np.float32) for size in (24, 20, 20))
    sums = backwards(a, b, arch)
    for scale_a, scale_b in (rows, columns), (rows[:, None], columns[None]), (0.3, columns[:1]):
        d = (sums * np.float32(scale_a).reshape(-1, 1) * scale_b + bias).astype(ml_dtypes.bfloat16)
        assert_matches(d, a, b, arch, scale_a=scale_a, scale_b=scale_b, c=bias)
    fails("column-factors", sums, a, b, arch, scale_b=columns + 1)


def test_takes_scaled_sums_that_atomics_add_in_16_bits(ab, no_search):
    a, b = (softmma.convert(50 * x, "e4m3_fnuz", saturate=True) for x in ab)
    d = np.zeros((24, 20), np.float16)
    for k in range(0, 200, 50):
        d += np.float16(softmma.matmul(a[:, k : k + 50], b[k : k + 50], "gfx942") * 1e-3)
    assert_matches(d, a, b, "gfx942", scale_a=1e-3, split_k=4, reduction="in-place")


def test_takes_block_scales(rng):
    a, b = (softmma.convert(normal(rng, *shape), "fp4") for shape in ((16, 80), (80, 16)))
    scales = {
        "scale_a": 2.0 ** rng.integers(-9, 9, (16, 3)),
        "scale_b": rng.integers(120, 130, (3, 16), np.uint8),
    }
    left = a.astype(float) * scales["scale_a"].repeat(32, 1)[:, :80]
    right = b.astype(float) * (2.0 ** (scales["scale_b"] - 127.0)).repeat(32, 0)[:80]
    assert_matches(np.float32(left @ right), a, b, "gfx950", **scales)
    fails("missing-k-tail", np.float32(left[:, :64] @ right[:64]), a, b, "gfx950", **scales)


def test_takes_sparse_products_and_arithmetics(ab):
    a, b = ab
    pruned = softmma.prune(a)
    assert_matches(backwards(pruned, b, "h100", sparse=True), a, b, "h100", prune="strip")
    hopper = softmma.Arithmetic.of("h100")
    assert_matches(backwards(a, b, "h100"), a, b, arithmetic=hopper)
    fails("on the arithmetic", backwards(pruned, b, "h100"), a, b, arithmetic=hopper)


def test_integers_must_be_equal(rng):
    a, b = whole(rng, 9, 99, dtype=np.int8), whole(rng, 99, 9, dtype=np.int8)
    d = a.astype(np.int64) @ b
    assert_matches(d, a, b, "gfx942")
    assert_matches(np.float16(d * 0.013 + 0.5), a, b, "gfx942", scale_a=0.013, c=0.5)
    d[4, 5] += 1
    fails(r"result\[4, 5\]", d, a, b, "gfx942")


def test_special_values_pass_only_where_they_are_due(ab):
    a, b = ab
    a[0, 0], a[1, 1], a[2] = np.inf, np.nan, 30000
    d = backwards(a, b)
    for saturate in False, True:
        with np.errstate(over="ignore"):
            stored = np.where(np.isinf(d), d, d.clip(-65504, 65504) if saturate else d).astype("f2")
        assert_matches(stored, a, b, "gfx942")
    for row, value in (0, -d[0, 3]), (1, 0), (2, np.inf), (3, np.nan):
        wrong = d.copy()
        wrong[row, 3] = value
        fails(rf"result\[{row}, 3\]", wrong, a, b, "gfx942")


def test_passes_float32_where_tf32_is_allowed(rng, no_search):
    a, b = normal(rng, 16, 64, dtype=np.float32), normal(rng, 64, 16, dtype=np.float32)
    for arch in "h100", "gfx942":
        assert_matches(a @ b, a, b, arch, type="tf32")


def test_outputs_that_repeat_name_no_other_gpu(no_search):
    """Their one value is a legal sum here, and by chance another GPU's too."""
    a, b = np.full((8, 64), 0.1, np.float16), np.full((64, 8), 0.1, np.float16)
    d = softmma.matmul(a, b, "v100", split_k=2)
    assert (d == softmma.matmul(a, b, "a100")).all()
    assert_matches(d, a, b, "v100")


# ---- What fails ----


@pytest.mark.parametrize("stored", [np.float32, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn])
def test_fails_a_dropped_last_k(ab, stored):
    a, b = ab
    d = backwards(a[:, :-1], b[:-1]).astype(stored)
    fails("identify says `missing-k-tail`", d, a, b, "gfx942")


def test_fails_one_last_place_of_one_output_in_a_large_matrix(rng):
    a, b = normal(rng, 300, 64), normal(rng, 64, 300)
    d = softmma.matmul(a, b, "gfx942", output_type="f16")
    d.view(np.uint16)[211, 7] += 1
    fails(r"1 of 90000 outputs .* result\[211, 7\]", d, a, b, "gfx942")


@pytest.mark.parametrize("value", [0, np.nan])
def test_fails_an_unwritten_matrix_of_a_batch(rng, value):
    a, b = normal(rng, 3, 16, 32), normal(rng, 32, 16)
    d = backwards(a, b)
    d[2] = value
    fails(r"^result\[2\] does not match .* `unwritten`", d, a, b, "gfx942")


def test_fails_a_wrong_shape_or_type(ab):
    d = backwards(*ab)
    fails(r"shape \(20, 24\), but the product has \(24, 20\)", d.T, *ab, "gfx942")
    fails("shape", d[None], *ab, "gfx942")
    fails("values that its output_type, f16, lacks", d, *ab, "gfx942", output_type="f16")


@pytest.mark.parametrize(
    ("stored", "less"),
    [
        (np.float32, {"type": "bf16"}),
        (np.float16, {"accumulator": "f16"}),
        (np.float32, {"output_type": "f16"}),
        (np.float16, {"slice_k": 32, "reduction": "in-place"}),
    ],
    ids=str,
)
def test_fails_less_precision_until_it_is_claimed(ab, stored, less):
    narrow = {"output_type": "f16"} if stored == np.float16 else {}
    d = softmma.matmul(*ab, "gfx942", **narrow, **less).astype(stored)
    keywords = ", ".join(f"{key}={value!r}" for key, value in less.items())
    fails(f"less precision than was claimed. .* pass {keywords}", d, *ab, "gfx942")
    assert_matches(d, *ab, "gfx942", **less)


def test_fails_tf32_for_float32_in_any_order(rng):
    a, b = normal(rng, 16, 99, dtype=np.float32), normal(rng, 99, 16, dtype=np.float32)
    fails("less precision.* type='[tx]f32'", backwards(a, b, type="tf32"), a, b, "gfx942")


def test_fails_outputs_that_are_cut_until_that_is_claimed(ab):
    d = softmma.convert(backwards(*ab), "bf16", rounding="cut")
    fails("`truncated-output`", d, *ab, "gfx942")
    assert_matches(d, *ab, "gfx942", output_rounding="cut")


def test_fails_the_very_bits_of_another_gpu(ab):
    fails("every bit of the product on gfx90a", softmma.matmul(*ab, "gfx90a"), *ab, "gfx942")


def test_fails_f16_sums_of_fp8_that_are_nearly_as_good_as_hoppers(ab):
    a, b = (softmma.convert(x, "e4m3") for x in ab)
    fails("accumulator='f16'", softmma.matmul(a, b, "h100", accumulator="f16"), a, b, "h100")


def test_flushed_inputs_excuse_only_their_own_outputs(ab):
    a, b = ab
    a[0] = 2**-20  # gfx90a reads them as zero.
    d = backwards(a, b, "gfx90a")
    assert_matches(d, a, b, "gfx90a")
    fails(r"result\[0, \d+\] is 0", d, a, b, "gfx942")
    d[5, 5] += 0.01
    fails(r"result\[5, 5\]", d, a, b, "gfx90a")


@pytest.mark.parametrize("summed_on", ["gfx90a", "native"])
def test_flushed_weights_hide_no_factor(rng, summed_on):
    a, b = (normal(rng, *shape) * np.float16(0.02) for shape in ((32, 256), (256, 32)))
    d = backwards(a, b, summed_on)
    assert_matches(d, a, b, "gfx90a")
    fails("a stray factor", d * np.float32(1.0001), a, b, "gfx90a")


@pytest.mark.parametrize("dtype", [np.int8, np.float16])
def test_whole_sums_have_no_slack(rng, dtype):
    a, b = (rng.integers(0, 127, shape).astype(dtype) for shape in ((8, 2048), (2048, 8)))
    d = np.float32(a.astype(np.int64) @ b.astype(np.int64))
    assert_matches(d, a, b, "gfx942")
    d[3, 3] += 1
    fails(r"1 of 64 outputs .* result\[3, 3\]", d, a, b, "gfx942")


def test_whole_sums_keep_their_slack_on_a_gpu_that_rounds_them(no_search):
    rng = np.random.default_rng(51)  # Its sums are exact in the orders that the allowance tries.
    a, b = (
        np.float16(rng.integers(-30, 30, shape) * (rng.random(shape) < 0.02))
        for shape in ((16, 64), (64, 16))
    )
    d = backwards(a, b, "gfx1100")
    assert (d % 1).any()
    assert_matches(d, a, b, "gfx1100")


def test_a_whole_sum_breaks_its_tie_to_even():
    a, b = np.float16([256, 3]), np.float16([1, 1])
    assert_matches(260.0, a, b, "gfx942", output_type="bf16")
    fails("result is 258", 258.0, a, b, "gfx942", output_type="bf16")


@pytest.mark.parametrize("clamp", [False, True])
def test_integers_wrap_or_saturate_only_as_claimed(rng, clamp):
    a, b = whole(rng, 9, 32, dtype=np.int8), whole(rng, 32, 9, dtype=np.int8)
    options = {"arch": "h100", "c": np.int32(2**31 - 2)}
    d = softmma.matmul(a, b, clamp=clamp, **options)
    assert_matches(d, a, b, clamp=clamp, **options)
    fails("lack the bits", d, a, b, clamp=not clamp, **options)


def test_exact_takes_no_dense_product_for_a_sparse_one(ab):
    a, b = softmma.prune(ab[0]), ab[1]
    fails("lack the bits", softmma.matmul(a, b, "h100"), a, b, "h100", sparse=True, exact=True)


# ---- What fails although coarse rounding could cover it ----


@pytest.fixture
def fp8(rng):
    """Hopper's sums of these err by several last places of f16."""
    return [softmma.convert(normal(rng, *shape), "e4m3") for shape in ((24, 1024), (1024, 24))]


@pytest.mark.parametrize("order", [{}, {"slice_k": 128}, {"accumulator": "f16"}], ids=str)
def test_fails_one_output_that_strays_from_an_order(fp8, order):
    d = softmma.matmul(*fp8, "h100", output_type="f16", **order)
    row, column = np.unravel_index(abs(d).argmax(), d.shape)
    d.view(np.uint16)[row, column] += 3
    pattern = rf"one order, but result\[{row}, {column}\]"
    fails(pattern, d, *fp8, "h100", accumulator=order.get("accumulator"))


def test_passes_one_tile_in_an_order_of_its_own(fp8, no_search):
    a, b = fp8
    d = softmma.matmul(a, b, "h100", output_type="f16")
    d[16:, 16:] = backwards(a[16:], b[:, 16:], "h100", output_type="f16")
    assert_matches(d, a, b, "h100")


@pytest.mark.parametrize(("multiply", "stored"), [(softmma.matmul, "f16"), (backwards, "bf16")])
def test_fails_coarse_sums_that_are_cut(fp8, multiply, stored):
    d = softmma.convert(multiply(*fp8, "h100", slice_k=128), stored, rounding="cut")
    fails("output_rounding='cut'", d, *fp8, "h100")
    assert_matches(d, *fp8, "h100", output_rounding="cut")


def test_fails_a_lost_term_that_is_smaller_than_the_bias_of_one_chain(rng):
    a, b = (softmma.convert(rng.random(shape), "e4m3") for shape in ((16, 1024), (1024, 16)))
    d = softmma.matmul(a[:, :-1], b[:-1], "h100", slice_k=128)
    fails("the term at k = 1023 taken 0 times", d, a, b, "h100")


@pytest.mark.parametrize(
    ("shape", "name"), [((), "a constant,"), ((20,), "each column"), ((24, 1), "each row")]
)
def test_fails_a_small_bias_in_an_accurate_kernel(rng, fp8, shape, name):
    a, b = fp8[0], fp8[1][:, :20]
    d = a.astype(np.float32) @ b.astype(np.float32)
    assert_matches(d, a, b, "h100")
    fails(name, d + np.float32(0.005) * np.sign(normal(rng, 1, *shape)[0]), a, b, "h100")


# ---- Extremes, and every bit ----


def test_huge_values_hide_nothing(rng):
    a, b = 1e200 * rng.standard_normal((8, 40)), rng.standard_normal((40, 8))
    fails("64 of 64", a @ b * (1 + 1e-9), a, b, "gfx942")


def test_fails_what_is_inconclusive(rng):
    a, b = (normal(rng, *shape, dtype=ml_dtypes.bfloat16) for shape in ((2, 600), (600, 2)))
    options = {"arch": "gfx1100", "accumulator": "bf16"}
    assert_matches(softmma.matmul(a, b, **options), a, b, **options)
    fails("`inconclusive`", backwards(a, b, **options), a, b, **options)


def test_exact_demands_every_bit(rng):
    a, b = normal(rng, 2, 16, 256), normal(rng, 256, 16)
    split = softmma.matmul(a, b, "gfx942", split_k=2)
    assert_matches(split, a, b, "gfx942", exact=True)
    assert_matches(split, a, b, "gfx942", exact=True, split_k=2)
    fails("order that was given.* slice_k=128", split, a, b, "gfx942", exact=True, k_order="rising")
    split.view(np.uint32)[1, 3, 3] ^= 1
    assert_matches(split, a, b, "gfx942")
    fails(r"^result\[1\] .* `rounding`", split, a, b, "gfx942", exact=True)


# ---- Around it ----


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"arch": None}, TypeError),
        ({"rtol": 0.1}, TypeError),
        ({"arch": "gfx9"}, ValueError),
        ({"c": np.ones(3)}, ValueError),
        ({"scale_a": np.ones(3)}, ValueError),
        ({"beta": 2}, ValueError),
    ],
    ids=str,
)
def test_a_wrong_call_is_no_failure_of_the_kernel(ab, options, error):
    with pytest.raises(error):
        assert_matches(backwards(*ab), *ab, **{"arch": "gfx942", **options})


def test_pytest_shows_none_of_its_frames(ab):
    with pytest.raises(AssertionError) as raised:
        assert_matches(0 * backwards(*ab), *ab, "gfx942")
    _, *its_own = (frame for frame, _ in traceback.walk_tb(raised.tb))
    assert [frame.f_locals["__tracebackhide__"] for frame in its_own] == [True]


def test_needs_no_assert_statement_and_neither_pytest_nor_pytorch():
    program = """
import sys, softmma
try:
    softmma.testing.assert_matches([[2.0]], [[1.0]], [[1.0]], "gfx942")
except AssertionError:
    print("failed", "pytest" in sys.modules, "torch" in sys.modules)
"""
    assert run_python("-O", "-c", program) == "failed False False\n"
