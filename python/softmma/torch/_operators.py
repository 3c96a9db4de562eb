"""Intercepts operators below autograd, where forward and backward products look alike."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._C import DispatchKey
from torch.utils._python_dispatch import TorchDispatchMode

from .._formats import find_format
from . import _attention, _late_backward
from ._block import Block, current_block
from ._tensors import FORMATS, is_plain, tensors_in, to_array
from ._uncompiled import uncompiled

# The rank of each product's factors, and whether a tensor to add comes before them.
_PRODUCTS = {"mm": (2, False), "addmm": (2, True), "bmm": (3, False), "baddbmm": (3, True)}

_ATTENTION: dict[str, tuple[str, Callable[..., Any]]] = {
    "_scaled_dot_product_flash_attention_for_cpu": ("attention", _attention.fused_forward),
    "_scaled_dot_product_flash_attention_for_cpu_backward": (
        "attention_backward",
        _attention.fused_backward,
    ),
}

# Words in the names of the operators that hold products, and of their helpers that hold none.
_PRODUCT_WORD = re.compile(
    r"""(^|_)(
        [a-z0-9]*mm | matmul | (add)?mv | (v|vec|tensor)?dot | addr | inner | einsum | cov
      | corrcoef | (q|bi|tri)?linear | q?conv(\dd)? | convolution | rnn | lstm | gru | attention
      | transformer | [cp]dist | euclidean_dist | affine_grid | matrix_(exp|power) | pinv
      | householder_product | ormqr | geqrf | qr | svd | eig(h|vals)? | lstsq | cholesky | lu | ldl
      | (sp)?solve | inv | (slog)?det
    )(_|$)""",
    re.VERBOSE,
)
_HELPER_WORD = re.compile(r"(^|_)((pre|un)?pack|reorder|flatten|quantize|search|params)(_|$)")


class Operators(TorchDispatchMode):
    def __init__(self, blocks: list[Block]) -> None:
        """`blocks` holds those that are open on this thread, at any time."""
        super().__init__()
        self._blocks, self._thread = blocks, threading.get_ident()

    # The base class would also set flags that all threads share.
    def __enter__(self) -> "Operators":
        torch._C._push_on_torch_dispatch_stack(self)
        return self

    def __exit__(self, *exception: object) -> None:
        torch._C._pop_torch_dispatch_stack(None)

    @uncompiled
    def __torch_dispatch__(
        self,
        operator: Any,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs, block = kwargs or {}, current_block()
        if any(map(_dispatches_for_itself, types)):
            return NotImplemented  # A subclass goes first, and its own products come back here.
        if block is None and threading.get_ident() != self._thread:
            self._account_for_other_thread(operator, args)
        _late_backward.settle_if_due()
        if block is None:
            return operator(*args, **kwargs)
        products = block.products
        try:
            result = self._run(block, operator, args, kwargs)
        except BaseException:
            block.attention_pieces.abandon()
            raise
        _late_backward.follow(block, result, block.products != products)
        return result

    def _run(self, block: Block, operator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        # Nested and sparse tensors have kernels of their own, even for a composite operator.
        if _is_composite(operator) and all(map(is_plain, tensors_in(*args, *kwargs.values()))):
            with self:
                return operator._op_dk(DispatchKey.CompositeImplicitAutograd, *args, **kwargs)

        name = operator.overloadpacket.__name__
        block.attention_pieces.see(operator.name(), args, kwargs)
        if _is_extension(operator) and _are_plain(*args, *kwargs.values()):
            products = block.products
            with self:
                result = operator.redispatch(
                    torch._C.DispatchKeySet(DispatchKey.CPU), *args, **kwargs
                )
            if products == block.products:
                _account_for(block, name, args)
            return result
        if operator.namespace == "aten" and (name in _ATTENTION or _is_product(name)):
            result = _emulated(block, name, args, kwargs)
            if result is not None:
                return result
        else:
            _account_for(block, name, args)
        return operator(*args, **kwargs)

    def _account_for_other_thread(self, operator: Any, args: Sequence[Any]) -> None:
        """`torch.jit.fork` takes the mode to its threads, but not the block."""
        name = operator.overloadpacket.__name__
        if _holds_products(name) and _have_values(args):
            for block in self._blocks[-1:]:
                block.leave(name, "it ran on another thread")


def _dispatches_for_itself(kind: Any) -> bool:
    return kind.__torch_dispatch__ is not Tensor.__torch_dispatch__


def _is_composite(operator: Any) -> bool:
    """Whether it only calls others. Under `inference_mode`, those arrive here still whole."""
    return _has_kernel(operator, "CompositeImplicitAutograd") and not _has_kernel(operator, "CPU")


def _is_extension(operator: Any) -> bool:
    """Whether it is a library's own operator, which may call PyTorch's products."""
    return operator.namespace != "aten" and (
        _has_kernel(operator, "CPU") or _has_kernel(operator, "CompositeExplicitAutograd")
    )


def _has_kernel(operator: Any, key: str) -> bool:
    name = operator.name()
    return bool(
        torch._C._dispatch_has_kernel(name)
        and torch._C._dispatch_has_kernel_for_dispatch_key(name, key)
    )


def _are_plain(*arguments: object) -> bool:
    tensors = tensors_in(*arguments)
    return bool(tensors) and all(map(is_plain, tensors))


def _have_values(args: Sequence[Any]) -> bool:
    return not any(each.is_meta for each in tensors_in(*args))


def _is_product(name: str) -> bool:
    return name.removesuffix("_") in _PRODUCTS


@cache
def _holds_products(name: str) -> bool:
    return bool(_PRODUCT_WORD.search(name) and not _HELPER_WORD.search(name))


def _account_for(block: Block, name: str, args: Sequence[Any]) -> None:
    if _holds_products(name) and _have_values(args):
        block.leave(name, "softmma has no such operator")
    else:
        block.report.other[name] += 1


def _emulated(block: Block, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """None leaves the call to PyTorch, which also has the last word on bad arguments."""
    tensors = [each for each in args[:3] if isinstance(each, Tensor)]
    if name in _ATTENTION:
        name, attend = _ATTENTION[name]
        result = attend(block.multiply, *args, **kwargs) if block.accepts(tensors) else None
    elif not _can_multiply(name, tensors) or _is_piece_of_attention(block, tensors):
        return None
    else:
        result = _product(block, name, args, **kwargs)
    if result is not None:
        block.report.emulated[name] += 1
    elif all(each.numel() and not each.is_meta for each in tensors):
        block.leave(name, block.obstacle(tensors))
    return result


def _is_piece_of_attention(block: Block, tensors: Sequence[Tensor]) -> bool:
    return tensors[0].dtype == torch.float32 and block.attention_pieces.claim()


def _can_multiply(name: str, tensors: Sequence[Tensor]) -> bool:
    rank, _ = _PRODUCTS[name.removesuffix("_")]
    a, b = tensors[-2:]
    if a.is_nested or b.is_nested:  # They have no shape to check.
        return True
    return bool(a.dim() == b.dim() == rank and (*a.shape[:-2], a.shape[-1]) == b.shape[:-1])


def _product(
    block: Block, name: str, args: Sequence[Any], out: Tensor | None = None, **scalars: float
) -> Tensor | None:
    _, adds = _PRODUCTS[name.removesuffix("_")]
    if len(args) != 2 + adds or not block.accepts([*args] if out is None else [*args, out]):
        return None
    a, b = args[-2:]
    epilogue = {"c": to_array(args[0]), "beta": 1, **scalars} if adds else {}
    if scalars.get("alpha") == 0:  # As in a BLAS, the factors are not read.
        a, b = a[..., :0], b[..., :0, :]
        epilogue["alpha"] = -0.0 if epilogue["beta"] else 0.0  # Adding -0 keeps the sign of any c.
    # With `output_type`, an overflow would draw a warning, which a GPU does not give.
    d = np.empty((*a.shape[:-1], b.shape[-1]), find_format(FORMATS[a.dtype]).dtype)
    result = block.multiply(a, b, out=d, **epilogue)
    if name.endswith("_"):
        return args[0].copy_(result)
    if out is None:
        return result.clone()  # NumPy's memory could not be resized.
    return out.resize_(result.shape).copy_(result)
