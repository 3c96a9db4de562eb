"""The graph operators on tensors, against finite differences and PyTorch's own indexing."""

import itertools

import pytest
import torch
from graphs import DOT_SHAPES, OPS, SHAPES, features, make_edges
from torch.autograd import gradcheck, gradgradcheck

import softmma
from softmma.graph import Graph
from softmma.torch import NotEmulatedWarning, emulate
from softmma.torch.graph import (
    edge_softmax,
    gather_mm,
    gsddmm,
    gspmm,
    segment_mm,
    segment_reduce,
    update_all,
)

ROWS = {"u": 5, "v": 4, "e": 9}
REDUCERS = ["sum", "mean", "max", "min"]
MORE_SHAPES = [*SHAPES, ((), (3,)), ((3,), (2, 1)), ((2, 3), (2, 1)), ((0,), (1,))]
TARGETS = list(itertools.product(ROWS, repeat=2))
INF, NAN = torch.inf, torch.nan

each_narrow_type = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
each_product = pytest.mark.parametrize(
    ("multiply", "ids"), [(segment_mm, [2, 0, 3]), (gather_mm, torch.tensor([2, 0, 2, 0, 2]))]
)


def variable(rng, rows, *shape, dtype=torch.float64):
    return torch.from_numpy(features(rng, rows, shape, float)).to(dtype).requires_grad_()


@pytest.fixture
def graph():
    """Edges 0 and 5 are parallel. Source 4 and destination 3 have none."""
    ends = torch.tensor([[0, 1, 2, 3, 1, 0, 2, 3, 3], [2, 0, 0, 2, 1, 2, 2, 0, 1]])
    return Graph.from_edges(*ends.int(), (5, 4))


def on_edges(graph, op, lhs, rhs, lhs_target="u", rhs_target="e"):
    rows = dict(zip("uv", map(torch.from_numpy, graph.edges()), strict=True), e=slice(None))
    x, y = lhs[rows[lhs_target]], rhs[rows[rhs_target]]
    if op.startswith("copy"):
        return x if op == "copy_lhs" else y
    rank = max(x.dim(), y.dim())
    x, y = (z.reshape(len(z), *(1,) * (rank - z.dim()), *z.shape[1:]) for z in (x, y))
    if op == "dot":
        return x * y if rank == 1 else (x * y).sum(-1, keepdim=True)
    return getattr(torch, op)(x, y)


def reduced(graph, op, reducer, lhs, rhs):
    """`max` over an axis gives its gradient to the first of equals, or of NaNs."""
    messages, destinations = on_edges(graph, op, lhs, rhs), graph.edges()[1]
    rows = []
    for v in range(graph.num_destinations):
        own = messages[torch.from_numpy(destinations == v)]
        row = getattr(own, reducer if len(own) else "sum")(0)
        rows.append(row if torch.is_tensor(row) else row.values)
    return torch.stack(rows)


def softmax(graph, logits, eids=None, norm_by="dst"):
    owners = torch.from_numpy(graph.edges()[norm_by == "dst"])[eids or slice(None)]
    weights = torch.zeros_like(logits)
    for owner in owners.unique():
        weights[owners == owner] = logits[owners == owner].softmax(0)
    return weights


def with_gradients(function, *arguments):
    inputs = [each for each in arguments if torch.is_tensor(each) and each.requires_grad]
    output = function(*arguments)
    grad = (torch.arange(output.numel()) % 7 - 2.5).reshape(output.shape).to(output.dtype)
    return output, *torch.autograd.grad(output, inputs, grad, materialize_grads=True)


def assert_agree(ours, reference, *arguments):
    results = with_gradients(ours, *arguments), with_gradients(reference, *arguments)
    torch.testing.assert_close(*results, rtol=1e-12, atol=1e-12, equal_nan=True)


def assert_differentiable_twice(function, *arguments):
    places = [i for i, x in enumerate(arguments) if torch.is_tensor(x) and x.requires_grad]

    def call(*inputs):
        given = dict(zip(places, inputs, strict=True))
        return function(*(given.get(i, x) for i, x in enumerate(arguments)))

    inputs = [arguments[i] for i in places]
    assert gradcheck(call, inputs, fast_mode=True)
    assert gradgradcheck(call, inputs, fast_mode=True)


