"""DGL's matrix operators on NumPy arrays. `softmma.torch.graph` has them with autograd.

A `graph` is anything that `as_graph` takes. Features are float64, float32, float16 or bfloat16,
with a row for each node or edge, and their other axes broadcast. No bit depends on `threads`.
"""

from typing import NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, readable
from ._catalogue import default_instruction
from ._formats import FormatLike, accumulator_for, find_format, format_of, is_native, operand
from ._graph import Graph, as_graph, id_operand, read_ids, segment_graph, softmax_graph
from ._options import choice, context
from ._warnings import warn_of_assumed

__all__ = [
    "Graph",
    "Winners",
    "as_graph",
    "edge_softmax",
    "gather_mm",
    "gsddmm",
    "gspmm",
    "gspmm_arg",
    "segment_mm",
    "segment_reduce",
    "update_all",
]

_GSPMM_OPS = ("copy_lhs", "copy_rhs", "add", "sub", "mul", "div")
_GSDDMM_OPS = (*_GSPMM_OPS, "dot")
_REDUCERS = ("sum", "mean", "max", "min")
_TARGETS = ("u", "v", "e")


class Winners(NamedTuple):
    """Maxima or minima, and the source and the edge that gave each; those are 0 with no edges."""

    values: Array
    source_ids: Array
    edge_ids: Array


class _Operands:
    """The features that an op reads, ready for the binding, and an array for its result."""

    def __init__(
        self, op: str, ops: tuple[str, ...], lhs: ArrayLike | None, rhs: ArrayLike | None, rows: int
    ) -> None:
        self.op = choice("op", op, ops)
        self.lhs = None if op == "copy_rhs" else _features("lhs", lhs)
        self.rhs = None if op == "copy_lhs" else _features("rhs", rhs)
        arrays = [given[0] for given in (self.lhs, self.rhs) if given]
        shape = np.broadcast_shapes(*(array.shape[1:] for array in arrays))
        if op == "dot" and shape:
            shape = (*shape[:-1], 1)
        self.result = np.empty((rows, *shape), arrays[0].dtype)
        self.out = operand(self.result)


def _features(name: str, values: ArrayLike | None) -> tuple[Array, int]:
    if values is None:
        raise ValueError(f"{name} is needed, but is None")
    return operand(np.asarray(readable(values), order="C"))


def _gspmm(
    graph: Graph,
    reducer: str,
    x: _Operands,
    threads: int,
    source_ids: Array | None = None,
    edge_ids: Array | None = None,
) -> Array:
    how = x.op, choice("reducer", reducer, _REDUCERS)
    winners = id_operand(source_ids), id_operand(edge_ids)
    _core.gspmm(context("cpu", threads, False), graph._handle, *how, x.lhs, x.rhs, x.out, *winners)
    return x.result


def gspmm(
    graph: object,
    op: str,
    reducer: str,
    lhs: ArrayLike | None = None,
    rhs: ArrayLike | None = None,
    *,
    threads: int = 0,
) -> Array:
    """For each destination, reduces `op(lhs[source], rhs[edge])` over its edges.

    `op` is "add", "sub", "mul", "div", "copy_lhs" or "copy_rhs". `reducer` is "sum", "mean", "max"
    or "min", which with no edges give 0, 0, -inf and inf. A NaN among the messages gives NaN.
    """
    graph = as_graph(graph)
    x = _Operands(op, _GSPMM_OPS, lhs, rhs, graph.num_destinations)
    return _gspmm(graph, reducer, x, threads)


def update_all(
    graph: object,
    op: str,
    reducer: str,
    lhs: ArrayLike | None = None,
    rhs: ArrayLike | None = None,
    *,
    threads: int = 0,
) -> Array:
    """`gspmm`, but 0 for a destination with no edges. An infinite message stays infinite."""
    graph = as_graph(graph)
    result = gspmm(graph, op, reducer, lhs, rhs, threads=threads)
    result[graph.in_degrees == 0] = 0
    return result


