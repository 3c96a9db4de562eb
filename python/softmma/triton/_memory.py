"""Where tensors lie, and which of them a kernel can know of."""

import ctypes
import gc
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

_MOST_AXES = 64  # as in python/device/views.c


class Span(NamedTuple):
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


@dataclass(frozen=True)
class View:
    """The elements of a tensor that is a kernel's argument."""

    name: str
    storage: Span
    start: int
    item_bytes: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def runs(self) -> tuple[int, list[tuple[int, int]]]:
        """The bytes of a run of elements, and the counts and strides of runs, outermost first.

        Where axes interleave, the gaps between their elements count as part of the run.
        """
        if 0 in self.shape:
            return 0, []
        run = span = self.item_bytes
        axes: list[tuple[int, int]] = []
        steps = (stride * self.item_bytes for stride in self.strides)
        for step, count in sorted(zip(steps, self.shape, strict=True)):
            if count == 1 or step == 0:
                continue
            whole = span + (count - 1) * step
            if step < span or step == run:
                run, axes = whole, []
            else:
                axes.insert(0, (count, step))
            span = whole
        return run, axes

    def is_whole(self) -> bool:
        return self.runs()[0] == self.storage.size

    def packed(self) -> bytes:
        run, axes = self.runs()
        words = np.zeros(3 + 2 * _MOST_AXES, np.uint64)
        words[: 3 + 2 * len(axes)] = self.start, run, len(axes), *sum(axes, ())
        return words.tobytes()

    def __str__(self) -> str:
        return f"{self.name} has shape {self.shape} and strides {self.strides}"


def view_of(name: str, pointer: Any) -> View | None:
    """None unless the argument says how far its memory goes."""
    while not isinstance(pointer, torch.Tensor) and hasattr(pointer, "base"):
        pointer = pointer.base  # as from triton.reinterpret
    if not isinstance(pointer, torch.Tensor):
        if not hasattr(pointer, "nbytes") or not hasattr(pointer, "data_ptr"):
            return None
        whole = Span(pointer.data_ptr(), pointer.nbytes)
        return View(name, whole, whole.start, 1, (whole.size,), (1,))
    if not pointer.is_cpu:
        raise ValueError(f"{name} is on {pointer.device}, but the simulated GPU takes CPU tensors")
    shape, strides = tuple(pointer.shape), pointer.stride()
    storage = _storage_of(pointer)
    return View(name, storage, pointer.data_ptr(), pointer.element_size(), shape, strides)


def _storage_of(tensor: torch.Tensor) -> Span:
    storage = tensor.untyped_storage()
    return Span(storage.data_ptr(), storage.nbytes() if storage.data_ptr() else 0)


def merged(spans: Iterable[Span]) -> list[Span]:
    """In rising order. Storages overlap if, say, they borrow parts of one NumPy array."""
    result: list[Span] = []
    for span in sorted(span for span in spans if span.size):
        if result and span.start < result[-1].end:
            last = result.pop()
            span = Span(last.start, max(last.end, span.end) - last.start)
        result.append(span)
    return result


def live(*types: type) -> list[Any]:
    # isinstance would ask each object for its __class__, which proxies act upon.
    return [thing for thing in gc.get_objects() if issubclass(type(thing), types)]


def _live_storages() -> dict[Span, Any]:
    found = {}
    # Any of the executor's threads may ask, and there the launcher's own guard does not hold.
    with torch._C.DisableTorchFunction():
        for tensor in live(torch.Tensor):
            # Sparse, fake and batched tensors, among others, have no memory to show.
            if type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__ and tensor.is_cpu:
                with suppress(RuntimeError):
                    found[_storage_of(tensor)] = tensor.untyped_storage()
    return found


def _words(span: Span) -> Any:
    first = span.start + -span.start % 8
    count = max(span.end - first, 0) // 8
    return np.frombuffer(memoryview((ctypes.c_uint64 * count).from_address(first)), np.uint64)


def pointed_to(numbers: list[int], storages: list[Span]) -> dict[Span, Any]:
    """The storages that these numbers or the words of these storages point into, at any depth.

    Other tensors stay out of reach, so that a stray access does not pass by landing in one.
    """
    everything = _live_storages()
    spans = merged(everything)
    starts, sizes = np.array(spans, np.uint64).reshape(-1, 2).T
    reached: set[Span] = set()
    unread = [np.array(numbers, np.uint64), *map(_words, storages)]
    while unread and spans:
        words = unread.pop()
        words = words[(words >= spans[0].start) & (words <= spans[-1].end)]
        index = np.searchsorted(starts, words, side="right") - 1
        for i in np.unique(index[words - starts[index] <= sizes[index]]):
            if spans[i] not in reached:
                reached.add(spans[i])
                unread.append(_words(spans[i]))
    return dict.fromkeys(reached, everything)  # which keeps them alive


def fill_new_tensors_with_junk(is_wanted: bool) -> None:
    """python/device/loans.c knows the pattern. Python has no other way to this setting."""
    libraries = ctypes.CDLL(torch._C.__file__)
    ctypes.c_bool.in_dll(libraries, "FLAGS_caffe2_cpu_allocator_do_junk_fill").value = is_wanted
