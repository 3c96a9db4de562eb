import warnings

import pytest
import torch
import torch.nn.functional as F
from support import run_python

import softmma
from softmma.torch import emulate

ARCH = "gfx1100"  # Its results differ most from a CPU's, so a missed product shows.


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def half(*shape, requires_grad=False):
    return torch.randn(shape).half().requires_grad_(requires_grad)


def product(a, b, **options):
    result = softmma.matmul(a.detach(), b.detach(), ARCH, output_type="f16", **options)
    return torch.from_numpy(result)


@pytest.mark.parametrize("grad_mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_every_way_to_multiply_is_emulated(grad_mode):
    a, b, c = half(2, 48, 256), half(2, 256, 64), half(64)
    plain, biased = product(a, b), product(a, b[0], c=c, beta=1)
    assert not torch.equal(plain, (a.float() @ b.float()).half())
    with grad_mode(), emulate(ARCH) as report:
        pairs = [
            (a[0] @ b[0], plain[0]),
            (torch.mm(a[0], b[0], out=torch.empty(0).half()), plain[0]),
            (torch.bmm(a, b), plain),
            (torch.einsum("bik,bkj->bij", a, b), plain),
            (F.linear(a, b[0].T, c), biased),
            (c.repeat(48, 1).addmm_(a[0], b[0]), biased[0]),
            (torch.baddbmm(c, a, b, alpha=3, beta=0.5), product(a, b, c=c, alpha=3, beta=0.5)),
        ]
    assert [torch.equal(*pair) for pair in pairs] == [True] * len(pairs)
    assert report.emulated == {"mm": 2, "bmm": 2, "addmm": 1, "addmm_": 1, "baddbmm": 1}
    assert not report.not_emulated


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("beta", [0, 1, -2])
def test_factors_are_not_read_when_alpha_is_zero(dtype, beta):
    c, nan = torch.tensor([[0.0, -0.0], [3, -5]]).to(dtype), torch.full((2, 2), torch.nan).to(dtype)
    with emulate("gfx942"):
        results = [
            torch.addmm(c, nan, nan, alpha=0, beta=beta),
            torch.baddbmm(c, nan[None], nan[None], alpha=0, beta=beta)[0],
        ]
    expected = c * beta if beta else torch.zeros_like(c)
    for result in results:
        assert torch.equal(result.view(torch.uint8), expected.view(torch.uint8))


@pytest.mark.filterwarnings("error")
def test_a_result_overflows_in_silence_as_on_a_gpu():
    a = torch.full((2, 2), 256).half()
    with emulate("h100"):
        assert (a @ a).isposinf().all()
        assert F.linear(a, -a, a[0]).isneginf().all()


def test_backward_products_are_emulated():
    x, weight = half(64, 96, requires_grad=True), half(80, 96, requires_grad=True)
    grad = half(64, 80)
    with emulate(ARCH) as report:
        F.linear(x, weight).backward(grad)
    assert torch.equal(x.grad, product(grad, weight))
    assert torch.equal(weight.grad, product(grad.T, x))
    assert report.emulated == {"mm": 3}


def test_reports_what_is_left_to_pytorch():
    x = torch.randn(4, 4)
    with pytest.warns(softmma.torch.NotEmulatedWarning), emulate("RX7900XTX") as report:
        results = x.cfloat() @ x.cfloat(), x.long() @ x[0].long(), x.inverse(), x.to_sparse() @ x
        (x.half() @ x.half()).relu()
    assert torch.equal(results[0], x.cfloat() @ x.cfloat())
    assert report.emulated == {"mm": 1}
    assert report.not_emulated == {"mm": 2, "mv": 1, "linalg_inv_ex": 1}
    assert report.other["relu"] == 1
    assert "v_wmma_f32_16x16x16_f16 (" in str(report)
    assert "4 (2 mm, 1 mv, 1 linalg_inv_ex)" in str(report)


def test_autocast_and_float32_as():
    a, b = torch.randn(8, 64), torch.randn(64, 8)
    with emulate("gfx942"), torch.autocast("cpu", torch.bfloat16):
        cast = a @ b
    with emulate("gfx942", float32_as="xf32"):
        reduced = a @ b
    expected = softmma.matmul(a, b, "gfx942", type="bf16")
    assert torch.equal(cast, torch.from_numpy(expected).bfloat16())
    assert (
        reduced.numpy() == softmma.matmul(a, b, "gfx942", type="xf32", input_rounding="cut")
    ).all()


@pytest.mark.parametrize(
    ("arch", "options", "name"),
    [
        ("gfx942", {"instruction": "v_mfma_f32_32x32x8_f16"}, "v_mfma_f32_32x32x8_f16"),
        ("gfx1100", {"accumulator": "f16"}, "v_wmma_f16_16x16x16_f16"),
        ("sm_90", {"tile_k": 8}, "mma.m16n8k8.f32.f16.f16.f32"),
    ],
)
def test_options_choose_the_instruction(arch, options, name):
    a = half(64, 64)
    with emulate(arch, **options) as report:
        result = a @ a
        assert [each.name for each in report.instructions] == [name]
        with warnings.catch_warnings(action="ignore"):
            a.bfloat16() @ a.bfloat16()  # Another format is no error.
    assert (result.numpy() == softmma.matmul(a, a, arch, output_type="f16", **options)).all()


def attention_and_gradients(inputs, **options):
    inputs = [each.detach().requires_grad_() for each in inputs]
    output = F.scaled_dot_product_attention(*inputs, **options)
    weights = torch.linspace(-1, 1, output.numel()).reshape(output.shape)
    return output, *torch.autograd.grad((output * weights).sum(), inputs)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-12), (torch.float16, 4e-3)])
