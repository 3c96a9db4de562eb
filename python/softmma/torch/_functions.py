"""Intercepts functions above autograd, where attention is still whole.

While such a mode is installed, PyTorch's transformer layers also keep off their fused paths, which
would hide their products.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from types import FunctionType
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch._ops import HigherOrderOperator
from torch.overrides import TorchFunctionMode

from . import _dispatch_keys, _higher_order, _late_backward, _tracing
from ._products import FUNCTIONS
from ._scope import current_block
from ._tensors import keep_device
from ._uncompiled import uncompiled
from ._unfused_attention import attend

_ATTENTION = (
    F.scaled_dot_product_attention,
    torch.ops.aten.scaled_dot_product_attention,
    torch.ops.aten.scaled_dot_product_attention.default,
)

# A mode is suspended during a function that it has seen, and these may call attention. A backward
# pass does so when it recomputes a checkpoint.
_CALLERS_OF_ATTENTION = (
    F.multi_head_attention_forward,
    Tensor.backward,
    torch.autograd.backward,
    torch.autograd.grad,
)

# These multiply without calling any operator that could be seen from below.
_HIDDEN_PRODUCTS = re.compile(r"fbgemm_linear_\w+_weight(_fp32_activation)?|quantized_\w+_cell")

# For some shapes, these multiply element by element and then sum.
_INNER_PRODUCTS = ("linalg_vecdot", "tensordot", "inner")


class Functions(TorchFunctionMode):
    @uncompiled
    def __torch_function__(
        self,
        function: Any,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs, block = kwargs or {}, current_block()
        if block is None or _tracing.is_under_tracer():
            return function(*args, **kwargs)
        handle = attend if function in _ATTENTION else FUNCTIONS.get(function)
        calls_attention = function in _CALLERS_OF_ATTENTION
        if (handle or calls_attention) and any(each is not Tensor for each in types):
            return NotImplemented  # A subclass goes first, and its own calls come back here.
        if calls_attention:
            with self:
                return _without_overrides(function)(*args, **kwargs)
        name = getattr(function, "__name__", "").partition(".")[0]
        if isinstance(function, HigherOrderOperator) and name in _higher_order.OPERATORS:
            with self:
                return _higher_order.OPERATORS[name](block, *args, **kwargs)
        if _HIDDEN_PRODUCTS.fullmatch(name):
            block.leave(name, "softmma has no such operator")

        state = block.this_thread
        products = state.products
        # A trace is to hold PyTorch's own operators.
        result = handle(block, *args, **kwargs) if handle and not torch.jit.is_tracing() else None
        if result is None:
            state.inner_product = name if name in _INNER_PRODUCTS else None
            try:
                with _dispatch_keys.Caller():
                    result = function(*args, **kwargs)
            finally:
                state.inner_product = None
        else:
            keep_device(result, *args, *kwargs.values())
        if state.products != products:
            _late_backward.watch(block, result)
        return result


@cache
def _without_overrides(function: Any) -> Callable[..., Any]:
    """A copy of one of PyTorch's Python functions that does not hand itself to the mode again."""
    never = dict.fromkeys(("has_torch_function", "has_torch_function_unary"), lambda _: False)
    copy = FunctionType(
        function.__code__,
        function.__globals__ | never,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy
