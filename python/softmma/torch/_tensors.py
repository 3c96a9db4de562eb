"""Tensors and arrays that share their memory."""

import sys
from typing import Any

import ml_dtypes
import numpy as np
import torch

from .._arrays import Array, view
from .._formats import find_format

FORMATS = {torch.float64: "f64", torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}

HALVES = torch.float16, torch.bfloat16

NARROW_FORMATS = {
    torch.float8_e4m3fn: "e4m3",
    torch.float8_e5m2: "e5m2",
    torch.float8_e4m3fnuz: "e4m3_fnuz",
    torch.float8_e5m2fnuz: "e5m2_fnuz",
    torch.int8: "i8",
    torch.uint8: "u8",
}
"""Those that only the scaled and the integer products take."""


def is_narrow_float(dtype: torch.dtype) -> bool:
    return bool(dtype.is_floating_point and dtype.itemsize == 1)


def is_fp8(dtype: torch.dtype) -> bool:
    """Unlike packed fp4 and the type of MX's scales."""
    return dtype in NARROW_FORMATS and is_narrow_float(dtype)


def wide_type(tensor: torch.Tensor) -> torch.dtype:
    return torch.promote_types(tensor.dtype, torch.float32)


def is_plain(tensor: torch.Tensor) -> bool:
    is_dense = tensor.layout == torch.strided and not tensor.is_nested
    return bool(tensor.is_cpu and is_dense and not tensor.is_quantized)


def tensors_in(*values: object) -> list[torch.Tensor]:
    """Looks into tuples and lists, which is all the nesting that operators have."""
    tensors = []
    for value in values:
        if isinstance(value, (tuple, list)):
            tensors += tensors_in(*value)
        elif isinstance(value, torch.Tensor):
            tensors.append(value)
    return tensors


def are_plain(*values: object) -> bool:
    return all(map(is_plain, tensors_in(*values)))


def have_values(*values: object) -> bool:
    return not any(each.is_meta for each in tensors_in(*values))


def require_tensors(**given: object) -> None:
    for name, value in given.items():
        if not isinstance(value, torch.Tensor):
            raise TypeError(f"{name} must be a tensor, not {type(value).__name__}")


def keep_device(result: object, *inputs: object) -> None:
    """Under `softmma.triton.activate(cuda=True)`, what comes of "cuda" tensors must say so too."""
    if place_like := getattr(sys.modules.get("softmma.triton._cuda"), "place_like", None):
        place_like(result, tensors_in(*inputs))


def to_array(tensor: torch.Tensor) -> Array:
    """`Tensor.numpy` would forbid the tensor ever to be resized."""
    tensor = tensor.detach()
    dtype: Any = tensor.dtype
    if is_narrow_float(dtype):  # Older versions of PyTorch cannot export these.
        return view(tensor.view(torch.uint8)).view(find_format(dtype).dtype)
    return view(tensor)


def to_elements(tensor: torch.Tensor) -> Array:
    """Like `to_array`, but takes packed fp4 apart along the last axis, the low half first."""
    if str(tensor.dtype) != "torch.float4_e2m1fn_x2":
        return to_array(tensor)
    pairs = to_array(tensor.view(torch.uint8))
    codes = np.stack([pairs & 15, pairs >> 4], axis=-1)
    return codes.reshape(*pairs.shape[:-1], 2 * pairs.shape[-1]).view(ml_dtypes.float4_e2m1fn)


def to_tensor(array: Array) -> torch.Tensor:
    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
