"""The C binding, built from python/binding. Numbers stand for the C API's enumerators."""

from typing import Any, NewType, TypeAlias

from numpy.typing import NDArray

_Context = NewType("_Context", object)
_Arithmetics = NewType("_Arithmetics", object)
_Target: TypeAlias = str | _Arithmetics  # an architecture, or a set of arithmetics
_Graph = NewType("_Graph", object)
_Operand: TypeAlias = tuple[NDArray[Any], int] | None  # with its format
_Instruction: TypeAlias = tuple[
    str,
    str,
    int,
    int,
    int,
    int,
    str,
    str,
    str,
    str,
    str,
    bool,
    bool,
    str | None,
    str | None,
    int,
    bool,
]
_Arch: TypeAlias = tuple[str, str, str, int, list[_Instruction]]
_Shape: TypeAlias = tuple[int, ...]
_Operands: TypeAlias = tuple[_Operand, _Operand, _Operand]  # A, B and C
_Method: TypeAlias = tuple[
    # The target, the one chosen from a set, the instruction, accumulator and flags.
    tuple[_Target, bytes, str | None, int, int],
    tuple[float, float],  # alpha and beta
    tuple[int, int, int],  # the k order and its tile
    tuple[int, int, int, int],  # the split of K
    str | None,  # Tensile's solution
]

version: str
arithmetic_file_bytes: int

class UnsupportedError(ValueError): ...

def context(backend: str, threads: int, strict: bool, /) -> _Context: ...
def architectures() -> list[_Arch]: ...
def find_arch(name: str, /) -> _Arch: ...
def find_format(name: str, target: _Target | None, /) -> tuple[str, int]: ...
def assumption(arch: str, instruction: str, /) -> str:
    """What its assumed arithmetic rests on, after a semicolon; or nothing."""

def parse_arithmetics(text: bytes, source: str, is_file: bool, /) -> _Arithmetics: ...
def print_arithmetics(arithmetics: _Arithmetics, /) -> str: ...
def split_arithmetics(arithmetics: _Arithmetics, /) -> list[str]: ...
def built_in_arithmetics(
    arch: str, instruction: str | None, a: int, b: int, accumulator: int, scale: int, /
) -> str: ...
def sole_formats(arithmetics: _Arithmetics, name: str | None, /) -> tuple[str | None, str | None]:
    """Of A and of B, where there is only one."""

def choose_arithmetic(
    arithmetics: _Arithmetics,
    name: str | None,
    a: int,
    b: int,
    accumulator: int,
    scale_and_block: tuple[int, int],
    sparse: bool = False,
    /,
) -> tuple[bytes, str, str]:
    """The arithmetic itself, its name and its d."""

def scalings(target: _Target | None, instruction: str | None, a: int, /) -> int:
    """The kinds of block scales that it has, a bit for each. None is every architecture."""

def find_scaling(offered: int, stated: int, held: int, k: int, blocks: int, /) -> tuple[str, int]:
    """The format and the block."""

def find_instruction(arch: str, name: str, /) -> _Instruction: ...
def default_instruction(
    arch: str,
    a: int,
    b: int,
    accumulator: int,
    k_order_and_tile: tuple[int, int, int],
    sparse: bool = False,
    /,
) -> _Instruction: ...
def tensile_formats(name: str, /) -> tuple[str | None, str | None]:
    """Those that a solution's name gives to the accumulator and to the output."""

def layout(
    arch: str, instruction: str, operand: int, wave: int, /
) -> tuple[str, int, int, int, _Shape, list[tuple[int, int, int]]]:
    """The format, bits, wave, registers, shape, and each copy's lane, register and bit."""

def read_dlpack(capsule: object, /) -> tuple[int, bool, _Shape, _Shape, _Shape | None]:
    """The address, whether it is read-only, the type's code, bits and lanes, shape and strides."""

def convert(to: _Operand, source: _Operand, flags: int, /) -> None: ...
def count_beyond(values: _Operand, format: int, flags: int, /) -> int:
    """How many are beyond the format's range, when they are rounded as the flags say."""

def count_vanished(values: _Operand, format: int, flags: int, /) -> int:
    """How many round to zero, if they are a real part of the whole."""

def count_overflowed(values: _Operand, format: int, flags: int, /) -> int:
    """How many are what an overflow of the format becomes."""

def look_like_patterns(
    integers: NDArray[Any], bytes: int, signed: bool, wanted: int, /
) -> bool: ...
def absurd_scale_code(codes: NDArray[Any], /) -> int: ...
def prune(pruned: _Operand, dense: _Operand, mode: int, /) -> None: ...
def compress(values: _Operand, index: _Operand, dense: _Operand, /) -> None: ...
def gemm(
    context: _Context,
    method: _Method,
    operands: _Operands,
    scales: tuple[_Operand, _Operand],
    d: _Operand,
    a_index: _Operand = None,  # with it, A is compressed
    /,
) -> str | None:
    """Returns the instruction's name if its evidence is `assumed`."""

def graph(
    sources: int,
    destinations: int,
    id_bits: int,
    offsets: _Operand,
    source_ids: _Operand,
    edge_ids: _Operand,
    destination_ids: _Operand,
    /,
) -> _Graph: ...
def graph_edges(graph: _Graph, source_ids: _Operand, destination_ids: _Operand, /) -> None: ...
def gspmm(
    context: _Context,
    graph: _Graph,
    op: int,
    reducer: int,
    lhs: _Operand,
    rhs: _Operand,
    out: _Operand,
    arg_source: _Operand,
    arg_edge: _Operand,
    /,
) -> None: ...
def gsddmm(
    context: _Context,
    graph: _Graph,
    op: int,
    lhs_target: int,
    rhs_target: int,
    lhs: _Operand,
    rhs: _Operand,
    out: _Operand,
    /,
) -> None: ...
def edge_softmax(context: _Context, graph: _Graph, logits: _Operand, out: _Operand, /) -> None: ...
def relation_mm(
    context: _Context,
    arch: str,
    a: _Operand,
    b: _Operand,
    d: _Operand,
    ids: _Operand,
    gathers: bool,
    /,
) -> None: ...

_Report: TypeAlias = tuple[str, str, str]  # as JSON, text and HTML

def explain(
    context: _Context,
    method: _Method,
    operands: _Operands,
    scales: tuple[_Operand, _Operand],
    output: int,
    element: tuple[int, int],
    steps: int,
    a_index: _Operand = None,
    /,
) -> _Report: ...
def compare(
    context: _Context,
    threads: int,
    operands: _Operands,
    scales: tuple[_Operand, _Operand],
    scale_block: int,
    types: tuple[str | None, str | None, str | None],  # of A, B and D
    conversion_flags: int,
    accumulator: int,
    archs: tuple[str, ...],
    arithmetics: tuple[tuple[_Arithmetics, str], ...],  # each with the expression that gives it
    /,
) -> _Report: ...
def identify(
    context: _Context,
    threads: int,
    operands: _Operands,
    were_rounded: bool,
    d: _Operand,
    arch: str | None,
    skips_splits: bool = False,
    /,
) -> _Report: ...
