"""The operators that pass messages along edges.

Each backward pass is written in these same operators, so it has gradients in turn. It works in
float32 at least, and autograd rounds what it returns to the operand's type.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ... import graph as _arrays
from ..._arrays import ArrayLike
from ..._graph import Graph, as_graph, segment_graph, softmax_graph
from .._tensors import require_tensors, to_array, to_tensor, wide_type
from .._uncompiled import uncompiled

_MULTIPLYING = ("mul", "div", "dot")


@uncompiled
def gspmm(
    graph: object, op: str, reducer: str, lhs: Tensor | None = None, rhs: Tensor | None = None
) -> Tensor:
    """As `softmma.graph.gspmm`. The gradient of a "max" or "min" goes to the edge that won."""
    function = _Extreme if reducer in ("max", "min") else _Sum
    return function.apply(*_used(op, lhs, rhs), as_graph(graph), op, reducer)


@uncompiled
def update_all(
    graph: object, op: str, reducer: str, lhs: Tensor | None = None, rhs: Tensor | None = None
) -> Tensor:
    """`gspmm`, but 0 for a destination with no edges. An infinite message stays infinite."""
    graph = as_graph(graph)
    result = gspmm(graph, op, reducer, lhs, rhs)
    return result.masked_fill(_degrees(graph, result) == 0, 0)


@uncompiled
def gsddmm(
    graph: object,
    op: str,
    lhs: Tensor | None = None,
    rhs: Tensor | None = None,
    lhs_target: str = "u",
    rhs_target: str = "v",
) -> Tensor:
    """As `softmma.graph.gsddmm`."""
    return _OnEdges.apply(*_used(op, lhs, rhs), as_graph(graph), op, (lhs_target, rhs_target))


@uncompiled
def edge_softmax(
    graph: object, logits: Tensor, eids: ArrayLike | None = None, norm_by: str = "dst"
) -> Tensor:
    """As `softmma.graph.edge_softmax`."""
    require_tensors(logits=logits)
    return _Softmax.apply(logits, softmax_graph(as_graph(graph), eids, norm_by))


@uncompiled
def segment_reduce(lengths: ArrayLike, values: Tensor, reducer: str = "sum") -> Tensor:
    """As `softmma.graph.segment_reduce`."""
    require_tensors(values=values)
    return update_all(segment_graph(lengths, values.shape), "copy_lhs", reducer, values)


def _used(op: str, lhs: Tensor | None, rhs: Tensor | None) -> tuple[Tensor | None, Tensor | None]:
    used = {"lhs": None if op == "copy_rhs" else lhs, "rhs": None if op == "copy_lhs" else rhs}
    require_tensors(**{name: each for name, each in used.items() if each is not None})
    return used["lhs"], used["rhs"]


def _arrays_of(*operands: Tensor | None) -> list[Any]:
    return [None if each is None else to_array(each) for each in operands]


def _widened(x: Tensor) -> Tensor:
    return x.to(wide_type(x))


def _degrees(graph: Graph, result: Tensor) -> Tensor:
    """One for each row of the result, to broadcast against it."""
    return to_tensor(graph.in_degrees.copy()).reshape(-1, *(1,) * (result.dim() - 1))


class _Operand(NamedTuple):
    """Features in a backward pass."""

    target: str
    values: Any  # None, unless a gradient depends on them
    shape: tuple[int, ...] = ()


def _remember(
    ctx: Any, lhs: Tensor | None, rhs: Tensor | None, graph: Graph, op: str, targets: Any
) -> None:
    """Saves no more than the gradients read, so that the rest may be changed in place."""
    ctx.graph, ctx.op, ctx.targets = graph, op, targets
    ctx.shapes = [() if each is None else each.shape for each in (lhs, rhs)]
    needs_lhs, needs_rhs = ctx.needs_input_grad[:2]
    if op not in _MULTIPLYING:
        lhs = rhs = None
    ctx.save_for_backward(lhs if needs_rhs else None, rhs if needs_lhs or op == "div" else None)


def _recall(ctx: Any) -> list[_Operand]:
    values = [None if each is None else _widened(each) for each in ctx.saved_tensors]
    return list(map(_Operand, ctx.targets, values, ctx.shapes))


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lhs: Tensor, rhs: Tensor, graph: Graph, op: str, reducer: str) -> Tensor:
        _remember(ctx, lhs, rhs, graph, op, "ue")
        ctx.averages = reducer == "mean"
        return to_tensor(_arrays.gspmm(graph, op, reducer, *_arrays_of(lhs, rhs)))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        grad = _widened(grad)
        if ctx.averages:
            grad = grad / _degrees(ctx.graph, grad).clamp(min=1)
        return *_gradients(ctx, _Operand("v", grad)), None, None, None


class _OnEdges(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lhs: Tensor, rhs: Tensor, graph: Graph, op: str, targets: Any) -> Tensor:
        _remember(ctx, lhs, rhs, graph, op, targets)
        return to_tensor(_arrays.gsddmm(graph, op, *_arrays_of(lhs, rhs), *targets))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return *_gradients(ctx, _Operand("e", _widened(grad))), None, None, None


def _gradients(ctx: Any, grad: _Operand) -> tuple[Tensor | None, Tensor | None]:
    """Those of lhs and rhs, given that of each edge's message."""
    graph, op, (lhs, rhs) = ctx.graph, ctx.op, _recall(ctx)
    scaling = "mul" if op in _MULTIPLYING else "copy_lhs"
    grad_lhs = grad_rhs = None
    if ctx.needs_input_grad[0]:
        grad_lhs = _sum_onto(lhs, graph, "div" if op == "div" else scaling, grad, rhs)
    if ctx.needs_input_grad[1]:
        if op == "div":  # Edge by edge, since a node that has none may well hold a 0.
            products = _on_edges(rhs, graph, "mul", grad, lhs)
            quotients = _on_edges(rhs, graph, "div", products, rhs)
            grad_rhs = -_sum_onto(rhs, graph, "div", quotients, rhs)
        else:
            grad_rhs = _sum_onto(rhs, graph, scaling, grad, lhs)
            grad_rhs = -grad_rhs if op == "sub" else grad_rhs
    return grad_lhs, grad_rhs


