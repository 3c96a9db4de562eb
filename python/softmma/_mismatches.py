"""Telling a GPU's rounding from a bug."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arrays import ArrayLike
from ._formats import (
    FormatLike,
    exactly,
    find_format,
    format_number,
    operand,
    read_sums,
    scale_operand,
)
from ._matmul import factor
from ._options import arithmetic, context, warn_of_assumed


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
    arch: str,
    *,
    element: tuple[int, int] = (0, 0),
    steps: int = 8,
    c: ArrayLike | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    input_rounding: str | None = None,
    output_type: FormatLike | None = None,
    scale_a: ArrayLike | None = None,
    scale_b: ArrayLike | None = None,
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
    report = Report(
        _core.explain(
            context("cpu", 1, strict),
            arithmetic(arch, c is not None, **options),
            _operands(
                a,
                b,
                c,
                _types(type, type_a, type_b),
                arch,
                options.get("instruction"),
                input_rounding,
            ),
            (scale_operand("scale_a", scale_a), scale_operand("scale_b", scale_b)),
            format_number(output_type, arch),
            element,
            steps,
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
    c: ArrayLike | None = None,
    type: FormatLike | None = None,
    type_a: FormatLike | None = None,
    type_b: FormatLike | None = None,
    output_type: FormatLike | None = None,
    accumulator: FormatLike | None = None,
    threads: int = 0,
    strict: bool = False,
) -> Comparison:
    """Measures `a @ b` on several architectures against the exact product, and each other.

    Args:
        arch: A list of them, or one string with commas; by default, one for each arithmetic.
            "fp8" and "bf8" are the first one's, or OCP's.
    """
    names = tuple(arch.split(",") if isinstance(arch, str) else arch)
    first = names[0] if names else "sm_90"
    types = _types(type, type_a, type_b)
    report = Comparison(
        _core.compare(
            context("cpu", threads, strict),
            threads,
            _operands(a, b, c, types, first),
            any(each is not None for each in types),
            (format_number(accumulator), format_number(output_type, first)),
            names,
        )
    )
    for row in report["archs"]:
        if row["evidence"] == "assumed":
            warn_of_assumed(row["instruction"], row["arch"])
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
    types = _types(type, type_a, type_b)
    return Identification(
        _core.identify(
            context("cpu", threads, False),
            threads,
            _operands(a, b, c, types, arch),
            any(each is not None for each in types),
            operand(d),
            arch,
        )
    )


_Types = tuple[FormatLike | None, FormatLike | None]


def _types(both: FormatLike | None, a: FormatLike | None, b: FormatLike | None) -> _Types:
    return both if a is None else a, both if b is None else b


def _operands(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike | None,
    types: _Types,
    arch: str | None,
    instruction: str | None = None,
    rounding: str | None = None,
) -> "_core._Operands":
    a, a_format = factor(a, types[0], arch, instruction, rounding)
    b, b_format = factor(b, types[1], arch, instruction, rounding)
    start = None if c is None else operand(np.broadcast_to(read_sums(c), a.shape[:1] + b.shape[1:]))
    return (a, a_format.number), (b, b_format.number), start
