"""Products in which each row has the matrix of its relation."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ... import graph as _arrays
from ..._arrays import Array, ArrayLike
from ..._formats import is_native
from ..._graph import read_ids
from ..._matmul import matmul
from .. import _late_backward
from .._block import Block, Declined
from .._scope import current_block
from .._tensors import require_tensors, to_array, to_tensor
from .._uncompiled import uncompiled


@uncompiled
def segment_mm(a: Tensor, b: Tensor, lengths: ArrayLike, arch: str | None = None) -> Tensor:
    """As `softmma.graph.segment_mm`. The gradients are computed on `arch` too.

    Without `arch`, an `emulate` block multiplies as it does for `torch.mm`. Outside one, the
    default is "native".
    """
    return _multiply(a, b, read_ids("lengths", lengths), arch, gathers=False)


@uncompiled
def gather_mm(a: Tensor, b: Tensor, relation_ids: ArrayLike, arch: str | None = None) -> Tensor:
    """As `softmma.graph.gather_mm`. `arch` is as in `segment_mm`."""
    return _multiply(a, b, read_ids("relation_ids", relation_ids), arch, gathers=True)


def _multiply(a: Tensor, b: Tensor, ids: Array, arch: str | None, *, gathers: bool) -> Tensor:
    require_tensors(a=a, b=b)
    result = _Products.apply(a, b, _Relations(ids, len(b), arch, gathers=gathers))
    if arch is None and (block := current_block()):
        _late_backward.watch(block, result)
    return result


class _Relations:
    """Which rows each relation has, and what multiplies them."""

    def __init__(self, ids: Array, count: int, arch: str | None, *, gathers: bool) -> None:
        self._ids, self._count, self._gathers = ids.copy(), count, gathers
        self._multiply = _arrays.gather_mm if gathers else _arrays.segment_mm
        self._follows_block, self._arch = arch is None, "native" if arch is None else arch

    def products(self, a: Tensor, b: Tensor) -> Tensor:
        """Each row of `a` times its relation's matrix in `b`."""
        result = self._emulated(self._products_in, a, b)
        if result is None:
            result = to_tensor(self._multiply(to_array(a), to_array(b), self._ids, self._arch))
        return result

    def outer_sums(self, a: Tensor, b: Tensor) -> Tensor:
        """For each relation, its rows of `a`, transposed, times its rows of `b`."""
        result = self._emulated(self._outer_sums_in, a, b)
        if result is None:
            result = a.new_empty(self._count, a.shape[1], b.shape[1])
            for rows, total in zip(self._rows, result, strict=True):
                matmul(to_array(a[rows].T), to_array(b[rows]), self._arch, out=to_array(total))
        return result

    @cached_property
    def _rows(self) -> tuple[Tensor, ...]:
        lengths = np.bincount(self._ids, minlength=self._count) if self._gathers else self._ids
        order = np.argsort(self._ids, kind="stable") if self._gathers else np.arange(lengths.sum())
        return tuple(map(to_tensor, np.split(order, lengths.cumsum())[:-1]))

    def _emulated(self, handle: Callable[..., Tensor], a: Tensor, b: Tensor) -> Tensor | None:
        """None if no block computes it."""
        block, name = current_block(), self._multiply.__name__
        if block is None or not is_native(self._arch):
            return None
        try:
            if not self._follows_block:
                raise Declined("it runs on the architecture that it is given, which is native")
            block.require(a, b)
            result = block.compute(name, handle, a, b)
        except Declined as why:
            block.leave(name, str(why))
            return None
        block.count(name)
        return result

    def _products_in(self, block: Block, a: Tensor, b: Tensor) -> Tensor:
        # With no columns, this only checks the shapes and the ids.
        self._multiply(to_array(a), to_array(b)[..., :0], self._ids)
        result = a.new_empty(len(a), b.shape[2])
        for rows, matrix in zip(self._rows, b, strict=True):
            result[rows] = block.multiply(a[rows], matrix, dtype=a.dtype)
        return result

    def _outer_sums_in(self, block: Block, a: Tensor, b: Tensor) -> Tensor:
        result = a.new_empty(self._count, a.shape[1], b.shape[1])
        for relation, rows in enumerate(self._rows):
            result[relation] = block.multiply(a[rows].T, b[rows], dtype=a.dtype)
        return result


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, relations: _Relations) -> Tensor:
        ctx.relations = relations
        ctx.save_for_backward(a, b)
        return relations.products(a, b)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (a, b), (needs_a, needs_b, _) = ctx.saved_tensors, ctx.needs_input_grad
        grad_a = _Products.apply(grad, b.mT, ctx.relations) if needs_a else None
        grad_b = _OuterSums.apply(a, grad, ctx.relations) if needs_b else None
        return grad_a, grad_b, None


class _OuterSums(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, relations: _Relations) -> Tensor:
        ctx.relations = relations
        ctx.save_for_backward(a, b)
        return relations.outer_sums(a, b)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (a, b), (needs_a, needs_b, _) = ctx.saved_tensors, ctx.needs_input_grad
        grad_a = _Products.apply(b, grad.mT, ctx.relations) if needs_a else None
        grad_b = _Products.apply(a, grad, ctx.relations) if needs_b else None
        return grad_a, grad_b, None
