"""Opens and closes blocks. All of their state belongs to one thread."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .._arithmetic import ArithmeticLike
from . import _late_backward
from ._block import Block, NotEmulatedWarning
from ._functions import Functions
from ._operators import Operators
from ._report import Report


@contextmanager
def emulate(
    arch: str | None = None,
    *,
    arithmetic: ArithmeticLike | None = None,
    float32_as: str | None = None,
    **options: Any,
) -> Iterator[Report]:
    """Computes this thread's matrix products on CPU tensors as `arch` does, and counts them.

    That covers mm, addmm, bmm, baddbmm and attention, and so linear, matmul and einsum, forward
    and in any `backward()` called inside the block. Any other product, and a type for which `arch`
    has no instruction, is left to PyTorch with a `NotEmulatedWarning`, or refused under `strict`.
    Of nested blocks, the innermost alone acts. Products on other threads are not emulated, and a
    block that sees no product at all warns as it ends.

    Args:
        arithmetic: In place of `arch`: an `Arithmetic`, or the path of an arithmetic file.
        float32_as: The format that float32 factors are rounded to: "f32", "xf32", "bf16", ...
            By default, PyTorch's TF32 switch chooses between the first two at each product.
            AMD's libraries cut them to xf32, and NVIDIA's round to even, as an arithmetic
            does; `input_rounding` overrides that.
        options: For `softmma.matmul`: `threads`, `strict`, `split_k`, `k_order`, ... An
            `instruction` serves the tensors of its own format.
    """
    block = Block(arch, arithmetic, float32_as, options)
    with _modes_installed(block), block.opened():
        try:
            yield block.report
        except RuntimeError as error:
            if block.refusal and "TorchScript interpreter" in str(error):  # It drops the message.
                error.add_note(block.refusal)
            raise
        finally:
            _late_backward.settle()
    if not block.products and not block.holds_block:
        message = (
            f"no product was emulated on {block.report.arch}, as the block saw none: any that ran "
            "on other threads, in other processes or outside PyTorch have the CPU's bits"
        )
        warnings.warn(message, NotEmulatedWarning, stacklevel=3)  # Level 2 is contextlib.


class _Thread(threading.local):
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.modes = ExitStack()


_this_thread = _Thread()


@contextmanager
def _modes_installed(block: Block) -> Iterator[None]:
    """A thread's blocks share one pair of modes, since those of generators and tasks may end in
    any order, which PyTorch's stacks of modes do not allow."""
    blocks, modes, owner = _this_thread.blocks, _this_thread.modes, threading.current_thread()
    if not blocks:
        modes.close()  # In case another thread ended the last block.
        modes.enter_context(Operators(blocks))
        modes.enter_context(Functions())
    blocks.append(block)
    try:
        yield
    finally:
        blocks.remove(block)
        if not blocks and threading.current_thread() is owner:
            modes.close()
