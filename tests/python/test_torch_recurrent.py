"""Recurrent layers under `emulate`. `test_torch_cudnn.py` compares their bits with a card's."""

import copy
import random
from functools import partial

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence

from softmma.torch import NotEmulatedWarning, emulate
from softmma.torch._tensors import tensors_in

pytestmark = pytest.mark.filterwarnings(
    "error::softmma.torch.NotEmulatedWarning", "ignore:.*(oneDNN|TF32)"
)

LAYERS = [
    nn.RNN,
    partial(nn.RNN, nonlinearity="relu"),
    nn.GRU,
    nn.LSTM,
    partial(nn.LSTM, proj_size=3),
]
CELLS = [nn.RNNCell, nn.GRUCell, nn.LSTMCell]
TOLERANCES = {torch.float64: 1e-14, torch.float32: 1e-6, torch.float16: 3e-3, torch.bfloat16: 3e-2}


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def everything(module, call, inputs, dtype=torch.float32):
    """The results, and the gradients of the inputs and the weights."""
    module = copy.deepcopy(module).to(dtype)
    inputs = [each.to(dtype).requires_grad_() for each in map(torch.clone, inputs)]
    torch.manual_seed(1)
    results = [each for each in tensors_in(call(module, *inputs)) if each.is_floating_point()]
    loss = sum((each * torch.arange(each.numel()).view(each.shape).cos()).sum() for each in results)
    return *results, *torch.autograd.grad(loss, [*inputs, *module.parameters()])


def plainly(module, x, *state):
    return module(x, state if len(state) == 2 else state[0]) if state else module(x)


def unseen(module, x):
    with torch._C.DisableTorchFunction():  # As under TorchScript.
        return module(x)


def assert_close(results, expected, dtype):
    for result, wanted in zip(results, expected, strict=True):
        assert (result.dtype, result.shape) == (dtype, wanted.shape)
        assert (result - wanted).norm() <= TOLERANCES[dtype] * max(wanted.norm(), 1)


@pytest.mark.parametrize("seed", range(40))
def test_any_layer_and_its_gradients_are_pytorchs(seed):
    draw, dtype = random.Random(seed), list(TOLERANCES)[seed % 4]
    options = {key: draw.random() < 0.5 for key in ("bias", "batch_first", "bidirectional")}
    layers = draw.randint(1, 2)
    module = LAYERS[seed % 5](6, 5, layers, dropout=0.25 * (layers - 1), **options).to(dtype)
    form, sweeps = draw.choice(["batch", "single", "packed"]), layers * (1 + module.bidirectional)
    batch = () if form == "single" else (4,)
    widths = [module.proj_size or 5, 5][: 1 + isinstance(module, nn.LSTM)]
    state = [torch.randn(sweeps, *batch, width) for width in widths] * draw.randint(0, 1)
    inputs = [each.to(dtype) for each in (torch.randn(4, *batch, 6), *state)]

    def call(module, x, *state):
        if form == "packed":
            x = pack_padded_sequence(x, [2, 4, 1, 2], module.batch_first, enforce_sorted=False)
        return plainly(module, x, *state)

    expected = everything(module, call, inputs, torch.float64)
    arch = draw.choice(["h100", "gfx942"])
    with torch.backends.cudnn.flags(True, allow_tf32=False), emulate(arch) as report:
        results = everything(module, call, inputs, dtype)
    name = module.mode.lower()
    assert report.emulated == {name: sweeps, f"{name}_backward": sweeps}
    assert_close(results, expected, dtype)


@pytest.mark.parametrize("kind", CELLS)
@pytest.mark.parametrize("dtype", TOLERANCES)
@pytest.mark.parametrize(("bias", "batch"), [(True, [3]), (False, [])])
def test_cells_and_their_gradients_are_pytorchs(kind, dtype, bias, batch):
    module = kind(6, 5, bias).to(dtype)
    inputs = [torch.randn(*batch, n).to(dtype) for n in [6, 5, 5][: 2 + (kind is nn.LSTMCell)]]
    with emulate("h100") as report:
        results = everything(module, plainly, inputs, dtype)
    assert report.emulated
    assert_close(results, everything(module, plainly, inputs, torch.float64), dtype)


def uses_tf32(report):
    return any(each.a == "xf32" for each in report.instructions)


