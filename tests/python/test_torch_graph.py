"""The gradients of the graph operators, against finite differences."""

import pytest
import torch
from graphs import OPS, SHAPES, features, make_edges

import softmma.graph
from softmma.torch.graph import gather_mm, gspmm, segment_mm


def variable(rng, rows, *shape):
    return torch.from_numpy(features(rng, rows, shape, float)).requires_grad_()


@pytest.fixture
def graph(rng):
    return softmma.graph.Graph.from_edges(*make_edges(rng, "random", 5, 4, 9), (5, 4))


@pytest.mark.parametrize("reducer", ["sum", "mean"])
@pytest.mark.parametrize("op", OPS)
def test_aggregation(rng, graph, op, reducer):
    for lhs_shape, rhs_shape in [*SHAPES, ((), (3,)), ((3,), (2, 1))]:
        inputs = variable(rng, 5, *lhs_shape), variable(rng, 9, *rhs_shape)
        assert torch.autograd.gradcheck(
            lambda x, w: gspmm(graph, op, reducer, x, w), inputs, fast_mode=True
        )


@pytest.mark.parametrize("arch", ["native", "gfx90a"])
@pytest.mark.parametrize(
    ("multiply", "ids"), [(segment_mm, [2, 0, 3]), (gather_mm, torch.tensor([2, 0, 2, 0, 2]))]
)
def test_products(rng, arch, multiply, ids):
    inputs = variable(rng, 5, 3), variable(rng, 3, 3, 2)
    assert torch.autograd.gradcheck(lambda a, b: multiply(a, b, ids, arch), inputs)


def test_bf16_gradients_accumulate_in_f32():
    fan = softmma.graph.Graph.from_edges([0] * 900, range(900))
    x = torch.ones(900, 2, dtype=torch.bfloat16, requires_grad=True)
    gspmm(fan, "copy_lhs", "sum", x).sum().backward()
    assert x.grad[0].tolist() == [900, 900]


def test_a_missing_derivative_is_an_error_and_not_a_zero(rng, graph):
    x = variable(rng, 5)
    with pytest.raises(NotImplementedError, match="max"):
        gspmm(graph, "copy_lhs", "max", x).sum().backward()
    with pytest.raises(NotImplementedError, match="second"):
        torch.autograd.grad(gspmm(graph, "copy_lhs", "sum", x).sum(), x, create_graph=True)
