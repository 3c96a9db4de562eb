"""identify's verdicts where nothing matches: it names bugs, and leaves right results alone."""

import importlib.util

import ml_dtypes
import numpy as np
import pytest
from support import ROOT, normal

import softmma

bf16 = ml_dtypes.bfloat16
pytestmark = pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")


def operands(rng, m=32, n=32, k=512, dtype=bf16):
    return normal(rng, m, k, dtype=dtype), normal(rng, k, n, dtype=dtype)


def wide(a, b):
    return a.astype(float) @ b.astype(float)


def judge(a, b, d, arch="gfx942", **options):
    report = softmma.identify(a, b, d, arch, **options)
    assert report["bug"] == ("looks like a bug" in str(report))
    return report["verdict"], report["details"]


def in_bf16_steps(rng, a, b, step=16):
    """A bf16 accumulator, with k in an order that is not searched."""
    order = rng.permutation(len(b))
    total = np.zeros((len(a), b.shape[1]))
    for k in np.split(order, range(step, len(b), step)):
        total = (total + wide(a[:, k], b[k])).astype(bf16).astype(float)
    return total.astype(bf16)


# ---- Bugs ----


def times(a, k, factor):
    a = a.copy()
    a[:, k] *= factor
    return a


def swapped(a, first, second):
    a = a.copy()
    a[:, [first, second]] = a[:, [second, first]]
    return a


K_BUGS = [
    (lambda a: times(a, np.s_[128:144], 0), "skipped-k", {"k": [128, 143]}),
    (lambda a: times(a, np.s_[:1], 0), "skipped-k", {"k": [0, 0]}),
    (lambda a: times(a, np.s_[100:300], 0), "skipped-k", {"k": [100, 299]}),
    (lambda a: times(a, np.s_[63::64], 0), "skipped-k", {"k": [63, 63], "k_period": 64}),
    (lambda a: times(a, np.s_[-3:], 0), "missing-k-tail", {"k_summed": 509}),
    (lambda a: times(a, np.s_[32:40], 2), "repeated-k", {"k": [32, 39]}),
    (lambda a: times(a, np.s_[8:12], -1), "wrong-k", {"k": [8, 11], "factor": -1}),
    (lambda a: swapped(a, 5, 406), "swapped-k", {"k": [5, 406]}),
]


@pytest.mark.parametrize("accumulator", ["f32", "bf16"])
@pytest.mark.parametrize(("spoil", "verdict", "details"), K_BUGS)
def test_it_names_the_k(rng, accumulator, spoil, verdict, details):
    a, b = operands(rng)
    is_wide = accumulator == "f32"
    d = wide(spoil(a), b).astype(bf16) if is_wide else in_bf16_steps(rng, spoil(a), b)
    assert judge(a, b, d) == (verdict, details)


@pytest.mark.parametrize("spoil", [K_BUGS[0][0], K_BUGS[3][0], K_BUGS[-1][0]])
def test_a_mistake_at_some_k_is_reproduced(rng, spoil):
    a, b = operands(rng)
    report = softmma.identify(a, b, softmma.matmul(spoil(a), b, "gfx942"), "gfx942")
    assert not report
    assert report["equal_outputs"] == report["outputs"]


@pytest.mark.parametrize("output", [np.float32, bf16])
@pytest.mark.parametrize(
    ("spoil", "verdict", "details"),
    [
        (lambda d: d * 1.2, "scaled", {"factor": 1.2}),
        (lambda d: d * 0.99, "scaled", {"factor": 0.99}),
        (lambda d: -d, "scaled", {"factor": -1}),
        (lambda d: d + 0.5, "bias", {"bias": 0.5}),
        (lambda d: np.maximum(d, 0), "activation", {"factor": 0}),
        (lambda d: np.maximum(d, d / 10), "activation", {"factor": 0.1}),
    ],
)
def test_it_names_what_was_done_to_the_sums(rng, output, spoil, verdict, details):
    a, b = operands(rng, dtype=np.float32 if output == np.float32 else bf16)
    assert judge(a, b, spoil(wide(a, b)).astype(output)) == (verdict, details)


