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
from ._chains import CHOOSING_OPTIONS, find_chains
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
        float32_as: str,
        options: dict[str, Any],
    ) -> None:
        for key in options:
            choice("option", key, sorted(_OPTIONS))
        conversion_flags(options.get("input_rounding"))
        self._chains = chains = find_chains(arch, arithmetic, options)
        if chains.named_format == "xf32" and float32_as == "f32":
            float32_as = "xf32"
        if float32_as != "f32":
            chains.require(float32_as)  # What was asked for by name must exist.

        self.report = Report(chains.name)
        self.is_open = False
        self.products = 0
        self._options = dict(options)
        if options.get("input_rounding") is None:
            self._options["input_rounding"] = chains.rounding_of_libraries(float32_as)
        self._formats = {**FORMATS, torch.float32: float32_as}
        self._takes_named: dict[torch.dtype, bool] = {}  # of the types that are emulated
        for dtype, format in self._formats.items():
            with suppress(UnsupportedError):
                self._takes_named[dtype] = chains.choose(format)
        named_is_idle = options.get("instruction") and not any(self._takes_named.values())
        if not self._takes_named or named_is_idle:
            raise UnsupportedError(f"{chains.name} multiplies no type of PyTorch's with {options}")

    @contextmanager
    def opened(self) -> Iterator[None]:
        _blocks.set((*(each for each in _blocks.get() if each.is_open), self))
        self.is_open = True
        try:
            yield
        finally:
            self.is_open = False

    def accepts(self, tensors: Sequence[Tensor]) -> bool:
        dtype = tensors[0].dtype
        return dtype in self._takes_named and all(
            is_plain(each) and each.dtype == dtype for each in tensors
        )

    def multiply(self, a: Tensor, b: Tensor, **options: Any) -> Tensor:
        """By default, the result has the accumulator's type."""
        format = self._formats[a.dtype]
        chain = self._chains.use(format, self.report)
        self.products += 1
        options = {**self._options, **options, **chain, "type": format}
        return to_tensor(matmul(to_array(a), to_array(b), **options))

    def leave(self, name: str, why: str) -> None:
        """Accounts for a product that PyTorch is about to compute."""
        arch = self.report.arch
        if self._options.get("strict"):
            raise UnsupportedError(f"strict refuses {name}, which is not emulated on {arch}: {why}")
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
        if dtype in self._takes_named:
            return "softmma does not take these arguments"
        if dtype not in self._formats:
            return f"softmma does not take {dtype}"
        hint = "; float32_as names another format" if dtype == torch.float32 else ""
        return f"no instruction multiplies {dtype} with these options{hint}"


# Each thread and each asyncio task sees its own.
_blocks: ContextVar[tuple[Block, ...]] = ContextVar("softmma_blocks", default=())


def current_block() -> Block | None:
    return next((each for each in reversed(_blocks.get()) if each.is_open), None)