@pytest.mark.parametrize("reducer", REDUCERS)
@pytest.mark.parametrize("op", OPS)
def test_aggregation(rng, graph, op, reducer):
    for lhs_shape, rhs_shape in MORE_SHAPES:
        x, w = variable(rng, 5, *lhs_shape), variable(rng, 9, *rhs_shape)
        assert_agree(update_all, reduced, graph, op, reducer, x, w)
    x, w = variable(rng, 5, 2, 3), variable(rng, 9, 2, 1)
    assert_differentiable_twice(update_all, graph, op, reducer, x, w)


@pytest.mark.parametrize("op", [*OPS, "dot"])
def test_gsddmm(rng, graph, op):
    for targets in TARGETS:
        for shapes in [((), (1,)), *DOT_SHAPES] if op == "dot" else MORE_SHAPES:
            x, y = (variable(rng, ROWS[t], *s) for t, s in zip(targets, shapes, strict=True))
            assert_agree(gsddmm, on_edges, graph, op, x, y, *targets)
        x, y = variable(rng, ROWS[targets[0]], 2, 3), variable(rng, ROWS[targets[1]], 3)
        assert_differentiable_twice(gsddmm, graph, op, x, y, *targets)


@pytest.mark.parametrize("op", ["mul", "div"])
def test_either_operand_may_be_constant(rng, graph, op):
    x, w = variable(rng, 5, 3), variable(rng, 9, 1)
    for operands in [(x.detach(), w), (x, w.detach())]:
        assert_agree(gsddmm, on_edges, graph, op, *operands, "u", "e")
        for reducer in REDUCERS:
            assert_agree(update_all, reduced, graph, op, reducer, *operands)


@pytest.mark.parametrize("norm_by", ["dst", "src"])
@pytest.mark.parametrize("eids", [None, [7, 0, 2, 5, 3]])
def test_edge_softmax(rng, graph, norm_by, eids):
    for shape in [(), (2, 3)]:
        logits = variable(rng, len(eids) if eids else 9, *shape)
        assert_agree(edge_softmax, softmax, graph, logits, eids, norm_by)
        assert_differentiable_twice(edge_softmax, graph, logits, eids, norm_by)


def test_a_masked_logit_has_no_weight_and_no_gradient(rng, graph):
    logits = variable(rng, 9)
    logits.detach()[[0, 2]] = -INF
    assert_agree(edge_softmax, softmax, graph, logits)


@pytest.mark.parametrize("reducer", ["max", "min"])
@pytest.mark.parametrize("op", ["copy_lhs", "copy_rhs", "add", "mul"])
def test_ties_nans_and_infinities_send_the_gradient_to_one_edge(rng, graph, op, reducer):
    x, w = (torch.tensor(rng.choice([1, 1, 2, -INF, INF, NAN], (n, 200))) for n in (5, 9))
    inputs = x.requires_grad_(), w.requires_grad_()
    ours = with_gradients(update_all, graph, op, reducer, *inputs)

    messages, destinations = on_edges(graph, op, x, w).detach(), graph.edges()[1]
    sources = graph.edges()[0]
    expected = torch.zeros(5, 200).double(), torch.zeros(9, 200).double()
    for v, j in itertools.product(range(3), range(200)):
        (own,) = (destinations == v).nonzero()
        e = own[getattr(messages[own, j], "arg" + reducer)()]
        grad = (v * 200 + j) % 7 - 2.5
        by_x, by_w = (w[e, j].item(), x[sources[e], j].item()) if op == "mul" else (1, 1)
        expected[0][sources[e], j] += grad * by_x * (op != "copy_rhs")
        expected[1][e, j] += grad * by_w * (op != "copy_lhs")
    torch.testing.assert_close(ours[1:], expected, equal_nan=True)


@pytest.mark.parametrize(("reducer", "empty"), [("max", -INF), ("min", INF)])
def test_only_a_node_without_edges_is_given_0(reducer, empty):
    graph = Graph.from_edges([0, 1], [0, 1], 3)
    x = torch.tensor([INF, -INF, 5], requires_grad=True)
    assert update_all(graph, "copy_lhs", reducer, x).tolist() == [INF, -INF, 0]
    result = gspmm(graph, "copy_lhs", reducer, x)
    assert result.tolist() == [INF, -INF, empty]
    result.backward(torch.tensor([2, 3, NAN]))
    assert x.grad.tolist() == [2, 3, 0]


