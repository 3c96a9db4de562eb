"""NumPy views of the caller's arrays and tensors."""

from typing import Any, Protocol, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

from . import _core


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


Array: TypeAlias = npt.NDArray[Any]
ArrayLike: TypeAlias = npt.ArrayLike | SupportsDLPack

# By DLPack's type code, bits and lanes.
_DLPACK_TYPES: dict[tuple[int, ...], npt.DTypeLike] = {
    **{(0, bits, 1): f"int{bits}" for bits in (8, 16, 32, 64)},
    **{(1, bits, 1): f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{(2, bits, 1): f"float{bits}" for bits in (16, 32, 64)},
    (4, 16, 1): ml_dtypes.bfloat16,
    (10, 8, 1): ml_dtypes.float8_e4m3fn,
    (11, 8, 1): ml_dtypes.float8_e4m3fnuz,
    (12, 8, 1): ml_dtypes.float8_e5m2,
    (13, 8, 1): ml_dtypes.float8_e5m2fnuz,
    (14, 8, 1): ml_dtypes.float8_e8m0fnu,
}


class _Exported:
    """Memory that a DLPack capsule keeps alive, described for NumPy as raw elements."""

    def __init__(self, capsule: object) -> None:
        address, read_only, element, shape, strides = _core.read_dlpack(capsule)
        if element not in _DLPACK_TYPES:
            raise TypeError(f"no format has the DLPack code, bits and lanes {element}")
        if not address and 0 not in shape:
            raise ValueError("a tensor has no memory of its own; pass a plain copy of it")
        self.capsule = capsule
        self.shape = shape
        self.dtype = np.dtype(_DLPACK_TYPES[element])
        size = self.dtype.itemsize
        self.__array_interface__ = {
            "version": 3,
            "typestr": f"<u{size}",
            "data": (address, read_only),
            "shape": shape,
            "strides": strides and tuple(stride * size for stride in strides),
        }


def _from_dlpack(tensor: SupportsDLPack) -> Array:
    try:
        capsule = tensor.__dlpack__(max_version=(1, 1))
    except TypeError:  # The protocol's way of saying that the producer is older.
        capsule = tensor.__dlpack__()
    exported = _Exported(capsule)
    if 0 in exported.shape:  # It may have no address.
        return np.empty(exported.shape, exported.dtype)
    return np.asarray(exported).view(exported.dtype)


def _is_lazily_negated(value: Any) -> bool:
    """PyTorch keeps such a sign in a flag, which DLPack leaves behind."""
    return hasattr(value, "is_neg") and bool(value.is_neg())


def view(value: ArrayLike) -> Array:
    """Shares the memory of anything that has its values in some."""
    if isinstance(value, np.ndarray):
        if hasattr(value, "mask") and np.ma.is_masked(value):
            raise TypeError("an array has masked values; say what they are with filled()")
    elif hasattr(value, "__dlpack__"):
        tensor: Any = value
        return _from_dlpack(tensor.resolve_neg() if _is_lazily_negated(tensor) else tensor)
    return np.asarray(value)


def writable(value: ArrayLike) -> Array:
    if _is_lazily_negated(value):
        raise ValueError("out is lazily negated, so its memory does not hold its values")
    return view(value)


def readable(value: ArrayLike) -> Array:
    """A view, or a copy if the elements are byte-swapped or misaligned."""
    array = value if type(value) is np.ndarray else view(value)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))
