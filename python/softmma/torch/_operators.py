"""Intercepts operators below autograd, where forward and backward products look alike."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey
from torch.utils._python_dispatch import TorchDispatchMode

from . import _dispatch_keys, _late_backward, _tracing
from ._block import Block
from ._functions import Functions
from ._handlers import emulated, handler_for
from ._kinds import Kind, kind_of
from ._scope import current_block, opened
from ._tensors import are_plain, have_values, tensors_in
from ._uncompiled import uncompiled


class ModeOfThread(TorchDispatchMode):
    """The base class would also set flags that all threads share."""

    def __enter__(self) -> None:
        torch._C._push_on_torch_dispatch_stack(self)

    def __exit__(self, *exception: object) -> None:
        torch._C._pop_torch_dispatch_stack(None)


class Operators(ModeOfThread):
    def __init__(self, blocks: list[Block], lent: list[Block]) -> None:
        """At any time, the lists hold the blocks that this thread has opened or follows, and those
        among them that it follows."""
        super().__init__()
        self._blocks, self._lent, self._thread = blocks, lent, threading.get_ident()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Newer PyTorch's own shield would import the compiler, and Triton with it."""
        return False

    @uncompiled
    def __torch_dispatch__(
        self,
        operator: Any,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if _tracing.is_under_tracer():
            return operator(*args, **kwargs)
        if any(map(_dispatches_for_itself, types)):
            _dispatch_keys.forget_caller()
            return NotImplemented  # A subclass goes first, and its own products come back here.
        if _tracing.awaits_parts(operator):
            with self:
                return _tracing.call_parts(operator, args, kwargs)
        args = _tracing.with_tensors(operator, args)
        _late_backward.settle_if_due()
        block = current_block()
        with _dispatch_keys.lazy_values():
            if block is None:
                return self._run_outside(operator, args, kwargs)
            return self._run(block, operator, args, kwargs)

    def _run_outside(self, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        # `torch.jit.fork` takes the mode to its threads, but not the block.
        if self._blocks and threading.get_ident() != self._thread:
            with opened(self._blocks[-1]):
                return self._run(self._blocks[-1], operator, args, kwargs)
        kind = kind_of(operator)
        if self._lent and kind.holds_products and have_values(*args):
            self._lent[-1].notice(kind.name, "its thread went on after the block had ended")
        return operator(*args, **kwargs)

    def _run(self, block: Block, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        state = block.this_thread
        products = state.products
        try:
            result = self._compute(block, operator, args, kwargs)
        except BaseException:
            state.attention_pieces.abandon()
            raise
        _late_backward.follow(block, result, state.products != products)
        return result

    def _compute(
        self, block: Block, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        kind, state = kind_of(operator), block.this_thread
        # Nested and sparse tensors have kernels of their own, even for a composite operator.
        if kind.is_composite and are_plain(*args, *kwargs.values()):
            with self, _dispatch_keys.as_called(kind):
                return operator._op_dk(DispatchKey.CompositeImplicitAutograd, *args, **kwargs)

        state.attention_pieces.see(kind.full_name, args, kwargs)
        if handler := handler_for(block, kind):
            result = emulated(block, *handler, operator, args, kwargs)
            return operator(*args, **kwargs) if result is None else result
        if kind.calls_others and _can_look_into(kind, args, kwargs):
            return self._look_into(block, operator, args, kwargs)
        _account_for(block, kind, args)
        return operator(*args, **kwargs)

    def _look_into(
        self, block: Block, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> Any:
        """Runs the operator's kernel with the modes in place."""
        kind, products = kind_of(operator), block.this_thread.products
        keys = _dispatch_keys.keys_of_kernel(tensors_in(*args, *kwargs.values()))
        with self, nullcontext() if kind.is_aten else Functions(), _dispatch_keys.as_called(kind):
            result = operator.redispatch(keys, *args, **kwargs)
        if block.this_thread.products != products:
            return result
        if kind.is_aten:  # It had nothing to sum.
            block.report.other[kind.name] += 1
        else:
            _account_for(block, kind, args)
        return result


def _dispatches_for_itself(kind: Any) -> bool:
    return kind.__torch_dispatch__ is not Tensor.__torch_dispatch__


def _can_look_into(kind: Kind, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """A custom operator may multiply dense tensors, whatever else it is given."""
    devices = (each for each in (*args, *kwargs.values()) if isinstance(each, torch.device))
    is_for_cpu = all(each.type == "cpu" for each in devices)
    return is_for_cpu and (not kind.is_aten or are_plain(*args, *kwargs.values()))


def _account_for(block: Block, kind: Kind, args: Sequence[Any]) -> None:
    if kind.holds_products and have_values(*args):
        block.leave(kind.name, "softmma has no such operator")
    else:
        block.report.other[kind.name] += 1
