"""One `with emulate(...)`: how it multiplies each type, and what it has counted."""

import itertools
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .._arithmetic import ArithmeticLike
from .._arrays import Array
from .._catalogue import Instruction
from .._conversions import conversion_flags
from .._core import UnsupportedError
from .._formats import find_format
from .._matmul import matmul
from .._options import choice
from .._warnings import warn
from ._attention_pieces import AttentionPieces
from ._chains import CHOOSING_OPTIONS, Chain, chain_of_fmas, find_chains
from ._libraries import Library, allows_tf32, rounding_to_tf32, wants_bf16x9
from ._report import Report
from ._tensors import FORMATS, NARROW_FORMATS, are_plain, to_array, to_tensor

# The keywords of `matmul` that say how to multiply.
OPTIONS = CHOOSING_OPTIONS | {
    *("instruction", "split_k", "slice_k", "reduction", "remainder_first", "fp16_ovfl"),
    *("input_rounding", "saturate", "backend", "threads", "strict"),
}


class NotEmulatedWarning(UserWarning):
    """PyTorch's own code computed a product, so its bits are not the GPU's."""


class AdaptedWarning(UserWarning):
    """The GPU's own PyTorch refuses a call, which was computed as a port to that GPU would be."""


class Declined(Exception):
    """Leaves the operator at hand to PyTorch. Its message says why."""


class Product(NamedTuple):
    """One call of `matmul`, as a watcher sees it. The arrays are lent for the call alone."""

    a: Array
    b: Array
    keywords: dict[str, Any]
    result: Array


class _Thread(threading.local):
    def __init__(self, leave: Callable[[str, str], None]) -> None:
        self.attention_pieces = AttentionPieces(leave)
        self.products = 0  # emulated or not
        self.inner_product: str | None = None  # the function at hand, if its sum is a product's


