"""Telling a GPU's rounding from a bug."""

import json
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arithmetic import Arithmetic, ArithmeticLike, as_arithmetic, find_target
from ._arrays import Array, ArrayLike, readable
from ._conversions import (
    check_are_numbers,
    check_scalars,
    conversion_flags,
    exactly,
    read_c,
    read_sums,
    with_format,
)
from ._formats import (
    Format,
    FormatLike,
    Target,
    accumulator_for,
    find_format,
    format_name,
    format_number,
    operand,
)
from ._matmul import choose_chain, factors, input_types, product_shape
from ._options import context, formats_with, method
from ._scales import read_scales
from ._sparse import compress, is_sparse
from ._warnings import RangeWarning, warn, warn_of_assumed


class Report(dict[str, Any]):
    """What the command prints with `--json`. Printed, it is the command's text."""

    def __init__(self, forms: tuple[str, str, str]) -> None:
        fields, self._text, self._html = forms
        super().__init__(json.loads(fields))

    def __repr__(self) -> str:
        return self._text.rstrip()


class Comparison(Report):
    @property
    def html(self) -> str:
        """A whole page, with a histogram and an error map for each architecture."""
        return self._html


class Identification(Report):
    def __bool__(self) -> bool:
        """Whether something reproduces every output."""
        return bool(self["match"])


def explain(
    a: ArrayLike,
    b: ArrayLike,
    arch: str | None = None,
    *,
    arithmetic: ArithmeticLike | None = None,
    element: tuple[int, int] = (0, 0),
    steps: int = 8,
    c: ArrayLike | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    saturate: bool = False,
    output_type: FormatLike | None = None,
    sparse: bool = False,
    prune: str | None = None,
    scale_a: ArrayLike | None = None,
    scale_b: ArrayLike | None = None,
    scale_type: FormatLike | None = None,
    strict: bool = False,
    **options: Any,
) -> Report:
    """Shows how the hardware computes one output of `matmul`, whose other arguments these are.

    Args:
        element: The output's row and column.
        steps: The text shows this many steps, those that err most; 0 shows all.
        options: `alpha`, `beta`, `instruction`, `accumulator`, `k_order`, `split_k`, `clamp`, ...
    """
    if steps < 0:
        raise ValueError(f"steps is {steps}, but must not be negative")
    instruction, types = options.get("instruction"), input_types(type, type_a, type_b)
    target = find_target(arch, arithmetic)
    (a, a_format), (b, b_format) = factors(
        a, b, types, target, instruction, input_rounding, saturate
    )
    scales = read_scales(
        scale_a, scale_b, scale_type, _depth(a), (target,), instruction, a_format.number
    )
    accumulator, output_type = formats_with(
        options.get("tensile"), options.get("accumulator"), output_type
    )
    options["accumulator"] = accumulator
    sparse = is_sparse(sparse, prune, instruction)
    chosen, chains = choose_chain(
        target, instruction, accumulator, a_format, b_format, scales, sparse
    )
    check_scalars(chains, alpha=options.get("alpha"), beta=options.get("beta"))
    start = None if c is None else read_c(c, chains, saturate or options.get("beta") == 0)
    a_index = None
    if sparse:
        product_shape(a.shape, b.shape)  # A compressed A no longer shows its k.
        a, a_index = compress(a, prune)
    report = Report(
        _core.explain(
            context("cpu", 1, strict),
            method(target, chosen, c is not None, **options),
            ((a, a_format.number), (b, b_format.number), _whole_c(start, a, b)),
            scales.operands,
            format_number(output_type, target),
            element,
            steps,
            a_index,
        )
    )
    if report["evidence"] == "assumed":
        warn_of_assumed(report["instruction"], report["arch"])
    return report


