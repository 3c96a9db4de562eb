"""Convolutions under `emulate`. `test_torch_cudnn.py` compares their bits with a card's."""

import random
from contextlib import nullcontext

import pytest
import torch
import torch.nn.functional as F

import softmma
from softmma.torch import NotEmulatedWarning, emulate
from softmma.torch._products import correlation
from softmma.torch._scope import current_block

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

aten = torch.ops.aten
TYPES = [torch.float16, torch.bfloat16, torch.float32, torch.float64]


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def whole(*shape, dtype=torch.float32):
    """Their sums are exact in every order."""
    return torch.randint(-2, 3, shape).to(dtype)


def channels_last(tensor):
    return tensor.movedim(1, -1).contiguous().movedim(-1, 1)


def with_gradients(function, *inputs):
    inputs = [each.detach().requires_grad_() for each in inputs]
    output = function(*inputs)
    grad = (torch.arange(output.numel()) % 5 - 2).to(output.dtype).view(output.shape)
    return output.detach(), *torch.autograd.grad(output, inputs, grad)


def drawn(seed):
    """Any convolution, some of them with wrong arguments."""
    draw = random.Random(seed)
    rank, groups, transposed = draw.randint(1, 3), draw.choice([1, 1, 2, 3]), draw.random() < 0.5

    def each_axis(low, high):
        return [draw.randint(low, high) for _ in range(rank)]

    channels, filters = draw.choice([1, 2, 5, 70]), draw.choice([1, 2, 3])
    x = whole(draw.randint(1, 2), groups * channels, *each_axis(2, 7))
    shape = (groups * channels, filters) if transposed else (groups * filters, channels)
    weight = whole(*shape, *each_axis(1, 3))
    x, weight = (channels_last(each) if draw.random() < 0.3 else each for each in (x, weight))
    settings = each_axis(1, 4), each_axis(0, 3), each_axis(1, 3), transposed
    settings += each_axis(0, 1 + (rank == 1)) if transposed else [0], groups
    return (
        lambda *tensors: torch.convolution(*tensors, *settings),
        x,
        weight,
        whole(groups * filters),
    )


@pytest.mark.parametrize("seed", range(96))
def test_any_convolution_and_its_gradients_are_pytorchs(seed, monkeypatch):
    monkeypatch.setattr(correlation, "_PIECE", 600)
    function, *inputs = drawn(seed)
    dtype, arch = TYPES[seed % 4], ["h100", "gfx942", "a100"][seed % 3]
    inputs[2] *= dtype != torch.bfloat16  # A bias would round the sum a second time.
    try:
        expected = with_gradients(function, *(each.double() for each in inputs))
    except RuntimeError as error:
        with pytest.raises(RuntimeError) as caught, emulate(arch, strict=True):
            function(*(each.double() for each in inputs))
        assert str(caught.value) == str(error)
        return
    with emulate(arch) as report:
        results = with_gradients(function, *(each.to(dtype) for each in inputs))
    assert report.emulated == {"convolution": 1, "convolution_backward": 1}
    for result, wanted in zip(results, expected, strict=True):
        assert torch.equal(result, wanted.to(dtype))


FORMS = {
    "same": lambda x, w: F.conv2d(x, w[..., :2], padding="same", dilation=3),
    "valid": lambda x, w: F.conv2d(x, w, padding="valid"),
    "unbatched": lambda x, w: F.conv2d(x[0], w),
    "unbatched transposed": lambda x, w: F.conv_transpose1d(x[0, :, 0], w[:, :, 0], stride=2),
    "reflected": lambda x, w: F.conv2d(F.pad(x, [1] * 4, "reflect"), w),
    "views": lambda x, w: F.conv2d(x[:1].expand(3, -1, -1, -1)[..., ::2].mT, w.transpose(0, 1)),
    "complex": lambda x, w: F.conv2d(x * (1 + 2j), w * 1j).real,
    "time, batch, channel": lambda x, w: F.conv_tbc(x[0, ..., :4], w[..., 0], w[0, 0, 0], 1),
    "vmap": lambda x, w: torch.vmap(F.conv1d, (2, 2))(x[:, :, :3], w),
    "grad": lambda x, w: torch.func.grad(lambda w: F.conv2d(x, w).square().sum())(w),
    "jvp": lambda x, w: torch.func.jvp(F.conv2d, (x, w), (x + 1, w + 1))[1],
    "nn.grad input": lambda x, w: torch.nn.grad.conv2d_input((2, 4, 14, 14), w, x, 2),
    "nn.grad weight": lambda x, w: torch.nn.grad.conv2d_weight(x, w.shape, x * w.sum(), 1, 1),
    "_convolution": lambda x, w: aten._convolution(
        x, w, None, [2], [1], [1], False, [0], 1, False, False, True, True
    ),
    "mkldnn": lambda x, w: aten.mkldnn_convolution(x, w, x[0, 0, 0, :4], [1, 0], [1, 2], [2, 1], 1),
    "thnn": lambda x, w: aten.thnn_conv2d(x, w, [3, 3], w[:, 0, 0, 0], [2, 1], [0, 1]),
    "slow 3-d": lambda x, w: aten.slow_conv3d(x[:, :, None], w[:, :, None], [1, 3, 3]),
    "slow dilated": lambda x, w: aten.slow_conv_dilated2d(x, w, [3, 3], dilation=[2, 1]),
    "slow transposed": lambda x, w: aten.slow_conv_transpose2d(
        x, w, [3, 3], None, [2, 3], [1, 0], [1, 2], [1, 2]
    ),
}


