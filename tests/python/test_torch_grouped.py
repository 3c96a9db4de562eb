"""Grouped products under `emulate`."""

import itertools

import pytest
import torch
import torch.nn.functional as F
from low_precision import (
    E4M3,
    block_scaled,
    equal_bits,
    needs_v2,
    normal,
    powers_of_two,
    recipe_of,
    swizzled,
    whole,
)
from support import ROOT
from test_torch_scaled import load

import softmma
from softmma.torch import emulate

pytestmark = [needs_v2, pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")]

OFFS = torch.tensor([5, 5, 32, 48], dtype=torch.int32)  # The second group is empty.
SPANS = [slice(*pair) for pair in itertools.pairwise([0, *OFFS.tolist()])]
SHAPES = {
    "2d-3d": ((48, 80), (4, 80, 24)),
    "3d-2d": ((4, 8, 80), (80, 48)),
    "2d-2d": ((8, 48), (48, 24)),
    "3d-3d": ((4, 8, 80), (4, 80, 24)),
}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(1)


def offs_of(form):
    return None if form == "3d-3d" else OFFS


def by_loop(form, a, b):
    match form:
        case "2d-3d":
            return torch.cat([a[span] @ y for span, y in zip(SPANS, b, strict=True)])
        case "3d-2d":
            return torch.cat([x @ b[:, span] for x, span in zip(a, SPANS, strict=True)], 1)
        case "2d-2d":
            return torch.stack([a[:, span] @ b[span] for span in SPANS])
    return a @ b


@pytest.mark.parametrize("arch", ["h100", "mi300x"])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
@pytest.mark.parametrize("form", SHAPES)
def test_each_group_and_its_gradients_are_plain_products(form, dtype, arch):
    a, b = (normal(*shape, dtype=dtype).requires_grad_() for shape in SHAPES[form])
    with emulate(arch):
        expected = by_loop(form, a, b)
        grad = torch.randn_like(expected)
        expected = expected, *torch.autograd.grad(expected, (a, b), grad)
    with emulate(arch) as report:
        d = F.grouped_mm(a, b, offs=offs_of(form))
        results = d, *torch.autograd.grad(d, (a, b), grad)
    assert all(map(equal_bits, results, expected))
    assert report.emulated == {"_grouped_mm": 3} and not report.not_emulated


def test_rows_past_the_last_group_are_zero():
    a, b = whole(60, 16, dtype=torch.half), whole(4, 16, 8, dtype=torch.half)
    with emulate("h100"):
        d = F.grouped_mm(a, b, offs=OFFS, out_dtype=torch.float32)
    assert d.equal(F.pad(by_loop("2d-3d", a.float(), b.float()), (0, 0, 0, 12)))


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("must rise", {"offs": OFFS.flip(0)}),
        ("must rise", {"offs": OFFS - 6}),
        ("at most 48", {"offs": OFFS + 1}),
        ("4 and 3 groups", {"offs": OFFS[1:]}),
        ("int32", {"offs": OFFS.long()}),
        ("offs must be given", {"offs": None}),
        ("2 or 3 dimensions", {"mat_a": torch.ones(16)}),
        ("contraction", {"mat_a": torch.ones(48, 8)}),
        ("cannot give", {"out_dtype": torch.float16}),
        ("no bias", {"bias": torch.ones(4, 8)}),
    ],
)
def test_a_wrong_call_says_what_is_wrong(message, arguments):
    right = {"mat_a": torch.ones(48, 16), "mat_b": torch.ones(4, 16, 8), "offs": OFFS}
    with pytest.raises(RuntimeError, match=message), emulate("h100"):
        F.grouped_mm(**right | arguments)


def test_row_scales_apply_in_the_cards_order():
    """From an H200: an output that the order of `_scaled_mm` misses."""
    case = load(ROOT / "tests/vectors/cublas/pytorch_scaled.npz", "grouped")
    with emulate("h200"):
        a, b = case["a"].view(E4M3), case["b"].view(E4M3)
        d = torch._scaled_grouped_mm(a, b, case["scale_a"], case["scale_b"])
    assert equal_bits(d.float(), case["d"])


@pytest.mark.filterwarnings("ignore::softmma.torch.AdaptedWarning")
@pytest.mark.parametrize("arch", ["h100", "mi300x"])
@pytest.mark.parametrize("form", SHAPES)
def test_each_group_has_its_row_scales(form, arch):
    a, b = (whole(*shape) for shape in SHAPES[form])
    if form == "2d-2d":
        of_a, of_b = powers_of_two(4, 8), powers_of_two(4, 24)
        exact = by_loop(form, a.double(), b.double()) * of_a[..., None] * of_b[:, None]
        of_a, of_b = of_a.flatten(), of_b.flatten()
    else:
        of_a, of_b = powers_of_two(*a.shape[:-1]), powers_of_two(*b.mT.shape[:-1])
        exact = by_loop(form, a.double() * of_a[..., None], b.double() * of_b[..., None, :])
    rows = F.ScalingType.RowWise
    with emulate(arch) as report:
        first = torch._scaled_grouped_mm(a, b, of_a, of_b, offs_of(form))
        second = F.scaled_grouped_mm(a, b, of_a, rows, of_b, rows, offs=offs_of(form))
    assert first.equal(exact.bfloat16()) and second.equal(first)
    assert report.emulated == {"_scaled_grouped_mm": 1, "_scaled_grouped_mm_v2": 1}


