"""For what is caught above autograd, and so needs gradients and autocast of its own."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from . import _late_backward
from ._libraries import Library
from ._scope import current_block
from ._tensors import is_plain, keep_device, wide_type


def is_ordinary(tensor: Tensor) -> bool:
    """Not a wrapper or a zero without memory, and under no transform besides plain autograd."""
    return (
        is_plain(tensor)
        and not torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python)
        and not (tensor._is_zerotensor() or torch._C._functorch.is_legacy_batchedtensor(tensor))
        and not torch._C._are_functorch_transforms_active()
        and unpack_dual(tensor).tangent is None
    )


def autocast(tensor: Any) -> Any:
    if tensor is None or not torch.is_autocast_enabled("cpu"):
        return tensor
    eligible = tensor.is_floating_point() and tensor.dtype != torch.float64
    return tensor.to(torch.get_autocast_dtype("cpu")) if eligible else tensor


def wide_product(a: Tensor, b: Tensor, library: Library = Library.GEMM) -> Tensor:
    """In its accumulator's type. Its gradient gives second derivatives to its callers."""
    product: Tensor = _WideProduct.apply(a, b, library)
    if product.requires_grad and (block := current_block()):
        _late_backward.watch(block, product)
    return product


def any_product(a: Tensor, b: Tensor, library: Library = Library.GEMM) -> Tensor:
    """For a backward pass, which may get a batch of gradients in a wrapper, as for a Jacobian. The
    product is then PyTorch's operator, which a block sees from below, and is already rounded."""
    return wide_product(a, b, library) if is_ordinary(a) and is_ordinary(b) else a @ b


class _WideProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, library: Library) -> Tensor:
        ctx.save_for_backward(a, b)
        ctx.library, block = library, current_block()
        if block and block.accepts(a, b, library=library):
            product = block.multiply(a, b, library=library)
            keep_device(product, a, b)
            return product
        with torch.autocast("cpu", enabled=False):
            return a.to(wide_type(a)) @ b.to(wide_type(b))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        a, b = ctx.saved_tensors
        grad, block = grad.to(a.dtype), current_block()
        if block and is_ordinary(grad) and block.accepts(a, b, library=ctx.library):
            block.count("double_backward")
        of_a, of_b = any_product(grad, b.mT, ctx.library), any_product(a.mT, grad, ctx.library)
        return of_a.sum_to_size(a.shape).to(a.dtype), of_b.sum_to_size(b.shape).to(b.dtype), None
