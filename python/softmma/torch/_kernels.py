"""The driver that Triton has inside a block, which counts each launch in the block's report.

This module loads the executor, so it is imported only once a block has a use for it.
"""

import dataclasses
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import torch

from .. import _core
from .._catalogue import Instruction, instruction
from .._core import UnsupportedError
from .._warnings import warn_of_assumed
from ..triton import _gpu, _timing
from ..triton._driver import Driver
from . import _late_backward
from ._block import Block
from ._scope import current_block
from ._tensors import tensors_in


class _Device(int):
    """Triton keeps compiled kernels under their device's number. This is 0, but no other 0."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__


class BlockDriver(Driver):
    """All the blocks for one architecture share it, and so their compiled and tuned kernels."""

    def __init__(self, card: _gpu.Card) -> None:
        super().__init__()
        self._card, device = card, _Device()
        self.get_current_device = lambda: device
        self._choices: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()

    @property
    def card(self) -> _gpu.Card:
        return self._card

    def tuner_for(self, tuner: Any) -> Any:
        """One for each call, since a tuner keeps that call's arguments where threads share them."""
        return _timing.untimed_copy(tuner, self._choices.setdefault(tuner, {}))

    @contextmanager
    def watch(self, kernel: str, values: tuple[Any, ...]) -> Iterator[Callable[[str, bool], None]]:
        block = current_block()
        if block is None:
            raise UnsupportedError(f"kernel {kernel} was launched with an ended block's driver")
        used: set[Instruction] = set()

        def judge(name: str, is_assumed: bool) -> None:
            if is_assumed and _is_strict(block):
                block.refusal = (
                    f"strict refuses kernel {kernel}, as the low bits of its {name} on "
                    f"{block.arch} are assumed{_core.assumption(block.arch, name)}"
                )
                raise UnsupportedError(block.refusal)
            row = instruction(block.arch, name)
            used.add(dataclasses.replace(row, evidence="assumed") if is_assumed else row)

        with torch._C._DisableTorchDispatch():  # A launch's own operators are not the program's.
            yield judge
        block.count_kernel(kernel, used)
        _follow_outputs(block, values)
        for each in used:
            if each.evidence == "assumed":
                warn_of_assumed(each.name, block.arch)


_drivers: dict[_gpu.Card, BlockDriver] = {}


@cache
def driver_for(arch: str) -> BlockDriver:
    """Raises `UnsupportedError` if the executor lacks it. Threads that race get the same one."""
    card = _gpu.find_card(arch)
    return _drivers.setdefault(card, BlockDriver(card))


def _is_strict(block: Block) -> bool:
    """The variable holds for every kernel that the executor runs."""
    return bool(block.options.get("strict")) or os.getenv("SOFTMMA_STRICT", "") not in ("", "0")


def _follow_outputs(block: Block, values: tuple[Any, ...]) -> None:
    """Any argument may be an output, unless autograd knows it already."""
    with torch._C.DisableTorchFunction():
        tensors = tensors_in(*(getattr(value, "base", value) for value in values))
        _late_backward.follow(block, [each for each in tensors if not each.requires_grad], True)
