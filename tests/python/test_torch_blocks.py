"""Blocks beside one another, and the products that they leave to PyTorch."""

import asyncio
import copy
import threading
import warnings

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import run_python
from torch.utils import _python_dispatch
from torch.utils.flop_counter import FlopCounterMode

import softmma
from softmma.torch import NotEmulatedWarning, emulate, graph

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

X = torch.randn(16, 16, generator=torch.Generator().manual_seed(0))
H = X.half()


def state_of_pytorch():
    return (
        torch.backends.mha.get_fastpath_enabled(),
        torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed(),
        _python_dispatch.is_in_torch_dispatch_mode(),
        torch._C._len_torch_dispatch_stack(),
        torch._C._len_torch_function_stack(),
    )


def test_a_block_is_invisible_from_another_thread():
    before, entered, leave, reports = state_of_pytorch(), threading.Event(), threading.Event(), []

    def other():
        with emulate("h100") as report:
            entered.set()
            leave.wait()
            H @ H
        reports.append(report)

    thread = threading.Thread(target=other)
    try:
        with emulate("gfx942") as report:
            thread.start()
            entered.wait()
            H @ H
        meanwhile = state_of_pytorch()
        H @ H
    finally:
        leave.set()
        thread.join()
    assert before == meanwhile == state_of_pytorch()
    assert report.emulated == reports[0].emulated == {"mm": 1}


def test_the_innermost_block_alone_acts():
    with emulate("gfx942") as outer:
        with pytest.warns(NotEmulatedWarning), emulate("h100") as inner:
            H @ H, X.long() @ X.long()
        X @ X
    assert (inner.emulated, inner.not_emulated) == ({"mm": 1}, {"mm": 1})
    assert (outer.emulated, outer.not_emulated) == ({"mm": 1}, {})


def test_blocks_may_end_in_any_order():
    before, first, second = state_of_pytorch(), emulate("gfx942"), emulate("h100")
    reports = first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    H @ H
    second.__exit__(None, None, None)
    H @ H
    assert [report.emulated.total() for report in reports] == [0, 1]
    assert state_of_pytorch() == before


def test_a_block_may_end_under_the_programs_own_modes():
    before, block = state_of_pytorch(), emulate("h100")
    block.__enter__()
    H @ H
    with FlopCounterMode(display=False) as counter, torch.device("meta"):
        block.__exit__(None, None, None)
        assert (torch.ones(2, 3) @ torch.ones(3, 4)).is_meta
    assert counter.get_total_flops() == 48
    assert state_of_pytorch() == before


def test_each_task_has_its_own_block():
    async def count(arch, products):
        with emulate(arch) as report:
            for _ in range(products):
                await asyncio.sleep(0)
                H @ H
        return report.emulated["mm"]

    async def both():
        return await asyncio.gather(count("gfx942", 2), count("h100", 5))

    assert asyncio.run(both()) == [2, 5]


def quantized_linear():
    with warnings.catch_warnings(action="ignore"):
        layer = torch.ao.nn.quantized.dynamic.Linear(16, 16)
    return layer(X)


LEFT = {
    "mm": lambda: X.to_sparse() @ X,
    "bmm": lambda: X[None].long() @ X[None].long(),
    "addmm": lambda: torch.addmm(*[X.cfloat()] * 3),
    "linalg_vecdot": lambda: torch.linalg.vecdot(X.cfloat(), X.cfloat()),
    "_cdist_forward": lambda: torch.cdist(X, X, p=1),
    "linalg_inv_ex": lambda: X.inverse(),
    "linear_dynamic": quantized_linear,
}


@pytest.mark.parametrize("name", LEFT)
def test_a_product_left_to_pytorch_warns_once_and_strict_refuses_it(name):
    with warnings.catch_warnings(record=True, action="always") as said, emulate("h100") as report:
        LEFT[name](), LEFT[name]()
    (warning,) = (each for each in said if each.category is NotEmulatedWarning)
    assert str(warning.message).startswith(f"{name} is not emulated on sm_90")
    assert warning.filename == __file__
    assert report.not_emulated == {name: 2}
    with pytest.raises(softmma.UnsupportedError, match=name), emulate("h100", strict=True):
        LEFT[name]()


def test_operators_without_products_pass_under_strict():
    with pytest.warns(NotEmulatedWarning, match="saw none"), emulate("h100", strict=True) as report:
        F.interpolate(X[None], 5, mode="linear"), F.layer_norm(X, [16]), X[0].outer(X[0])
        X.softmax(0).cumsum(0).sum().item(), X.cummax(0), X.to("meta") @ X.to("meta")
    assert not report.emulated


