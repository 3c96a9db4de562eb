"""Opens and closes blocks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._arithmetic import ArithmeticLike
from . import _modes, _threads, _triton, _uncompiled
from ._block import Block, NotEmulatedWarning
from ._report import Report
from ._scope import opened


@contextmanager
def emulate(
    arch: str | None = None,
    *,
    arithmetic: ArithmeticLike | None = None,
    float32_as: str | None = None,
    **options: Any,
) -> Iterator[Report]:
    """Computes the matrix products on CPU tensors as `arch` does, and counts them.

    That covers linear layers, attention, convolutions, recurrent layers, and scaled, grouped and
    integer products: forward, in any `backward()` called inside the block, and in work that the
    block hands to other threads. What it cannot take is left to PyTorch with a
    `NotEmulatedWarning`, or refused under `strict`. Of nested blocks, the innermost alone acts. A
    block that sees no product at all warns as it ends.

    Triton's kernels are compiled for `arch` and run on the executor, if it is one of AMD's.

    Args:
        arithmetic: In place of `arch`: an `Arithmetic`, or the path of an arithmetic file.
        float32_as: The format that float32 factors are rounded to: "f32", "xf32", "bf16", ...
            By default, PyTorch's TF32 switches choose between the first two at each product.
            They round to xf32 as in the vendor's library; `input_rounding` overrides that.
        options: For `softmma.matmul`: `threads`, `strict`, `split_k`, `k_order`, ... An
            `instruction` serves the tensors of its own format.
    """
    block = Block(arch, arithmetic, float32_as, options)
    with acting(block):
        yield block.report
    report = block.report
    if not (report.emulated or report.not_emulated or report.kernels or block.holds_block):
        message = (
            f"no product was emulated on {block.arch}, as the block saw none: any that ran in "
            "other processes, on unrelated threads or outside PyTorch have the CPU's bits"
        )
        warnings.warn(message, NotEmulatedWarning, stacklevel=3)  # Level 2 is contextlib.


@contextmanager
def acting(block: Block) -> Iterator[None]:
    """A block may act many times."""
    _threads.follow_handovers()
    _uncompiled.keep_compiler_out()
    _triton.follow_kernels()
    with _modes.installed(block), opened(block):
        try:
            yield
        except RuntimeError as error:
            if block.refusal and "TorchScript interpreter" in str(error):  # It drops the message.
                error.add_note(block.refusal)
            raise