@pytest.mark.parametrize("kind", [*LAYERS, *CELLS])
@pytest.mark.parametrize(("for_layers", "for_cells"), [(True, False), (False, True)])
def test_float32_follows_the_switch_of_its_library(kind, for_layers, for_cells, request):
    request.addfinalizer(partial(torch.set_float32_matmul_precision, "highest"))
    torch.backends.cuda.matmul.allow_tf32 = for_cells
    with torch.backends.cudnn.flags(True, allow_tf32=for_layers):
        with emulate("a100") as forward:
            loss = tensors_in(kind(6, 5)(torch.randn(2, 6)))[0].sum()
        with emulate("a100") as backward:
            loss.backward()
    assert uses_tf32(forward) == uses_tf32(backward) == (for_cells if kind in CELLS else for_layers)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="PyTorch has one switch")
@pytest.mark.parametrize("forbidden", ["conv", "rnn"])
def test_layers_and_convolutions_have_a_switch_each(forbidden, request):
    request.addfinalizer(partial(setattr, torch.backends.cudnn, "allow_tf32", True))
    getattr(torch.backends.cudnn, forbidden).fp32_precision = "ieee"
    for name, module in {"conv": nn.Conv1d(2, 2, 1), "rnn": nn.GRU(6, 5)}.items():
        with emulate("h100") as report:
            module(torch.randn(2, 6))
        assert uses_tf32(report) == (name != forbidden)


def test_miopen_takes_no_tf32():
    with emulate("gfx942") as report:
        nn.LSTM(6, 5)(torch.randn(2, 6))
    assert report.emulated
    assert not uses_tf32(report)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="PyTorch lacks oneDNN")
@pytest.mark.parametrize("bias", [True, False])
def test_onednns_operator_gives_the_same_bits(bias):
    module, inputs = nn.LSTM(6, 5, 2, bias, bidirectional=True), [torch.randn(4, 3, 6)]
    with emulate("h100") as report:
        results, expected = everything(module, unseen, inputs), everything(module, plainly, inputs)
    assert report.emulated["mkldnn_rnn_layer"] == report.emulated["mkldnn_rnn_layer_backward"] == 4
    assert all(map(torch.equal, results, expected))


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
@pytest.mark.parametrize("call", [plainly, unseen])
def test_a_backward_pass_after_the_block_warns_and_is_right(kind, call):
    module, x = kind(6, 5), torch.randn(4, 3, 6, requires_grad=True)
    (expected,) = torch.autograd.grad(module(x)[0].sum(), x)
    with emulate("gfx942"):
        output = call(module, x)[0]
    with pytest.warns(NotEmulatedWarning, match="outside the block"):
        output.sum().backward()
    torch.testing.assert_close(x.grad, expected)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.LSTMCell])
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_autocast_computes_in_its_type(kind, mode):
    module, x = kind(6, 5), torch.randn(4, 6)
    with mode(), emulate("h100"):
        with torch.autocast("cpu", torch.bfloat16):
            results = module(x)
        expected = module.bfloat16()(x.bfloat16())
    assert all(map(torch.equal, tensors_in(results), tensors_in(expected)))


@pytest.mark.parametrize("kind", [*LAYERS, *CELLS])
def test_second_derivatives(kind):
    module, x = kind(2, 4).double(), torch.randn(2, 2, dtype=torch.double, requires_grad=True)
    with emulate("gfx90a"):
        assert torch.autograd.gradgradcheck(lambda x: tensors_in(module(x))[0], x, fast_mode=True)


def test_a_second_backward_pass_is_accounted_for():
    module, x = nn.GRU(6, 5), torch.randn(4, 3, 6, requires_grad=True)
    with emulate("gfx942"):
        (slope,) = torch.autograd.grad(module(x)[0].sum(), x, create_graph=True)
        penalty = slope.square().sum()
    with emulate("gfx942") as report:
        penalty.backward(retain_graph=True)
    assert report.emulated["double_backward"]
    with pytest.warns(NotEmulatedWarning, match="outside the block"):
        penalty.backward()


def test_transforms_leave_no_product_to_pytorch():
    module, x = nn.GRU(6, 5), torch.randn(4, 3, 6)
    gradient = torch.func.grad(lambda x: module(x)[0].sum())
    with emulate("gfx942") as report:
        result = gradient(x)
    assert report.emulated
    torch.testing.assert_close(result, gradient(x))


def vmapped_jacobian(function, x):
    y = function(x.requires_grad_())
    basis = torch.eye(y.numel(), dtype=y.dtype).unflatten(1, y.shape)
    rows = torch.vmap(lambda grad: torch.autograd.grad(y, x, grad, retain_graph=True)[0])(basis)
    return rows.unflatten(0, y.shape)