@pytest.mark.filterwarnings("ignore:Using padding='same'", "ignore:.*torch.jit.script")
@pytest.mark.parametrize("name", FORMS)
def test_every_way_to_convolve_is_emulated(name):
    inputs = whole(2, 4, 6, 6), whole(4, 4, 3, 3)
    expected = with_gradients(FORMS[name], *inputs)
    with emulate("gfx942") as report:
        results = with_gradients(FORMS[name], *inputs)
    assert report.emulated.total() >= 2
    assert all(map(torch.equal, results, expected))


def test_backends_take_single_images_flat_filters_and_outputs():
    x, w = whole(4, 6, 6), whole(4, 4, 3, 3)
    out = torch.empty(0)
    with emulate("gfx942") as report:
        single = aten.slow_conv_dilated2d(x, w, [3, 3])
        flat = aten.thnn_conv2d(x[None], w.flatten(1), [3, 3])
        aten.convolution.out(x[None], w, None, [1], [0], [1], False, [0], 1, out=out)
    assert report.emulated.total() == 3
    assert all(torch.equal(each, F.conv2d(x, w)) for each in (single, flat[0], out[0]))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_modes_scripts_and_autocast_give_the_same_bits(mode):
    layer, x = torch.nn.Conv2d(16, 8, 3), torch.randn(2, 16, 6, 6)
    # One chain over row, column and channel. The bias is added to the rounded sum.
    windows = x.unfold(2, 3, 1).unfold(3, 3, 1).movedim(1, -1).flatten(3).half()
    filters = layer.weight.detach().movedim(1, -1).flatten(1).half()
    sums = torch.from_numpy(softmma.matmul(windows, filters.T, "gfx1100", output_type="f16"))
    expected = (sums + layer.bias.half()).movedim(-1, 1)
    with mode(), emulate("gfx1100"), torch.autocast("cpu", torch.float16):
        assert torch.equal(layer(x), expected)
    layer, x = layer.half(), x.half()
    forms = [layer]
    if hasattr(torch.jit, "trace"):  # PyTorch 2.16 has none.
        forms += [torch.jit.script(layer), torch.jit.trace(layer, x)]
    for each in forms:
        with mode(), emulate("gfx1100"):
            assert torch.equal(each(x), expected)


@pytest.mark.parametrize("function", [F.conv1d, F.conv_transpose1d])
def test_second_derivatives(function):
    inputs = [
        torch.randn(n, dtype=torch.double, requires_grad=True) for n in [(1, 2, 5), (2, 1, 2), 2]
    ]
    with emulate("gfx90a"):
        assert torch.autograd.gradgradcheck(
            lambda *each: function(*each, stride=2, padding=1, groups=2), inputs, fast_mode=True
        )


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("reordered", [0, 1, None])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_results_have_pytorchs_memory_format(rank, reordered, dtype):
    inputs = [whole(2, 4, *[5] * rank, dtype=dtype), whole(4, 4, *[3] * rank, dtype=dtype)]
    if reordered is not None:
        inputs[reordered] = channels_last(inputs[reordered])
    for transposed in (False, True):
        settings = None, [1], [0], [1], transposed, [0], 1
        expected = torch.convolution(*inputs, *settings)
        with emulate("h100"):
            result = torch.convolution(*inputs, *settings)
        assert result.stride() == expected.stride() or (rank == 1 and result.is_contiguous())