@pytest.mark.parametrize(("line", "shape"), [("row", (80, 1)), ("column", (1, 72))])
def test_it_gives_the_bias_or_factor_of_every_line(rng, line, shape):
    a, b = operands(rng, 80, 72, 128)
    amounts = rng.standard_normal(shape)
    verdict, details = judge(a, b, (wide(a, b) + amounts).astype(bf16))
    assert verdict == f"{line}-biases"
    np.testing.assert_allclose(details["biases"], amounts.ravel(), atol=0.02)
    verdict, details = judge(a, b, (wide(a, b) * (1 + amounts / 10)).astype(bf16))
    assert verdict == f"{line}-factors"
    np.testing.assert_allclose(details["factors"], 1 + amounts.ravel() / 10, atol=0.005)


@pytest.mark.parametrize(("alpha", "beta"), [(1, 0), (1, 2), (1.5, 1)])
def test_it_tells_a_factor_on_c_from_one_on_the_product(rng, alpha, beta):
    a, b = operands(rng)
    c = normal(rng, 32, 32, dtype=np.float32)
    d = (alpha * wide(a, b) + beta * c).astype(bf16)
    expected = ("wrong-c", {"factor": beta}) if alpha == 1 else ("scaled", {"factor": alpha})
    assert judge(a, b, d, c=c) == expected


@pytest.mark.parametrize("wrong", [5, np.nan, np.inf])
def test_one_wrong_output_stands_out_from_a_narrow_accumulator(rng, wrong):
    a, b = operands(rng, 96, 96)
    d = in_bf16_steps(rng, a, b)
    d[70, 3] += wrong
    assert judge(a, b, d) == ("bad-tile", {"wrong_outputs": 1, "rows": [70, 70], "cols": [3, 3]})


def test_misread_values_at_many_k_are_no_rounding(rng):
    a, b = operands(rng, 64, 64, 2048)
    x = a.astype(float)
    x[:, rng.choice(2048, 24)] += rng.normal(0, 0.1, (64, 24))
    report = softmma.identify(a, b, wide(x, b).astype(bf16), "gfx942")
    assert report["verdict"] == "unexplained"
    assert "errors of different rows go together" in str(report)


def test_a_bug_is_named_where_the_architecture_takes_no_float32(rng):
    a, b = operands(rng, dtype=np.float32)
    assert judge(a, b, (3 * wide(a, b)).astype(np.float32), "gfx1100")[0] == "scaled"


@pytest.mark.parametrize("size", [1e-150, 1, 1e150])
def test_float64_is_judged_at_any_size(rng, size):
    a, b = (x * size for x in operands(rng, k=100, dtype=float))
    order = rng.permutation(100)
    d = a[:, order] @ b[order]
    assert judge(a, b, d, "sm_90") == ("rounding", {})
    assert judge(a, b, d * 1.000001, "sm_90") == ("scaled", {"factor": 1.000001})


def test_integers_are_exact_or_a_bug(rng):
    a, b = (rng.integers(-100, 100, shape, np.int8) for shape in ((16, 64), (64, 16)))
    d = wide(a, b).astype(np.int32)
    assert judge(a, b, d + 1) == ("bias", {"bias": 1})
    assert judge(a, b, wide(times(a, 7, 0), b).astype(np.int32)) == ("skipped-k", {"k": [7, 7]})
    d[3, 4] += 1
    assert judge(a, b, d) == ("bad-tile", {"wrong_outputs": 1, "rows": [3, 3], "cols": [4, 4]})


@pytest.mark.parametrize("arch", [None, "gfx942"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize(
    ("a_size", "b_size", "blank"),
    [(1, 0.02, 0), (1, 1, 0), (1e-3, 1e-3, 0), (200, 200, np.nan), (1, 1, np.nan), (1, 1, -4.3e8)],
)
def test_a_blank_d_is_no_product_of_vanished_inputs(rng, arch, dtype, a_size, b_size, blank):
    a, b = operands(rng, k=256, dtype=np.float32)
    a, b = (a * a_size).astype(dtype), (b * b_size).astype(dtype)
    assert judge(a, b, np.full((32, 32), blank, np.float32), arch) == ("unwritten", {})


def test_a_d_that_is_still_c_is_unwritten(rng):
    a, b = operands(rng, k=256, dtype=np.float16)
    c = normal(rng, 32, 32, dtype=np.float32)
    assert judge(a, b / 50, c, None, c=c) == ("unwritten", {})


@pytest.mark.parametrize("dtype", [np.float16, bf16, np.float32])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, ("unwritten", {})),
        (1008, ("missing-k-tail", {"k_summed": 1008})),
        (2048, ("scaled", {"factor": 2})),
        (-1024, ("scaled", {"factor": -1})),
    ],
)
def test_a_wrong_sum_of_ones_is_a_bug(dtype, value, expected):
    a = np.ones((32, 1024), dtype)
    assert judge(a, a.T, np.full((32, 32), value, np.float32)) == expected


