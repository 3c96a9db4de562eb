"""How inputs are rounded, and what is said of those that do not fit."""

import warnings

import ml_dtypes
import numpy as np
import pytest
from support import normal, same_bits

import softmma

# What to add to an f32 word before its low 13 bits are dropped.
CARRIES = {
    "cut": lambda bits: 0,
    "even": lambda bits: 0xFFF + (bits >> 13 & 1),
    "away": lambda bits: 0x1000,
}


def as_xf32(values, rounding):
    bits = values.view(np.uint32)
    return (bits + CARRIES[rounding](bits) & 0xFFFFE000).view(np.float32)


def with_many_ties(rng, *shape):
    return (normal(rng, *shape, dtype=np.float32).view(np.uint32) & 0xFFFFF800).view(np.float32)


@pytest.mark.parametrize("rounding", CARRIES)
def test_each_rounding_of_float32(rng, rounding):
    a, b = with_many_ties(rng, 8, 32), with_many_ties(rng, 32, 8)
    assert same_bits(softmma.convert(a, "xf32", rounding=rounding), as_xf32(a, rounding))
    expected = softmma.matmul(as_xf32(a, rounding), as_xf32(b, rounding), "gfx942", type="xf32")
    named = softmma.default_instruction("gfx942", "xf32").name
    for how in {"type": "xf32"}, {"instruction": named}:
        assert same_bits(softmma.matmul(a, b, "gfx942", input_rounding=rounding, **how), expected)
        explained = softmma.explain(a, b, "gfx942", input_rounding=rounding, **how)
        assert explained["result"] == expected[0, 0]


def test_a_rounding_must_be_known_and_agree_with_itself():
    x = np.ones((2, 2), np.float32)
    with pytest.raises(ValueError, match="choose from even, cut, away"):
        softmma.matmul(x, x, "gfx942", type="f16", input_rounding="up")
    with pytest.raises(ValueError, match="contradicts"):
        softmma.convert(x, "f16", rounding="away", toward_zero=True)


def lost_by_ml_dtypes(values, dtype):
    with np.errstate(over="ignore", invalid="ignore"):
        return np.isfinite(values) & ~np.isfinite(values.astype(dtype).astype(np.float32))


@pytest.mark.parametrize("name", ["f16", "e4m3", "e5m2", "e4m3_fnuz", "e5m2_fnuz"])
def test_counts_exactly_the_values_that_overflow(name):
    values = np.arange(0, 2**32, 2**12, dtype=np.uint32).view(np.float32)
    values = values[np.isfinite(values)]
    count = lost_by_ml_dtypes(values, softmma.convert([0.0], name).dtype).sum()
    with pytest.warns(softmma.RangeWarning, match=f"to {name}: {count} of {values.size} ") as said:
        softmma.convert(values, name)
    assert [each.filename for each in said] == [__file__]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "rounding", "fits", "too_much", "limit"),
    [
        ("e4m3", "even", 464, 465, 448),
        ("e4m3", "away", 463, 464, 448),
        ("e4m3", "cut", -479, -480, -448),
        ("e4m3", "even", np.nan, np.inf, 448),
        ("f16", "cut", np.inf, 65536, 65504),
        ("bf16", "even", 3.39e38, 1e300, float.fromhex("0x1.fep127")),
        ("fp4", "even", 6.9, 7, 6),
        ("i8", "even", -128.5, 127.5, 127),
        ("u8", "even", -0.5, -1, 0),
        ("i32", "cut", 2**31 - 0.5, 2**31, 2**31 - 1),
    ],
)
def test_the_edge_of_a_range(name, rounding, fits, too_much, limit):
    softmma.convert([fits], name, rounding=rounding)
    with pytest.warns(softmma.RangeWarning, match="1 of 2 .*saturate=True"):
        softmma.convert([fits, too_much], name, rounding=rounding)
    assert float(softmma.convert([too_much], name, rounding=rounding, saturate=True)[0]) == limit


@pytest.mark.parametrize("name", ["fp4", "i8"])
def test_saturation_does_not_hide_a_nan(name):
    with pytest.warns(softmma.RangeWarning, match="1 of 2 values are NaN"):
        softmma.convert([np.nan, 1000], name, saturate=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float64, np.float16, np.int64, ml_dtypes.float8_e4m3fn])
