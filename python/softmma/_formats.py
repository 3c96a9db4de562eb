"""Number formats, and their NumPy types."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import Array

FormatLike: TypeAlias = str | type | np.dtype[Any]
"""A format's name ("bf16", "fp8"), or a NumPy type. A PyTorch type works too."""

Target: TypeAlias = "_core._Target"
"""What multiplies: an architecture's name, or the library's copy of an `Arithmetic`."""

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


def is_native(arch: "Target | None") -> bool:
    return isinstance(arch, str) and arch.lower() == "native"


def has_format(dtype: np.dtype[Any]) -> bool:
    return dtype in _BY_DTYPE


def format_of(dtype: np.dtype[Any]) -> Format:
    if dtype not in _BY_DTYPE:
        raise TypeError(f"matrix cores have no format for {dtype}; convert it to one first")
    return _BY_DTYPE[dtype]


@lru_cache(maxsize=256)
def find_format(format: FormatLike, arch: "Target | None" = None) -> Format:
    """A string is never left to NumPy, for which "i8" and "f16" count bytes."""
    if type(format).__module__ == "torch":
        format = str(format).removeprefix("torch.")
    if not isinstance(format, str):
        return format_of(np.dtype(format))
    if is_native(arch):
        arch = None
    return _BY_DTYPE_NAME.get(format) or FORMATS[_core.find_format(format, arch)[0]]


def format_name(format: FormatLike | None) -> str | None:
    """As the library knows it. Unlike `find_format`, this leaves "fp8" and "bf8" as they are."""
    if format is None or (isinstance(format, str) and format not in _BY_DTYPE_NAME):
        return format
    return find_format(format).name


def format_number(format: FormatLike | None, arch: "Target | None" = None) -> int:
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
