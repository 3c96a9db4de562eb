"""Installs the two modes through which a thread's calls of PyTorch are seen."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from . import _late_backward
from ._block import Block
from ._functions import Functions
from ._operators import Operators


class _Thread(threading.local):
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.lent: list[Block] = []
        self.modes = ExitStack()


_this_thread = _Thread()


@contextmanager
def installed(block: Block, is_lent: bool = False) -> Iterator[None]:
    """A thread's blocks share one pair of modes, since those of generators and tasks may end in
    any order, which PyTorch's stacks of modes do not allow."""
    blocks, modes, owner = _this_thread.blocks, _this_thread.modes, threading.current_thread()
    if not blocks:
        modes.close()  # In case another thread ended the last block.
        modes.enter_context(Operators(blocks, _this_thread.lent))
        modes.enter_context(Functions())
    lists = (blocks, _this_thread.lent) if is_lent else (blocks,)
    for each in lists:
        each.append(block)
    try:
        yield
    finally:
        _late_backward.settle()
        for each in lists:
            each.remove(block)
        if not blocks and threading.current_thread() is owner:
            modes.close()
