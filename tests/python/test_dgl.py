"""The graph operators, against DGL's own. docs/graph.md says how to install it."""

import itertools

import numpy as np
import pytest
import torch
from graphs import DOT_SHAPES, OPS, SHAPES, features, import_dgl, make_edges

import softmma.graph
import softmma.torch
from softmma.torch._tensors import to_tensor

dgl = import_dgl()

SOURCES, DESTINATIONS, EDGES = 500, 400, 6000
TOLERANCES = {torch.float64: 1e-12, torch.float32: 1e-4, torch.bfloat16: 2**-8}

each_type = pytest.mark.parametrize("dtype", TOLERANCES)


@pytest.fixture(params=[("random", torch.int32), ("power-law", torch.int64)])
def graph(request, rng):
    kind, id_type = request.param
    edges = make_edges(rng, kind, SOURCES, DESTINATIONS, EDGES)
    made = dgl.heterograph({("u", "e", "v"): edges}, {"u": SOURCES, "v": DESTINATIONS}, id_type)
    return made.formats(["coo", "csr", "csc"])


def tensor(rng, rows, shape, dtype):
    return torch.from_numpy(features(rng, rows, shape, np.float64)).to(dtype)


def widened(*tensors):
    """DGL rounds bf16 along the way, so its f32 is the standard for our bf16."""
    return [x.float() if x.dtype == torch.bfloat16 else x for x in tensors]


def assert_close(ours, theirs, dtype):
    absolute = TOLERANCES[theirs.dtype]
    torch.testing.assert_close(ours.to(theirs.dtype), theirs, rtol=TOLERANCES[dtype], atol=absolute)


@each_type
@pytest.mark.parametrize("reducer", ["sum", "mean"])
def test_sum_and_mean(rng, graph, dtype, reducer):
    for op, shapes in itertools.product(OPS, SHAPES):
        x, w = tensor(rng, SOURCES, shapes[0], dtype), tensor(rng, EDGES, shapes[1], dtype)
        used = [None if op == "copy_rhs" else x, None if op == "copy_lhs" else w]
        theirs = dgl.ops.gspmm(
            graph, op, reducer, *(z if z is None else widened(z)[0] for z in used)
        )
        assert_close(to_tensor(softmma.graph.gspmm(graph, op, reducer, x, w)), theirs, dtype)


def plain_winners(graph, *arguments):
    """DGL's libxsmm kernel breaks ties differently from its plain one."""
    dgl.use_libxsmm(False)
    try:
        return dgl._sparse_ops._gspmm(graph._graph, *arguments)[1]
    finally:
        dgl.use_libxsmm(True)


@each_type
@pytest.mark.parametrize("reducer", ["max", "min"])
def test_max_and_min_are_equal(rng, graph, dtype, reducer):
    for op, shapes in itertools.product(OPS, SHAPES):
        x = None if op == "copy_rhs" else tensor(rng, SOURCES, shapes[0], dtype)
        w = None if op == "copy_lhs" else tensor(rng, EDGES, shapes[1], dtype)
        ours = softmma.graph.gspmm_arg(graph, op, reducer, x, w)
        assert torch.equal(to_tensor(ours.values), dgl.ops.gspmm(graph, op, reducer, x, w)), op

        if op in ("add", "mul"):  # DGL's arg-max is private, and lies below its other rewriting.
            x, w = dgl.ops.spmm.reshape_lhs_rhs(x, w)
        if op not in ("sub", "div"):
            theirs = plain_winners(graph, op, reducer, x, w)
            for our_ids, their_ids in zip(ours[1:], theirs, strict=True):
                assert their_ids is None or torch.equal(to_tensor(our_ids), their_ids), op


@each_type
def test_gsddmm(rng, graph, dtype):
    rows = {"u": SOURCES, "v": DESTINATIONS, "e": EDGES}
    cases = [*itertools.product(OPS, SHAPES), *itertools.product(["dot"], DOT_SHAPES)]
    for (op, shapes), pair in itertools.product(cases, itertools.product(rows, repeat=2)):
        x, y = (tensor(rng, rows[t], s, dtype) for t, s in zip(pair, shapes, strict=True))
        ours = to_tensor(softmma.graph.gsddmm(graph, op, x, y, *pair))
        x, y = widened(x, y)
        x, y = None if op == "copy_rhs" else x, None if op == "copy_lhs" else y
        assert_close(ours, dgl.ops.gsddmm(graph, op, x, y, *pair), dtype)


