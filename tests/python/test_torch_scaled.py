"""Scaled and integer products under `emulate`."""

import warnings

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from low_precision import (
    E4M3,
    E5M2,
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
from test_libraries import FILES

import softmma
from softmma.torch import AdaptedWarning, NotEmulatedWarning, emulate

pytestmark = pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")

F32, ONE = torch.float32, torch.tensor(1.0)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(1)


def scaled_mm(arch, a, b, scale_a=ONE, scale_b=ONE, options=None, out_dtype=F32, **keywords):
    with emulate(arch, **options or {}) as report:
        d = torch._scaled_mm(a, b, scale_a, scale_b, out_dtype=out_dtype, **keywords)
    assert report.emulated == {"_scaled_mm": 1}
    return d


def load(path, name):
    with np.load(path) as file:
        keys = [key for key in file if key.startswith(f"{name}/")]
        return {key.partition("/")[2]: torch.from_numpy(file[key]) for key in keys}


def library_cases():
    for which, path in FILES.items():
        with np.load(path) as file:
            for name in sorted({key.partition("/")[0] for key in file if key.startswith("scaled")}):
                yield pytest.param(path, name, id=f"{which}-{name}")


@pytest.mark.parametrize(("path", "name"), list(library_cases()))
def test_an_h100s_products_come_out_of_pytorchs_own_call(path, name):
    case = load(path, name)
    a, b, expected = case.pop("a").to(E4M3), case.pop("b").to(E4M3), case.pop("d")
    if "bias" in case:
        case |= {"bias": case["bias"].bfloat16(), "out_dtype": torch.bfloat16}
    d = scaled_mm("h100", a, b, use_fast_accum=name.endswith("fast"), **case)
    assert equal_bits(d.float(), expected)


# From an H200, with PyTorch 2.11 and CUDA 13.0. Those with a bias are outputs that an FMA misses.
RECORDED = {
    "tensor": {},
    "rows_fast": {"use_fast_accum": True},
    "tensor_bias": {"out_dtype": torch.float16},
    "rows_bias": {"out_dtype": torch.float16, "use_fast_accum": True},
    "1x128_1x128": {},
    "1x128_128x128": {},
    "128x128_1x128": {},
    "saturated": {"out_dtype": E4M3},
    "split": {"use_fast_accum": True, "options": {"split_k": 3}},
}


@pytest.mark.parametrize("name", RECORDED)
def test_scales_and_a_bias_apply_in_the_cards_order(name):
    case = load(ROOT / "tests/vectors/cublas/pytorch_scaled.npz", name)
    a, b = case.pop("a").view(E5M2 if name == "saturated" else E4M3), case.pop("b").view(E4M3)
    expected = case.pop("d")
    d = scaled_mm("h200", a, b, **case, **RECORDED[name])
    torch.testing.assert_close(d.float(), expected, rtol=0, atol=0, equal_nan=True)


def float_scales(recipe, rows, k):
    """As rows by k, and spread over the elements."""
    down, across = {"tensor": (rows, k), "row": (1, k), "run": (1, 128), "tile": (128, 128)}[recipe]
    scales = powers_of_two(-(-rows // down), -(-k // across))
    return scales, scales.repeat_interleave(down, 0).repeat_interleave(across, 1)[:rows, :k]


PAIRS = ["tensor tensor", "row row", "tensor row", "run tile", "tile run", "run run"]


@pytest.mark.filterwarnings("ignore::softmma.torch.AdaptedWarning")
@pytest.mark.parametrize("arch", ["l40s", "h100", "b200", "mi300x", "mi355x", "rx9070"])
@pytest.mark.parametrize("pair", PAIRS)
def test_each_scale_reaches_its_own_elements(pair, arch):
    m, k, n = 130, 272, 144
    a, b, bias = whole(m, k), whole(n, k, dtype=E5M2), whole(n, dtype=torch.bfloat16)
    (of_a, over_a), (of_b, over_b) = map(float_scales, pair.split(), (m, n), (k, k))
    exact = (a.double() * over_a) @ (b.double() * over_b).T + bias
    for options in {}, {"split_k": 2}:
        assert scaled_mm(arch, a, b.T, of_a, of_b.T, options, bias=bias).double().equal(exact)


@needs_v2
@pytest.mark.parametrize("pair", PAIRS)
def test_named_recipes_give_what_inferred_ones_do(pair):
    def named(recipe, scales):
        if recipe == "tile":
            return F.pad(scales, (0, 1), value=torch.nan).T, F.ScalingType.BlockWise128x128
        name = {"tensor": "TensorWise", "row": "RowWise", "run": "BlockWise1x128"}[recipe]
        return scales, getattr(F.ScalingType, name)

    a, b, (first, second) = normal(130, 272), normal(144, 272).T, pair.split()
    of_a, of_b = float_scales(first, 130, 272)[0] / 3, float_scales(second, 144, 272)[0] / 7
    with emulate("h100") as report:
        d = F.scaled_mm(a, b, *named(first, of_a), *named(second, of_b), output_dtype=F32)
    assert report.emulated == {"_scaled_mm_v2": 1}
    assert equal_bits(d, scaled_mm("h100", a, b, of_a, of_b.T))


def test_a_tiles_sum_joins_the_total_with_one_rounding():
    """(1 + 2^-23) + (1 + 2^-15)(1 - 2^-15) 2^-24 is just under a tie, but a tie in float64."""
    a, b = torch.zeros(1, 256), torch.zeros(256, 1)
    a[0, 0] = a[0, 128] = b[0] = b[128] = 1
    of_a = torch.tensor([[1 + 2.0**-23, 1 + 2.0**-15]])
    of_b = torch.tensor([[1], [(1 - 2.0**-15) * 2.0**-24]])
    a, of_a = a.expand(2, -1), of_a.expand(2, -1)
    b, of_b = b.expand(-1, 2), of_b.expand(-1, 2)
    assert scaled_mm("h100", a.to(E4M3), b.to(E4M3), of_a, of_b)[0, 0] == 1 + 2.0**-23


@pytest.mark.parametrize(
    ("arch", "options", "fast", "same_as"),
    [
        ("l40s", {}, False, {"slice_k": 128}),
        ("h100", {"split_k": 2}, False, {"slice_k": 128}),
        ("h100", {"split_k": 2}, True, {"slice_k": 384}),
        ("h100", {"split_k": 5, "reduction": "tree"}, True, {"slice_k": 128, "reduction": "tree"}),
        ("h100", {"slice_k": 64}, False, {"slice_k": 64}),
        ("b200", {}, False, {}),
        ("mi355x", {"split_k": 2}, False, {"split_k": 2}),
    ],
)
def test_chains_start_where_the_library_and_the_options_say(arch, options, fast, same_as):
    a, b = normal(8, 640), normal(640, 8)
    expected = softmma.matmul(a.float(), b.float(), arch, type="e4m3", **same_as)
    d = scaled_mm(arch, a, b, options=options, use_fast_accum=fast)
    assert equal_bits(d, torch.from_numpy(expected))


@pytest.mark.parametrize("options", [{"split_k": -1}, {"reduction": "backwards"}])
def test_a_wrong_split_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scaled_mm("h100", whole(2, 256), whole(256, 2), options=options)


def test_a_split_adds_each_parts_tiles_first():
    """Alone, each of the last two tiles is half a unit in the last place of the first."""
    a, b = torch.zeros(1, 512), torch.zeros(512, 1)
    a[0, 0], a[0, 256], a[0, 384] = 2.0**12, 1, 1
    a, b = a.to(E5M2), a.T.to(E5M2)
    assert scaled_mm("h100", a, b).item() == 2**24
    assert scaled_mm("h100", a, b, options={"split_k": 2}).item() == 2**24 + 2


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_mi300x_takes_every_ocp_value_exactly_and_says_so(dtype):
    values = torch.arange(256).to(torch.uint8).view(dtype)[:, None]
    with pytest.warns(AdaptedWarning, match="FNUZ") as said, emulate("mi300x") as report:
        for _ in range(2):
            d = torch._scaled_mm(values, ONE.to(dtype).view(1, 1), ONE, ONE, out_dtype=F32)
    expected = values.float().where(values.float().isfinite(), torch.nan)
    torch.testing.assert_close(d, expected, rtol=0, atol=0, equal_nan=True)
    assert len(said) == 1 and "FNUZ" in str(report) and report.emulated == {"_scaled_mm": 2}


def test_mi300x_gives_what_a_port_to_fnuz_would():
    a, b, of_a, of_b = normal(8, 256), normal(256, 16), torch.rand(8, 1), torch.rand(1, 16)
    ported = [x.view(torch.uint8) for x in (a, b)]
    ported = [x.where(x != 128, 0).view(torch.float8_e4m3fnuz) for x in ported]
    with warnings.catch_warnings(action="error"):
        expected = scaled_mm("mi300x", *ported, 2 * of_a, 2 * of_b)
    with pytest.warns(AdaptedWarning):
        assert equal_bits(scaled_mm("mi300x", a, b, of_a, of_b), expected)


def test_blocks_of_128_are_reported_where_pytorch_lacks_them():
    with pytest.warns(AdaptedWarning, match="128 k"):
        scaled_mm("b200", whole(2, 256), whole(256, 2), torch.ones(2, 2), torch.ones(2, 2))


@pytest.mark.parametrize(
    ("arch", "dtype"), [("mi250", E4M3), ("a100", E4M3), ("h100", torch.float8_e4m3fnuz)]
)
def test_fp8_that_the_gpu_lacks_is_named(arch, dtype):
    a, b = whole(16, 16, dtype=dtype), whole(16, 16, dtype=dtype).T
    with pytest.raises(softmma.UnsupportedError, match="no instruction multiplies e4m3"):
        scaled_mm(arch, a, b, torch.ones(16, 1), torch.ones(1, 16))
    with pytest.raises(softmma.UnsupportedError, match="no instruction multiplies e4m3"):
        scaled_mm(arch, a, b, options={"strict": True})


@needs_v2
def test_pytorch_computes_what_it_can_of_that_with_a_warning():
    a, b = whole(16, 16), whole(16, 16).T
    with pytest.warns(NotEmulatedWarning, match="e4m3"), emulate("mi250") as report:
        torch._scaled_mm(a, b, ONE, ONE, out_dtype=F32)
    assert report.not_emulated == {"_scaled_mm": 1}


def test_fp8_outputs_are_scaled_and_saturate():
    a, b = torch.tensor([[1.0], [-200], [400]]).to(E4M3), torch.tensor([[2.0]]).to(E4M3)
    half = torch.tensor(0.5)
    assert scaled_mm("h100", a, b, out_dtype=None).flatten().tolist() == [2, -384, 448]
    assert equal_bits(scaled_mm("h100", a, b, out_dtype=E4M3, scale_result=half), a)
    assert scaled_mm("h100", a, b, scale_result=half)[0].item() == 2


@pytest.mark.parametrize("out_dtype", [torch.bfloat16, None])
def test_out_receives_the_result(out_dtype):
    a, b, out = whole(3, 32), whole(32, 5), torch.empty(0, dtype=torch.bfloat16)
    assert scaled_mm("h100", a, b, out_dtype=out_dtype, out=out) is out
    assert out.double().equal(a.double() @ b.double())


@pytest.mark.parametrize(("m", "k", "n"), [(0, 16, 4), (4, 0, 4), (4, 16, 0)])
def test_empty_products_are_zero(m, k, n):
    assert scaled_mm("h100", whole(m, k), whole(k, n)).equal(torch.zeros(m, n))


@needs_v2
@pytest.mark.parametrize("options", [{}, {"split_k": 2}])
@pytest.mark.parametrize("kind", ["mxfp8", "mxfp4", "nvfp4"])
@pytest.mark.parametrize("arch", ["b200", "rtx5090", "mi355x"])
def test_block_scales_are_read_in_the_vendors_layout(arch, kind, options):
    (a, of_a, x), (b, of_b, y) = block_scaled(kind, 130, 224), block_scaled(kind, 40, 224)
    if (arch, kind) == ("mi355x", "nvfp4"):
        with pytest.raises(softmma.UnsupportedError, match="e2m1 with e4m3 block scales"):
            scaled_mm(arch, a, b.T, of_a, of_b)
        return
    scales = (of_a, of_b) if arch == "mi355x" else (swizzled(of_a), swizzled(of_b))
    assert scaled_mm(arch, a, b.T, *scales, options).double().equal(x @ y.T)


@needs_v2
@pytest.mark.parametrize("arch", ["b200", "mi355x"])
def test_a_named_layout_serves_either_vendor(arch):
    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp4", 128, 128), block_scaled("mxfp4", 128, 128)
    mx, layouts = recipe_of("mxfp4"), (F.SwizzleType.NO_SWIZZLE, F.SwizzleType.SWIZZLE_32_4_4)
    with emulate(arch) as report:
        d = F.scaled_mm(a, b.T, of_a, mx, swizzled(of_b), mx, *layouts, output_dtype=F32)
    assert d.double().equal(x @ y.T)
    assert [each.scale for each in report.instructions] == ["e8m0"]


@needs_v2
@pytest.mark.parametrize("number", [2, 3], ids=["SWIZZLE_32_8", "SWIZZLE_MN_K4"])
def test_the_swizzles_of_later_pytorch_are_read(number):
    def stored(scales):
        i, j = torch.arange(40)[:, None], torch.arange(10)
        if number == 2:
            tile, within = i // 32 * 2 + j // 8, j % 4 * 64 + i % 16 * 4 + j % 8 // 4 * 2
            size, offsets = 64 * 16, 256 * tile + within + i % 32 // 16
        else:
            size, offsets = 40 * 12, j // 4 * 160 + i * 4 + j % 4
        flat = torch.full([size], 255, dtype=torch.uint8)
        flat[offsets] = scales.view(torch.uint8)
        return [flat.view(scales.dtype)], [recipe_of("mxfp8").value], [number]

    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp8", 40, 320), block_scaled("mxfp8", 40, 320)
    with emulate("b200"):
        d = torch._scaled_mm_v2(a, b.T, *stored(of_a), *stored(of_b), None, F32)
    assert d.double().equal(x @ y.T)


@pytest.mark.skipif(not hasattr(F, "scaled_addmm"), reason="this PyTorch has no scaled_addmm")
def test_a_scaled_product_is_added_before_it_is_rounded():
    a, b, c = whole(8, 512), whole(512, 16), whole(8, 16, dtype=torch.bfloat16) / 8
    scales = ONE * 3, F.ScalingType.TensorWise, ONE * 5, F.ScalingType.TensorWise
    product = 15 * a.double() @ b.double()
    with emulate("h100") as report:
        d = F.scaled_addmm(c, a, b, *scales, contraction_dim=(1, 0), alpha=0.5, beta=2)
        assert d.equal((product / 2 + 2 * c).bfloat16())
        assert F.scaled_addmm_(c.fill_(torch.nan), a, b, *scales, beta=0) is c
    assert c.equal(product.bfloat16())
    assert report.emulated == {"_scaled_addmm": 1, "_scaled_addmm_": 1}


@needs_v2
def test_a_layout_in_doubt_is_never_silent():
    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp8", 128, 128), block_scaled("mxfp8", 128, 128)
    with pytest.raises(RuntimeError, match="shaped like swizzled"):
        scaled_mm("mi355x", a, b.T, swizzled(of_a), swizzled(of_b))
    with pytest.warns(UserWarning, match="shaped like plain"):
        d = scaled_mm("b200", a, b.T, swizzled(of_a).view(128, 4), swizzled(of_b))
    assert d.double().equal(x @ y.T)
    with pytest.raises(RuntimeError, match="padded and swizzled"):
        scaled_mm("b200", a[:64], b.T, of_a[:64], swizzled(of_b))


@needs_v2
def test_nvfp4_has_a_global_scale():
    (a, of_a, x), (b, of_b, y) = block_scaled("nvfp4", 8, 64), block_scaled("nvfp4", 16, 64)
    recipe, bias = [recipe_of("nvfp4"), F.ScalingType.TensorWise], whole(16, dtype=F32)
    scales = [swizzled(of_a), torch.tensor(3.0)], recipe, [swizzled(of_b), ONE / 8], recipe
    with emulate("b200"):
        d = F.scaled_mm(a, b.T, *scales, bias=bias, output_dtype=F32)
    assert d.double().equal(x @ y.T * 3 / 8 + bias)


@needs_v2
def test_an_arithmetic_or_a_named_instruction_takes_block_scales():
    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp4", 8, 64), block_scaled("mxfp4", 16, 64)
    options = {"arithmetic": softmma.Arithmetic.of("b200")}
    assert scaled_mm(None, a, b.T, swizzled(of_a), swizzled(of_b), options).double().equal(x @ y.T)
    with emulate("mi355x", instruction="v_mfma_scale_f32_32x32x64_f8f6f4") as report:
        torch._scaled_mm(a, b.T, of_a, of_b, out_dtype=F32)
    assert [each.m for each in report.instructions] == [32]


@needs_v2
@pytest.mark.parametrize("arch", ["h100", "mi300x"])
def test_mx_that_the_gpu_lacks_is_named(arch):
    a, of_a, _ = block_scaled("mxfp8", 128, 128)
    for scales in of_a, swizzled(of_a):
        with pytest.raises(softmma.UnsupportedError, match="e4m3 with e8m0 block scales"):
            scaled_mm(arch, a, a.T, scales, scales)


A, B = torch.ones(4, 32).to(E4M3), torch.ones(32, 8).to(E4M3)


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ("two matrices", {"a": A[None]}),
        ("cannot be multiplied", {"b": B[:16]}),
        ("fp8 or packed fp4", {"a": A.half()}),
        ("fit no recipe", {"scale_a": torch.ones(4), "scale_b": torch.ones(8)}),
        ("fit no recipe", {"scale_a": ONE.double()}),
        ("bias must have 8", {"bias": torch.ones(4)}),
        ("scale_result", {"scale_result": torch.ones(2)}),
        ("out_dtype", {"out_dtype": torch.int32}),
    ],
)
def test_a_wrong_call_says_what_is_wrong(message, arguments):
    with pytest.raises(RuntimeError, match=message):
        scaled_mm("h100", **{"a": A, "b": B} | arguments)


@needs_v2
def test_scales_must_fit_their_named_recipe():
    kinds, square = F.ScalingType, whole(512, 512)
    runs, tiles = (torch.ones(512, 4), kinds.BlockWise1x128), kinds.BlockWise128x128
    for message, arguments in {
        "the shape": (A, B, torch.ones(8, 1), kinds.RowWise, torch.ones(1, 8), kinds.RowWise),
        "must be torch.float32": (A, B, ONE.half(), kinds.TensorWise, ONE, kinds.TensorWise),
        "do not combine": (square, square, *runs, ONE, kinds.TensorWise),
        "strides": (square, square, *runs, torch.ones(4, 4), tiles),
    }.items():
        with pytest.raises(RuntimeError, match=message), emulate("h100"):
            F.scaled_mm(*arguments)


@pytest.mark.parametrize("arch", ["t4", "h100", "mi100", "mi300x", "rx7900xt"])
def test_integer_products_are_exact(arch):
    a, b = (torch.randint(-128, 128, shape, dtype=torch.int8) for shape in ((17, 72), (72, 24)))
    with emulate(arch) as report:
        d = torch._int_mm(a, b)
    assert d.dtype == torch.int32 and d.long().equal(a.long() @ b.long())
    assert report.emulated == {"_int_mm": 1}


def test_int8_weights_are_one_chain_of_fmas():
    x, weight, scales = torch.randn(3, 40).half(), whole(5, 40, dtype=torch.int8), torch.rand(5)
    sums = torch.zeros(3, 5)
    for k in range(40):  # Each product is exact in float32.
        sums += x[:, k, None].float() * weight[:, k]
    with emulate("h100") as report:
        assert equal_bits(torch._weight_int8pack_mm(x.float(), weight, scales), sums * scales)
    assert report.arithmetics == {"fma_f32"}


@needs_v2
@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
@pytest.mark.parametrize("k", [32, 64])
def test_the_second_factors_block_scales_may_be_transposed(k):
    (a, of_a, x), (b, of_b, y) = block_scaled("mxfp8", 4, k), block_scaled("mxfp8", 16, k)
    with emulate("gfx950"):
        result = torch._scaled_mm(a, b.T, of_a, of_b.T, out_dtype=torch.float32)
    assert torch.equal(result.double(), x @ y.T)