def gspmm_arg(
    graph: object,
    op: str,
    reducer: str,
    lhs: ArrayLike | None = None,
    rhs: ArrayLike | None = None,
    *,
    threads: int = 0,
) -> Winners:
    """`gspmm` with "max" or "min", and who won. The first of equal edges wins, or of NaNs."""
    graph = as_graph(graph)
    x = _Operands(op, _GSPMM_OPS, lhs, rhs, graph.num_destinations)
    source_ids, edge_ids = np.empty((2, *x.result.shape), graph.id_type)
    values = _gspmm(graph, reducer, x, threads, source_ids, edge_ids)
    return Winners(values, source_ids, edge_ids)


def gsddmm(
    graph: object,
    op: str,
    lhs: ArrayLike | None = None,
    rhs: ArrayLike | None = None,
    lhs_target: str = "u",
    rhs_target: str = "v",
    *,
    threads: int = 0,
) -> Array:
    """For each edge, `op(lhs, rhs)`, each from its source ("u"), destination ("v") or self ("e").

    `op` is one of `gspmm`'s, or "dot", which leaves the last axis with length 1.
    """
    graph = as_graph(graph)
    targets = choice("target", lhs_target, _TARGETS), choice("target", rhs_target, _TARGETS)
    x = _Operands(op, _GSDDMM_OPS, lhs, rhs, graph.num_edges)
    _core.gsddmm(context("cpu", threads, False), graph._handle, x.op, *targets, x.lhs, x.rhs, x.out)
    return x.result


def edge_softmax(
    graph: object,
    logits: ArrayLike,
    eids: ArrayLike | None = None,
    norm_by: str = "dst",
    *,
    threads: int = 0,
) -> Array:
    """For each feature, the softmax over the edges of each destination ("dst") or source ("src").

    With `eids`, only those edges take part, and `logits` has a row for each of them.
    """
    graph = softmax_graph(as_graph(graph), eids, norm_by)
    given = _features("logits", logits)
    result = np.empty_like(given[0])
    _core.edge_softmax(context("cpu", threads, False), graph._handle, given, operand(result))
    return result


def segment_reduce(
    lengths: ArrayLike, values: ArrayLike, reducer: str = "sum", *, threads: int = 0
) -> Array:
    """Reduces the first `lengths[0]` rows of `values`, then the next `lengths[1]`, and so on.

    `reducer` is one of `gspmm`'s. An empty segment gives 0.
    """
    values = readable(values)
    graph = segment_graph(lengths, values.shape)
    return update_all(graph, "copy_lhs", reducer, values, threads=threads)


def segment_mm(
    a: ArrayLike,
    b: ArrayLike,
    lengths: ArrayLike,
    arch: str = "native",
    *,
    output_type: FormatLike | None = None,
    threads: int = 0,
) -> Array:
    """Multiplies the first `lengths[0]` rows of `a` by `b[0]`, the next by `b[1]`, and so on.

    Each row has the bits of `softmma.matmul` on `arch`, rounded to `output_type`. By default that
    is `a`'s, unless `a`'s takes a single byte; then it is the accumulator's.
    """
    ids = read_ids("lengths", lengths)
    return _relation_mm(a, b, ids, arch, output_type, threads, gathers=False)


def gather_mm(
    a: ArrayLike,
    b: ArrayLike,
    relation_ids: ArrayLike,
    arch: str = "native",
    *,
    output_type: FormatLike | None = None,
    threads: int = 0,
) -> Array:
    """Multiplies each row `a[i]` by `b[relation_ids[i]]`. The rest is as in `segment_mm`."""
    ids = read_ids("relation_ids", relation_ids)
    return _relation_mm(a, b, ids, arch, output_type, threads, gathers=True)


def _relation_mm(
    a: ArrayLike,
    b: ArrayLike,
    ids: Array,
    arch: str,
    output_type: FormatLike | None,
    threads: int,
    *,
    gathers: bool,
) -> Array:
    a, b = readable(a), readable(b)
    formats = format_of(a.dtype), format_of(b.dtype)
    if output_type is not None:
        format = find_format(output_type, arch)
    else:
        format = formats[0] if a.itemsize > 1 else accumulator_for(*formats)
    result = np.empty(a.shape[:1] + b.shape[2:], format.dtype)
    operands = operand(a), operand(b), (result, format.number), id_operand(ids)
    _core.relation_mm(context("cpu", threads, False), arch, *operands, gathers)
    if not is_native(arch):
        chained = default_instruction(arch, a.dtype, b.dtype)
        if chained.evidence == "assumed":
            warn_of_assumed(chained.name, arch)
    return result