@pytest.mark.parametrize("arch", ["h100", "gfx942"])
@pytest.mark.parametrize("culprit", [0, 1])
@pytest.mark.parametrize(
    "function",
    [
        lambda x, w: F.conv2d(x, w, stride=2),
        lambda x, w: F.conv2d(x, w, dilation=2),
        lambda x, w: F.conv_transpose2d(x, w, stride=3, padding=2),
    ],
)
def test_an_infinity_reaches_no_output_through_a_stride(arch, culprit, function):
    inputs = [torch.rand(1, 3, 7, 7).double() + 1, torch.rand(3, 3, 3, 3).double() + 1]
    inputs[culprit][0, 1, 2, 2] = torch.inf
    with emulate(arch):
        result = function(*(each.half() for each in inputs))
    assert torch.equal(result.isfinite(), function(*inputs).isfinite())
    assert not result.isnan().any()


def test_an_infinite_weight_meets_the_padding_as_on_a_card():
    """cuDNN multiplies the padding. PyTorch's depthwise kernel skips it."""
    x, weight = torch.ones(1, 2, 3, 3), torch.ones(2, 2, 3, 3)
    weight[:, :, 0, 0] = torch.inf
    with emulate("h100"):
        dense = F.conv2d(x, weight, padding=1)
        depthwise = F.conv2d(x, weight[:, :1], torch.ones(2), padding=1, groups=2)
    assert dense.isnan().sum() == 2 * 5
    assert depthwise[0, 1].tolist() == [
        [5, 7, 5],
        [7, torch.inf, torch.inf],
        [5, torch.inf, torch.inf],
    ]


@pytest.mark.parametrize("seed", range(12))
def test_the_depthwise_kernel_skips_any_padding(seed):
    draw = random.Random(seed)
    stride, padding, dilation = draw.randint(1, 3), draw.randint(0, 7), draw.randint(1, 3)
    x, weight = whole(1, 2, 8) + 3, whole(2, 1, 3)
    weight[0, 0, seed % 3] = torch.inf
    with emulate("h100"):
        result = F.conv1d(x, weight, None, stride, padding, dilation, groups=2)
    windows = F.pad(x, [padding] * 2).unfold(2, 2 * dilation + 1, stride)[..., ::dilation]
    assert torch.equal(result, (windows * weight).nansum(-1))


@pytest.mark.parametrize(
    ("arch", "options", "flags", "groups", "expected"),
    [
        ("h100", {}, None, 1, 1024),
        ("a100", {}, None, 1, 1024),
        ("h100", {}, {"enabled": True, "allow_tf32": False}, 1, 512),
        ("h100", {}, {"enabled": False}, 1, 512),
        ("h100", {}, None, 2, 512),
        ("h100", {"input_rounding": "cut"}, None, 1, 0),
        ("v100", {}, None, 1, 512),
        ("gfx942", {}, None, 1, 512),
        ("gfx950", {}, None, 1, 512),
        ("gfx942", {"float32_as": "xf32"}, None, 1, 0),
    ],
)
@pytest.mark.filterwarnings("ignore:.*TF32", "ignore::softmma.AssumedWarning")
def test_float32_follows_the_switches(arch, options, flags, groups, expected):
    x = torch.full((1, groups, 1), 1 + 2**-11)  # A tie in TF32.
    with torch.backends.cudnn.flags(**flags) if flags else nullcontext(), emulate(arch, **options):
        result = F.conv1d(x, torch.ones(groups, 1, 1), groups=groups)
    assert (result[0, 0].item() - 1) * 2**20 == expected


