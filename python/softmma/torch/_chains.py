"""What a block chains for each pair of formats: an instruction, or an arithmetic."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from .. import _core
from .._arithmetic import Arithmetic, ArithmeticLike, as_arithmetic, find_target, multiply_adds
from .._catalogue import Instruction, architecture, default_instruction, instruction
from .._core import UnsupportedError
from .._formats import find_format, format_number

CHOOSING_OPTIONS = {"accumulator", "k_order", "tile_m", "tile_k"}
"""The keywords of `matmul` that bear on the instruction."""

K_PER_SCALE = {"e8m0": 32, "e4m3": 16}
"""For the block scales that instructions take: MX's and NVFP4's."""

_SPLITTING_OPTIONS = {"split_k", "slice_k", "reduction", "remainder_first", "threads"}

# The NaN that a vector unit makes, by vendor and format.
_NANS = {
    ("amd", "f32"): "ffc00000",
    ("amd", "f64"): "fff8000000000000",
    ("nvidia", "f32"): "7fffffff",
    ("nvidia", "f64"): "fff8000000000000",
}


class Chain(NamedTuple):
    keywords: dict[str, Any]  # for `matmul`
    link: Instruction | str  # what it repeats: an instruction, or the name of an arithmetic
    is_named: bool = False  # by the block's `instruction`


class OfArchitecture:
    def __init__(self, arch: str, options: dict[str, Any]) -> None:
        self.name = architecture(arch).name
        self.vendor: str | None = "amd" if self.name.startswith("gfx") else "nvidia"
        wanted = options.get("instruction")
        self._named = instruction(self.name, wanted) if wanted else None
        self.named_format = self._named.a if self._named else None
        self._options = options

    def has(self, format: str) -> bool:
        with suppress(UnsupportedError):
            self.require(format)
            return True
        return False

    def require(self, format: str) -> None:
        default_instruction(self.name, format)

    def choose(self, a: str, b: str, scale: str | None = None) -> Chain:
        """`scale` is the format of block scales. Raises `UnsupportedError` if nothing serves."""
        keywords = {**self._options, "arch": self.name, "type_a": a, "type_b": b}
        if scale:
            return self._choose_scaled(a, b, scale, keywords)
        formats = tuple(find_format(each, self.name).name for each in (a, b))
        if self._named and (self._named.a, self._named.b) == formats:
            return Chain(keywords, self._named, True)
        choosing = {key: keywords[key] for key in keywords.keys() & CHOOSING_OPTIONS}
        chosen = default_instruction(self.name, a, b, **choosing)
        return Chain({**keywords, "instruction": None}, chosen)

    def _choose_scaled(self, a: str, b: str, scale: str, keywords: dict[str, Any]) -> Chain:
        accumulator = keywords.get("accumulator")
        find = partial(Arithmetic.of, self.name, a, b, accumulator=accumulator, scale_type=scale)
        if self._named and self._named.scale == scale:
            with suppress(ValueError):  # It may be for another format.
                find(instruction=self._named.name)
                return Chain(keywords, self._named, True)
        return Chain({**keywords, "instruction": None}, instruction(self.name, find().name))


class OfArithmetic:
    name, vendor = "arithmetic", None

    def __init__(self, arithmetic: Arithmetic, options: dict[str, Any]) -> None:
        self._arithmetic, self._set, self._options = arithmetic, arithmetic._set, options
        self._named: str | None = options.get("instruction") or None
        self.named_format = _core.sole_formats(self._set, self._named)[0]
        self._accumulator = format_number(options.get("accumulator"), self._set)

    def has(self, format: str) -> bool:
        return any(each["a"] == format for each in self._arithmetic._members)

    def require(self, format: str) -> None:
        self._name_for(format, format, None)

    def choose(self, a: str, b: str, scale: str | None = None) -> Chain:
        keywords = {**self._options, "arithmetic": self._arithmetic, "type_a": a, "type_b": b}
        with suppress(ValueError):  # The named one may be for another format.
            return Chain(keywords, self._name_for(a, b, self._named, scale), True)
        return Chain({**keywords, "instruction": None}, self._name_for(a, b, None, scale))

    def _name_for(self, a: str, b: str, name: str | None, scale: str | None = None) -> str:
        formats = format_number(a, self._set), format_number(b, self._set)
        scales = format_number(scale), K_PER_SCALE[scale] if scale else 0
        return _core.choose_arithmetic(self._set, name, *formats, self._accumulator, scales)[1]


def find_chains(
    arch: str | None, arithmetic: ArithmeticLike | None, options: dict[str, Any]
) -> OfArchitecture | OfArithmetic:
    value = None if arithmetic is None else as_arithmetic(arithmetic)
    target = find_target(arch, value)
    return OfArchitecture(str(target), options) if value is None else OfArithmetic(value, options)


def chain_of_fmas(vendor: str | None, format: str, options: dict[str, Any]) -> Chain:
    """What libraries do without matrix cores. Narrower factors are widened to f32."""
    wide = "f64" if format == "f64" else "f32"
    arithmetic = multiply_adds(wide, _NANS[vendor or "nvidia", wide])
    keywords = {key: options[key] for key in options.keys() & _SPLITTING_OPTIONS}
    keywords |= {"arithmetic": arithmetic, "type_a": wide, "type_b": wide}
    return Chain(keywords, arithmetic.name)