@pytest.mark.parametrize("k", [256, 4096])
@pytest.mark.parametrize("cast", [np.rint, np.trunc, np.floor])
def test_a_cast_to_integers_is_no_narrow_accumulator(rng, k, cast):
    a, b = operands(rng, k=k)
    assert softmma.identify(a, b, cast(wide(a, b)).astype(np.float32), "gfx942")["bug"]


@pytest.mark.parametrize("output", [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2])
def test_a_bug_shows_through_fp8_outputs(rng, output):
    a, b = operands(rng)
    d = wide(times(a, np.s_[64:96], 0), b).astype(output).astype(np.float32)
    assert judge(a, b, d) == ("skipped-k", {"k": [64, 95]})


# ---- Right results, and data that cannot tell ----


@pytest.mark.parametrize("output", ["e4m3fn", "e5m2", "e4m3fnuz"])
def test_fp8_outputs_may_be_saved_as_float32(rng, output):
    a, b = operands(rng)
    d = softmma.matmul(a, b, "gfx942").astype(getattr(ml_dtypes, f"float8_{output}"))
    assert judge(a, b, d.astype(np.float32)) == ("match", {})


def test_outputs_that_saturate_are_no_bad_tile(rng):
    a, b = (60 * x for x in operands(rng, k=128, dtype=np.float16))
    d = (a.astype(np.float32) @ b.astype(np.float32)).clip(-65504, 65504).astype(np.float16)
    assert (np.abs(d) == 65504).sum() > 50
    assert not softmma.identify(a, b, d, "gfx942")["bug"]
    d[np.abs(d) == 65504] *= -1
    assert softmma.identify(a, b, d, "gfx942")["bug"]


def test_it_finds_an_accumulator_that_saturates(rng):
    a, b = (60 * x for x in operands(rng, k=128, dtype=np.float16))
    cases = [(a, b, None, "f16", "fp16_ovfl")]
    a, b = (rng.integers(-100, 100, shape, np.int8) for shape in ((16, 64), (64, 16)))
    cases.append((a, b, np.full((16, 16), 2**31 - 5000, np.int32), None, "clamp"))
    for a, b, c, accumulator, flag in cases:
        d = softmma.matmul(a, b, "gfx1201", c=c, accumulator=accumulator, **{flag: True})
        match = softmma.identify(a, b, d, "gfx1201", c=c)["matches"][0]
        assert match["options"][flag] is True
        again = eval(match["command"], {"softmma": softmma, "a": a, "b": b, "c": c})
        assert again.tobytes() == d.tobytes()


@pytest.mark.parametrize("output", [np.float32, None])
@pytest.mark.parametrize("dtype", [np.float16, bf16])
def test_products_may_be_rounded_before_a_wide_sum(rng, dtype, output):
    a, b = operands(rng, dtype=dtype)
    d = (a[:, :, None] * b).astype(np.float32).sum(1).astype(output or dtype)
    assert not softmma.identify(a, b, d, "gfx942")["bug"]


@pytest.mark.parametrize("output", [np.float32, bf16])
def test_c_may_be_narrowed(rng, output):
    a, b = operands(rng, k=64)
    c = 8 * normal(rng, 32, 32, dtype=np.float32)
    d = (wide(a, b) + c.astype(bf16).astype(float)).astype(output)
    assert not softmma.identify(a, b, d, "gfx942", c=c)["bug"]


def test_noise_is_not_taken_for_rounded_products(rng):
    a, b = operands(rng)
    d = wide(a, b) + rng.normal(0, 0.03, (32, 32))
    assert judge(a, b, d.astype(np.float32))[0] == "unexplained"


@pytest.mark.parametrize("step", [1, 16])
def test_a_narrow_accumulator_is_coarse_rounding(rng, step):
    a, b = operands(rng, 48, 48, 256)
    assert judge(a, b, in_bf16_steps(rng, a, b, step)) == ("coarse-rounding", {})


@pytest.mark.parametrize("arch", ["gfx1100", "sm_80"])
def test_an_adder_that_truncates_is_no_factor(rng, arch):
    a, b = (np.abs(x) for x in operands(rng, dtype=np.float16))
    order = rng.permutation(len(b))
    d = softmma.matmul(a[:, order], b[order], arch)
    assert (d < wide(a, b)).mean() > 0.9
    assert judge(a, b, d, "gfx942") == ("rounding", {})