@pytest.mark.parametrize("kind", [*LAYERS, *CELLS])
@pytest.mark.parametrize(
    "derive",
    [
        partial(torch.autograd.functional.jacobian, vectorize=True),
        lambda f, x: torch.autograd.functional.hessian(
            lambda x: (f(x) ** 2).sum(), x, vectorize=True
        ),
        vmapped_jacobian,
    ],
    ids=["jacobian", "hessian", "vmap"],
)
def test_a_backward_pass_takes_a_batch_of_gradients(kind, derive):
    module, x = kind(2, 4).double(), torch.randn(3, 2, dtype=torch.double)
    with emulate("gfx90a") as report:
        result = derive(lambda x: tensors_in(module(x))[0], x)
    assert report.emulated.keys() & {"mm", "bmm"}
    torch.testing.assert_close(result, derive(lambda x: tensors_in(module(x))[0], x))


@pytest.mark.skipif(torch.__version__ < "2.6", reason="as_subclass fails under any dispatch mode")
@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRUCell])
def test_a_subclass_keeps_its_class_and_gets_the_same_bits(kind):
    class Marked(torch.Tensor):
        pass

    module, x = kind(6, 5), torch.randn(4, 6)
    with emulate("h100"):
        results, expected = tensors_in(module(x.as_subclass(Marked))), tensors_in(module(x))
    assert {type(each) for each in results} == {Marked}
    assert all(map(torch.equal, results, expected))


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRUCell])
@pytest.mark.parametrize(
    "make",
    [
        lambda: torch.randn(4, 6, dtype=torch.cfloat).conj().imag,
        lambda: torch.randn(9).unfold(0, 6, 1),
        lambda: torch._efficientzerotensor((4, 6)),
    ],
    ids=["negated", "overlapping", "zero"],
)
def test_an_input_need_not_have_its_values_in_memory(kind, make):
    module, x = kind(6, 5), make()
    with emulate("gfx942"):
        results = tensors_in(module(x))
    torch.testing.assert_close(results, tensors_in(module(x + torch.zeros(4, 6))))


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.LSTMCell, nn.GRUCell])
def test_results_can_be_changed_and_detached_in_place(kind):
    x = torch.randn([4, 6] if kind in CELLS else [4, 3, 6], requires_grad=True)
    with emulate("h100"):
        results = tensors_in(kind(6, 5)(x))
        assert not any(each.mul_(2).detach_().requires_grad for each in results)


def test_the_functions_take_keywords():
    module, x, hx = nn.GRU(6, 5, batch_first=True), torch.randn(3, 4, 6), torch.randn(1, 3, 5)
    settings = {"has_biases": True, "num_layers": 1, "dropout": 0.0, "train": False}
    settings |= {"hx": hx, "params": list(module.parameters()), "bidirectional": False}
    with emulate("h100") as report:
        expected = module(x, hx)[1]
        padded = torch.ops.aten.gru.input(input=x, batch_first=True, **settings)
        rows = x.transpose(0, 1).flatten(0, 1)
        packed = torch.gru(data=rows, batch_sizes=torch.tensor([3] * 4), **settings)
        mixed = torch.gru(rows, torch.tensor([3] * 4), **settings)
    assert report.emulated == {"gru": 4}
    assert torch.equal(mixed[1], expected)
    assert torch.equal(padded[1], expected)
    assert torch.equal(packed[1], expected)


def test_complex_layers_are_left_to_pytorch():
    module, x = nn.GRU(6, 5, dtype=torch.cfloat), torch.randn(4, 3, 6, dtype=torch.cfloat)
    with pytest.warns(NotEmulatedWarning, match="complex"), emulate("h100"):
        result = module(x)
    torch.testing.assert_close(result, module(x))


def test_an_empty_batch_gives_empty_results():
    with emulate("h100", strict=True):
        assert nn.LSTMCell(6, 5)(torch.ones(0, 6))[0].shape == (0, 5)
        assert nn.GRU(6, 5)(torch.ones(4, 0, 6))[0].shape == (4, 0, 5)


@pytest.mark.parametrize(
    "call",
    [
        lambda: nn.GRU(6, 5)(torch.ones(0, 3, 6)),
        lambda: nn.GRU(6, 5)(torch.ones(4, 3, 6), torch.ones(1, 3, 5).double()),
        lambda: nn.GRUCell(6, 5)(torch.ones(3, 7)),
        lambda: nn.GRUCell(6, 5)(torch.ones(3, 6), torch.ones(1, 5)),
        lambda: nn.LSTMCell(6, 5)(torch.ones(3, 6), (torch.ones(3, 5), torch.ones(3, 1))),
        lambda: nn.LSTMCell(6, 5)(torch.ones(3, 6).half()),
    ],
)
def test_wrong_arguments_draw_pytorchs_error(call):
    with pytest.raises(RuntimeError) as expected:
        call()
    with pytest.raises(RuntimeError) as caught, emulate("h100", strict=True):
        call()
    assert str(caught.value) == str(expected.value)
