"""Number formats, their NumPy types, and conversions."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import Array, ArrayLike, readable

FormatLike: TypeAlias = str | type | np.dtype[Any]
"""A format's name ("bf16", "fp8"), or a NumPy type. A PyTorch type works too."""

_DTYPES: dict[str, npt.DTypeLike] = {
    "f64": np.float64,
    "f32": np.float32,
    "xf32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
    "e4m3_fnuz": ml_dtypes.float8_e4m3fnuz,
    "e5m2_fnuz": ml_dtypes.float8_e5m2fnuz,
    "e2m3": ml_dtypes.float6_e2m3fn,
    "e3m2": ml_dtypes.float6_e3m2fn,
    "e2m1": ml_dtypes.float4_e2m1fn,
    "e8m0": ml_dtypes.float8_e8m0fnu,
    "i32": np.int32,
    "i8": np.int8,
    "u8": np.uint8,
    "i4": ml_dtypes.int4,
    "u4": ml_dtypes.uint4,
}

_SATURATE = 1
_ROUNDING_FLAGS = {"even": 0, "cut": 32, "away": 64}


class Format(NamedTuple):
    name: str
    number: int
    dtype: np.dtype[Any]


FORMATS = {
    name: Format(name, _core.find_format(name, None)[1], np.dtype(dtype))
    for name, dtype in _DTYPES.items()
}
_BY_DTYPE = {format.dtype: format for format in FORMATS.values() if format.name != "xf32"}
_BY_DTYPE_NAME = {dtype.name: format for dtype, format in _BY_DTYPE.items()}


def is_native(arch: str | None) -> bool:
    return isinstance(arch, str) and arch.lower() == "native"


def format_of(dtype: np.dtype[Any]) -> Format:
    if dtype not in _BY_DTYPE:
        raise TypeError(f"matrix cores have no format for {dtype}; convert it to one first")
    return _BY_DTYPE[dtype]


@lru_cache(maxsize=256)
def find_format(format: FormatLike, arch: str | None = None) -> Format:
    """A string is never left to NumPy, for which "i8" and "f16" count bytes."""
    if type(format).__module__ == "torch":
        format = str(format).removeprefix("torch.")
    if not isinstance(format, str):
        return format_of(np.dtype(format))
    if is_native(arch):
        arch = None
    return _BY_DTYPE_NAME.get(format) or FORMATS[_core.find_format(format, arch)[0]]


def format_number(format: FormatLike | None, arch: str | None = None) -> int:
    """As the binding takes it; 0 stands for none."""
    return 0 if format is None else find_format(format, arch).number


def accumulator_for(a: Format, b: Format) -> Format:
    """The default one."""
    if a.name in ("i8", "u8", "i4", "u4"):
        return FORMATS["i32"]
    return FORMATS["f64" if "f64" in (a.name, b.name) else "f32"]


def operand(array: Array) -> tuple[Array, int]:
    """An array as the binding takes it."""
    return array, format_of(array.dtype).number


def read_sums(values: ArrayLike) -> Array:
    """A C or a D. Integers of a type that has no format become i32, or f64 if that is too small."""
    array = readable(values)
    if array.dtype.kind not in "biu" or array.dtype in _BY_DTYPE:
        return array
    narrow = array.astype(np.int32)
    return narrow if np.array_equal(narrow, array) else array.astype(np.float64)


def scale_operand(name: str, values: ArrayLike | None) -> tuple[Array, int] | None:
    """Bytes are E8M0 codes; anything else holds the powers of two themselves."""
    if values is None:
        return None
    array, e8m0 = readable(values), FORMATS["e8m0"]
    if array.dtype in (np.uint8, e8m0.dtype):
        return operand(array.view(e8m0.dtype))
    return operand(exactly(array, e8m0, f"{name} must hold powers of two, or codes as uint8"))


def exactly(array: Array, target: Format, complaint: str) -> Array:
    """The same values in another format."""
    result = rounded(array, target)
    if not np.array_equal(result.astype(np.float64), array.astype(np.float64), equal_nan=True):
        raise ValueError(complaint)
    return result


def conversion_flags(rounding: str | None, saturate: bool = False) -> int:
    if rounding is not None and rounding not in _ROUNDING_FLAGS:
        raise ValueError(f"unknown rounding {rounding!r}; choose from {', '.join(_ROUNDING_FLAGS)}")
    return _ROUNDING_FLAGS[rounding or "even"] | _SATURATE * bool(saturate)


def rounded(array: Array, target: Format, flags: int = 0) -> Array:
    """A new array, in the same order in memory if that has no gaps."""
    if array.dtype.kind in "biu" and array.dtype not in _BY_DTYPE:
        array = array.astype(np.float64)
    if array.flags.fnc:
        return rounded(array.T, target, flags).T
    result = np.empty(array.shape, target.dtype)
    _core.convert((result, target.number), operand(np.ascontiguousarray(array)), flags)
    return result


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
        saturate: Values that are too large or infinite become the largest finite one.
        toward_zero: The same as `rounding="cut"`.
    """
    if toward_zero and rounding not in (None, "cut"):
        raise ValueError(f"toward_zero contradicts rounding={rounding!r}")
    flags = conversion_flags("cut" if toward_zero else rounding, saturate)
    return rounded(readable(values), find_format(format, arch), flags)
