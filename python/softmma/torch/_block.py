"""One `with emulate(...)`: how it multiplies each type, and what it has counted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor

from .._arithmetic import ArithmeticLike
from .._conversions import conversion_flags
from .._core import UnsupportedError
from .._matmul import matmul
from .._options import choice
from .._warnings import warn
from ._attention_pieces import AttentionPieces
from ._chains import CHOOSING_OPTIONS, OfArchitecture, OfArithmetic, find_chains
from ._report import Report
from ._tensors import FORMATS, is_plain, to_array, to_tensor

# The keywords of `matmul` that say how to multiply.
_OPTIONS = CHOOSING_OPTIONS | {
    *("instruction", "split_k", "slice_k", "reduction", "remainder_first", "fp16_ovfl"),
    *("input_rounding", "saturate", "backend", "threads", "strict"),
}


class NotEmulatedWarning(UserWarning):
    """PyTorch's own code computed a product, so its bits are not the GPU's."""


class Block:
    def __init__(
        self,
        arch: str | None,
        arithmetic: ArithmeticLike | None,
        float32_as: str | None,
        options: dict[str, Any],
    ) -> None:
        for key in options:
            choice("option", key, sorted(_OPTIONS))
        conversion_flags(options.get("input_rounding"))
        self._chains = chains = find_chains(arch, arithmetic, options)
        if float32_as is None and chains.named_format in ("f32", "xf32"):
            float32_as = chains.named_format
        if float32_as not in (None, "f32"):
            chains.require(str(float32_as))  # What was asked for by name must exist.
        self._float32_as = float32_as or "f32"
        self._float32_under_tf32 = float32_as or _format_under_tf32(chains)

        self.report = Report(chains.name)
        self.attention_pieces = AttentionPieces(self.leave)
        self.is_open = False
        self.holds_block = False
        self.products = 0  # emulated or not
        self.refusal: str | None = None  # the latest
        self._options = options
        self._takes_named: dict[str, bool] = {}  # of the formats that are emulated
        others = (format for dtype, format in FORMATS.items() if dtype != torch.float32)
        for format in {*others, self._float32_as, self._float32_under_tf32}:
            with suppress(UnsupportedError):
                self._takes_named[format] = chains.choose(format)
        named_is_idle = options.get("instruction") and not any(self._takes_named.values())
        if not self._takes_named or named_is_idle:
            raise UnsupportedError(f"{chains.name} multiplies no type of PyTorch's with {options}")

    @contextmanager
    def opened(self) -> Iterator[None]:
        outer = [each for each in _blocks.get() if each.is_open]
        for each in outer:
            each.holds_block = True
        _blocks.set((*outer, self))
        self.is_open = True
        try:
            yield
        finally:
            self.is_open = False

    def _format_for(self, dtype: torch.dtype) -> str | None:
        if dtype != torch.float32:
            return FORMATS.get(dtype)
        return self._float32_under_tf32 if _allows_tf32() else self._float32_as

    def accepts(self, tensors: Sequence[Tensor]) -> bool:
        dtype = tensors[0].dtype
        return self._format_for(dtype) in self._takes_named and all(
            is_plain(each) and each.dtype == dtype for each in tensors
        )

    def multiply(self, a: Tensor, b: Tensor, **options: Any) -> Tensor:
        """By default, the result has the accumulator's type."""
        format = str(self._format_for(a.dtype))
        chain = self._chains.use(format, self.report)
        self.products += 1
        options = {**self._options, **options, **chain, "type": format}
        if a.dtype == torch.float32 and options.get("input_rounding") is None:
            options["input_rounding"] = self._chains.rounding_of_libraries(format)
        return to_tensor(matmul(to_array(a), to_array(b), **options))

    def leave(self, name: str, why: str) -> None:
        """Accounts for a product that PyTorch is about to compute."""
        arch = self.report.arch
        self.products += 1
        if self._options.get("strict"):
            self.refusal = f"strict refuses {name}, which is not emulated on {arch}: {why}"
            raise UnsupportedError(self.refusal)
        self.report.not_emulated[name] += 1
        if self.report.not_emulated[name] == 1:
            warn(
                f"{name} is not emulated on {arch}, and has the CPU's bits: {why}",
                NotEmulatedWarning,
            )

    def obstacle(self, tensors: Sequence[Tensor]) -> str:
        """Why an operator that is usually emulated is not."""
        dtype = tensors[0].dtype
        if not all(map(is_plain, tensors)):
            return "its tensors are not all dense and on the CPU"
        format = self._format_for(dtype)
        if format in self._takes_named:
            return "softmma does not take these arguments"
        if format is None:
            return f"softmma does not take {dtype}"
        hint = "; float32_as names another format" if dtype == torch.float32 else ""
        what = "TF32" if format == "xf32" else dtype
        return f"no instruction multiplies {what} with these options{hint}"


def _allows_tf32() -> bool:
    """From PyTorch 2.9, `fp32_precision` follows every form of the switch, and `allow_tf32` cannot
    be read once a newer form is used."""
    switches = torch.backends.cuda.matmul
    if hasattr(switches, "fp32_precision"):
        return bool(switches.fp32_precision == "tf32")
    return bool(switches.allow_tf32)


def _format_under_tf32(chains: OfArchitecture | OfArithmetic) -> str:
    """Without an instruction for it, the switch does nothing, except on gfx950. There hipBLASLt
    builds TF32 from several products of bf16, which f32 must not stand in for."""
    with suppress(UnsupportedError):
        chains.require("xf32")
        return "xf32"
    return "xf32" if chains.name == "gfx950" else "f32"


# Each thread and each asyncio task sees its own.
_blocks: ContextVar[tuple[Block, ...]] = ContextVar("softmma_blocks", default=())


def current_block() -> Block | None:
    return next((each for each in reversed(_blocks.get()) if each.is_open), None)