def compare(
    a: ArrayLike,
    b: ArrayLike,
    arch: str | Iterable[str] = (),
    *,
    arithmetic: ArithmeticLike | Iterable[ArithmeticLike] | None = None,
    c: ArrayLike | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    saturate: bool = False,
    output_type: FormatLike | None = None,
    accumulator: FormatLike | None = None,
    scale_a: ArrayLike | None = None,
    scale_b: ArrayLike | None = None,
    scale_type: FormatLike | None = None,
    threads: int = 0,
    strict: bool = False,
) -> Comparison:
    """Measures `a @ b` on several architectures against the exact product, and each other.

    Args:
        arch: A list of them, or one string with commas; by default, one for each arithmetic.
        arithmetic: An `Arithmetic` or a file's path, or a list of them; beside `arch`, or alone.
        type: Each architecture rounds `a` and `b` to this; "fp8" and "bf8" are its own encodings.
        saturate: Inputs that are too large for their format become its largest value. Without it,
            they draw a `RangeWarning`, and the exact product keeps them as they were.
    """
    names = tuple(arch.split(",") if isinstance(arch, str) else arch)
    type_a, type_b = input_types(type, type_a, type_b)
    if input_rounding not in (None, "even") and type_a is None and type_b is None:
        raise ValueError("input_rounding needs a type to round to")
    a, b = _to_compare("a", a, type_a), _to_compare("b", b, type_b)
    sets = () if arithmetic is None else _with_expressions(arithmetic)
    targets: list[Target | None] = [*names, *(each for each, _ in sets)]
    a_format = _on_any_gpu(a.dtype if type_a is None else type_a).number
    scales = read_scales(scale_a, scale_b, scale_type, _depth(a), targets or [None], None, a_format)
    report = Comparison(
        _core.compare(
            context("cpu", threads, strict),
            threads,
            (operand(a), operand(b), _whole_c(None if c is None else read_sums(c), a, b)),
            scales.operands,
            scales.kind[1],
            (format_name(type_a), format_name(type_b), format_name(output_type)),
            conversion_flags(input_rounding, saturate),
            format_number(accumulator),
            names,
            sets,
        )
    )
    for row in report["archs"]:
        if row["evidence"] == "assumed":
            warn_of_assumed(row["instruction"], row["arch"])
        if row["overflowed_inputs"] and not saturate:
            lost = f"{row['overflowed_inputs']} inputs are beyond their format's range"
            warn(f"on {row['name']}, {lost}; scale them, or pass saturate=True", RangeWarning)
        if row["vanished_inputs"]:
            lost = f"{row['vanished_inputs']} inputs are too small for their format"
            warn(f"on {row['name']}, {lost}, and become 0; scale them", RangeWarning)
    return report


def identify(
    a: ArrayLike,
    b: ArrayLike,
    d: ArrayLike,
    arch: str | None = None,
    *,
    c: ArrayLike | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    saturate: bool = False,
    output_type: FormatLike | None = None,
    threads: int = 0,
) -> Identification:
    """Finds what gives a GPU's `d = a @ b` bit for bit, or says why nothing does.

    `matmul(a, b, **match["options"])` runs any of the report's "matches" again.

    Args:
        arch: Searches only this architecture.
        c: `d` is `a @ b + c`. Pass it to `matmul` too.
        output_type: The format that `d` had, if it has been widened.
    """
    d = read_sums(d)
    if output_type is not None:
        format = find_format(output_type, arch)
        d = exactly(d, format, f"d has values that {format.name} lacks, so that is not its type")
    types = input_types(type, type_a, type_b)
    (a, a_format), (b, b_format) = factors(a, b, types, arch, None, input_rounding, saturate)
    chains = accumulator_for(a_format, b_format)
    start = None if c is None else read_c(c, chains, saturate)
    return Identification(
        _core.identify(
            context("cpu", threads, False),
            threads,
            ((a, a_format.number), (b, b_format.number), _whole_c(start, a, b)),
            any(each is not None for each in types),
            operand(d),
            arch,
        )
    )


def _on_any_gpu(format: FormatLike) -> Format:
    """OCP's encodings stand for "fp8" and "bf8"."""
    name = str(format_name(format)).lower()
    return find_format({"fp8": "e4m3", "bf8": "e5m2"}.get(name, name))


def _to_compare(name: str, values: ArrayLike, wanted: FormatLike | None) -> Array:
    array = readable(values)
    if wanted is None:
        return array
    check_are_numbers(name, array, _on_any_gpu(wanted))
    return with_format(array)


def _with_expressions(
    given: ArithmeticLike | Iterable[ArithmeticLike],
) -> "tuple[tuple[_core._Arithmetics, str], ...]":
    """Each comes with what a call to paste would pass for it."""
    if isinstance(given, Arithmetic | str | os.PathLike):
        named = [(given, "arithmetic")]
    else:
        named = [(each, f"arithmetic[{i}]") for i, each in enumerate(given)]
    return tuple(
        (as_arithmetic(each)._set, name if isinstance(each, Arithmetic) else repr(os.fspath(each)))
        for each, name in named
    )


def _depth(a: Array) -> int:
    return a.shape[-1] if a.ndim else 0


def _whole_c(c: Array | None, a: Array, b: Array) -> tuple[Array, int] | None:
    return None if c is None else operand(np.broadcast_to(c, a.shape[:1] + b.shape[1:]))