def _sum_onto(owner: _Operand, graph: Graph, op: str, grad: _Operand, other: _Operand) -> Tensor:
    """For each row of `owner`, the sum of `op(grad, other)` over the edges that read it."""
    if owner.target == "e":
        return _unbroadcast(_on_edges(owner, graph, op, grad, other).values, owner)
    inward, far_end = (graph, "u") if owner.target == "v" else (graph.reversed, "v")
    if grad.target == far_end and other.target == "e":
        sums = gspmm(inward, op, "sum", grad.values, other.values)
    elif op == "mul" and grad.target == "e" and other.target == far_end:
        sums = gspmm(inward, op, "sum", other.values, grad.values)
    else:
        sums = gspmm(inward, "copy_rhs", "sum", rhs=_on_edges(owner, graph, op, grad, other).values)
    return _unbroadcast(sums, owner)


def _on_edges(owner: _Operand, graph: Graph, op: str, grad: _Operand, other: _Operand) -> _Operand:
    """`op(grad, other)`, on its way to becoming the gradient of `owner`."""
    if op == "copy_lhs" and grad.target == "e":
        return grad
    if op == "mul" and _width(owner.shape) == 1 < _width(other.shape) == _width(grad.values.shape):
        op = "dot"  # A weight for a whole vector: no need to keep a vector for each edge.
    return _Operand("e", gsddmm(graph, op, grad.values, other.values, grad.target, other.target))


def _width(shape: tuple[int, ...]) -> int:
    return shape[-1] if len(shape) > 1 else 1


def _unbroadcast(grad: Tensor, owner: _Operand) -> Tensor:
    """Sums over the feature axes along which the owner was stretched."""
    rows, *features = owner.shape
    padding = (1,) * (grad.dim() - len(owner.shape))
    return grad.sum_to_size(rows, *padding, *features).reshape(owner.shape)


class _Extreme(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, lhs: Tensor, rhs: Tensor, graph: Graph, op: str, reducer: str) -> Tensor:
        if not any(ctx.needs_input_grad):
            return to_tensor(_arrays.gspmm(graph, op, reducer, *_arrays_of(lhs, rhs)))
        _remember(ctx, lhs, rhs, graph, op, "ue")
        values, *ctx.winners = _arrays.gspmm_arg(graph, op, reducer, *_arrays_of(lhs, rhs))
        return to_tensor(values)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        reached = ctx.graph.in_degrees > 0  # The others have no winner.
        op, grad = ctx.op, _widened(grad)[to_tensor(reached)]
        lhs, rhs = map(_Won, _recall(ctx), (to_tensor(rows[reached]) for rows in ctx.winners))
        if op == "div":
            grad = grad / rhs.values
        grad_lhs = grad_rhs = None
        if ctx.needs_input_grad[0]:
            grad_lhs = lhs.collect(grad * rhs.values if op == "mul" else grad)
        if ctx.needs_input_grad[1]:
            if op in _MULTIPLYING:
                grad = grad * lhs.values
            grad_rhs = rhs.collect(
                -grad / rhs.values if op == "div" else -grad if op == "sub" else grad
            )
        return grad_lhs, grad_rhs, None, None, None


class _Won:
    """For each element of a result, the element of an operand that made the winning message."""

    def __init__(self, operand: _Operand, rows: Tensor) -> None:
        self._operand, self._rows = operand, rows

    @cached_property
    def _places(self) -> Tensor:
        features = self._operand.shape[1:]
        within_row = torch.arange(math.prod(features), device="cpu").reshape(features)
        return self._rows.long() * within_row.numel() + within_row

    @cached_property
    def values(self) -> Tensor:
        flat = self._operand.values.flatten().index_select(0, self._places.flatten())
        return flat.reshape(self._places.shape)

    def collect(self, grad: Tensor) -> Tensor:
        """The operand's gradient, from one for each element of the result."""
        shape = self._operand.shape
        sums = grad.new_zeros(math.prod(shape))
        return sums.index_add_(0, self._places.flatten(), grad.flatten()).reshape(shape)


class _Softmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, graph: Graph) -> Tensor:
        weights = to_tensor(_arrays.edge_softmax(graph, to_array(logits)))
        ctx.graph = graph
        ctx.save_for_backward(weights)
        return weights

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        weights, grad = _widened(*ctx.saved_tensors), _widened(grad)
        means = gspmm(ctx.graph, "copy_rhs", "sum", rhs=weights * grad)
        return weights * gsddmm(ctx.graph, "sub", grad, means, "e", "v"), None
