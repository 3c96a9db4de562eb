"""Products of matrices and vectors of one floating type, which PyTorch hands to a BLAS."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from .._block import Block
from .._libraries import Library
from .._tensors import HALVES, to_array

# Kernels for vectors spread k over many threads, in orders that we do not know. One chain is about
# as accurate while it is short, but a long one is far worse: 2^25 ones would add up to 2^24.
_LONGEST_CHAIN = 1 << 14
_IN_SLICES = {"split_k": 0, "slice_k": _LONGEST_CHAIN, "reduction": "tree"}


def can_multiply(a: Tensor, b: Tensor) -> bool:
    return bool(a.dim() > 1 and (*a.shape[:-2], a.shape[-1]) == b.shape[:-1])


def _can_add(c: Tensor, shape: tuple[int, ...]) -> bool:
    pairs = zip(reversed(c.shape), reversed(shape), strict=False)
    return c.dim() <= len(shape) and all(size in (1, wanted) for size, wanted in pairs)


def _gemm(
    block: Block,
    rank: int,
    c: Tensor | None,
    a: Tensor,
    b: Tensor,
    out_dtype: torch.dtype | None = None,
    *,
    library: Library = Library.GEMM,
    alpha: float = 1,
    beta: float = 1,
) -> Tensor | None:
    dtype = out_dtype or a.dtype
    if a.dim() != rank or not can_multiply(a, b) or a.dtype != b.dtype:
        return None
    if dtype != a.dtype and (dtype != torch.float32 or a.dtype not in HALVES):
        raise RuntimeError(f"out_dtype must be {a.dtype}, or torch.float32 for 16-bit factors")
    if c is not None and not (
        c.dtype in (a.dtype, dtype) and _can_add(c, (*a.shape[:-1], b.shape[-1]))
    ):
        return None
    block.require(a, b, library=library)
    epilogue: dict[str, Any] = {}
    if c is not None:
        epilogue = {"c": to_array(c), "alpha": alpha, "beta": beta}
    if alpha == 0:  # As in a BLAS, the factors are not read.
        a, b = a[..., :0], b[..., :0, :]
        epilogue["alpha"] = -0.0 if beta else 0.0  # Adding -0 keeps the sign of any c.
    if library is Library.VECTOR and a.shape[-1] > _LONGEST_CHAIN:
        epilogue |= _IN_SLICES
    return block.multiply(a, b, library=library, dtype=dtype, **epilogue)


def _mm(block: Block, *args: Any, **kwargs: Any) -> Tensor | None:
    return _gemm(block, 2, None, *args, **kwargs)


def _addmm(block: Block, *args: Any, **kwargs: Any) -> Tensor | None:
    return _gemm(block, 2, *args, **kwargs)


def _bmm(block: Block, *args: Any, **kwargs: Any) -> Tensor | None:
    return _gemm(block, 3, None, *args, **kwargs)


def _baddbmm(block: Block, *args: Any, **kwargs: Any) -> Tensor | None:
    return _gemm(block, 3, *args, **kwargs)


def _addbmm(
    block: Block, c: Tensor, a: Tensor, b: Tensor, *, alpha: float = 1, beta: float = 1
) -> Tensor | None:
    """PyTorch makes one `addmm` of each pair, and so rounds after each."""
    if a.dim() != 3 or not can_multiply(a, b) or not len(a):
        return None
    total = _gemm(block, 2, c, a[0], b[0], alpha=alpha, beta=beta)
    for pair in zip(a[1:], b[1:], strict=True):
        total = None if total is None else _gemm(block, 2, total, *pair, alpha=alpha)
    return total


def _addmm_activation(
    block: Block, c: Tensor, a: Tensor, b: Tensor, *, use_gelu: bool = False, **scalars: Any
) -> Tensor | None:
    """The library's epilogue activates the sum before it is rounded."""
    wide = _gemm(block, 2, c, a, b, torch.float32 if a.dtype in HALVES else None, **scalars)
    if wide is None:
        return None
    return (F.gelu(wide, approximate="tanh") if use_gelu else wide.relu()).to(a.dtype)


def _addmv(block: Block, c: Tensor | None, a: Tensor, x: Tensor, **scalars: Any) -> Tensor | None:
    """PyTorch has a gemv for 32 bits and more, without TF32. Below that it calls a GEMM."""
    if x.dim() != 1 or (c is not None and c.dim() > 1):
        return None
    library = Library.GEMM if a.dtype in HALVES else Library.VECTOR
    column = None if c is None else c[..., None]
    result = _gemm(block, 2, column, a, x[:, None], library=library, **scalars)
    return None if result is None else result.resize_(len(a))


def _mv(block: Block, a: Tensor, x: Tensor) -> Tensor | None:
    return _addmv(block, None, a, x)


def _dot(block: Block, x: Tensor, y: Tensor) -> Tensor | None:
    if not x.dim() == y.dim() == 1:
        return None
    result = _gemm(block, 2, None, x[None], y[:, None], library=Library.VECTOR)
    return None if result is None else result.resize_(())


def _addr(
    block: Block, c: Tensor, x: Tensor, y: Tensor, *, alpha: float = 1, beta: float = 1
) -> Tensor | None:
    """PyTorch's own kernel computes `beta * c + alpha * x * y` from the left, in the tensors' type.
    From 32 bits up, the compiler fuses the first product into the sum."""
    if not (x.dim() == y.dim() == 1 and _can_add(c, (len(x), len(y)))):
        return None
    dtype = torch.promote_types(c.dtype, torch.promote_types(x.dtype, y.dtype))
    c, x, y = (each.to(dtype) for each in (c, x, y))
    block.require(x, library=Library.VECTOR)
    multiply = partial(block.multiply, library=Library.VECTOR, dtype=dtype)
    outer = multiply((x * x.new_tensor(alpha))[:, None], y[None])
    if not beta:
        return outer
    if dtype in HALVES:
        return outer.add_(c * c.new_tensor(beta))
    column = c.expand(outer.shape).reshape(-1, 1)
    return multiply(column, c.new_tensor([[beta]]), c=to_array(outer.view(-1, 1))).resize_as_(outer)


def sum_of_products(
    block: Block, x: Tensor, dim: Sequence[int] = (), keepdim: bool = False, dtype: Any = None
) -> Tensor | None:
    """For `vecdot` and its kin, which round each product, on a GPU too, and then call `sum`."""
    if not x.dim() or not x.numel():
        return None
    axes = [each % x.dim() for each in dim or range(x.dim())]
    kept = [each for each in range(x.dim()) if each not in axes]
    shape = [x.shape[each] for each in kept]
    terms = x.permute(kept + axes).reshape(math.prod(shape), -1)
    sums = _gemm(
        block, 2, None, terms, x.new_ones(terms.shape[1], 1), dtype, library=Library.VECTOR
    )
    if sums is None:
        return None
    return sums.resize_(
        [1 if i in axes else n for i, n in enumerate(x.shape)] if keepdim else shape
    )


OPERATORS: dict[str, Any] = {
    "mm": _mm,
    "addmm": _addmm,
    "bmm": _bmm,
    "baddbmm": _baddbmm,
    "addbmm": _addbmm,
    "_addmm_activation": _addmm_activation,
    "mv": _mv,
    "addmv": _addmv,
    "dot": _dot,
    "vdot": _dot,
    "addr": _addr,
}
