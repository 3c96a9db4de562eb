"""How each vendor's libraries take float32, and which of PyTorch's switches they obey."""

from enum import Enum
from typing import Any

import torch


class Library(Enum):
    """The part of a vendor's libraries that PyTorch hands a product to."""

    GEMM = "gemm"  # cuBLAS; hipBLASLt or rocBLAS
    VECTOR = "vector"  # their gemv and dot, and PyTorch's own kernels: no matrix cores
    CONVOLUTION = "conv"  # cuDNN; MIOpen
    RECURRENT = "rnn"  # the same


def allows_tf32(library: Library, vendor: str | None) -> bool:
    if library is Library.GEMM:
        return _is_on(torch.backends.cuda.matmul, torch.backends.cuda.matmul)
    # Where PyTorch lets MIOpen take TF32 at all, the switch is off by default. On a CPU it is on.
    if library is Library.VECTOR or vendor == "amd":
        return False
    return _is_on(getattr(torch.backends.cudnn, library.value, None), torch.backends.cudnn)


def wants_bf16x9(library: Library) -> bool:
    """cuBLAS's float32 from nine products of bf16, which later versions of PyTorch can ask for."""
    precision = getattr(torch.backends.cuda.matmul, "fp32_precision", None)
    return library is Library.GEMM and precision == "bfx9"


def _is_on(switch: Any, older: Any) -> bool:
    """From PyTorch 2.9, `fp32_precision` follows every form of a switch, and `allow_tf32` cannot
    be read once a newer form is used."""
    if hasattr(switch, "fp32_precision"):
        return bool(switch.fp32_precision == "tf32")
    return bool(older.allow_tf32)


def rounding_to_tf32(library: Library, vendor: str | None) -> str:
    """AMD's libraries hand float32 to the xf32 instruction, which cuts it. NVIDIA's round first."""
    if vendor == "amd":
        return "cut"
    return "away" if vendor == "nvidia" and library is Library.CONVOLUTION else "even"
