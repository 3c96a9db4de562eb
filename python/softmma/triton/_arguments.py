"""A launch's arguments: as the kernel takes them, and as memory that it may reach."""

import operator
import re
import struct
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _memory
from ._memory import Span, View

if TYPE_CHECKING:
    from ._device import _Partial, _Range, _Stray

_WORD = 2**64

# How far outside its storage an address is still told in terms of an argument, in bytes.
_NEAR = 4096


def _bits(kind: str, value: Any) -> int:
    if re.fullmatch(r"[iu]\d+", kind):
        return operator.index(value)
    with np.errstate(over="ignore"):
        match kind:
            case "fp64":
                return int(np.float64(value).view(np.uint64))
            case "fp32" | "f32":
                return int(np.float32(value).view(np.uint32))
            case "fp16":
                return int(np.float16(value).view(np.uint16))
            case "bf16":  # Triton's own launcher cuts it, too
                return int(np.float32(value).view(np.uint32)) >> 16
    raise TypeError(f"a kernel cannot take an argument of type {kind}")


class Arguments:
    """It answers the launch's requests, as _device.pyi lists them."""

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel
        self.words: list[int] = []
        self.reports: list[str] = []
        self._constants: list[int] = []
        self._views: list[View] = []
        self._pointed_to: dict[Span, Any] | None = None

    def add(self, name: str, kind: str | tuple[Any, ...], value: Any) -> None:
        if isinstance(kind, tuple):
            for i, pair in enumerate(zip(kind, value, strict=True)):
                self.add(f"{name}[{i}]", *pair)
        elif kind == "constexpr":
            value = getattr(value, "value", value)
            self._constants += [value % _WORD] if isinstance(value, int) else []
        elif kind.startswith("tensordesc"):
            self._add_descriptor(name, value)
        elif kind.startswith("*"):
            self.add_pointer(name, value)
        else:
            self.words.append(_bits(kind, value) % _WORD)

    def add_pointer(self, name: str, value: Any) -> None:
        if value is None or isinstance(value, int):
            self.words.append((value or 0) % _WORD)
            return
        if not hasattr(value, "data_ptr"):
            raise TypeError(f"{name} must be a tensor or an address, not {type(value).__name__}")
        self._views += filter(None, [_memory.view_of(name, value)])
        self.words.append(value.data_ptr())

    def _add_descriptor(self, name: str, descriptor: Any) -> None:
        """These GPUs have no descriptors, so Triton passes the parts."""
        layout = [*descriptor.shape, *descriptor.strides]
        flags = [descriptor.padding == "nan"]
        if hasattr(descriptor, "round_f32_to_tf32"):
            flags.append(descriptor.round_f32_to_tf32)
        self.add_pointer(name, descriptor.base)
        self.words += (operator.index(part) % _WORD for part in (*layout, *flags, *layout))

    def packed(self) -> bytes:
        return struct.pack(f"<{len(self.words)}Q", *self.words)

    # ---- Memory ----

    def _storages(self) -> list[Span]:
        return _memory.merged(view.storage for view in self._views)

    def _views_of(self, storage: Span) -> list[View]:
        return [view for view in self._views if storage.start <= view.storage.start < storage.end]

    def _reached(self) -> Iterable[Span]:
        if self._pointed_to is None:
            numbers = set(self.words + self._constants) - {view.start for view in self._views}
            self._pointed_to = _memory.pointed_to(list(numbers), self._storages())
        return self._pointed_to

    def storages(self) -> list["_Range"]:
        return list(self._storages())

    def pointed_to(self) -> list["_Range"]:
        return sorted(self._reached())

    def partly_viewed(self) -> list["_Partial"]:
        return [
            (storage.start, storage.end, b"".join(view.packed() for view in views))
            for storage in self._storages()
            for views in [self._views_of(storage)]
            if not any(view.storage == storage and view.is_whole() for view in views)
        ]

    # ---- Mistakes ----

    def _nearest(self, address: int) -> View | None:
        def distance(view: View) -> tuple[int, bool, int]:
            outside = max(view.storage.start - address, address - view.storage.end + 1, 0)
            return outside, address < view.start, abs(address - view.start)

        view = min(self._views, key=distance, default=None)
        return view if view and distance(view)[0] <= _NEAR else None

    def explain(self, message: str) -> str:
        """Puts addresses as the kernel's source would: a pointer and a number of elements."""
        named: dict[View, None] = {}

        def rename(found: re.Match[str]) -> str:
            address = int(found[0], 16)
            if not (view := self._nearest(address)):
                return found[0]
            named[view] = None
            offset = (address - view.start) // view.item_bytes
            return f"{view.name} {'-' if offset < 0 else '+'} {abs(offset)}"

        message = re.sub(r"(?<= )0x[0-9a-f]+\b|(?<=\bat )0(?=,)", rename, message)
        return "; ".join([message, *map(str, named)])

    def report(self, message: str) -> None:
        self.reports.append(self.explain(message))

    def report_strays(self, strays: list["_Stray"]) -> None:
        for address, writes, file, line, block, wave, lane in strays:
            if any(span.start <= address < span.end for span in self._reached()):
                continue  # the kernel was given another way to this storage
            self.report(
                (f"{file}:{line}: " if file else "")
                + f"kernel {self.kernel}, block {block}, wave {wave}"
                + (f", lane {lane}" if lane >= 0 else "")
                + f": it {'writes' if writes else 'reads'} at {address:#x}, which is in the "
                + "tensor's storage but is none of its elements"
            )
