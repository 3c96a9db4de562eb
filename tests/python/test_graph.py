"""The graph operators, against their definitions in NumPy."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.sparse
from graphs import DESTINATIONS, DOT_SHAPES, EDGES, OPS, SHAPES, SOURCES, features, make_edges
from ml_dtypes import bfloat16, finfo
from support import normal, same_bits, whole

import softmma
from softmma.graph import (
    Graph,
    as_graph,
    edge_softmax,
    gather_mm,
    gsddmm,
    gspmm,
    gspmm_arg,
    segment_mm,
    segment_reduce,
    update_all,
)

each_type = pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16, bfloat16])


@pytest.fixture(params=[("random", np.int32), ("power-law", np.int64)])
def edges(request, rng):
    kind, id_type = request.param
    return tuple(ids.astype(id_type) for ids in make_edges(rng, kind))


@pytest.fixture
def graph(edges):
    return Graph.from_edges(*edges, (SOURCES, DESTINATIONS))


def wide(x):
    return x.astype(np.promote_types(x.dtype, np.float32))


def messages(op, x, y):
    if op.startswith("copy"):
        return x if op == "copy_lhs" else y
    rank = max(x.ndim, y.ndim)
    x, y = (np.expand_dims(z, tuple(range(1, 1 + rank - z.ndim))) for z in (x, y))
    if op == "dot":
        return x * y if rank == 1 else (x * y).sum(-1, keepdims=True)
    return {"add": x + y, "sub": x - y, "mul": x * y, "div": x * np.reciprocal(y)}[op]


@each_type
def test_sums_are_in_edge_order_and_rounded_once(rng, edges, graph, dtype):
    sources, destinations = edges
    degrees = np.bincount(destinations, minlength=DESTINATIONS).clip(min=1)
    for op, (lhs_shape, rhs_shape) in itertools.product(OPS, SHAPES):
        x, w = features(rng, SOURCES, lhs_shape, dtype), features(rng, EDGES, rhs_shape, dtype)
        sent = messages(op, wide(x)[sources], wide(w))
        sums = np.zeros((DESTINATIONS, *sent.shape[1:]), sent.dtype)
        np.add.at(sums, destinations, sent)
        means = (sums.T / degrees.astype(sums.dtype)).T
        assert same_bits(gspmm(graph, op, "sum", x, w), sums.astype(dtype)), op
        assert same_bits(gspmm(graph, op, "mean", x, w), means.astype(dtype)), op


@each_type
@pytest.mark.parametrize(("reducer", "sign"), [("max", 1), ("min", -1)])
def test_the_first_best_edge_wins(rng, edges, graph, dtype, reducer, sign):
    sources, destinations = edges
    for op, (lhs_shape, rhs_shape) in itertools.product(OPS, SHAPES[::2]):
        x, w = features(rng, SOURCES, lhs_shape, dtype), features(rng, EDGES, rhs_shape, dtype)
        sent = sign * wide(messages(op, x[sources], w))
        won = gspmm_arg(graph, op, reducer, x, w)
        assert same_bits(won.values, gspmm(graph, op, reducer, x, w))
        assert won.edge_ids.dtype == sources.dtype
        for v in np.unique(destinations):
            own = np.flatnonzero(destinations == v)
            assert (wide(won.values)[v] == sign * sent[own].max(0)).all()
            assert (won.edge_ids[v] == own[sent[own].argmax(0)]).all()
            assert (won.source_ids[v] == sources[won.edge_ids[v]]).all()
        assert (wide(won.values)[-1] == -sign * np.inf).all()
        assert not won.source_ids[-1].any()


def test_900_bf16_ones_sum_to_900():
    star = Graph.from_edges(np.arange(900), np.zeros(900, int))
    assert gspmm(star, "copy_lhs", "sum", np.ones((900, 1), bfloat16))[0, 0] == 900


def test_the_max_of_3_and_7_is_7_from_source_1():
    won = gspmm_arg(Graph.from_edges([0, 1], [2, 2]), "copy_lhs", "max", [3.0, 7.0, 0.0])
    assert (won.values[2], won.source_ids[2]) == (7, 1)


def test_the_mean_on_an_edgeless_graph_is_0():
    means = gspmm(Graph.from_edges([], [], 3), "copy_lhs", "mean", np.ones((3, 2)))
    assert same_bits(means, np.zeros((3, 2)))


@each_type
@pytest.mark.parametrize(("reducer", "reduce"), [("max", np.max), ("min", np.min)])
def test_the_first_nan_wins(rng, dtype, reducer, reduce):
    star = Graph.from_edges(np.arange(5), np.zeros(5, int), (5, 1))
    x = rng.choice([np.nan, -np.inf, np.inf, -5, 3, 0.5], (5, 300))
    won = gspmm_arg(star, "copy_lhs", reducer, x.astype(dtype))
    np.testing.assert_array_equal(wide(won.values)[0], reduce(x, 0))
    assert same_bits(won.values, gspmm(star, "copy_lhs", reducer, x.astype(dtype)))
    assert (won.source_ids[0] == getattr(x, "arg" + reducer)(0)).all()


def test_an_infinite_message_can_win():
    won = gspmm_arg(Graph.from_edges([0, 2], [0, 1]), "copy_lhs", "max", [1, 1, -np.inf])
    assert (won.values[1], won.source_ids[1], won.edge_ids[1]) == (-np.inf, 2, 1)


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
def test_every_16_bit_value_is_read_exactly(dtype):
    values = np.arange(2**16, dtype=np.uint16).view(dtype)[np.newaxis]
    copies = gsddmm(Graph.from_edges([0], [0]), "copy_lhs", values)
    nans = np.isnan(wide(values))
    assert same_bits(copies[~nans], values[~nans])
    assert np.isnan(wide(copies)[nans]).all()


def test_nothing_to_do():
    assert gspmm(Graph.from_edges([], []), "copy_lhs", "max", np.ones((0, 4))).shape == (0, 4)
    loop, none = Graph.from_edges([0], [0]), np.ones((1, 0))
    assert gspmm(loop, "mul", "sum", none, [2.0]).shape == (1, 0)
    assert gsddmm(loop, "dot", none, none).tolist() == [[0]]


@each_type
def test_gsddmm(rng, edges, graph, dtype):
    rows = {"u": (SOURCES, edges[0]), "v": (DESTINATIONS, edges[1]), "e": (EDGES, slice(None))}
    targets = itertools.cycle(itertools.product(rows, repeat=2))
    cases = [*itertools.product(OPS, SHAPES), *itertools.product(["dot"], DOT_SHAPES)]
    for (op, shapes), pair in zip(cases, targets, strict=False):
        x, y = (features(rng, rows[t][0], s, dtype) for t, s in zip(pair, shapes, strict=True))
        if op == "dot":  # Eighths add exactly in any order.
            x, y = (np.round(8 * wide(z)).astype(dtype) / dtype(8) for z in (x, y))
        expected = messages(op, wide(x)[rows[pair[0]][1]], wide(y)[rows[pair[1]][1]])
        assert same_bits(gsddmm(graph, op, x, y, *pair), expected.astype(dtype)), (op, pair)


@each_type
@pytest.mark.parametrize(("norm_by", "eids"), [("dst", None), ("src", None), ("dst", [9, 3, 650])])
def test_edge_softmax(rng, edges, graph, dtype, norm_by, eids):
    nodes = edges[norm_by == "dst"][eids or slice(None)]
    logits = (features(rng, len(nodes), (2, 3), np.float64) + 100).astype(dtype)
    weights = np.exp(logits.astype(np.float64) - 100)
    totals = np.zeros((DESTINATIONS, 2, 3))
    np.add.at(totals, nodes, weights)
    result = edge_softmax(graph, logits, eids, norm_by)
    assert result.dtype == dtype
    tolerance = float(finfo(dtype).eps) / 2 + 40 * finfo(wide(logits).dtype).eps
    np.testing.assert_allclose(wide(result), weights / totals[nodes], rtol=tolerance)


def test_edge_softmax_takes_dgls_word_for_all_edges():
    graph = Graph.from_edges([0, 1], [2, 2])
    assert edge_softmax(graph, [3.0, 3.0], eids="__ALL__").tolist() == [0.5, 0.5]


def test_csr_follows_its_edge_ids():
    graph = Graph.from_csr([0, 2, 3], [4, 1, 0], [2, 0, 1], num_sources=5)
    assert [ids.tolist() for ids in graph.edges()] == [[1, 0, 4], [0, 1, 0]]
    assert gspmm(graph, "copy_rhs", "sum", rhs=[1.0, 10, 100]).tolist() == [101, 10]


def test_a_pickled_graph_sums_in_the_same_order():
    graph = pickle.loads(pickle.dumps(Graph.from_csr([0, 3], [0, 0, 0], [2, 0, 1])))
    assert gspmm(graph, "copy_rhs", "sum", rhs=[1e30, 1, -1e30]).tolist() == [1]


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_a_scipy_matrix_multiplies_as_itself(rng, layout):
    matrix = scipy.sparse.coo_array(whole(rng, 7, 9, dtype=float)).asformat(layout)
    x = whole(rng, 4, 9, dtype=float).T
    assert (gspmm(matrix, "mul", "sum", x, matrix.data) == matrix @ x).all()


@pytest.mark.parametrize(("arch", "columns"), [("gfx942", 530), ("gfx1100", 9)])
def test_products_by_relation_have_matmuls_bits(rng, arch, columns):
    a, b = normal(rng, 40, 700).T, normal(rng, 5, columns, 40).swapaxes(1, 2)
    products = softmma.matmul(a, b, arch)
    lengths = np.int32([1, 0, 600, 99, 0])
    ids, rows = np.repeat(range(5), lengths), np.arange(700)
    assert same_bits(segment_mm(a, b, lengths, arch, output_type="f32"), products[ids, rows])
    rng.shuffle(ids)
    assert same_bits(gather_mm(a, b, ids, arch), products[ids, rows].astype(np.float16))


@each_type
@pytest.mark.parametrize(("m", "k", "n"), [(700, 20, 9), (0, 3, 2), (5, 0, 2), (5, 3, 0)])
def test_native_products_by_relation(rng, dtype, m, k, n):
    a, b, ids = whole(rng, m, k, dtype=int), whole(rng, 3, k, n, dtype=int), rng.integers(3, size=m)
    expected = np.einsum("ik,ikn->in", a, b[ids]).astype(dtype)
    np.testing.assert_array_equal(gather_mm(a.astype(dtype), b.astype(dtype), ids), expected)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
def test_threads_change_no_bit(rng, dtype):
    graph = Graph.from_edges(*make_edges(rng, "power-law", 3000, 3000, 30_000), 3000)
    x, w = normal(rng, 3000, 200, dtype=dtype), normal(rng, 30_000, 1, dtype=dtype)
    b, ids = normal(rng, 4, 200, 150, dtype=dtype), rng.integers(4, size=3000)
    for operator, *arguments in [
        (gspmm, graph, "mul", "sum", x, w),
        (gsddmm, graph, "dot", x, x),
        (edge_softmax, graph, w),
        (gather_mm, x, b, ids),
        (segment_mm, x, b, [1, 2000, 0, 999]),
        (segment_mm, x[:200], b[:1], [200]),
    ]:
        one, *others = (operator(*arguments, threads=n) for n in (1, 2, 5))
        assert all(same_bits(one, other) for other in others), operator


PAIR, X = Graph.from_edges([0, 1], [2, 2]), np.ones((3, 4), np.float32)
B = np.ones((2, 4, 1), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Graph.from_edges([0, 3], [0, 0], 3), ValueError, r"source_ids\[1\] is 3"),
        (lambda: Graph.from_edges([0], [-1]), ValueError, r"destination_ids\[0\] is -1"),
        (lambda: Graph.from_edges([0, 1], [0]), ValueError, "destination_ids has 1"),
        (lambda: Graph.from_edges([0.5], [0]), TypeError, "integers"),
        (lambda: Graph.from_edges([[0]], [[0]]), ValueError, "vector"),
        (lambda: Graph.from_edges([2**50], [0]), ValueError, "sources"),
        (lambda: Graph.from_csr([], []), ValueError, "offsets"),
        (lambda: Graph.from_csr([0, 3], [0, 0]), ValueError, "offsets"),
        (lambda: gspmm(X, "copy_lhs", "sum", X), TypeError, "ndarray"),
        (lambda: as_graph(scipy.sparse.dia_array(X)), TypeError, "tocsr"),
        (lambda: gspmm(PAIR, "dot", "sum", X, X[:2]), ValueError, "copy_lhs"),
        (lambda: gspmm(PAIR, "mul", "sum", X), ValueError, "rhs"),
        (lambda: gspmm(PAIR, "mul", "sum", X, X), ValueError, "3 rows, but the graph has 2 edges"),
        (lambda: gspmm(PAIR, "mul", "sum", X, X[:2, :3]), ValueError, "broadcast"),
        (lambda: gspmm(PAIR, "mul", "sum", X, [1.0, 2.0]), ValueError, "f64"),
        (lambda: gspmm(PAIR, "copy_lhs", "sum", X.astype("i4")), ValueError, "not i32"),
        (lambda: gspmm(PAIR, "copy_lhs", "sum", 1.0), ValueError, "axes"),
        (lambda: gspmm_arg(PAIR, "copy_lhs", "sum", X), ValueError, "max and min"),
        (lambda: gsddmm(PAIR, "dot", X, X[:, :1]), ValueError, "4 in lhs, but 1 in rhs"),
        (lambda: edge_softmax(PAIR, X), ValueError, "logits has 3 rows"),
        (lambda: edge_softmax(PAIR, X[:1], [-1]), ValueError, "eids"),
        (lambda: gather_mm(X, B, [0, 1, 2]), ValueError, r"relation_ids\[2\] is 2"),
        (lambda: gather_mm(X, B, [0, 1]), ValueError, "relation_ids has 2"),
        (lambda: gather_mm(X, B[0], [0, 0, 0]), ValueError, "relations x k x n"),
        (lambda: gather_mm(X, B, [0, 0, 0], "gfx1100"), softmma.UnsupportedError, "f32"),
        (lambda: segment_mm(X, B, [1, 1]), ValueError, "fewer than the 3 rows"),
        (lambda: segment_mm(X, B, [-1, 4]), ValueError, r"lengths\[0\] is -1"),
    ],
)
def test_bad_input_raises(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_an_unknown_op_is_named_before_its_operands():
    with pytest.raises(ValueError, match="unknown op 'copy_u'"):
        gspmm(Graph.from_edges([0], [0]), "copy_u", "sum", np.ones(1))


def test_assumed_arithmetic_warns():
    one = np.ones((1, 1), np.float16)
    with pytest.warns(softmma.AssumedWarning) as warned:
        gather_mm(one, one[np.newaxis], [0], "gfx950")
    assert warned[0].filename == __file__


@each_type
@pytest.mark.parametrize("reducer", ["sum", "mean", "max", "min"])
def test_update_all_zeroes_only_the_nodes_without_edges(dtype, reducer):
    graph, x = Graph.from_edges([0, 1, 2], [0, 1, 3]), np.array([np.inf, -np.inf, 2, 7], dtype)
    expected = np.array([np.inf, -np.inf, 0, 2], dtype)
    assert same_bits(update_all(graph, "copy_lhs", reducer, x), expected)


@pytest.mark.parametrize("reducer", ["sum", "mean", "max", "min"])
def test_segment_reduce(rng, reducer):
    x = whole(rng, 6, 3, dtype=np.float64)
    reduce = getattr(np, reducer)
    expected = [reduce(x[:2], 0), np.zeros(3), reduce(x[2:], 0), np.zeros(3)]
    np.testing.assert_array_equal(segment_reduce([2, 0, 4, 0], x, reducer), expected)
    assert segment_reduce([], x[:0], reducer).shape == (0, 3)


@pytest.mark.parametrize(
    ("lengths", "message"), [([2, 3], "add up to 5, but values has 6"), ([7, -1], "at least 0")]
)
def test_segment_reduce_checks_the_lengths(lengths, message):
    with pytest.raises(ValueError, match=message):
        segment_reduce(lengths, np.ones(6))
