"""`softmma.graph`'s sum aggregation and products, on CPU tensors and with autograd."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import graph as _arrays
from .._arrays import Array, ArrayLike
from .._formats import is_native
from .._graph import Graph, as_graph, read_ids
from .._matmul import matmul
from ._scope import current_block
from ._tensors import to_array, to_tensor

__all__ = ["gather_mm", "gspmm", "segment_mm"]


def gspmm(
    graph: object, op: str, reducer: str, lhs: Tensor | None = None, rhs: Tensor | None = None
) -> Tensor:
    """As `softmma.graph.gspmm`. Only "sum" and "mean" have gradients."""
    lhs, rhs = None if op == "copy_rhs" else lhs, None if op == "copy_lhs" else rhs
    return _apply(_Aggregate, as_graph(graph), op, reducer, lhs, rhs)


def segment_mm(a: Tensor, b: Tensor, lengths: ArrayLike, arch: str = "native") -> Tensor:
    """As `softmma.graph.segment_mm`. The gradients are computed on `arch` too."""
    return _apply(_RelationMM, a, b, read_ids("lengths", lengths).copy(), arch, False)


def gather_mm(a: Tensor, b: Tensor, relation_ids: ArrayLike, arch: str = "native") -> Tensor:
    """As `softmma.graph.gather_mm`. The gradients are computed on `arch` too."""
    return _apply(_RelationMM, a, b, read_ids("relation_ids", relation_ids).copy(), arch, True)


def _apply(function: Any, *arguments: object) -> Tensor:
    result: Tensor = function.apply(*arguments)
    return result


def _optional_array(tensor: Tensor | None) -> Array | None:
    return None if tensor is None else to_array(tensor)


def _account_for(name: str, arch: str) -> None:
    block = current_block()
    if block and is_native(arch):
        block.leave(name, "it runs on the architecture that it is given, which is native")


def _first_order_only() -> None:
    if torch.is_grad_enabled():
        raise NotImplementedError("softmma's graph operators have no second derivatives")


def _unbroadcast(grad: Tensor, operand: Tensor) -> Tensor:
    """Sums over the feature axes along which the operand was stretched."""
    padding = (1,) * (grad.dim() - operand.dim())
    shape = (len(operand), *padding, *operand.shape[1:])
    return grad.sum_to_size(shape).reshape(operand.shape)


class _Aggregate(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, graph: Graph, op: str, reducer: str, lhs: Tensor | None, rhs: Tensor | None
    ) -> Tensor:
        ctx.settings = graph, op, reducer
        ctx.save_for_backward(lhs, rhs)
        return to_tensor(
            _arrays.gspmm(graph, op, reducer, _optional_array(lhs), _optional_array(rhs))
        )

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        _first_order_only()
        graph, op, reducer = ctx.settings
        lhs, rhs = ctx.saved_tensors
        if reducer not in ("sum", "mean"):
            raise NotImplementedError(f"gspmm has gradients for sum and mean, not for {reducer}")
        if reducer == "mean":
            grad = _divided_by_degree(graph, grad)
        needs_lhs, needs_rhs = ctx.needs_input_grad[-2:]
        grad_lhs = _grad_of_sources(graph, op, grad, lhs, rhs) if needs_lhs else None
        grad_rhs = _grad_of_edges(graph, op, grad, lhs, rhs) if needs_rhs else None
        return None, None, None, grad_lhs, grad_rhs


def _divided_by_degree(graph: Graph, grad: Tensor) -> Tensor:
    """A 16-bit type cannot hold every degree."""
    degrees = np.bincount(graph.edges()[1], minlength=graph.num_destinations).clip(min=1)
    wide = grad.to(torch.promote_types(grad.dtype, torch.float32))
    return (wide / to_tensor(degrees).reshape(-1, *(1,) * (grad.dim() - 1))).to(grad.dtype)


def _grad_of_sources(graph: Graph, op: str, grad: Tensor, lhs: Tensor, rhs: Tensor) -> Tensor:
    """The gradient flows back along the edges, which scale it as they scaled the features."""
    op = op if op in ("mul", "div") else "copy_lhs"
    sums = _arrays.gspmm(graph.reversed, op, "sum", to_array(grad), _optional_array(rhs))
    return _unbroadcast(to_tensor(sums), lhs)


def _grad_of_edges(graph: Graph, op: str, grad: Tensor, lhs: Tensor, rhs: Tensor) -> Tensor:
    if op not in ("mul", "div"):
        op_on_edges = "copy_rhs"
    elif lhs.dim() > 1 and rhs.shape[1:][-1:] in ((), (1,)):
        op_on_edges = "dot"  # A weight for a whole vector: no need to keep a vector for each edge.
    else:
        op_on_edges = "mul"
    products = _arrays.gsddmm(graph, op_on_edges, _optional_array(lhs), to_array(grad))
    result = _unbroadcast(to_tensor(products), rhs)
    return -result / rhs / rhs if op == "div" else -result if op == "sub" else result


class _RelationMM(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, ids: Array, arch: str, gathers: bool) -> Tensor:
        ctx.settings = ids, arch, gathers
        ctx.save_for_backward(a, b)
        multiply = _arrays.gather_mm if gathers else _arrays.segment_mm
        _account_for(multiply.__name__, arch)
        return to_tensor(multiply(to_array(a), to_array(b), ids, arch))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        _first_order_only()
        ids, arch, gathers = ctx.settings
        a, b = map(to_array, ctx.saved_tensors)
        grad_d = to_array(grad)
        grad_a = grad_b = None
        if ctx.needs_input_grad[0]:
            multiply = _arrays.gather_mm if gathers else _arrays.segment_mm
            grad_a = to_tensor(multiply(grad_d, b.swapaxes(1, 2), ids, arch))
        if ctx.needs_input_grad[1]:
            sums = np.empty(b.shape, b.dtype)
            lengths = np.bincount(ids, minlength=len(b)) if gathers else ids
            by_relation = np.argsort(ids, kind="stable") if gathers else np.arange(len(a))
            for total, rows in zip(sums, np.split(by_relation, lengths.cumsum()), strict=False):
                matmul(a[rows].T, grad_d[rows], arch, out=total)
            grad_b = to_tensor(sums)
        return grad_a, grad_b, None, None, None
