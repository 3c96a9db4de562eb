"""What a block chains for each format: an architecture's instruction, or a given arithmetic."""

from contextlib import suppress
from typing import Any

from .. import _core
from .._arithmetic import Arithmetic, ArithmeticLike, as_arithmetic, find_target
from .._catalogue import Instruction, architecture, default_instruction, instruction
from .._formats import find_format, format_number
from ._report import Report

CHOOSING_OPTIONS = {"accumulator", "k_order", "tile_m", "tile_k"}
"""The keywords of `matmul` that bear on the instruction."""


class OfArchitecture:
    def __init__(self, arch: str, options: dict[str, Any]) -> None:
        self.name = architecture(arch).name
        wanted = options.get("instruction")
        self._named = instruction(self.name, wanted) if wanted else None
        self.named_format = self._named.a if self._named else None
        self._choosing = {key: options[key] for key in options.keys() & CHOOSING_OPTIONS}
        self._chosen: dict[str, Instruction] = {}

    def require(self, format: str) -> None:
        default_instruction(self.name, format)

    def choose(self, format: str) -> bool:
        """Returns whether the named one serves it. Raises `UnsupportedError` if none does."""
        if self._named and self._named.a == find_format(format, self.name).name:
            self._chosen[format] = self._named
            return True
        self._chosen[format] = default_instruction(self.name, format, **self._choosing)
        return False

    def use(self, format: str, report: Report) -> dict[str, Any]:
        """Notes the use, and returns the keywords for `matmul`."""
        chained = self._chosen[format]
        report.instructions.add(chained)
        return {"arch": self.name, "instruction": chained.name if self._named else None}

    def rounding_of_libraries(self, float32_as: str) -> str:
        """AMD's hand float32 to the xf32 instruction, which cuts it. cuBLAS rounds it first."""
        is_amd = self.name.startswith("gfx")
        return "cut" if is_amd and find_format(float32_as, self.name).name == "xf32" else "even"


class OfArithmetic:
    name = "arithmetic"

    def __init__(self, arithmetic: Arithmetic, options: dict[str, Any]) -> None:
        self._arithmetic, self._set = arithmetic, arithmetic._set
        self._named: str | None = options.get("instruction") or None
        self.named_format = _core.sole_formats(self._set, self._named)[0]
        self._accumulator = format_number(options.get("accumulator"), self._set)
        self._chosen: dict[str, tuple[str, str | None]] = {}  # its name, and what chose it

    def require(self, format: str) -> None:
        self._name_for(format, None)

    def choose(self, format: str) -> bool:
        with suppress(ValueError):  # The named one may be for another format.
            self._chosen[format] = self._name_for(format, self._named), self._named
            return True
        self._chosen[format] = self._name_for(format, None), None
        return False

    def use(self, format: str, report: Report) -> dict[str, Any]:
        name, instruction = self._chosen[format]
        report.arithmetics.add(name)
        return {"arithmetic": self._arithmetic, "instruction": instruction}

    def rounding_of_libraries(self, float32_as: str) -> str:
        return "even"

    def _name_for(self, format: str, name: str | None) -> str:
        both = format_number(format, self._set)
        return _core.choose_arithmetic(self._set, name, both, both, self._accumulator, (0, 0))[1]


def find_chains(
    arch: str | None, arithmetic: ArithmeticLike | None, options: dict[str, Any]
) -> OfArchitecture | OfArithmetic:
    value = None if arithmetic is None else as_arithmetic(arithmetic)
    target = find_target(arch, value)
    return OfArchitecture(str(target), options) if value is None else OfArithmetic(value, options)