@pytest.mark.parametrize("groups", [1, 64])
def test_options_apply_to_every_kernel(groups):
    x, weight, bias = torch.randn(1, 64, 8, 8), torch.randn(64, 64 // groups, 7, 7), torch.randn(64)
    with emulate("h100"):
        plain = F.conv2d(x, weight, bias, groups=groups)
    with emulate("h100", split_k=2):
        split = F.conv2d(x, weight, bias, groups=groups)
    assert not torch.equal(plain, split)
    torch.testing.assert_close(plain, split, rtol=0, atol=0.01)


@pytest.mark.parametrize(
    ("arch", "groups", "error"), [("h100", 1, 2e-4), ("h100", 2, 5e-6), ("gfx942", 1, 5e-6)]
)
def test_the_weights_gradient_over_a_large_image_stays_accurate(arch, groups, error):
    """One chain is wrong by about ten times as much."""
    x, grad = (torch.rand(1, 2, 700, 700).half().float() for _ in range(2))  # Exact in TF32.
    shape = 2, 2 // groups, 1, 1
    with emulate(arch):
        result = torch.nn.grad.conv2d_weight(x, shape, grad, groups=groups)
    expected = torch.nn.grad.conv2d_weight(x.double(), shape, grad.double(), groups=groups)
    torch.testing.assert_close(result.double(), expected, atol=0, rtol=error)


def test_a_weight_of_one_channel_can_ask_for_channels_last():
    """It is contiguous in both formats, but its strides make PyTorch call cuDNN."""
    layer, x = torch.nn.Conv2d(8, 8, 3, groups=8).half(), torch.randn(1, 8, 9, 9).half()
    with emulate("h100"):
        rounded_once = layer(x)
        rounded_twice = layer.to(memory_format=torch.channels_last)(x)
        sums = F.conv2d(x, layer.weight, groups=8)
    assert torch.equal(rounded_twice, sums + layer.bias[:, None, None])
    assert not torch.equal(rounded_twice, rounded_once)


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no TorchScript")
@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="PyTorch lacks oneDNN")
@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_convolution_that_was_frozen_for_onednn_is_noticed():
    frozen = torch.jit.optimize_for_inference(torch.jit.script(torch.nn.Conv2d(4, 4, 3).eval()))
    with pytest.warns(NotEmulatedWarning, match="oneDNN"), emulate("h100") as report:
        frozen(torch.ones(1, 4, 5, 5))
    assert report.not_emulated == {"to_mkldnn": 1}


def test_an_empty_batch_has_no_products():
    layer = torch.nn.Conv2d(3, 4, 3)
    with emulate("h100", strict=True) as report:
        results = with_gradients(layer, torch.ones(0, 3, 5, 5))
        layer(torch.ones(1, 3, 3, 3))
    assert [each.shape for each in results] == [(0, 4, 3, 3), (0, 3, 5, 5)]
    assert report.emulated == {"convolution": 1}


@pytest.mark.parametrize(
    "call",
    [
        lambda x, w: F.conv2d(x, w.half()),
        lambda x, w: F.conv2d(x, w, w[:, 0, 0, 0].double()),
        lambda x, w: F.conv2d(x, w, w[0, 0, 0]),
        lambda x, w: F.conv2d(x[:, :3], w),
        lambda x, w: F.conv2d(x[..., :0], w),
        lambda x, w: F.conv2d(x, w[:0]),
        lambda x, w: F.conv2d(x, w[0]),
        lambda x, w: F.conv2d(x, w, stride=0),
        lambda x, w: F.conv2d(x, w, stride=[1, 1, 1]),
        lambda x, w: F.conv2d(x, w, padding=-1),
        lambda x, w: F.conv2d(x, w, dilation=0),
        lambda x, w: F.conv2d(x, w, groups=0),
        lambda x, w: F.conv2d(x, w, groups=3),
        lambda x, w: F.conv_transpose2d(x, w, output_padding=1),
        lambda x, w: torch.nn.grad.conv2d_input(x.shape, w, x),
    ],
)
def test_wrong_arguments_draw_pytorchs_error(call):
    inputs = torch.ones(1, 4, 6, 6), torch.ones(4, 4, 3, 3)
    with pytest.raises(RuntimeError) as expected:
        call(*inputs)
    with pytest.raises(RuntimeError) as caught, emulate("h100", strict=True):
        call(*inputs)
    assert str(caught.value) == str(expected.value)


def test_integers_are_left_to_pytorch():
    x = whole(1, 1, 4, dtype=torch.long)
    with pytest.warns(NotEmulatedWarning, match="int64"), emulate("h100"):
        assert F.conv1d(x, x).item() == x.square().sum()


def test_the_windows_are_copied_out_in_pieces():
    sizes = []
    with emulate("gfx942"):
        current_block().watcher = lambda product: sizes.append(product.b.size)
        result = F.conv1d(torch.ones(1, 1, 10999), torch.ones(1, 1, 1000))
    assert (result == 1000).all()
    assert sum(sizes) == 10**7
    assert max(sizes) <= 2**21