def test_a_sum_that_stalls_is_no_missing_tail(rng):
    a, b = (np.abs(x) for x in operands(rng, 16, 16, 1500))
    d = in_bf16_steps(rng, a, b, 1)
    assert (d < 0.8 * wide(a, b)).all()
    assert judge(a, b, d) == ("inconclusive", {"reason": "large-error"})


def test_few_outputs_cannot_clear_a_coarse_result(rng):
    a, b = operands(rng, 1, 16)
    d = (wide(a, b) + rng.normal(0, 0.3, 16)).astype(bf16)
    assert judge(a, b, d) == ("inconclusive", {"reason": "few-outputs"})


def test_equal_rows_with_equal_errors_are_no_pattern(rng):
    a, b = operands(rng, 1, 32)
    a = np.repeat(a, 32, 0)
    assert judge(a, b, in_bf16_steps(rng, a, b)) == (
        "inconclusive",
        {"reason": "degenerate-inputs"},
    )


@pytest.mark.parametrize("value", [0.1, 0.7])
def test_constant_inputs_show_no_missing_tail(value):
    a = np.full((32, 128), value, bf16)
    d = np.add.accumulate(a[:, :, None] * a.T, 1)[:, -1]
    assert not softmma.identify(a, a.T, d, "gfx1201")["bug"]


def test_terms_that_underflow_in_f16_are_no_factor(rng):
    a, b = (x / 10000 for x in operands(rng, dtype=np.float16))
    d = np.add.accumulate(a[:, :, None] * b, 1)[:, -1]
    assert not softmma.identify(a, b, d, "sm_80")["bug"]


def test_float32_as_sums_of_two_bf16_is_no_bug(rng):
    a, b = (np.abs(x) for x in operands(rng, k=32, dtype=np.float32))
    (a_high, a_low), (b_high, b_low) = (
        (x.astype(bf16), (x - x.astype(bf16)).astype(bf16)) for x in (a, b)
    )
    d = wide(a_high, b_high) + wide(a_high, b_low) + wide(a_low, b_high)
    assert judge(a, b, d.astype(np.float32)) == ("coarse-rounding", {})


# ---- Narrowed inputs ----


@pytest.mark.parametrize(("type", "dropped"), [("xf32", 13), ("bf16", 16)])
@pytest.mark.parametrize("rounding", ["cut", "away"])
def test_it_finds_how_float32_was_narrowed(rng, type, dropped, rounding):
    a, b = operands(rng, dtype=np.float32)
    a[0, 0] = 1 + 2.0 ** (dropped - 24)  # a tie
    half = 1 << dropped - 1 if rounding == "away" else 0
    x, y = ((m.view("u4") + half >> dropped << dropped).view("f4") for m in (a, b))
    d = softmma.matmul(x, y, "sm_80", type=type)
    matches = softmma.identify(a, b, d, "sm_80")["matches"]
    assert {match["options"]["input_rounding"] for match in matches} == {rounding}
    for match in matches:
        assert softmma.matmul(a, b, **match["options"]).tobytes() == d.tobytes()
        assert eval(match["command"], {"softmma": softmma, "a": a, "b": b}).tobytes() == d.tobytes()


@pytest.mark.parametrize("types", [("e4m3", "e5m2"), ("e5m2", "e4m3")])
def test_a_and_b_may_be_narrowed_to_different_types(rng, types):
    a, b = operands(rng, dtype=np.float32)
    d = softmma.matmul(a, b, "gfx1201", type_a=types[0], type_b=types[1])
    match = softmma.identify(a, b, d, "gfx1201")["matches"][0]
    assert (match["a"], match["b"]) == types


def test_f16_times_bf16_is_no_bug(rng):
    a, b = operands(rng, dtype=np.float32)
    d = wide(a.astype(np.float16), b.astype(bf16)).astype(np.float32)
    assert not softmma.identify(a, b, d, "gfx942")["bug"]


# ---- A sample of what scripts/identify-rates.py measures ----


@pytest.fixture(scope="module")
def plants():
    spec = importlib.util.spec_from_file_location("plants", ROOT / "scripts/identify_plants.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_planted_bugs_are_caught(plants):
    assert sum(plants.wrong_plant(seed).identify()["bug"] for seed in range(20)) >= 19


def test_right_products_are_not_accused(plants):
    assert [seed for seed in range(20) if plants.right_plant(seed).identify()["bug"]] == []
