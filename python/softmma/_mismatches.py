"""Telling a GPU's rounding from a bug."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, readable
from ._formats import FormatLike, find_format, operand, rounded
from ._options import K_ORDERS, REDUCTIONS, choice, context

_Operand = tuple[Array, int]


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
    alpha: float = 1.0,
    beta: float | None = None,
    input_format: FormatLike | None = None,
    output_format: FormatLike | None = None,
    instruction: str | None = None,
    accumulator: FormatLike | None = None,
    k_order: str = "rising",
    tile_m: int = 0,
    tile_k: int = 0,
    split_k: int = 0,
    slice_k: int = 0,
    reduction: str = "in-order",
    remainder_first: int = 0,
) -> Report:
    """Shows how the hardware computes one output of `matmul`, whose other arguments these are.

    Args:
        element: The output's row and column.
        steps: The text shows this many steps, those that err most; 0 shows all.
    """
    if beta and c is None:
        raise ValueError("beta scales c, but there is no c")
    return Report(
        _core.explain(
            _operands(a, b, c, input_format, arch),
            (_number(accumulator), _number(output_format)),
            arch,
            instruction,
            (choice("k order", k_order, K_ORDERS), tile_m, tile_k),
            (split_k, slice_k, choice("reduction", reduction, REDUCTIONS), remainder_first),
            (alpha, beta or 0.0),
            beta is not None,
            element,
            steps,
        )
    )


def compare(
    a: ArrayLike,
    b: ArrayLike,
    archs: str | Iterable[str] = (),
    *,
    c: ArrayLike | None = None,
    input_format: FormatLike | None = None,
    output_format: FormatLike | None = None,
    accumulator: FormatLike | None = None,
    threads: int = 0,
) -> Comparison:
    """Measures `a @ b` on several architectures against the exact product, and each other.

    Args:
        archs: By default, one for each arithmetic. "fp8" and "bf8" are the first one's, or OCP's.
    """
    names = (archs,) if isinstance(archs, str) else tuple(archs)
    first = names[0] if names else "sm_90"
    return Comparison(
        _core.compare(
            context("cpu", threads, False),
            threads,
            _operands(a, b, c, input_format, first),
            _number(input_format, first),
            (_number(accumulator), _number(output_format)),
            names,
        )
    )


def identify(
    a: ArrayLike,
    b: ArrayLike,
    d: ArrayLike,
    arch: str | None = None,
    *,
    c: ArrayLike | None = None,
    input_format: FormatLike | None = None,
    threads: int = 0,
) -> Identification:
    """Finds what gives a GPU's `d = a @ b` bit for bit, or says why nothing does.

    `matmul(a, b, **match["options"])` runs any of the report's "matches" again.

    Args:
        arch: Searches only this architecture.
        c: `d` is `a @ b + c`. Pass it to `matmul` too.
    """
    return Identification(
        _core.identify(
            context("cpu", threads, False),
            threads,
            _operands(a, b, c, input_format, arch),
            _number(input_format, arch),
            operand(readable(d)),
            arch,
        )
    )


def _number(format: FormatLike | None, arch: str | None = None) -> int:
    return 0 if format is None else find_format(format, arch).number


def _operands(
    a: ArrayLike, b: ArrayLike, c: ArrayLike | None, format: FormatLike | None, arch: str | None
) -> tuple[_Operand, _Operand, _Operand | None]:
    a, b = readable(a), readable(b)
    start = None if c is None else operand(np.broadcast_to(readable(c), a.shape[:1] + b.shape[1:]))
    if format is None:
        return operand(a), operand(b), start
    to = find_format(format, arch)
    return (rounded(a, to), to.number), (rounded(b, to), to.number), start
