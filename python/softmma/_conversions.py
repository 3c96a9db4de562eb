"""Conversions of inputs, none of which loses a value in silence."""

import numpy as np

from . import _core
from ._arrays import Array, ArrayLike, readable
from ._formats import Format, FormatLike, find_format, format_of, has_format, operand
from ._warnings import RangeWarning, warn

_SATURATE = 1
_ROUNDING_FLAGS = {"even": 0, "cut": 32, "away": 64}


def conversion_flags(rounding: str | None, saturate: bool = False) -> int:
    if rounding is not None and rounding not in _ROUNDING_FLAGS:
        raise ValueError(f"unknown rounding {rounding!r}; choose from {', '.join(_ROUNDING_FLAGS)}")
    return _ROUNDING_FLAGS[rounding or "even"] | _SATURATE * bool(saturate)


def with_format(array: Array) -> Array:
    """Integers of a type that has no format become f64."""
    if array.dtype.kind in "biu" and not has_format(array.dtype):
        return array.astype(np.float64)
    return array


def check_are_numbers(name: str, array: Array, target: Format) -> None:
    """Floats that NumPy lacks often travel as integers, which must not be rounded."""
    kind, size = array.dtype.kind, array.itemsize
    if kind not in "iu" or array.dtype == target.dtype:
        return
    if _core.look_like_patterns(array.ravel("K"), size, kind == "i", target.number):
        raise ValueError(
            f"{name} holds {array.dtype} that look like bit patterns. If they are, pass "
            f"{name}.view(T) with their type in NumPy or ml_dtypes; if they are numbers, "
            f"{name}.astype(float)"
        )


def read_sums(values: ArrayLike) -> Array:
    """A C or a D. Integers of a type that has no format become i32, or f64 if that is too small."""
    array = readable(values)
    if array.dtype.kind not in "biu" or has_format(array.dtype):
        return array
    narrow = array.astype(np.int32)
    return narrow if np.array_equal(narrow, array) else array.astype(np.float64)


def exactly(array: Array, target: Format, complaint: str) -> Array:
    """The same values in another format."""
    result = converted(with_format(array), target, 0)
    if not np.array_equal(result.astype(np.float64), array.astype(np.float64), equal_nan=True):
        raise ValueError(complaint)
    return result


def converted(array: Array, target: Format, flags: int) -> Array:
    """With no warning of what is lost."""
    if array.flags.fnc:
        return converted(array.T, target, flags).T
    result = np.empty(array.shape, target.dtype)
    _core.convert((result, target.number), operand(np.ascontiguousarray(array)), flags)
    return result


def _count_beyond(array: Array, target: Format, flags: int) -> int:
    source = format_of(array.dtype).name
    if target.name in (source, "f64") or (target.name == "f32" and source != "f64"):
        return 0
    return _core.count_beyond(operand(array.ravel("K")), target.number, flags)


def _warn_of_lost(name: str, array: Array, target: Format, flags: int) -> None:
    """Saturation that was asked for loses nothing, but cannot keep a NaN."""
    if vanished := _core.count_vanished(operand(array.ravel("K")), target.number, flags):
        loss = f"{vanished} of {array.size} values are too small for it, and become 0"
        warn(f"converting {name} to {target.name}: {loss}; scale them", RangeWarning)
    count = _count_beyond(array, target, flags)
    if count and flags & _SATURATE:
        count = _count_beyond(array[np.isnan(array)], target, flags)
    if not count:
        return
    largest = float(converted(np.array([np.inf]), target, _SATURATE).astype(np.float64)[0])
    fate = (
        "are NaN, which it lacks, and become 0"
        if flags & _SATURATE
        else f"are beyond its range, which ends at {largest:g}, and become infinite, NaN or the "
        "nearest limit; scale them, or pass saturate=True"
    )
    warn(f"converting {name} to {target.name}: {count} of {array.size} values {fate}", RangeWarning)


def rounded(name: str, array: Array, target: Format, flags: int) -> Array:
    """A new array, in the same order in memory if that has no gaps."""
    array = with_format(array)
    _warn_of_lost(name, array, target, flags)
    return converted(array, target, flags)


def read_c(c: ArrayLike, accumulator: Format, saturate: bool) -> Array:
    """The library rounds C to the accumulator's format itself, unless that would overflow."""
    check_are_numbers("c", readable(c), accumulator)
    array = read_sums(c)
    if not _count_beyond(array, accumulator, 0):
        return array
    return rounded("c", array, accumulator, conversion_flags(None, saturate))


def check_scalars(accumulator: Format, **scalars: float | None) -> None:
    """The library rounds alpha and beta to the accumulator's format too."""
    for name, value in scalars.items():
        if not value:
            continue
        count = _core.count_beyond if abs(value) > 1 else _core.count_vanished
        if count(operand(np.array([value], float)), accumulator.number, 0):
            raise ValueError(f"{name} is {value:g}, which is beyond {accumulator.name}'s range")


def warn_of_narrow_output(d: Array, format: Format, accumulator: Format) -> None:
    if count := _core.count_overflowed(operand(d.ravel("K")), format.number, 0):
        lost = f"{count} outputs are infinite, NaN or at a limit of {format.name}"
        warn(f"{lost}; the sums were in {accumulator.name}", RangeWarning)


def convert(
    values: ArrayLike,
    format: FormatLike,
    *,
    arch: str | None = None,
    rounding: str | None = None,
    saturate: bool = False,
    toward_zero: bool = False,
) -> Array:
    """Rounds each value once, and returns a new array. "xf32" comes back as float32.

    Args:
        arch: Whose encodings "fp8" and "bf8" mean.
        rounding: To nearest with ties to "even" (the default) or "away" from zero, or "cut".
        saturate: Values that are too large or infinite become the largest finite one. Without it,
            they draw a `RangeWarning`.
        toward_zero: The same as `rounding="cut"`.
    """
    if toward_zero and rounding not in (None, "cut"):
        raise ValueError(f"toward_zero contradicts rounding={rounding!r}")
    flags = conversion_flags("cut" if toward_zero else rounding, saturate)
    return rounded("an array", readable(values), find_format(format, arch), flags)