def test_no_function_loses_an_input_in_silence(dtype):
    a, b = np.full((1, 32), 288).astype(dtype), np.ones((32, 1), np.float32)
    d = np.float32([[32 * 240]])
    calls = [
        lambda **more: softmma.matmul(a, b, "gfx942", type="fp8", **more) == d,
        lambda **more: softmma.explain(a, b, "gfx942", type="fp8", **more)["result"] == d,
        lambda **more: softmma.identify(a, b, d, "gfx942", type="fp8", **more),
        lambda **more: softmma.compare(a, b, "gfx942", type="fp8", **more)["archs"][0][
            "correctly_rounded"
        ],
    ]
    for call in calls:
        with pytest.warns(softmma.RangeWarning, match="32 "):
            assert not call()
        assert call(saturate=True)


@pytest.mark.filterwarnings("error", "ignore::softmma.AssumedWarning")
@pytest.mark.parametrize(
    ("dtype", "options", "c", "limit"),
    [
        (np.float16, {"accumulator": "f16"}, np.float32(1e5), 65504),
        (np.float16, {"beta": 1}, 1e300, np.finfo(np.float32).max),
        (np.int8, {}, 2**40, 2**31 - 1),
    ],
)
def test_c_must_fit_the_accumulator(dtype, options, c, limit):
    zero = np.zeros((1, 1), dtype)
    for function in softmma.matmul, softmma.explain:
        with pytest.warns(softmma.RangeWarning, match="converting c"):
            function(zero, zero, "sm_80", c=c, **options)
    assert softmma.matmul(zero, zero, "sm_80", c=c, saturate=True, **options) == limit


def test_alpha_must_fit_the_accumulator():
    x = np.ones((1, 1), np.float16)
    with pytest.raises(ValueError, match=r"alpha is 100000.*f16"):
        softmma.matmul(x, x, "sm_80", accumulator="f16", alpha=1e5)


def test_masked_values_are_not_multiplied():
    x = np.ma.masked_greater([[1.0, 9.0]], 5)
    with pytest.raises(TypeError, match="masked"):
        softmma.matmul(x, x.T, "gfx942")


def figures(report):
    return {row["arch"]: {**row, "equal_bits": None} for row in report["archs"]}


@pytest.mark.filterwarnings("ignore::softmma.RangeWarning", "ignore::softmma.AssumedWarning")
@pytest.mark.parametrize(
    "options",
    [
        {"type": "fp8"},
        {"type": "e4m3"},
        {"type_a": "fp8", "type_b": "bf8", "saturate": True},
        {"type": "f16", "output_type": "fp8"},
    ],
)
@pytest.mark.parametrize("scale", [0.01, 100])
def test_an_architectures_figures_do_not_depend_on_the_others(rng, options, scale):
    a, b = normal(rng, 16, 128, dtype=np.float32) * scale, normal(rng, 128, 16, dtype=np.float32)
    archs = ["sm_90", "gfx942", "gfx1201"]
    alone = {arch: figures(softmma.compare(a, b, arch, **options))[arch] for arch in archs}
    for order in archs, archs[1:] + archs[:1]:
        assert figures(softmma.compare(a, b, order, **options)) == alone
    assert figures(softmma.compare(a, b, **options))["gfx942"] == alone["gfx942"]


@pytest.mark.filterwarnings("error", "ignore::softmma.AssumedWarning")
def test_each_architecture_rounds_the_original_values_to_its_own_fp8(rng):
    a, b = normal(rng, 16, 128, dtype=np.float32) / 100, normal(rng, 128, 16, dtype=np.float32)
    a[0, 0] = 1000
    report = softmma.compare(a, b, ["sm_90", "gfx942"], type="fp8", saturate=True)
    assert "fp8 by fp8" in str(report)
    encodings = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz
    for row, dtype in zip(report["archs"], encodings, strict=True):
        limit = float(ml_dtypes.finfo(dtype).max)
        x, y = a.clip(max=limit).astype(dtype), b.astype(dtype)
        exact = (x.astype(float) @ y.astype(float)).astype(np.float32)
        assert row["correctly_rounded"] == np.mean(softmma.matmul(x, y, row["arch"]) == exact)
        assert (row["overflowed_inputs"], row["recoded_inputs"]) == (1, 0)
        worst = eval(row["worst"]["command"], {"softmma": softmma, "a": a, "b": b})
        assert abs(worst["error_ulps"]) == pytest.approx(row["max_ulps"], abs=0.01)


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
@pytest.mark.parametrize("type", [None, "fp8", "e4m3"])
def test_compare_shows_what_ocp_data_loses_as_fnuz(type):
    a = np.array([[448, 256], [240, -0.0]], ml_dtypes.float8_e4m3fn)
    b = np.ones((2, 1), ml_dtypes.float8_e4m3fn)
    with pytest.warns(softmma.RangeWarning, match="gfx942, 2 inputs"):
        report = softmma.compare(a, b, ["gfx942", "gfx1201"], type=type)
    keys = "overflowed_inputs", "unsigned_zeros", "overflows", "correctly_rounded"
    assert [[row[key] for key in keys] for row in report["archs"]] == [[2, 1, 1, 0.5], [0, 0, 0, 1]]
    for text in str(report), report.html:
        assert "On gfx942, 2 inputs are beyond" in text


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
@pytest.mark.parametrize(("arch", "type"), [("gfx942", "i8"), ("gfx950", "fp4"), ("sm_80", "f16")])
def test_compare_never_calls_a_lost_input_correct(arch, type):
    with pytest.warns(softmma.RangeWarning):
        (row,) = softmma.compare([[1e6]], [[1.0]], arch, type=type)["archs"]
    assert (row["overflowed_inputs"], row["correctly_rounded"]) == (1, 0)


