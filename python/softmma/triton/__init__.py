"""Makes Triton compile for an AMD GPU, and runs that machine code on CPU tensors."""

try:
    import torch  # noqa: F401
    import triton  # noqa: F401
except ModuleNotFoundError as error:
    error.add_note("softmma.triton needs PyTorch and Triton: pip install torch triton")
    raise

from ._activate import activate
from ._mistakes import KernelError, KernelWarning
from ._timing import NotTimedWarning

__all__ = ["KernelError", "KernelWarning", "NotTimedWarning", "activate"]
