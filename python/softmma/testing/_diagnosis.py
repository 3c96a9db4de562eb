"""What `identify` makes of a kernel's result, held against what the kernel claims."""

import re
from contextlib import suppress
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Array
from .._conversions import converted
from .._formats import FORMATS, Format, format_number, operand
from .._matmul import matmul
from .._mismatches import Identification
from .._options import context
from ._claim import LONGEST_TILE, ORDER_KEYWORDS, Claim

Candidate = dict[str, Any]
"""One of an identification's matches, or its nearest."""


def diagnose(claim: Claim, result: Array, searches_splits: bool) -> Identification | None:
    """`identify` knows no scales. With them multiplied in it finds no order, but names a bug.

    Returns None for a product that is past its limits.
    """
    a = claim.a, format_number(claim.keywords["type_a"])
    b = claim.b, format_number(claim.keywords["type_b"])
    if claim.is_scaled:
        a, b = (operand(each.astype(claim.wide)) for each in claim.scaled_factors())
    c, threads = _beta_c(claim), claim.keywords.get("threads", 0)
    operands = a, b, None if c is None else operand(c)
    with suppress(ValueError):
        return Identification(
            _core.identify(
                context("cpu", threads, False),
                threads,
                operands,
                False,
                operand(result),
                claim.arch,
                not searches_splits,
            )
        )
    return None


def rerun(claim: Claim, match: Candidate, stored: Format) -> Array:
    """The claim's product, in an order that was found for another matrix."""
    out = np.empty((len(claim.a), claim.b.shape[1]), stored.dtype)
    options = match["options"] | {"output_type": None}
    return matmul(claim.a, claim.b, c=_beta_c(claim), out=out, **options)


def shortfall(claim: Claim, candidate: Candidate, stored: Format) -> dict[str, Any]:
    """The keywords that would admit to a candidate's lower precision, if it is lower."""
    options = candidate["options"]
    a, b, accumulator, d = (FORMATS[candidate[key]] for key in ("a", "b", "accumulator", "d"))
    lacks: dict[str, Any] = {}
    leaves_f64 = claim.accumulator.name == "f64" and a.name != "f64"
    if leaves_f64 or not (_holds(a, claim.a) and _holds(b, claim.b)):
        lacks = {"type": a.name} if a == b else {"type_a": a.name, "type_b": b.name}
        lacks |= {key: options[key] for key in options.keys() & {"input_rounding"}}
    if _is_narrower(accumulator, claim.accumulator):
        lacks["accumulator"] = accumulator.name
    elif _is_narrower(d, stored) and _is_narrower(d, claim.accumulator):
        lacks["output_type"] = d.name
    is_stored_often = claim.k <= LONGEST_TILE * (candidate["chains"] or 1)
    if options.get("reduction") == "in-place" and is_stored_often and d != claim.accumulator:
        lacks |= {key: value for key, value in options.items() if key in ORDER_KEYWORDS}
    return lacks


def describe(claim: Claim, found: Identification, stored: Format) -> str | None:
    candidate = found["matches"][0] if found else found["nearest"]
    if lacks := {} if found["bug"] else shortfall(claim, candidate, stored):
        finding = "reproduces every bit with" if found else "finds no bug but"
        is_like_tf32 = lacks.get("type") == "f16" and claim.a.itemsize > 2
        return (
            f"identify {finding} less precision than was claimed. If that is meant, pass "
            f"{_as_keywords(lacks)}."
            + " For TF32, which has as many bits, pass type='tf32'."
            * is_like_tf32
        )
    if found["verdict"] == "rounding":
        return "identify says `rounding`: no order that it tried has these bits, nor any known bug."
    if not found:
        summary = re.split(r"\n\n|\nThe data cannot tell", str(found))[0]  # Candidates follow.
        return f"identify says `{found['verdict']}`: {summary}"
    if claim.is_scaled:
        return None
    return f"identify reproduces every bit with {_as_keywords(candidate['options'])}."


def _beta_c(claim: Claim) -> Array | None:
    """Rounded as a library has it."""
    if claim.c is None or claim.beta == 0:
        return None
    if claim.beta in (None, 1):
        return claim.c
    return converted(claim.addend(), FORMATS["f32"] if claim.is_scaled else claim.accumulator, 0)


def _holds(format: Format, values: Array) -> bool:
    kept = converted(values, format, 0).astype(np.float64)
    return bool(np.array_equal(kept, values.astype(np.float64), equal_nan=True))


def _is_narrower(x: Format, y: Format) -> bool:
    """Of two formats of one size, each lacks values of the other."""
    return x != y and x.dtype.itemsize <= y.dtype.itemsize


def _as_keywords(options: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in options.items())