def test_a_tensor_scale_serves_each_group_or_all():
    a, b, of_b = whole(48, 16), whole(4, 16, 8), powers_of_two(4)
    tensor = F.ScalingType.TensorWise
    with emulate("h100"):
        d = F.scaled_grouped_mm(a, b, torch.tensor(3.0), tensor, of_b, tensor, offs=OFFS)
    assert d.equal(by_loop("2d-3d", 3 * a.float(), b.float() * of_b[:, None, None]).bfloat16())


def test_each_group_has_its_blocks_of_128():
    a, b, of_a, of_b = normal(48, 384), normal(4, 384, 144), torch.rand(48, 3), torch.rand(4, 3, 2)
    runs = torch.cat([of_a[span].T.flatten() for span in SPANS]), F.ScalingType.BlockWise1x128
    tiles = F.pad(of_b.mT, (0, 1)).flatten(1), F.ScalingType.BlockWise128x128
    with emulate("h100"):
        d = F.scaled_grouped_mm(a, b, *runs, *tiles, offs=OFFS, output_dtype=torch.float32)
        for span, y, scales in zip(SPANS, b, of_b, strict=True):
            assert d[span].equal(
                torch._scaled_mm(a[span], y, of_a[span], scales, out_dtype=d.dtype)
            )


def joined(join, tensors, *dim):
    """PyTorch has few operators for the narrowest types."""
    return join([each.view(torch.uint8) for each in tensors], *dim).view(tensors[0].dtype)


@pytest.mark.parametrize("kind", ["mxfp8", "mxfp4", "nvfp4"])
@pytest.mark.parametrize("form", ["2d-3d", "2d-2d"])
def test_each_group_has_its_swizzled_scales(form, kind):
    sizes = [32, 0, 160]
    shapes = [(size, 96) if form == "2d-3d" else (8, size) for size in sizes]
    a, of_a, x = zip(*(block_scaled(kind, m, k) for m, k in shapes), strict=True)
    b, of_b, y = zip(*(block_scaled(kind, 16, k) for _, k in shapes), strict=True)
    of_a, of_b = [swizzled(each) for each in of_a], [swizzled(each) for each in of_b]
    of_a = joined(torch.cat, [*of_a, of_a[0]]).view(-1, 4)  # with room to spare
    if form == "2d-3d":
        a, b, of_b = joined(torch.cat, a), joined(torch.stack, b), joined(torch.stack, of_b)
    else:
        a, b, of_b = joined(torch.cat, a, 1), joined(torch.cat, b, 1), joined(torch.cat, of_b)
    recipe, factors = [recipe_of(kind)], torch.ones(3)
    of_a, of_b = [of_a], [of_b]
    if kind == "nvfp4":
        recipe, factors = [*recipe, F.ScalingType.TensorWise], torch.tensor([2.0, 3, 5])
        of_a, of_b = [*of_a, factors], [*of_b, torch.ones(3)]
    exact = [factor * p @ q.T for factor, p, q in zip(factors, x, y, strict=True)]
    exact = (torch.cat if form == "2d-3d" else torch.stack)(exact).bfloat16()

    offs, layouts = torch.tensor(sizes).cumsum(0).int(), [F.SwizzleType.SWIZZLE_32_4_4] * 2
    with emulate("b200"):
        d = F.scaled_grouped_mm(a, b.mT, of_a, recipe, of_b, recipe, *layouts, offs=offs)
        assert d.equal(exact)
        if kind == "mxfp8":
            assert torch._scaled_grouped_mm(a, b.mT, *of_a, *of_b, offs).equal(exact)


def test_plain_block_scales_must_be_named():
    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp8", 48, 64), block_scaled("mxfp8", 4 * 8, 64)
    b, of_b, y = b.view(4, 8, 64).mT, of_b.view(4, -1), y.view(4, 8, 64).mT
    mx, layouts = recipe_of("mxfp8"), [F.SwizzleType.NO_SWIZZLE] * 2
    with emulate("mi355x"):
        d = F.scaled_grouped_mm(a, b, of_a, mx, of_b, mx, *layouts, offs=OFFS)
        with pytest.raises(RuntimeError, match="name the swizzle"):
            torch._scaled_grouped_mm(a, b, of_a, of_b, OFFS)
    assert d.equal(by_loop("2d-3d", x, y).bfloat16())
    with pytest.raises(RuntimeError, match="its groups take"), emulate("b200"):
        torch._scaled_grouped_mm(a, b, of_a, of_b, OFFS)


def test_wrong_scales_and_missing_instructions_are_named():
    a, b = whole(48, 16), whole(4, 16, 8)
    with (
        pytest.raises(RuntimeError, match="a row for each of the 4 groups"),
        emulate("h100"),
    ):
        torch._scaled_grouped_mm(a, b, torch.ones(48), torch.ones(8, 4), OFFS)
    with pytest.raises(softmma.UnsupportedError, match="multiplies e4m3"), emulate("mi250"):
        torch._scaled_grouped_mm(a, b, torch.ones(48), torch.ones(4, 8), OFFS)