@pytest.mark.parametrize(("format", "disguise"), [("bf16", "i2"), ("f16", "u2"), ("e4m3", "u1")])
def test_bit_patterns_are_not_taken_for_numbers(rng, format, disguise):
    real = softmma.convert(rng.standard_normal((16, 16)), format)
    bits = real.view(disguise)
    for call in (softmma.matmul, softmma.compare, softmma.explain):
        with pytest.raises(ValueError, match=r"a\.view"):
            call(bits, real, "h100", type=format)
    if real.itemsize == 2:
        with pytest.raises(ValueError, match=r"c\.view"):
            softmma.matmul(real, real, "h100", c=bits)
    whole = rng.integers(0, 8, (16, 16)).astype(disguise)
    assert (softmma.matmul(whole, whole, "h100", type=format) == whole.astype(int) @ whole).all()


def test_byte_scales_are_not_guessed():
    x, ones = softmma.convert(np.ones((1, 32)), "e4m3"), np.ones((1, 1), np.uint8)
    with pytest.raises(ValueError, match=r"over 2\^-126"):
        softmma.matmul(x, x.T, "b200", scale_a=ones)
    assert softmma.matmul(x, x.T, "b200", scale_a=ones.view(ml_dtypes.float8_e8m0fnu)) == 2**-121


@pytest.mark.parametrize(("format", "size"), [("fp8", 1e-4), ("f16", 1e-9), ("i8", 0.1)])
def test_inputs_that_vanish_are_told(rng, format, size):
    a, b = rng.standard_normal((2, 32, 32))
    with pytest.warns(softmma.RangeWarning, match="too small"):
        softmma.matmul(a * size, b, "mi300x", type=format)
    with warnings.catch_warnings(action="error"):
        softmma.matmul(a, b, "mi300x", type=format)


def test_compare_measures_against_the_inputs_that_vanished(rng):
    a, b = rng.standard_normal((2, 32, 32))
    with pytest.warns(softmma.RangeWarning, match="too small"):
        (row,) = softmma.compare(a * 1e-4, b, "mi300x", type="fp8")["archs"]
    assert row["vanished_inputs"] == a.size
    assert row["correctly_rounded"] == 0


def test_what_the_end_of_a_product_loses_is_told():
    x = np.full((1, 1), 300, np.float16)
    with pytest.warns(softmma.RangeWarning, match="1 outputs"):
        assert softmma.matmul(x, x, "h100", output_type="f16") == np.inf
    with pytest.raises(ValueError, match="alpha"):
        softmma.matmul(x, x, "h100", accumulator="f16", alpha=1e-8)


def test_the_analyses_take_input_rounding(rng):
    a, b = rng.standard_normal((2, 16, 16)).astype(np.float32)
    cut = {"type": "f16", "input_rounding": "cut"}
    assert softmma.identify(a, b, softmma.matmul(a, b, "h100", **cut), "h100", **cut)["matches"]
    given = (softmma.convert(x, "f16", rounding="cut") for x in (a, b))
    rows = softmma.compare(a, b, "h100", **cut)["archs"], softmma.compare(*given, "h100")["archs"]
    assert rows[0][0]["max_ulps"] == rows[1][0]["max_ulps"]
