"""Arithmetics as values, and the built-in ones printed and given back."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest
from support import normal, same_bits

import softmma
from softmma import Arithmetic

pytestmark = pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")

ARCHS = [arch.name for arch in softmma.architectures()]

# 1 + 2^-10 + 2^-20, of which an arithmetic that keeps fewer than 20 bits loses the last.
ROW = np.array([[1, 2**-5, 2**-10]], np.float16)
WHOLE, CUT = 1 + 2**-10 + 2**-20, 1 + 2**-10


def drawn(rng, shape, format):
    if format[0] in "iu":
        return softmma.convert(rng.integers(-8, 200, shape), format, saturate=True)
    values = rng.standard_normal(shape) * 2.0 ** rng.integers(-9, 3, shape)
    return softmma.convert(values, format, saturate=True)


def drawn_product(rng, arithmetic, k=200):
    """The arguments of a product in this arithmetic's formats."""
    x = arithmetic.constants
    options = {"type_a": x["a"], "type_b": x["b"]}
    if "scale" in x:
        blocks = -(-k // x["scale_block"])
        for name, shape in (("scale_a", (3, blocks)), ("scale_b", (blocks, 4))):
            options[name] = softmma.convert(rng.uniform(0.1, 9, shape), x["scale"])
    return drawn(rng, (3, k), x["a"]), drawn(rng, (k, 4), x["b"]), options


def dense_instructions(arch):
    return [each for each in softmma.instructions(arch) if not each.sparse]


@pytest.mark.parametrize("arch", ARCHS)
def test_printed_arithmetics_give_the_built_in_bits(rng, arch):
    card = Arithmetic(str(Arithmetic.of(arch)))
    for instruction in dense_instructions(arch):
        name = instruction.name
        own = Arithmetic.of(arch, instruction=name)
        for pair in own:
            a, b, options = drawn_product(rng, pair)
            expected = softmma.matmul(a, b, arch, instruction=name, **options)
            for given in ({"arithmetic": own}, {"arithmetic": card, "instruction": name}):
                assert same_bits(softmma.matmul(a, b, **given, **options), expected), name
            if instruction.blocks == 1:  # The file has the architecture's defaults too.
                options["accumulator"] = instruction.d
                usual = softmma.matmul(a, b, arch, **options)
                assert same_bits(softmma.matmul(a, b, arithmetic=card, **options), usual), name


@pytest.mark.parametrize("arch", ["b200", "sm_120"])
def test_a_whole_card_takes_the_default_for_each_pair(rng, arch):
    """Its instructions for MXFP4 agree until the scales are far apart."""
    a, b = drawn(rng, (16, 256), "e2m1"), drawn(rng, (256, 16), "e2m1")
    scales = {
        name: 2.0 ** rng.integers(-14, 14, shape)
        for name, shape in (("scale_a", (16, 8)), ("scale_b", (8, 16)))
    }
    expected = softmma.matmul(a, b, arch, **scales)
    assert same_bits(softmma.matmul(a, b, arithmetic=Arithmetic.of(arch), **scales), expected)


def test_an_instruction_lends_its_length(rng):
    a, b = drawn(rng, (8, 200), "f16"), drawn(rng, (200, 8), "f16")
    mine = Arithmetic.of("h100", "f16").replace(name="mine")
    short = {"instruction": "mma.m16n8k8.f32.f16.f16.f32"}
    expected = softmma.matmul(a, b, "h100", **short)
    assert same_bits(softmma.matmul(a, b, arithmetic=mine, **short), expected)
    assert not same_bits(softmma.matmul(a, b, arithmetic=mine), expected)


def test_what_is_not_text_or_one_value_is_refused(tmp_path):
    with pytest.raises(TypeError, match=r"Arithmetic\.load"):
        Arithmetic(tmp_path)
    with pytest.raises(TypeError, match="one value"):
        Arithmetic.of("h100", "f16").replace(a=["f16", "bf16"])


def exact_output(a, b, options):
    k = len(b)
    row, col = a[0].astype(np.float64), b[:, 0].astype(np.float64)
    if "scale_a" in options:
        block = 16 if options["scale_a"].shape[1] > -(-k // 32) else 32
        row = row * options["scale_a"][0].astype(np.float64).repeat(block)[:k]
        col = col * options["scale_b"][:, 0].astype(np.float64).repeat(block)[:k]
    return float(sum(Fraction(x) * Fraction(y) for x, y in zip(row, col, strict=True)))


def check_explanation(a, b, options, **how):
    report = softmma.explain(a, b, **how, **options)
    assert report["result"] == softmma.matmul(a, b, **how, **options)[0, 0]
    assert report["exact"] == exact_output(a, b, options)
    errors = sum(step["error"] for step in report["steps"])
    assert errors == pytest.approx(report["error"], rel=1e-6, abs=1e-20)


@pytest.mark.parametrize("arch", ARCHS)
def test_explain_is_exact_on_every_instruction(rng, arch):
    for instruction in dense_instructions(arch):
        *_, pair = Arithmetic.of(arch, instruction=instruction.name)
        check_explanation(*drawn_product(rng, pair, k=70), arch=arch, instruction=instruction.name)


def test_explain_scales_a_factor_that_is_flushed(rng):
    flushing = Arithmetic.of("b200", "fp4", scale_type="e4m3").replace(subnormal_inputs="zero")
    check_explanation(*drawn_product(rng, flushing), arithmetic=flushing)


def test_a_changed_constant_changes_the_bits():
    hopper = Arithmetic.of("h100", "f16")
    short = hopper.replace(name="short", product_bits=19)
    assert softmma.matmul(ROW, ROW.T, arithmetic=hopper) == WHOLE
    assert softmma.matmul(ROW, ROW.T, arithmetic=short) == CUT
    assert (short.name, short.constants["product_bits"]) == ("short", 19)
    assert hopper.constants["product_bits"] == 25
    assert short != hopper
    assert short.replace(product_bits=25) == hopper


def test_constants_go_both_ways():
    x = Arithmetic.of("gfx1201", "f16", accumulator="f16")
    assert x.replace(**x.constants) == x
    changed = x.replace(nan=0x7E01, saturate=True, a=np.float16, b="bfloat16", c_dropped=None)
    assert changed.constants == {
        **x.constants,
        "nan": 0x7E01,
        "saturate": "yes",
        "b": "bf16",
        "c_dropped": "never",
    }


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"colour": 1}, "^an arithmetic has no constant 'colour'"),
        ({"group": 3}, "^group is 3"),
        ({"name": "two words"}, "one name"),
        ({"rounding": "floor\nsaturate yes"}, "cannot be"),
    ],
)
def test_a_bad_change_is_refused(change, words):
    with pytest.raises(ValueError, match=words):
        Arithmetic.of("h100", "f16").replace(**change)


