"""PyTorch's compiler, its tracers and the operators that rest on them, inside a block."""

import pytest
import torch
import torch.nn.functional as F
from torch._higher_order_ops.while_loop import while_loop
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

import softmma
from softmma.torch import emulate

pytestmark = pytest.mark.filterwarnings("error::softmma.torch.NotEmulatedWarning")

X = torch.randn(16, 16, generator=torch.Generator().manual_seed(0))
H = X.half()


def layer(x):
    return F.scaled_dot_product_attention(x @ x, x, x).relu()


@pytest.mark.parametrize("fullgraph", [False, True])
def test_a_compiled_function_hides_no_product_and_is_compiled_outside(fullgraph):
    runs = []

    def backend(graph, _inputs):
        return lambda *inputs: runs.append(graph) or graph(*inputs)

    torch.compiler.reset()
    compiled = torch.compile(layer, backend=backend, fullgraph=fullgraph)
    for outside in range(2):
        with emulate("gfx1100") as report:
            assert torch.equal(compiled(H), layer(H))
        assert report.emulated == {"mm": 2, "attention": 2}
        assert len(runs) == outside
        assert torch.equal(compiled(H), layer(H))
        assert len(runs) == outside + 1


def test_a_compiled_function_may_open_a_block():
    def run(x):
        with emulate("gfx1100") as report:
            return layer(x), report

    result, report = torch.compile(run, backend="eager")(H)
    assert torch.equal(result, run(H)[0])
    assert report.emulated == {"mm": 1, "attention": 1}


class Square(torch.nn.Module):
    def forward(self, x):
        return x @ x


@pytest.mark.parametrize(
    "trace",
    [lambda f, x: make_fx(f)(x), lambda f, x: torch.export.export(f, (x,), strict=False).module()],
)
def test_a_graph_holds_the_programs_products(trace):
    with emulate("gfx1100") as report:
        graph = trace(Square(), torch.zeros_like(H))
        result = graph(H)
    assert report.emulated == {"mm": 1}
    assert (result.numpy() == softmma.matmul(H, H, "gfx1100", output_type="f16")).all()
    assert torch.equal(graph(H), H @ H)


@pytest.mark.parametrize("test", [False, True])
def test_control_flow_and_the_gradients_of_what_it_captures(test):
    x, weight = X.double(), X.T.double().requires_grad_()
    with emulate("h100") as report:
        y = torch.cond(torch.tensor(test), lambda x: x @ weight, lambda x: weight @ x, (x,))
        _, y = while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, y @ x), (torch.tensor(0), y))
        (gradient,) = torch.autograd.grad(y.sum(), weight)
    expected = (x @ weight if test else weight @ x) @ x @ x
    torch.testing.assert_close(
        (y, gradient), (expected, *torch.autograd.grad(expected.sum(), weight))
    )
    assert report.emulated == {"mm": 6}


@pytest.mark.filterwarnings("ignore:.*(flex_attention called without|return_lse)")
def test_flex_attention_is_attention_with_its_scores_changed():
    generator = torch.Generator().manual_seed(0)
    query, key, value = (torch.randn(2, n, 16, 16, generator=generator).half() for n in (4, 2, 2))
    slopes, places = torch.arange(4) / 8, torch.arange(16)
    distances = places - places[:, None]
    bias = (slopes[:, None, None] * distances).masked_fill(distances >= 0, -torch.inf)
    with emulate("gfx1100") as report:
        output, logsumexp = flex_attention(
            query,
            key,
            value,
            lambda score, _, head, i, j: score + slopes[head] * (j - i),
            create_block_mask(lambda _b, _h, i, j: j < i, None, None, 16, 16, device="cpu"),
            enable_gqa=True,
            return_lse=True,
        )
        expected = F.scaled_dot_product_attention(query, key, value, bias, enable_gqa=True)
    assert report.emulated == {"attention": 2}
    assert torch.equal(output, expected)
    scores = query.double() @ key.double().repeat_interleave(2, 1).mT / 4 + bias
    torch.testing.assert_close(logsumexp, scores.logsumexp(-1).float())
