"""`torch.jit.trace` inside `emulate` records what it records outside."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from softmma.torch import emulate
from softmma.torch._tensors import tensors_in

pytestmark = [
    pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no TorchScript"),
    pytest.mark.filterwarnings(
        "error::softmma.torch.NotEmulatedWarning",
        "ignore::torch.jit.TracerWarning",
        "ignore:.*torch.jit",
    ),
]


class Attention(nn.Module):
    def forward(self, x):
        return F.scaled_dot_product_attention(x, x, x[..., :4]) * 0.5 + x.shape[0] // 2


MODULES = {
    "linear": (partial(nn.Linear, 8, 8), (3, 8)),
    "line": (partial(nn.Conv1d, 4, 4, 3, padding="same", groups=4), (2, 4, 8)),
    "image": (partial(nn.Conv2d, 4, 4, 3), (2, 4, 8, 8)),
    "transposed": (partial(nn.ConvTranspose3d, 4, 4, 2, 2), (2, 4, 3, 3, 3)),
    "lstm": (partial(nn.LSTM, 8, 8), (3, 2, 8)),
    "gru": (partial(nn.GRU, 8, 8), (3, 2, 8)),
    "rnn cell": (partial(nn.RNNCell, 8, 8), (2, 8)),
    "gru cell": (partial(nn.GRUCell, 8, 8), (2, 8)),
    "lstm cell": (partial(nn.LSTMCell, 8, 8), (2, 8)),
    "transformer": (partial(nn.TransformerEncoderLayer, 8, 2, 8, 0.0), (3, 2, 8)),
    "attention": (Attention, (2, 2, 3, 8)),
}


def operators(trace):
    return [node.kind() for node in trace.inlined_graph.nodes()]


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize("name", MODULES)
def test_a_trace_holds_pytorchs_operators(name, mode):
    torch.manual_seed(0)
    make, shape = MODULES[name]
    module, example, x = make(), torch.randn(shape), torch.randn(shape[0] + 1, *shape[1:])
    with mode():
        expected = torch.jit.trace(module, example)
        with emulate("gfx942") as tracing:
            trace = torch.jit.trace(module, example)
        with emulate("gfx942") as running:
            emulated = trace(x)
        assert operators(trace) == operators(expected)
        assert all(map(torch.equal, tensors_in(trace(x)), tensors_in(expected(x))))
        torch.testing.assert_close(emulated, module(x))
    assert tracing.emulated
    assert running.emulated


def test_a_convolution_has_its_bits_and_gradients_while_it_is_traced():
    layer, x, seen = nn.Conv2d(16, 8, 3), torch.randn(2, 16, 6, 6), []
    layer.register_forward_hook(lambda _layer, _inputs, output: seen.append(output))
    with emulate("h100"):
        layer(x)
        torch.jit.trace(layer, x, check_trace=False)
        assert torch.equal(*seen)
        assert torch.equal(*(torch.autograd.grad(each.sum(), layer.weight)[0] for each in seen))