@pytest.mark.parametrize("formats", [(), ("fp8", "bf8")])
def test_it_is_a_value(tmp_path, formats):
    x = Arithmetic.of("gfx950", *formats)
    x.save(tmp_path / "x.txt")
    same = [Arithmetic.load(tmp_path / "x.txt"), pickle.loads(pickle.dumps(x)), copy.deepcopy(x)]
    assert {x, *same, x.replace(), Arithmetic(str(x))} == {x}
    assert x != Arithmetic.of("sm_120", *formats)


def test_the_first_that_fits_is_chosen_unless_one_is_named():
    hopper = Arithmetic.of("h100", "f16")
    half = Arithmetic.of("h100", "f16", accumulator="f16")
    several = Arithmetic(f"{half}{hopper.replace(name='short', product_bits=19)}{hopper}")
    assert softmma.matmul(ROW, ROW.T, arithmetic=several) == CUT
    assert softmma.matmul(ROW, ROW.T, arithmetic=several, instruction=hopper.name) == WHOLE
    assert softmma.matmul(ROW, ROW.T, arithmetic=several, accumulator="f16").dtype == np.float16
    with pytest.raises(ValueError, match="'shrot' names neither"):
        softmma.matmul(ROW, ROW.T, arithmetic=several, instruction="shrot")
    with pytest.raises(softmma.UnsupportedError, match="it has f16 by f16 into f16, f16 by f16"):
        softmma.matmul(ROW, ROW.T, arithmetic=several, type="bf16")