@pytest.mark.parametrize("op", ["mul", "div", "dot"])
@pytest.mark.parametrize("unread", [0, INF, NAN])
def test_a_node_without_edges_gets_no_gradient_whatever_it_holds(rng, graph, op, unread):
    for targets in TARGETS:
        x, y = (variable(rng, ROWS[target], 3) for target in targets)
        for operand in x, y:
            operand.detach()[-1] = unread if len(operand) < 9 else 1
        assert_agree(gsddmm, on_edges, graph, op, x, y, *targets)


@pytest.mark.parametrize("nodes", [0, 3])
def test_a_graph_without_edges(rng, nodes):
    graph = Graph.from_edges([], [], nodes)
    x, w = variable(rng, nodes, 2), variable(rng, 0, 1)
    zeros = torch.zeros_like(x), torch.zeros_like(w)
    for op, reducer in itertools.product(OPS, REDUCERS):
        results = with_gradients(update_all, graph, op, reducer, x, w)
        torch.testing.assert_close(results, (zeros[0][:, : 1 + (op != "copy_rhs")], *zeros))
        torch.testing.assert_close(with_gradients(gsddmm, graph, op, x, w, "v", "e")[1:], zeros)
    torch.testing.assert_close(with_gradients(edge_softmax, graph, w), (zeros[1], zeros[1]))


@pytest.mark.parametrize("reducer", REDUCERS)
def test_segment_reduce(rng, reducer):
    lengths, values = torch.tensor([2, 0, 3, 1, 0], dtype=torch.int32), variable(rng, 6, 2)
    graph = Graph.from_edges(range(6), [0, 0, 2, 2, 2, 3], (6, 5))
    expected = with_gradients(reduced, graph, "copy_lhs", reducer, values, values.detach())
    torch.testing.assert_close(with_gradients(segment_reduce, lengths, values, reducer), expected)


@each_narrow_type
def test_16_bit_gradients_are_rounded_once(rng, dtype):
    graph = Graph.from_edges(*make_edges(rng, "power-law", 5, 4, 900), (5, 4))
    x, y = variable(rng, 5, 2, 8, dtype=dtype), variable(rng, 4, 8, dtype=dtype)
    w = variable(rng, 900, 2, 1, dtype=dtype)
    for ours, reference, arguments in [
        (gspmm, reduced, ("div", "mean", x, w)),
        (gspmm, reduced, ("copy_lhs", "sum", x, w.detach())),
        (update_all, reduced, ("copy_lhs", "max", x, w.detach())),
        (gsddmm, on_edges, ("dot", x, y, "u", "v")),
        (gsddmm, on_edges, ("div", w, y, "e", "v")),
    ]:
        wide = [each.double() if torch.is_tensor(each) else each for each in arguments]
        expected = with_gradients(reference, graph, *wide)[1:]
        for got, exact in zip(with_gradients(ours, graph, *arguments)[1:], expected, strict=True):
            assert got.dtype == dtype
            half_an_ulp = torch.finfo(dtype).eps / 2
            torch.testing.assert_close(got.double(), exact, rtol=half_an_ulp, atol=1e-4)


@each_narrow_type
def test_16_bit_sums_of_many_gradients_do_not_stall(dtype):
    fan = Graph.from_edges([0] * 4096, range(4096), (1, 4096))
    for reducer in REDUCERS:
        x = torch.ones(1, 2, dtype=dtype, requires_grad=True)
        gspmm(fan, "copy_lhs", reducer, x).sum().backward()
        assert x.grad.tolist() == [[4096, 4096]]
    logits = torch.zeros(4096, dtype=dtype, requires_grad=True)
    edge_softmax(fan, logits, norm_by="src").sum().backward()
    assert not logits.grad.any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("reducer", ["sum", "max"])
