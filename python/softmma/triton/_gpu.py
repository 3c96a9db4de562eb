"""The simulated GPU, which is one card and does one thing at a time for the whole process."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import triton

from .._core import UnsupportedError
from . import _device
from ._mistakes import KernelError


class Card(NamedTuple):
    arch: str
    name: str
    major: int
    minor: int
    memory_bytes: int
    lds_bytes: int
    l2_bytes: int
    registers: int
    processors: int
    processor_threads: int
    wave: int
    clock_khz: int
    memory_khz: int
    bus_bits: int


activated: Card | None = None
"""The whole process's, once `activate` has been called."""

_lock = threading.Lock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)

# The collector may run in the middle of a launch, so functions wait here to be unloaded.
_unwanted: list[int] = []

_EXCEPTIONS = {"hipErrorNotSupported": UnsupportedError, "hipErrorOutOfMemory": MemoryError}


@contextmanager
def _turn() -> Iterator[None]:
    with _lock:
        try:
            while _unwanted:
                _device.unload(_unwanted.pop())
            yield
        except _device.Error as error:
            code, cause = error.args
            raise _EXCEPTIONS.get(code, KernelError)(cause) from None


@cache
def find_card(arch: str) -> Card:
    with _turn():
        return Card(*_device.select(arch))


def card() -> Card:
    """That of Triton's driver, which inside `softmma.torch.emulate` is the block's."""
    found = getattr(triton.runtime.driver.active, "card", activated)
    assert found, "softmma.triton.activate() comes first"
    return found


class Function:
    """A kernel, loaded for one architecture."""

    def __init__(self, image: bytes, name: str, arch: str) -> None:
        self.image, self.name, self.arch = image, name, arch
        self._load()

    def _load(self) -> None:
        with _turn():
            _device.select(self.arch)
            loaded = _device.load(self.image, self.name)
        self._handle, self.parameters, self.registers, self.scratch_bytes, self.most_threads = (
            loaded
        )
        self._release = weakref.finalize(self, _unwanted.append, self._handle)

    def forget_reports(self) -> None:
        """The executor reports each place once for as long as its code is loaded."""
        release = self._release
        self._load()
        release()

    def launch(
        self,
        arch: str,
        grid: tuple[int, int, int],
        threads: int,
        shared_bytes: int,
        is_cooperative: bool,
        parameters: bytes,
        is_checked: bool,
        request: "_device._Request",
        judge: "_device._Judge | None",
    ) -> None:
        with _turn():
            _device.select(arch)
            shape = grid, threads, shared_bytes, is_cooperative
            _device.launch(self._handle, *shape, parameters, is_checked, request, judge)
