"""Products with factors of 8-bit integers."""

from typing import Any

import torch
from torch import Tensor

from .._block import Block
from .._libraries import Library


def _int_mm(block: Block, a: Tensor, b: Tensor) -> Tensor | None:
    are_bytes = a.dtype in (torch.int8, torch.uint8) and b.dtype == torch.int8
    if not (are_bytes and a.dim() == b.dim() == 2 and a.shape[1] == len(b)):
        return None
    return block.multiply(a, b, dtype=torch.int32)


def _weight_int8pack_mm(block: Block, x: Tensor, weight: Tensor, scales: Tensor) -> Tensor | None:
    """PyTorch's own kernel widens both factors to float32, and uses no matrix cores."""
    if not (x.dim() == 2 and scales.dim() == 1 and weight.shape == (len(scales), x.shape[1])):
        return None
    if x.dtype not in (torch.float16, torch.bfloat16, torch.float32) or weight.dtype != torch.int8:
        return None
    sums = block.multiply(x.float(), weight.float().T, library=Library.VECTOR)
    return sums.mul_(scales.float()).to(x.dtype)


OPERATORS: dict[str, Any] = {"_int_mm": _int_mm, "_weight_int8pack_mm": _weight_int8pack_mm}