@pytest.mark.parametrize(
    ("key_heads", "options"),
    [
        (4, {}),
        (4, {"is_causal": True, "scale": 0.3}),
        (4, {"attn_mask": torch.ones(9, 11, dtype=torch.bool).tril(-1)}),  # Row 0 sees nothing.
        (2, {"enable_gqa": True}),
    ],
)
def test_attention_agrees_with_pytorch(dtype, tolerance, key_heads, options):
    shapes = (2, 9, 4, 16), (2, 11, key_heads, 16), (2, 11, key_heads, 16)
    inputs = [torch.randn(shape).to(dtype).transpose(1, 2) for shape in shapes]
    with emulate("gfx942") as report:
        results = attention_and_gradients(inputs, **options)
    expected = attention_and_gradients([each.double() for each in inputs], **options)
    for result, exact in zip(results, expected, strict=True):
        torch.testing.assert_close(result.double(), exact, atol=tolerance, rtol=tolerance)
    assert report.emulated == {"attention": 1, "attention_backward": 1}


def test_attention_takes_the_emulators_bits():
    """With equal scores, the output is a product of ones and the values, over a power of two."""
    query, value = torch.zeros(1, 8, 1, 64).half(), half(1, 8, 256, 64)
    with emulate(ARCH):
        output = F.scaled_dot_product_attention(query, value, value)
    assert torch.equal(output, product(torch.ones(1, 256).half(), value, alpha=1 / 256))


@pytest.mark.parametrize("training", [True, False])
def test_a_transformer_layer_hides_no_product(training):
    layer = torch.nn.TransformerEncoderLayer(32, 2, 64, batch_first=True).half().train(training)
    with torch.inference_mode(), emulate(ARCH) as report:
        layer(half(2, 5, 32))
    assert (report.emulated.total(), report.emulated["attention"]) == (5, 1)
    assert not report.not_emulated
    assert torch.backends.mha.get_fastpath_enabled()


def test_factors_and_results_can_still_be_resized():
    a = half(2, 2)
    with emulate(ARCH):
        result = a @ a
    assert a.resize_(100).numel() == result.resize_(100).numel() == 100


def test_errors_are_ordinary_and_end_the_emulation():
    with pytest.raises(ValueError, match="gfx1"), emulate("gfx1"):
        pass
    with pytest.raises(softmma.UnsupportedError, match="xf32"), emulate(ARCH, float32_as="xf32"):
        pass
    with pytest.raises(ValueError, match=r"'thread'.*threads"), emulate(ARCH, thread=2):
        pass
    with pytest.raises(RuntimeError, match="cannot be multiplied"), emulate(ARCH) as report:
        half(2, 3) @ half(2, 3)
    half(2, 2) @ half(2, 2)
    assert not report.emulated


@pytest.mark.parametrize("modules", ["softmma, torch", "torch, softmma"])
def test_shares_one_openmp_runtime_with_pytorch(modules):
    program = f"""
import re, {modules}
a = torch.ones(300, 300)
assert (softmma.matmul(a @ a, a, "gfx942", threads=2) == (a @ a @ a).numpy()).all()
print(len(set(re.findall(r"/\\S*/lib[gi]?omp\\S*", open("/proc/self/maps").read()))))
"""
    assert run_python("-c", program) == "1\n"


def test_a_pytorch_type_names_a_format():
    assert softmma.convert([257], torch.bfloat16).tolist() == [256]