class Block:
    def __init__(
        self,
        arch: str | None,
        arithmetic: ArithmeticLike | None,
        float32_as: str | None,
        options: dict[str, Any],
    ) -> None:
        for key in options:
            choice("option", key, sorted(OPTIONS))
        conversion_flags(options.get("input_rounding"))
        self._source = source = find_chains(arch, arithmetic, options)
        if float32_as is None and source.named_format in ("f32", "xf32"):
            float32_as = source.named_format
        if float32_as not in (None, "f32"):
            source.require(str(float32_as))  # What was asked for by name must exist.
        self._float32_as = float32_as
        # Without an instruction for it, the switch does nothing, except on gfx950. There hipBLASLt
        # builds TF32 from several products of bf16, which f32 must not stand in for.
        self._has_tf32 = source.has("xf32") or source.name == "gfx950"
        self._chains: dict[tuple[str, str, bool, str | None], Chain] = {}
        self._counting = threading.Lock()

        self.arch, self.vendor, self.options = source.name, source.vendor, options
        self.report = Report(source.name)
        self.this_thread = _Thread(self.leave)
        self.watcher: Callable[[Product], None] | None = None
        self.holds_block = False
        self.refusal: str | None = None  # the latest
        self._check_options()

    def _check_options(self) -> None:
        """Options that no tensor would use are a mistake."""
        formats = [*FORMATS.values(), self._float32_as or "xf32", "e2m1"]
        pairs = itertools.chain(
            zip(formats, formats, strict=True), itertools.product(NARROW_FORMATS.values(), repeat=2)
        )
        for pair in pairs:
            with suppress(UnsupportedError):
                if self._source.choose(*pair).is_named or not self.options.get("instruction"):
                    return
        raise UnsupportedError(f"{self.arch} multiplies no type of PyTorch's with {self.options}")

    def accepts(self, *tensors: Tensor, library: Library = Library.GEMM) -> bool:
        try:
            self.require(*tensors, library=library)
        except Declined:
            return False
        return True

    def require(self, *tensors: Tensor, library: Library = Library.GEMM) -> None:
        """Declines unless they are dense tensors of one floating type that can be multiplied."""
        dtype = tensors[0].dtype
        if not are_plain(*tensors):
            raise Declined("its tensors are not all dense and on the CPU")
        if dtype not in FORMATS:
            raise Declined(f"softmma does not take {dtype}")
        if any(each.dtype != dtype for each in tensors):
            raise Declined("its tensors differ in type")
        self._chain(dtype, dtype, library)

    def uses_fmas(self, dtype: torch.dtype, library: Library) -> bool:
        """Whether a GPU multiplies this type without its matrix cores."""
        return isinstance(self._chain(dtype, dtype, library).link, str)

    def compute(self, name: str, handle: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Every operator's handler is called through here. A comparison repeats it elsewhere."""
        return handle(self, *args, **kwargs)

    def note_fusion(self) -> None:
        """The kernel at hand skips roundings that other GPUs make. A comparison takes note."""

    def multiply(
        self,
        a: Tensor,
        b: Tensor,
        *,
        library: Library = Library.GEMM,
        dtype: torch.dtype | None = None,
        rounding: str | None = None,
        **keywords: Any,
    ) -> Tensor:
        """`a @ b` as `library` sums it, rounded once to `dtype` or left in the accumulator's type.

        `rounding` is how the kernel at hand rounds to TF32, if not as its library mostly does.
        `keywords` go to `matmul`. Raises `Declined` if nothing multiplies these types.
        """
        chain = self._chain(a.dtype, b.dtype, library, rounding)
        if dtype is None:
            return to_tensor(self.run(chain, to_array(a), to_array(b), **keywords))
        batch = a.shape[:-2]
        if batch != b.shape[:-2]:
            batch = torch.broadcast_shapes(batch, b.shape[:-2])
        # With `output_type`, an overflow would draw a warning, which a GPU does not give.
        d = torch.empty(*batch, a.shape[-2], b.shape[-1], dtype=dtype, device="cpu")
        self.run(chain, to_array(a), to_array(b), out=to_array(d), **keywords)
        return d

    def run(self, chain: Chain, a: Array, b: Array, **keywords: Any) -> Array:
        """Every emulated product passes through here."""
        if isinstance(chain.link, str):
            self.report.arithmetics.add(chain.link)
        else:
            self.report.instructions.add(chain.link)
        self.this_thread.products += 1
        keywords = chain.keywords | keywords
        result = matmul(a, b, **keywords)
        if self.watcher:
            self.watcher(Product(a, b, keywords, result))
        return result

    def _chain(
        self, a: torch.dtype, b: torch.dtype, library: Library, rounding: str | None = None
    ) -> Chain:
        if a != torch.float32:
            return self.chain_for(_format_of(a), _format_of(b), library)
        format = self._float32_format(library)
        chain = self.chain_for(format, format, library)
        is_cut_short = find_format(chain.keywords["type_a"]).name == "xf32"
        if is_cut_short and self.options.get("input_rounding") is None:
            rounding = rounding or rounding_to_tf32(library, self.vendor)
            return chain._replace(keywords=chain.keywords | {"input_rounding": rounding})
        return chain

    def _float32_format(self, library: Library) -> str:
        if self._float32_as and library is not Library.VECTOR:
            return self._float32_as
        if self.vendor == "nvidia" and wants_bf16x9(library):
            raise Declined("softmma does not know how cuBLAS sums bfx9")
        return "xf32" if self._has_tf32 and allows_tf32(library, self.vendor) else "f32"

    def chain_for(
        self, a: str, b: str, library: Library = Library.GEMM, scale: str | None = None
    ) -> Chain:
        """By the formats' names, and that of any block scales. Raises `Declined` if none serves."""
        key = a, b, library is Library.VECTOR, scale
        if key not in self._chains:
            self._chains[key] = self._choose(*key)
        return self._chains[key]

    def _choose(self, a: str, b: str, avoids_matrix_cores: bool, scale: str | None) -> Chain:
        # An arithmetic's file describes matrix cores, and every GPU has FMAs beside them.
        may_widen = a in (FORMATS.values() if self.vendor else ("f32", "f64"))
        if avoids_matrix_cores or (may_widen and not self._source.has(a)):
            return chain_of_fmas(self.vendor, a, self.options)
        try:
            return self._source.choose(a, b, scale)
        except UnsupportedError:
            what = "TF32" if a == "xf32" else a if a == b else f"{a} by {b}"
            what += f" with {scale} block scales" if scale else ""
            options = " with these options" if self.options.keys() & CHOOSING_OPTIONS else ""
            hint = "; float32_as names another format" if a in ("f32", "xf32") else ""
            raise Declined(f"no instruction multiplies {what}{options}{hint}") from None

    def count(self, name: str) -> None:
        """Accounts for an operator whose products were emulated."""
        with self._counting:
            self.report.emulated[name] += 1

    def adapt(self, how: str) -> None:
        """Accounts for a call that the GPU can compute, though its PyTorch would refuse it."""
        if how not in self.report.adapted:
            self.report.adapted.add(how)
            warn(f"on {self.arch}, {how}", AdaptedWarning)

    def count_kernel(self, name: str, instructions: set[Instruction]) -> None:
        """Accounts for a launch on the executor, which ran these matrix instructions."""
        self.this_thread.products += 1  # It may have multiplied without them.
        with self._counting:
            self.report.kernels[name] += 1
            (self.report.emulated if instructions else self.report.other)[name] += 1
            self.report.instructions |= instructions

    def leave(self, name: str, why: str) -> None:
        """Accounts for a product that PyTorch is about to compute."""
        if self.options.get("strict"):
            self.refusal = f"strict refuses {name}, which is not emulated on {self.arch}: {why}"
            raise UnsupportedError(self.refusal)
        self.notice(name, why)

    def notice(self, name: str, why: str, bits: str = "the CPU's") -> None:
        """The same, where `strict` has no say."""
        self.this_thread.products += 1
        with self._counting:
            self.report.not_emulated[name] += 1
            is_first = self.report.not_emulated[name] == 1
        if is_first:
            message = f"{name} is not emulated on {self.arch}, and has {bits} bits: {why}"
            warn(message, NotEmulatedWarning)


def _format_of(dtype: torch.dtype) -> str:
    format = FORMATS.get(dtype) or NARROW_FORMATS.get(dtype)
    if format is None:
        raise Declined(f"softmma does not take {dtype}")
    return format
