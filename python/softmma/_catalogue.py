"""Architectures, their instructions, and where those keep each element."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import numpy.typing as npt

from . import _core
from ._formats import FormatLike, find_format, format_number
from ._options import K_ORDERS, choice

_OPERANDS = ("a", "b", "d", "index", "scale_a", "scale_b")


@dataclass(frozen=True)
class Instruction:
    """For each block, D (m x n) = A (m x k) B (k x n) + C. `a`, `b` and `d` name formats."""

    arch: str
    name: str
    m: int
    n: int
    k: int
    blocks: int
    a: str
    b: str
    d: str
    evidence: str  # "measured", "published" or "assumed"
    arithmetic: str  # names the model
    sparse: bool
    scaled: bool
    borrowed_from: str | None = None  # the architecture whose rule an assumed one is
    scale: str | None = None  # the format of its block scales
    scale_block: int = 0  # the k that share one
    has_layout: bool = True


@dataclass(frozen=True)
class Architecture:
    name: str
    family: str
    products: tuple[str, ...]
    wave: int
    instructions: tuple[Instruction, ...] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where an operand's elements begin. The arrays are indexed by block, row, column and copy."""

    format: str
    bits: int
    wave: int
    registers: int
    lane: npt.NDArray[np.int32] = field(repr=False)
    register: npt.NDArray[np.int32] = field(repr=False)
    bit: npt.NDArray[np.int32] = field(repr=False)


def _architecture(fields: "_core._Arch") -> Architecture:
    name, family, products, wave, rows = fields
    return Architecture(
        name, family, tuple(products.split()), wave, tuple(Instruction(*row) for row in rows)
    )


def architectures() -> list[Architecture]:
    """Every architecture that is emulated."""
    return [_architecture(fields) for fields in _core.architectures()]


def architecture(name: str) -> Architecture:
    """Takes a name ("gfx942"), a product ("MI300X") or a target ("gfx90a:xnack-")."""
    return _architecture(_core.find_arch(name))


def instructions(arch: str | None = None) -> list[Instruction]:
    """The instructions of one architecture, or of all."""
    chosen = architectures() if arch is None else [architecture(arch)]
    return [row for each in chosen for row in each.instructions]


@lru_cache(maxsize=256)
def instruction(arch: str, name: str) -> Instruction:
    """Finds an instruction by its mnemonic."""
    return Instruction(*_core.find_instruction(arch, name))


def default_instruction(
    arch: str,
    a: FormatLike,
    b: FormatLike | None = None,
    *,
    accumulator: FormatLike | None = None,
    k_order: str = "rising",
    tile_m: int = 0,
    tile_k: int = 0,
    sparse: bool = False,
) -> Instruction:
    """The instruction that `matmul` chains for these formats and options. B's is A's by default."""
    formats = find_format(a, arch).number, find_format(a if b is None else b, arch).number
    chain = format_number(accumulator, arch)
    order = choice("k order", k_order, K_ORDERS), tile_m, tile_k
    return Instruction(*_core.default_instruction(arch, *formats, chain, order, sparse))


def layout(arch: str, instruction: str, operand: str, *, wave: int = 0) -> Layout:
    """The registers of "A", "B", "C", "D", "index", "scale_a" or "scale_b", with no modifier."""
    which = choice("operand", "d" if operand in ("C", "c") else operand.lower(), _OPERANDS)
    format, bits, wave, registers, shape, places = _core.layout(arch, instruction, which, wave)
    lane, register, bit = np.array(places, np.int32).T.reshape(3, *shape)
    return Layout(format, bits, wave, registers, lane, register, bit)