@pytest.mark.parametrize("grad_mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize("layout", [torch.strided, torch.jagged])
def test_nested_tensors_give_a_result(grad_mode, layout):
    def run():
        with warnings.catch_warnings(action="ignore"):  # They are a prototype.
            nested = torch.nested.nested_tensor([H[:3], H[3:8]], layout=layout)
        return torch.cat(F.linear(nested, H).relu().unbind())

    with grad_mode(), warnings.catch_warnings(record=True, action="always") as said:
        theirs = run()
        with emulate("gfx1100") as report:
            result = run()
    messages = [str(each.message) for each in said if each.category is NotEmulatedWarning]
    if layout == torch.jagged:  # This is a subclass, which multiplies dense tensors.
        assert (result.numpy() == softmma.matmul(H[:8], H.T, "gfx1100").astype("f2").clip(0)).all()
        assert not messages
    else:
        assert torch.equal(result, theirs)
        assert report.not_emulated == {"linear": 1}
        assert [each.split()[0] for each in messages] == ["linear"]


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return (x @ x).mul(2)

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return 2 * (grad @ x.T + x.T @ grad)


def scripted(x):
    """TorchScript changes how it runs a function over the first calls."""
    function = torch.jit.CompilationUnit("def f(x):\n  return (x @ x).relu() * 2\n").f
    return [function(x) for _ in range(4)][-1]


attend = F.scaled_dot_product_attention
FORWARD = {
    "matmul": lambda x: x @ x @ x,
    "attention": lambda x: attend(attend(x, x, x), x, x),
    "changed in place": lambda x: torch.nn.Linear(16, 16).half()(x.view(2, 8, 16)).relu_(),
    "gru": lambda x: torch.nn.GRU(16, 16).half()(x)[0],
    "lstm cell": lambda x: torch.nn.LSTMCell(16, 16).half()(x)[1],
    "torchscript": scripted,
    "custom function": Square.apply,
    "vmap": lambda x: torch.vmap(torch.mm)(x[None], x[None]),
}


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("name", FORWARD)
def test_a_backward_pass_after_the_block_is_not_silent(name):
    x = H.clone().requires_grad_()
    with emulate("h100") as report:
        FORWARD[name](x).sum().backward()
        output = FORWARD[name](x)
    assert not report.not_emulated
    with pytest.warns(NotEmulatedWarning, match="backward .* outside the block") as said:
        output.sum().backward()
    assert len(said) == 1
    assert list(report.not_emulated) == ["backward"]


def test_a_backward_pass_without_the_blocks_products_is_silent():
    x = H.clone().requires_grad_()
    earlier = x @ x
    with emulate("h100", strict=True):
        H @ H
        with torch.no_grad():
            x @ x
        output = earlier.relu() * (H @ H)
    output.sum().backward()


@pytest.mark.parametrize(
    ("arch", "options", "steps"),
    [
        ("mi300x", {"float32_as": "xf32"}, [0, 0, 1]),
        ("mi300x", {"instruction": "v_mfma_f32_16x16x8_xf32"}, [0, 0, 1]),
        ("mi300x", {"float32_as": "f16"}, [0, 1, 2]),
        ("mi300x", {"float32_as": "xf32", "input_rounding": "away"}, [1, 1, 2]),
        ("a100", {"float32_as": "tf32"}, [0, 1, 2]),
        ("h100", {"float32_as": "tf32"}, [0, 1, 2]),
        ("h100", {"float32_as": "tf32", "input_rounding": "cut"}, [0, 0, 1]),
    ],
)
def test_float32_is_rounded_as_the_gpus_libraries_do(arch, options, steps):
    x = 1 + torch.tensor([[0.5], [0.75], [1.5]]) / 1024
    with emulate(arch, **options):
        assert ((x @ torch.ones(1, 1) - 1) * 1024).flatten().tolist() == steps


@pytest.fixture(params=["allow_tf32", "set_float32_matmul_precision"])
def allow_tf32(request):
    if request.param == "allow_tf32":
        yield lambda: setattr(torch.backends.cuda.matmul, "allow_tf32", True)
    else:
        yield lambda: torch.set_float32_matmul_precision("high")
    torch.set_float32_matmul_precision("highest")


@pytest.mark.parametrize(
    ("arch", "options", "steps"),
    [
        ("mi300x", {}, [0, 0, 1]),
        ("h100", {}, [0, 1, 2]),
        ("mi300x", {"float32_as": "f32"}, [0.5, 0.75, 1.5]),
        ("gfx90a", {}, [0.5, 0.75, 1.5]),
    ],
)
def test_pytorchs_tf32_switch_is_the_default(allow_tf32, arch, options, steps):
    x = 1 + torch.tensor([[0.5], [0.75], [1.5]]) / 1024
    with emulate(arch, **options):
        allow_tf32()
        assert ((x @ torch.ones(1, 1) - 1) * 1024).flatten().tolist() == steps


@pytest.mark.filterwarnings("ignore::softmma.AssumedWarning")
def test_tf32_on_gfx950_is_left_to_pytorch(allow_tf32):
    with pytest.warns(NotEmulatedWarning, match="TF32"), emulate("gfx950") as report:
        X @ X
        allow_tf32()
        X @ X
    assert report.emulated == report.not_emulated == {"mm": 1}


def test_float32_from_nine_products_is_left_to_pytorch(request):
    request.addfinalizer(lambda: torch.set_float32_matmul_precision("highest"))
    try:
        torch.backends.cuda.matmul.fp32_precision = "bfx9"
    except (AttributeError, RuntimeError):
        pytest.skip("this PyTorch has no bfx9")
    with pytest.warns(NotEmulatedWarning, match="bfx9"), emulate("b200") as report:
        X @ X, X @ X[0]
    assert (report.emulated, report.not_emulated) == ({"mv": 1}, {"mm": 1})


def test_float32_as_does_not_overflow_in_silence():
    with pytest.warns(softmma.RangeWarning), emulate("h100", float32_as="f16"):
        X * 1e6 @ X


def test_an_instruction_that_would_serve_no_tensor_is_refused():
    name = softmma.default_instruction("gfx1100", "i4").name
    with pytest.raises(softmma.UnsupportedError), emulate("gfx1100", instruction=name):
        pass


def negated(x):
    lazy = torch.complex(x, -x).conj().imag
    assert lazy.is_neg()
    return lazy


def test_a_lazy_negation_is_never_dropped():
    star = softmma.graph.Graph.from_edges(range(16), [0] * 16)
    d = torch.from_numpy(softmma.matmul(X, X, "gfx942"))
    for call in [
        lambda x: softmma.matmul(x(X), X, "gfx942", c=x(X)),
        lambda x: softmma.convert(x(X), "f16"),
        lambda x: softmma.explain(X, x(X), "gfx942")["result"],
        lambda x: softmma.compare(X, X, "gfx942", c=x(X))["archs"][0]["bias_ulps"],
        lambda x: softmma.identify(X, X, x(d), "gfx942")["match"],
        lambda x: softmma.graph.gspmm(star, "copy_lhs", "max", x(X)),
        lambda x: softmma.graph.segment_mm(x(X), X[None], [16]),
        lambda x: graph.gather_mm(x(X), X[None], [0] * 16).numpy(),
    ]:
        np.testing.assert_array_equal(call(negated), call(torch.clone))
    with emulate("gfx942"):
        assert torch.equal(negated(X) @ X, d)
    with pytest.raises(ValueError, match="lazily negated"):
        softmma.matmul(X, X, "gfx942", out=negated(X))
    with pytest.raises((BufferError, RuntimeError), match="conjugate"):
        softmma.matmul(X.cfloat().conj(), X, "gfx942")


def test_a_worker_may_import_softmma_after_a_fork():
    program = """
import os, signal, torch
torch.set_num_threads(2)
torch.ones(1 << 20).sin()
if os.fork() == 0:
    signal.alarm(60)
    import numpy as np, softmma
    a = np.ones((256, 256), np.float16)
    print(softmma.matmul(a, a, "gfx942", threads=3).min(), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python("-c", program) == "256.0\n"


def test_a_model_trains_and_is_copied_under_strict():
    model, x = (
        torch.nn.Transformer(16, 2, 1, 1, 32, batch_first=True).bfloat16(),
        X[None].bfloat16(),
    )
    optimiser = torch.optim.AdamW(model.parameters())
    with emulate("h100", strict=True) as report:
        model(x, x).sum().backward()
        optimiser.step()
        copy.deepcopy(model)
    assert report.emulated["attention"] == report.emulated["attention_backward"] == 3
