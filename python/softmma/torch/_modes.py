"""Installs the two modes through which a thread's calls of PyTorch are seen."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import overrides
from torch.utils import _python_dispatch

from . import _late_backward
from ._block import Block
from ._functions import Functions
from ._operators import Operators
from ._uncompiled import uncompiled


class _Thread(threading.local):
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.lent: list[Block] = []
        # They are kept here, since PyTorch crashes when it pops a mode that nothing else holds.
        self.modes = Operators(self.blocks, self.lent), Functions()


_this_thread = _Thread()


@contextmanager
def installed(block: Block, is_lent: bool = False) -> Iterator[None]:
    """A thread's blocks share one pair of modes, since those of generators and tasks may end in
    any order, which PyTorch's stacks of modes do not allow."""
    blocks, owner = _this_thread.blocks, threading.get_ident()
    if not blocks:
        _remove_modes()  # In case another thread ended the last block.
        for mode in _this_thread.modes:
            mode.__enter__()
    lists = (blocks, _this_thread.lent) if is_lent else (blocks,)
    for each in lists:
        each.append(block)
    try:
        yield
    finally:
        for each in lists:
            each.remove(block)
        _late_backward.settle()
        if not blocks and threading.get_ident() == owner:
            _remove_modes()


@uncompiled
def _remove_modes() -> None:
    """Wherever they are: the program's own modes may lie above, and Ctrl-C can leave a copy."""
    _remove(
        Operators,
        _python_dispatch._get_current_dispatch_mode_stack(),
        lambda: torch._C._pop_torch_dispatch_stack(None),
        torch._C._push_on_torch_dispatch_stack,
    )
    _remove(
        Functions,
        overrides._get_current_function_mode_stack(),
        overrides._pop_mode,
        overrides._push_mode,
    )


def _remove(
    kind: type, stack: list[Any], pop: Callable[[], Any], push: Callable[[Any], None]
) -> None:
    lowest = next((i for i, mode in enumerate(stack) if isinstance(mode, kind)), len(stack))
    for _ in stack[lowest:]:
        pop()
    for mode in stack[lowest:]:
        if not isinstance(mode, kind):
            push(mode)