@each_type
@pytest.mark.parametrize("norm_by", ["dst", "src"])
def test_edge_softmax(rng, graph, dtype, norm_by):
    logits = tensor(rng, EDGES, (4, 1), dtype)
    ours = softmma.graph.edge_softmax(graph, logits, norm_by=norm_by)
    theirs = dgl.ops.edge_softmax(graph, *widened(logits), norm_by=norm_by)
    assert_close(to_tensor(ours), theirs, dtype)

    eids = torch.from_numpy(rng.permutation(EDGES)[:999])
    ours = softmma.graph.edge_softmax(graph, logits[eids], eids, norm_by)
    theirs = dgl.ops.edge_softmax(graph, *widened(logits[eids]), eids, norm_by)
    assert_close(to_tensor(ours), theirs, dtype)


def with_gradients(function, *inputs):
    inputs = [each.clone().requires_grad_() for each in inputs]
    output = function(*inputs)
    return output, *torch.autograd.grad(output.sin().sum(), inputs)


@pytest.mark.parametrize("arch", ["native", "gfx942"])
def test_products_and_gradients(rng, graph, arch):
    ours, dtype = softmma.torch.graph, torch.float64
    x, w = tensor(rng, SOURCES, (20,), dtype), tensor(rng, EDGES, (1,), dtype)
    b = tensor(rng, 4, (20, 9), dtype)
    ids, lengths = torch.from_numpy(rng.integers(4, size=SOURCES)), torch.tensor([300, 0, 1, 199])
    for our, their, operand in [
        (
            lambda x, w: ours.gspmm(graph, "mul", "sum", x, w),
            lambda x, w: dgl.ops.u_mul_e_sum(graph, x, w),
            w,
        ),
        (
            lambda x, b: ours.gather_mm(x, b, ids, arch),
            lambda x, b: dgl.ops.gather_mm(x, b, idx_b=ids),
            b,
        ),
        (
            lambda x, b: ours.segment_mm(x, b, lengths, arch),
            lambda x, b: dgl.ops.segment_mm(x, b, lengths),
            b,
        ),
    ]:
        expected = with_gradients(their, x, operand)
        torch.testing.assert_close(with_gradients(our, x, operand), expected)


def test_takes_blocks_and_refuses_several_edge_types():
    block = dgl.create_block(([0, 1, 4], [0, 0, 1]), num_src_nodes=6, num_dst_nodes=2)
    assert softmma.graph.gspmm(block, "copy_lhs", "sum", np.arange(6.0)).tolist() == [1, 4]
    mixed = dgl.heterograph({("a", "x", "b"): ([0], [1]), ("b", "y", "a"): ([0], [0])})
    assert softmma.graph.as_graph(mixed["x"]).num_destinations == 2
    with pytest.raises(ValueError, match="several edge types"):
        softmma.graph.as_graph(mixed)


@pytest.mark.parametrize("format", ["coo", "csr", "csc"])
def test_takes_a_graph_in_any_one_format(graph, format):
    held = graph.formats(format)
    ours = softmma.graph.as_graph(held)
    assert [ids.tolist() for ids in ours.edges()] == [ids.tolist() for ids in graph.edges()]
    assert held.formats()["created"] == [format]


def test_takes_a_compressed_graph_without_edge_ids():
    graph = dgl.graph(("csc", ([0, 1, 3], [1, 0, 1], []))).formats("csc")
    assert [ids.tolist() for ids in softmma.graph.as_graph(graph).edges()] == [[1, 0, 1], [0, 1, 1]]


def test_nan_wins_as_in_a_reducer_written_in_pytorch():
    graph = dgl.graph(([0, 1, 2, 1, 0], [0, 0, 0, 1, 2]))
    graph.ndata["x"] = x = torch.tensor([[torch.nan], [-5], [3]])
    graph.update_all(dgl.function.copy_u("x", "m"), lambda to: {"y": to.mailbox["m"].amax(1)})
    ours = to_tensor(softmma.graph.gspmm(graph, "copy_lhs", "max", x))
    torch.testing.assert_close(ours, graph.ndata["y"], equal_nan=True)
    assert dgl.ops.copy_u_max(graph, x).flatten().tolist() == [3, -5, -torch.inf]