def test_what_no_gradient_reads_may_be_changed_in_place(rng, graph, reducer, dtype):
    x = variable(rng, 5, 2, dtype=dtype)
    expected = torch.autograd.grad(gspmm(graph, "copy_lhs", reducer, x).relu().sum(), x)
    hidden = x.clone()
    result = gspmm(graph, "copy_lhs", reducer, hidden).relu_()
    hidden.zero_()
    torch.testing.assert_close(torch.autograd.grad(result.sum(), x), expected)

    w = torch.ones(9, dtype=dtype)
    result = gspmm(graph, "mul", reducer, x, w)
    w.zero_()
    with pytest.raises(RuntimeError, match="inplace"):
        result.sum().backward()


@pytest.mark.parametrize("arch", [None, "gfx90a"])
@each_product
def test_products(rng, arch, multiply, ids):
    a, b = variable(rng, 5, 3), variable(rng, 3, 3, 2)
    assert_differentiable_twice(multiply, a, b, ids, arch)


def by_relation(a, b, relations):
    result = a.new_zeros(len(a), b.shape[2])
    for r, matrix in enumerate(b):
        result[relations == r] = a[relations == r] @ matrix
    return result


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("options", [{}, {"split_k": 2, "float32_as": "xf32"}])
def test_products_follow_a_block_as_mm_does(rng, dtype, options):
    a, b = variable(rng, 70, 96, dtype=dtype), variable(rng, 3, 96, 40, dtype=dtype)
    lengths = torch.tensor([30, 0, 40])
    in_order, shuffled = torch.repeat_interleave(lengths), torch.tensor(rng.choice([0, 2], 70))
    for multiply, ids, relations in [
        (segment_mm, lengths, in_order),
        (gather_mm, shuffled, shuffled),
    ]:
        with emulate("gfx942", **options):
            expected = with_gradients(by_relation, a, b, relations)
        with emulate("gfx942", strict=True, **options) as report:
            ours = with_gradients(multiply, a, b, ids)
        assert all(map(torch.equal, ours, expected))
        assert report.emulated == {multiply.__name__: 3}


@each_product
def test_a_product_that_a_block_does_not_compute_is_reported(rng, multiply, ids):
    a, b = variable(rng, 5, 3), variable(rng, 3, 3, 2)
    with pytest.warns(NotEmulatedWarning, match="native"), emulate("h100") as report:
        multiply(a, b, ids, "native")
    assert report.not_emulated == {multiply.__name__: 1}
    with pytest.raises(softmma.UnsupportedError, match="native"), emulate("h100", strict=True):
        multiply(a, b, ids, "native")
    with emulate("h100"):
        result = multiply(a, b, ids)
    with pytest.warns(NotEmulatedWarning, match="outside the block"):
        result.sum().backward()


def test_a_block_checks_the_ids_and_the_shapes():
    a, b = torch.ones(5, 3), torch.ones(2, 3, 4)
    for call, message in [
        (lambda: segment_mm(a, b, [2, 2]), "add up to fewer"),
        (lambda: gather_mm(a, b, [0, 1, 2, 0, 0]), "relation_ids"),
        (lambda: gather_mm(a, b, [0, -1, 0, 0, 0]), "relation_ids"),
        (lambda: segment_mm(a, b[:, :2], [2, 3]), "relations x k x n"),
    ]:
        with pytest.raises(ValueError, match=message), emulate("h100"):
            call()


def test_a_compiled_function_may_call_the_operators(rng, graph):
    def layer(x, b):
        weights = edge_softmax(graph, gsddmm(graph, "dot", x, x[:4]))
        return segment_mm(update_all(graph, "mul", "max", x, weights), b, [1, 3])

    compiled = torch.compile(layer, backend="eager")
    assert_agree(compiled, layer, variable(rng, 5, 3), variable(rng, 2, 3, 3))


def test_an_array_is_refused_by_name(graph):
    x = torch.ones(9).numpy()
    for name, call in {
        "rhs": lambda: gspmm(graph, "copy_rhs", "sum", None, x),
        "logits": lambda: edge_softmax(graph, x),
        "values": lambda: segment_reduce([9], x),
        "a": lambda: gather_mm(x, torch.ones(1, 1, 1), [0] * 9),
    }.items():
        with pytest.raises(TypeError, match=f"{name} must be a tensor, not ndarray"):
            call()