def test_a_sole_format_goes_without_saying_but_rounds_nothing():
    f16, xf32 = Arithmetic.of("h100", "f16"), Arithmetic.of("h100", "tf32")
    odd, one = np.float32([[1 + 3 * 2**-12]]), np.float32([[1]])
    assert softmma.matmul(ROW.astype(np.float64), ROW.T, arithmetic=f16) == WHOLE
    assert softmma.matmul(odd, one, arithmetic=xf32) == 1
    for call in (softmma.matmul, softmma.explain, softmma.compare):
        with pytest.raises(ValueError, match="give a type"):
            call(odd, one, arithmetic=f16)


@pytest.mark.filterwarnings("ignore::softmma.RangeWarning")
def test_fp8_is_the_files_encoding():
    x = np.float32([[2**-10]])  # FNUZ's least, and a tie between OCP's and zero
    for arch, expected in (("gfx942", 2**-20), ("h100", 0)):
        assert softmma.matmul(x, x, arithmetic=Arithmetic.of(arch), type="fp8") == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"arithmetic x\nrule exact\ngroup many\n", ":3: group must be"),
        ("arithmetic x".encode("utf-16"), ":1: this is binary or UTF-16"),
        (b"\n" * (1 << 21), ":1048577: .* at most 1 MiB"),
    ],
    ids=["constant", "utf-16", "huge"],
)
def test_a_bad_file_gets_its_line(tmp_path, content, words):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.txt{words}"):
        softmma.matmul(ROW, ROW.T, arithmetic=tmp_path / "bad.txt")


def test_it_stands_in_place_of_arch():
    with pytest.raises(ValueError, match="not both"):
        softmma.matmul(ROW, ROW.T, "h100", arithmetic=Arithmetic.of("h100", "f16"))


def test_reports_name_it_and_claim_no_evidence(rng, tmp_path):
    a, b = normal(rng, 8, 64), normal(rng, 64, 8)
    same = Arithmetic.of("h100", "f16").replace(name="mine")
    path = tmp_path / "it's <short>.txt"
    same.replace(product_bits=19).save(path)
    arithmetic = [same, path]
    report = softmma.compare(a, b, "h100", arithmetic=arithmetic)
    rows = report["archs"]
    assert [row["name"] for row in rows] == ["sm_90", "mine", "mine#2"]
    assert [row["evidence"] for row in rows] == ["measured", None, None]
    assert rows[0]["equal_bits"]["mine"] == 1 > rows[0]["equal_bits"]["mine#2"]
    assert "<short>" not in report.html
    for row in rows[1:]:
        explained = eval(row["worst"]["command"], {"softmma": softmma, **locals()})
        assert (explained["arithmetic"], explained["arch"]) == ("mine", None)
        assert abs(explained["error_ulps"]) == pytest.approx(row["max_ulps"], abs=0.01)


@pytest.mark.parametrize(
    ("arch", "format", "words"),
    [("gfx950", "f16", "the rule is gfx942's"), ("gfx950", "fp8", "a fit to a few reports")],
)
def test_an_assumed_arithmetic_says_what_it_rests_on(arch, format, words):
    with pytest.warns(softmma.AssumedWarning, match=words):
        softmma.matmul(ROW, ROW.T, arch, type=format)
    report = softmma.compare(ROW, ROW.T, arch, type=format)
    assert words in str(report)
    assert words in report.html
    assert report["archs"][0]["borrowed_from"] == ("gfx942" if format == "f16" else None)


def test_an_instruction_without_a_layout_is_refused_by_name():
    opaque = [each for each in softmma.instructions() if not each.has_layout]
    assert {each.arch for each in opaque} == {"sm_70", "sm_90", "sm_100", "sm_120"}
    for each in opaque:
        with pytest.raises(softmma.UnsupportedError, match=each.name):
            softmma.layout(each.arch, each.name, "A")


def test_pytorch_takes_one(rng):
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(normal(rng, 16, 64))
    short = Arithmetic.of("h100", "f16").replace(name="short", product_bits=9)
    with softmma.torch.emulate(arithmetic=short) as report:
        d = x @ x.T
        with pytest.warns(softmma.torch.NotEmulatedWarning):
            x.bfloat16() @ x.bfloat16().T
    assert same_bits(d.numpy(), softmma.matmul(x, x.T, arithmetic=short, output_type="f16"))
    assert not same_bits(d.numpy(), softmma.matmul(x, x.T, "h100", output_type="f16"))
    assert str(report).startswith("arithmetic: short\n")
